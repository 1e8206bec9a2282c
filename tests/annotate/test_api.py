"""The API: its manual, schema, authentication, pagination and input validation."""

import re
import shutil
import subprocess

import msgspec
import pytest
from django.core.management import call_command
from django.test import Client

from annotate.api.serializers import import_export, sentences
from annotate.models import ApiToken
from annotate.services import accounts
from corpora.core.layers import LAYERS, LayerSpec
from corpora.exports.exporter import ExportSelection
from corpora.imports.options import ImportOptions
from corpora.sample import load_sample
from corpora.search.concordance import ConcordanceQuery
from harness.live_instance import REPOSITORY_ROOT
from tests.support.factories import submit_answers
from tests.support.url_patterns import list_url_patterns

MANUAL = (REPOSITORY_ROOT / "docs" / "api.md").read_text()


def make_token_client(user):
    """Return a client that sends a new token of `user`. It has no cookies, and CSRF checks apply to it."""
    secret = ApiToken.objects.create_secret(user=user, name="script")
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})


def extract_examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def site(live_server, admin, monkeypatch):
    monkeypatch.setenv("ORPAIL_SITE", live_server.url)
    monkeypatch.setenv("ORPAIL_TOKEN", ApiToken.objects.create_secret(user=admin, name="manual"))
    monkeypatch.setenv("NO_PROXY", "localhost")


def test_the_manuals_python_examples_run(site):
    namespace = {}
    exec("\n".join(extract_examples("python")), namespace)
    corpora = namespace["call_api"]("GET", "corpora/").json()["results"]
    assert [corpus["name"] for corpus in corpora] == ["Animals", "Animaux"]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_shell_example_runs(site):
    (command,) = extract_examples("sh")
    assert b'"results"' in subprocess.run(command, shell=True, check=True, capture_output=True).stdout


def test_the_schema_is_valid_and_has_every_endpoint(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    url_names = [pattern.name for pattern in list_url_patterns() if pattern.name.startswith("api-")]
    paths = client.get("/api/schema/", headers={"Accept": "application/json"}).json()["paths"]
    assert len(paths) == len([name for name in url_names if name not in ("api-docs", "api-schema")])


def test_a_token_is_shown_once_stored_as_a_digest_and_can_be_revoked(client, owner):
    client.force_login(owner)
    secret = client.post("/account/", {"name": "script"}).context["secret"]
    api_client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in client.get("/account/").text + str(ApiToken.objects.values().get())
    assert api_client.get("/api/corpora/").status_code == 200
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/", {"confirmed": ""})
    assert api_client.get("/api/corpora/").status_code == 401


def test_a_token_of_a_deactivated_user_is_rejected(owner):
    api_client = make_token_client(owner)
    accounts.set_account_status(owner, is_active=False, is_admin=False)
    assert api_client.get("/api/corpora/").status_code == 401


def test_a_token_does_not_authenticate_pages(owner):
    assert make_token_client(owner).get("/account/").status_code == 302


def test_a_signed_in_browser_needs_its_csrf_token(corpus, teammate):
    session_client = Client(enforce_csrf_checks=True)
    session_client.force_login(teammate)
    assert session_client.post(f"/api/corpora/{corpus.pk}/undo/").status_code == 403


@pytest.mark.parametrize(("path", "expected_count"), [("sentences/?", 3), ("search/?form=la&", 3), ("search/?", 14)])
def test_following_next_returns_each_result_once(corpus, teammate, path, expected_count):
    api_client = make_token_client(teammate)
    results = []
    url = f"/api/corpora/{corpus.pk}/{path}page_size=2"
    while url:
        page = api_client.get(url).json()
        results += map(str, page["results"])
        url = page["next"]
    assert len(results) == len(set(results)) == expected_count


@pytest.mark.parametrize("query", ["ordering=corpus__name", "text__contains=a", "page_size=501", "page=0", "queue=x"])
def test_an_unknown_or_invalid_filter_is_rejected(corpus, teammate, query):
    response = make_token_client(teammate).get(f"/api/corpora/{corpus.pk}/sentences/?{query}")
    assert response.status_code == 400
    assert query.partition("=")[0] in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    ["{", "[]", '{"language": 3}', '{"language": "oc", "text": "\\u0000"}', '{"language": "\\ud800"}', "[" * 9999],
)
@pytest.mark.parametrize("url", ["/api/tag/", "/api/import/"], ids=["msgspec", "serializer"])
def test_a_malformed_body_is_rejected_with_its_cause(owner, url, body):
    response = make_token_client(owner).post(url, body, "application/json")
    assert (response.status_code, list(response.json())) == (400, ["detail"])


def test_a_page_past_the_end_is_empty(corpus, teammate):
    response = make_token_client(teammate).get(f"/api/corpora/{corpus.pk}/sentences/?page=2")
    assert response.json() == {"count": 3, "next": None, "results": []}


def test_directly_built_responses_have_the_fields_that_their_serializers_declare(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    api_client = make_token_client(teammate)
    sentence, annotated_sentence, hit = (
        api_client.get(f"/api/corpora/{corpus.pk}/{name}/").json()["results"][0]
        for name in ("sentences", "answers", "search")
    )
    for data, serializer_class in [
        (sentence, sentences.SentenceSerializer),
        (sentence["words"][0], sentences.WordSerializer),
        (sentence["words"][0]["items"]["tag"], sentences.ItemSerializer),
        (annotated_sentence, sentences.SentenceAnswersSerializer),
        (annotated_sentence["answers"][0], sentences.AnswerSerializer),
        (hit, sentences.HitSerializer),
    ]:
        assert list(data) == list(serializer_class().fields)


@pytest.mark.parametrize(
    ("serializer_class", "struct_type", "extra_names", "internal_names"),
    [
        (import_export.ImportSerializer, ImportOptions, {"files"}, {"only", "sample", "is_name_inferred"}),
        (import_export.ExportQuerySerializer, ExportSelection, {"format"}, set()),
        (sentences.SearchQuerySerializer, ConcordanceQuery, {"page_size", "after"}, set()),
    ],
)
def test_input_serializers_have_the_fields_and_defaults_of_their_structs(
    serializer_class, struct_type, extra_names, internal_names
):
    serializer = serializer_class(data={})
    serializer.is_valid(raise_exception=True)
    defaults = {name: value for name, value in serializer.validated_data.items() if name not in extra_names}
    struct = struct_type()
    public_fields = [field for field in msgspec.structs.fields(struct) if field.encode_name not in internal_names]
    assert defaults == {field.encode_name: getattr(struct, field.name) for field in public_fields}


def test_a_layer_is_a_valid_filter_once_it_is_registered(corpus, owner, monkeypatch):
    api_client = make_token_client(owner)
    url = f"/api/corpora/{corpus.pk}/agreement/?layer=entity"
    assert api_client.get(url).status_code == 400
    monkeypatch.setitem(LAYERS, "entity", LayerSpec(name="entity", label="entity"))
    assert api_client.get(url).json()["items"] == 0


def test_a_stale_judgement_is_a_conflict(corpus, teammate):
    api_client = make_token_client(teammate)
    sentence = api_client.get(f"/api/corpora/{corpus.pk}/sentences/").json()["results"][0]
    submit_answers(corpus, teammate, {1: "PRON"})
    submission = {"sentence": sentence["id"], "text_version": 1, "version": sentence["version"], "replies": []}
    response = api_client.post(
        f"/api/corpora/{corpus.pk}/judgements/", {"submissions": [submission]}, "application/json"
    )
    assert response.status_code == 409


def test_answers_have_the_user_the_value_and_the_displayed_value(corpus, teammate, owner):
    submit_answers(corpus, teammate, {3: "PRON"})
    (sentence,) = make_token_client(owner).get(f"/api/corpora/{corpus.pk}/answers/").json()["results"]
    (answer,) = sentence["answers"]
    assert (answer["person"], answer["shown"], answer["value"]) == ("teammate", "DET", "PRON")


def test_a_classifier_trained_through_the_api_disambiguates_through_it(admin):
    load_sample(admin)
    api_client = make_token_client(admin)
    scope = {"language": "fr", "sample": True}
    body = scope | {"sentences": [["La", "banque", "ferme", "."]]}
    assert "Train one" in api_client.post("/api/disambiguate/", body, "application/json").json()["detail"]
    api_client.post("/api/train/", scope | {"kind": "senses", "recipe": "light"}, "application/json")
    (words,) = api_client.post("/api/disambiguate/", body, "application/json").json()["sentences"]
    assert re.fullmatch(r"\d{8}-n", words[1]["sense"])
