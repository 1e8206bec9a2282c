"""The history: one `Change` for each write by a user, with one `Revision` for each sentence that it modified."""

from django.conf import settings
from django.db import models
from msgspec import Struct, field

from corpora.core.annotations import Annotation
from corpora.core.document import Sentence
from corpora.models.corpus import Corpus
from corpora.models.fields import StructField
from corpora.models.sentence import SentenceRow


class RevisionSnapshot(Struct, omit_defaults=True):
    """The part of a sentence that a change modified: either `annotations`, or the fields from `content` on."""

    # The modified annotations of the change's author, by layer and token id. None means no annotation.
    annotations: dict[str, dict[int, Annotation | None]] = field(name="answers", default_factory=dict)
    content: Sentence | None = field(name="text", default=None)
    is_excluded: bool = field(name="aside", default=False)
    is_superseded: bool = field(name="retired", default=False)
    split: str = ""
    sample_bucket: int = field(name="lot", default=0)
    # After a sentence split or merge: the id of the row that tokens came from, and a map of their ids there to here.
    moved_tokens: tuple[int, dict[int, int]] | None = field(name="inherits", default=None)


class Change(models.Model):
    """One write by one user, which is also the unit of undo."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="changes", db_index=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="changes", db_index=False)
    # "judge", "repeat", "undo", "redo", or the kind of a text edit.
    kind = models.CharField(max_length=20)
    # Chosen by the client, so that a request that is sent twice is applied once.
    idempotency_key = models.CharField(max_length=64)
    # The change that an undo or a redo acted on.
    target = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # The seconds since its author's previous change, or 0 after a break. Their sum estimates working time.
    seconds = models.FloatField(default=0)
    is_undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["author", "idempotency_key"], name="one_change_a_request")]
        indexes = [models.Index(fields=["corpus", "author", "-id"], name="change_latest")]


class Revision(models.Model):
    """The effect of one change on one sentence."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="revisions")
    sentence = models.ForeignKey(SentenceRow, models.CASCADE, related_name="revisions")
    before = StructField(RevisionSnapshot)
    after = StructField(RevisionSnapshot)
