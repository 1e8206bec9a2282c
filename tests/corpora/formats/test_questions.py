"""Files that have no clear reading: the error names each possible one, and its option selects it."""

import pytest

from corpora import formats
from corpora.exceptions import UserError
from corpora.formats.readings import AmbiguousInputError
from tests.support.format_io import read_content, read_sentences, write_file

MARKUP_FILES = {
    "time codes": "WEBVTT\n\n00:01.000 --> 00:03.000\nLa luna brilha\nsus lo camin.\n",
    "tagger's analyses": "^La/lo<det><f>$ ^luna/luna<n><f>$\n",
    "gettext": 'msgid "Moon"\nmsgstr "Luna"\n',
    "XML or HTML": "<div>\n<p>La luna brilha.</p>\n</div>\n",
    "backslash": "\\ref 1\n\\tx La luna brilha\n\\ft The moon shines\n",
    "bracketed tree": "(S (NP (DET La) (NOUN luna)) (VERB brilha))\n",
    "CHAT": "@Begin\n*CHI:\tla luna brilha .\n%com:\tshe points at it .\n@End\n",
    "wiki": "== Luna ==\nLa [[luna]] brilha.\n",
    "keys and values": "menu.open = Dobrir lo fichièr\nmenu.close = Tampar\n",
}


def get_arguments(content, **options):
    """Return the command-line arguments that the question about `content` offers."""
    with pytest.raises(AmbiguousInputError) as error:
        read_content(content, **options)
    assert all(reading.argument in str(error.value) for reading in error.value.readings)
    return [reading.argument for reading in error.value.readings]


@pytest.mark.parametrize("cause", MARKUP_FILES)
def test_markup_is_not_tokenized_unless_the_user_says_that_it_is_text(cause):
    with pytest.raises(AmbiguousInputError, match=rf"(?s)^file\.txt, line \d: .*{cause}.*--format text"):
        read_content(MARKUP_FILES[cause])
    assert read_sentences(MARKUP_FILES[cause], format="text")


def test_prose_with_a_stray_tag_is_read_and_reported():
    input_file, _documents = read_content("La luna brilha sus lo camin.\n" * 40 + "Un vèrs<br>\n")
    assert input_file.warnings == ["file.txt: read some XML or HTML tags as text."]


def test_columns_after_prose_are_not_tokenized():
    assert "--format text" in get_arguments("La luna brilha sus lo camin.\n" * 12 + "La\tDET\nluna\tNOUN\n.\tPUNCT\n")


def test_a_short_tagged_list_is_a_question_unless_a_corpus_is_expected(tmp_path):
    input_file = formats.InputFile(write_file(tmp_path, "luna\tNOUN\nbrilha\tVERB\n"))
    with pytest.raises(AmbiguousInputError, match=r"(?s)--format lexicon.*--format vertical"):
        formats.choose_format(input_file, allows_word_list=True)
    assert formats.choose_format(input_file) == "vertical"


def test_words_unlike_the_forms_are_not_taken_for_lemmas():
    content = "Lo\tDET\tthe\ncan\tNOUN\tdog\njaupa\tVERB\tbarks\n.\tPUNCT\t.\n"
    assert get_arguments(content) == ["--columns form,tag,lemma", "--columns form,tag,other"]
    assert read_sentences(content, columns=["form", "tag", "gloss"])[0].tokens[1].gloss == "dog"


def test_lemmas_before_forms_are_not_swapped():
    content = "lo\tLos\tDET\ncan\tcans\tNOUN\nveire\tveson\tVERB\nlo\tla\tDET\n.\t.\tPUNCT\n"
    assert "--columns lemma,form,tag" in get_arguments(content)


@pytest.mark.parametrize("codec", ["mac-roman", "cp850", "iso8859-15", "cp1250", "koi8-r"])
def test_another_8_bit_encoding_is_a_question_that_the_option_answers(codec):
    texts = {"iso8859-15": "Sa sœur a payé 5 € un œuf.", "cp1250": "Kočka spí, a pes štěká.", "koi8-r": "Кошка спит."}
    text = texts.get(codec, "Le bébé a déjà goûté à la crème brûlée.")
    assert f"--encoding {codec}" in get_arguments(text.encode(codec))
    assert read_sentences(text.encode(codec), encoding=codec)[0].text == text


def test_a_line_in_utf_8_among_others_is_rejected():
    with pytest.raises(UserError, match="line 2: this line is in UTF-8, but others are not"):
        read_content("aquò\n".encode("cp1252") + "aquí\n".encode(), encoding="cp1252")


def test_mojibake_is_kept_only_if_it_is_rare_or_the_encoding_is_given():
    garbled = "Es vertadièr.\n".encode().decode("mac-roman")
    with pytest.raises(UserError, match="line 1: “√®” is mojibake"):
        read_content(garbled)
    assert "line 1: kept characters" in read_content(garbled, encoding="utf-8")[0].warnings[0]
    assert "line 61: kept characters" in read_content("Aquò es vertat.\n" * 60 + garbled)[0].warnings[0]


def test_a_file_with_two_regional_languages_asks_which_is_the_corpus_s():
    content = "oc\tpcd\nLo can jaupa.\tCh'tchien il aboée.\n"
    assert get_arguments(content) == ["--lang oc", "--lang pcd"]
    assert read_sentences(content, lang="oc")[0].text == "Lo can jaupa."
