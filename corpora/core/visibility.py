"""What one user may see of a sentence's annotations.

Every read on behalf of a user goes through `SentenceView`, which hides other users' work in blind review (data rule 3).
"""

from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from corpora.core.annotations import SentenceAnnotations, Suggestion, UserAnnotation, is_valid_decision
from corpora.core.document import Sentence, Token
from corpora.core.layers import LAYERS, strip_span
from corpora.core.layers.notes import DISMISSED_SENSES_LAYER
from corpora.core.normalization import has_similar_word
from corpora.core.remapping import IdMap
from corpora.core.sense_calibration import CALIBRATED_UNCERTAINTY_THRESHOLD, MIN_OVERRIDE_PROBABILITY
from corpora.core.sense_heads import TargetWord, assign_heads, get_linked_senses
from corpora.core.senses import get_synset_ids, have_same_span, split_ids, split_sense

# "judged" is the viewer's own annotation, when it is not gold or the viewer may not know that it is.
ValueState = Literal["empty", "suggested", "judged", "disputed", "gold"]
# The confidence of a value that is inherited across an edit.
INHERITED_CONFIDENCE = 0.5


class Viewer(Struct, frozen=True):
    """A user, and the value of their `Role` in the corpus."""

    user_id: int | None
    role: str


# For commands and training. It sees all gold, and has no annotations of its own.
SYSTEM_VIEWER = Viewer(None, "manager")


class LayerValue(Struct, omit_defaults=True, gc=False):
    """One layer of one token, as a viewer sees it."""

    value: str = ""
    state: ValueState = "empty"
    confidence: float = 1.0


def is_sense_overridden(projected: Suggestion, predicted: Suggestion) -> bool:
    """Return whether the classifier's sense `predicted` is displayed in place of a doubtful `projected` sense.

    `projected` has its calibrated confidence, which still determines the item's uncertainty: the item stays doubtful.
    """
    return (
        bool(predicted.hint_scores)
        and 1 - projected.confidence > CALIBRATED_UNCERTAINTY_THRESHOLD
        and predicted.confidence >= MIN_OVERRIDE_PROBABILITY
        and set(get_synset_ids(projected.value)).isdisjoint(get_synset_ids(predicted.value))
    )


class SentenceView(Struct, dict=True):
    """`annotations`, filtered for `viewer`."""

    annotations: SentenceAnnotations
    viewer: Viewer
    # Whether suggestions are withheld in the layers with `is_hidden_in_control`, to measure anchoring bias.
    is_control: bool = False

    @property
    def tokens(self) -> list[Token]:
        """The stored tokens, for their ids, forms and spacing. Read a layer with `get_layer_value`."""
        return self.annotations.sentence.tokens

    def can_see_others(self, token: Token, layer: str) -> bool:
        """Return whether other users' annotations of an item may affect what the viewer sees.

        In blind review they never do for an annotator. For a curator they do once they cannot bias that curator's own
        annotation: it is already made, or the item has a quorum, is adjudicated or needs adjudication.
        """
        annotations = self.annotations
        if annotations.quorum == 1 or self.viewer.role == "reader" or self.viewer.user_id is None:
            return True
        if self.viewer.role == "annotator":
            return False
        user_annotations = annotations.get_user_annotations(token, layer)
        if len(user_annotations) >= annotations.quorum:
            return True
        if any(user_id == self.viewer.user_id or item.is_adjudicated for user_id, item in user_annotations):
            return True
        return annotations.is_disputed(token, layer)

    def get_gold(self, token: Token, layer: str) -> str | None:
        """Return the gold value of an item, or None if it has none that the viewer may see."""
        annotations = self.annotations
        if annotations.judgements and not self.can_see_others(token, layer):
            if annotations.get_annotation(self.viewer.user_id, token, layer):
                return None
            annotations = replace(annotations, judgements={})
        return annotations.get_gold(token, layer)

    def get_gold_values(self, layer: str) -> list[str | None]:
        """Return `get_gold` for each token."""
        annotations = self.annotations
        if annotations.is_unchanged_gold:
            get_value = LAYERS[layer].get_value
            return [get_value(token, annotations.tag_column) for token in self.tokens]
        return [self.get_gold(token, layer) for token in self.tokens]

    def can_see_authors(self, token: Token, layer: str) -> bool:
        """Return whether the viewer may see who annotated an item, and how. In blind review a reader sees only gold."""
        if self.viewer.role == "reader" and self.annotations.quorum > 1:
            return False
        # A dismissal is an opinion on the sentence's senses, which could bias a blind annotation of any of them.
        if layer == DISMISSED_SENSES_LAYER.name:
            return all(self.can_see_others(other, "sense") for other in self.tokens)
        # Flags and comments are addressed to curators, and contain no value that could be copied.
        is_note = layer not in LAYERS
        return self.can_see_others(token, layer) or (is_note and self.viewer.role != "annotator")

    def get_user_annotations(self, token: Token, layer: str) -> list[UserAnnotation]:
        """Return the annotations of an item that the viewer may see. `layer` may be a note layer."""
        user_annotations = self.annotations.get_user_annotations(token, layer)
        if not user_annotations or self.can_see_authors(token, layer):
            return user_annotations
        return [item for item in user_annotations if item.user_id == self.viewer.user_id]

    def get_layer_value(self, token: Token, layer: str) -> LayerValue:
        """Return what the review screen displays for an item: its reviewed value, or else its first suggestion."""
        annotations = self.annotations
        displayed = None
        if annotations.judgements or annotations.is_imported_gold:
            displayed = self._get_reviewed_value(token, layer)
        if displayed is None:
            suggestions = self.get_suggestions(token, layer)
            if suggestions:
                displayed = LayerValue(suggestions[0].value, "suggested", suggestions[0].confidence)
            else:
                displayed = LayerValue()
        parent_layer = LAYERS[layer].parent_layer
        if not parent_layer or displayed.state == "disputed":
            return displayed
        if displayed.value and have_same_span(displayed.value, self.get_layer_value(token, parent_layer).value):
            return displayed
        if inherited_value := self._find_inherited_value(token, layer):
            return LayerValue(inherited_value, "suggested", INHERITED_CONFIDENCE)
        return LayerValue() if displayed.value else displayed

    def _find_inherited_value(self, token: Token, layer: str) -> str:
        """Return a user's value in `layer` that stopped applying when an edit respelled a token that it covers, or "".

        `layer` has a parent layer. The value is returned with the ids of the new tokens.
        """
        successors = self.annotations.sentence.successors
        if not (successors and any(layer in judgement for judgement in self.annotations.judgements.values())):
            return ""
        # If `token` itself was respelled, the annotation is stored under the id of its predecessor.
        head_ids = [token.id, *(old_id for old_id, new_ids in successors.items() if new_ids[:1] == (token.id,))]
        candidates = [
            (annotation, head_id)
            for head_id in head_ids
            for _user_id, annotation in self.get_user_annotations(replace(token, id=head_id), layer)
        ]
        if not candidates:
            return ""
        annotation, old_head_id = max(candidates, key=lambda candidate: candidate[0].timestamp)
        label, old_span = split_sense(annotation.value)
        new_ids = {new_id for old_id in (old_head_id, *old_span) for new_id in successors.get(old_id, ())}
        new_forms = [other.form for other in self.tokens if other.id in new_ids]
        if not new_forms or not all(has_similar_word(label, form) for form in new_forms):
            return ""
        id_map = IdMap({other.id: (other.id,) for other in self.tokens} | successors)
        value = id_map.map_value(layer, annotation.value, token.id)
        parent_value = self.get_layer_value(token, LAYERS[layer].parent_layer).value
        return value if have_same_span(value, parent_value) else ""

    def needs_review_after_edit(self, token: Token, layer: str, displayed: LayerValue) -> bool:
        """Return whether `displayed`, the item's `get_layer_value`, was inherited or guessed when a form changed.

        Such a value is marked as doubtful even if `layer` is not under review, since validating a sense confirms its
        lemma.
        """
        if displayed.state != "suggested":
            return False
        spec = LAYERS[layer]
        if spec.parent_layer:
            return displayed.confidence <= INHERITED_CONFIDENCE
        return spec.depends_on_form and token.is_retokenized and token.is_tentative(layer)

    def _get_reviewed_value(self, token: Token, layer: str) -> LayerValue | None:
        """Return the value of an item if it is judged, disputed or gold, and otherwise None."""
        annotations = self.annotations
        own = annotations.get_annotation(self.viewer.user_id, token, layer)
        if own and not is_valid_decision(layer, own):
            own = None
        if own and not own.is_adjudicated and annotations.is_unsure(self.viewer.user_id, token):
            # It does not count towards gold, but its author must still see it, or validating would replace it.
            return LayerValue(own.value, "judged")
        if self._is_visibly_disputed(token, layer):
            displayed = own or next(iter(self.get_suggestions(token, layer)), None)
            return LayerValue(displayed.value if displayed else "", "disputed")
        if (gold := self.get_gold(token, layer)) is not None:
            return LayerValue(gold, "gold")
        return LayerValue(own.value, "judged") if own else None

    def _is_visibly_disputed(self, token: Token, layer: str) -> bool:
        return self.annotations.is_disputed(token, layer) and self.can_see_others(token, layer)

    def get_uncertainty(self, token: Token, layer: str, state: ValueState) -> float:
        """Estimate the probability, from 0 to 1, that an item displayed in `state` needs correcting."""
        if state == "disputed" or (state == "empty" and self.is_control):
            return 1.0
        return self.annotations.get_uncertainty(token, layer) if state in ("empty", "suggested") else 0.0

    def get_suggestions(self, token: Token, layer: str) -> list[Suggestion]:
        """Return the imported or projected suggestion and the model's, if they exist. The first one is displayed."""
        if self.is_control and LAYERS[layer].is_hidden_in_control:
            return []
        annotations = self.annotations
        imported, predicted = annotations.get_suggestion_pair(token, layer)
        if layer == "sense" and annotations.judgements and annotations.sentence.source:
            imported, predicted = self._reproject_sense(token, imported, predicted)
        if imported is None:
            return [predicted] if predicted else []
        if predicted is None:
            return [imported]
        # A tagger learns from corrections and a projection does not, so the more confident tag is displayed. A tag from
        # a file has confidence 1.
        if layer == "tag" and predicted.confidence > imported.confidence:
            return [predicted, imported]
        if layer == "sense" and is_sense_overridden(imported, predicted):
            return [predicted, imported]
        return [imported, predicted]

    def _reproject_sense(
        self, token: Token, projected: Suggestion | None, predicted: Suggestion | None
    ) -> tuple[Suggestion | None, Suggestion | None]:
        """Return the stored senses `projected` and `predicted`, updated for the links that the viewer now sees.

        The model takes the linked source senses as input, so `predicted` is dropped if it may rest on a removed link.
        """
        if not (projected or predicted or token.id in self._head_senses):
            return None, None
        head_sense = self._head_senses.get(token.id)
        if head_sense == token.sense:
            return projected, predicted
        source = self.annotations.sentence.source
        original_senses = get_linked_senses(source, token.links)
        is_unlinked = token.sense in original_senses
        if head_sense:
            return Suggestion(head_sense, 1.0, "projection"), None if is_unlinked else predicted
        if is_unlinked:
            return None, None
        links = split_ids(self.get_layer_value(token, "links").value)
        linked_senses = original_senses + get_linked_senses(source, links)
        if predicted and set(links) != set(token.links) and strip_span("sense", predicted.value) in linked_senses:
            return projected, None
        return projected, predicted

    @cached_property
    def _head_senses(self) -> dict[int, str]:
        """The source sense that each head receives, by token id."""
        return assign_heads([self._get_target_word(token) for token in self.tokens], self.annotations.sentence.source)

    def _get_target_word(self, token: Token) -> TargetWord:
        links = split_ids(self.get_layer_value(token, "links").value)
        tag = self.get_layer_value(token, "tag").value if links != token.links else ""
        # A disputed item displays a suggestion, which depends on the heads, so reading it here would recurse.
        sense = None if self._is_visibly_disputed(token, "sense") else self._get_reviewed_value(token, "sense")
        judged_sense = strip_span("sense", sense.value) if sense else ""
        return TargetWord(token, links, self.annotations.upos_by_tag.get(tag, tag), judged_sense)

    @property
    def is_gold(self) -> bool:
        """Whether every token is gold in every layer under review."""
        return self.is_gold_in(self.annotations.layers)

    def is_gold_in(self, layers: list[str]) -> bool:
        if self.annotations.is_unchanged_gold:
            return True
        return all(self.get_gold(token, layer) is not None for token in self.tokens for layer in layers)

    def get_gold_sentence(self) -> Sentence:
        """Return the sentence with its gold values. The items that have no gold value are empty."""
        if self.annotations.is_unchanged_gold:
            return self.annotations.sentence
        tokens = [
            self._replace_values(token, {layer: self.get_gold(token, layer) or "" for layer in LAYERS})
            for token in self.tokens
        ]
        return replace(self.annotations.sentence, tokens=tokens)

    def get_displayed_sentence(self) -> Sentence:
        """Return the sentence with the displayed values. `Token.confidence` lists exactly those that are not gold."""
        annotations = self.annotations
        if annotations.is_unchanged_gold:
            return annotations.sentence
        # In the other layers the stored value is displayed. Not calling `get_layer_value` on them keeps exports fast.
        derived_layers = self._find_derived_layers()
        presence_checks = [(layer, spec.build_presence_check(annotations.tag_column)) for layer, spec in LAYERS.items()]
        tokens = []
        for token in self.tokens:
            confidence = {layer: 1.0 for layer, has_value in presence_checks if has_value(token)}
            if token.confidence or annotations.is_imported_gold:
                stored_confidence = token.confidence or {}
                confidence = {
                    layer: stored_confidence.get(layer, 1.0)
                    for layer in confidence
                    if not annotations.has_imported_gold(token, layer)
                }
            values = {}
            for layer in derived_layers:
                displayed = self.get_layer_value(token, layer)
                values[layer] = displayed.value
                confidence.pop(layer, None)
                if displayed.value and displayed.state != "gold":
                    confidence[layer] = displayed.confidence
            if derived_layers:
                # Restore the registry's order, since any other would reveal the layers that another user has annotated.
                confidence = {layer: confidence[layer] for layer in LAYERS if layer in confidence}
            tokens.append(self._replace_values(token, values, confidence))
        return replace(annotations.sentence, tokens=tokens)

    def _find_derived_layers(self) -> list[str]:
        """Return the layers in which a displayed value may differ from the stored token's, in the registry's order."""
        annotations = self.annotations
        derived_layers = set(annotations.suggestions).union(*annotations.judgements.values())
        if "links" in derived_layers or annotations.sense_calibrations:
            derived_layers.add("sense")
        for layer, spec in LAYERS.items():
            if self.is_control and spec.is_hidden_in_control:
                derived_layers.add(layer)
            if spec.parent_layer in derived_layers:
                has_value = spec.build_presence_check(annotations.tag_column)
                if any(map(has_value, self.tokens)):
                    derived_layers.add(layer)
        return [layer for layer in LAYERS if layer in derived_layers]

    def _replace_values(
        self, token: Token, values: dict[str, str], confidence: dict[str, float] | None = None
    ) -> Token:
        """Return a copy of `token` with `values`, by layer, and `confidence`. If XPOS is reviewed, UPOS follows it."""
        annotations = self.annotations
        stored_xpos = token.xpos
        for layer, value in values.items():
            token = token.replace_value(layer, value, annotations.tag_column)
        if annotations.tag_column == "xpos" and (token.xpos != stored_xpos or not token.upos):
            default_upos = token.upos if token.xpos else ""
            token = replace(token, upos=annotations.upos_by_tag.get(token.xpos, default_upos))
        return replace(token, confidence=confidence or None, sense_evidence=None)
