import re
from urllib.parse import urlsplit

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from corpora.models import Change
from harness.live_instance import LiveInstance
from harness.review_screen import ReviewScreen, sign_in
from tests.support.factories import get_displayed_values, get_rows, submit_answers, submit_edit


@pytest.fixture
def open_screen(screen, corpus):
    """On `la` in the first sentence, with the rest of the queue loaded."""
    with screen.page.expect_response(lambda response: "/next/" in response.url and not response.json()["sheet"]):
        return screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w3")


def test_work_goes_on_through_a_dropped_connection(open_screen, corpus, teammate):
    open_screen.page.context.set_offline(True)
    open_screen.press_keys("p Enter Enter")
    open_screen.expect_words("Parla al vesin .")
    open_screen.expect_save_state("offline")
    open_screen.page.context.set_offline(False)
    open_screen.expect_saved()
    assert ([row.is_gold for row in get_rows(corpus)], get_displayed_values(corpus, teammate)[2].value) == (
        [True, True, False],
        "PRON",
    )


def test_a_save_whose_acknowledgement_is_lost_is_applied_once(open_screen):
    open_screen.page.route("**/judgements/", lambda route: route.fetch() and route.abort(), times=1)
    open_screen.press_keys("p")
    open_screen.expect_save_state("offline")
    open_screen.expect_saved()
    assert Change.objects.count() == 1


def test_a_reload_loses_neither_unsaved_answers_nor_half_typed_text(open_screen, corpus, teammate):
    open_screen.page.route("**/judgements/", lambda route: route.abort())
    open_screen.press_keys("p Shift+G")
    open_screen.page.keyboard.type("voir")
    open_screen.page.reload()
    open_screen.expect_tags("DET NOUN PRON VERB PUNCT")
    open_screen.page.unroute("**/judgements/")
    open_screen.expect_saved()
    assert (
        get_displayed_values(corpus, teammate)[2].value,
        get_displayed_values(corpus, teammate, layer="gloss")[3].value,
    ) == ("PRON", "voir")


def test_an_expired_sign_in_keeps_the_work_for_its_author_alone(open_screen, corpus, teammate):
    Session.objects.all().delete()
    open_screen.press_keys("p")
    open_screen.expect_save_state("signed-out")
    other_tab = open_screen.page.context.new_page()
    sign_in(other_tab, "colleague")
    with open_screen.page.expect_response("**/judgements/") as retry:
        pass
    assert (retry.value.status, Change.objects.count()) == (401, 0)
    other_tab.click("text=Sign out")
    sign_in(other_tab, "teammate")
    open_screen.expect_saved()
    assert [change.author for change in Change.objects.all()] == [teammate]


@pytest.mark.slow
def test_a_server_restart_loses_nothing(browser, tmp_path):
    (tmp_path / "oc.txt").write_text("Lo can la vei. Parla al vesin.", encoding="utf-8")
    with LiveInstance(tmp_path / "home") as orpail, browser.new_context() as context:
        orpail.run_command("import", tmp_path / "oc.txt", "--corpus", "oc", "--lang", "oc")
        server = orpail.start_server()
        orpail.create_admin()
        screen = ReviewScreen(context.new_page())
        sign_in(screen.page, "admin", orpail.url)
        screen.open_url(f"{orpail.url}/corpora/1/queue/")
        server.kill()
        screen.press_keys("d n p v f Enter")
        screen.expect_save_state("offline")
        orpail.start_server(urlsplit(orpail.url).port)
        screen.expect_saved()
        screen.expect_words("Parla a lo vesin .")
        assert re.findall(r"\t([A-Z]{3,})\t", orpail.run_command("export", "oc")) == [
            "DET",
            "NOUN",
            "PRON",
            "VERB",
            "PUNCT",
        ]


@pytest.mark.parametrize(("button", "kept"), [("Save the ticked answers", "PRON"), ("Keep the saved version", "ADV")])
def test_a_conflict_shows_both_versions(open_screen, corpus, teammate, button, kept):
    submit_answers(corpus, teammate, {3: "ADV"})
    open_screen.press_keys("p")
    expect(open_screen.page.locator("#conflict[open] tbody td")).to_have_text(["", "la", "tag", "PRON", "ADV"])
    open_screen.get_button(button).click()
    open_screen.expect_saved()
    open_screen.expect_tags(f"DET NOUN {kept} VERB PUNCT")
    assert get_displayed_values(corpus, teammate)[2].value == kept


def test_answers_on_a_resegmented_sentence_are_kept_where_their_words_are(open_screen, corpus, teammate, colleague):
    open_screen.page.context.set_offline(True)
    open_screen.press_keys("p u Enter")
    submit_edit(corpus, colleague, "respell", 4, "vetz")
    open_screen.page.context.set_offline(False)
    expect(open_screen.page.locator("#conflict[open]")).to_contain_text("this word was replaced")
    open_screen.get_button("Save the ticked answers").click()
    open_screen.expect_saved()
    assert [item.state for item in get_displayed_values(corpus, teammate)] == [
        "gold",
        "gold",
        "gold",
        "suggested",
        "gold",
    ]
