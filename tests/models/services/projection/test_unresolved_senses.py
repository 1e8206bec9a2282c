"""Projecting a corpus whose sense keys have no synsets yet."""

import pytest

from corpora.exceptions import UserError
from corpora.models import Corpus
from models.services.projection.pipeline import ProjectionConfig, project_corpus
from tests.support.factories import get_rows, make_corpus, make_sentence
from tests.support.format_io import write_file
from tests.support.import_export import DOG, install_small_wordnet

pytestmark = pytest.mark.django_db


def make_keyed_source(keys):
    sentence = make_sentence("the/DET dog/NOUN/dog")
    sentence.tokens[1].sense_keys = keys
    return make_corpus([sentence], trusted=True, name="English", language="en")


def project_into_french(source, tmp_path):
    config = ProjectionConfig("fr.txt", write_file(tmp_path, "le chien ||| 0-0 1-1\n", "fr.txt"), "statistical")
    return project_corpus(source=source, name="French", language="fr", config=config)


def test_projection_waits_for_wordnet_and_then_projects_the_senses(tmp_path):
    source = make_keyed_source("dog%1:05:00::")
    with pytest.raises(UserError, match="fetch wordnet"):
        project_into_french(source, tmp_path)
    assert not Corpus.objects.filter(name="French").exists()
    # This leaves the stored keys unresolved, as an import of WordNet does until its last step.
    install_small_wordnet()
    assert get_rows(project_into_french(source, tmp_path))[0].content.tokens[1].sense == DOG


def test_projection_waits_for_a_babelnet_table(tmp_path):
    install_small_wordnet()
    with pytest.raises(UserError, match="BabelNet table"):
        project_into_french(make_keyed_source("bn:00015267n"), tmp_path)


def test_a_key_that_wordnet_lacks_does_not_block_projection(tmp_path):
    install_small_wordnet()
    corpus = project_into_french(make_keyed_source("dog%1:99:00::"), tmp_path)
    assert get_rows(corpus)[0].content.forms == ["le", "chien"]
