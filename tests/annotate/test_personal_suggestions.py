"""An answer is suggested on its form's next occurrence, and a corrected tag updates the word's other suggestions."""

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.annotations import Suggestion
from corpora.core.layers import LAYERS
from corpora.formats.wordnet import LexiconEntry
from corpora.imports.lexicons import install_lexicon
from corpora.review.undo import undo_change
from corpora.services.derived_fields import recompute_derived_fields
from models.memory.voting import REMEMBERED_LAYERS, Answer, weigh_answers
from models.services.components import COMPONENTS
from tests.support.factories import (
    add_suggestions,
    get_rows,
    make_corpus,
    make_sentence,
    make_translated_sentence,
    submit_answers,
    submit_edit,
)
from tests.support.toy_component import ANIMACY, ANIMACY_TAGGER
from tests.support.training import train_version

ANSWERS = {"tag": "ADJ", "lemma": "freg", "feats": "Gender=Fem", "gloss": "froide", "correct_form": "freja"}


@pytest.fixture
def corpus(members):
    corpus = make_corpus(["la freda aiga", "la nuèch freda", "Freda , freda e freda"], members=members)
    add_suggestions(corpus, {"la": "DET", "freda": "VERB", "Freda": "VERB"}, confidence=0.95)
    return corpus


@pytest.fixture
def get_cells(client, corpus):
    def request_cells(user, index, token_id):
        client.force_login(user)
        words = client.get(reverse("api-sheet", args=[get_rows(corpus)[index].pk])).json()["words"]
        return words[token_id - 1]["cells"]

    return request_cells


def get_values(cells):
    return {layer: cell["value"] for layer, cell in cells.items() if "value" in cell}


def change_corpus(corpus, **fields):
    for name, value in fields.items():
        setattr(corpus, name, value)
    corpus.save()
    recompute_derived_fields(corpus)


def test_every_layer_is_suggested_beside_the_model_and_is_not_stored(corpus, get_cells, teammate, colleague):
    stored_suggestions = [row.suggestions for row in get_rows(corpus)]
    for layer, value in ANSWERS.items():
        submit_answers(corpus, teammate, {2: value}, layer=layer)
    cells = get_cells(colleague, 1, 3)
    assert get_values(cells) == ANSWERS
    assert [(option["origin"], option["value"]) for option in cells["tag"]["options"]] == [
        ("answer", "ADJ"),
        ("model", "VERB"),
    ]
    assert get_values(get_cells(colleague, 2, 1)) == ANSWERS | {"correct_form": "Freja"}
    assert [row.suggestions for row in get_rows(corpus)] == stored_suggestions

    # After a retraining.
    add_suggestions(corpus, {"freda": "NOUN"})
    assert get_values(get_cells(colleague, 1, 3)) == ANSWERS
    submit_answers(corpus, colleague, {3: "VERB"}, index=1)
    assert get_values(get_cells(colleague, 1, 3)) == {"tag": "VERB", "correct_form": "freja"}


@pytest.mark.parametrize("withdrawal", ["undo", "flag", "respell", "set-aside"])
def test_a_withdrawn_answer_is_no_longer_suggested(corpus, get_cells, teammate, withdrawal):
    submit_answers(corpus, teammate, {2: "ADJ"})
    assert get_cells(teammate, 1, 3)["tag"]["value"] == "ADJ"
    if withdrawal == "undo":
        undo_change(author=teammate, corpus=corpus)
    elif withdrawal == "flag":
        submit_answers(corpus, teammate, {2: "1"}, layer="flag")
    else:
        submit_edit(corpus, teammate, withdrawal, 2, "cauda")
    assert get_cells(teammate, 1, 3)["tag"]["value"] == "VERB"


def test_only_later_words_of_the_same_sentence_change(corpus, get_cells, teammate):
    submit_answers(corpus, teammate, {3: "ADJ"}, index=2)
    assert [get_cells(teammate, 2, token_id)["tag"]["value"] for token_id in (1, 5)] == ["VERB", "ADJ"]


def test_one_correction_of_a_function_word_is_offered_but_not_displayed(corpus, get_cells, teammate):
    submit_answers(corpus, teammate, {1: "PRON"})
    cell = get_cells(teammate, 1, 1)["tag"]
    assert (cell["value"], cell["doubtful"], cell["options"][1]["value"]) == ("DET", True, "PRON")


def test_rule_3_blind_work_suggests_only_ones_own_answers(corpus, get_cells, owner, teammate, colleague):
    untouched_cells = get_cells(colleague, 1, 3)
    submit_answers(corpus, teammate, {2: "ADJ"})
    assert get_cells(colleague, 1, 3) != untouched_cells
    change_corpus(corpus, quorum=2)
    submit_answers(corpus, owner, {2: "ADJ"}, final=True)
    assert get_cells(colleague, 1, 3) == untouched_cells
    assert get_cells(teammate, 1, 3)["tag"]["value"] == "ADJ"


def test_a_control_sentence_gets_no_answer(corpus, get_cells, teammate):
    change_corpus(corpus, control_percent=100)
    for layer, value in ANSWERS.items():
        submit_answers(corpus, teammate, {2: value}, layer=layer)
    assert get_values(get_cells(teammate, 1, 3)) == {}


def test_rule_3_a_corrected_tag_updates_a_dependent_layer_for_its_author_only(
    corpus, get_cells, teammate, colleague, monkeypatch
):
    monkeypatch.setitem(LAYERS, ANIMACY.name, ANIMACY)
    monkeypatch.setitem(COMPONENTS, ANIMACY_TAGGER.name, ANIMACY_TAGGER)
    gold = make_sentence("freda/NOUN")
    gold.tokens[0] = gold.tokens[0].replace_value("animacy", "Anim")
    make_corpus([gold], trusted=True, name="Gold", layers=["tag", "animacy"])
    change_corpus(corpus, quorum=2, layers=["tag", "animacy"])
    train_version(ANIMACY_TAGGER, "oc")
    untouched_cells = get_cells(colleague, 0, 2)

    submit_answers(corpus, teammate, {2: "NOUN"})
    assert get_values(get_cells(teammate, 0, 2)) == {"tag": "NOUN", "animacy": "Anim"}
    assert get_values(get_cells(teammate, 1, 3)) == {"tag": "NOUN", "animacy": "Anim"}
    assert get_cells(colleague, 0, 2) == untouched_cells
    undo_change(author=teammate, corpus=corpus)
    assert get_values(get_cells(teammate, 0, 2)) == {"tag": "VERB"}


def test_a_corrected_tag_updates_a_projected_lemma_without_a_lemmatizer(client, members, teammate):
    install_lexicon("omw", "fra", "fr", [LexiconEntry("mérite", "05138488-n"), LexiconEntry("mériter", "02646378-v")])
    sentence = make_translated_sentence("son/DET/son mérite/VERB/mériter", "his merit", {1: [1], 2: [2]})
    corpus = make_corpus([sentence], members=members, name="French", language="fr", layers=["tag", "sense"])
    submit_answers(corpus, teammate, {2: "NOUN"})
    client.force_login(teammate)
    words = client.get(reverse("api-sheet", args=[get_rows(corpus)[0].pk])).json()["words"]
    assert words[1]["cells"]["lemma"]["value"] == "mérite"


VALUES = st.sampled_from(["", "DET", "PRON", "NOUN"])


@given(
    st.sampled_from(REMEMBERED_LAYERS),
    st.none() | st.builds(Suggestion, VALUES, st.floats(0, 1), st.just("model:1")),
    st.lists(st.builds(Answer, VALUES, VALUES, st.sampled_from(["model:1", "model:2"])), min_size=1, max_size=6),
)
def test_the_displayed_value_is_an_answer_or_the_suggestion(layer, suggestion, answers):
    verdict = weigh_answers(layer, suggestion, answers)
    assert verdict.answered_value in {answer.value for answer in answers}
    assert verdict.value in {verdict.answered_value, suggestion.value if suggestion else ""}
    assert 0 <= verdict.confidence <= 1
