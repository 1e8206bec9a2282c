"""Projecting tags, lemmas and senses along given links."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora.core.document import Multiword
from corpora.core.tagsets import UPOS
from models.alignment.data import Link
from models.lemmatization.dictionary import WordnetIndex, is_dictionary_word, lemmatize_form
from models.projection.annotations import AlignedPair, AnnotationProjector
from models.projection.evidence import SenseFrequencies
from models.projection.expressions import compose_lemma
from models.projection.model import find_gold_lemmas
from tests.support.factories import make_sentence

RATE = "13319032-n"
SAY = "01009240-v"
HAPPEN = "00339934-v"
POTATO = "07710616-n"
BE = "02604760-v"
FRENCH = "le/DET taux/NOUN d'/ADP intérêt/NOUN a/AUX été/AUX dit/VERB de/ADP la/DET terre/NOUN est/AUX ./PUNCT"


def project_pair(source, target, links, entries=()):
    projector = AnnotationProjector("fr", WordnetIndex(entries))
    projector.tag_projector.counts.add_tags([make_sentence(FRENCH)] * 20)
    source, target = (make_sentence(side) if isinstance(side, str) else side for side in (source, target))
    return projector.project_pairs([AlignedPair(source, target, [Link(*link) for link in links])])[0]


def get_senses(projected):
    forms = {token.id: token.form for token in projected.tokens}
    return {
        " ".join(forms[token_id] for token_id in sorted((token.id, *token.span))): token.sense
        for token in projected.tokens
        if token.sense
    }


def test_a_multiword_source_becomes_a_span_with_its_preposition():
    projected = project_pair(
        f"the/DET interest_rate/NOUN/interest_rate/{RATE}", "le taux d' intérêt", [(0, 0), (1, 3), (2, 1)]
    )
    assert get_senses(projected) == {"taux d' intérêt": RATE}
    assert projected.tokens[1].sense == RATE
    assert [token.links for token in projected.tokens] == [(1,), (2,), (2,), (2,)]


def test_an_auxiliary_or_an_article_with_a_link_gets_no_sense():
    source = f"rates/NOUN/rate/{RATE} said/VERB/say/{SAY}"
    projected = project_pair(source, "le taux a dit", [(0, 0, 0.9), (0, 1, 0.8), (1, 2, 0.9), (1, 3, 0.8)])
    assert get_senses(projected) == {"taux": RATE, "dit": SAY}
    assert [token.upos for token in projected.tokens] == ["DET", "NOUN", "AUX", "VERB"]


def test_a_sense_linked_only_to_an_article_is_dropped_but_be_keeps_its_auxiliary():
    assert get_senses(project_pair(f"rate/NOUN/rate/{RATE} is/AUX/be/{BE}", "le est", [(0, 0), (1, 1)])) == {"est": BE}


@pytest.mark.parametrize(
    ("source", "target", "links", "entry", "expected"),
    [
        (f"potatoes/NOUN/potato/{POTATO}", "pommes de terre", [(0, 2)], ("pomme de terre", POTATO), "pommes de terre"),
        (f"happened/VERB/happen/{HAPPEN}", "a eu lieu", [(0, 2)], ("avoir_lieu", HAPPEN), "eu lieu"),
    ],
)
def test_the_wordnet_widens_one_linked_word_to_its_expression(source, target, links, entry, expected):
    assert get_senses(project_pair(source, target, links, [entry])) == {expected: entry[1]}


def test_the_wordnet_finds_a_link_that_the_aligner_missed():
    projected = project_pair(f"the/DET rate/NOUN/rate/{RATE}", "le taux", [(0, 0)], [("taux", RATE)])
    assert get_senses(projected) == {"taux": RATE}
    assert projected.tokens[1].links == (2,)


def test_a_name_keeps_its_link_and_tag_but_not_its_generic_sense():
    source = make_sentence("said/VERB Ivan_Allen/PROPN/person/00007846-n")
    source.tokens[1] = replace(source.tokens[1], misc="pn=person|cmd=done", xpos="NNP")
    projected = project_pair(source, "dit Ivan Allen", [(0, 0), (1, 1), (2, 2)])
    assert get_senses(projected) == {}
    assert [(token.upos, token.links) for token in projected.tokens[1:]] == [("PROPN", (2,))] * 2
    assert (projected.source[1].misc, projected.source[1].xpos) == ("pn=person", "")


def test_a_source_without_tags_gives_no_guessed_ones():
    pair = AlignedPair(make_sentence("the dog ."), make_sentence("lo can ."), [Link(0, 0), Link(1, 1)])
    assert [token.upos for token in AnnotationProjector("oc", WordnetIndex()).project_pairs([pair])[0].tokens] == [
        "",
        "",
        "PUNCT",
    ]


def test_confidence_rises_with_the_link_the_tag_and_the_wordnet():
    def get_confidence(target="taux", weight=0.9, entries=()):
        return project_pair(f"rate/NOUN/rate/{RATE}", target, [(0, 0, weight)], entries).tokens[0].confidence["sense"]

    assert get_confidence(entries=[("taux", RATE)]) > get_confidence() > get_confidence(entries=[("taux", POTATO)])
    assert get_confidence() > max(get_confidence(weight=0.5), get_confidence(target="dit"))


def test_a_translation_warning_lowers_the_confidence_of_its_senses():
    plain = make_sentence("taux")
    with_warning = plain.replace_comment("warning", "looping")
    confidences = [
        project_pair(f"rate/NOUN/rate/{RATE}", target, [(0, 0)]).tokens[0].confidence["sense"]
        for target in (plain, with_warning)
    ]
    assert confidences[0] > confidences[1]


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 5), st.floats(0.1, 1))))
def test_whatever_the_links_no_word_has_two_senses_and_every_value_is_a_suggestion(links):
    source = f"interest_rate/NOUN/interest_rate/{RATE} said/VERB/say/{SAY} potato/NOUN/potato/{POTATO}"
    projected = project_pair(source, "taux d' intérêt a dit terre", links, [("taux d'intérêt", RATE)])
    covered = [token_id for token in projected.tokens if token.sense for token_id in (token.id, *token.span)]
    assert len(covered) == len(set(covered))
    for token in projected.tokens:
        assert set(token.confidence) == {
            layer for layer in ("tag", "lemma", "sense", "links", "expression_lemma") if token.get_value(layer)
        }
        assert set(token.links) <= {1, 2, 3}


@pytest.mark.parametrize(
    ("form", "upos", "lemma"),
    [("été", "NOUN", "été"), ("été", "AUX", "être"), ("porte", "VERB", "porter"), ("Portes", "NOUN", "porte")],
)
def test_the_wordnet_chooses_the_lemma_that_fits_the_tag(form, upos, lemma):
    wordnet = WordnetIndex([("été", "1-n"), ("être", "2-v"), ("porter", "3-v"), ("porte", "4-n")])
    assert lemmatize_form(form, "fr", upos, wordnet) == lemma


@given(st.text(min_size=1) | st.just("1961"), st.sampled_from(["fr", "oc", "bn", "gsw-CH"]), st.sampled_from(UPOS))
def test_any_word_of_any_language_gets_a_lemma(form, language, upos):
    assert lemmatize_form(form, language, upos, WordnetIndex([("ostal", "03544360-n")]))
    assert language == "fr" or not is_dictionary_word(form, language)


def test_a_language_without_a_lemmatiser_takes_lemmas_from_its_gold_then_its_wordnet():
    gold_lemmas = find_gold_lemmas([make_sentence("foguèt/VERB/èsser")])
    projector = AnnotationProjector("oc", WordnetIndex([("ostal", "03544360-n")]), gold_lemmas=gold_lemmas)
    pair = AlignedPair(make_sentence("was/VERB houses/NOUN"), make_sentence("Foguèt ostals"), [Link(0, 0), Link(1, 1)])
    assert [token.lemma for token in projector.project_pairs([pair])[0].tokens] == ["èsser", "ostal"]


@pytest.mark.parametrize(
    ("words", "word_class", "expected"),
    [
        ("Élections/NOUN/élection primaires/ADJ/primaire", "n", "élection primaire"),
        ("élections/NOUN/élection présidentielles/ADJ/présidentiel", "n", "élection présidentielle"),
        ("zones/NOUN/zone urbaines/NOUN/urbaines", "n", "zone urbaine"),
        ("services/NOUN/service sociaux/ADJ/social", "n", "service social"),
        ("chefs/NOUN/chef d'/ADP/de entreprises/NOUN/entreprise privées/ADJ/privé", "n", "chef d'entreprises privées"),
        ("compte/VERB/compter tenu/VERB/tenir", "r", "compte tenu"),
        ("mis/VERB/mettre en/ADP/en place/NOUN/place", "v", "mettre en place"),
    ],
)
def test_an_expression_gets_its_dictionary_form(words, word_class, expected):
    sentence = make_sentence(words)
    assert compose_lemma(sentence, list(range(len(sentence.tokens))), 0, word_class, "fr") == expected


def test_an_expression_with_a_contraction_is_found_in_the_wordnet_and_keeps_its_spelling():
    target = replace(make_sentence("taux de le jour"), multiwords=[Multiword(2, 3, "du")])
    projected = project_pair(f"rate/NOUN/rate/{RATE}", target, [(0, 0)], [("taux du jour", RATE)])
    assert (projected.tokens[0].span, projected.tokens[0].expression_lemma) == ((2, 3, 4), "taux du jour")


def test_a_copied_word_has_the_tag_of_its_source_and_a_doubtful_sense():
    [token] = project_pair(f"said/VERB/say/{SAY}", "said", [(0, 0)]).tokens
    assert (token.upos, token.sense) == ("VERB", SAY) and token.confidence["sense"] < 0.6


def test_a_sense_that_is_rare_for_the_lemma_or_for_the_source_word_is_less_certain():
    def get_confidence(*english_entries):
        wordnet = WordnetIndex([("taux", RATE), ("taux", POTATO)])
        projector = AnnotationProjector("fr", wordnet, SenseFrequencies(english_entries))
        pair = AlignedPair(make_sentence(f"rate/NOUN/rate/{RATE}"), make_sentence("taux"), [Link(0, 0)])
        return projector.project_pairs([pair])[0].tokens[0].confidence["sense"]

    assert get_confidence() > max(get_confidence(("potato", POTATO, 1, 50)), get_confidence(("rate", RATE, 2, 0)))


def test_a_capital_after_an_opening_quotation_mark_is_not_evidence_of_a_name():
    projector = AnnotationProjector("fr", WordnetIndex(()))
    projector.tag_projector.counts.add_tags([make_sentence("Le/DET maire/NOUN Allen/PROPN")] * 20)
    [tags] = projector.tag_projector.predict_tags([["«", "Le", "maire", "Smith"]], [[]])
    assert [prediction.tag for prediction in tags] == ["PUNCT", "DET", "NOUN", "PROPN"]
