"""Decoding and streaming of input files, and the errors common to all formats."""

import unicodedata

import pytest

from corpora import formats
from corpora.exceptions import UserError
from corpora.formats.input_file import BLOCK_SIZE
from tests.support.format_io import read_content, write_file

TEXT = "L’òme èra aquí.\nÀ l'œuvre !\n"
ENCODED_FILES = {
    "byte order mark": TEXT.encode("utf-8-sig"),
    "Windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": TEXT.replace("\n", "\r").encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "big-endian UTF-16": f"\ufeff{TEXT}".encode("utf-16-be"),
    "decomposed": unicodedata.normalize("NFD", TEXT).encode(),
    "joined files": TEXT.replace("À", "\ufeffÀ").encode(),
}


@pytest.mark.parametrize("variant", ENCODED_FILES)
def test_encodings_and_line_endings_decode_to_same_text(variant, tmp_path):
    assert list(formats.InputFile(write_file(tmp_path, ENCODED_FILES[variant])).read_lines()) == TEXT.splitlines()


@pytest.mark.parametrize(("codec", "name"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16"), ("utf-8", "UTF-8")])
def test_encoding_is_detected_after_long_ascii_prefix(codec, name, tmp_path):
    input_file = formats.InputFile(write_file(tmp_path, ("plain\n" * BLOCK_SIZE + TEXT).encode(codec)))
    assert (list(input_file.read_lines())[-2:], input_file.encoding_label) == (TEXT.splitlines(), name)


def test_only_lf_and_cr_end_a_line(tmp_path):
    assert list(formats.InputFile(write_file(tmp_path, "a\u2028b\x85c\n")).read_lines()) == ["a\u2028b\x85c"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Òc.\nAquò èra vertat.\n".encode().decode("cp1252").replace("Ã’", "Ò").encode(), "line 2: “Ã²” is mojibake"),
        ("òc\n".encode() * BLOCK_SIZE + b"\xf2c\n", f"line {BLOCK_SIZE + 1}: .* not UTF-8"),
        (b"one\ntwo\0\n", "line 2: there is a control character"),
        (b"%PDF-1.7\n", "Save it as plain text, CSV or XLSX"),
        (b"<?xml version='1.0'?><recipe/>", "it has XML or HTML tags"),
        (b"", "the file is empty"),
        (b"\n \n", "no sentence was found"),
    ],
    ids=range(7),
)
def test_unreadable_file_is_rejected_with_name_and_cause(content, message):
    with pytest.raises(UserError, match=rf"^notes\.txt.*{message}"):
        read_content(content, "notes.txt")


def test_missing_file_is_rejected(tmp_path):
    with pytest.raises(UserError, match=r"gone\.txt: the file cannot be read"):
        list(formats.read_documents(tmp_path / "gone.txt"))


def test_unwritable_format_error_lists_writable_formats():
    with pytest.raises(UserError, match=r"Choose one of: .*conllu"):
        formats.write_documents("tmx", [])


def test_documents_are_streamed(tmp_path):
    document = "# newdoc\n1\tòc" + "\t_" * 8 + "\n\n"
    documents = formats.read_documents(write_file(tmp_path, document * BLOCK_SIZE + "damaged\n"))
    assert next(documents).sentences[0].forms == ["òc"]


def test_long_document_is_read_in_parts():
    input_file, documents = read_content("Un dos .\nTres quatre .\nCinc .\nSièis .\n", max_document_tokens=3)
    assert [(document.name, len(document.sentences)) for document in documents] == [
        ("file", 1),
        ("file", 1),
        ("file", 2),
    ]
    assert input_file.warnings == ["file.txt: read a very long document in parts."]
