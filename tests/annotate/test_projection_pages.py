"""The Project, Coverage and Translators pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.models import Job
from annotate.tasks.projection import start_projection
from corpora.exceptions import UserError
from corpora.models import Corpus
from tests.support.factories import get_rows, make_corpus
from tests.support.parallel_data import PAIRS, make_source

FIELDS = {
    "name": "French",
    "language": "fr",
    "translator": "auto",
    "aligner": "statistical",
    "layers": ["tag", "sense"],
}


def make_upload(name, lines):
    return SimpleUploadedFile(name, "\n".join(lines).encode())


@pytest.fixture
def source(members):
    corpus, corpus.lines = make_source(members=members)
    return corpus


def post_projection(client, user, source, **fields):
    client.force_login(user)
    return client.post(reverse("project", args=[source.pk]), FIELDS | fields, follow=True)


def test_a_manager_projects_from_a_file_and_manages_the_result(client, owner, source):
    post_projection(client, owner, source, translations=make_upload("fables.txt", source.lines), documents=3)
    job, corpus = Job.objects.get(parent=None), Corpus.objects.get(name="French")
    assert (job.state, job.done, job.total) == ("done", 3, 3)
    assert (corpus.get_viewer(owner).role, corpus.layers) == ("manager", ["tag", "sense"])
    page = client.get(job.result_url).text
    assert "Documents: 3. Sentences: 96." in page and "Project the remaining document" in page


def test_a_file_that_does_not_fit_fails_the_job_readably(client, owner, source):
    assert (
        "fables.txt: there are 5 lines for 128"
        in post_projection(client, owner, source, translations=make_upload("fables.txt", source.lines[:5])).text
    )
    assert Corpus.objects.count() == 1


def test_only_a_manager_of_the_source_projects(client, teammate, outsider, source):
    assert [post_projection(client, user, source).status_code for user in (teammate, outsider)] == [403, 404]


def test_only_its_own_manager_continues_a_projection(client, admin, owner, source):
    post_projection(client, admin, source, translations=make_upload("a.txt", source.lines), documents=1)
    assert post_projection(client, owner, source, translations=make_upload("a.txt", source.lines)).status_code == 403
    assert client.get(Job.objects.get(parent=None).result_url).status_code == 404


def test_only_an_admin_adds_a_model(client, owner, source, tmp_path):
    assert (
        "Select a valid choice" in post_projection(client, owner, source, translator="model", model=str(tmp_path)).text
    )
    with pytest.raises(UserError, match="Only an admin"):
        start_projection(user=owner, source=source, name="French", language="fr", translator=str(tmp_path))
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("fields", "message"), [({"translator": "file"}, "This is needed"), ({"language": "?"}, "not a language code")]
)
def test_a_mistake_is_shown_on_the_form_which_keeps_the_input(client, owner, source, fields, message):
    page = post_projection(client, owner, source, **fields).text
    assert message in page and 'value="French"' in page


def test_an_admin_trains_a_translator_with_which_a_manager_projects(client, admin, owner, source):
    files = [
        make_upload(f"fables.{code}", [" ".join(pair[side]) for pair in PAIRS])
        for side, code in enumerate(["en", "fr"])
    ]
    client.force_login(admin)
    fields = {
        "source_language": "en",
        "language": "fr",
        "parallel": files,
        "monolingual": make_upload("more.txt", ["le chat ."]),
    }
    assert "BLEU" in client.post(reverse("translators"), fields, follow=True).text
    assert "fables.fr" in client.get(reverse("translators")).text

    make_corpus(["Bonjour"], members={owner: "reader"}, name="Greetings", language="fr")
    post_projection(client, owner, source, translator="phrase-based", documents=1)
    first = get_rows(Corpus.objects.get(name="French"))[0].content
    assert first.text == "Le chien noir voit un chat ."
    assert first.tokens[1].sense == first.source[2].sense != ""
    assert client.get(reverse("translators")).status_code == 403


def test_too_little_parallel_text_is_rejected_with_the_supported_formats(client, admin):
    client.force_login(admin)
    fields = {"source_language": "en", "language": "bn", "parallel": make_upload("two.tsv", ["yes\tহ্যাঁ", "no\tনা"])}
    assert "only 2 usable sentence pairs" in client.post(reverse("translators"), fields, follow=True).text
