"""A language's models serve only admins and the members of a corpus in that language."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotate.language_scope import ModelScope, check_corpus_language
from annotate.models import Job
from annotate.tasks.projection import ProjectionPlan, create_pending_documents
from annotate.uploads import save_upload
from corpora.exceptions import UserError
from corpora.imports.lexicons import install_wordnet
from corpora.models import Corpus
from corpora.progress import ignore_progress
from corpora.services.deletion import delete_corpus
from models.common.serialization import ModelData
from models.services import versions
from tests.models.wsd import toy_wordnet
from tests.support.factories import make_corpus
from tests.support.format_io import write_file
from tests.support.import_export import make_conllu
from tests.support.parallel_data import make_source
from tests.support.training import train_senses, train_tagger

REJECTION = "you are a member of none of its corpora"
NOTICE = "A corpus trains the shared models of its language"
FRENCH = ModelScope("fr", sample=False)


@pytest.fixture
def private_corpus(teammate):
    return make_corpus(toy_wordnet.LINES, members={teammate: "reader"}, trusted=True, name="Private", language="fr")


@pytest.fixture
def tagger(private_corpus):
    return train_tagger("fr", recipe="naive-bayes")


@pytest.fixture
def english_corpus(client, owner):
    """A corpus that `owner`, who is signed in, manages."""
    client.force_login(owner)
    corpus, corpus.lines = make_source(documents=1, members={owner: "manager"})
    return corpus


@pytest.mark.parametrize("url_name", ["api-tag", "api-disambiguate"])
def test_the_api_serves_admins_and_current_members_only(client, admin, teammate, private_corpus, tagger, url_name):
    def get_status(user):
        client.force_login(user)
        return client.post(reverse(url_name), {"language": "fra", "text": "la banque"}, "application/json").status_code

    install_wordnet(toy_wordnet.SYNSETS)
    train_senses("fr", recipe="light")
    assert get_status(teammate) == 200
    private_corpus.memberships.all().delete()
    make_corpus(["Bonjour"], members={teammate: "manager"}, name="Sample", language="fr", sample=True)
    assert get_status(teammate) == 403
    assert get_status(admin) == 200


def test_try_it_serves_current_members_only(client, teammate, private_corpus, tagger):
    fields = {"language": "fr", "text": "la banque"}
    client.force_login(teammate)
    assert "NOUN" in client.post(reverse("try-it"), fields).text
    delete_corpus(private_corpus)
    page = client.post(reverse("try-it"), fields).text
    assert "No model has been trained yet" in page
    assert "NOUN" not in page
    assert '<option value="fr"' not in client.get(reverse("try-it")).text


def test_a_manager_cannot_gain_access_by_changing_the_language_of_a_corpus(client, english_corpus, tagger):
    fields = {"name": "English", "language": "fr", "layers": ["tag"], "tag_column": "upos"}
    formset = {"form-TOTAL_FORMS": 0, "form-INITIAL_FORMS": 0}
    assert REJECTION in client.post(reverse("corpus-settings", args=[english_corpus.pk]), fields | formset).text
    assert Corpus.objects.get(pk=english_corpus.pk).language == "en"


def test_a_manager_cannot_gain_access_by_projecting(client, english_corpus, tagger):
    translations = SimpleUploadedFile("fr.txt", "\n".join(english_corpus.lines).encode())
    fields = {"name": "Mine", "language": "fr", "translator": "file", "translations": translations, "layers": ["tag"]}
    page = client.post(reverse("project", args=[english_corpus.pk]), fields).text
    assert REJECTION in page
    assert NOTICE in page
    assert not Corpus.objects.filter(name="Mine").exists()


def upload_file(client, content, name):
    """Return the URL of the upload's preview."""
    return client.post(reverse("upload"), {"files": [SimpleUploadedFile(name, content.encode())]}).url


def test_a_manager_cannot_gain_access_by_importing(client, english_corpus, tagger):
    preview_url = upload_file(client, make_conllu("la banque"), "text.conllu")
    page = client.post(preview_url, {"corpus": "Mine", "language": "fr", "status": "raw", "import": ""}).text
    assert REJECTION in page
    assert not Job.objects.exists()


def test_a_manager_cannot_gain_access_by_importing_a_file_that_states_its_language(client, english_corpus, tagger):
    content = '<corpus lang="fr"><text id="d"><sentence id="s"><wf>banque</wf></sentence></text></corpus>'
    client.post(upload_file(client, content, "text.xml"), {"corpus": "Mine", "status": "raw", "import": ""})
    assert REJECTION in Job.objects.get().result
    assert not Corpus.objects.filter(name="Mine").exists()


def test_a_manager_imports_into_an_unused_language_after_a_notice(client, english_corpus, tagger):
    preview_url = upload_file(client, make_conllu("lo can"), "text.conllu")
    assert NOTICE in client.get(preview_url).text
    client.post(preview_url, {"corpus": "Mine", "language": "oc", "status": "raw", "import": ""})
    assert Corpus.objects.get(name="Mine").language == "oc"


def test_the_import_command_says_that_a_new_corpus_trains_shared_models(db, tmp_path):
    stderr = io.StringIO()
    path = write_file(tmp_path, make_conllu("lo can"), "text.conllu")
    call_command("import", str(path), "--lang=oc", stdout=io.StringIO(), stderr=stderr)
    assert "trains the shared models" in stderr.getvalue()


def test_a_retried_projection_checks_membership_again(owner, english_corpus, tagger):
    upload = save_upload(owner, [SimpleUploadedFile("fr.txt", "\n".join(english_corpus.lines).encode())])
    plan = ProjectionPlan(owner.pk, english_corpus.pk, "fr", "fr.txt", upload, "statistical")
    with pytest.raises(UserError, match=REJECTION):
        create_pending_documents(ignore_progress, list(plan), "Mine")


def test_the_projection_page_lists_only_the_translators_of_a_members_languages(client, owner, english_corpus):
    versions.save_version(ModelData({}, {}), kind="translator", language="fr", recipe="phrase-based")
    url = reverse("project", args=[english_corpus.pk])
    response = client.get(url)
    assert response.status_code == 200
    assert "trained here" not in response.text
    make_corpus(["Bonjour"], members={owner: "reader"}, language="fr")
    assert "trained here" in client.get(url).text


def test_a_language_is_closed_before_its_first_model_and_after_its_last_corpus(owner, private_corpus):
    with pytest.raises(UserError, match=REJECTION):
        check_corpus_language(owner, FRENCH)
    train_tagger("fr", recipe="naive-bayes")
    private_corpus.delete()
    with pytest.raises(UserError, match=REJECTION):
        check_corpus_language(owner, FRENCH)


def test_the_manager_of_a_deleted_corpus_may_reuse_its_language(client, owner, english_corpus, private_corpus, tagger):
    private_corpus.memberships.create(user=owner, role="manager")
    delete_corpus(private_corpus)
    fields = {"name": "English", "language": "fr", "layers": ["tag"], "tag_column": "upos"}
    formset = {"form-TOTAL_FORMS": 0, "form-INITIAL_FORMS": 0}
    client.post(reverse("corpus-settings", args=[english_corpus.pk]), fields | formset)
    assert Corpus.objects.get(pk=english_corpus.pk).language == "fr"
