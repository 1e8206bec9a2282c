"""The message of an undo names the value or the span that it removed."""

import pytest
from django.urls import reverse

from tests.support.factories import make_corpus, make_translated_sentence, submit_answers

SENSE = "08414119-n"
OTHER_SENSE = "08414381-n"


@pytest.mark.parametrize(
    ("layer", "value", "expected"),
    [
        ("sense", "", "no sense"),
        ("sense", OTHER_SENSE, f"sense {OTHER_SENSE}"),
        ("sense", SENSE, f"sense {SENSE}"),
        ("sense", f"{SENSE}|2", "span “grand jury”"),
        ("sense", "bad-translation", "sense bad translation"),
        ("links", "1,2", "links to “the panel”"),
        ("links", "", "links (empty)"),
        ("lemma", "", "lemma (empty)"),
        ("comment", "Check the source.", "comment"),
        ("flag", "", "not sure (removed)"),
    ],
)
def test_an_undo_names_the_value_on_a_single_token(client, members, teammate, layer, value, expected):
    sentence = make_translated_sentence(f"le grand jury/NOUN/jury/{SENSE}", "the panel", {3: [2]})
    corpus = make_corpus([sentence], members=members, language="fr", layers=["sense"])
    submit_answers(corpus, teammate, {3: value}, layer=layer)
    client.force_login(teammate)
    response = client.post(reverse("api-undo", args=[corpus.pk]), {}, content_type="application/json")
    assert response.json()["message"] == f"Undone: {expected} on “jury”, in “le grand jury”."
