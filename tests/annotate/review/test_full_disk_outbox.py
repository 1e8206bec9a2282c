from playwright.sync_api import expect

from corpora.models import Change
from tests.support.factories import get_displayed_values, get_rows
from tests.support.full_disk import fail_inserts


def test_rule_14_answers_wait_in_the_outbox_until_the_disk_has_space(screen, corpus, teammate):
    screen.open_url(f"/sentences/{get_rows(corpus)[0].pk}/#w3")
    with fail_inserts("corpora_change"):
        screen.press_keys("p")
        screen.expect_save_state("disk-full")
        screen.page.reload()
        expect(screen.page.get_by_text("disk is full")).to_be_visible()
        screen.expect_tags("DET NOUN PRON VERB PUNCT")
    screen.expect_saved()
    assert (Change.objects.count(), get_displayed_values(corpus, teammate)[2].value) == (1, "PRON")
