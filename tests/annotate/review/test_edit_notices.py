"""Rule 12 through the API and on the screen."""

from playwright.sync_api import expect

from tests.support.factories import get_displayed_values, get_rows, make_corpus, submit_answers

CHOSEN_SENSE = "08420278-n"


def post_edit(client, row, **edit):
    body = {"request": "edit-1", "edit": {"text_version": 1, "version": 0, **edit}}
    response = client.post(f"/api/sentences/{row.pk}/edits/", body, content_type="application/json")
    assert response.status_code == 200
    return response.json()


def test_rule_12_the_reply_and_its_replay_name_the_dropped_answers(client, corpus, teammate, colleague):
    submit_answers(corpus, colleague, {2: "ADJ"})
    client.force_login(teammate)
    replies = [post_edit(client, get_rows(corpus)[0], kind="respell", token=2, typed="gos") for _ in range(2)]
    assert "no longer count: can (tag)." in replies[0]["message"]
    assert replies[1]["message"] == replies[0]["message"]


def test_rule_12_a_new_word_of_a_projection_gets_its_own_lemma(client, projection, teammate):
    projection.source = make_corpus(["bank"], name="English", language="en")
    projection.save()
    client.force_login(teammate)
    reply = post_edit(client, get_rows(projection)[0], kind="respell", token=2, typed="adjoints")
    cell = reply["sheet"]["words"][1]["cells"]["lemma"]
    assert (cell["value"], cell["state"]) == ("adjoint", "suggested")


def test_rule_12_the_screen_names_dropped_answers_and_enter_keeps_a_spanned_sense(screen, projection, teammate):
    submit_answers(projection, teammate, {2: f"{CHOSEN_SENSE}|1"}, layer="sense")
    submit_answers(projection, teammate, {1: "PRON"})
    screen.open_url(f"/sentences/{get_rows(projection)[0].pk}/#w1").press_keys("Shift+E Control+a")
    screen.page.keyboard.type("Une\n")
    screen.expect_words("Une banque monte son taux d' intérêt")
    expect(screen.page.locator("#notice")).to_contain_text("no longer count: La (tag).")
    screen.press_keys("Enter")
    screen.expect_words("Un livret")
    screen.expect_saved()
    assert get_displayed_values(projection, teammate, layer="sense")[1].value == f"{CHOSEN_SENSE}|8"
