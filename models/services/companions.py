"""Training a component together with its companions: `orpail train pos` also trains the lemmatizer, and so on.

Each companion has versions of its own, so it is scored, promoted and rolled back separately.
"""

from collections.abc import Callable, Sequence

import msgspec

from corpora.models import Corpus
from corpora.progress import Progress, ignore_progress, split_progress
from models.models import ModelVersion
from models.services.components import AnyComponent, TrainingOptions, ignore_notice, list_companions
from models.services.dataset import NothingToLearnError
from models.services.suggestions import refresh_language_suggestions
from models.services.training import estimate_phase_weights, train_component
lazy from models.services.layers.dataset import share_datasets

# The typical duration of a companion's training, in the unit of `estimate_phase_weights`.
COMPANION_TRAINING_SECONDS = 3


def train_with_companions(
    component: AnyComponent,
    language: str,
    options: TrainingOptions,
    *,
    sample: bool = False,
    corpora: Sequence[Corpus] = (),
    promote_untested: bool = False,
    is_automatic: bool = False,
    refresh: bool = True,
    skip_companions: bool = False,
    progress: Progress = ignore_progress,
    write_notice: Callable[[str], None] = ignore_notice,
) -> list[ModelVersion]:
    """Run `train_component` for `component` and for each companion that has data, and return the versions in order.

    A companion that has too few test items to be compared is activated if the new version of `component` is.
    `skip_companions` is for the encoder version that follows a light one, which has just trained them.
    """
    companions = [] if skip_companions else list_companions(component)
    *training_weights, refresh_weight = estimate_phase_weights(component, language, options, sample, refresh)
    weights = [sum(training_weights), *(COMPANION_TRAINING_SECONDS for _companion in companions), refresh_weight]
    main_progress, *companion_progresses, refresh_progress = split_progress(progress, weights)

    def train(trained: AnyComponent, trained_options: TrainingOptions, promote: bool, phase: Progress) -> ModelVersion:
        return train_component(
            trained,
            language,
            trained_options,
            sample=sample,
            corpora=corpora,
            promote_untested=promote,
            is_automatic=is_automatic,
            refresh=False,
            progress=phase,
            write_notice=write_notice,
        )

    versions = [train(component, options, promote_untested, main_progress)]
    with share_datasets():
        for companion, companion_progress in zip(companions, companion_progresses, strict=True):
            companion_options = _share_options(options, companion)
            try:
                versions.append(
                    train(companion, companion_options, promote_untested or versions[0].is_active, companion_progress)
                )
            except NothingToLearnError as error:
                write_notice(f"{companion.label}: {error}")
    if refresh and component.assigns and any(version.is_active for version in versions):
        refresh_language_suggestions(component, language, sample, refresh_progress, keep_older=True)
    elif refresh and versions[0].is_active:
        component.apply_version(versions[0], refresh_progress)
    return versions


def _share_options(options: TrainingOptions, companion: AnyComponent) -> TrainingOptions:
    """Return those of `options` that `companion` also has, with its own default recipe."""
    values = msgspec.structs.asdict(options) | {"recipe": ""}
    return msgspec.convert(values, companion.options_class)
