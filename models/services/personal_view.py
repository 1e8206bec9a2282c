"""The suggestions that follow from what one viewer may see of the annotations, computed whenever they read a sentence.

An earlier answer is suggested on the form's next occurrence, and a component runs again on a word whose input has been
corrected. Neither is stored, so they overwrite no suggestion, reach no other user or score, and go with an undo.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import field
from msgspec.structs import replace

from corpora.core.annotations import Annotation, AnnotationsByLayer, Suggestion
from corpora.core.document import Token
from corpora.core.features import restrict_bundle
from corpora.core.layers import LAYERS
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView, ValueState, Viewer
from corpora.models import Judgement, SentenceRow
from corpora.services.suggestions import Prediction
from models.memory.voting import REMEMBERED_LAYERS, Answer, weigh_answers
from models.services.answer_memory import Occurrence, recall_occurrences
from models.services.components import AnyComponent, PredictionOptions, list_pipeline
from models.services.stages import copy_row, create_stages
from models.services.timeouts import call_with_timeout
lazy from models.services.projection.lemmas import predict_projected_lemmas

# The `Suggestion.origin` of a remembered answer.
ANSWER_ORIGIN = "answer"
# How long a request waits for all the components together. Only a model that is still loading takes that long.
PREDICTION_TIMEOUT_SECONDS = 0.5
UNREVIEWED_STATES = ("empty", "suggested")


class _Addition(NamedTuple):
    """A suggestion that is added to those of an item, and the uncertainty of the value that is then displayed."""

    suggestion: Suggestion
    is_displayed: bool
    uncertainty: float


class PersonalView(SentenceView):
    """A `SentenceView` with `additions`, which are keyed by layer and token id."""

    additions: dict[tuple[str, int], _Addition] = field(default_factory=dict)

    def get_suggestions(self, token: Token, layer: str) -> list[Suggestion]:
        suggestions = super().get_suggestions(token, layer)
        addition = self.additions.get((layer, token.id))
        if addition is None:
            return suggestions
        others = [suggestion for suggestion in suggestions if suggestion is not addition.suggestion]
        return [addition.suggestion, *others] if addition.is_displayed else [*others, addition.suggestion]

    def get_uncertainty(self, token: Token, layer: str, state: ValueState) -> float:
        addition = self.additions.get((layer, token.id))
        if addition and state in UNREVIEWED_STATES:
            return addition.uncertainty
        return super().get_uncertainty(token, layer, state)


def get_personal_view(row: SentenceRow, viewer: Viewer) -> SentenceView:
    """Return `row.get_view(viewer)`, with the suggestions that follow from the annotations that `viewer` may see."""
    stored_view = row.get_view(viewer)
    if viewer.user_id is None or stored_view.annotations.is_unchanged_gold:
        return stored_view
    annotations = replace(stored_view.annotations, suggestions=dict(stored_view.annotations.suggestions))
    view = PersonalView(annotations, viewer, stored_view.is_control)
    # In a control sentence, an earlier answer would be a suggestion.
    occurrences = {} if view.is_control else recall_occurrences(row.corpus, viewer, row.content.forms)
    unreviewed_view = SentenceView(replace(stored_view.annotations, judgements={}), SYSTEM_VIEWER)
    deadline = time.monotonic() + PREDICTION_TIMEOUT_SECONDS

    pending_layers = list(REMEMBERED_LAYERS)
    for component in list_pipeline():
        if tokens := _list_outdated_tokens(view, unreviewed_view, component):
            predict = partial(_predict_row, component, _build_input_row(row, view, component))
            prediction = call_with_timeout(predict, deadline - time.monotonic())
            _replace_suggestions(view, tokens, prediction or {})
        for layer in component.assigns:
            if layer in pending_layers:
                pending_layers.remove(layer)
                _add_answers(view, row, layer, occurrences)
    for layer in pending_layers:
        _add_answers(view, row, layer, occurrences)
    return view


def _is_unreviewed(view: SentenceView, token: Token, layer: str) -> bool:
    return view.get_layer_value(token, layer).state in UNREVIEWED_STATES


def _list_outdated_tokens(view: PersonalView, unreviewed_view: SentenceView, component: AnyComponent) -> list[Token]:
    """Return the tokens with an unreviewed output of `component`, and an input that is not the stored one."""

    def has_new_value(token: Token, layer: str) -> bool:
        value = view.get_layer_value(token, layer).value
        return bool(value) and value != unreviewed_view.get_layer_value(token, layer).value

    if not (view.annotations.judgements or view.additions):
        return []
    return [
        token
        for token in view.tokens
        if any(has_new_value(token, layer) for layer in component.requires)
        and any(_is_unreviewed(view, token, layer) for layer in component.assigns)
    ]


def _build_input_row(row: SentenceRow, view: PersonalView, component: AnyComponent) -> SentenceRow:
    """Return an unsaved copy of `row` whose only judgement has the reviewed values and the inputs that `view` shows."""
    annotations: AnnotationsByLayer = {}
    for layer in LAYERS.keys() & set(component.requires).union(*view.annotations.judgements.values()):
        for token in view.tokens:
            displayed = view.get_layer_value(token, layer)
            if displayed.state in ("judged", "gold") or (displayed.value and layer in component.requires):
                annotations.setdefault(layer, {})[token.id] = Annotation(displayed.value, is_adjudicated=True)
    assert view.viewer.user_id is not None
    input_row = copy_row(row)
    input_row.judgements_by_user = {view.viewer.user_id: Judgement(annotations=annotations)}
    return input_row


def _predict_row(component: AnyComponent, row: SentenceRow) -> Prediction:
    stages = create_stages(row.corpus, [component], PredictionOptions())
    if stages:
        return stages[0].predict([row])[0]
    if "lemma" in component.assigns and row.content.source:
        return predict_projected_lemmas(row)
    return {}


def _replace_suggestions(view: PersonalView, tokens: Sequence[Token], prediction: Prediction) -> None:
    """Replace the model's suggestions for `tokens` in `view` by those of `prediction`."""
    annotations = view.annotations
    for layer, suggestions in prediction.items():
        predicted_by_id = {token.id: suggestion for token, suggestion in zip(view.tokens, suggestions, strict=True)}
        updated = dict(annotations.suggestions.get(layer, {}))
        for token in tokens:
            updated.pop(token.id, None)
            suggestion = predicted_by_id[token.id]
            if suggestion is None:
                continue
            updated[token.id] = suggestion
            # A projection guessed its lemma from the old tag. Its sense comes from the source, and a file may be right.
            imported = annotations.get_imported_suggestion(token, layer)
            if imported and imported.origin == "projection" and layer in REMEMBERED_LAYERS:
                view.additions[layer, token.id] = _Addition(suggestion, True, 1 - suggestion.confidence)
        annotations.suggestions[layer] = updated


def _add_answers(
    view: PersonalView, row: SentenceRow, layer: str, occurrences: Mapping[str, Sequence[Occurrence]]
) -> None:
    """Add to each unreviewed item of `layer` in `view` what `weigh_answers` makes of its form's `occurrences`."""
    for index, token in enumerate(view.tokens):
        # The words before an annotation have been read already, so they must not change.
        candidates = [
            occurrence
            for occurrence in occurrences.get(token.form.casefold(), ())
            if layer in occurrence.answers and (occurrence.sentence_id != row.pk or occurrence.token_index < index)
        ]
        if not candidates or not _is_unreviewed(view, token, layer):
            continue
        answers = list(_iter_matching_answers(view, index, layer, candidates))
        if layer == "feats":
            # A word may keep a feature that the inventory lacks, but it would be refused on any other word.
            inventory = row.corpus.get_feature_inventory()
            answers = [answer for answer in answers if restrict_bundle(answer.value, inventory) == answer.value]
        if not answers:
            continue
        suggestion = next(iter(view.get_suggestions(token, layer)), None)
        verdict = weigh_answers(layer, suggestion, answers)
        if not (suggestion or verdict.answered_value):
            continue
        is_displayed = verdict.value == verdict.answered_value
        confidence = verdict.confidence if is_displayed else 1 - verdict.confidence
        addition = Suggestion(verdict.answered_value, confidence, ANSWER_ORIGIN)
        view.additions[layer, token.id] = _Addition(addition, is_displayed, 1 - verdict.confidence)


def _iter_matching_answers(
    view: SentenceView, index: int, layer: str, candidates: Sequence[Occurrence]
) -> Iterator[Answer]:
    """Yield the answers of those `candidates` that are the same word as token `index`: by case, and by tag."""
    token = view.tokens[index]
    # A spelling does not depend on the tag.
    tag = "" if layer in ("tag", "correct_form") else view.get_layer_value(token, "tag").value
    for occurrence in candidates:
        # A capital distinguishes a name from a common word, except at the start of a sentence.
        if occurrence.form != token.form and index > 0 and occurrence.token_index > 0:
            continue
        tag_answer = occurrence.answers.get("tag")
        if tag and tag_answer and tag_answer.value != tag:
            continue
        answer = occurrence.answers[layer]
        if layer == "correct_form" and occurrence.form != token.form:
            answer = answer._replace(value=_copy_initial_case(token.form, answer.value))
        yield answer


def _copy_initial_case(form: str, value: str) -> str:
    initial = value[:1].upper() if form[:1].isupper() else value[:1].lower()
    return initial + value[1:]
