"""Importing a release restores its documents, splits, metadata, licence and credit."""

from pathlib import Path

import pytest
from django.utils import translation

from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.models import Corpus
from corpora.services.derived_fields import recompute_derived_fields
from corpora.services.documents import update_document
from tests.support.factories import submit_answers
from tests.support.import_export import export_bytes, import_content, make_conllu, make_zip, read_zip

pytestmark = pytest.mark.django_db
NAME = "Textes d'Alsace & <Lorraine>"
LICENCE = "Licence d'usage & CC BY 4.0"
CREDIT = "L'équipe\n- et ses amis"
LINES = [f"mot{number}/NOUN" for number in range(40)]
# Made by release 0.1.0 from the corpus of `create_edited_corpus`.
LEGACY_RELEASE = Path(__file__).parents[2] / "compatibility" / "format_1" / "release.zip"


def set_attribution(corpus):
    Corpus.objects.filter(pk=corpus.pk).update(licence=LICENCE, credit=CREDIT)
    return Corpus.objects.get(pk=corpus.pk)


def create_edited_corpus():
    content = make_conllu(*LINES[:20], document="tale") + make_conllu(*LINES[20:], document="song")
    corpus = import_content(content, corpus=NAME, status="gold").corpus
    for document, dialect in zip(corpus.documents.order_by("pk"), ["gascon", "provençau"], strict=True):
        update_document(document, document.name, {"dialect": dialect})
    return set_attribution(corpus)


def create_regrouped_corpus():
    """Documents and dialects are named only by shuffled sentence ids."""
    ids = [f"{('tale_gascon', 'song_lemosin')[index % 2]}.s{index}" for index in range(len(LINES))]
    report = import_content(make_conllu(*LINES, ids=ids), corpus=NAME, status="gold", pattern="{document}_{dialect}.s*")
    return set_attribution(report.corpus)


def create_corpus_without_headers():
    import_content(make_conllu(*LINES[:20]), "first.conllu", corpus=NAME, status="gold", split="test")
    return set_attribution(import_content(make_conllu(*LINES[20:]), "second.conllu", corpus=NAME, status="gold").corpus)


def summarize_corpus(corpus):
    documents = [
        (
            document.name,
            document.metadata,
            [(row.content.text, row.split) for row in document.sentences.order_by("position")],
        )
        for document in corpus.documents.order_by("pk")
    ]
    return corpus.language, corpus.licence, corpus.credit, documents


def import_release(content, **options):
    return import_content(content, "release.zip", corpus="copy", language="", **options)


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize(
    "create_corpus", [create_edited_corpus, create_regrouped_corpus, create_corpus_without_headers]
)
def test_a_release_is_imported_as_the_same_corpus(create_corpus, language):
    corpus = create_corpus()
    with translation.override(language):
        release = export_bytes(corpus, "release")
    assert summarize_corpus(import_release(release).corpus) == summarize_corpus(corpus)


def test_a_release_of_version_0_1_0_is_imported_as_the_same_corpus():
    assert summarize_corpus(import_release(LEGACY_RELEASE).corpus) == summarize_corpus(create_edited_corpus())


def test_the_files_of_a_release_can_be_imported_without_their_zip(tmp_path):
    corpus = create_edited_corpus()
    for name, text in read_zip(export_bytes(corpus, "release")).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    copy = import_paths(sorted(tmp_path.iterdir()), ImportOptions("copy")).corpus
    assert summarize_corpus(copy) == summarize_corpus(corpus)


def test_options_override_what_a_release_states():
    copy = import_release(export_bytes(create_edited_corpus(), "release"), licence="CC0", split="dev").corpus
    assert (copy.licence, copy.credit) == ("CC0", CREDIT)
    assert set(copy.sentences.values_list("split", flat=True)) == {"dev"}


def test_a_manual_edit_to_a_split_file_is_imported():
    files = read_zip(export_bytes(create_edited_corpus(), "release"))
    [train_name] = [name for name in files if name.endswith("-train.conllu")]
    files[train_name] = files[train_name].replace("NOUN", "VERB", 1)
    report = import_release(make_zip(files))
    assert report.statistics.tag_pair_counts == {("NOUN", ""): len(LINES) - 1, ("VERB", ""): 1}
    assert "it differs from the train, dev and test files" in str(report)


def test_an_invalid_manifest_is_rejected():
    files = read_zip(export_bytes(create_edited_corpus(), "release")) | {"orpail-release.json": '{"licence": 1}'}
    with pytest.raises(UserError, match="not a valid release manifest"):
        import_release(make_zip(files))


def test_the_data_card_is_not_html_escaped():
    card = read_zip(export_bytes(create_edited_corpus(), "release"))["README.md"]
    assert card.startswith(f"# {NAME}\n")
    assert f"- Licence: {LICENCE}\n- Credit: {CREDIT}\n" in card


def test_the_data_card_is_in_the_language_of_the_user():
    corpus = import_content(make_conllu(*["un/DET " * 99 + "mot/NOUN"] * 15), status="gold").corpus
    update_document(corpus.documents.get(), "conte", {"dialect": "gascon"})
    with translation.override("fr"):
        card = read_zip(export_bytes(corpus, "release"))["README.md"]
    assert "| `oc_texts-ud-all.conllu` | 15 | 1\xa0500 |" in card
    assert "| Dialecte | Phrases |" in card
    assert "| étiquette | 0 (0,0\xa0%) | 0 (0,0\xa0%) | 1\xa0500 (100,0\xa0%) |" in card
    assert "Sentences" not in card


def test_the_data_card_counts_an_imported_value_with_one_blind_judgement_as_imported(owner):
    corpus = import_content(make_conllu("can/NOUN"), status="gold", owner=owner).corpus
    corpus.quorum = 2
    corpus.save()
    recompute_derived_fields(corpus)
    submit_answers(corpus, owner, {}, validate=True)
    assert "| tag | 0 (0.0%) | 0 (0.0%) | 1 (100.0%) |" in read_zip(export_bytes(corpus, "release"))["README.md"]
