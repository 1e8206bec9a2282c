"""Switching a document between versions of its file, without copying the sentences that they share.

An inactive version is an unpublished `DocumentRow` whose `version_of` is the document. It lists the ids of its imported
sentences, and holds the rows that the active version does not use.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from corpora.core.document import Sentence
from corpora.db import bulk
from corpora.exceptions import UserError
from corpora.models import DocumentRow, Revision, SentenceRow
from corpora.models.history import RevisionSnapshot

# The fields of `DocumentRow` that come from its file, and so belong to a version.
VERSION_FIELDS = ("metadata", "file_name", "digests", "is_verbatim")


@dataclass
class SentenceGroup:
    """Consecutive rows that sentence splits and merges have connected. Usually it is one row."""

    rows: list[SentenceRow] = field(default_factory=list)
    # The content at import of each row that was imported rather than split off, by id.
    originals: dict[int, Sentence] = field(default_factory=dict)


def load_sentence_groups(document: DocumentRow) -> list[SentenceGroup]:
    """Return the groups of all the rows of `document`, in order, with their judgements loaded."""
    first_snapshots: dict[int, RevisionSnapshot] = {}
    edits = Revision.objects.filter(sentence__document=document).exclude(change__kind__in=("judge", "repeat"))
    for sentence_id, snapshot in edits.order_by("pk").values_list("sentence", "before"):
        if snapshot.content:
            first_snapshots.setdefault(sentence_id, snapshot)
    groups: list[SentenceGroup] = []
    for chunk in document.sentences.all().iter_chunks():
        for row in chunk:
            snapshot = first_snapshots.get(row.pk)
            # A split creates its second row as superseded.
            is_split_off = bool(snapshot and snapshot.is_superseded)
            if not (groups and (is_split_off or row.is_superseded)):
                groups.append(SentenceGroup())
            groups[-1].rows.append(row)
            if not is_split_off:
                groups[-1].originals[row.pk] = snapshot.content if snapshot and snapshot.content else row.content
    return groups


def activate_version(version: DocumentRow) -> None:
    """Exchange `version` with the active version of its document, so that a second call undoes the first.

    The caller locks the corpus and the sentences. Raise UserError if a sentence of `version` has since been merged with
    one that it does not have.
    """
    document = version.version_of
    assert document
    active_groups = load_sentence_groups(document)
    inactive_groups = [group for other in document.versions.all() for group in load_sentence_groups(other)]
    new_groups = _select_groups([*active_groups, *inactive_groups], version.sentence_ids)
    kept_ids = set(version.sentence_ids)
    dropped_groups = [group for group in active_groups if kept_ids.isdisjoint(group.originals)]
    next_position = version.sentences.aggregate(last=Max("position", default=-1))["last"] + 1
    _move_groups(dropped_groups, version, next_position)
    _move_groups(new_groups, document, 0)
    for name in VERSION_FIELDS:
        active_value = getattr(document, name)
        setattr(document, name, getattr(version, name))
        setattr(version, name, active_value)
    document.save(update_fields=VERSION_FIELDS)
    version.sentence_ids = [sentence_id for group in active_groups for sentence_id in group.originals]
    version.removed_at = timezone.now()
    version.save()


def _select_groups(groups: list[SentenceGroup], sentence_ids: Sequence[int]) -> list[SentenceGroup]:
    """Return the groups whose imported sentences are exactly `sentence_ids`, in that order."""
    groups_by_first_id = {next(iter(group.originals)): group for group in groups}
    selected = [groups_by_first_id[sentence_id] for sentence_id in sentence_ids if sentence_id in groups_by_first_id]
    if [sentence_id for group in selected for sentence_id in group.originals] != list(sentence_ids):
        raise UserError(_("A sentence of this version has since been merged with another. Undo that merge first."))
    return selected


def _move_groups(groups: list[SentenceGroup], document: DocumentRow, first_position: int) -> None:
    rows = [row for group in groups for row in group.rows]
    for position, row in enumerate(rows, first_position):
        row.document = document
        row.position = position
    bulk.update_rows(rows, ["document", "position"])
