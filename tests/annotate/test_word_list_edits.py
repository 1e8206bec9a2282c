"""An invalid row on the word-list page loses nothing that was typed."""

import pytest
from django.urls import reverse

from harness.review_screen import sign_in
from models.services.pos import word_lists


@pytest.mark.parametrize(("form", "close_form"), [("", "gos"), ("zorg", "")])
def test_valid_rows_are_saved_and_an_invalid_row_can_be_corrected(page, corpus, form, close_form):
    word_lists.update_word_list("oc", False, {"aaa": "old"})
    sign_in(page, "teammate")
    page.goto(reverse("word-list", args=["oc"]))
    form_input = page.locator("[name=form]").first
    close_form_input = page.locator("[name=close_form]").first
    form_input.fill(form)
    close_form_input.fill(close_form)
    page.get_by_label("aaa").fill("new")
    page.keyboard.press("Enter")
    assert "The row below was not saved." in page.inner_text("[role=alert]")
    assert word_lists.get_word_list_pairs("oc")["aaa"] == "new"
    assert (form_input.input_value(), close_form_input.input_value()) == (form, close_form)

    form_input.fill("zorg")
    close_form_input.fill("gos")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert word_lists.get_word_list_pairs("oc")["zorg"] == "gos"
    assert page.locator("[role=alert]").count() == 0
