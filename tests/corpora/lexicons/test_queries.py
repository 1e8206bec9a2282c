"""Importing wordnets and lexicons, and looking up senses in them."""

import pytest

from corpora.exceptions import UserError
from corpora.formats.wordnet import DATA_FILES, Synset, normalize_sense_key
from corpora.imports.lexicons import install_wordnet
from corpora.lexicons.queries import get_lemma_senses, get_synsets, iterate_senses, iterate_tag_lexicon, search_synsets
from tests.support.factories import get_rows
from tests.support.import_export import (
    DOG,
    LENDER,
    SHORE,
    import_content,
    install_small_wordnet,
    is_database_empty,
    make_conllu,
    make_zip,
)

pytestmark = pytest.mark.django_db


def import_omw(*pairs, name="Tiny"):
    """Import a French OMW file with the (synset id, lemma) `pairs`."""
    lines = "".join(f"{synset}\tfra:lemma\t{lemma}\n" for synset, lemma in pairs)
    return import_content(f"# {name}\tfra\thttps://example.org\tCC0\n{lines}", "wn.tab", language="")


def search_synset_ids(text, language="en"):
    return [synset.id for synset in search_synsets(text, language)]


def test_english_senses_are_ranked_by_frequency():
    install_small_wordnet()
    assert get_lemma_senses("Bank", "en") == [SHORE, LENDER]
    assert get_synsets([DOG, "00000000-n"])[DOG].hypernyms == ["02083346-n"]


def test_senses_in_other_languages_are_ranked_by_the_number_of_lexicons():
    install_small_wordnet()
    import_omw((SHORE, "banque"), (LENDER, "banque"))
    import_omw((LENDER, "banque"), name="Other")
    assert get_lemma_senses("banque", "fr-CA") == [LENDER, SHORE]


def test_a_lookup_ignores_accents_unless_an_entry_matches_exactly():
    import_omw((SHORE, "côte"), (LENDER, "cote"))
    assert (get_lemma_senses("côte", "fr"), len(get_lemma_senses("coté", "fr"))) == ([SHORE], 2)


@pytest.mark.parametrize("text", [LENDER, "bank%1:14:00::", "banking company", "banki", "money lends", "banque"])
def test_search_matches_an_id_key_lemma_prefix_definition_or_translation(text):
    install_small_wordnet()
    import_omw((LENDER, "banque"))
    assert search_synset_ids(text, "fr") == [LENDER]


def test_search_treats_no_character_as_a_wildcard():
    install_small_wordnet()
    assert search_synset_ids("dog") == [DOG]
    assert search_synset_ids("%") == search_synset_ids("_") == search_synset_ids("\x00") == []


@pytest.mark.parametrize("key", ["Previous%5:00:00:preceding(a):00", "previous%3:00:00:preceding:00"])
def test_a_satellite_key_is_normalized_as_in_the_sense_index(key):
    assert normalize_sense_key(key) == "previous%5:00:00:preceding:00"


def test_the_sample_wordnet_applies_only_to_samples_until_wordnet_is_installed():
    install_wordnet([Synset(DOG, ("hound",), "made up")], sample=True)
    assert (get_lemma_senses("hound", "en", sample=True), get_lemma_senses("hound", "en")) == ([DOG], [])
    install_small_wordnet()
    assert get_synsets([DOG], sample=True)[DOG].lemmas == ("dog",)


@pytest.mark.parametrize(("version", "expected_message"), [("3.1", "this is WordNet 3.1"), ("3.0", "shifted verbs")])
def test_another_wordnet_version_is_rejected_and_stores_nothing(version, expected_message):
    header = f"  14 WordNet {version} Copyright by Princeton University.\n"
    files = dict.fromkeys(DATA_FILES, header) | {"data.verb": f"{header}00930386 32 v 01 evoke 1 000 | call to mind\n"}
    with pytest.raises(UserError, match=expected_message):
        import_content(make_zip(files), "wordnet.zip")
    assert is_database_empty()


def test_a_lexicon_for_another_wordnet_version_is_rejected():
    install_small_wordnet()
    with pytest.raises(UserError, match=r"not made for WordNet 3\.0"):
        import_omw((DOG, "chien"), ("09236472-n", "rive"))
    assert get_lemma_senses("chien", "fr") == []


def test_the_same_lexicon_twice_is_stored_once():
    import_omw((DOG, "chien"))
    assert "already" in str(import_omw((DOG, "chien")))
    assert [sense.lexicon_name for sense in iterate_senses("fr")] == ["Tiny"]


def test_an_invalid_lexicon_line_is_reported_by_number():
    with pytest.raises(UserError, match=r"wn\.tab, line 3"):
        import_omw((DOG, "chien"), ("dog", "chien"))


def test_a_babelnet_table_resolves_stored_ids():
    corpus = import_content(make_conllu("can/NOUN/can/SenseKey=bn:00015267n")).corpus
    assert "1 more senses resolved" in str(import_content(f"babelnet\twordnet\nbn:00015267n\t{DOG}\n", "table.tsv"))
    assert get_rows(corpus)[0].content.tokens[0].sense == DOG


def test_a_tag_lexicon_applies_only_to_its_language():
    import_content("can\tNOUN\tcan\ncanta\tVERB\tcantar\n", "words.tsv", format="lexicon")
    assert list(iterate_tag_lexicon("oc")) == [("can", "NOUN", "can"), ("canta", "VERB", "cantar")]
    assert list(iterate_tag_lexicon("fr")) == []


def test_only_an_admin_imports_a_lexicon(owner):
    with pytest.raises(UserError, match="only an admin"):
        import_content(f"{DOG}\tfra:lemma\tchien\n", "wn.tab", owner=owner)
