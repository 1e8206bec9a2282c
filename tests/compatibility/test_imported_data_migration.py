"""The data migration that corrects what release 0.1.0 imported."""

from importlib import import_module

from django.apps import apps

from corpora.formats.wordnet import LexiconEntry
from corpora.imports import catalogue
from corpora.imports.lexicons import install_lexicon
from corpora.lexicons.queries import iterate_senses
from corpora.models import Corpus, Lexicon
from tests.support.import_export import DOG, SHORE, TALE, import_content


def test_the_migration_corrects_metadata_keys_gap_markers_and_the_licence_of_ancora(db):
    corpus = import_content(
        TALE, licence="GNU GPL 3.0", credit=catalogue.get_catalogue_entry("ud-catalan").credit
    ).corpus
    corpus.documents.update(metadata={"dialecte": "gascon"})
    import_content(TALE, corpus="other", licence="GNU GPL 3.0")
    install_lexicon("omw", "Italian", "it", [LexiconEntry("cane", DOG), LexiconEntry("GAP!", SHORE)])

    for operation in import_module("corpora.migrations.0004_correct_imported_data").Migration.operations:
        operation.code(apps, None)

    assert corpus.documents.get().metadata == {"dialect": "gascon"}
    assert dict(Corpus.objects.values_list("name", "licence")) == {"texts": "CC BY 4.0", "other": "GNU GPL 3.0"}
    assert [sense.lemma for sense in iterate_senses("it")] == ["cane"]
    assert Lexicon.objects.get().size == 1
