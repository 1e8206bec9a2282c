"""A projected sentence, and the senses that the server and the browser must both derive from changed links."""

from tests.support.factories import add_suggestions, make_corpus, make_translated_sentence

HAPPEN = "00339934-v"
BANK = "08420278-n"
SHORE = "09213565-n"
TODAY = "00207366-r"


def make_projection(members, **settings):
    """`banque` has the sense of `bank`, and a model suggests that sense too. `happened` is linked to no word."""
    text = make_translated_sentence(
        f"ce/PRON qui/PRON est/AUX arrivé/VERB/arriver banque/NOUN/banque/{BANK} rive/NOUN/rive ici/ADV/ici",
        f"what/PRON happened/VERB/happen/{HAPPEN} bank/NOUN/bank/{BANK} here/ADV",
        {1: [1], 5: [3]},
    )
    corpus = make_corpus([text], members=members, language="fr", layers=["tag", "sense", "links"], **settings)
    add_suggestions(corpus, {"banque": BANK, "ici": TODAY}, layer="sense")
    return corpus


# Each case has its steps as (layer, token id, value), then the expected senses by token id.
CASES = {
    "three words linked to one": (
        [("links", 1, "1,2"), ("links", 2, "2"), ("links", 4, "2")],
        {4: HAPPEN, 5: BANK, 7: TODAY},
    ),
    "a verb before an auxiliary": ([("links", 3, "2"), ("links", 4, "2")], {4: HAPPEN, 5: BANK, 7: TODAY}),
    "an auxiliary before a pronoun": ([("links", 2, "2"), ("links", 3, "2")], {3: HAPPEN, 5: BANK, 7: TODAY}),
    "a link deleted": ([("links", 5, "")], {7: TODAY}),
    "a link deleted and restored": ([("links", 5, ""), ("links", 5, "3")], {5: BANK, 7: TODAY}),
    "a second link to a projected sense": ([("links", 6, "3")], {5: BANK, 7: TODAY}),
    "a new link, then the old one deleted": ([("links", 6, "3"), ("links", 5, "")], {6: BANK, 7: TODAY}),
    "a link that brings no sense": ([("links", 7, "4")], {5: BANK, 7: TODAY}),
    "a head chosen by a person": ([("links", 6, "3"), ("sense", 6, BANK)], {6: BANK, 7: TODAY}),
    "a head with a corrected sense": ([("links", 6, "3"), ("sense", 5, SHORE)], {5: SHORE, 7: TODAY}),
}
