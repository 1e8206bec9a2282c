"""A toy WordNet and a French corpus for the tests of the sense classifier."""

import pytest

from corpora.imports.lexicons import install_lexicon, install_wordnet
from tests.models.wsd import toy_wordnet
from tests.support.factories import make_corpus


@pytest.fixture
def wordnet(db):
    install_wordnet(toy_wordnet.SYNSETS)
    install_lexicon("omw", "French", "fr", toy_wordnet.FRENCH)


@pytest.fixture
def french_corpus(wordnet, members):
    """Twelve sentences whose senses came from a file and are unreviewed."""
    return make_corpus(toy_wordnet.LINES, members=members, name="French", language="fr", layers=["sense"])
