"""The inputs of the taggers, as plain data, and deterministic sampling of them."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import NamedTuple

from corpora.core.document import Sentence
from corpora.core.tagsets import UPOS, map_to_upos
from corpora.progress import Progress, ignore_progress, split_progress
from models.common.embedding_cache import EmbeddingCache

Words = Sequence[str]
# Maps each tag to its UPOS, or to "" if it has none.
Tagset = Mapping[str, str]
# Maps each form, in lower case, to the UPOS tags that it can have.
TagLexicon = Mapping[str, list[str]]


class Example(NamedTuple):
    """A training sentence. `tags` and `lemmas` have "" for each token whose value is not gold."""

    forms: Words
    tags: Words
    lemmas: Words = ()
    dialect: str = ""


# The training data when none of the gold maps to a tagset. A baseline trained on it tags every word X.
PLACEHOLDER_EXAMPLES = [Example(["_"], ["X"])]


@dataclass(frozen=True)
class TransferResources:
    """The training data for `language` other than its own gold."""

    language: str
    # Gold with UPOS tags, by related language, most useful first.
    related_examples: Mapping[str, Sequence[Example]] = field(default_factory=dict)
    unlabelled_sentences: Sequence[Words] = ()
    # The word list: see `transposition`.
    word_pairs: Mapping[str, str] = field(default_factory=dict)
    lexicon: TagLexicon = field(default_factory=dict)


@dataclass(frozen=True)
class RuntimeContext:
    """What a tagger needs from the process and the server that it runs on. None of it is saved with a model."""

    progress: Progress = ignore_progress
    cache: EmbeddingCache | None = None
    # The command line of each external tagger, by name.
    external_commands: Mapping[str, str] = field(default_factory=dict)

    def split_phases(self, weights: Sequence[float]) -> list[RuntimeContext]:
        """Return a context for each consecutive phase of a work, whose `weights` are their relative durations."""
        return [replace(self, progress=phase) for phase in split_progress(self.progress, weights)]

    def make_progress_callback(self, step: str) -> Callable[[float], None]:
        """Return a function that reports the completed fraction of `step` to `progress`."""
        return lambda fraction: self.progress(round(100 * fraction), 100, step)


def build_tagset(examples: Iterable[Example]) -> dict[str, str]:
    """Map the UPOS tags, then any other tags of `examples` such as `ADP+DET`, to their UPOS."""
    observed_tags = sorted({tag for example in examples for tag in example.tags})
    return {tag: map_to_upos(tag) for tag in (*UPOS, *observed_tags) if tag}


def hash_forms(forms: Words) -> int:
    """Return a 32-bit hash of a sentence. Saved taggers store it for their training sentences."""
    return zlib.crc32(" ".join(forms).encode())


def sample_by_hash[T](items: Sequence[T], token_count: int, get_forms: Callable[..., Words] = itemgetter(0)) -> list[T]:
    """Return `items` in order of hash, until they have at least `token_count` tokens.

    The sample therefore barely changes as items are added. `get_forms` returns an item's forms; the default is for
    an `Example`.
    """
    selected = []
    remaining_count = token_count
    for item in sorted(items, key=lambda item: hash_forms(get_forms(item))):
        if remaining_count <= 0:
            break
        selected.append(item)
        remaining_count -= len(get_forms(item))
    return selected


def sample_unlabelled(sentences: Sequence[Words], token_count: int) -> list[Words]:
    """Apply `sample_by_hash` to sentences that are lists of forms."""
    return sample_by_hash(sentences, token_count, lambda forms: forms)


def build_related_example(sentence: Sentence) -> Example:
    """Convert a related language's `sentence`, with its tags mapped to UPOS.

    Corpora differ on whether contractions such as `del` and `im` are split, so half of the sentences keep them as one
    token, with the tag of their first word.
    """
    forms = sentence.forms
    tags = [map_to_upos(token.upos) for token in sentence.tokens]
    # The division keeps this choice independent of the hash's last digit, which selects the split.
    if sentence.multiwords and hash_forms(forms) // 7 % 2:
        for multiword in reversed(sentence.multiwords):
            forms[multiword.first - 1 : multiword.last] = [multiword.form]
            del tags[multiword.first : multiword.last]
    return Example(forms, tags)


def build_target_example(sentence: Sentence, dialect: str = "", tags: Words | None = None) -> Example:
    """Convert a target-language `sentence`. `tags` defaults to its UPOS column."""
    upos_tags = [token.upos for token in sentence.tokens]
    lemmas = [token.lemma for token in sentence.tokens]
    return Example(sentence.forms, tags or upos_tags, lemmas, dialect)
