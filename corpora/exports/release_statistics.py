"""Count the sentences, contributors and origins of gold values that a release's data card reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from corpora.core.annotations import UserAnnotation
from corpora.core.document import Token
from corpora.core.visibility import SentenceView
from corpora.models import SentenceRow

# How a value became gold: a suggestion was confirmed or corrected, or its file was imported as gold.
GoldOrigin = Literal["confirmed", "corrected", "imported"]


@dataclass
class ReleaseStatistics:
    """Running totals over the sentences passed to `add_sentence`."""

    sentences_by_split: Counter[str] = field(default_factory=Counter)
    tokens_by_split: Counter[str] = field(default_factory=Counter)
    # Keyed by document id, and by the id of each user who judged the sentence.
    sentences_by_document: Counter[int] = field(default_factory=Counter)
    sentences_by_user: Counter[int] = field(default_factory=Counter)
    origins_by_layer: dict[str, Counter[GoldOrigin]] = field(default_factory=lambda: defaultdict(Counter))

    def add_sentence(self, row: SentenceRow, view: SentenceView, layers: Sequence[str]) -> None:
        """Count `row`, and the judgements and gold values that `view` shows in `layers`."""
        self.sentences_by_split[row.split] += 1
        self.tokens_by_split[row.split] += row.token_count
        self.sentences_by_document[row.document_id] += 1
        user_ids: set[int] = set()
        for layer in layers:
            gold_values = view.get_gold_values(layer)
            if not view.annotations.judgements:
                # The common case, counted in bulk: without judgements, every gold value is imported.
                if imported_count := sum(map(bool, gold_values)):
                    self.origins_by_layer[layer]["imported"] += imported_count
                continue
            for token, gold_value in zip(view.tokens, gold_values, strict=True):
                user_annotations = view.get_user_annotations(token, layer)
                user_ids.update(user_annotation.user_id for user_annotation in user_annotations)
                if origin := _get_gold_origin(view, token, layer, gold_value, user_annotations):
                    self.origins_by_layer[layer][origin] += 1
        self.sentences_by_user.update(user_ids)


def _get_gold_origin(
    view: SentenceView, token: Token, layer: str, gold_value: str | None, user_annotations: list[UserAnnotation]
) -> GoldOrigin | None:
    """Return the origin of `gold_value`, or None if it is empty and no suggestion was removed."""
    if user_annotations and not _is_imported_value(view, token, layer, user_annotations):
        # The first annotator was shown the file's or the model's value.
        suggested_value = user_annotations[0].annotation.initial_value
        if gold_value or suggested_value:
            return "confirmed" if gold_value == suggested_value else "corrected"
    return "imported" if gold_value else None


def _is_imported_value(view: SentenceView, token: Token, layer: str, user_annotations: list[UserAnnotation]) -> bool:
    """Return whether the gold value is still the file's, because `user_annotations` have not reached the quorum."""
    has_quorum = len(user_annotations) >= view.annotations.quorum
    is_adjudicated = any(user_annotation.annotation.is_adjudicated for user_annotation in user_annotations)
    return view.annotations.has_imported_gold(token, layer) and not (has_quorum or is_adjudicated)
