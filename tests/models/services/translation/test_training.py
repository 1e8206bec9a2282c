"""Training a phrase-based translator from files."""

import zipfile

import pytest

from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from models.services.projection import coverage
from models.services.projection.pipeline import ProjectionConfig, project_corpus
from models.services.translation.component import TRANSLATOR
from models.translation.apertium import list_installed_pairs
from tests.support.factories import export_conllu, get_rows, submit_answers
from tests.support.format_io import write_file
from tests.support.import_export import make_zip
from tests.support.parallel_data import PAIRS
from tests.support.training import train_senses, train_translator

pytestmark = pytest.mark.django_db

ENGLISH, FRENCH = ("\n".join(" ".join(pair[side]) for pair in PAIRS) for side in (0, 1))


def test_a_zip_gives_its_pairs_in_the_language_and_nothing_else(tmp_path):
    columns = "\n".join(f"the cat sees {n} birds\tle chat voit {n} oiseaux" for n in range(20))
    files = {"a/x.en": ENGLISH, "a/x.fr": FRENCH, "a/x.de": ENGLISH, "b/x.tsv": columns, "notes.txt": "Made up."}
    version = train_translator("fr", parallel=[write_file(tmp_path, make_zip(files), "all.zip")])
    assert [(source.name, source.size) for source in version.sources] == [
        ("all.zip/a/x.fr", 128),
        ("all.zip/b/x.tsv", 20),
    ]
    assert TRANSLATOR.load_model(version).decode(["birds"])[0] == ["oiseaux"]


def test_monolingual_text_trains_the_language_model(tmp_path):
    files = [write_file(tmp_path, ENGLISH, "x.en"), write_file(tmp_path, FRENCH, "x.fr")]
    version = train_translator(
        "fr", parallel=files, monolingual=[write_file(tmp_path, "<p>Un loup dort. Il rêve.</p>")]
    )
    assert "un loup dort" in TRANSLATOR.load_model(version).language_model.log_probabilities


@pytest.mark.parametrize(
    ("names", "french", "cause"),
    [
        (("x.en", "x.fr"), "un chat", "x.fr: there are 1 lines for 128"),
        (("english.txt", "french.txt"), FRENCH, "text.en and text.fr"),
    ],
)
def test_files_that_do_not_match_or_do_not_name_their_languages_are_rejected(tmp_path, names, french, cause):
    with pytest.raises(UserError, match=cause):
        train_translator(
            "fr", parallel=[write_file(tmp_path, ENGLISH, names[0]), write_file(tmp_path, french, names[1])]
        )


@pytest.mark.skipif("ca-oc" not in list_installed_pairs(), reason="needs apertium-eng-cat and apertium-oc-ca")
def test_semcor_goes_into_bengali_and_occitan_and_through_review_and_training_to_export(shared, tmp_path, admin):
    data = shared / "data"
    with zipfile.ZipFile(data / "semcor/semcor3.0-sgml.zip") as archive:
        document = archive.extract("semcor3.0/brown1/tagfiles/br-k01", tmp_path)
    import_paths([data / "wordnet/wordnet-3.0.zip"])
    semcor = import_paths([document], ImportOptions(corpus="SemCor", status="gold")).corpus
    texts = [data / "parallel/tatoeba-bn/ben.txt", data / "parallel/wikipedia-bn/dict.bn-en.bn"]
    assert train_translator("bn", parallel=texts).metrics["BLEU"] > 10

    for language, engine, min_percent in ("bn", "phrase-based", 50), ("oc", "apertium", 75):
        corpus = project_corpus(
            source=semcor, name=language, language=language, config=ProjectionConfig(engine, aligner="statistical")
        )
        assert coverage.get_corpus_coverage(corpus).projected_percent > min_percent
        word = next(token for token in get_rows(corpus)[0].content.tokens if token.sense)
        submit_answers(corpus, admin, {word.id: "02084071-n"}, layer="sense", validate=True)
        assert train_senses(language, recipe="naive-bayes").is_active
        assert any(row.suggestions.get("sense") for row in get_rows(corpus))
        [line] = [line for line in export_conllu(corpus).split("\n") if "Synset=02084071-n" in line]
        assert line.split("\t")[1] == word.form
