"""Scoring sense classifiers on the stored documents that they were not trained on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.exceptions import UserError
from corpora.progress import Progress
from models.common.metrics import Score
from models.services.components import Scorer
from models.services.dataset import list_language_corpora
from models.services.promotion import MIN_TEST_ITEMS
from models.services.wsd.dataset import SenseDataset, read_examples
from models.services.wsd.inference import get_sense_cache
from models.wsd.classifier import SenseClassifier, SenseRanking
from models.wsd.data import DocumentChunk, Instance

# Agreement with unreviewed senses does not decide promotion, so it is measured on at most about this many instances.
MAX_UNREVIEWED_TEST_COUNT = 2000


@dataclass(frozen=True)
class SenseTestSet:
    """The instances on which versions are compared."""

    chunks: list[DocumentChunk]
    # The `document_key` of each held-out document among `chunks`.
    held_out_keys: set[str]
    # Whether some are test sentences of training documents, on which a model does better than on new text.
    has_training_documents: bool
    progress: Progress

    def score_classifier(self, model: SenseClassifier) -> Score:
        """Raise `UserError` if `model` may have been trained on a held-out document, as those of release 0.1.0 were."""
        if self.held_out_keys and (model.document_keys is None or self.held_out_keys & model.document_keys):
            raise UserError(_("This version was trained on documents that are held out for scoring. Train a new one."))
        return self._score_rankings(partial(model.rank_senses, guess_unknown=True, cache=get_sense_cache()))

    def score_baseline(self, model: SenseClassifier) -> Score:
        return self._score_rankings(model.rank_by_frequency)

    def _score_rankings(self, rank_senses: Callable[[DocumentChunk], list[SenseRanking]]) -> Score:
        """Return the accuracy of the first sense that `rank_senses` gives each instance."""
        correct_count = 0
        for index, chunk in enumerate(self.chunks):
            self.progress(index, len(self.chunks), _("Scoring on the test sentences"))
            # The labels are removed, because their word class would give the classifier a hint.
            unlabelled_instances = [
                Instance(instance.sentence_index, instance.head_index, instance.span_indices)
                for instance in chunk.instances
            ]
            rankings = rank_senses(DocumentChunk(chunk.sentences, unlabelled_instances))
            for instance, ranking in zip(chunk.instances, rankings, strict=True):
                best_synset_id, _probability = ranking[0]
                correct_count += best_synset_id in instance.senses
        return Score(correct_count, _count_instances(self.chunks))


def create_sense_scorer(language: str, sample: bool, progress: Progress) -> Scorer[SenseClassifier]:
    """Read the gold test instances of every corpus in `language`, and return a function that scores a classifier."""
    dataset = SenseDataset()
    for corpus in list_language_corpora(language, sample):
        dataset.extend_test_data(read_examples(corpus, gold_only=True, progress=progress))
    return select_test_set(dataset, progress, is_gold=True).score_classifier


def select_test_set(dataset: SenseDataset, progress: Progress, *, is_gold: bool) -> SenseTestSet:
    """Return the gold or the unreviewed instances of the documents that are not trained on.

    If they are too few to decide a promotion, the test sentences of the other documents are added.
    """
    held_out_chunks = _filter_instances(dataset.held_out, is_gold)
    chunks = held_out_chunks + _filter_instances(dataset.test_only, is_gold)
    added_chunks = _filter_instances(dataset.test, is_gold) if _count_instances(chunks) < MIN_TEST_ITEMS else []
    chunks += added_chunks
    if not is_gold:
        chunks = chunks[:: _count_instances(chunks) // MAX_UNREVIEWED_TEST_COUNT + 1]
    return SenseTestSet(chunks, {chunk.document_key for chunk in held_out_chunks}, bool(added_chunks), progress)


def _count_instances(chunks: Sequence[DocumentChunk]) -> int:
    return sum(len(chunk.instances) for chunk in chunks)


def _filter_instances(chunks: Sequence[DocumentChunk], is_gold: bool) -> list[DocumentChunk]:
    """Return `chunks` with only their gold or their unreviewed instances, omitting those that then have none."""
    filtered_chunks = []
    for chunk in chunks:
        if instances := [instance for instance in chunk.instances if instance.is_gold == is_gold]:
            filtered_chunks.append(replace(chunk, instances=instances))
    return filtered_chunks
