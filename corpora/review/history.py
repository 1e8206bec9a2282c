"""The history of a sentence: who changed what, limited to what a viewer is allowed to see."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from corpora.core.annotations import Annotation
from corpora.core.document import Token
from corpora.core.visibility import SentenceView, Viewer
from corpora.models import Change, Revision, SentenceRow
from corpora.models.history import RevisionSnapshot
from corpora.review.text_edits import TOKEN_MOVING_EDITS


class AnnotationChange(NamedTuple):
    """The displayed value of one layer of `token`, before and after a change."""

    token: Token
    layer: str
    before: str
    after: str
    # Whether a text edit has since replaced `token`.
    is_superseded: bool


class HistoryEntry(NamedTuple):
    """What one `change` did to one sentence."""

    change: Change
    # The annotations that changed a value, or whose token has been replaced.
    corrections: list[AnnotationChange]
    # The number of the other annotations, which kept the displayed value.
    confirmation_count: int
    # The sentence's forms before and after a text edit.
    before: str = ""
    after: str = ""


def list_history_entries(row: SentenceRow, viewer: Viewer) -> list[HistoryEntry]:
    """Return the entries of `row` that `viewer` may see, newest first."""
    view = row.get_view(viewer)
    entries = (_build_entry(revision, tokens_by_id, view) for revision, tokens_by_id in _iter_revisions(row))
    return [entry for entry in entries if entry]


def _iter_revisions(row: SentenceRow) -> Iterator[tuple[Revision, dict[int, Token]]]:
    """Yield, newest first, the revisions of `row` and those that annotated a token before it moved into `row`.

    Each comes with the tokens of `row`, by the ids that the revision uses. That mapping is valid until the next item.
    """
    tokens_by_sentence: dict[int, dict[int, Token]] = defaultdict(dict)
    tokens_by_sentence[row.pk] = {token.id: token for token in row.content.tokens}
    revisions = Revision.objects.filter(sentence__in=_find_origin_ids(row))
    for revision in revisions.select_related("change__author", "change__target").order_by("-change_id", "pk"):
        change = revision.change
        tokens_by_id = tokens_by_sentence[revision.sentence_id]
        is_own = revision.sentence_id == row.pk
        if is_own or not revision.after.content:
            yield revision, tokens_by_id
        if revision.after.moved_tokens and change.kind in TOKEN_MOVING_EDITS and not change.is_undone:
            # Older revisions know the moved tokens by their ids in the sentence that they came from.
            origin_id, token_ids = revision.after.moved_tokens
            tokens_by_sentence[origin_id] |= {
                old_id: tokens_by_id[new_id] for old_id, new_id in token_ids.items() if new_id in tokens_by_id
            }
        elif is_own and revision.before.content and (change.target or change).kind not in TOKEN_MOVING_EDITS:
            # Older revisions may refer to the tokens that this edit replaced.
            kept_ids = {token.id for token in revision.after.content.tokens}
            tokens_by_id |= {token.id: token for token in revision.before.content.tokens if token.id not in kept_ids}


def _find_origin_ids(row: SentenceRow) -> set[int]:
    """Return the ids of `row` and of the sentences from which tokens have moved into it, directly or not."""
    sentence_ids = {row.pk}
    moves = Revision.objects.filter(
        sentence__document=row.document_id, change__kind__in=TOKEN_MOVING_EDITS, change__is_undone=False
    )
    for sentence_id, snapshot in moves.order_by("-change_id").values_list("sentence", "after"):
        if snapshot.moved_tokens and sentence_id in sentence_ids:
            origin_id, _token_ids = snapshot.moved_tokens
            sentence_ids.add(origin_id)
    return sentence_ids


def _build_entry(revision: Revision, tokens_by_id: dict[int, Token], view: SentenceView) -> HistoryEntry | None:
    """Return the entry for `revision`, or None if `view` may show none of its annotations."""
    change = revision.change
    if revision.after.content:
        return HistoryEntry(change, [], 0, _join_forms(revision.before), _join_forms(revision.after))
    current_ids = {token.id for token in view.tokens}
    is_own_change = change.author_id == view.viewer.user_id
    items = []
    for layer, annotations in revision.after.annotations.items():
        for token_id, annotation in annotations.items():
            token = tokens_by_id.get(token_id)
            if token and (is_own_change or view.can_see_authors(token, layer)):
                before, after = _get_displayed_values(change, revision.before.annotations[layer][token_id], annotation)
                items.append(AnnotationChange(token, layer, before, after, is_superseded=token.id not in current_ids))
    if not items:
        return None
    corrections = [item for item in items if item.before != item.after or item.is_superseded]
    return HistoryEntry(change, corrections, len(items) - len(corrections))


def _join_forms(snapshot: RevisionSnapshot) -> str:
    return " ".join(snapshot.content.forms) if snapshot.content and not snapshot.is_superseded else ""


def _get_displayed_values(change: Change, before: Annotation | None, after: Annotation | None) -> tuple[str, str]:
    """Return the values displayed before and after `change` replaced the annotation `before` by `after`."""
    if change.kind == "undo" and before:
        return before.value, after.value if after else before.displayed_value
    return (after.displayed_value, after.value) if after else ("", "")
