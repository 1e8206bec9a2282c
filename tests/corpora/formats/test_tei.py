"""TEI: the same rules inside and outside `<w>`, the annotations of words, and the structure as metadata."""

import pytest

from corpora.core.document import Multiword, Token
from tests.support.format_io import read_content, read_sentences, serialize_documents

PLAY = """<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:lang="fr"><teiHeader><fileDesc>
<titleStmt><title>E Stìck</title><author><forename>Anna</forename> <surname>Meyer</surname></author></titleStmt>
<publicationStmt><date>2021</date><availability><licence target="https://example.org/by"/></availability>
</publicationStmt><sourceDesc><bibl><date when="1911"/></bibl></sourceDesc></fileDesc></teiHeader>
<text><body xml:lang="gsw"><div type="act" n="2"><div type="scene"><stage>Er kùmmt.</stage>
<sp who="#h"><speaker>Hàns.</speaker><l>Ìch <hi>sue</hi>ch</l><l>Gold, <foreign xml:lang="fr">voyons</foreign>!</l></sp>
</div></div></body></text></TEI>"""


def read_body(body):
    return read_sentences(f'<TEI xmlns:txm="urn:txm"><text xml:lang="oc"><body>{body}</body></text></TEI>')


@pytest.mark.parametrize("template", ["<p>La {} brilha</p>", "<s><w>La</w> <w>{}</w> <w>brilha</w></s>"])
@pytest.mark.parametrize(
    ("markup", "form", "normalized_form"),
    [
        ("l<choice><orig>v</orig><reg>u</reg></choice>na", "lvna", "luna"),
        ("<choice><corr>luna</corr><sic>lnua</sic></choice>", "lnua", "luna"),
        ("<choice><abbr>lna</abbr><expan>l<ex>u</ex>na</expan></choice>", "lna", "luna"),
        ("lun<choice><sic/><corr>a</corr></choice>", "lun", "luna"),
        ("lu<subst><del>m</del><add>n</add></subst>a<note>tacat</note>", "luna", ""),
        ('lu- \n<pb/><fw>12</fw><lb break="no"/> na', "luna", ""),
        ('lu\n<lb break="no"/>na', "luna", ""),
        ("lu-\n<lb/>na", "luna", ""),
    ],
)
def test_a_word_is_read_alike_inside_and_outside_w(template, markup, form, normalized_form):
    [sentence] = read_body(template.format(markup))
    assert (sentence.text, sentence.tokens[1].get_value("correct_form")) == (f"La {form} brilha", normalized_form)


@pytest.mark.parametrize(
    "word",
    [
        '<w lemma="luna" msd="UPosTag=NOUN|Number=Plur">lunas</w>',
        '<w lemma="luna" pos="noun" msd="Number=Plur">lunas</w>',
        '<w msd="Number=Plur"><txm:form>lunas</txm:form> <txm:ana type="#ocpos">NOUN</txm:ana>'
        '<txm:ana type="#oclemma">luna</txm:ana></w>',
    ],
)
def test_annotations_are_read_from_attributes_or_from_txm_s_elements(word):
    assert read_body(f"<s>{word}</s>")[0].tokens == [Token(1, "lunas", "luna", "NOUN", feats="Number=Plur")]


def test_nested_words_are_a_multiword():
    [_first, sentence] = read_body(
        '<p><w>Òc</w><pc>.</pc> <w>Ven</w> <w join="right">pel<w norm="per"/><w norm="lo"/></w> <pc>!</pc></p>'
    )
    assert (sentence.forms, sentence.multiwords) == (
        ["Ven", "per", "lo", "!"],
        [Multiword(2, 3, "pel", "SpaceAfter=No")],
    )


def test_an_s_element_is_one_sentence():
    [sentence] = read_body('<s xml:id="a1">Ai ! Ven.</s>')
    assert (sentence.text, sentence.comments) == ("Ai ! Ven.", ["# sent_id = a1"])


def test_the_header_and_the_structure_become_metadata():
    input_file, [document] = read_content(PLAY)
    stage, speech = document.sentences
    expected = {"title": "E Stìck", "author": "Anna Meyer", "date": "1911", "licence": "https://example.org/by"}
    assert (document.metadata, input_file.lang) == (expected | {"language": "gsw"}, "gsw")
    assert stage.comments == ["# division = act 2 / scene 1", "# stage_direction = yes"]
    assert (speech.text, speech.get_comment("speaker")) == ("Ìch suech Gold, voyons!", "Hàns")
    assert [token.form for token in speech.tokens if token.lang == "fr"] == ["voyons"]


def test_an_export_is_plain_tei_to_a_reader_that_ignores_orpail_s_attributes():
    _input_file, [document] = read_content(PLAY)
    content = serialize_documents("tei", [document], "gsw").replace(b"orpail:name", b"n")
    _input_file, [result] = read_content(content)
    assert result.metadata == document.metadata
    assert [(s.text, s.comments) for s in result.sentences] == [(s.text, s.comments) for s in document.sentences]


def test_a_colaf_language_code_is_converted():
    assert read_content('<TEI><text xml:lang="met-oil-pic"><p>Ch\'vint</p></text></TEI>')[0].lang == "pcd"
