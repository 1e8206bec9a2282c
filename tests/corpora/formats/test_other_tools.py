"""The files of other tools: INCEpTION's WebAnno TSV, word processors' documents, and WN-LMF."""

import io

import odfdo
import pytest

from corpora.core.document import Token
from corpora.exceptions import UserError
from corpora.formats.wordnet_writers import WordnetMetadata, WordnetSense, write_lmf
from tests.support.format_io import read_sentences
from tests.support.import_export import DOG, import_content, make_zip

WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=dkpro.morph.MorphologicalFeatures|gender|number|value
#T_SP=dkpro.pos.POS|PosValue|coarseValue
#T_SP=dkpro.ner.NamedEntity|identifier|value
#T_SP=dkpro.Lemma|value
#T_RL=dkpro.Dependency|DependencyType|flavor|BT_dkpro.pos.POS


#Sentence.id=a1
#Text=Tolosa dormís_
1-1\t0-6\tTolosa\tFem\tSing\t*\tNp\tPROPN\t*\tLOC\tTolosa\tnsubj\tbasic\t1-2\t
1-2\t7-13\tdormís\t*\t*\tMood=Ind\\|Person=3\tVERB\t*\t_\t_\tdormir\troot\tbasic\t1-2\t
1-2.1\t7-11\tdorm\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t
1-3\t13-14\t\\_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t_\t
"""


def test_webanno_layers_are_read_into_their_columns_or_misc():
    [sentence] = read_sentences(WEBANNO)
    assert sentence.comments == ["# sent_id = a1"]
    assert sentence.tokens == [
        Token(1, "Tolosa", "Tolosa", "PROPN", "Np", "Gender=Fem|Number=Sing", "2", "nsubj", misc="NamedEntity=LOC"),
        Token(2, "dormís", "dormir", "VERB", "", "Mood=Ind|Person=3", "0", "root", misc="SpaceAfter=No"),
        Token(3, "_"),
    ]


def test_the_body_of_a_docx_is_read_without_deleted_text_or_page_headers():
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = "<w:p><w:t>La luna</w:t></w:p><w:p><w:t>Bri</w:t><w:delText>y</w:delText><w:t>lha.</w:t></w:p>"
    members = {"word/document.xml": f"<w:document {namespace}>{body}</w:document>", "word/header1.xml": "<a>1</a>"}
    assert [sentence.text for sentence in read_sentences(make_zip(members))] == ["La luna", "Brilha."]
    with pytest.raises(UserError, match=r"file\.txt: the document cannot be read"):
        read_sentences(make_zip({"word/document.xml": "<w:document"}))


def test_an_odt_is_read_without_footnotes_or_the_addresses_of_links():
    document = odfdo.Document("text")
    document.body.clear()
    paragraph = odfdo.Paragraph("Brilha sus ")
    paragraph.append(odfdo.Link("https://example.org", text="Tolosa"))
    paragraph.insert_note(after="Brilha", note_id="a", citation="1", body="Una nòta.")
    document.body.extend([odfdo.Header(1, "La luna"), paragraph])
    file = io.BytesIO()
    document.save(file)
    assert [sentence.text for sentence in read_sentences(file.getvalue())] == ["La luna", "Brilha sus Tolosa"]


@pytest.mark.django_db
def test_an_exported_wn_lmf_file_is_imported_as_lemmas_linked_to_wordnet():
    senses = [WordnetSense("gos", DOG, "n", 2), WordnetSense("batèa", "new:a gold pan", "n", 1)]
    content = "".join(write_lmf(WordnetMetadata("oc", "Mots", "CC0", "1"), senses, {}))
    report = import_content(content, "mots.xml", language="")
    [lexicon] = report.lexicons
    assert (lexicon.kind, lexicon.name, lexicon.language, lexicon.licence) == ("omw", "Mots", "oc", "CC0")
    assert list(lexicon.entries.values_list("word", "value")) == [("gos", DOG)]
    assert "skipped a sense whose synset has no WordNet 3.0 id" in str(report)
