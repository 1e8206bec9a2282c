"""Word lists: lookup, rules, the built-in lists, and pairs extracted from glosses."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.document import Token
from models.pos.transposition import (
    DEFAULT_WORD_LIST_LANGUAGES,
    FREQUENT_FORM_COUNT,
    WordList,
    extract_pairs_from_glosses,
    load_default_word_list,
    lowercase_form,
)


def test_lookup_ignores_case_accents_apostrophe_style_and_clitic_hyphens():
    word_list = WordList({"un": "und", "d'r": "der", "me": "em"})
    assert word_list.transpose_sentences([["Ùn", "d’r", "Mànn", "-me"]]) == [["Und", "der", "Mànn", "em"]]


def test_an_entry_with_the_exact_accents_takes_precedence():
    word_list = WordList({"mès": "però", "mes": "més", "a": "a|ha"})
    assert word_list.transpose_sentences([["mès", "mes", "a"]]) == [["però", "més", "a"]]


def test_an_unaccented_word_does_not_match_an_accented_entry():
    assert WordList({"ét": "est"}).transpose_sentences([["ét", "èt", "et"]]) == [["est", "est", "et"]]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("nacion", "nació"),
        ("cionar", "cionar"),
        ("filha", "filla"),
        ("arvenir", "revenir"),
        ("par", "par"),
        ("ar", "ar"),
    ],
)
def test_a_rule_applies_only_at_the_positions_that_its_stars_allow(word, expected):
    assert WordList({"*cion": "*ció", "*lh*": "*ll*", "ar*": "re*"}).apply_rules(word) == expected


def test_only_an_exact_pair_changes_a_word_of_the_related_language():
    word_list = WordList({"alle": "elle", "in*": "en*", "point": "pas"}, related_words=["allé", "instant", "point"])
    assert word_list.transpose_form("allé") == "allé"
    assert word_list.apply_rules("instant") == "instant"
    assert word_list.transpose_form("point") == "pas"


@given(st.dictionaries(st.text("a*.(\\İ’", min_size=1, max_size=4), st.text("b*\\|", min_size=1)), st.text("a*.(\\İ'"))
def test_any_list_can_be_applied_to_any_word(pairs, word):
    word_list = WordList(pairs)
    assert isinstance(word_list.apply_rules(lowercase_form(word)), str)
    assert word_list.find_equivalents(word) or word_list.transpose_form(word) == word


@pytest.mark.parametrize("language", DEFAULT_WORD_LIST_LANGUAGES)
def test_each_default_list_is_large_and_is_shared_by_regional_varieties(language):
    pairs = load_default_word_list(language)
    assert len(pairs) > 500
    assert load_default_word_list(f"{language}-FR") == pairs
    assert all(form == lowercase_form(form) and equivalent not in ("", form) for form, equivalent in pairs.items())


def test_glosses_give_pairs_for_frequent_closed_class_words_that_differ_from_them():
    frequent_words = [("amb", "ADP", "avec"), ("de", "ADP", "de"), ("can", "NOUN", "chien"), ("lo", "DET", "")]
    frequent_words += [(f"mot{number}", "NOUN", "") for number in range(FREQUENT_FORM_COUNT)]
    words = [*frequent_words, *frequent_words, ("Amb", "ADP", "par"), ("jos", "ADP", "sous")]
    tokens = [Token(1, form, upos=tag, gloss=gloss) for form, tag, gloss in words]
    assert extract_pairs_from_glosses(tokens) == {"amb": "avec"}
