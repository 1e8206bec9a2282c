"""The XML formats: SemCor, the WSD tasks' XML, UFSAC and TEI."""

import pytest

from corpora.core.document import Document, Sentence, Token
from corpora.core.misc import get_misc_value
from corpora.exceptions import UserError
from tests.support.format_io import format_tagged_words, read_content, read_sentences, serialize_documents

SGML = """<contextfile concordance=brown>
<context filename=zz-01 paras=yes>
<p pnum=1>
<s snum=1>
<wf cmd=done rdf=group pos=NNP lemma=group wnsn=1 lexsn=1:03:00:: pn=group>Pan_and_Sieve</wf>
<wf cmd=done pos=VBZ ot=notag>has</wf>
<wf cmd=done pos=VB lemma=find wnsn=1;3 lexsn=2:40:02::;2:40:00::>found</wf>
<wf cmd=tag pos=NN>gold</wf>
<punc>.</punc>
</s>
</p>
</context>
</contextfile>
"""
WSD = """<corpus lang="fr"><text id="d1" source="tale"><sentence id="d1.s1">
<wf lemma="de" pos="PRP">De</wf><instance id="d1.s1.t1" lemma="or" pos="NOM">l'or</instance>
</sentence></text></corpus>"""


def test_semcor_tokens_have_tags_sense_keys_and_extra_attributes():
    [sentence] = read_sentences(SGML)
    assert format_tagged_words([sentence]) == ["Pan_and_Sieve/PROPN has/AUX found/VERB gold/NOUN ./PUNCT"]
    name, _, verb, *_ = sentence.tokens
    assert name.is_name
    assert (verb.xpos, verb.sense_keys) == ("VB", "find%2:40:02::;find%2:40:00::")


def test_semcor_sgml_is_written_back_unchanged():
    assert serialize_documents("semcor-sgml", read_content(SGML)[1], "en").decode() == SGML


def test_unescaped_ampersand_is_text_in_semcor():
    assert read_sentences(SGML.replace("_and_", "_&_"))[0].forms[0] == "Pan_&_Sieve"


@pytest.mark.parametrize("format", ["semcor", "semcor-sgml", "wsd-xml", "wsd-keys", "ufsac", "conllu"])
def test_non_english_sense_is_exported_as_synset_id(format):
    token = Token(1, "or", lemma="or", upos="NOUN", sense="14638799-n")
    text = serialize_documents(format, [Document("a", [Sentence([token])])], "fr").decode()
    assert "14638799-n" in text
    assert not any(key_syntax in text for key_syntax in ("%", "lexsn", "wn30_key"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">gold</wf>", ">gold", "line 8: .* is not a whole word"),
        ("<punc>.</punc>", "stray", "line 9: “stray” is not a whole word"),
        ("</s>", "", "line 12: an <s> or </s> is missing"),
        ("</context>\n</contextfile>", "", "the file ends in the middle of a document"),
    ],
)
def test_malformed_semcor_is_rejected_with_line_number(old, new, message):
    with pytest.raises(UserError, match=message):
        read_content(SGML.replace(old, new))


@pytest.mark.parametrize(
    ("name", "line", "sense", "keys"),
    [
        ("a.gold.key.txt", "d1.s1.t1 14638799-n", "14638799-n", ""),
        ("a.gold.key.txt", "d1.s1.t1 wn:14638799n gold%1:27:00::", "14638799-n", "gold%1:27:00::"),
        ("keys-bn.fr", "d1 d1.s1.t1 bn:00007123n/0.5 !! lemma=or#n", "", "bn:00007123n"),
    ],
)
def test_wsd_instances_get_senses_from_key_file(name, line, sense, keys):
    input_file, [document] = read_content(WSD, "a.data.xml", {name: line})
    token = document.sentences[0].tokens[1]
    assert (token.sense, token.sense_keys, get_misc_value(token.misc, "Instance")) == (sense, keys, "d1.s1.t1")
    assert (input_file.lang, document.metadata) == ("fr", {"source": "tale"})
    assert format_tagged_words(document.sentences) == ["De/ADP l'or/NOUN"]


def test_missing_key_file_warns_and_unrelated_key_file_is_rejected():
    assert "no key file" in read_content(WSD, "a.data.xml")[0].warnings[0]
    with pytest.raises(UserError, match="names none of its instances"):
        read_content(WSD, "a.data.xml", {"a.gold.key.txt": "d9.s9.t9 14638799-n"})


def test_instance_ids_are_kept_and_unique():
    documents = read_content(WSD, "a.data.xml", {"a.gold.key.txt": "d1.s1.t1 14638799-n"})[1]
    keys = serialize_documents("wsd-keys", documents * 2).decode()
    assert keys == "d1.s1.t1 14638799-n\nd000.s001.t000 14638799-n\n"


def test_ufsac_keeps_keys_of_other_wordnet_versions_in_misc():
    word = '<word surface_form="gold" pos="NN" wn21_key="old%1:00:00::" wn30_key="gold%1:27:00::"/>'
    [sentence] = read_sentences(
        f"<corpus><document><paragraph><sentence>{word}</sentence></paragraph></document></corpus>"
    )
    assert sentence.tokens == [
        Token(1, "gold", "", "NOUN", "NN", misc="wn21_key=old%1:00:00::", sense_keys="gold%1:27:00::")
    ]


@pytest.mark.parametrize("content", [WSD, SGML, "<TEI><text><p>l'or</p></text></TEI>"])
def test_entity_declarations_are_rejected(content):
    with pytest.raises(UserError, match="line 2: the file declares entities"):
        read_content('<!DOCTYPE corpus [\n<!ENTITY more "more">]>' + content.replace("or<", "&more;<"))


def test_malformed_xml_is_rejected_with_line_number():
    with pytest.raises(UserError, match="line 2: the XML is malformed"):
        read_content(WSD.replace("</wf>", "").replace("</instance>", "</wf>"))


def test_declared_xml_encoding_is_ignored():
    content = '<?xml version="1.0" encoding="UTF-8"?>' + WSD.replace("De", "Dè")
    expected = read_sentences(content)
    assert read_sentences(content.encode("utf-16")) == expected
    assert read_sentences(content.encode("cp1252"), encoding="cp1252") == expected


def test_semcor_declares_its_language():
    input_file, documents = read_content(SGML)
    assert (input_file.lang, read_content(serialize_documents("semcor", documents, "fr"))[0].lang) == ("en", "fr")


def test_keys_of_second_inventory_are_kept_in_misc():
    keys = {"keys-wn.fr": "d1 d1.s1.t1 gold%1:27:00::", "keys-bn.fr": "d1 d1.s1.t1 bn:00007123n"}
    token = read_sentences(WSD, "a.xml", keys)[0].tokens[1]
    assert (token.sense_keys, get_misc_value(token.misc, "OtherKeys")) == ("gold%1:27:00::", "bn:00007123n")


def test_key_file_has_no_comment_for_suggested_sense():
    token = Token(1, "or", sense="14638799-n", confidence={"sense": 0.4})
    assert serialize_documents("wsd-keys", [Document("a", [Sentence([token])])]) == b"d000.s000.t000 14638799-n\n"
