"""The gold of one layer as plain data: which of its values to trust, and how to sample it and split it into folds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.core.document import Token
from corpora.core.features import has_morphology
from models.pos.calibration import FOLD_COUNT, get_fold_index
from models.pos.data import sample_by_hash

# By layer, the share of a sentence's reviewed tokens that must have a value, for its empty ones to be trusted. A
# treebank may gloss only some of its texts, and release 0.1.0 made gold of layers that the reviewer had not looked at.
MIN_FILLED_SHARES = {"feats": 0.25, "gloss": 0.5}


class LabelledSentence(NamedTuple):
    """Training data for one layer. `tokens` have the layers that are its input, which need not be gold."""

    tokens: Sequence[Token]
    # The gold value of each token, or None if it has not been reviewed.
    values: Sequence[str | None]
    # Whether a user has annotated it on this site.
    is_judged: bool = False

    @property
    def forms(self) -> list[str]:
        return [token.form for token in self.tokens]


def is_filled(value: str, layer: str) -> bool:
    """Return whether `value` shows that its token was annotated in `layer`."""
    return has_morphology(value) if layer == "feats" else bool(value)


def select_trusted_values(values: Sequence[str | None], layer: str) -> list[str | None]:
    """Return the gold `values` of one sentence, with None for the empty ones if it was not annotated in `layer`."""
    filled_values = [value if value and is_filled(value, layer) else None for value in values]
    filled_count = sum(map(bool, filled_values))
    reviewed_count = sum(value is not None for value in values)
    if layer in MIN_FILLED_SHARES and filled_count and filled_count >= MIN_FILLED_SHARES[layer] * reviewed_count:
        return list(values)
    return filled_values


def iter_folds(
    sentences: Sequence[LabelledSentence], token_count: int
) -> Iterator[tuple[list[LabelledSentence], list[LabelledSentence]]]:
    """Yield (training, held out) for one fold after another, until about `token_count` tokens have been held out."""
    fold_indices = [get_fold_index(sentence.forms) for sentence in sentences]
    remaining_count = token_count
    for fold_index in range(FOLD_COUNT):
        held_out = [item for item, index in zip(sentences, fold_indices, strict=True) if index == fold_index]
        training = [item for item, index in zip(sentences, fold_indices, strict=True) if index != fold_index]
        if held_out and training and remaining_count > 0:
            held_out = sample_sentences(held_out, remaining_count)
            remaining_count -= sum(len(sentence.tokens) for sentence in held_out)
            yield training, held_out


def sample_sentences(sentences: Sequence[LabelledSentence], token_count: int) -> list[LabelledSentence]:
    """Return a stable sample of `sentences` that has about `token_count` tokens."""
    return sample_by_hash(sentences, token_count, lambda sentence: sentence.forms)
