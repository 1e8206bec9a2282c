"""Importing the corrections in an exported spreadsheet."""

import io

import openpyxl
import pytest

from corpora.core.annotations import Suggestion
from corpora.core.layers import LAYERS, LayerSpec
from corpora.exceptions import UserError, VersionConflictError
from corpora.models import Change
from corpora.review.text_edits import Edit, apply_edit
from corpora.services.suggestions import refresh_suggestions
from corpora.spreadsheets.corrections import import_corrections
from tests.support.factories import get_displayed_values, get_rows, make_corpus, submit_answers
from tests.support.format_io import write_file
from tests.support.import_export import export_bytes, export_text, import_content, make_conllu


@pytest.fixture
def sheet(corpus, teammate):
    return export_text(corpus, "csv", teammate, status="all")


@pytest.fixture
def import_sheet(corpus, teammate, tmp_path):
    def import_file(content, author=teammate, **options):
        return import_corrections(write_file(tmp_path, content, "sheet"), corpus=corpus, author=author, **options)

    return import_file


def correct_tag(sheet):
    """Change the tag of `la`, in the first sentence, to PRON typed in lower case."""
    return sheet.replace('"la","","DET"', '"la","","pron"', 1)


def get_tag_states(corpus, user):
    """Return the (tag, state) of `can` and `la`."""
    return [(displayed.value, displayed.state) for displayed in get_displayed_values(corpus, user)[1:3]]


def test_a_changed_cell_is_stored_as_its_authors_judgement(corpus, teammate, tmp_path, import_sheet):
    workbook = openpyxl.load_workbook(io.BytesIO(export_bytes(corpus, "xlsx", teammate, status="all")))
    workbook.active["F4"] = "PRON"
    workbook.save(tmp_path / "saved.xlsx")
    import_sheet((tmp_path / "saved.xlsx").read_bytes())
    assert get_tag_states(corpus, teammate) == [("NOUN", "suggested"), ("PRON", "gold")]
    assert Change.objects.get().author == teammate


def test_confirm_records_the_unchanged_cells(corpus, teammate, sheet, import_sheet):
    assert "Corrections: 1. Confirmations: 13." in import_sheet(correct_tag(sheet), confirm=True)
    assert all(row.is_gold for row in get_rows(corpus))


def test_confirm_records_the_exported_value_even_after_retraining(teammate, tmp_path):
    def suggest_tag(tag):
        refresh_suggestions(corpus, corpus.sentences.all(), lambda rows: [{"tag": [Suggestion(tag, 0.6)]}])

    corpus = make_corpus(["canta"], members={teammate: "annotator"})
    suggest_tag("VERB")
    path = write_file(tmp_path, export_text(corpus, "csv", teammate, status="all"))
    suggest_tag("NOUN")
    assert "Corrections: 0." in import_corrections(path, corpus=corpus, author=teammate, confirm=True)
    assert get_displayed_values(corpus, teammate)[0].value == "VERB"


def test_a_sheet_that_is_imported_twice_is_applied_once(sheet, import_sheet):
    import_sheet(correct_tag(sheet))
    assert "already" in import_sheet(correct_tag(sheet))
    assert Change.objects.count() == 1


def test_a_sheet_older_than_its_authors_judgement_is_rejected(corpus, teammate, sheet, import_sheet):
    submit_answers(corpus, teammate, {3: "X"})
    with pytest.raises(VersionConflictError, match=r"is outdated.*Lo can la vei"):
        import_sheet(correct_tag(sheet))
    assert get_tag_states(corpus, teammate)[1] == ("X", "gold")


def test_a_sheet_older_than_a_text_edit_is_rejected(corpus, owner, sheet, import_sheet):
    apply_edit(author=owner, corpus=corpus, sentence_id=get_rows(corpus)[0].pk, edit=Edit("respell", 1, 0, 2, "chin"))
    with pytest.raises(VersionConflictError):
        import_sheet(correct_tag(sheet))


def test_corrections_belong_to_the_user_who_imports_the_sheet(corpus, colleague, sheet, import_sheet):
    import_sheet(correct_tag(sheet), author=colleague)
    assert list(get_rows(corpus)[0].judgements_by_user) == [colleague.pk]


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ('"la","","DET"', '"la","","PRONN"', "not in the tagset"),
        ('"can"', '"chin"', "were changed"),
        ("stamp = ", "", "new export"),
    ],
)
def test_an_invalid_sheet_saves_nothing(sheet, import_sheet, old, new, expected_message):
    with pytest.raises(UserError, match=expected_message):
        import_sheet(sheet.replace(old, new).replace('"Parla","","VERB"', '"Parla","","X"'))
    assert not Change.objects.exists()


def test_a_registered_misc_layer_is_corrected_in_the_misc_column(teammate, tmp_path, monkeypatch):
    monkeypatch.setitem(LAYERS, "entity", LayerSpec(name="entity", label="entity"))
    corpus = import_content(make_conllu("Joan/PROPN/Joan/Entity=LOC"), owner=teammate).corpus
    path = write_file(tmp_path, export_text(corpus, "csv", teammate, status="all").replace("Entity=LOC", "Entity=PER"))
    assert "Corrections: 1." in import_corrections(path, corpus=corpus, author=teammate)
    [displayed] = get_displayed_values(corpus, teammate, layer="entity")
    assert (displayed.value, displayed.state) == ("PER", "gold")


def test_a_sheet_cannot_be_added_to_its_own_corpus_but_can_create_another(corpus, sheet):
    with pytest.raises(UserError, match="--by USER"):
        import_content(sheet, "sheet.csv", corpus=corpus.name)
    exported = export_text(import_content(sheet, "sheet.csv").corpus, status="all")
    assert "\tcan\t" in exported
    assert "orpail" not in exported


def test_a_sheet_exported_by_a_command_is_accepted_if_it_shows_its_authors_judgement(corpus, teammate, import_sheet):
    submit_answers(corpus, teammate, {2: "VERB"})
    import_sheet(correct_tag(export_text(corpus, "csv", status="all")))
    assert get_tag_states(corpus, teammate) == [("VERB", "gold"), ("PRON", "gold")]


@pytest.mark.parametrize(
    ("edited_cells", "message"),
    [('"la","","DETT"', "row 4: “DETT”"), ('"las","","DET"', "row 4: the words of .* were changed")],
)
def test_an_error_names_the_row(sheet, import_sheet, edited_cells, message):
    with pytest.raises(UserError, match=message):
        import_sheet(sheet.replace('"la","","DET"', edited_cells, 1))


def test_an_invalid_value_in_a_workbook_is_rejected_with_its_row(corpus, teammate, import_sheet):
    with pytest.raises(UserError, match="row 4: “plural” is not a valid value"):
        import_sheet(edit_workbook(corpus, teammate, {"K4": "plural"}))


def edit_workbook(corpus, user, values_by_cell):
    workbook = openpyxl.load_workbook(io.BytesIO(export_bytes(corpus, "xlsx", user, status="all")))
    for cell, value in values_by_cell.items():
        workbook.active[cell] = value
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def test_each_edit_in_a_column_that_is_not_read_is_reported_with_its_row(corpus, teammate, import_sheet):
    edits = {"F2": "PRON", "G3": "Nc", "N4": "1:det", "O5": "Checked=Yes", "P6": "A dog.", "S1": "Remarks", "S7": "odd"}
    assert import_sheet(edit_workbook(corpus, teammate, edits)).splitlines() == [
        "Saved. Corrections: 1. Confirmations: 0. Sentences: 1.",
        "sheet, row 6: edits in the column “source text” were not saved.",
        "sheet, row 3: changes to dependencies, and to the tag column that is not under review, were not saved.",
        "sheet, row 4: edits in the column “deps” were not saved.",
        "sheet, rows 5, 7: edits in the column “misc / Remarks” were not saved.",
    ]
