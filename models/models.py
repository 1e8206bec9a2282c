"""The tables of trained model versions, retraining policies, word list edits and tagger reports."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.formats import localize
from django.utils.translation import gettext_lazy as _
from msgspec import Struct, field

from corpora.core.tokenizer_rules import RuleChanges
from corpora.localization import format_number
from corpora.models import Corpus
from corpora.models.fields import StructField
from models.common.metrics import Score
lazy from models.services.components import COMPONENTS

# The key in `ModelVersion.scores` of the score on the language's gold test sentences, which decides promotion.
TEST_SCORE = "test"
# The recipe that runs a pretrained encoder, and the quick one that precedes it.
ENCODER_RECIPE = "encoder"
LIGHT_RECIPE = "light"
# Labels for the stored keys of `ModelVersion.scores`. A key that is not listed is displayed as it is.
METRIC_LABELS = {
    TEST_SCORE: _("Test sentences"),
    "held-out": _("Held out"),
    "held-out-gold-tags": _("Held out, with gold tags"),
    "xpos": _("Held out, XPOS"),
    "baseline": _("Most frequent sense"),
    "unreviewed test": _("Test sentences, unreviewed"),
    "unreviewed baseline": _("Most frequent sense, unreviewed"),
}
# Labels for the stored values of `TrainingSource.role`.
ROLE_LABELS = {
    "projected": _("projected"),
    "suggested": _("suggested"),
    "gold": _("gold"),
    "raw": _("raw"),
    "close": _("close"),
}


class PromotionStatus(models.TextChoices):
    """Why a new version was activated, or was not."""

    FIRST = "first", _("It was activated: it is the first version.")
    UNTESTED = (
        "untested",
        _("It was activated untested: there are too few gold test sentences to tell if it is better."),
    )
    PASSED = "passed", _("It was activated: it is no worse than the previous one on the test sentences.")
    WORSE = "worse", _("It was not activated: it is worse than the active version on the test sentences.")
    REPLACED = "replaced", _("It was activated: the file of the previous version is missing or unreadable.")
    DIFFERENT = (
        "different",
        _(
            "It was not activated: its recipe or options differ from the active version's, and no test shows that it "
            "is as good. An admin can activate it from its page."
        ),
    )
    LESS_DATA = (
        "less-data",
        _(
            "It was not activated: it was trained on less data than the active version, and no test shows that it is "
            "as good. An admin can activate it from its page."
        ),
    )
    UPLOADED = "uploaded", _("It was uploaded, and its scores are those that its file states.")


class TrainingSource(Struct):
    """A corpus or file that a version was trained on. The field names are stored, in the table and in archives."""

    name: str
    language: str
    # The number of tokens, sense instances or sentence pairs.
    size: int
    # A key of `ROLE_LABELS`, or "parallel". "close" is gold in a related language, and "raw" is unlabelled text.
    role: str = "gold"
    # The id of the corpus. None for a file, and in an uploaded version.
    corpus: int | None = None

    @property
    def role_label(self) -> str:
        return str(ROLE_LABELS.get(self.role, self.role))


class ModelVersion(models.Model):
    """One trained model of a component for a language. Of each (kind, language, sample), at most one is active."""

    # The name of a registered component. It has no `choices`, so that registering one needs no migration.
    kind = models.CharField(max_length=50)
    language = models.CharField(max_length=35)
    # Whether it belongs to the built-in sample, which has models of its own.
    sample = models.BooleanField(default=False)
    recipe = models.CharField(max_length=50)
    # The options that it was trained with, which automatic retraining repeats.
    options = models.JSONField(default=dict)
    sources = StructField(list[TrainingSource], default=list)
    # Accuracies, by the keys of `METRIC_LABELS`.
    scores = StructField(dict[str, Score], default=dict)
    # Results that are not accuracies, such as BLEU.
    metrics = StructField(dict[str, float | str], default=dict)
    promotion_status = models.CharField(max_length=10, choices=PromotionStatus)
    is_active = models.BooleanField(default=False)
    file = models.FileField(upload_to="models")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "language", "sample"], condition=models.Q(is_active=True), name="one_live_version"
            )
        ]

    def __str__(self) -> str:
        label = COMPONENTS[self.kind].label if self.kind in COMPONENTS else self.kind
        return f"{label} {self.pk} ({self.language}, {self.recipe})"

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])

    @property
    def origin(self) -> str:
        """The `Suggestion.origin` of its suggestions."""
        return f"model:{self.pk}"

    @property
    def has_encoder(self) -> bool:
        return self.recipe == ENCODER_RECIPE

    def get_origin(self, use_encoder: bool) -> str:
        """Return `origin`, with a suffix that marks the suggestions as provisional if its encoder is skipped."""
        return f"{self.origin}:{LIGHT_RECIPE}" if self.has_encoder and not use_encoder else self.origin

    @property
    def all_origins(self) -> set[str]:
        return {self.get_origin(use_encoder=True), self.get_origin(use_encoder=False)}

    @property
    def lacks_evidence(self) -> bool:
        """Whether it was not promoted because no test could show that it is as good as the active version."""
        return self.promotion_status in (PromotionStatus.DIFFERENT, PromotionStatus.LESS_DATA)

    @property
    def labelled_metrics(self) -> dict[str, Score | float | str]:
        """`scores` and then `metrics`, keyed by their translated labels."""
        return {str(METRIC_LABELS.get(name, name)): value for name, value in (self.scores | self.metrics).items()}

    @property
    def main_metric(self) -> str:
        """The first of `labelled_metrics` as "label: value", or "" if there is none."""
        return next(iter(self._format_metrics()), "")

    @property
    def gold_size(self) -> int:
        """The number of gold items that it was trained on."""
        return sum(source.size for source in self.sources if source.role == "gold")

    @property
    def summary(self) -> str:
        """Its promotion status, sources and metrics as lines of text, for the result of a job or a command."""
        lines = [f"{self}. {self.get_promotion_status_display()}"]
        for source in self.sources:
            lines.append(f"{source.name} ({source.language}, {source.role_label}): {format_number(source.size)}")
        return "\n".join(lines + self._format_metrics())

    def _format_metrics(self) -> list[str]:
        return [f"{label}: {localize(value)}" for label, value in self.labelled_metrics.items()]


class RetrainingPolicy(models.Model):
    """When a language's models are retrained automatically. The sample has its own policy."""

    language = models.CharField(max_length=35)
    sample = models.BooleanField(default=False)
    # The number of newly validated sentences after which to retrain. Zero disables automatic retraining.
    retrain_every = models.PositiveIntegerField(default=0)
    # The user to whom the training jobs belong.
    retrain_as = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # The number of validated sentences at the last retraining, or when the policy was saved.
    last_sentence_count = models.PositiveIntegerField(default=0)

    class Meta:
        # Backups name their files after the tables.
        db_table = "models_languagesetup"
        constraints = [models.UniqueConstraint(fields=["language", "sample"], name="one_setup_a_language")]


class WordPair(models.Model):
    """An edit to a language's default word list. An empty `close_form` removes `form` from the list."""

    language = models.CharField(max_length=35)
    sample = models.BooleanField(default=False)
    form = models.CharField(max_length=100)
    # The equivalent of `form` in the related language. "|" separates alternatives.
    close_form = models.CharField(max_length=100, blank=True)
    # The corpus from whose glosses the pair was derived, if any. Only the members of that corpus see the pair.
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["language", "sample", "form"], name="pair_by_form")]


class TokenizerEdits(models.Model):
    """How experts changed a language's tokenizer rules. Only differences are stored, so later built-in rules apply."""

    language = models.CharField(max_length=35)
    sample = models.BooleanField(default=False)
    changes = StructField(RuleChanges)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["language", "sample"], name="one_rule_set_a_language")]


class TaggerMetrics(Struct):
    """The measurements of a `TaggerReport`. `field(name=...)` pins the stored JSON keys."""

    # The id and the recipe of the `ModelVersion` that was measured.
    version: int
    recipe: str
    # By recipe: (number of training tokens, accuracy in percent).
    learning_curves: dict[str, list[tuple[int, float]]] = field(name="curves", default_factory=dict)
    # By recipe: (name of the held-out document, percentage of its tokens that are unknown, score).
    leave_one_out: dict[str, list[tuple[str, float, Score]]] = field(name="left_out", default_factory=dict)
    # (document id, document name, score).
    document_scores: list[tuple[int, str, Score]] = field(name="texts", default_factory=list)
    dialect_scores: dict[str, Score] = field(name="dialects", default_factory=dict)
    # Token counts, by gold tag and then by predicted tag.
    confusion: dict[str, dict[str, int]] = {}

    @property
    def tags(self) -> list[str]:
        """Every gold or predicted tag in `confusion`, sorted."""
        return sorted(set(self.confusion).union(*self.confusion.values()))

    @property
    def tag_scores(self) -> dict[str, Score]:
        """The recall of each gold tag."""
        return {tag: Score(counts.get(tag, 0), sum(counts.values())) for tag, counts in self.confusion.items()}

    @property
    def overall_score(self) -> Score:
        return sum(self.tag_scores.values(), Score())

    @property
    def max_error_count(self) -> int:
        """The largest count off the diagonal of `confusion`, or 0 if there is no error."""
        error_counts = (
            count
            for gold_tag, counts in self.confusion.items()
            for predicted_tag, count in counts.items()
            if predicted_tag != gold_tag
        )
        return max(error_counts, default=0)


class TaggerReport(models.Model):
    """The latest measurements of the tagger on a corpus. They are stored because they are too slow for a request."""

    corpus = models.OneToOneField(Corpus, models.CASCADE, related_name="tagger_report")
    metrics = StructField(TaggerMetrics)
    created_at = models.DateTimeField(auto_now=True)
