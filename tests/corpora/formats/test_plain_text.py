"""Plain text: wrapped lines, verse, and text without line breaks."""

import tracemalloc

import pytest

from corpora import formats
from corpora.formats.input_file import BLOCK_SIZE
from tests.support.format_io import read_content, read_sentences, write_file

VERSE = (
    "La luna se lèva sul pòrt\nLo vent s'endormís dins l'òrt\nLos aucèls son muts, e la mar\nBrèça la nau. Es tard.\n"
)


def read_texts(content, **options):
    return [sentence.text for sentence in read_sentences(content, lang="oc", **options)]


def test_each_paragraph_is_unwrapped_at_its_own_width_and_before_a_capital():
    narrow = "La barca davala lo riu\nper anar fins a\nBordèu, puèi torna."
    wide = "Los pescaires la veson passar cada matin davant lo molin vièlh de\nMoissac."
    assert read_texts(f"Lo viatge\n\n{narrow}\n\n{wide}\n") == [
        "Lo viatge",
        *(text.replace("\n", " ") for text in (narrow, wide)),
    ]


def test_a_hyphen_at_a_wrap_is_removed_and_reported_unless_it_belongs_to_the_word():
    text = "La barca davala la ribi-\nèra e lo patron ditz dona-\nme lo rem davant Sant-\nGèli, puèi torna.\n"
    input_file, [document] = read_content(text, lang="oc")
    assert (
        document.sentences[0].text
        == "La barca davala la ribièra e lo patron ditz dona-me lo rem davant Sant-Gèli, puèi torna."
    )
    assert "file.txt, line 1: removed a hyphen at the end of a line, to rejoin a word." in input_file.warnings


@pytest.mark.parametrize(("format", "sentence_count"), [("", 5), ("verse", 5), ("sentences", 4), ("paragraphs", 2)])
def test_the_format_says_what_a_line_end_means(format, sentence_count):
    assert len(read_texts(VERSE, format=format)) == sentence_count


def test_verse_is_never_joined_even_if_it_looks_wrapped():
    assert (len(read_texts(VERSE.lower())), len(read_texts(VERSE.lower(), format="verse"))) == (1, 4)


def test_a_line_longer_than_a_block_gives_the_same_sentences():
    sentences = ['"Ven aicí. Es tard."', "M. Roy l'ausís pas.", "Dormís."]
    expected = read_texts(" ".join(sentences), format="text")
    repeat_count = 3 * BLOCK_SIZE // len(" ".join(sentences))
    assert read_texts(" ".join(sentences * repeat_count)) == expected * repeat_count


def test_text_without_line_breaks_is_streamed(tmp_path):
    input_file = formats.InputFile(
        write_file(tmp_path, "Extraordinariament incomprensible. " * 600_000), format="text", max_document_tokens=100
    )
    assert read_texts("Òc.")
    tracemalloc.start()
    try:
        next(formats.read_input_file(input_file))
        assert tracemalloc.get_traced_memory()[1] < input_file.path.stat().st_size / 2
    finally:
        tracemalloc.stop()
