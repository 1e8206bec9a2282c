"""`SentenceRow` stores one sentence, and `Judgement` stores all of one user's annotations of it."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import cast

from django.conf import settings
from django.db import models
from django.db.models import Exists, Max, OuterRef, Q
from django.urls import reverse

from corpora.core.annotations import AnnotationsByLayer, SentenceAnnotations, SuggestionsByLayer
from corpora.core.document import Sentence
from corpora.core.layers import TagColumn
from corpora.core.remapping import IdMap
from corpora.core.visibility import SentenceView, Viewer
from corpora.models.corpus import Corpus, DocumentRow
from corpora.models.fields import StructField
from corpora.models.layer_sets import build_any_layer_filter

SPLITS = ("train", "dev", "test")
# How many rows are loaded or inserted at once.
CHUNK_SIZE = 200
# `SentenceRow.sample_bucket` is in range(SAMPLE_BUCKET_COUNT).
SAMPLE_BUCKET_COUNT = 10_000
BUCKETS_PER_PERCENT = SAMPLE_BUCKET_COUNT // 100


class SentenceQuerySet(models.QuerySet["SentenceRow"]):
    """The standard filters on sentences, and iteration over many of them in bounded memory."""

    def published(self) -> SentenceQuerySet:
        """Filter out the sentences of unfinished imports, and those that an edit has superseded."""
        return self.filter(document__is_published=True, is_superseded=False)

    def included(self) -> SentenceQuerySet:
        """Keep the sentences that are reviewed, trained on and exported: those published and not excluded."""
        return self.published().filter(is_excluded=False)

    def gold_in(self, layers: Iterable[str]) -> SentenceQuerySet:
        """Keep the sentences that are wholly gold in those of `layers` that their corpus has under review."""
        return self.exclude(build_any_layer_filter("unfinished_layers", layers))

    def with_some_gold(self) -> SentenceQuerySet:
        """Filter out the sentences in which no value can be gold: they were neither imported as gold nor judged."""
        return self.filter(Q(is_imported_gold=True) | Exists(Judgement.objects.filter(sentence=OuterRef("pk"))))

    def in_reading_order(self) -> SentenceQuerySet:
        return self.order_by("document_id", "position")

    def get_next_number(self) -> int:
        """Return a `number` that none of these sentences has had in an exported id."""
        highest = self.aggregate(current=Max("number", default=0), legacy=Max("conllu_number", default=0))
        return max(highest.values()) + 1

    def iter_chunks(self, size: int = CHUNK_SIZE) -> Iterator[list[SentenceRow]]:
        """Yield lists of at most `size` rows with their judgements, in the query's order or else in reading order."""
        return load_sentence_chunks(self._list_ordered_ids(), size)

    def iter_views(
        self, viewer: Viewer, deferred_fields: Sequence[str] = ()
    ) -> Iterator[tuple[SentenceRow, SentenceView]]:
        """Yield each row and its view for `viewer`, in the order of `iter_chunks`, without `deferred_fields`."""
        chunks = load_sentence_chunks(self._list_ordered_ids(), deferred_fields=["form_frequencies", *deferred_fields])
        return ((row, row.get_view(viewer)) for chunk in chunks for row in chunk)

    def _list_ordered_ids(self) -> list[int]:
        ordered_rows = self if self.ordered else self.in_reading_order()
        return list(ordered_rows.values_list("pk", flat=True))


class SentenceRow(models.Model):
    """One sentence: its tokens, the models' suggestions, and the derived columns that queues and counts query."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="sentences", db_index=False)
    document = models.ForeignKey(DocumentRow, models.CASCADE, related_name="sentences", db_index=False)
    # Its index in the document.
    position = models.IntegerField()
    # Exports make ids from it. It is unique in the document and, unlike `position`, no edit changes it.
    number = models.IntegerField()
    # The number in its CoNLL-U id, if release 0.1.0 wrote one that differs from `number`.
    conllu_number = models.IntegerField(null=True, blank=True)
    # Its rank in the imported files. It is set when documents are regrouped, so that exports keep the files' order.
    file_order = models.IntegerField(null=True, blank=True)
    split = models.CharField(max_length=5, choices=[(split, split) for split in SPLITS])
    # A stable pseudo-random number in range(SAMPLE_BUCKET_COUNT), which selects the blind and the control samples.
    sample_bucket = models.SmallIntegerField()
    is_imported_gold = models.BooleanField(default=False)
    # The layers that were not under review at import, and in which its document had no value.
    absent_layers = StructField(list[str], default=list)
    # Set aside by a reviewer, for example because the text is damaged.
    is_excluded = models.BooleanField(default=False)
    # Merged into another sentence, or split off by an edit that was then undone.
    is_superseded = models.BooleanField(default=False)
    # Incremented by each edit of `content`, to detect writes that are based on an older text.
    text_version = models.IntegerField(default=1)
    # The highest token id ever used here. Ids are never reused, so the annotations of a replaced token can stay stored,
    # and apply again if the edit is undone.
    max_token_id = models.IntegerField()

    # The fields from here to `search_terms` are set by `corpora.services.derived_fields.update_derived_fields`.
    # The corpus's quorum if this sentence is in its blind sample, and otherwise 1.
    quorum = models.SmallIntegerField(default=1)
    token_count = models.IntegerField()
    # The tokens that are gold in every layer under review.
    gold_token_count = models.IntegerField(default=0)
    is_gold = models.BooleanField(default=False)
    # The layers under review that are not wholly gold, and those of them that fewer users than `quorum` have finished.
    # See `corpora.models.layer_sets`.
    unfinished_layers = models.TextField(default="")
    open_layers = models.TextField(default="")
    # The users whose judgement is complete.
    annotator_count = models.SmallIntegerField(default=0)
    is_disputed = models.BooleanField(default=False)
    is_flagged = models.BooleanField(default=False)
    # Whether a model confidently disagrees with one of its gold values.
    has_model_disagreement = models.BooleanField(default=False)
    # The active-learning score. The "doubt" queue serves the highest first.
    priority = models.FloatField(default=0)
    # A new random number after each write to the sentence or its judgements, which invalidates cached reports.
    cache_token = models.IntegerField(default=0)
    # See `corpora.search.index`, whose SQL names the column.
    search_terms = models.TextField(db_column="terms")

    # The tokens, with the values that a file or a projection gave them.
    content = StructField(Sentence)
    # Models write only to this field, never to `content` or to a judgement (data rule 1).
    suggestions = StructField(SuggestionsByLayer, default=dict)
    # For each folded form that recurs, its count in the document at import, or among the sentences of the last refresh
    # of suggestions. It weights `priority`, which a write can therefore derive from this row alone.
    form_frequencies = StructField(dict[str, int], default=dict)

    objects = SentenceQuerySet.as_manager()

    class Meta:
        indexes = [
            # A covering index, so that counting never reads the wide rows.
            models.Index(
                fields=[
                    "corpus",
                    "document",
                    "position",
                    "is_superseded",
                    "is_excluded",
                    "split",
                    "is_gold",
                    "annotator_count",
                    "quorum",
                    "token_count",
                    "gold_token_count",
                    "is_disputed",
                    "is_flagged",
                    "has_model_disagreement",
                    "is_imported_gold",
                    "sample_bucket",
                    "file_order",
                    "cache_token",
                    "unfinished_layers",
                    "open_layers",
                ],
                name="sentence_counts",
            ),
            models.Index(fields=["document", "position"], name="sentence_order"),
            # Without it, SQLite scans the whole corpus for a query on both `corpus` and `id`.
            models.Index(fields=["corpus", "id"], name="sentence_ids"),
            models.Index(fields=["corpus", "is_gold", "-priority"], name="sentence_doubt"),
            models.Index(fields=["corpus", "split", "is_gold", "sample_bucket"], name="sentence_sample"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])

    @cached_property
    def judgements_by_user(self) -> dict[int, Judgement]:
        """The judgements by user id. The first access runs a query, unless `load_judgements` has loaded them."""
        if self.pk is None:
            return {}
        return {judgement.author_id: judgement for judgement in self.judgements.all()}

    def get_annotations(self) -> SentenceAnnotations:
        """Return every user's annotations, unfiltered. For anything that a user will see, call `get_view`."""
        corpus = self.corpus
        suggestions = self.suggestions
        judgements = {user_id: judgement.annotations for user_id, judgement in self.judgements_by_user.items()}
        if self.content.successors:
            # Stored spans keep the ids that they were given with, so undoing an edit restores them without a write.
            id_map = IdMap(self.content.successors)
            suggestions = id_map.map_suggestion_spans(suggestions)
            judgements = {user_id: id_map.map_annotation_spans(items) for user_id, items in judgements.items()}
        return SentenceAnnotations(
            sentence=self.content,
            suggestions=suggestions,
            judgements=judgements,
            layers=corpus.layers,
            tag_column=cast(TagColumn, corpus.tag_column),
            upos_by_tag=corpus.upos_by_tag,
            quorum=self.quorum,
            is_imported_gold=self.is_imported_gold,
            absent_layers=self.absent_layers,
            sense_calibrations=corpus.sense_calibrations,
        )

    def get_view(self, viewer: Viewer) -> SentenceView:
        """Return the annotations that `viewer` may see."""
        return SentenceView(self.get_annotations(), viewer, is_control=viewer.user_id is not None and self.is_control)

    @property
    def is_control(self) -> bool:
        """Whether the sentence is in the control sample, which users review without suggestions."""
        # The blind sample uses the first two digits of `sample_bucket` and this one the last two: they are independent.
        return self.sample_bucket % BUCKETS_PER_PERCENT < self.corpus.control_percent

    def get_judgement_version(self, user_id: int | None) -> int:
        """Return the version of the user's judgement, or 0 if there is none."""
        judgements = self.judgements_by_user
        return judgements[user_id].version if user_id in judgements else 0


class Judgement(models.Model):
    """All of one user's annotations of one sentence."""

    sentence = models.ForeignKey(SentenceRow, models.CASCADE, related_name="judgements", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="judgements")
    # Incremented by each write, to detect a write that is based on an older version.
    version = models.IntegerField(default=0)
    # The next four fields are set by `corpora.services.derived_fields.update_derived_fields`.
    # The layers under review in which every token has an annotation, and whether there is one: a pass is complete.
    finished_layers = models.TextField(default="")
    is_complete = models.BooleanField(default=False)
    # The annotations in the layers under review, and how many of them equal the value that was first displayed.
    annotation_count = models.IntegerField(default=0)
    accepted_count = models.IntegerField(default=0)
    annotations = StructField(AnnotationsByLayer, default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "author"], name="one_judgement_a_person")]


def load_sentence_chunks(
    ids: Sequence[int], size: int = CHUNK_SIZE, deferred_fields: Sequence[str] = ()
) -> Iterator[list[SentenceRow]]:
    """Yield the rows with `ids` in that order, `size` at a time, with their corpus and judgements loaded."""
    corpora_by_id: dict[int, Corpus] = {}
    for start in range(0, len(ids), size):
        chunk_ids = ids[start : start + size]
        query = SentenceRow.objects.filter(_build_id_filter("pk", chunk_ids)).defer("search_terms", *deferred_fields)
        rows_by_id = {row.pk: row for row in query}
        rows = [rows_by_id[pk] for pk in chunk_ids if pk in rows_by_id]
        corpora_by_id |= Corpus.objects.in_bulk({row.corpus_id for row in rows} - corpora_by_id.keys())
        for row in rows:
            row.corpus = corpora_by_id[row.corpus_id]
        yield load_judgements(rows)


def load_judgements(rows: Iterable[SentenceRow]) -> list[SentenceRow]:
    """Set `judgements_by_user` on all `rows` with one query, and return them."""
    rows_by_id = {row.pk: row for row in rows}
    for row in rows_by_id.values():
        row.judgements_by_user = {}
    for judgement in Judgement.objects.filter(_build_id_filter("sentence__pk", rows_by_id)):
        rows_by_id[judgement.sentence_id].judgements_by_user[judgement.author_id] = judgement
    return list(rows_by_id.values())


def _build_id_filter(field_name: str, ids: Collection[int]) -> Q:
    """Return a filter for `ids`. Consecutive ids, as in an export, become a range, which Django compiles faster."""
    if ids and max(ids) - min(ids) + 1 == len(set(ids)):
        return Q(**{f"{field_name}__range": (min(ids), max(ids))})
    return Q(**{f"{field_name}__in": ids})


def compute_stable_hash(text: str) -> int:
    """Return a 32-bit hash of `text` that, unlike `hash`, is the same in every process."""
    return zlib.crc32(text.encode())
