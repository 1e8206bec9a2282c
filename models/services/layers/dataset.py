"""Reading the gold of one layer from stored corpora, with the other layers that are its input."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.tagsets import map_to_upos
from corpora.core.visibility import SentenceView
from corpora.exceptions import UserError
from corpora.models import Corpus, Lexicon, SentenceRow
from models.common.labelled_data import LabelledSentence, select_trusted_values
from models.models import TrainingSource
from models.services.pos import dataset as pos_dataset
from models.services.pos.component import TAGGER
from models.services.pos.dataset import PosDataset, get_included_rows, iter_gold_views
from models.services.training_filter import TrainingFilter

_shared_datasets: ContextVar[dict[object, LayerDataset] | None] = ContextVar("layer_datasets", default=None)


class GoldRow(NamedTuple):
    """A stored sentence that may have gold. `sentence` has the best current value in each layer."""

    corpus: Corpus
    view: SentenceView
    sentence: Sentence


def get_input_tokens(sentence: Sentence) -> list[Token]:
    """Return the tokens of `sentence` with plain UPOS tags, which are all that the learners know."""
    tokens = []
    for token in sentence.tokens:
        upos = map_to_upos(token.upos) or "X"
        tokens.append(token if upos == token.upos else replace(token, upos=upos))
    return tokens


def select_gold(rows: Sequence[GoldRow], layer: str) -> list[tuple[GoldRow, list[str | None]]]:
    """Return each of `rows` that has gold in `layer`, with the value of each token, or None if it has no gold."""
    pairs = ((row, select_trusted_values(row.view.get_gold_values(layer), layer)) for row in rows)
    return [(row, values) for row, values in pairs if any(values)]


def count_sources(gold: Sequence[tuple[GoldRow, Sequence[str | None]]], role: str) -> list[TrainingSource]:
    """Return the number of values that each corpus contributes to `gold`, a result of `select_gold`."""
    counts: Counter[Corpus] = Counter()
    for row, values in gold:
        counts[row.corpus] += sum(map(bool, values))
    return [TrainingSource(corpus.name, corpus.language, count, role, corpus.pk) for corpus, count in counts.items()]


def _build_gold_row(row: SentenceRow, view: SentenceView) -> GoldRow:
    return GoldRow(row.corpus, view, view.get_displayed_sentence())


def read_gold_rows(corpora: Sequence[Corpus], training_filter: TrainingFilter) -> list[GoldRow]:
    """Return a sample of the sentences of `corpora`, which are in another language than that of `training_filter`."""
    views = iter_gold_views(get_included_rows(corpora), pos_dataset.MAX_RELATED_TOKEN_COUNT)
    return [_build_gold_row(row, view) for row, view in views if training_filter.allows_sentence(row.content)]


def read_test_rows(language: str, sample: bool) -> list[GoldRow]:
    test_rows = TrainingFilter(language, sample).test_rows.included()
    return [_build_gold_row(row, view) for row, view in iter_gold_views(test_rows, pos_dataset.MAX_TEST_TOKEN_COUNT)]


class LayerDataset(PosDataset):
    """The same corpora as the tagger's, read in every layer. A sentence counts in each layer in which it has gold."""

    @cached_property
    def target_rows(self) -> list[GoldRow]:
        views = iter_gold_views(self._target_rows, pos_dataset.MAX_TARGET_TOKEN_COUNT)
        return [_build_gold_row(row, view) for row, view in views if self.training_filter.allows_row(row)]

    @cached_property
    def _related_rows(self) -> dict[str, list[GoldRow]]:
        return {}

    def read_related_rows(self, language: str) -> list[GoldRow]:
        """Return a sample of the gold of `language`, which is a related language or a gloss language."""
        if language not in self._related_rows:
            self._related_rows[language] = read_gold_rows(self.list_corpora(language), self.training_filter)
        return self._related_rows[language]

    def list_corpora(self, language: str) -> list[Corpus]:
        if language in self.related_corpora:
            return self.related_corpora[language]
        return list(self._all_corpora.filter(language=language, use_for_training=True))

    def iter_related_gold(self, layer: str) -> Iterator[tuple[list[LabelledSentence], list[TrainingSource]]]:
        """Yield the gold in `layer` of each related language that has some, most useful first."""
        for language in self.related_corpora:
            if gold := select_gold(self.read_related_rows(language), layer):
                sentences = [LabelledSentence(get_input_tokens(row.sentence), values) for row, values in gold]
                yield sentences, count_sources(gold, "close")

    def list_reviewing_corpora(self, layer: str) -> list[Corpus]:
        """Return the language's corpora that have `layer` under review, including those kept out of training."""
        return [corpus for corpus in self._all_corpora.filter(language=self.language) if layer in corpus.layers]

    @cached_property
    def word_pairs(self) -> dict[str, str]:
        """The word list, completed by the pairs that the active tagger has induced."""
        induced_pairs = {}
        with suppress(UserError):
            tagger = TAGGER.load_model(TAGGER.require_active_version(self.language, self.sample))
            induced_pairs = tagger.transfer_model.induced_pairs if tagger.transfer_model else {}
        return induced_pairs | dict(self.lexical_resources.word_pairs)

    @cached_property
    def _pos_digest(self) -> str:
        return self.compute_resources_digest()

    def compute_digest(self, *other_inputs: object) -> str:
        """Return a hash that changes with the tagger's resources, the set of lexicons, or `other_inputs`."""
        lexicons = list(Lexicon.objects.filter(is_published=True).order_by("pk").values_list("digest", flat=True))
        return hashlib.sha256(repr((self._pos_digest, lexicons, other_inputs)).encode()).hexdigest()


@contextmanager
def share_datasets() -> Iterator[None]:
    """Read the corpora once for all the trainings in the block."""
    reset_token = _shared_datasets.set({})
    try:
        yield
    finally:
        _shared_datasets.reset(reset_token)


def get_dataset(
    language: str, sample: bool, corpora: Sequence[Corpus], related_languages: Sequence[str] | None
) -> LayerDataset:
    """Return a new dataset, or within `share_datasets`, the one that has the same arguments."""
    datasets = _shared_datasets.get()
    if datasets is None:
        return LayerDataset(language, sample, corpora, related_languages)
    key = (language, sample, tuple(corpora), repr(related_languages))
    if key not in datasets:
        datasets[key] = LayerDataset(language, sample, corpora, related_languages)
    return datasets[key]
