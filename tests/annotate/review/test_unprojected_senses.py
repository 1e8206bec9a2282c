"""A source sense that no word has is an item: Space stops on it, and one key assigns or dismisses it."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from corpora.core.layers.notes import DISMISSED_SENSES_LAYER
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from tests.support.factories import (
    add_suggestions,
    export_conllu,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_translated_sentence,
    submit_answers,
    submit_edit,
)
from tests.support.relinking_cases import BANK, HAPPEN, SHORE, make_projection

DISMISSED = DISMISSED_SENSES_LAYER.name


def dismiss_sense(corpus, user, token_id, source_ids, index=0):
    row = get_rows(corpus)[index]
    annotation = AnnotationInput(token_id, DISMISSED, source_ids)
    submission = Submission(row.pk, row.text_version, row.get_judgement_version(user.pk), [annotation])
    record_judgements(author=user, corpus=corpus, submissions=[submission])


def get_sheet(client, corpus, user):
    client.force_login(user)
    return client.get(reverse("api-sheet", args=[get_rows(corpus)[0].pk])).json()


def test_a_sense_is_dismissed_or_assigned_with_one_key_even_offline(screen, members, teammate):
    corpus = make_projection(members)
    page = screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w1").page
    screen.expect_texts("#source .unprojected", "happened")
    expect(page.locator("#target .word:has(.predicted) .form")).to_have_text(["ici"])

    screen.press_keys("Space")
    expect(page.locator("#word")).to_have_text("◌ happened")
    screen.expect_current_word("arrivé")
    screen.press_keys("0")
    screen.expect_saved()
    page.reload()
    screen.expect_texts("#source .dismissed", "happened")
    screen.press_keys("Control+z")
    screen.expect_texts("#source .unprojected", "happened")

    screen.press_keys("Home")
    page.context.set_offline(True)
    screen.press_keys("Space 1")
    expect(page.locator("#source .unprojected")).to_have_count(0)
    # A sense that loses its link becomes an item at once.
    screen.press_keys(", e Delete")
    screen.expect_texts("#source .unprojected", "bank")
    page.context.set_offline(False)
    screen.expect_saved()
    values = [get_displayed_values(corpus, teammate, layer=layer)[3].value for layer in ("sense", "links")]
    assert values == [HAPPEN, "2"]


@pytest.mark.parametrize(("quorum", "is_shared"), [(1, True), (2, False)])
def test_rule_3_a_dismissal_is_shared_only_in_open_review(
    client, members, teammate, colleague, owner, quorum, is_shared
):
    corpus = make_projection(members, quorum=quorum)
    dismiss_sense(corpus, teammate, 4, "2")
    for user in (colleague, owner):
        sheet = get_sheet(client, corpus, user)
        assert sheet["source"][1].get("dismissed", False) == is_shared
        assert not any(DISMISSED in word["cells"] or "notes" in word for word in sheet["words"])
        history = client.get(reverse("history", args=[sheet["id"]])).text
        assert ("dismissed source sense" in history) == is_shared


def test_a_dismissal_is_not_exported(members, teammate):
    corpus = make_projection(members)
    submit_answers(corpus, teammate, validate=True)
    expected = export_conllu(corpus)
    dismiss_sense(corpus, teammate, 4, "2")
    assert export_conllu(corpus) == expected


def test_rule_12_a_dismissal_follows_its_source_word_through_a_merge(client, projection, teammate, colleague):
    dismiss_sense(projection, teammate, 1, "2", index=1)
    submit_edit(projection, teammate, "merge-sentences", 1)
    source = get_sheet(client, projection, colleague)["source"]
    assert [word["form"] for word in source if word.get("dismissed")] == ["passbook"]


def test_a_sense_that_only_the_model_proposes_does_not_make_its_word_less_likely(client, members, teammate):
    sentence = make_translated_sentence("belle/ADJ rive/NOUN", f"the/DET bank/NOUN/bank/{BANK}", {})
    corpus = make_corpus([sentence], members=members, language="fr", layers=["sense"])
    add_suggestions(corpus, {"rive": SHORE}, layer="sense")
    assert get_sheet(client, corpus, teammate)["source"][1]["likeliest"] == 2


def test_a_pass_with_senses_marks_only_the_links_that_can_decide_one(screen, members):
    sentence = make_translated_sentence(
        f"la/DET caisse/NOUN/caisse/{BANK} rurale/ADJ a/AUX fermé/VERB",
        f"bank/NOUN/bank/{BANK} closed/VERB",
        {1: [1], 2: [1], 3: [1], 4: [2], 5: [2]},
    )
    sentence.tokens[1].span = (3,)
    sentence.tokens[1].expression_lemma = "caisse rurale"
    for token in sentence.tokens:
        token.confidence = {"links": 0.2}
    corpus = make_corpus([sentence], members=members, language="fr", layers=["sense", "links"])
    url = f"/sentences/{get_rows(corpus)[0].pk}/"
    marked_forms = "#target .word:has(.links[data-state=doubtful]) .form"
    screen.open_url(url).expect_texts(marked_forms, "caisse fermé")
    screen.press_keys("1")
    screen.expect_current_word("fermé")
    screen.expect_texts(marked_forms, "fermé")
    screen.expect_saved()
    screen.open_url(f"{url}?layers=links").expect_texts(marked_forms, "la caisse rurale a fermé")
