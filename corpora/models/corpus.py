"""Corpora, their members and their documents."""

from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from corpora.core.features import UD_INVENTORY, FeatureInventory
from corpora.core.languages import get_default_gloss_language
from corpora.core.sense_calibration import SenseCalibration
from corpora.core.tagsets import Tag
from corpora.core.visibility import Viewer
from corpora.models.fields import StructField

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User


class Role(models.TextChoices):
    """A member's role in a corpus. Each role has the permissions of all the roles before it."""

    READER = "reader", _("Reader")
    ANNOTATOR = "annotator", _("Annotator")
    CURATOR = "curator", _("Curator")
    MANAGER = "manager", _("Manager")

    def is_held_by(self, viewer: Viewer) -> bool:
        """Return whether `viewer` has this role or a higher one."""
        return Role.values.index(viewer.role) >= Role.values.index(self.value)


class CorpusQuerySet(models.QuerySet["Corpus"]):
    """The standard filters on corpora."""

    def published(self) -> CorpusQuerySet:
        """Filter out the deleted corpora, and those whose first import has not finished."""
        return self.filter(is_published=True, deleted_at=None)

    def visible_to(self, user: User | AnonymousUser) -> CorpusQuerySet:
        """Keep the published corpora of which `user` is a member. An admin sees all of them."""
        return self.published() if user.is_superuser else self.published().filter(memberships__user=user.pk)


def tag_layer() -> list[str]:
    """Return the default of `Corpus.layers`. The first migration references this function by name."""
    return ["tag"]


class Corpus(models.Model):
    """A set of documents in one language, with its members and its rules for gold."""

    name = models.CharField(max_length=100)
    language = models.CharField(max_length=35)
    licence = models.CharField(max_length=200, blank=True)
    credit = models.TextField(blank=True)
    guidelines = models.TextField(blank=True)
    # The names of the layers under review.
    layers = models.JSONField(default=tag_layer)
    # The field of `Token` that the tag layer reads and writes.
    tag_column = models.CharField(max_length=4, choices=[("upos", "UPOS"), ("xpos", "XPOS")], default="upos")
    # The corpus's own tags. If `tag_column` is UPOS, they extend or describe the universal tags.
    tagset = StructField(list[Tag], default=list)
    # The valid values of each morphological feature, or empty for UD's. Read it with `get_feature_inventory`.
    feature_inventory = StructField(dict[str, list[str]], default=dict)
    # The code of the language of the glosses, or "" for the default. Read it with `get_gloss_language`.
    gloss_language = models.CharField(max_length=35, blank=True)
    # How many annotations must agree to make gold, and on what percentage of the sentences. The others need one.
    quorum = models.PositiveSmallIntegerField(default=1)
    quorum_percent = models.PositiveSmallIntegerField(default=100)
    # The percentage of sentences that are served without suggestions, to measure anchoring bias.
    control_percent = models.PositiveSmallIntegerField(default=0)
    # Whether raw text keeps a contraction such as "del" as one token, instead of making it a multiword.
    keeps_contractions = models.BooleanField(default=False)
    use_for_training = models.BooleanField(default=True)
    # Whether it is part of the built-in sample, whose corpora train only the sample's own models.
    sample = models.BooleanField(default=False)
    # The corpus that this one is a projection of.
    source = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="projections")
    # How reliable its suggested senses have proved, oldest first. Blind sentences keep using the older ones.
    sense_calibrations = StructField(list[SenseCalibration], default=list)
    # False until its first import has finished.
    is_published = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    objects = CorpusQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(deleted_at=None), name="one_corpus_a_name"),
            models.CheckConstraint(condition=models.Q(quorum__gte=1), name="gold_needs_a_judgement"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.pk])

    @cached_property
    def upos_by_tag(self) -> dict[str, str]:
        """The UPOS of each tag of `tagset` that has one."""
        return {tag.name: tag.upos for tag in self.tagset if tag.upos}

    def get_feature_inventory(self) -> FeatureInventory:
        return self.feature_inventory or UD_INVENTORY

    def get_gloss_language(self) -> str:
        return self.gloss_language or get_default_gloss_language(self.language)

    def get_viewer(self, user: User | AnonymousUser) -> Viewer | None:
        """Return `user`'s id and role in this corpus, or None for a non-member. An admin manages every corpus."""
        if user.is_superuser:
            return Viewer(user.pk, Role.MANAGER.value)
        role = self.memberships.filter(user=user.pk).values_list("role", flat=True).first()
        return Viewer(user.pk, role) if role else None


class Membership(models.Model):
    """A user's role in a corpus."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    # The layers that a manager has assigned to the member. Empty means all of those under review.
    layers = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "user"], name="one_role_a_member")]


class DocumentQuerySet(models.QuerySet["DocumentRow"]):
    """The standard filters on documents."""

    def awaiting_projection(self) -> DocumentQuerySet:
        """Keep the documents that a projection has yet to fill, in corpora that are not deleted."""
        return self.filter(is_published=False, removed_at=None, source__isnull=False, corpus__deleted_at=None)


class DocumentRow(models.Model):
    """One document of a corpus. The reading order of documents is the order of their ids."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents")
    name = models.TextField()
    metadata = StructField(dict[str, str], default=dict)
    # The names of the files that it came from, one a line.
    file_name = models.TextField(blank=True)
    # Digests of the imported content and of its options, which detect a second import of the same file.
    digests = models.JSONField(default=dict)
    # Whether it was imported as CoNLL-U and keeps its name and metadata. An export then adds no comment to it.
    is_verbatim = models.BooleanField(default=False)
    # For a projection, the counts of projected words and senses, and of warnings.
    coverage = models.JSONField(default=dict)
    # The document that it translates.
    source = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="projections")
    # The queues serve a user who has assigned documents only from those documents.
    assignees = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="assigned_documents")
    # A document is invisible until this is set, so one UPDATE publishes a whole import.
    is_published = models.BooleanField(default=False)
    # The id of the import or projection that is writing it.
    staging_id = models.CharField(max_length=40, blank=True)
    # When a manager removed it, or it became an inactive version. It is then unpublished, and can be restored.
    removed_at = models.DateTimeField(null=True, blank=True)
    # Set on an inactive version: see `corpora.services.document_versions`.
    version_of = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="versions")
    sentence_ids = models.JSONField(default=list)

    objects = DocumentQuerySet.as_manager()

    def get_next_sentence_number(self) -> int:
        """Return a `SentenceRow.number` that no sentence of any version of this document has had."""
        return max(version.sentences.get_next_number() for version in (self, *self.versions.all()))
