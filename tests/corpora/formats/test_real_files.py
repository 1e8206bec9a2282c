"""The edge cases and real corpora of the `shared` fixture's directory."""

import csv
import difflib
import zipfile

import pytest

from corpora import formats
from corpora.exceptions import UserError
from corpora.formats import parallel
from tests.support.format_io import format_tagged_words, read_content, serialize_documents


def read_file_sentences(path, **options):
    return [sentence for document in formats.read_documents(path, **options) for sentence in document.sentences]


def test_encoding_variants_export_identical_bytes(shared):
    paths = [shared / "cases/clean.conllu", *(shared / "cases").glob("same-*.conllu")]
    assert len(paths) == 8
    assert {serialize_documents("conllu", formats.read_documents(path)) for path in paths} == {paths[0].read_bytes()}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("refuse-short-line.conllu", "line 5: this line has 3 columns"),
        ("refuse-range-backwards.conllu", "line 6: the range 5-4"),
        ("refuse-moses-one-based.txt", "line 1: .* out of range.* 1-based"),
        ("refuse-moses-line-missing.txt", "2 lines for 3 sentences"),
    ],
)
def test_malformed_cases_are_rejected(shared, name, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_file_sentences(shared / "cases" / name)


@pytest.mark.parametrize(
    ("name", "lang", "lengths"),
    [
        ("quotes.tsv", "", [7, 3]),
        ("spreadsheet.csv", "", [4, 2]),
        ("semcor-quirks.sgml", "", [10]),
        ("moses.output.txt", "", [6, 1, 4]),
        ("bengali.txt", "bn", [5, 4]),
        ("elisions.oc.txt", "oc", [8, 6]),
    ],
)
def test_edge_cases_have_expected_sentence_lengths(shared, name, lang, lengths):
    assert [len(sentence.tokens) for sentence in read_file_sentences(shared / "cases" / name, lang=lang)] == lengths


def test_every_treebank_is_written_back_byte_for_byte(shared):
    paths = [*shared.glob("data/**/*.conllu"), shared / "cases/keep-everything.conllu"]
    assert len(paths) > 12
    for path in paths:
        is_identical = serialize_documents("conllu", formats.read_documents(path)) == path.read_bytes()
        assert is_identical, path.name


@pytest.mark.parametrize(("layer", "value"), [("tag", "X"), ("gloss", "or"), ("sense", "14638799-n")])
def test_one_correction_changes_one_line(shared, layer, value):
    path = shared / "data/treebanks/UD_Occitan-TTB/oc_ttb-ud-dev.conllu"
    [document] = formats.read_documents(path)
    tokens = document.sentences[3].tokens
    tokens[1] = tokens[1].replace_value(layer, value)
    corrected_lines = serialize_documents("conllu", [document]).split(b"\n")
    [(*_, start, end)] = [
        change
        for change in difflib.SequenceMatcher(None, path.read_bytes().split(b"\n"), corrected_lines).get_opcodes()
        if change[0] != "equal"
    ]
    assert end - start == 1
    assert value.encode() in corrected_lines[start]


@pytest.mark.parametrize(
    ("name", "sentence_count", "token_count", "sense_count"),
    [
        ("treebanks/NOAH/test_GSW_UPOS.txt", 7320, 113_565, 0),
        ("alsatian/references.csv", 102, 1468, 0),
        ("senses/english/semeval2007/semeval2007.data.xml", 135, 3201, 455),
        ("senses/french/semeval2013-fr-dev.data.xml", 90, 3065, 448),
        ("senses/semeval2013-trial/data/multilingual-all-words.fr.xml", 36, 994, 195),
        ("senses/ufsac/semeval2007task17.ar.xml", 126, 3012, 380),
        ("alignment/hansards-en-fr.src-tgt", 147, 2436, 0),
    ],
)
def test_real_corpus_has_expected_counts(shared, name, sentence_count, token_count, sense_count):
    sentences = read_file_sentences(shared / "data" / name)
    tokens = [token for sentence in sentences for token in sentence.tokens]
    assert len(sentences) == sentence_count
    assert len(tokens) == token_count
    assert sum(bool(token.sense or token.sense_keys) for token in tokens) == sense_count


@pytest.mark.parametrize(
    ("name", "pair_count"),
    [
        ("tico19/all.en-bn.tmx", 3071),
        ("ntrex/newstest2019-ref.fra.txt", 1997),
        ("tatoeba-bn/ben.txt", 4350),
        ("wikipedia-bn/dict.bn-en.bn", 6011),
    ],
)
def test_real_parallel_text_has_expected_pair_count(shared, name, pair_count):
    assert len(list(parallel.read_sentence_pairs(shared / "data/parallel" / name))) == pair_count


@pytest.mark.parametrize(
    ("text", "row_count"), [("Hoflieferant_p53", 231), ("recettes", 362), ("wikipedia1", 396), ("wikipedia2", 503)]
)
def test_every_row_of_alsatian_spreadsheets_is_read(shared, text, row_count):
    sentences = read_file_sentences(shared / f"data/alsatian/{text}_adjudication-UTF-8.csv")
    tokens = [token for sentence in sentences for token in sentence.tokens]
    assert len(tokens) == row_count
    assert all(token.upos and token.lemma for token in tokens)
    with (shared / "data/alsatian/references.csv").open(encoding="utf-8") as file:
        forms = [row["value"] for row in csv.DictReader(file, delimiter=";") if row["corpus_name"] == text]
    assert len([token for token in tokens if token.form != ";"]) == len(forms)


def test_semcor_sgml_equals_xml_and_is_written_back_byte_for_byte(shared):
    with (
        zipfile.ZipFile(shared / "data/semcor/semcor3.0-sgml.zip") as sgml,
        zipfile.ZipFile(shared / "data/semcor/semcor-nltk-xml.zip") as xml,
    ):
        content = sgml.read("semcor3.0/brown1/tagfiles/br-a01")
        documents = read_content(content)[1]
        assert read_content(xml.read("semcor/brown1/tagfiles/br-a01.xml"))[1] == documents
    assert serialize_documents("semcor-sgml", documents, "en") == content
    assert format_tagged_words(documents[0].sentences)[0].startswith("The/DET Fulton_County_Grand_Jury/PROPN said/VERB")


@pytest.mark.parametrize(
    ("name", "lang", "expected"),
    [
        ("tei-choice-in-w.oc.xml", "oc", "loſ/DET/lo gtas/NOUN/gat manjan/VERB/manjar"),
        ("tei-txm.oc.xml", "oc", "gats/NOUN/gat negres/ADJ/negre"),
        ("tei-lb-hyphen.oc.xml", "oc", "Vesi la montanha e la ribièra ."),
        ("tei-msd.oc.xml", "oc", "gats/NOUN/gat negres/ADJ/negre ./PUNCT"),
        ("tei-s-divided.oc.xml", "oc", "Ai/INTJ !/PUNCT Joan/PROPN ven/VERB ./PUNCT"),
        ("tei-oil-pic.xml", "", "Ch' cat i dort ."),
        ("commas.oc.txt", "oc", "Adieu , Pèire , cossí vas uèi ?"),
        ("chunks.en.txt", "en", "The/DET cat/NOUN sleeps/VERB ./PUNCT | It/PRON purrs/VERB ./PUNCT"),
        ("lower-numbered.oc.tsv", "oc", "Lo/DET/lo gat/NOUN/gat dormís/VERB/dormir ./PUNCT/."),
        ("six-columns.fr.conll", "fr", "Le/DET/le chat/NOUN/chat dort/VERB/dormir"),
        ("plural-header.fro.tsv", "", "Li/le rois/roi dort/dormir ./."),
        ("fr-oc-header.tsv", "", "Lo gat dormís prèp de lo fuòc . | Vau a la vila ."),
        ("wide.oc.vert", "oc", "Lo/DET/lo gat/NOUN/gat dormís/VERB/dormir aicí/ADV/aicí ./PUNCT/."),
        ("vrt-xmlid.oc.vrt", "oc", "Lo/DET/lo gat/NOUN/gat ./PUNCT/. | Plòu/VERB/plòure ./PUNCT/."),
        ("lower.oc.conllu", "oc", "Lo/DET/lo gat/NOUN/gat"),
        ("dialects.tmx", "oc-gascon", "Lo gat que dròm ."),
        ("fr-oc.tmx", "", "Lo gat dormís ."),
        ("beside/conte.oc.txt", "oc", "Lo gat dormís . | Plòu ."),
        ("webanno.oc.tsv", "oc", "Lo/DET gat/NOUN dormís/VERB"),
        ("conte.oc.docx", "oc", "Lo gat dormís ."),
        ("conte.oc.odt", "oc", "Lo gat dormís ."),
    ],
)
def test_files_that_were_misread_give_the_expected_words(shared, name, lang, expected):
    sentences = read_file_sentences(shared / "cases/misread" / name, lang=lang)
    texts = [" ".join("/".join(filter(None, [t.form, t.upos, t.lemma])) for t in s.tokens) for s in sentences]
    assert " | ".join(texts) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lefff.fr.mlex", "--format lexicon"),
        ("unimorph.oc.tsv", "--format lexicon"),
        ("first-number-missing.oc.csv", "line 2"),
        ("macroman.gsw.txt", "--encoding mac-roman"),
        ("latin9.pcd.txt", "--encoding iso8859-15"),
        ("cp850.fr.csv", "--encoding cp850"),
        ("mojibake.oc.txt", "line 1: .* is mojibake"),
        ("vislcg.oc.txt", "Constraint Grammar"),
        ("messages.oc.po", "gettext"),
        ("subtitles.oc.srt", "time codes"),
        ("no-declaration.oc.xlf", "XML"),
    ],
)
def test_files_that_were_misread_give_a_question_or_an_error(shared, name, message):
    with pytest.raises(UserError, match=f"(?s){name}.*{message}"):
        read_file_sentences(shared / "cases/misread" / name)
