import pytest

from corpora.formats.wordnet import LexiconEntry, Synset
from corpora.imports.lexicons import install_lexicon, install_wordnet
from harness.review_screen import ReviewScreen, sign_in
from tests.support.factories import make_corpus, make_translated_sentence


@pytest.fixture
def screen(page, teammate):
    sign_in(page, "teammate")
    return ReviewScreen(page)


@pytest.fixture
def projection(members):
    """An English-French sentence whose `banque` has the wrong sense and whose `monte` has lost its link."""
    install_wordnet(
        [
            Synset(
                "09213565-n",
                ("bank",),
                "ground beside a river",
                ("they fished from the bank",),
                "",
                (("@", "09437454-n"),),
            ),
            Synset("09437454-n", ("slope",), "ground that is not level"),
            Synset("08420278-n", ("bank",), "a firm that keeps money"),
            Synset("02787772-n", ("bank_building",), "the premises of such a firm"),
            Synset("13319032-n", ("interest_rate",), "the price of a loan"),
            Synset("01968569-v", ("rise",), "to go up"),
        ],
        sample=True,
    )
    install_lexicon("omw", "fra", "fr", [LexiconEntry("banque", "02787772-n")], sample=True)
    first = make_translated_sentence(
        "La/DET banque/NOUN/banque/09213565-n monte/VERB son/DET taux/NOUN/taux/13319032-n d'/ADP intérêt/NOUN",
        "The bank/NOUN/bank/09213565-n raises/VERB/raise/01968569-v its interest_rate/NOUN/interest_rate/13319032-n",
        {1: [1], 2: [2], 4: [4], 5: [5]},
    )
    second = make_translated_sentence("Un/DET livret/NOUN", "A passbook/NOUN", {1: [1], 2: [2]})
    layers = ["tag", "sense", "links"]
    return make_corpus([first, second], members=members, name="French", language="fr", layers=layers, sample=True)
