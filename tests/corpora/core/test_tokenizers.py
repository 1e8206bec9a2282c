"""Rule-based tokenization and sentence segmentation."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.document import MAX_SENTENCE_TOKENS
from corpora.core.tokenizers import get_builtin_tokenizer, split_sentences, tokenize


@pytest.mark.parametrize(
    ("lang", "line", "expected_forms"),
    [
        ("oc", "L’aiga d'aquí, dona-me-la.", "L’ aiga d' aquí , dona -me -la ."),
        ("oc", "Se'n va a l'in·hèrn o a l'in.hèrn", "Se 'n va a l' in·hèrn o a l' in.hèrn"),
        ("fr", "Qu'a-t-il vu aujourd'hui, M. Roy ?", "Qu' a -t-il vu aujourd'hui , M. Roy ?"),
        (
            "fr",
            "Un rendez-vous jusqu'à 3,5 km de l'« arc-en-ciel »",
            "Un rendez-vous jusqu' à 3,5 km de l' « arc-en-ciel »",
        ),
        ("fr", "Va-t'en ! Donne‑moi l′eau", "Va -t' en ! Donne ‑moi l′ eau"),
        (
            "pcd",
            "Y'avot ches z'autes d'vant euch'chirque, i-aveot",
            "Y' avot ches z' autes d'vant euch' chirque , i- aveot",
        ),
        ("pcd", "Ch’est s'n'argint, i vut r'v'nir", "Ch’ est s' n' argint , i vut r'v'nir"),
        ("ca", "L'home vol fer-ho al col·legi", "L' home vol fer -ho al col·legi"),
        ("gsw", "'s isch d'r Wäj, d'Frau het's g'sait", "'s isch d'r Wäj , d' Frau het 's g'sait"),
        ("gsw", "wie-n-er", "wie -n- er"),
        ("de", "Am 3. Mai geht's z.B. um Ein- und Ausgang.", "Am 3. Mai geht 's z.B. um Ein- und Ausgang ."),
        ("en", "I can't pay Mr. Li's $1,000.50...", "I ca n't pay Mr. Li 's $ 1,000.50 ..."),
        ("bn", "সে বাড়ি যায়।", "সে বাড়ি যায় ।"),
        ("ar", "هل أنت هنا؟", "هل أنت هنا ؟"),
        ("zh", "我来了。", "我 来 了 。"),
        ("", "See https://example.org/a?b=1, or a@example.org.", "See https://example.org/a?b=1 , or a@example.org ."),
    ],
)
def test_tokenization_follows_the_rules_of_each_language(lang, line, expected_forms):
    assert tokenize(line, lang).forms == unicodedata.normalize("NFC", expected_forms).split(" ")


def test_a_number_keeps_its_no_break_spaces():
    assert tokenize("10\u00a0000 pomas\u00a0!", "oc").forms == ["10\u00a0000", "pomas", "!"]


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("fr", ["« Viens ! » dit-il.", "M. Roy part…", "« Où ? »", "Fin"]),
        ("en", ['"Go," she said.', '"It is late."', "Dr. Li stays."]),
        ("en", ['He said "no.', 'She said "yes."', "Good."]),
        ("el", ["Τι κάνεις;", "Καλά."]),
        ("de", ["„Ja!“", "Am 3. Mai?", "Gut."]),
        ("bn", ["সে যায়।", "সে পড়ে।"]),
    ],
)
def test_a_sentence_ends_after_its_closing_quotes_and_not_at_an_abbreviation(lang, sentences):
    assert [sentence.text for sentence in split_sentences(" ".join(sentences), lang)] == sentences


@pytest.mark.parametrize("separator", ["\u200b", "\u200b ", "\u2060", "\ufeff ", "\u200e ", " \u200f"])
def test_an_invisible_character_hides_no_boundary(separator):
    assert [sentence.text for sentence in split_sentences(f"Il dort.{separator}Il rêve", "fr")] == [
        "Il dort.",
        "Il rêve",
    ]


def test_a_contraction_becomes_a_multiword_with_its_capitals():
    sentence = get_builtin_tokenizer("oc").tokenize("Pels camins, DEL ceu")
    assert sentence.forms == ["Per", "los", "camins", ",", "DE", "LO", "ceu"]
    assert sentence.text == "Pels camins, DEL ceu"


def test_a_line_break_ends_a_sentence():
    assert [sentence.text for sentence in split_sentences("Títol\n\nÈra aquí.", "oc")] == ["Títol", "Èra aquí."]


def test_a_text_without_punctuation_is_split_at_the_token_limit():
    lengths = [len(sentence.tokens) for sentence in split_sentences("e " * (MAX_SENTENCE_TOKENS + 1), "oc")]
    assert lengths == [MAX_SENTENCE_TOKENS, 1]


@given(
    st.lists(st.text("ldqusntaÈ'’-.,!«1ক_@", min_size=1, max_size=8), max_size=8),
    st.sampled_from(["fr", "pcd", "oc", "ca", "it", "gsw", "de", "en", "bn", "el", "xx"]),
)
def test_tokens_reconstruct_the_original_line(words, lang):
    line = " ".join(words)
    assert tokenize(line, lang).text == line
    assert [form for sentence in split_sentences(line, lang) for form in sentence.forms] == tokenize(line, lang).forms
