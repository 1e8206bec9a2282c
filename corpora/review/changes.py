"""The start of every human write: the role check, the idempotency check, its `Change` and the version check."""

import time
import uuid

from django.contrib.auth.models import User
from django.db import connection
from django.utils.translation import gettext as _

from corpora.exceptions import UserError, VersionConflictError
from corpora.models import Change, Corpus, Role, SentenceRow

# A longer interval between two changes by one user is a break, and is not counted as working time.
MAX_PAUSE_SECONDS = 300


def begin_change(*, author: User, corpus: Corpus, kind: str, idempotency_key: str, role: Role) -> tuple[Change, bool]:
    """Check that `author` has `role`, and create the history entry of a write. Call it inside the write's transaction.

    Return (change, is_new). If `author` has already used `idempotency_key`, return that earlier change and False: the
    caller must then write nothing.
    """
    viewer = corpus.get_viewer(author)
    if viewer is None or not role.is_held_by(viewer):
        message = _("This needs the role of %(role)s in “%(corpus)s”. Ask one of its managers for that role.")
        raise UserError(message % {"role": role.label.lower(), "corpus": corpus.name})
    # Serialize one user's writes, so that their undo stack is never read while it changes. SQLite serializes them all.
    if connection.features.has_select_for_update:
        User.objects.select_for_update(no_key=True).filter(pk=author.pk).exists()
    if idempotency_key and (earlier := Change.objects.filter(author=author, idempotency_key=idempotency_key).first()):
        return earlier, False
    change = corpus.changes.create(
        author=author,
        kind=kind,
        idempotency_key=idempotency_key or uuid.uuid4().hex,
        seconds=_measure_working_seconds(author, corpus),
    )
    return change, True


def _measure_working_seconds(author: User, corpus: Corpus) -> float:
    """Return the seconds since the last change by `author` in `corpus`, or 0 if there is none or after a break."""
    last_time = corpus.changes.filter(author=author).order_by("-pk").values_list("created_at", flat=True).first()
    if last_time is None:
        return 0
    seconds = time.time() - last_time.timestamp()
    return seconds if seconds < MAX_PAUSE_SECONDS else 0


def check_versions(row: SentenceRow, user_id: int, text_version: int, judgement_version: int) -> None:
    """Raise VersionConflictError unless the text of `row` and the user's judgement on it have the versions given."""
    if row.text_version != text_version:
        message = _(
            "The words of sentence %(id)s have been changed since it was loaded "
            "(text version %(current)s; the request has %(sent)s)."
        )
        raise VersionConflictError(message % {"id": row.pk, "current": row.text_version, "sent": text_version})
    if row.is_superseded:
        message = _("Sentence %(id)s has been merged into another sentence. Review its words there.")
        raise VersionConflictError(message % {"id": row.pk})
    current_version = row.get_judgement_version(user_id)
    if current_version != judgement_version:
        message = _(
            "You have changed sentence %(id)s somewhere else since it was loaded "
            "(version %(current)s; the request has %(sent)s)."
        )
        raise VersionConflictError(message % {"id": row.pk, "current": current_version, "sent": judgement_version})
