"""Rewriting the token ids inside annotations and suggestions, after an edit has replaced or moved tokens."""

from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from corpora.core.annotations import Annotation, AnnotationsByLayer, Suggestion, SuggestionsByLayer
from corpora.core.layers import LAYERS, NOTE_LAYERS

# No token has this id, so a value whose span contains it does not apply.
MISSING_ID = 0


class IdMap(Struct):
    """A mapping from old token ids to new ones. In each method, `head_id` is the new id of the token with the value."""

    # By old id, the ids that replace it in a span.
    span_ids: Mapping[int, tuple[int, ...]]
    # Whether the values move to another sentence, where an id that is not in `span_ids` could name another token.
    is_move: bool = False
    # Added to the id of each linked source token.
    link_shift: int = 0

    def map_span(self, span: tuple[int, ...], head_id: int) -> tuple[int, ...]:
        """Return the new ids of `span`, without those of deleted tokens."""
        new_ids: set[int] = set()
        for old_id in span:
            default_id = MISSING_ID if self.is_move else old_id
            new_ids.update(self.span_ids.get(old_id, (default_id,)))
        return tuple(sorted(new_ids - {head_id}))

    def map_exact_span(self, span: tuple[int, ...]) -> list[int]:
        """Return the new ids of `span`, with `MISSING_ID` for each token that has none."""
        return [new_id for old_id in span for new_id in self.span_ids.get(old_id) or (MISSING_ID,)]

    def map_value(self, layer: str, value: str, head_id: int) -> str:
        """Return `value` with new ids. `layer` may be a note layer."""
        spec = LAYERS.get(layer) or NOTE_LAYERS.get(layer)
        return spec.remap_value(value, self, head_id) if spec else value

    def map_annotation(self, layer: str, annotation: Annotation, head_id: int) -> Annotation:
        return replace(
            annotation,
            value=self.map_value(layer, annotation.value, head_id),
            displayed_value=self.map_value(layer, annotation.displayed_value, head_id),
            initial_value=self.map_value(layer, annotation.initial_value, head_id),
        )

    def map_suggestion(self, layer: str, suggestion: Suggestion, head_id: int) -> Suggestion:
        alternatives = tuple(
            (self.map_value(layer, value, head_id), confidence) for value, confidence in suggestion.alternatives
        )
        return replace(suggestion, value=self.map_value(layer, suggestion.value, head_id), alternatives=alternatives)

    def map_annotation_spans(self, annotations: AnnotationsByLayer) -> AnnotationsByLayer:
        """Return one user's `annotations` with new spans, under the same token ids."""
        return self._map_spans(annotations, self.map_annotation) if self.span_ids else annotations

    def map_suggestion_spans(self, suggestions: SuggestionsByLayer) -> SuggestionsByLayer:
        """Return a sentence's `suggestions` with new spans, under the same token ids."""
        return self._map_spans(suggestions, self.map_suggestion) if self.span_ids else suggestions

    def _map_spans[T](
        self, items_by_layer: dict[str, dict[int, T]], map_item: Callable[[str, T, int], T]
    ) -> dict[str, dict[int, T]]:
        mapped = dict(items_by_layer)
        for layer, spec in LAYERS.items():
            # A value with a parent layer keeps its old span, so it stops applying when one of its tokens is replaced.
            if layer in mapped and spec.has_span and not spec.parent_layer:
                mapped[layer] = {head_id: map_item(layer, item, head_id) for head_id, item in mapped[layer].items()}
        return mapped
