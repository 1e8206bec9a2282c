"""Searching a language's word list, and saving the rows and files that its page submits.

The list maps a form to its equivalent in a closely related language. `models.services.pos.word_lists` stores it.
"""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from annotate.language_scope import ModelScope
from corpora.core.normalization import fold_case_and_accents
from corpora.exceptions import UserError
from corpora.formats import InputFile, lexicons
from models.services.pos.word_lists import WordListEntry, get_training_pairs, get_word_list_entries, update_word_list


class WordListRow(NamedTuple):
    """One row of the page's table, as it was submitted."""

    form: str
    close_form: str
    # The equivalent that the page displayed before the edit. It is empty in a new row.
    previous_close_form: str


def search_entries(user: User, scope: ModelScope, query: str = "") -> list[tuple[str, WordListEntry]]:
    """Return the (form, entry) pairs that `user` may see and that contain `query`, ignoring case and accents.

    They are sorted by form, with the starter list last, and with patterns such as `*cion` after whole words.
    """
    corpus_ids = scope.get_visible_corpora(user).values_list("pk", flat=True)
    entries = get_word_list_entries(scope.language, scope.sample, corpus_ids)
    folded_query = fold_case_and_accents(query)
    matches = [
        (form, entry)
        for form, entry in entries.items()
        if folded_query in fold_case_and_accents(f"{form} {entry.close_form}")
    ]
    return sorted(matches, key=_get_sort_key)


def _get_sort_key(item: tuple[str, WordListEntry]) -> tuple[bool, bool, str]:
    form, entry = item
    return entry.origin == "starter", "*" in form, fold_case_and_accents(form)


def save_rows(scope: ModelScope, rows: Iterable[WordListRow]) -> tuple[int, list[tuple[WordListRow, str]]]:
    """Save each valid row of `rows`. Return the number of changed pairs, and each invalid row with its error."""
    changed_count = 0
    rejected_rows = []
    for row in rows:
        try:
            changed_count += _save_row(scope, row)
        except UserError as error:
            rejected_rows.append((row, str(error)))
    return changed_count, rejected_rows


def _save_row(scope: ModelScope, row: WordListRow) -> int:
    is_new_row = not row.previous_close_form
    if is_new_row and row.form.strip() and not row.close_form.strip():
        raise UserError(_("“%(form)s” needs an equivalent.") % {"form": row.form})
    # An unedited row is skipped. Saving it from a stale page would revert another user's edit, and saving a pair
    # that comes from a private corpus's glosses would publish it.
    if row.close_form == row.previous_close_form:
        return 0
    return update_word_list(scope.language, scope.sample, {row.form: row.close_form})


class PairDecision(NamedTuple):
    """One row of the page's table of induced pairs, as it was submitted."""

    form: str
    close_form: str
    # "confirm", "reject", or "" to leave the pair undecided.
    decision: str
    # The equivalent that the page proposed.
    proposed_close_form: str


def save_decisions(scope: ModelScope, decisions: Iterable[PairDecision]) -> int:
    """Add the confirmed and the retyped pairs to the list, and remove the rejected forms. Return their number.

    A form that another user has decided meanwhile is skipped. Raise `UserError`, and save nothing, if one is invalid.
    """
    decided_forms = get_training_pairs(scope.language, scope.sample, ())
    pairs = {}
    for row in decisions:
        if row.form in decided_forms:
            continue
        if row.decision == "reject":
            pairs[row.form] = ""
        elif row.decision == "confirm" or row.close_form != row.proposed_close_form:
            pairs[row.form] = row.close_form
    return update_word_list(scope.language, scope.sample, pairs)


def import_word_list(scope: ModelScope, upload: UploadedFile) -> int:
    """Save the pairs in `upload`, a TSV or CSV file of two columns. Return the number of changed pairs."""
    with tempfile.TemporaryDirectory() as directory:
        copy_path = Path(directory, "pairs")
        with copy_path.open("wb") as copy:
            copy.writelines(upload.chunks())
        pairs = dict(lexicons.read_word_pairs(InputFile(copy_path, upload.name or "")))
    if not pairs:
        raise UserError(_("%(name)s has no pairs. Put a form and its equivalent on each line.") % {"name": upload.name})
    return update_word_list(scope.language, scope.sample, pairs)
