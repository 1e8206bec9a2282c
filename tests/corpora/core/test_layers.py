"""The layer registry: a new `LayerSpec` must work everywhere with no other change."""

import pytest

from corpora.core.layers import LAYERS, LayerSpec, get_layer
from corpora.core.visibility import SYSTEM_VIEWER, LayerValue
from corpora.exceptions import UserError
from corpora.search.concordance import ConcordanceQuery, find_hits
from corpora.search.index import build_term_filter
from tests.support.factories import (
    add_suggestions,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_sentence,
    make_translated_sentence,
    submit_answers,
    submit_edit,
)
from tests.support.import_export import export_text, import_content, make_conllu

ENTITY_LAYER = LayerSpec(name="named_entity", label="named entity", pattern="PER|LOC", example="LOC", is_indexed=True)
ENTITY = ENTITY_LAYER.name


@pytest.fixture
def entity_layer(monkeypatch):
    monkeypatch.setitem(LAYERS, ENTITY, ENTITY_LAYER)


@pytest.fixture
def entity_corpus(entity_layer, members):
    """A corpus that reviews the new layer, in which a model has suggested PER for both names."""
    corpus = make_corpus(["Joan/PROPN vei/VERB Tolosa/PROPN", "Plòu/VERB"], members=members, layers=[ENTITY])
    add_suggestions(corpus, {"Joan": "PER", "Tolosa": "PER"}, layer=ENTITY)
    return corpus


def get_misc_columns(conllu):
    return [line.split("\t")[-1] for line in conllu.splitlines() if line[:1].isdigit()]


def find_indexed_positions(corpus, value):
    term_filter = build_term_filter([(ENTITY, value)], 0, get_rows(corpus)[-1].pk)
    return list(corpus.sentences.filter(term_filter).values_list("position", flat=True))


def test_a_new_layer_is_suggested_and_judged(entity_corpus, teammate):
    assert get_displayed_values(entity_corpus, teammate, layer=ENTITY)[2] == LayerValue("PER", "suggested", 0.6)
    assert get_rows(entity_corpus)[0].priority > 0
    submit_answers(entity_corpus, teammate, {3: "LOC"}, layer=ENTITY, validate=True)
    assert get_displayed_values(entity_corpus, teammate, layer=ENTITY) == [
        LayerValue("PER", "gold"),
        LayerValue("", "gold"),
        LayerValue("LOC", "gold"),
    ]
    assert get_rows(entity_corpus)[0].is_gold


def test_a_new_layer_rejects_a_value_outside_its_pattern(entity_corpus, teammate):
    with pytest.raises(UserError, match=r"“ORG” is not a valid value in the named entity layer\. .* “LOC”"):
        submit_answers(entity_corpus, teammate, {1: "ORG"}, layer=ENTITY)


def test_a_new_layer_is_searched(entity_corpus, teammate):
    assert find_indexed_positions(entity_corpus, "PER") == [0]
    assert find_indexed_positions(entity_corpus, "LOC") == []
    submit_answers(entity_corpus, teammate, {3: "LOC"}, layer=ENTITY)
    assert find_indexed_positions(entity_corpus, "LOC") == [0]
    hits = find_hits(entity_corpus, SYSTEM_VIEWER, ConcordanceQuery(layer=ENTITY, status="gold"))
    assert [hit.token.form for hit in hits] == ["Tolosa"]


def test_a_new_layer_is_exported_in_misc_and_imported_again(entity_corpus, teammate):
    submit_answers(entity_corpus, teammate, {3: "LOC"}, layer=ENTITY)
    conllu = export_text(entity_corpus, status="all")
    assert get_misc_columns(conllu)[:3] == [
        "NamedEntity=PER|Suggested=tag:1,named_entity:0.6",
        "Suggested=tag:1",
        "NamedEntity=LOC|Suggested=tag:1",
    ]
    copy = import_content(conllu, status="gold", owner=teammate).corpus
    values = get_displayed_values(copy, teammate, layer=ENTITY)
    assert (values[0], values[2]) == (LayerValue("PER", "suggested", 0.6), LayerValue("LOC", "gold"))
    assert find_indexed_positions(copy, "LOC") == [0]


def test_rule_11_a_gold_export_omits_the_unreviewed_values_of_a_new_layer(entity_layer, owner):
    conllu = make_conllu("Joan/PROPN/Joan/NamedEntity=PER Tolosa/PROPN/Tolosa/NamedEntity=PER")
    corpus = import_content(conllu, status="suggested", owner=owner).corpus
    submit_answers(corpus, owner, {2: "LOC"}, layer=ENTITY, validate=True)
    assert get_misc_columns(export_text(corpus)) == ["_", "NamedEntity=LOC"]


def test_rule_12_a_replaced_token_inherits_no_value_of_a_new_layer(entity_corpus, teammate):
    submit_answers(entity_corpus, teammate, {3: "LOC"}, layer=ENTITY, validate=True)
    submit_edit(entity_corpus, teammate, "respell", 3, "Maria")
    assert [item.value for item in get_displayed_values(entity_corpus, teammate, layer=ENTITY)] == ["PER", "", ""]


@pytest.mark.parametrize("value", ["a|b", "_", "back\\slash", "a=b"])
def test_a_value_stored_in_misc_keeps_its_special_characters(entity_layer, value):
    token = make_sentence("a").tokens[0]
    token.misc = "SpaceAfter=No"
    annotated = token.replace_value(ENTITY, value)
    assert (annotated.get_value(ENTITY), annotated.space_after) == (value, False)
    assert annotated.replace_value(ENTITY, "") == token


@pytest.mark.parametrize(
    ("layer", "text", "expected_value"),
    [
        ("lemma", " cafe\u0301\n", "café"),
        ("feats", "Number=Plur|gender=Fem", "gender=Fem|Number=Plur"),
        ("links", "2,1,2", "1,2"),
        ("sense", "02084071-n|3,2", "02084071-n|2,3"),
        ("expression_lemma", "|2", "|2"),
        ("comment", "a\tb", "a b"),
    ],
)
def test_a_submitted_value_is_normalized(layer, text, expected_value):
    sentence = make_translated_sentence("a b c", "x y", {})
    assert get_layer(layer).parse_value(text, sentence.tokens[0], sentence) == expected_value


@pytest.mark.parametrize(("layer", "text"), [("links", "3"), ("sense", "02084071-n|1"), ("expression_lemma", "a b|4")])
def test_a_value_cannot_reference_a_missing_token_or_its_own(layer, text):
    sentence = make_translated_sentence("a b c", "x y", {})
    with pytest.raises(UserError, match=rf"not in the sentence \(id {text[-1]}\)"):
        get_layer(layer).parse_value(text, sentence.tokens[0], sentence)


def test_an_unknown_layer_is_rejected_with_the_valid_names():
    with pytest.raises(UserError, match=r"no layer “colour”\. Use one of these: tag, lemma"):
        get_layer("colour")


def test_every_example_is_valid_and_every_parent_layer_precedes_its_child():
    sentence = make_translated_sentence("a b", "w x y z", {})
    names = list(LAYERS)
    for name, spec in LAYERS.items():
        assert spec.parse_value(spec.example, sentence.tokens[0], sentence) == spec.example
        assert spec.parent_layer in ["", *names[: names.index(name)]]
