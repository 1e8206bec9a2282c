"""Language codes, names and properties."""

import pytest

from corpora.core import languages
from corpora.exceptions import UserError


@pytest.mark.parametrize(
    ("text", "expected_code"),
    [("oci", "oc"), (" OC ", "oc"), ("Occitan", "oc"), ("gsw_ch", "gsw-CH"), ("fre", "fr"), ("wo", "wo")],
)
def test_codes_and_names_normalize_to_one_code(text, expected_code):
    assert languages.normalize_language_code(text) == expected_code


@pytest.mark.parametrize("text", ["", "alsacien!", "../oc", "zzzzzz", "é"])
def test_an_invalid_code_is_rejected_with_examples(text):
    with pytest.raises(UserError, match="BCP 47"):
        languages.normalize_language_code(text)


def test_a_variety_inherits_from_its_language():
    assert languages.get_language_name("oc-gascon") == "Occitan (gascon)"
    assert languages.get_related_languages("oc-gascon") == ["oc", "ca", "fr"]
    assert "ò" in languages.get_special_characters("oc-gascon")


def test_an_unlisted_language_has_a_name_and_a_direction():
    assert (languages.get_language_name("ur"), languages.get_related_languages("ur")) == ("ur", [])
    assert [languages.is_right_to_left(expected_code) for expected_code in ("ur", "ar", "wo", "oc")] == [
        True,
        True,
        False,
        False,
    ]
