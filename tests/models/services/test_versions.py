"""Saving, activating, uploading and deleting model versions."""

import io
import zipfile

import numpy as np
import pytest

from corpora.exceptions import UserError
from models.common import serialization
from models.common.metrics import Score
from models.common.serialization import ModelData
from models.models import ModelVersion, PromotionStatus
from models.services import versions
from models.services.pos.component import TAGGER
from models.services.uploads import import_version
from tests.support.factories import make_corpus
from tests.support.pos_data import OCCITAN
from tests.support.training import train_tagger

pytestmark = pytest.mark.django_db


def save_version(score=None, active_score=None, **arguments):
    scores = {"test": score} if score else {}
    arguments = {"kind": "pos", "language": "oc"} | arguments
    return versions.save_version(
        ModelData({}, {}), recipe="light", scores=scores, active_score=active_score, **arguments
    )


@pytest.fixture
def tagger_version():
    make_corpus(OCCITAN, trusted=True)
    return train_tagger("oc", recipe="light")


def test_the_margin_of_error_narrows_with_the_sample_and_is_never_zero():
    assert Score(90, 100).margin_of_error == pytest.approx(5.96, abs=0.01)
    assert 0 < Score(1000, 1000).margin_of_error < Score(900, 1000).margin_of_error < Score(90, 100).margin_of_error


@pytest.mark.parametrize(
    ("score", "expected_status"),
    [
        (Score(890, 1000), PromotionStatus.PASSED),
        (Score(870, 1000), PromotionStatus.WORSE),
        (Score(10, 50), PromotionStatus.UNTESTED),
    ],
)
def test_a_version_is_activated_unless_it_is_worse_by_more_than_the_margin_of_error(score, expected_status):
    old = save_version()
    new = save_version(score, active_score=Score(900, 1000))
    assert new.promotion_status == expected_status
    assert versions.get_active_version("pos", "oc") == (old if expected_status == PromotionStatus.WORSE else new)


def test_rolling_back_leaves_other_kinds_languages_and_the_sample_alone():
    old = save_version()
    others = [save_version(kind="senses"), save_version(language="pcd"), save_version(sample=True)]
    save_version()
    versions.activate_version(old)
    assert set(ModelVersion.objects.filter(is_active=True)) == {old, *others}


def test_rule_10_a_model_is_stored_as_data_with_its_sources_and_scores(tagger_version):
    with tagger_version.file.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        assert {name.rpartition(".")[2] for name in stored.zip.namelist()} == {"json", "npy"}
        assert all(stored[name].dtype != object for name in stored.files if not name.endswith(".json"))
        metadata = serialization.read_model_archive(file)[0]
    assert {"name": "Occitan", "size": 34, "role": "gold"}.items() <= metadata["sources"][-1].items()
    assert metadata["scores"]["held-out"]["total"] > 0


def test_rule_10_an_upload_that_holds_a_pickle_is_rejected(tagger_version):
    file = io.BytesIO(tagger_version.file.read())
    with zipfile.ZipFile(file, "a") as zipped, zipped.open("more.npy", "w") as member:
        np.save(member, np.array([{"any": "object"}]), allow_pickle=True)
    with pytest.raises(UserError, match="not a model"):
        import_version(file)
    assert ModelVersion.objects.count() == 1


def test_an_upload_whose_arrays_do_not_fit_together_is_rejected(tagger_version):
    metadata, data = serialization.read_model_archive(tagger_version.file.open("rb"))
    file = io.BytesIO()
    serialization.write_model_archive(
        file, metadata, ModelData(data.values, {name: array[:1] for name, array in data.arrays.items()})
    )
    with pytest.raises(UserError, match="damaged"):
        import_version(file)


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [({"component_format_version": 2}, "format version 2"), ({"kind": "parser"}, "no kind of model “parser”")],
)
def test_an_upload_that_needs_another_component_is_rejected(tagger_version, changes, expected_message):
    metadata, data = serialization.read_model_archive(tagger_version.file.open("rb"))
    file = io.BytesIO()
    serialization.write_model_archive(file, metadata | changes, data)
    with pytest.raises(UserError, match=expected_message):
        import_version(file)


def test_an_uploaded_version_is_inactive_and_references_no_corpus_of_this_site(tagger_version):
    uploaded = import_version(io.BytesIO(tagger_version.file.read()))
    assert (uploaded.is_active, uploaded.scores) == (False, tagger_version.scores)
    assert {source.corpus for source in uploaded.sources} == {None}
    assert TAGGER.load_model(uploaded).lemmatizer == TAGGER.load_model(tagger_version).lemmatizer


def test_deleting_a_version_deletes_its_file_and_the_active_one_cannot_be_deleted():
    old = save_version()
    new = save_version()
    name = old.file.name
    versions.delete_version(old)
    assert not new.file.storage.exists(name)
    with pytest.raises(UserError, match="active version"):
        versions.delete_version(new)
