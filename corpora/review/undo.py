"""Undo and redo of a user's own changes. Each is recorded as a new `Change`, so the history loses nothing."""

from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.document import Sentence
from corpora.core.senses import split_ids, split_sense
from corpora.db.locks import lock_sentences
from corpora.exceptions import UserError
from corpora.models import Change, Corpus, Revision, Role
from corpora.models.history import RevisionSnapshot
from corpora.review.changes import begin_change
from corpora.review.judgements import write_annotations
from corpora.review.text_edits import TOKEN_MOVING_EDITS, get_editing_role, get_text_snapshot, write_text_snapshots
from corpora.review.token_transfer import restore_suggestions
from corpora.services.derived_fields import save_derived_fields


class _ReferencedIds(NamedTuple):
    """The token ids that a snapshot's annotations refer to."""

    annotated_ids: set[int]
    # The other tokens of multiword senses.
    span_ids: set[int]
    # Tokens of the source sentence.
    linked_ids: set[int]


@transaction.atomic
def undo_change(*, author: User, corpus: Corpus, target_id: int | None = None, idempotency_key: str = "") -> Change:
    """Undo the change `target_id` by `author`, by default their latest in `corpus`. Return the change of the undo."""
    change, is_new = begin_change(
        author=author, corpus=corpus, kind="undo", idempotency_key=idempotency_key, role=Role.ANNOTATOR
    )
    if not is_new:
        return change
    candidates = _get_undoable_changes(corpus, author).filter(is_undone=False)
    if target_id is not None:
        candidates = candidates.filter(pk=target_id)
    target = candidates.first()
    if target is None:
        raise UserError(_("You have nothing to undo here."))
    _toggle_change(change, target)
    return change


@transaction.atomic
def redo_change(*, author: User, corpus: Corpus, idempotency_key: str = "") -> Change:
    """Redo what `author` undid last, unless they have made a new change since. Return the change of the redo."""
    change, is_new = begin_change(
        author=author, corpus=corpus, kind="redo", idempotency_key=idempotency_key, role=Role.ANNOTATOR
    )
    if not is_new:
        return change
    latest_id = _get_undoable_changes(corpus, author).values_list("pk", flat=True).first() or 0
    undos = corpus.changes.filter(author=author, kind="undo", pk__gt=latest_id, target__is_undone=True)
    last_undo = undos.order_by("-pk").first()
    if last_undo is None or last_undo.target is None:
        raise UserError(_("You have nothing to redo here."))
    _toggle_change(change, last_undo.target)
    return change


def _get_undoable_changes(corpus: Corpus, author: User) -> QuerySet[Change]:
    """Return the judgements and text edits by `author`, newest first, including those already undone."""
    return corpus.changes.filter(author=author).exclude(kind__in=("undo", "redo", "repeat")).order_by("-pk")


def _toggle_change(change: Change, target: Change) -> None:
    """Redo `target` if it is undone, or else undo it, and record that as `change`."""
    target_revisions = list(target.revisions.order_by("pk"))
    # Undo and redo change no position, so they need no lock on the document.
    sentence_ids = [revision.sentence_id for revision in target_revisions]
    rows_by_id = {row.pk: row for row in lock_sentences(change.corpus, sentence_ids)}
    revisions = [
        Revision(
            change=change,
            sentence=rows_by_id[revision.sentence_id],
            before=revision.before if target.is_undone else revision.after,
            after=revision.after if target.is_undone else revision.before,
        )
        for revision in target_revisions
    ]
    if target.kind == "judge":
        for revision in revisions:
            if not _can_apply_annotations(revision, target):
                raise _build_dependency_error(revision)
            write_annotations(revision.sentence, change.author_id, revision.after)
        save_derived_fields(list(rows_by_id.values()))
    else:
        viewer = change.corpus.get_viewer(change.author)
        if viewer is None or not get_editing_role(change.corpus).is_held_by(viewer):
            raise UserError(_("In a blind corpus only curators change the text."))
        for revision in revisions:
            if not _can_apply_text(revision, target):
                raise _build_dependency_error(revision)
        if not target.is_undone:
            for revision in target_revisions:
                restore_suggestions(revision, rows_by_id)
        write_text_snapshots({revision.sentence: revision.after for revision in revisions})
    Revision.objects.bulk_create(revisions)
    target.is_undone = not target.is_undone
    target.save(update_fields=["is_undone"])
    change.target = target
    change.save(update_fields=["target"])


def _build_dependency_error(revision: Revision) -> UserError:
    message = _("Later work on sentence %(id)s depends on this change. See that sentence's history.")
    return UserError(message % {"id": revision.sentence_id})


def _can_apply_annotations(revision: Revision, target: Change) -> bool:
    """Return whether `revision`, which undoes or redoes the annotations of `target`, can be applied.

    The annotations must be as in `revision.before`, on tokens that have not moved to another sentence, and no curator
    may have adjudicated their items since.
    """
    row = revision.sentence
    annotations = row.get_annotations()
    later_moves = row.revisions.filter(change__gt=target, change__kind__in=TOKEN_MOVING_EDITS, change__is_undone=False)
    tokens_by_id = {token.id: token for token in row.content.tokens}
    # The spans in `annotations` are remapped after later edits, whereas a revision has them as stored.
    stored_annotations = row.judgements_by_user[target.author_id].annotations
    for layer, expected_annotations in revision.before.annotations.items():
        for token_id, expected in expected_annotations.items():
            if stored_annotations.get(layer, {}).get(token_id) != expected:
                return False
            token = tokens_by_id.get(token_id)
            if token and expected:
                others = [other for _user_id, other in annotations.get_user_annotations(token, layer)]
                if any(other.is_adjudicated and other.timestamp > expected.timestamp for other in others):
                    return False
            if (row.is_superseded or token is None) and later_moves.exists():
                return False
    if not target.is_undone:
        return True
    # The annotations to redo may refer to tokens from an edit that has been undone since.
    return not row.is_superseded and _has_valid_references(revision.after, row.content)


def _can_apply_text(revision: Revision, target: Change) -> bool:
    """Return whether `revision`, which undoes or redoes the text edit `target`, can be applied.

    The text must be as in `revision.before`, and no later annotation may refer to a token that would be removed.
    """
    row = revision.sentence
    if get_text_snapshot(row) != replace(revision.before, moved_tokens=None):
        return False
    new_content = Sentence([]) if revision.after.is_superseded else revision.after.content
    removed_ids = {token.id for token in row.content.tokens} - {token.id for token in new_content.tokens}
    removed_source_ids = {token.id for token in row.content.source} - {token.id for token in new_content.source}
    for later_revision in row.revisions.filter(change__gt=target, change__kind="judge", change__is_undone=False):
        annotated_ids, span_ids, linked_ids = _get_referenced_ids(later_revision.after)
        # A span survives the removal of a token that has successors, since it is remapped to them.
        required_ids = annotated_ids | (span_ids - new_content.successors.keys())
        if required_ids & removed_ids or linked_ids & removed_source_ids:
            return False
    return True


def _has_valid_references(snapshot: RevisionSnapshot, sentence: Sentence) -> bool:
    """Return whether each token that `snapshot` refers to is in `sentence`, or was replaced there by an edit."""
    annotated_ids, span_ids, linked_ids = _get_referenced_ids(snapshot)
    token_ids = {token.id for token in sentence.tokens} | sentence.successors.keys()
    return (annotated_ids | span_ids) <= token_ids and linked_ids <= {token.id for token in sentence.source}


def _get_referenced_ids(snapshot: RevisionSnapshot) -> _ReferencedIds:
    senses = filter(None, snapshot.annotations.get("sense", {}).values())
    links = filter(None, snapshot.annotations.get("links", {}).values())
    return _ReferencedIds(
        annotated_ids={token_id for annotations in snapshot.annotations.values() for token_id in annotations},
        span_ids={token_id for annotation in senses for token_id in split_sense(annotation.value)[1]},
        linked_ids={token_id for annotation in links for token_id in split_ids(annotation.value)},
    )
