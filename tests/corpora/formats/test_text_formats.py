"""The line-based formats: vertical, word/TAG, plain text, JSON Lines and word lists."""

import pytest

from corpora import formats
from corpora.core.document import Token
from corpora.exceptions import UserError
from corpora.formats import InputFile, lexicons, tokenized_text
from corpora.formats.wordnet import LexiconEntry
from tests.support.format_io import format_tagged_words, read_content, read_sentences, write_file

TAGGED_FILES = {
    "tabs": ("vertical", "Lo\tDET\ncan\tNOUN\n.\tPUNCT\n\nÒc\tINTJ\n"),
    "spaces": ("vertical", "Lo DET\ncan  noun\n. PUNCT\n\nÒc INTJ\n"),
    "no blank lines": ("vertical", "Lo\tDET\ncan\tNOUN\n.\tPUNCT\nÒc\tINTJ"),
    "a title": ("vertical", "Contes\t\n\nLo\tDET\t\ncan\tNOUN\t\n.\tPUNCT\t\n\t\t\nÒc\tINTJ\t\n"),
    "markup": ("vertical", "<s>\nLo\tDET\ncan\tNOUN\n<g/>\n.\tPUNCT\n</s>\n<s>\nÒc\tINTJ\n</s>\n"),
    "tags first": ("csv", "DET\tLo\nNOUN\tcan\nPUNCT\t.\n\nINTJ\tÒc\n"),
    "slashes": ("slashed", "Lo/DET can/NOUN ./PUNCT\nÒc/INTJ\n"),
    "underscores": ("slashed", "Lo_DET can_NOUN ._PUNCT\n\nÒc_INTJ\n"),
    "lists": (
        "jsonl",
        '{"tokens": ["Lo", "can", "."], "tags": ["DET", "NOUN", "PUNCT"]}\n'
        '{"tokens": [{"form": "O\\u0300c", "upos": "INTJ"}]}',
    ),
}


@pytest.mark.parametrize("variant", TAGGED_FILES)
def test_all_tagged_text_variants_give_same_sentences(variant):
    format, content = TAGGED_FILES[variant]
    input_file, [document] = read_content(content)
    assert (input_file.format, format_tagged_words(document.sentences)) == (
        format,
        ["Lo/DET can/NOUN ./PUNCT", "Òc/INTJ"],
    )


def test_treetagger_tags_and_lemmas_are_read():
    [sentence] = read_sentences("de\tPRP\tde\nl'\tDET:ART\tle\norpail\tNOM\t<unknown>\n.\tSENT\t.\n")
    assert [(token.upos, token.xpos, token.lemma) for token in sentence.tokens[:3]] == [
        ("ADP", "PRP", "de"),
        ("DET", "DET:ART", "le"),
        ("NOUN", "NOM", ""),
    ]


def test_lemma_column_may_precede_tag_column():
    assert read_sentences("Los\tlo\tDET\ncans\tcan\tNOUN\n.\t.\tPUNCT\n")[0].tokens[1] == Token(
        2, "cans", "can", "NOUN"
    )


def test_quotes_and_hashes_are_forms_even_when_quoted():
    assert format_tagged_words(read_sentences('"\tPUNCT\n#\tSYM\n""""\tPUNCT\n')) == ['"/PUNCT #/SYM "/PUNCT']


def test_form_may_contain_slash():
    assert format_tagged_words(read_sentences("1/2/NUM //SYM e\\/o/CCONJ")) == ["1/2/NUM //SYM e/o/CCONJ"]


@pytest.mark.parametrize(
    "text",
    [
        "Òc, plan.\nNon, pas el.\nBenlèu, deman.\n",
        "Adiu\n",
        "e/o tu\n",
        "1 2 3 partètz !\n",
        "Il a\n",
        "Un dos .\nTres quatre .\nCinc sièis .\n",
    ],
)
def test_prose_is_detected_as_plain_text(text):
    assert read_content(text)[0].format == "text"


def test_hard_wrapped_text_is_joined():
    text = (
        "Un vièlh òme cercava d'aur dins lo riu que\ndavala de la montanha cada matin de la prima\namb son can.\n\nFin"
    )
    assert [sentence.text for sentence in read_sentences(text, lang="oc")] == [" ".join(text.split()[:-1]), "Fin"]


def test_sentences_format_reads_each_line_as_one_sentence():
    assert len(read_sentences("Òc. Non.\n", format="sentences")) == 1


def test_jsonl_keeps_unknown_keys_and_tokenizes_text():
    [sentence] = read_sentences('{"id": "a", "year": 1849, "tokens": [{"form": "aur", "head": 0, "ner": "O"}]}')
    assert sentence.comments == ["# sent_id = a", "# year = 1849"]
    assert sentence.tokens == [Token(1, "aur", head="0", misc="ner=O")]
    assert read_sentences('{"text": "L\'aur"}', lang="oc")[0].forms == ["L'", "aur"]


@pytest.mark.parametrize(
    "line", ['{"tokens": ["a"], "tags": []}', '{"tokens": ["a\\tb"]}', '{"tokens": [{"form": "a", "sense": "x"}]}', "{"]
)
def test_invalid_jsonl_line_is_rejected_with_line_number(line):
    with pytest.raises(UserError, match="line 2: "):
        read_content('{"tokens": ["a"]}\n' + line)


def test_token_forms_are_split_at_underscores_and_spaces():
    tokens = [Token(1, "interest_rate"), Token(5, "_"), Token(3, "10\u00a0000")]
    assert tokenized_text.split_token_forms(tokens) == (["interest", "rate", "_", "10", "000"], [1, 1, 5, 3, 3])


def test_sorted_tagged_list_is_detected_as_lexicon(tmp_path):
    input_file = InputFile(write_file(tmp_path, "forme;catégorie;lemme\naur;NOUN\ncans;NOUN;can\nlo;DET\nlo;PRON\n"))
    assert formats.detect_format(input_file) == "lexicon"
    assert list(lexicons.read_tag_entries(input_file))[:2] == [
        LexiconEntry("aur", "NOUN"),
        LexiconEntry("cans", "NOUN", "can"),
    ]


def test_word_pairs_are_distinguished_from_tagged_words(tmp_path):
    input_file = InputFile(write_file(tmp_path, "# gsw to de\nHüs\tHaus\n\nnìt\tnicht\t\n"))
    assert formats.detect_format(input_file) == "word-pairs"
    assert list(lexicons.read_word_pairs(input_file)) == [("Hüs", "Haus"), ("nìt", "nicht")]


def test_lemma_may_follow_tag_in_word_tag_text():
    assert read_sentences("Los/DET/lo cans/NOUN/can")[0].tokens[1] == Token(2, "cans", "can", "NOUN")


def test_jsonl_text_record_keeps_unknown_keys():
    assert read_sentences('{"id": "a", "year": 1849, "text": "Aur."}')[0].comments == ["# sent_id = a", "# year = 1849"]


def test_only_unambiguous_contractions_become_multiwords():
    [sentence] = read_sentences("Del deu al (dels).", lang="oc")
    assert sentence.forms == ["De", "lo", "deu", "a", "lo", "(", "de", "los", ")", "."]
    assert sentence.text == "Del deu al (dels)."
