"""Importing a corrected spreadsheet more than once."""

import pytest

from corpora.exceptions import VersionConflictError
from corpora.models import Change
from corpora.review.undo import redo_change, undo_change
from corpora.spreadsheets.corrections import import_corrections
from tests.support.factories import get_displayed_values, submit_answers
from tests.support.format_io import write_file
from tests.support.import_export import export_text


@pytest.fixture(params=["exported by its author", "exported by a command"])
def import_sheet(request, corpus, teammate, tmp_path):
    """A function that imports one export. Its arguments set the tags of `can` and `la` in the first sentence."""
    exporter = teammate if request.param == "exported by its author" else None
    sheet = export_text(corpus, "csv", exporter, status="all")

    def import_with_tags(can="NOUN", la="DET", confirm=False):
        content = sheet.replace('"can","","NOUN"', f'"can","","{can}"').replace('"la","","DET"', f'"la","","{la}"', 1)
        return import_corrections(
            write_file(tmp_path, content, "sheet"), corpus=corpus, author=teammate, confirm=confirm
        )

    return import_with_tags


def get_tags(corpus, user):
    """Return the displayed tags of `can` and `la`."""
    return [displayed.value for displayed in get_displayed_values(corpus, user)[1:3]]


def test_a_sheet_can_be_imported_again_after_each_undo(corpus, teammate, import_sheet):
    for _ in range(3):
        assert "Corrections: 1." in import_sheet(la="PRON")
        assert get_tags(corpus, teammate) == ["NOUN", "PRON"]
        assert "already" in import_sheet(la="PRON")
        undo_change(author=teammate, corpus=corpus)
        assert get_tags(corpus, teammate) == ["NOUN", "DET"]


def test_a_redone_import_is_not_applied_again(corpus, teammate, import_sheet):
    import_sheet(la="PRON")
    undo_change(author=teammate, corpus=corpus)
    redo_change(author=teammate, corpus=corpus)
    assert "already" in import_sheet(la="PRON")


@pytest.mark.parametrize("confirm", [False, True])
def test_a_further_correction_is_imported_and_undone_alone(corpus, teammate, import_sheet, confirm):
    import_sheet(la="PRON", confirm=confirm)
    assert "Corrections: 1. Confirmations: 0." in import_sheet(can="ADJ", la="PRON", confirm=confirm)
    assert get_tags(corpus, teammate) == ["ADJ", "PRON"]
    undo_change(author=teammate, corpus=corpus)
    assert get_tags(corpus, teammate) == ["NOUN", "PRON"]


def test_a_cell_can_be_corrected_twice_and_the_first_sheet_does_not_revert_it(corpus, teammate, import_sheet):
    import_sheet(la="PRON")
    import_sheet(la="ADV")
    assert "already" in import_sheet(la="PRON")
    assert get_tags(corpus, teammate) == ["NOUN", "ADV"]


def test_an_imported_sheet_can_then_be_confirmed(corpus, import_sheet):
    import_sheet(la="PRON")
    assert "Corrections: 0. Confirmations: 13." in import_sheet(la="PRON", confirm=True)
    assert not corpus.sentences.filter(is_gold=False).exists()


def test_a_further_correction_does_not_overwrite_a_later_answer_on_the_site(corpus, teammate, import_sheet):
    import_sheet(la="PRON")
    submit_answers(corpus, teammate, {3: "X"})
    with pytest.raises(VersionConflictError, match="is outdated"):
        import_sheet(can="ADJ", la="PRON")
    assert get_tags(corpus, teammate) == ["NOUN", "X"]


def test_a_further_correction_does_not_repeat_one_that_a_colleague_overruled(corpus, teammate, colleague, import_sheet):
    import_sheet(la="PRON")
    submit_answers(corpus, colleague, {3: "ADV"})
    import_sheet(can="ADJ", la="PRON")
    assert get_tags(corpus, teammate) == ["ADJ", "ADV"]


def test_a_sheet_without_an_earlier_correction_keeps_it_with_a_warning(corpus, teammate, import_sheet):
    import_sheet(la="PRON")
    with pytest.raises(VersionConflictError, match="is outdated"):
        import_sheet(can="ADJ", confirm=True)
    assert "saved earlier were kept" in import_sheet(can="ADJ")
    assert get_tags(corpus, teammate) == ["ADJ", "PRON"]


def test_a_sheet_that_release_0_1_0_imported_is_applied_once_and_can_be_corrected(corpus, teammate, import_sheet):
    import_sheet(la="PRON")
    # That release built the idempotency key from a different digest of the same length.
    Change.objects.update(idempotency_key="a" * 64)
    assert "Corrections: 0." in import_sheet(la="PRON")
    assert Change.objects.count() == 1
    import_sheet(la="ADV")
    assert get_tags(corpus, teammate) == ["NOUN", "ADV"]
