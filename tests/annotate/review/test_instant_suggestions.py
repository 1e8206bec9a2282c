"""An answer reaches the sentences that the browser has already loaded, and Enter stores what is displayed."""

from corpora.core.visibility import SYSTEM_VIEWER
from tests.annotate.review.network import FaultyNetwork
from tests.support.factories import add_suggestions, get_rows, make_corpus


def get_gold_tags(corpus):
    return [" ".join(filter(None, row.get_view(SYSTEM_VIEWER).get_gold_values("tag"))) for row in get_rows(corpus)]


def test_rule_14_an_answer_reaches_prefetched_sentences_whatever_the_timing(screen, page, members):
    corpus = make_corpus(["can vei can", "can manja", "gat vei", "gat dormís", "gat canta"], members=members)
    add_suggestions(corpus, dict.fromkeys(["can", "vei", "manja", "gat", "dormís", "canta"], "VERB"))
    second_id = get_rows(corpus)[1].pk
    with page.expect_response(lambda response: f"after={get_rows(corpus)[2].pk}&" in response.url):
        screen.open_url(f"/corpora/{corpus.pk}/queue/?queue=order")
    with page.expect_response(f"**/sentences/{second_id}/sheet/*"):
        screen.press_keys("n")
    screen.expect_tags("NOUN VERB NOUN")
    screen.press_keys("Enter")
    screen.expect_tags("NOUN VERB")
    screen.press_keys("Enter")
    screen.expect_words("gat vei")
    screen.expect_saved()

    # Offline, the answer cannot be suggested until the server has it.
    network = FaultyNetwork(page, "request")
    screen.press_keys("n Enter")
    screen.expect_words("gat dormís")
    screen.expect_tags("VERB VERB")
    network.restore_connection()
    screen.expect_tags("NOUN VERB")
    screen.press_keys("Enter")
    screen.expect_words("gat canta")
    screen.expect_saved()
    assert get_gold_tags(corpus) == ["NOUN VERB NOUN", "NOUN VERB", "NOUN VERB", "NOUN VERB", ""]
