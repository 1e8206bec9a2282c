"""In a browser: create the first admin, set a quorum, invite an annotator and call the API."""

from annotate.services import accounts
from harness.live_instance import PASSWORD


def create_account(page, link, username):
    page.goto(link)
    page.get_by_label("Username").fill(username)
    for field in ("password1", "password2"):
        page.fill(f"[name={field}]", PASSWORD)
    page.click("main button.primary")


def test_an_admin_sets_up_blind_work_invites_a_colleague_and_tries_the_api(page, corpus):
    create_account(page, accounts.build_setup_path(), "first")
    page.goto(f"/corpora/{corpus.pk}/team/")
    page.get_by_label("Judgements that must agree").fill("2")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_selector("#job[data-state=done]")
    page.goto(f"/corpora/{corpus.pk}/team/")
    page.get_by_role("button", name="Make an invitation link").click()
    link = page.inner_text("#secret")
    page.get_by_role("button", name="Sign out").click()
    create_account(page, link, "newcomer")
    assert page.inner_text("h1") == "Occitan"

    page.goto("/api/")
    page.get_by_text("The corpora of which you are a member.").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert '"quorum": 2' in page.inner_text(".live-responses-table")
