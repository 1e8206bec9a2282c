"""The suggestions and judgements on one sentence, and the gold values that are derived from them.

An *item* is one layer of one token. A user's decision on an item is an `Annotation`, and all of one user's annotations
on a sentence are their *judgement*. Review is *open* if the quorum is 1, and *blind* if it is higher.
"""

import math
from collections import Counter
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.layers import LAYERS, TagColumn, notes, strip_span
from corpora.core.sense_calibration import DEFAULT_CALIBRATION, SenseCalibration
from corpora.core.senses import have_same_span, split_sense

FLAG = notes.FLAG_LAYER.name
COMMENT = notes.COMMENT_LAYER.name


class Suggestion(Struct, omit_defaults=True, array_like=True, gc=False):
    """A value for one item that no user has reviewed. It is stored as an array, so the field order must not change."""

    value: str
    confidence: float
    # "file", "projection", or "model:" and the id of a model version.
    origin: str = ""
    # Other values and their confidences, best first.
    alternatives: tuple[tuple[str, float], ...] = ()
    # The sense classifier's own opinion of the projected sense: its probability and, with the encoder, its gloss fit.
    hint_scores: tuple[float, ...] = ()


class Annotation(Struct, omit_defaults=True, gc=False):
    """One user's decision on one item."""

    value: str
    # The value on screen before this annotation, and before the user's first annotation of the item.
    displayed_value: str = field(name="shown", default="")
    initial_value: str = field(name="first_shown", default="")
    # Seconds since the epoch.
    timestamp: float = field(name="at", default=0)
    # Whether a curator made it as a decision, which overrides all other annotations.
    is_adjudicated: bool = field(name="final", default=False)
    # When the user last confirmed the value while it was displayed as gold, in seconds since the epoch; 0 if never.
    confirmed_at: float = 0
    # The model's differing value, without its span, if the user annotated an item that was displayed as gold.
    rejected_prediction: str = ""


# Both are keyed by layer, then by token id.
SuggestionsByLayer = dict[str, dict[int, Suggestion]]
AnnotationsByLayer = dict[str, dict[int, Annotation]]


class UserAnnotation(NamedTuple):
    """An annotation and its author."""

    user_id: int
    annotation: Annotation


def is_valid_decision(layer: str, annotation: Annotation) -> bool:
    """Return False if `annotation` is empty and `layer` needs a value, in which case it cannot become gold."""
    return bool(annotation.value) or layer not in LAYERS or LAYERS[layer].allows_empty


class SentenceAnnotations(Struct):
    """Everything that is stored about one sentence, unfiltered. `SentenceView` filters it for one user."""

    sentence: Sentence
    # From models. The suggestions from a file or a projection are the values of `sentence.tokens`.
    suggestions: SuggestionsByLayer = {}
    # By user id.
    judgements: dict[int, AnnotationsByLayer] = {}
    # The layers under review.
    layers: list[str] = []
    tag_column: TagColumn = "upos"
    # The UPOS of each tag of the corpus's own tagset.
    upos_by_tag: dict[str, str] = {}
    # How many annotations must agree to make a value gold.
    quorum: int = 1
    is_imported_gold: bool = False
    # The layers that its document did not annotate. Their empty values are not reviewed, even if `is_imported_gold`.
    absent_layers: list[str] = []
    # The corpus's, oldest first.
    sense_calibrations: list[SenseCalibration] = []

    def get_annotation(self, user_id: int | None, token: Token, layer: str) -> Annotation | None:
        """Return a user's annotation of an item. Return None if there is none, or its span has a missing token."""
        judgement = self.judgements.get(user_id) if user_id else None
        if not judgement or layer not in judgement:
            return None
        annotation = judgement[layer].get(token.id)
        if annotation and layer == "sense" and not self._has_valid_span(annotation.value):
            return None
        return annotation

    def _has_valid_span(self, sense: str) -> bool:
        return "|" not in sense or {token.id for token in self.sentence.tokens}.issuperset(split_sense(sense)[1])

    def get_user_annotations(self, token: Token, layer: str) -> list[UserAnnotation]:
        """Return every user's annotation of an item, oldest first."""
        user_annotations = []
        for user_id, judgement in self.judgements.items():
            if layer in judgement and (annotation := self.get_annotation(user_id, token, layer)):
                user_annotations.append(UserAnnotation(user_id, annotation))
        if len(user_annotations) > 1:
            user_annotations.sort(key=lambda item: item.annotation.timestamp)
        return user_annotations

    def is_unsure(self, user_id: int | None, token: Token) -> bool:
        """Return whether the user has flagged `token`."""
        flag = self.get_annotation(user_id, token, FLAG)
        return bool(flag and flag.value)

    def get_effective_annotations(self, token: Token, layer: str) -> list[Annotation]:
        """Return the annotations of an item that count towards gold, oldest first.

        An annotation does not count if its author has flagged the token, unless it is adjudicated. In open review, a
        correction also cancels the earlier annotations that gave the value which its author saw and changed.
        """
        effective: list[Annotation] = []
        for user_id, annotation in self.get_user_annotations(token, layer):
            if not self.matches_gold_span(token, layer, annotation.value):
                continue
            is_unsure = FLAG in self.judgements[user_id] and self.is_unsure(user_id, token)
            if (is_unsure and not annotation.is_adjudicated) or not is_valid_decision(layer, annotation):
                continue
            if effective and self.quorum == 1 and annotation.value != annotation.displayed_value:
                rejected_values = {annotation.displayed_value, annotation.initial_value} - {annotation.value}
                effective = [other for other in effective if other.is_adjudicated or other.value not in rejected_values]
            effective.append(annotation)
        return effective

    def matches_gold_span(self, token: Token, layer: str, value: str) -> bool:
        """Return whether `value` has the span of the gold value in the parent layer of `layer`, if it has one."""
        spec = LAYERS.get(layer)
        if spec is None or not spec.parent_layer:
            return True
        return have_same_span(value, self.get_gold(token, spec.parent_layer) or "")

    def get_gold(self, token: Token, layer: str) -> str | None:
        """Return the gold value of an item, "" if it is reviewed and empty, or None if it has no gold value.

        No other function derives gold. In order of precedence, gold is: the latest adjudicated annotation; the value of
        at least `quorum` annotations, unless another value has as many; the imported gold, if there are fewer than
        `quorum` annotations.
        """
        annotations = self.get_effective_annotations(token, layer) if self.judgements else []
        for annotation in reversed(annotations):
            if annotation.is_adjudicated:
                return annotation.value
        if len(annotations) < self.quorum:
            return token.get_value(layer, self.tag_column) if self.has_imported_gold(token, layer) else None
        if len(annotations) == 1:
            return annotations[0].value
        ranking = Counter(annotation.value for annotation in annotations).most_common(2)
        value, count = ranking[0]
        is_tied = len(ranking) > 1 and ranking[1][1] == count
        return value if count >= self.quorum and not is_tied else None

    def has_imported_gold(self, token: Token, layer: str) -> bool:
        """Return whether the value that `token` itself has in `layer` is gold.

        A token that an edit created has no gold in the layers under review, and keeps the gold that it inherited in the
        other layers.
        """
        if not self.is_imported_gold or token.is_tentative(layer) or self._reviews_absent_layer(layer):
            return False
        value = token.get_value(layer, self.tag_column)
        # The file did not contain a retokenized token, so an empty value on one is not reviewed.
        if token.is_retokenized and (layer in self.layers or not value):
            return False
        return self.matches_gold_span(token, layer, value)

    def _reviews_absent_layer(self, layer: str) -> bool:
        return layer in self.layers and layer in self.absent_layers

    def is_disputed(self, token: Token, layer: str) -> bool:
        """Return whether an item needs adjudication. Disputed imported gold stays gold until it is adjudicated."""
        if not self.may_have_disputes:
            return False
        annotations = self.get_effective_annotations(token, layer)
        if not annotations or any(annotation.is_adjudicated for annotation in annotations):
            return False
        if len(annotations) >= self.quorum:
            return self.get_gold(token, layer) is None
        # A correction cannot reach the quorum if no queue serves its token to another annotator.
        return self._has_correction(token, layer, annotations) and not self._awaits_judgements(token)

    @property
    def may_have_disputes(self) -> bool:
        """Whether there are enough judgements for a dispute: two in open review, one in blind review."""
        return len(self.judgements) >= (2 if self.quorum == 1 else 1)

    def _has_correction(self, token: Token, layer: str, annotations: list[Annotation]) -> bool:
        """Return whether one of `annotations` differs from the imported gold or, without one, from its suggestion."""
        if self.has_imported_gold(token, layer):
            return any(annotation.value != token.get_value(layer, self.tag_column) for annotation in annotations)
        return any(annotation.value != annotation.initial_value for annotation in annotations)

    def _awaits_judgements(self, token: Token) -> bool:
        """Return whether `token` has a layer under review with neither gold nor a quorum of annotations."""
        return any(
            len(self.get_effective_annotations(token, layer)) < self.quorum and self.get_gold(token, layer) is None
            for layer in self.layers
        )

    def is_flagged(self, token: Token) -> bool:
        """Return whether a user has flagged `token`, and since then no other user or adjudication has annotated it."""
        flags = [item for item in self.get_user_annotations(token, FLAG) if item.annotation.value]
        if not flags:
            return False
        flag_author_id, flag = flags[-1]
        return not any(
            annotation.timestamp > flag.timestamp and (user_id != flag_author_id or annotation.is_adjudicated)
            for layer in self.layers
            for user_id, annotation in self.get_user_annotations(token, layer)
        )

    def get_imported_suggestion(self, token: Token, layer: str) -> Suggestion | None:
        """Return the value that a file or a projection gave to an item, or None if it is empty."""
        value = token.get_value(layer, self.tag_column)
        if not value:
            return None
        confidence = token.confidence.get(layer, 1.0) if token.confidence else 1.0
        return Suggestion(value, confidence, "projection" if self.sentence.source else "file")

    def get_model_suggestion(self, token: Token, layer: str) -> Suggestion | None:
        """Return the model's suggestion for an item. Return None if there is none, or its span has a missing token."""
        if layer not in self.suggestions:
            return None
        suggestion = self.suggestions[layer].get(token.id)
        if suggestion and layer == "sense" and not self._has_valid_span(suggestion.value):
            return None
        return suggestion

    def get_suggestion_pair(self, token: Token, layer: str) -> tuple[Suggestion | None, Suggestion | None]:
        """Return the imported and the model's suggestion. In a translation, the displayed sense is calibrated."""
        imported = self.get_imported_suggestion(token, layer)
        predicted = self.get_model_suggestion(token, layer)
        if layer != "sense" or not self.sentence.source:
            return imported, predicted
        if imported and token.is_tentative(layer):
            hint_scores = predicted.hint_scores if predicted else ()
            confidence = self._get_sense_calibration().compute_projected_confidence(token, hint_scores)
            imported = replace(imported, confidence=confidence)
        elif predicted and not imported:
            confidence = min(predicted.confidence, self._get_sense_calibration().max_model_confidence)
            predicted = replace(predicted, confidence=confidence)
        return imported, predicted

    def _get_sense_calibration(self) -> SenseCalibration:
        """Return the latest calibration or, in blind review, the latest before this sentence's first annotation.

        All its annotators then see the same confidences, and none of these depends on another's annotation of it.
        """
        calibrations = self.sense_calibrations
        if calibrations and self.quorum > 1:
            layers = (annotations for judgement in self.judgements.values() for annotations in judgement.values())
            first_time = min((item.timestamp for layer in layers for item in layer.values()), default=math.inf)
            calibrations = [calibration for calibration in calibrations if calibration.fitted_at < first_time]
        return calibrations[-1] if calibrations else DEFAULT_CALIBRATION

    @property
    def is_unchanged_gold(self) -> bool:
        """Whether every value of `sentence` is gold as imported, so that callers need not derive each item."""
        if not self.is_imported_gold or self.judgements or not set(self.layers).isdisjoint(self.absent_layers):
            return False
        # Every import and export runs this loop on each sentence, and it is twice as fast as `any`.
        for token in self.sentence.tokens:  # noqa: SIM110
            if token.is_retokenized or token.confidence:
                return False
        return True

    def get_uncertainty(self, token: Token, layer: str) -> float:
        """Estimate the probability, from 0 to 1, that the suggestion for an item needs correcting."""
        if layer not in self.suggestions and not token.confidence:
            # A shortcut for imports, which call this on every item: a value from a file is certain.
            spec = LAYERS[layer]
            return 1.0 if spec.expects_value and not spec.get_value(token, self.tag_column) else 0.0
        imported, predicted = self.get_suggestion_pair(token, layer)
        # A calibrated confidence already includes the model's opinion.
        is_calibrated = layer == "sense" and self.sentence.source and predicted and predicted.hint_scores
        if imported and predicted and not is_calibrated:
            if strip_span(layer, imported.value) == strip_span(layer, predicted.value):
                return (1 - imported.confidence) * (1 - predicted.confidence)
            # A disagreement scores from 0.5 to 1, in proportion to the model's confidence.
            return max(1 - imported.confidence, 0.5 + predicted.confidence / 2)
        if suggestion := imported or predicted:
            return 1 - suggestion.confidence
        return 1.0 if LAYERS[layer].expects_value else 0.0
