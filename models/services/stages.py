"""Running several components in dependency order on a batch of stored sentences, each on the output of the others."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from corpora.core.annotations import SuggestionsByLayer
from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from corpora.services.suggestions import Prediction, Predictor, set_suggestions
from models.models import ModelVersion
from models.services.components import AnyComponent, PredictionOptions

type TokenIdsBySentence = Mapping[int, Collection[int]]


@dataclass(frozen=True)
class Stage:
    """The active `version` of `component`, ready to run on one corpus."""

    component: AnyComponent
    version: ModelVersion
    predict: Predictor
    # The sentences that it suggests on.
    rows: SentenceQuerySet

    def has_layer(self, suggestions: SuggestionsByLayer) -> bool:
        """Return whether any version has run on the sentence that has `suggestions`."""
        return self.component.assigns[0] in suggestions

    def has_final_output(self, suggestions: SuggestionsByLayer) -> bool:
        """Return whether `version` has run on the sentence, with its encoder if it has one."""
        stored = suggestions.get(self.component.assigns[0], {})
        return any(suggestion.origin == self.version.origin for suggestion in stored.values())

    def needs_encoder(self, suggestions: SuggestionsByLayer) -> bool:
        """Return whether the encoder has yet to run on the sentence. It skips one in which nothing was suggested."""
        is_empty = suggestions.get(self.component.assigns[0]) == {}
        return self.version.has_encoder and not is_empty and not self.has_final_output(suggestions)


# Returns whether a stage must run on a row even if the earlier stages have not changed its input.
type StageFilter = Callable[[Stage, SentenceRow], bool]


def create_stages(corpus: Corpus, components: Sequence[AnyComponent], options: PredictionOptions) -> list[Stage]:
    """Return a stage for each of `components` that has an active version and applies to `corpus`."""
    stages = []
    for component in components:
        version = component.get_active_version(corpus.language, corpus.sample)
        predictor = component.create_predictor(version, corpus, options) if version else None
        if version and predictor:
            stages.append(Stage(component, version, predictor, component.select_rows(corpus, options.include_gold)))
    return stages


def run_stages(
    stages: Sequence[Stage],
    stored_rows: Sequence[SentenceRow],
    must_run: StageFilter,
    token_ids: TokenIdsBySentence | None = None,
) -> list[Prediction]:
    """Return the predictions of `stages` for each of `stored_rows`, which are not modified.

    A stage runs on a row if `must_run` says so, or if an earlier stage has changed a value in a layer that it requires.
    With `token_ids`, the other tokens keep their stored suggestions.
    """
    rows = [copy_row(row) for row in stored_rows]
    merged_predictions: dict[int, Prediction] = {row.pk: {} for row in rows}
    changed_layers: dict[int, set[str]] = {row.pk: set() for row in rows}
    for stage in stages:
        requires = stage.component.requires
        selected_rows = [row for row in rows if must_run(stage, row) or changed_layers[row.pk].intersection(requires)]
        if selected_rows and token_ids is None:
            stage_ids = set(stage.rows.filter(pk__in=[row.pk for row in selected_rows]).values_list("pk", flat=True))
            selected_rows = [row for row in selected_rows if row.pk in stage_ids]
        if not selected_rows:
            continue
        predictions = stage.predict([_hide_blind_judgements(row) for row in selected_rows])
        for row, prediction in zip(selected_rows, predictions, strict=True):
            if token_ids is not None:
                prediction = restrict_prediction(row, prediction, token_ids[row.pk])
            changed_layers[row.pk] |= _apply_prediction(row, prediction)
            merged_predictions[row.pk] = {**merged_predictions[row.pk], **prediction}
    return list(merged_predictions.values())


def copy_row(row: SentenceRow) -> SentenceRow:
    """Return a copy of `row` in which a layer of `suggestions` can be replaced."""
    row_copy = copy(row)
    row_copy.suggestions = dict(row.suggestions)
    return row_copy


def _hide_blind_judgements(row: SentenceRow) -> SentenceRow:
    """Return `row` as the input of a predictor whose output every user sees: in blind work, without judgements."""
    if row.quorum == 1:
        return row
    input_row = copy(row)
    input_row.judgements_by_user = {}
    return input_row


def restrict_prediction(row: SentenceRow, prediction: Prediction, token_ids: Collection[int]) -> Prediction:
    """Return `prediction` on `token_ids`, and the stored suggestions of `row` on its other tokens."""
    restricted = {}
    for layer, suggestions in prediction.items():
        stored = row.suggestions.get(layer, {})
        restricted[layer] = [
            suggestion if token.id in token_ids else stored.get(token.id)
            for token, suggestion in zip(row.content.tokens, suggestions, strict=True)
        ]
    return restricted


def _apply_prediction(row: SentenceRow, prediction: Prediction) -> set[str]:
    """Set `prediction` on `row`, and return the layers in which a suggested value has changed."""
    old_values = {layer: _get_suggested_values(row, layer) for layer in prediction}
    set_suggestions(row, prediction)
    return {layer for layer, values in old_values.items() if values != _get_suggested_values(row, layer)}


def _get_suggested_values(row: SentenceRow, layer: str) -> dict[int, str]:
    return {token_id: suggestion.value for token_id, suggestion in row.suggestions.get(layer, {}).items()}
