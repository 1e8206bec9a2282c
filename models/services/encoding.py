"""Running a language's encoder versions on all its unfinished sentences: first those that reviewers will reach next.

The origin of a sentence's suggestions tells whether the encoder has run on it, so the work resumes where it stopped.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice

from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from corpora.models import Corpus, SentenceRow
from corpora.models.corpus import CorpusQuerySet
from corpora.models.sentence import SentenceQuerySet
from corpora.progress import Progress, ignore_progress
from corpora.services.suggestions import store_predictions
from models.models import ENCODER_RECIPE, ModelVersion
from models.services.components import PredictionOptions, list_pipeline
from models.services.stages import Stage, create_stages
from models.services.suggestions import create_stage_predictor
from models.services.versions import ReplacedVersionError

# In sentences: how much of the front of each queue comes before the rest of the corpus. A reviewer needs far longer to
# validate them than the encoder needs to replace them.
LOOKAHEAD_SIZE = 40
# The sentences in one batch. A small one reaches the reviewers sooner, and a large one is more efficient.
LOOKAHEAD_BATCH_SIZE = 16
BATCH_SIZE = 100
# The encoder stays ahead of each user who has made a change this recently.
ACTIVE_REVIEWER_PERIOD = timedelta(days=7)


def has_encoder_version(language: str, sample: bool) -> bool:
    return ModelVersion.objects.filter(language=language, sample=sample, is_active=True, recipe=ENCODER_RECIPE).exists()


def encode_language(language: str, sample: bool, progress: Progress = ignore_progress) -> None:
    """Run `iter_encoded_batches` to its end."""
    for _sentence_count in iter_encoded_batches(language, sample, progress):
        pass


def iter_encoded_batches(language: str, sample: bool, progress: Progress = ignore_progress) -> Iterator[int]:
    """Store the encoders' suggestions on every sentence that lacks them, and yield the size of each batch.

    It also covers the versions that are activated and the documents that are imported meanwhile.
    """
    # By corpus id. A sentence may still need the encoder afterwards, if its suggestions are frozen.
    attempted_ids: dict[int, set[int]] = {}
    while True:
        corpora = Corpus.objects.published().filter(language=language, sample=sample)
        backlogs = [_Backlog(corpus, attempted_ids.setdefault(corpus.pk, set())) for corpus in corpora]
        if not any(backlog.pending_ids for backlog in backlogs):
            return
        try:
            yield from _encode_backlogs(backlogs, corpora, progress)
        except ReplacedVersionError:
            attempted_ids = {}


def _encode_backlogs(backlogs: Sequence[_Backlog], corpora: CorpusQuerySet, progress: Progress) -> Iterator[int]:
    """Encode the pending sentences of `backlogs`. Stop early if `corpora`, which they were made from, has changed."""
    total_count = sum(backlog.total_count for backlog in backlogs)
    corpus_ids = {backlog.corpus.pk for backlog in backlogs}
    while pending_count := sum(len(backlog.pending_ids) for backlog in backlogs):
        progress(total_count - pending_count, total_count, _("Encoding sentences"))
        if set(corpora.values_list("pk", flat=True)) != corpus_ids:
            return
        batches = [(backlog, ids) for backlog in backlogs if (ids := backlog.select_lookahead_ids())]
        if not batches:
            backlog = next(backlog for backlog in backlogs if backlog.pending_ids)
            batches = [(backlog, list(islice(backlog.pending_ids, BATCH_SIZE)))]
        for backlog, ids in batches:
            backlog.encode_sentences(ids)
            yield len(ids)


class _Backlog:
    """The sentences of `corpus` on which an encoder has yet to run, apart from `attempted_ids`, which it extends."""

    def __init__(self, corpus: Corpus, attempted_ids: set[int]) -> None:
        self.corpus = corpus
        self.attempted_ids = attempted_ids
        self.stages = create_stages(corpus, list_pipeline(), PredictionOptions(use_encoder=True))
        self.encoder_stages = [stage for stage in self.stages if stage.version.has_encoder]
        # An ordered set, in reading order.
        self.pending_ids: dict[int, None] = {}
        all_ids = set()
        for stage in self.encoder_stages:
            for pk, suggestions in self._select_rows(stage).values_list("pk", "suggestions").iterator():
                all_ids.add(pk)
                if pk not in attempted_ids and stage.needs_encoder(suggestions):
                    self.pending_ids[pk] = None
        self.total_count = len(all_ids)

    @staticmethod
    def _select_rows(stage: Stage) -> SentenceQuerySet:
        # The suggestions of a blind sentence are frozen once someone has finished it.
        return stage.rows.exclude(quorum__gt=1, annotator_count__gt=0).in_reading_order()

    def select_lookahead_ids(self) -> list[int]:
        """Return a batch of the sentences that need the encoder and are near the front of a queue, nearest first."""
        ranks: dict[int, int] = {}
        for queue_rows in _list_queues(self.corpus) if self.encoder_stages else ():
            for rank, pk in enumerate(queue_rows.values_list("pk", flat=True)[:LOOKAHEAD_SIZE]):
                if pk not in self.attempted_ids:
                    ranks[pk] = min(rank, ranks.get(pk, rank))
        # They are read again, since they may have been imported after `pending_ids` was listed.
        stored = self.corpus.sentences.filter(pk__in=ranks).values_list("pk", "suggestions")
        ids = [pk for pk, layers in stored if any(stage.needs_encoder(layers) for stage in self.encoder_stages)]
        return sorted(ids, key=ranks.__getitem__)[:LOOKAHEAD_BATCH_SIZE]

    def encode_sentences(self, ids: Sequence[int]) -> None:
        predictor = create_stage_predictor(self.stages, lambda stage, row: stage.needs_encoder(row.suggestions))
        store_predictions(self.corpus, self.corpus.sentences.filter(pk__in=ids), predictor)
        self.attempted_ids.update(ids)
        for pk in ids:
            self.pending_ids.pop(pk, None)


def _list_queues(corpus: Corpus) -> list[SentenceQuerySet]:
    """Return the unfinished sentences in each order in which `corpora.review.queues` may serve them next."""
    # `is_gold=False` compiles to `NOT is_gold`, for which SQLite uses no index.
    rows = corpus.sentences.included().filter(is_gold__in=[False])
    queues = [rows.in_reading_order()]
    # In blind work and in passes, the sentences that one user has finished stay at the front for the others.
    for queue_rows in (rows, rows.filter(annotator_count=0)):
        queues += [queue_rows.order_by("-priority"), queue_rows.filter(split="test").order_by("sample_bucket")]
    recent_changes = corpus.changes.filter(created_at__gte=timezone.now() - ACTIVE_REVIEWER_PERIOD)
    last_change_ids = recent_changes.values("author").annotate(last_id=Max("pk")).values("last_id")
    last_rows = SentenceRow.objects.filter(revisions__change__in=last_change_ids)
    # A batch changes many sentences, of which any one will do.
    positions = {row[0]: row[1:] for row in last_rows.values_list("revisions__change", "document", "position")}
    for document_id, position in positions.values():
        is_later = Q(document=document_id, position__gt=position) | Q(document__gt=document_id)
        queues.append(rows.filter(is_later).in_reading_order())
    return queues
