"""Quality warnings, restored letters, detokenization and sentence splitting."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.document import MAX_SENTENCE_TOKENS
from models.alignment.aligner import Aligner
from models.alignment.data import Link
from models.translation import SourceSentence, Translation
from models.translation.detokenization import detokenize_words, split_long_sentence
from models.translation.postprocessing import postprocess_translations
from models.translation.unk_replacement import replace_unknown_characters

ENGLISH = "The jury said that the election was fair and that nobody had complained ."


def postprocess_text(text, source=ENGLISH, **options):
    return postprocess_translations(
        [SourceSentence(0, source.split())], [Translation(text, **options)], "fr", Aligner()
    )[0][0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Le jury a dit que l'élection était juste et que personne ne s'était plaint.", ""),
        ("", "empty"),
        (" . ", "empty"),
        ("Le jury a dit.", "cut-short"),
        ("Le jury a dit que le jury a dit que le jury a dit que le jury a dit que", "looping"),
        (ENGLISH, "untranslated"),
        ("Le jury a dit que l'élection était ambigu ⁇ et que personne ne s'était plaint.", "missing-characters"),
    ],
)
def test_each_quality_issue_has_its_stored_code(text, warning):
    assert postprocess_text(text).get_comment("warning") == warning


@pytest.mark.parametrize(
    ("source", "text"),
    [("John F. Kennedy", "John F. Kennedy"), ("No , no , no , no !", "Non, non, non, non !"), ("* * *", "* * *")],
)
def test_names_and_repetitions_that_the_source_has_too_get_no_warning(source, text):
    assert postprocess_text(text, source).get_comment("warning") == ""


def test_a_script_with_few_characters_is_not_truncated():
    sentences = postprocess_translations(
        [SourceSentence(0, ENGLISH.split())] * 6, [Translation("陪审团说选举公平而且没有人抱怨。")] * 6, "zh", Aligner()
    )
    assert [sentence.get_comment("warning") for sentence, _ in sentences] == [""] * 6


def test_nothing_is_truncated_without_a_warning():
    assert (
        postprocess_text("Le jury a dit que l'élection était juste et que personne ne", is_truncated=True).get_comment(
            "warning"
        )
        == "cut-short"
    )
    oversized = postprocess_text(" ".join(map(str, range(3000))))
    assert len(oversized.tokens) == MAX_SENTENCE_TOKENS and oversized.get_comment("warning")


def test_a_translation_that_leaves_out_a_clause_is_truncated_though_long_enough():
    source = " ".join(f"w{number:02}" for number in range(30))
    text, links = " ".join(f"M{number:02}" for number in range(21)), [Link(index, index) for index in range(21)]
    assert postprocess_text(text, source, links=links).get_comment("warning") == "cut-short"
    assert (
        postprocess_text(f"{text} et la fin du texte est bien là aussi", source, links=links).get_comment("warning")
        == ""
    )


def test_a_decoders_words_stay_as_it_split_them():
    assert postprocess_text("l'eau bout.", "water boils", links=[]).forms == ["l'eau", "bout."]


def test_unknown_letters_are_restored_where_the_dictionary_is_sure():
    lines = ["La mise en  ⁇ uvre a un c ⁇ ur.", "⁇ la fin, où ça, être très zz ⁇ qq"]
    assert [" ".join(line.split()) for line in replace_unknown_characters(lines, "fr")] == [
        "La mise en œuvre a un cœur.",
        "À la fin, où ça, être très zz ⁇ qq",
    ]


def test_treebank_words_become_running_text():
    words = "`` It is n't the boys ' dog ( Rex ) , '' he said ; Ann 's cost $ 5 .".split()
    assert detokenize_words(words) == "\"It isn't the boys' dog (Rex),\" he said; Ann's cost $5."


@given(st.lists(st.sampled_from(["word", ",", ";", "."]), max_size=80), st.integers(1, 20))
def test_splitting_a_long_sentence_loses_no_word(words, limit):
    parts = split_long_sentence(words, lambda part: len(part) <= limit)
    assert [word for part in parts for word in part] == words
    assert max(map(len, parts)) <= limit


def test_a_long_sentence_is_split_at_its_strongest_punctuation():
    assert split_long_sentence("a b c ; d e , f g h i j".split(), lambda part: len(part) < 10)[0] == [
        "a",
        "b",
        "c",
        ";",
    ]


def test_a_decoder_has_its_contractions_split_and_its_copied_words_linked():
    translation = Translation("can del blarg", [Link(0, 0), Link(1, 1), Link(2, 1)])
    source = SourceSentence(0, ["dog", "of", "the", "blarg"])
    [(sentence, links)] = postprocess_translations([source], [translation], "oc", Aligner())
    assert (sentence.forms, sentence.text) == (["can", "de", "lo", "blarg"], "can del blarg")
    assert [link[:2] for link in links] == [(0, 0), (1, 1), (2, 2), (3, 3)]
