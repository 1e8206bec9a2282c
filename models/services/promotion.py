"""Deciding whether a newly trained version replaces the active one. The rule is the same for every kind of model."""

from collections import Counter

from models.common.metrics import Score
from models.models import TEST_SCORE, ModelVersion, PromotionStatus

PROMOTING_STATUSES = (PromotionStatus.FIRST, PromotionStatus.UNTESTED, PromotionStatus.PASSED, PromotionStatus.REPLACED)
# With fewer test items than this, the margin of error is too wide to tell two models apart.
MIN_TEST_ITEMS = 100
# Keys of `ModelVersion.options` that record how a training ran, rather than a user's choice.
BOOKKEEPING_OPTIONS = ("background", "automatic")
# Roles of sources that may not shrink at all.
EXACT_ROLES = ("gold", "parallel")
# Review turns projected and suggested examples into gold ones, so the three are also counted together.
ROLE_GROUPS = {"projected": "gold", "suggested": "gold"}
# Review also rejects senses and merges tokens, and large corpora are sampled, so other counts may shrink to this ratio.
MIN_SIZE_RATIO = 0.9


def decide_promotion(
    candidate: ModelVersion,
    active_version: ModelVersion | None,
    active_score: Score | None,
    *,
    promote_untested: bool = False,
) -> PromotionStatus:
    """Compare `candidate` with `active_version`, whose `active_score` is on the items of the candidate's test score.

    Without enough test items, or without an `active_score`, `candidate` needs the same recipe and options and no less
    data. `promote_untested` waives that, but does not promote a version that the test shows to be worse.
    """
    score = candidate.scores.get(TEST_SCORE, Score())
    is_tested = score.total >= MIN_TEST_ITEMS
    if active_version is None:
        return PromotionStatus.FIRST if is_tested else PromotionStatus.UNTESTED
    if is_tested and active_score is not None:
        is_worse = active_score.percent - score.percent > score.margin_of_error
        return PromotionStatus.WORSE if is_worse else PromotionStatus.PASSED
    if promote_untested:
        return PromotionStatus.UNTESTED
    if _get_configuration(candidate) != _get_configuration(active_version):
        return PromotionStatus.DIFFERENT
    if _has_less_data(candidate, active_version):
        return PromotionStatus.LESS_DATA
    return PromotionStatus.UNTESTED


def _get_configuration(version: ModelVersion) -> dict[str, object]:
    """Return the recipe and the options that were chosen. An option that is unset equals one that is absent."""
    configuration: dict[str, object] = {"recipe": version.recipe, "source_language": version.metrics.get("from")}
    for name, value in version.options.items():
        if name not in BOOKKEEPING_OPTIONS and value not in (None, False):
            configuration[name] = sorted(value) if isinstance(value, list) else value
    configuration.setdefault("corpora", [])
    return configuration


def _has_less_data(candidate: ModelVersion, active_version: ModelVersion) -> bool:
    if _count_exact_items(candidate) < _count_exact_items(active_version):
        return True
    candidate_sizes = _count_items_by_group(candidate)
    active_sizes = _count_items_by_group(active_version)
    return any(candidate_sizes[group] < MIN_SIZE_RATIO * size for group, size in active_sizes.items())


def _count_exact_items(version: ModelVersion) -> int:
    return sum(source.size for source in version.sources if source.role in EXACT_ROLES)


def _count_items_by_group(version: ModelVersion) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for source in version.sources:
        sizes[ROLE_GROUPS.get(source.role, source.role)] += source.size
    return sizes
