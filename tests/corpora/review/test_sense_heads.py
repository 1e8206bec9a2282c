"""The senses that the server derives from changed links."""

import pytest

from tests.support.factories import (
    add_suggestions,
    get_displayed_values,
    make_corpus,
    make_translated_sentence,
    submit_answers,
)
from tests.support.relinking_cases import BANK, CASES, TODAY, make_projection


def get_senses(corpus, user):
    return {
        token_id: item.value
        for token_id, item in enumerate(get_displayed_values(corpus, user, layer="sense"), 1)
        if item.value
    }


@pytest.mark.parametrize("case", CASES)
def test_rule_11_one_source_sense_goes_to_one_head(members, teammate, case):
    corpus = make_projection(members)
    steps, expected = CASES[case]
    for layer, token_id, value in steps:
        submit_answers(corpus, teammate, {token_id: value}, layer=layer)
    assert get_senses(corpus, teammate) == expected


def test_rule_14_retraining_does_not_restore_the_sense_of_a_deleted_link(members, teammate):
    corpus = make_projection(members)
    submit_answers(corpus, teammate, {5: ""}, layer="links")
    add_suggestions(corpus, {"banque": BANK, "ici": TODAY}, layer="sense", confidence=0.99)
    assert get_senses(corpus, teammate) == {7: TODAY}


def test_two_source_tokens_with_the_same_sense_each_project_it_once(members, teammate):
    sentence = make_translated_sentence("banque/NOUN banque/NOUN", f"bank/NOUN/bank/{BANK} bank/NOUN/bank/{BANK}", {})
    corpus = make_corpus([sentence], members=members, layers=["sense", "links"])
    submit_answers(corpus, teammate, {1: "1", 2: "2"}, layer="links")
    assert get_senses(corpus, teammate) == {1: BANK, 2: BANK}


def test_blind_links_do_not_move_a_colleagues_senses(members, teammate, colleague):
    corpus = make_projection(members, quorum=2)
    submit_answers(corpus, teammate, {5: "", 6: "3"}, layer="links", validate=True)
    assert get_senses(corpus, colleague) == {5: BANK, 7: TODAY}
