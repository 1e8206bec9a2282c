"""Parallel text, word alignments and files of translations."""

import pytest

from corpora.core.document import Sentence
from corpora.exceptions import UserError
from corpora.formats import InputFile, parallel
from corpora.formats.parallel import FileTranslation
from tests.support.format_io import read_content, read_sentences, write_file

PAIRS = [("The river is cold.", "La rivière est froide."), ('"Gold!" he cried, at last.', "« De l'or ! »")]
TMX = """<tmx><body><tu><tuv xml:lang="fr-FR"><seg>La <bpt>{b}</bpt>rivière est froide.</seg></tuv>
<tuv xml:lang="EN-GB"><seg>The river is cold.</seg></tuv></tu><tu><tuv xml:lang="en"><seg>Alone.</seg></tuv></tu>
<tu><tuv lang="en"><seg>"Gold!" he cried, at last.</seg></tuv><tuv lang="fr"><seg>« De l'or ! »</seg></tuv></tu>
</body></tmx>"""
QUOTED_PAIRS = [['"' + text.replace('"', '""') + '"' for text in pair] for pair in PAIRS]
PARALLEL_FILES = {
    "tabs": "".join(f"{source}\t{target}\tCC0\n" for source, target in PAIRS),
    "a title and a header": "My pairs\n\nfr\ten\n" + "".join(f"{target}\t{source}\n" for source, target in PAIRS),
    "ids": "".join(f"1\t{source}\t2\t{target}\n" for source, target in PAIRS),
    "quoted": "".join("\t".join(pair) + "\n" for pair in QUOTED_PAIRS),
    "commas": "English,French\n" + "".join(",".join(pair) + "\n" for pair in QUOTED_PAIRS),
    "bars": "".join(f"{source} ||| {target}\n" for source, target in PAIRS),
    "TMX": TMX,
}


@pytest.mark.parametrize("layout", PARALLEL_FILES)
def test_all_layouts_give_same_pairs(layout, tmp_path):
    assert list(parallel.read_sentence_pairs(write_file(tmp_path, PARALLEL_FILES[layout]), "fr")) == PAIRS


def test_aligned_files_are_paired_by_name_and_must_have_equal_length(tmp_path):
    english_path = write_file(tmp_path, "".join(f"{source}\n" for source, _ in PAIRS), "tale-src.eng.txt")
    french_path = write_file(tmp_path, "".join(f"{target}\n" for _, target in PAIRS) + "\n", "tale-ref.fra.txt")
    assert parallel.find_sidecar_files(InputFile(french_path)) == [english_path]
    assert list(parallel.read_sentence_pairs(french_path)) == PAIRS
    with pytest.raises(UserError, match="1 lines for 2 sentences"):
        list(parallel.read_sentence_pairs(write_file(tmp_path, "Seule."), source_file=english_path))


def test_parallel_text_is_read_as_translations_with_sources():
    input_file, [document] = read_content(TMX)
    assert (input_file.lang, document.sentences[1].forms) == ("fr", ["«", "De", "l'", "or", "!", "»"])
    assert [token.form for token in document.sentences[0].source] == ["The", "river", "is", "cold", "."]
    assert input_file.warnings == ["file.txt, line 2: skipped a sentence that has no translation."]


def get_token_links(sentences):
    return [[token.links for token in sentence.tokens] for sentence in sentences]


def test_links_are_read_inline_or_from_sidecar_file():
    expected = [[(2,), (1, 2)]]
    assert get_token_links(read_sentences("cold river ||| rivière froide ||| 1-0 0-1 1-1\n")) == expected
    assert (
        get_token_links(read_sentences("cold river ||| rivière froide\n", "a.txt", {"a.align": "1-0 0-1 1-1"}))
        == expected
    )
    assert (
        get_token_links(read_sentences("cold river ||| rivière froide\n", "a.txt", {"a.gold": "2-1 1-2 2p2"}))
        == expected
    )
    assert (
        get_token_links(read_sentences("rivière froide ||| 1-0 0-1 1-1\n", "a.out", {"a.source": "cold river"}))
        == expected
    )


def read_translations(tmp_path, content, source_lengths):
    return list(parallel.read_translations(InputFile(write_file(tmp_path, content)), source_lengths))


def test_translations_are_plain_lines_or_moses_output(tmp_path):
    assert read_translations(tmp_path, "L'or.\n\n\n", [2, 1]) == [
        FileTranslation("L'or.", None),
        FileTranslation("", None),
    ]
    translations = read_translations(tmp_path, "l&apos; or ||| 0-1\noui |||\n", [1, 1])
    assert translations == [FileTranslation("l' or", [(0, 1)]), FileTranslation("oui", [])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b ||| 1-1 2-2\nc ||| 1-1\n", "line 1: the link 2-2 is out of range.* looks 1-based"),
        ("a b ||| 0-0\nc ||| 0-5\n", "line 2: the link 0-5 is out of range.* from source to target"),
        ("a b ||| 0:0\nc |||\n", "line 1: “0:0” is not a link"),
        ("a b ||| 0-0\n", "1 lines for 2 sentences"),
        ("a\nb\nc\n", "3 lines for 2 sentences"),
    ],
)
def test_translations_that_mismatch_source_are_rejected(content, message, tmp_path):
    with pytest.raises(UserError, match=message):
        read_translations(tmp_path, content, [2, 1])


DIALECT_TMX = """<tmx><header srclang="fr"/><body><tu><tuv xml:lang="en"><seg>The water of the river.</seg></tuv>
<tuv xml:lang="fr"><seg>L'eau<ph>br</ph>du fleuve<ph/>.</seg></tuv>
<tuv xml:lang="oc-provenc"><seg>L'aiga dau flume.</seg></tuv>
<tuv xml:lang="oc-lemosin"><seg>L'aiga deu fluvi.</seg></tuv></tu></body></tmx>"""


def test_tmx_gives_the_exact_dialect_and_the_declared_source():
    [sentence] = read_sentences(DIALECT_TMX, lang="oc-provenc")
    assert (sentence.text, sentence.forms[2:4]) == ("L'aiga dau flume.", ["de", "lo"])
    assert (Sentence(sentence.source).text, sentence.source[0].form) == ("L'eau du fleuve.", "L'")


@pytest.mark.parametrize("lang", ["", "oc", "oc-gascon"])
def test_tmx_asks_for_a_dialect_that_it_has(lang):
    with pytest.raises(UserError, match=r"--lang oc-provenc"):
        read_sentences(DIALECT_TMX, lang=lang)


def test_only_ascii_whitespace_separates_linked_words():
    [sentence] = read_sentences("2,000 men ||| 2\u00a0000 hommes ||| 0-0 1-1\n")
    assert [(token.form, token.links) for token in sentence.tokens] == [("2\u00a0000", (1,)), ("hommes", (2,))]
