"""A confident classifier's sense is displayed in place of a doubtful projected sense."""

import pytest
from playwright.sync_api import expect

from annotate.review.payload import build_review_sentence
from corpora.core.annotations import Suggestion
from corpora.core.visibility import Viewer
from corpora.services.suggestions import refresh_suggestions
from tests.support.factories import get_displayed_values, get_rows, make_corpus, make_translated_sentence
from tests.support.relinking_cases import BANK, SHORE


def make_disagreement(members, projected_confidence=0.2, predicted_confidence=0.8):
    """`rive` has the projected sense BANK and the classifier's sense SHORE."""
    sentence = make_translated_sentence(f"rive/NOUN/rive/{BANK} verte/ADJ", f"bank/NOUN/bank/{BANK}", {1: [1]})
    sentence.tokens[0].confidence = {"sense": projected_confidence}
    corpus = make_corpus([sentence], members=members, language="fr", layers=["sense", "links"])
    suggestion = Suggestion(SHORE, predicted_confidence, "model:1", hint_scores=(0.1,))
    refresh_suggestions(corpus, corpus.sentences.published(), lambda rows: [{"sense": [suggestion, None]}])
    return corpus


@pytest.mark.parametrize(
    ("projected_confidence", "predicted_confidence", "expected"),
    [(0.2, 0.8, [SHORE, BANK]), (0.2, 0.4, [BANK, SHORE]), (0.5, 0.99, [BANK, SHORE])],
)
def test_only_a_confident_sense_overrides_a_doubtful_one(
    members, teammate, projected_confidence, predicted_confidence, expected
):
    corpus = make_disagreement(members, projected_confidence, predicted_confidence)
    payload = build_review_sentence(get_rows(corpus)[0], Viewer(teammate.pk, "annotator"))
    cell = payload.words[0].cells["sense"]
    assert [option.value for option in cell.options[:2]] == expected
    assert cell.value == expected[0]
    assert cell.is_doubtful
    assert payload.source[0].likeliest_id is None


def test_rule_14_the_browser_and_the_server_display_the_same_overriding_sense(screen, members, teammate):
    corpus = make_disagreement(members)
    page = screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w1").page
    predicted_forms = "#target .word:has(.predicted) .form"
    screen.expect_texts(predicted_forms, "rive")
    expect(page.locator("#source .unprojected")).to_have_count(0)

    screen.press_keys("Delete")
    screen.expect_saved()
    screen.expect_texts("#source .unprojected", "bank")
    assert get_displayed_values(corpus, teammate, layer="sense")[0].value == ""

    page.context.set_offline(True)
    screen.get_word("bank", "#source").click()
    screen.expect_texts(predicted_forms, "rive")
    page.context.set_offline(False)
    screen.expect_saved()
    assert get_displayed_values(corpus, teammate, layer="sense")[0].value == SHORE
