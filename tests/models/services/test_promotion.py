"""Which new versions are activated without evidence, and what happens when a version's file is missing."""

import io

import pytest
from django.core.management import call_command

from corpora.exceptions import UserError
from corpora.imports.lexicons import install_wordnet
from corpora.models import Corpus
from corpora.sample import load_sample
from models.common.metrics import Score
from models.common.serialization import ModelData
from models.models import ModelVersion, PromotionStatus, TrainingSource
from models.services import versions
from tests.models.wsd import toy_wordnet
from tests.support.factories import get_rows, make_corpus, submit_answers
from tests.support.format_io import write_file
from tests.support.parallel_data import PAIRS
from tests.support.pos_data import OCCITAN
from tests.support.training import train_senses, train_tagger

pytestmark = pytest.mark.django_db


def save_version(sizes=None, **arguments):
    sources = [TrainingSource("Corpus", "fr", size, role) for role, size in (sizes or {"gold": 100}).items()]
    defaults = {"kind": "senses", "language": "fr", "recipe": "light", "sources": sources}
    return versions.save_version(ModelData({}, {}), **defaults | arguments)


def run_train_command(*arguments):
    call_command("train", *map(str, arguments), stdout=io.StringIO(), stderr=io.StringIO())
    return ModelVersion.objects.filter(kind=arguments[0]).first()


def delete_file(version):
    version.file.storage.delete(version.file.name)


def make_sense_corpus(lines=toy_wordnet.LINES, name="French", **settings):
    return make_corpus(lines, name=name, language="fr", layers=["sense"], **settings)


@pytest.mark.parametrize(
    ("sizes", "arguments", "expected_status"),
    [
        ({"gold": 100, "projected": 1000}, {}, PromotionStatus.UNTESTED),
        ({"gold": 600, "projected": 470}, {}, PromotionStatus.UNTESTED),
        ({"gold": 100, "projected": 1000}, {"options": {"gold_only": False, "corpora": []}}, PromotionStatus.UNTESTED),
        ({"gold": 99, "projected": 2000}, {}, PromotionStatus.LESS_DATA),
        ({"gold": 190}, {}, PromotionStatus.LESS_DATA),
        ({"gold": 190, "raw": 5000}, {}, PromotionStatus.LESS_DATA),
        ({"gold": 5000}, {"recipe": "maxent"}, PromotionStatus.DIFFERENT),
        ({"gold": 5000}, {"options": {"gold_only": True}}, PromotionStatus.DIFFERENT),
        ({"gold": 5000}, {"options": {"close": []}}, PromotionStatus.DIFFERENT),
        ({"gold": 5000}, {"metrics": {"from": "de"}}, PromotionStatus.DIFFERENT),
        ({"gold": 190}, {"scores": {"test": Score(99, 99)}, "active_score": Score(50, 99)}, PromotionStatus.LESS_DATA),
        ({"gold": 190}, {"scores": {"test": Score(90, 100)}, "active_score": None}, PromotionStatus.LESS_DATA),
        ({"gold": 190}, {"scores": {"test": Score(90, 100)}, "active_score": Score(90, 100)}, PromotionStatus.PASSED),
        ({"gold": 190}, {"recipe": "maxent", "promote_untested": True}, PromotionStatus.UNTESTED),
        (
            {"gold": 190},
            {"scores": {"test": Score(50, 100)}, "active_score": Score(90, 100), "promote_untested": True},
            PromotionStatus.WORSE,
        ),
    ],
)
def test_without_evidence_a_version_needs_the_same_configuration_and_no_less_data(sizes, arguments, expected_status):
    previous = save_version({"gold": 100, "projected": 1000})
    candidate = save_version(sizes, **arguments)
    assert candidate.promotion_status == expected_status
    is_promoted = expected_status in (PromotionStatus.UNTESTED, PromotionStatus.PASSED)
    assert versions.get_active_version("senses", "fr") == (candidate if is_promoted else previous)


def test_the_command_does_not_activate_a_tagger_with_another_recipe_unless_told_to_promote_it():
    make_corpus(OCCITAN, trusted=True)
    run_train_command("pos", "--lang=oc", "--recipe=light")
    assert not run_train_command("pos", "--lang=oc", "--recipe=naive-bayes").is_active
    assert run_train_command("pos", "--lang=oc", "--recipe=naive-bayes", "--promote-untested").is_active


def test_the_command_does_not_activate_a_classifier_of_one_small_corpus_unless_told_to_promote_it():
    install_wordnet(toy_wordnet.SYNSETS)
    make_sense_corpus()
    make_sense_corpus([toy_wordnet.RICH], name="Small", trusted=True)
    run_train_command("senses", "--lang=fr", "--recipe=light")
    assert not run_train_command("senses", "--lang=fr", "--recipe=light", "--corpus=Small").is_active
    assert run_train_command("senses", "--lang=fr", "--recipe=light", "--corpus=Small", "--promote-untested").is_active


def test_the_command_does_not_activate_a_translator_of_fewer_pairs_unless_told_to_promote_it(tmp_path):
    lines = [f"{' '.join(source)}\t{' '.join(target)}" for source, target in PAIRS]
    large_file = write_file(tmp_path, "\n".join(lines[:30]), "large.tsv")
    small_file = write_file(tmp_path, "\n".join(lines[:20]), "small.tsv")
    run_train_command("translator", "--lang=fr", "--parallel", large_file)
    assert not run_train_command("translator", "--lang=fr", "--parallel", small_file).is_active
    assert run_train_command("translator", "--lang=fr", "--parallel", small_file, "--promote-untested").is_active


def test_retraining_the_sample_after_reviewing_activates_each_version(admin):
    load_sample(admin)
    occitan = Corpus.objects.get(language="oc")
    french = Corpus.objects.get(language="fr")
    for _round in range(2):
        assert train_tagger("oc", sample=True).is_active
        assert train_senses("fr", sample=True).is_active
        for corpus in (occitan, french):
            index, row = next((index, row) for index, row in enumerate(get_rows(corpus)) if not row.is_gold)
            rejected_senses = {token.id: "" for token in row.content.tokens if token.sense}
            submit_answers(corpus, admin, rejected_senses, layer="sense", index=index, validate=True)
    assert train_tagger("oc", sample=True).is_active
    assert train_senses("fr", sample=True).is_active


def test_a_tagger_whose_file_is_missing_is_replaced_by_retraining():
    make_corpus(OCCITAN, trusted=True)
    delete_file(train_tagger("oc", recipe="light"))
    version = train_tagger("oc", recipe="light")
    assert (version.is_active, version.promotion_status) == (True, PromotionStatus.REPLACED)


def test_a_classifier_whose_file_is_missing_is_replaced_by_any_recipe():
    install_wordnet(toy_wordnet.SYNSETS)
    make_sense_corpus()
    make_sense_corpus([f"{toy_wordnet.RICH} ici/ADV"], name="Test", split="test", trusted=True)
    delete_file(run_train_command("senses", "--lang=fr", "--recipe=light", "--no-refresh"))
    assert train_senses("fr", recipe="naive-bayes").is_active


def test_a_new_version_never_takes_the_name_of_a_missing_file():
    # Tests share one storage, which adds a random suffix to a name that another test has already used.
    previous = save_version(language="kw")
    delete_file(previous)
    assert save_version(language="kw").file.name != previous.file.name


def test_a_version_whose_file_is_missing_cannot_be_activated():
    previous = save_version()
    current = save_version()
    delete_file(previous)
    with pytest.raises(UserError, match="missing"):
        versions.activate_version(previous)
    assert versions.get_active_version("senses", "fr") == current


def test_a_file_that_two_versions_share_is_deleted_with_the_last_of_them():
    first = save_version()
    second = save_version()
    name = second.file.name
    ModelVersion.objects.filter(pk=first.pk).update(file=name)
    versions.delete_version(ModelVersion.objects.get(pk=first.pk))
    assert versions.is_readable(second)
    current = save_version()
    versions.delete_version(second)
    assert not current.file.storage.exists(name)
