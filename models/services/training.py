"""Training any component into a new version, and scoring versions. The page, the API and the command all end here."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec
from django.utils.translation import gettext as _

from corpora.exceptions import UserError
from corpora.models import Corpus
from corpora.progress import Progress, ignore_progress, split_progress
from models.common.encoder_store import download_encoders, get_download_size
from models.common.metrics import Score
from models.models import ENCODER_RECIPE, TEST_SCORE, ModelVersion
from models.services import versions
from models.services.components import (
    COMPONENTS,
    Component,
    Scorer,
    TrainingOptions,
    TrainingRequest,
    ignore_notice,
    unload_models,
)
from models.services.downloads import describe_download
from models.services.light_first import needs_light_version
from models.services.suggestions import refresh_language_suggestions

# The number of inactive versions from automatic retraining that each model keeps.
MAX_AUTOMATIC_VERSIONS = 10
# Typical durations on one core. Only their ratios matter: they divide the progress bar between the phases.
LIGHT_TRAINING_SECONDS = 10
ENCODER_TRAINING_SECONDS = 200
DOWNLOAD_BYTES_PER_SECOND = 10**7
SCORING_RATIO = 0.05
REFRESH_SECONDS_PER_SENTENCE = 0.003


def train_component[Model, Options: TrainingOptions](
    component: Component[Model, Options],
    language: str,
    options: Options,
    *,
    sample: bool = False,
    corpora: Sequence[Corpus] = (),
    promote_untested: bool = False,
    is_automatic: bool = False,
    refresh: bool = True,
    progress: Progress = ignore_progress,
    write_notice: Callable[[str], None] = ignore_notice,
) -> ModelVersion:
    """Train a model, score it and save it as a new version, which `decide_promotion` may activate.

    With `refresh`, a version that is activated replaces the suggestions of its component and of those that depend on
    it; one with an encoder only fills the gaps, until `encode_language` runs.
    `is_automatic` marks a version that the retraining policy started, and deletes the oldest such versions.
    `TrainingRequest` has the rest.
    """
    if options.recipe:
        component.validate_recipe(options.recipe)
    weights = estimate_phase_weights(component, language, options, sample, refresh)
    download_progress, training_progress, scoring_progress, refresh_progress = split_progress(progress, weights)
    if component.resolve_recipe(options, sample) == ENCODER_RECIPE:
        if notice := describe_download(component.list_encoders()):
            write_notice(notice)
        download_encoders(component.list_encoders(), download_progress)
        if needs_light_version(component, language, options, sample):
            # This is the training that needs the most memory, and the light models have just been used.
            unload_models()
    result = component.train(TrainingRequest(language, options, sample, corpora, training_progress, write_notice))
    recipe = result.recipe or options.recipe or component.get_default_recipe(sample)

    scoring_progress(0, 0, _("Scoring"))
    scorer = result.scorer or component.create_scorer(language, sample, scoring_progress)
    test_score = scorer(result.model)
    scores = {TEST_SCORE: test_score, **result.scores}
    active_version = component.get_active_version(language, sample)
    # An automatic training must not replace an encoder version that was activated while it ran.
    is_outdated = is_automatic and active_version is not None and active_version.recipe != recipe
    active_score = None
    if active_version and test_score.total and not is_outdated:
        active_score = _score_version(component, active_version, scorer)

    stored_options = dict(_serialize_options(options) if result.stored_options is None else result.stored_options)
    stored_options["corpora"] = [corpus.pk for corpus in corpora]
    if is_automatic:
        stored_options["automatic"] = True
    version = versions.save_version(
        component.to_data(result.model),
        kind=component.name,
        language=language,
        recipe=recipe,
        sample=sample,
        format_version=component.format_version,
        sources=result.sources,
        scores={name: score for name, score in scores.items() if score.total},
        active_score=active_score,
        metrics=result.metrics,
        options=stored_options,
        promote_untested=promote_untested,
    )
    if is_automatic:
        _delete_old_automatic_versions(component.name, language, sample)
    if refresh and version.is_active and component.assigns:
        refresh_language_suggestions(component, language, sample, refresh_progress, keep_older=True)
    return version


def estimate_phase_weights[Model, Options: TrainingOptions](
    component: Component[Model, Options], language: str, options: Options, sample: bool, refresh: bool
) -> tuple[float, float, float, float]:
    """Return the approximate seconds of downloading, of training, of scoring and of refreshing."""
    has_encoder = component.resolve_recipe(options, sample) == ENCODER_RECIPE
    training_seconds = ENCODER_TRAINING_SECONDS if has_encoder else LIGHT_TRAINING_SECONDS
    refresh_seconds = 0.0
    if refresh and component.assigns and not has_encoder:
        corpora = Corpus.objects.published().filter(language=language, sample=sample)
        row_count = sum(component.select_rows(corpus, include_gold=False).count() for corpus in corpora)
        refresh_seconds = row_count * REFRESH_SECONDS_PER_SENTENCE
    download_seconds = get_download_size(component.list_encoders()) / DOWNLOAD_BYTES_PER_SECOND if has_encoder else 0
    return download_seconds, training_seconds, SCORING_RATIO * training_seconds, refresh_seconds


def _serialize_options(options: TrainingOptions) -> dict[str, object]:
    """Return `options` as JSON values, without the recipe, which has a column of its own."""
    return {name: value for name, value in msgspec.to_builtins(options).items() if name != "recipe"}


def _score_version[Model, Options: TrainingOptions](
    component: Component[Model, Options], version: ModelVersion, scorer: Scorer[Model]
) -> Score | None:
    """Return the score of `version`, or None if it lacks its file, its encoder or its external tagger."""
    with suppress(UserError):
        return scorer(component.load_model(version))
    return None


def _delete_old_automatic_versions(kind: str, language: str, sample: bool) -> None:
    automatic_versions = versions.list_versions(kind, language, sample).filter(is_active=False, options__automatic=True)
    for version in automatic_versions[MAX_AUTOMATIC_VERSIONS:]:
        versions.delete_version(version)


def rescore_version(version: ModelVersion, progress: Progress = ignore_progress) -> Score:
    """Replace the test score of `version` with its score on the current test sentences, and return that score."""
    component = COMPONENTS[version.kind]
    scorer = component.create_scorer(version.language, version.sample, progress)
    test_score = scorer(component.load_model(version))
    if not test_score.total:
        raise UserError(_("This language has no gold test sentences yet."))
    # The test score comes first, because lists of versions display the first score.
    other_scores = {name: score for name, score in version.scores.items() if name != TEST_SCORE}
    version.scores = {TEST_SCORE: test_score} | other_scores
    version.save(update_fields=["scores"])
    return test_score
