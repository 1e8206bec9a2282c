"""Storing the predictions of the active versions as suggestions on the sentences of corpora.

A version with an encoder suggests without it here, which is quick. `models.services.encoding` then runs the encoder.
"""

from collections.abc import Sequence
from contextlib import suppress

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from corpora.exceptions import UserError
from corpora.models import Corpus, Judgement, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from corpora.progress import Progress, ignore_progress, split_progress
from corpora.services.suggestions import Prediction, Predictor, refresh_suggestions, store_predictions
from models.services import versions
from models.services.components import AnyComponent, PredictionOptions, list_dependents, list_pipeline
from models.services.stages import Stage, StageFilter, create_stages, run_stages


def create_stage_predictor(stages: Sequence[Stage], must_run: StageFilter) -> Predictor:
    """Return a predictor that calls `run_stages`, and raises `ReplacedVersionError` if one is no longer active."""

    def predict_while_active(rows: list[SentenceRow]) -> Sequence[Prediction]:
        predictions = run_stages(stages, rows, must_run)
        for stage in stages:
            versions.check_still_active(stage.version)
        return predictions

    return predict_while_active


def refresh_corpus_suggestions(
    component: AnyComponent, corpus: Corpus, progress: Progress = ignore_progress, *, keep_older: bool = False
) -> int:
    """Replace the suggestions of `component` and of its dependents in `corpus`. Return the sentence count.

    What a version's encoder has suggested stays. With `keep_older`, so do the suggestions of older versions, until the
    encoder reaches them. Raise `ReplacedVersionError` if another version is activated meanwhile.
    """
    stages = create_stages(corpus, [component, *list_dependents(component)], PredictionOptions(progress=progress))
    if not stages:
        return 0

    def must_run(stage: Stage, row: SentenceRow) -> bool:
        is_dependent = stage.component is not component
        if is_dependent and row.judgements_by_user:
            return True
        if not stage.version.has_encoder:
            return not is_dependent or not stage.has_final_output(row.suggestions)
        if is_dependent or keep_older:
            return not stage.has_layer(row.suggestions)
        return not stage.has_final_output(row.suggestions)

    rows = stages[0].rows
    sentence_count = rows.count()
    if keep_older and stages[0].version.has_encoder:
        store_predictions(corpus, rows, create_stage_predictor(stages, must_run), progress)
    else:
        refresh_suggestions(corpus, rows, create_stage_predictor(stages, must_run), progress)
    return sentence_count


def refresh_language_suggestions(
    component: AnyComponent,
    language: str,
    sample: bool = False,
    progress: Progress = ignore_progress,
    *,
    keep_older: bool = False,
) -> None:
    """Run `refresh_corpus_suggestions` on every corpus of `language`."""
    corpora = list(Corpus.objects.published().filter(language=language, sample=sample))
    row_counts = [component.select_rows(corpus, include_gold=False).count() for corpus in corpora]
    for corpus, corpus_progress in zip(corpora, split_progress(progress, row_counts), strict=True):
        # The next corpus gets the version that was activated meanwhile, which also starts a refresh of its own.
        with suppress(versions.ReplacedVersionError):
            refresh_corpus_suggestions(component, corpus, corpus_progress, keep_older=keep_older)


def add_missing_suggestions(corpus: Corpus, rows: SentenceQuerySet, progress: Progress = ignore_progress) -> int:
    """Run each component on the unfinished `rows` of `corpus` that lack its layer. Return the count of those rows."""
    rows = rows.included().filter(is_gold=False)
    sentence_count = rows.count()
    stages = create_stages(corpus, list_pipeline(), PredictionOptions(progress=progress)) if sentence_count else []
    if not stages:
        return 0
    predictor = create_stage_predictor(stages, lambda stage, row: not stage.has_layer(row.suggestions))
    refresh_suggestions(corpus, rows, predictor, progress)
    return sentence_count


def predict_on_gold(component: AnyComponent, corpus: Corpus, progress: Progress = ignore_progress) -> None:
    """Replace the suggestions of `component` in `corpus`, on gold too, where a disagreement points to a possible error.

    An encoder runs on every sentence that may have gold, and the others keep their suggestions.
    """
    options = PredictionOptions(include_gold=True, use_encoder=True, progress=progress)
    for stage in create_stages(corpus, [component], options):
        predictor = create_stage_predictor([stage], lambda stage, row: True)
        if stage.version.has_encoder:
            is_judged = Exists(Judgement.objects.filter(sentence=OuterRef("pk")))
            store_predictions(corpus, stage.rows.filter(Q(is_imported_gold=True) | is_judged), predictor, progress)
        else:
            refresh_suggestions(corpus, stage.rows, predictor, progress)


def compare_gold_with_models(corpus: Corpus, progress: Progress = ignore_progress) -> None:
    """Run `predict_on_gold` for each component, for the consistency page. Raise `UserError` if none is trained."""
    components = [other for other in list_pipeline() if other.get_active_version(corpus.language, corpus.sample)]
    if not components:
        raise UserError(_("There is no model of this language yet. Train one first."))
    for component, component_progress in zip(components, split_progress(progress, [1] * len(components)), strict=True):
        predict_on_gold(component, corpus, component_progress)
