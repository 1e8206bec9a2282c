"""CSV and XLSX: table detection, repair of rows, and exports that a spreadsheet cannot corrupt."""

import csv
import datetime
import io
import tempfile

import openpyxl
import pytest

from corpora.core.document import Document, Sentence, Token
from corpora.exceptions import UserError
from corpora.formats.tabular import xlsx
from tests.support.format_io import format_tagged_words, read_content, read_sentences, serialize_documents

TABLE = "Phrase;Forme;Lemme;Catégorie\n1;Ìch;ich;PRON\n1;kùmm;kùmme;VERB\n2;Jo;jo;INTJ\n2;!;!;PUNCT\n"
ROWS = [line.split(";") for line in TABLE.splitlines()]


def save_workbook(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def load_workbook(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def build_workbook(*sheets):
    workbook = openpyxl.Workbook()
    for number, rows in enumerate(sheets, 1):
        sheet = workbook.create_sheet(f"Text {number}")
        for row in rows:
            sheet.append(row)
    return save_workbook(workbook)


TABLE_VARIANTS = {
    "commas": TABLE.replace(";", ","),
    "tabs": TABLE.replace(";", "\t"),
    "quoted": "".join(",".join(f'"{cell}"' for cell in row) + "\r\n" for row in ROWS),
    "titles and empty rows": "sep=;\nRelecture;;;\n;;;\n" + TABLE.replace("PRON\n", "PRON\n;;;\n\n"),
    "letter case and spaces": TABLE.replace("Catégorie", " CATEGORIE ").replace("PRON", "pron "),
    "another order": "".join(";".join(reversed(row)) + "\n" for row in ROWS),
    "English": TABLE.replace("Phrase;Forme;Lemme;Catégorie", "sent_id;Word;Lemma (checked);POS"),
    "no header": TABLE.partition("\n")[2],
    "an unknown header": TABLE.replace("Phrase;Forme;Lemme;Catégorie", "Rang;Vocable;Entrada;Classa"),
    "merged cells": TABLE.replace("1;kùmm", ";kùmm").replace("2;!", ";!"),
    "joined files": TABLE.replace("2;Jo", "Phrase;Forme;Lemme;Catégorie\n2;Jo"),
    "floats": TABLE.replace("1;", "1.0;"),
    "a workbook": build_workbook([["Relecture"], [], ROWS[0], *([int(row[0]), *row[1:]] for row in ROWS[1:])]),
}


@pytest.mark.parametrize("variant", TABLE_VARIANTS)
def test_all_table_variants_give_same_sentences(variant):
    assert read_sentences(TABLE_VARIANTS[variant]) == read_sentences(TABLE)
    assert format_tagged_words(read_sentences(TABLE)) == ["Ìch/PRON kùmm/VERB", "Jo/INTJ !/PUNCT"]


def test_detected_columns_are_reported_and_can_be_overridden():
    input_file, _ = read_content(TABLE)
    assert (input_file.header, input_file.preview_rows, input_file.columns) == (
        ROWS[0],
        ROWS[1:],
        ["sentence", "form", "lemma", "tag"],
    )
    assert read_sentences(TABLE, columns=["sentence", "", "form", "gloss"])[0].tokens[0] == Token(
        1, "ich", gloss="PRON"
    )


def test_unknown_column_is_kept_in_misc():
    assert read_sentences("form,tag,mode de validation\nJo,INTJ,a|b\n")[0].tokens[0].misc == "ModeDeValidation=a\\pb"


@pytest.mark.parametrize(
    "table",
    [
        "form;tag\nJo;INTJ\n.;PUNCT\nNee;INTJ\n",
        "form;tag\nJo;INTJ\n.;PUNCT\n;\nNee;INTJ\n",
        "n°;form;tag\n1;Jo;INTJ\n2;.;PUNCT\n1;Nee;INTJ\n",
        "n°;form;tag\n0;Jo;INTJ\n;;\n1;.;PUNCT\n2;Nee;INTJ\n",
    ],
)
def test_sentences_are_split_by_numbers_empty_rows_or_punctuation(table):
    assert format_tagged_words(read_sentences(table)) == ["Jo/INTJ ./PUNCT", "Nee/INTJ"]


def test_cells_split_by_unquoted_separators_are_rejoined_with_warning():
    table = "Forme;Glose;Lemme;Catégorie\ne;un;une;a;DET\nHüs;maison;Hüs;NOUN\n;;;;;;PUNCT\njo;oui;jo;INTJ\n"
    input_file, [document] = read_content(table)
    words = [(token.form, token.gloss, token.lemma, token.upos) for token in document.sentences[0].tokens]
    assert (words[0], words[2]) == (("e", "un;une", "a", "DET"), (";", ";", ";", "PUNCT"))
    assert "lines 2, 4: rejoined cells" in input_file.warnings[0]


def test_unescaped_quotation_mark_is_a_form():
    assert format_tagged_words(read_sentences('form;tag\n";PUNCT\nJo;INTJ\n";PUNCT\n')) == ['"/PUNCT Jo/INTJ "/PUNCT']


def test_each_sheet_with_forms_is_a_document():
    input_file, documents = read_content(build_workbook(ROWS, [["Remarks"]], ROWS[:3]))
    assert [(document.name, len(document.sentences)) for document in documents] == [("Text 1", 2), ("Text 3", 1)]
    assert "skipped the sheet “Text 2”" in input_file.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("1;Ìch", ";Ìch"), "line 2: this row has no sentence number"),
        (TABLE.replace("1;Ìch", "N/A;Ìch"), "line 2: “N/A” is not a sentence number"),
        (TABLE.replace("1;kùmm;", "1;;"), "line 3: this row has no form"),
        (TABLE.replace("kùmm;kùmme", "kùmm;kùmme;kùmmt"), "line 3: a cell seems to hold “;” without quotes"),
        ("sentence,id,form\n1,2,kùmm\n1,1,Ìch\n", "line 3: the words are out of order"),
        ("form,sense\nGold,the metal\n", "line 2: “the metal” is not a sense"),
        (
            build_workbook([["form", "tag"], [datetime.date(2026, 2, 1), "NUM"]]),
            "row 2: the spreadsheet turned a cell",
        ),
        (build_workbook([["form", "tag"], ["#NAME?", "PRON"]]), "row 2: the spreadsheet turned a cell"),
        (build_workbook([["a title"]]), "no column holds the words"),
    ],
    ids=range(9),
)
def test_invalid_row_is_rejected_with_row_number_and_cause(content, message):
    with pytest.raises(UserError, match=message):
        read_content(content)


FORMULA_FORMS = ["=", "-ti", "=1+1", "+", "@a", "007", "{=1+1}", "<r>a</r>", "mailto:a@example.org"]
FORMULA_DOCUMENTS = [
    Document("=a", [Sentence([Token(token_id, form) for token_id, form in enumerate(FORMULA_FORMS, 1)])])
]


def test_every_exported_xlsx_cell_is_text():
    sheet = load_workbook(serialize_documents("xlsx", FORMULA_DOCUMENTS)).active
    assert [cell.value for cell in sheet["D"][1:]] == FORMULA_FORMS
    assert {(cell.data_type, cell.number_format) for row in sheet for cell in row if cell.value} == {("s", "@")}


def test_exported_csv_escapes_formulas_reversibly():
    content = serialize_documents("csv", FORMULA_DOCUMENTS)
    assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(content.decode())) for cell in row)
    assert read_content(content)[1] == FORMULA_DOCUMENTS


def test_edited_xlsx_export_keeps_correction_and_sentence_id():
    sentence = Sentence([Token(1, "Jo", upos="NOUN", confidence={"tag": 0.4})], ["# orpail = 12 1"])
    workbook = load_workbook(serialize_documents("xlsx", [Document("a", [sentence])]))
    workbook.active["F2"] = "intj"
    [result] = read_sentences(save_workbook(workbook))
    assert (result.tokens[0].upos, result.get_comment("orpail")) == ("INTJ", "12 1")


def test_exported_csv_escapes_coercible_values_reversibly():
    forms = ["007", "1/2", "3.50", "1e5", "50%", "true", "'07", "12", "2e"]
    documents = [Document("a", [Sentence([Token(token_id, form) for token_id, form in enumerate(forms, 1)])])]
    content = serialize_documents("csv", documents)
    cells = [row[3] for row in csv.reader(io.StringIO(content.decode()))][1:]
    assert cells == [*(f"'{form}" for form in forms[:-2]), "12", "2e"]
    assert read_content(content)[1] == documents
    assert read_sentences("form,tag\n'07,NUM\n")[0].forms == ["'07"]


def test_percentage_cell_is_read_as_displayed():
    workbook = load_workbook(build_workbook([["form", "tag"], [0.07, "NUM"]]))
    workbook["Text 1"]["A2"].number_format = "0%"
    assert read_sentences(save_workbook(workbook))[0].forms == ["7%"]


def test_long_source_sentence_is_split_across_cells():
    source = [Token(token_id, "gold pan", "gold pan", "NOUN", sense="01234567-n") for token_id in range(1, 1001)]
    documents = [Document("a", [Sentence([Token(token_id, "or") for token_id in range(1, 6)], source=source)])]
    content = serialize_documents("xlsx", documents)
    sheet = load_workbook(content).active
    assert max(len(cell.value or "") for row in sheet for cell in row) <= 32_767
    assert read_content(content)[1] == documents
    with pytest.raises(UserError, match="more than the cells of a workbook can hold"):
        serialize_documents("xlsx", [Document("a", [Sentence([Token(1, "or")], source=source)])])


def test_exported_csv_is_detected_when_most_lines_are_comments():
    documents = [Document("a", [Sentence([Token(1, "Jo")], [f"# remark {number}" for number in range(20)])])]
    assert read_content(serialize_documents("csv", documents))[1] == documents


@pytest.mark.parametrize("text", ["a_x0041_b", "a_x000D_b", "a_x0041_x000D_b"])
def test_text_shaped_like_xlsx_escape_survives_round_trip(text):
    """The base64 of an export snapshot can contain `_xHHHH_`."""
    documents = [Document("a", [Sentence([Token(1, "Jo")], [f"# orpail_stamp = {text}"])])]
    assert read_content(serialize_documents("xlsx", documents))[1] == documents


def test_xlsx_export_removes_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert serialize_documents("xlsx", FORMULA_DOCUMENTS).startswith(b"PK")
    monkeypatch.setattr(xlsx, "MAX_ROW_COUNT", 2)
    with pytest.raises(UserError, match="Export fewer documents"):
        serialize_documents("xlsx", FORMULA_DOCUMENTS)
    assert list(tmp_path.iterdir()) == []


def test_a_sheet_of_bare_sentences_is_read_only_if_no_other_has_a_table():
    notes = [["Checked by Anna in May."], ["Do not sort it."]]
    assert [document.name for document in read_content(build_workbook(notes, ROWS))[1]] == ["Text 2"]
    assert len(read_sentences(build_workbook(notes))) == 2
