"""Mapping the tags of known tagsets to UPOS."""

import pytest

from corpora.core.tagsets import derive_tag_columns, map_to_upos


@pytest.mark.parametrize(
    ("tag", "expected_upos"),
    [
        ("CONJ", "CCONJ"),
        ("ADP+DET", "ADP"),
        ("PRT", "PART"),
        (".", "PUNCT"),
        ("NNS", "NOUN"),
        ("MD|VB", "AUX"),
        ("VER:pper", "VERB"),
        ("PRP:det", "ADP"),
        ("APPRART", "ADP"),
        ("verbe", "VERB"),
        ("Zz", ""),
        ("", ""),
    ],
)
def test_known_tagsets_map_to_upos(tag, expected_upos):
    assert map_to_upos(tag) == expected_upos


def test_the_mapping_of_prp_depends_on_the_language():
    assert (map_to_upos("PRP", "en"), map_to_upos("PRP", "fr")) == ("PRON", "ADP")


@pytest.mark.parametrize(
    ("tag", "expected_columns"),
    [("pron ", ("PRON", "")), ("adj.", ("ADJ", "")), ("conj", ("CCONJ", "CONJ")), ("Zz", ("", "Zz")), ("_", ("", ""))],
)
def test_a_tag_that_is_not_upos_is_kept_as_xpos(tag, expected_columns):
    assert derive_tag_columns(tag) == expected_columns
