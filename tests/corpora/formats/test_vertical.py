"""Vertical files with structural elements and any number of columns."""

import pytest

from corpora.core.document import Token
from tests.support.format_io import read_content, read_sentences


def test_structure_becomes_documents_comments_and_spacing():
    content = (
        "<?xml version='1.0'?>\n<text id='debate' year='1999'>\n<speech who=\"Ana\">\n<s xml:id=\"a.1\">\n"
        '<name type="PER">\nJoan\tJoan\tJoan\tPROPN\t_\tt1\n</name>\n&amp;\t&amp;\t&amp;\tCCONJ\t_\tt2\n'
        "Elas\tElas\tel\tPRON\tNumber=Plur\tt3\n<g/>\n.\t.\t.\tPUNCT\t_\tt4\n</s>\n</speech>\n</text>\n"
    )
    _input_file, [document] = read_content(content)
    [sentence] = document.sentences
    assert (document.name, document.metadata, sentence.text) == ("debate", {"year": "1999"}, "Joan & Elas.")
    assert sentence.comments[:2] == ["# speech_who = Ana", "# sent_id = a.1"]
    misc = "Column2=Elas|Column6=t3|SpaceAfter=No"
    assert sentence.tokens[2] == Token(3, "Elas", "el", "PRON", feats="Number=Plur", misc=misc)


def test_a_vrt_comment_names_the_columns():
    content = "<!-- #vrt positional-attributes: lemma word pos -->\n<sentence>\nèsser\tSoi\tAUX\n</sentence>\n"
    assert read_sentences(content)[0].tokens == [Token(1, "Soi", "èsser", "AUX")]


def test_treetagger_s_lemma_for_numbers_is_the_form():
    assert read_sentences("En\tPRP\ten\n1849\tNUM\t@card@\n.\tSENT\t.\n")[0].tokens[1].lemma == "1849"


def test_a_blank_line_after_every_token_divides_nothing():
    sentences = read_sentences("Òc\tINTJ\n\n.\tPUNCT\n\nVen\tVERB\n\n!\tPUNCT\n")
    assert [sentence.forms for sentence in sentences] == [["Òc", "."], ["Ven", "!"]]


def test_one_slashed_word_a_line_is_not_one_sentence_a_line():
    sentences = read_sentences("Òc/INTJ\n./PUNCT\n\nVen/VERB\n!/PUNCT\n")
    assert [sentence.forms for sentence in sentences] == [["Òc", "."], ["Ven", "!"]]


@pytest.mark.parametrize(
    "content",
    [
        "Los\tlo-d\tDET\ncans\tcan-n\tNOUN\n.\t.-x\tPUNCT\n",
        "Los/lo/DET cans/can/NOUN ././PUNCT\n",
        "1.1\tLos\tlo\tDET\n1.2\tcans\tcan\tNOUN\n1.3\t.\t.\tPUNCT\n",
        "Los lo B-NP\ncans can I-NP\n. . O\n",
    ],
)
def test_forms_and_lemmas_are_found_in_other_tools_layouts(content):
    [sentence] = read_sentences(content)
    assert [(token.form, token.lemma) for token in sentence.tokens] == [("Los", "lo"), ("cans", "can"), (".", ".")]
