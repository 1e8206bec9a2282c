"""The catalogue's real URLs are never requested here: each test points its entries at a loopback server."""

import io
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotate.models import Job
from corpora.imports.catalogue import CATALOGUE
from corpora.lexicons.queries import get_active_lexicons
from corpora.models import Corpus
from tests.support.import_export import DOG, SONG, TALE, export_text, is_database_empty, make_zip

pytestmark = pytest.mark.django_db
TREEBANK = make_zip(
    {"UD_Occitan-TTB-master/oc_ttb-ud-train.conllu": TALE, "UD_Occitan-TTB-master/drafts/oc_ttb-ud-dev.conllu": SONG}
)


class FakeDownloadHandler(BaseHTTPRequestHandler):
    """Serves `server.responses`, which maps a path to (status, headers, body), and records each requested path."""

    def do_GET(self):
        self.server.requested_paths.append(self.path)
        status, headers, body = self.server.responses.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), FakeDownloadHandler) as server:
        server.responses = {"/ud-occitan.zip": (200, {}, TREEBANK)}
        server.requested_paths = []
        for name, source in CATALOGUE.items():
            monkeypatch.setitem(
                CATALOGUE, name, replace(source, url=f"http://127.0.0.1:{server.server_port}/{name}.zip")
            )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def run_fetch(*arguments):
    output = io.StringIO()
    call_command("fetch", *arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def test_with_no_name_it_lists_licences_and_credits_and_requests_nothing(server):
    listing = run_fetch()
    assert all(source.licence in listing and source.credit in listing for source in CATALOGUE.values())
    assert server.requested_paths == []


def test_a_treebank_is_imported_as_gold_with_its_licence_and_without_its_drafts():
    run_fetch("ud-occitan")
    corpus = Corpus.objects.get()
    assert (corpus.name, corpus.language, corpus.licence) == ("ud-occitan", "oc", "CC BY-NC-SA 4.0")
    assert export_text(corpus) == TALE
    assert "UD_Occitan-TTB (oc, already here)" in run_fetch()


def test_only_the_requested_language_is_imported_from_omw(server):
    files = {f"omw/{code}/wn-data-{code}.tab": f"{DOG}\t{code}:lemma\tmot\n" for code in ("fra", "ita")}
    server.responses["/omw.zip"] = (200, {}, make_zip(files))
    assert "nothing in this language" in run_fetch("omw", "--lang", "pcd")
    run_fetch("omw", "--lang", "fr")
    assert [lexicon.language for lexicon in get_active_lexicons("omw")] == ["fr"]


@pytest.mark.parametrize("response", [(404, {}, b""), (200, {"Content-Length": 9999}, TREEBANK), (200, {}, b"<html>")])
def test_a_failed_download_says_which_file_to_fetch_by_hand(server, response):
    server.responses["/ud-occitan.zip"] = response
    with pytest.raises(CommandError, match=r"Fetch http://\S+/ud-occitan\.zip by hand"):
        run_fetch("ud-occitan")
    assert is_database_empty()


def test_a_redirect_is_followed_only_within_its_site(server):
    server.responses["/noah.zip"] = (302, {"Location": f"http://localhost:{server.server_port}/elsewhere"}, b"")
    with pytest.raises(CommandError, match="another site"):
        run_fetch("noah")
    server.responses |= {"/ud-occitan.zip": (302, {"Location": "/moved"}, b""), "/moved": (200, {}, TREEBANK)}
    run_fetch("ud-occitan")
    assert server.requested_paths == ["/noah.zip", "/ud-occitan.zip", "/moved"]


def test_a_name_that_the_catalogue_lacks_is_never_requested(server):
    with pytest.raises(CommandError, match="The catalogue has no"):
        run_fetch(CATALOGUE["ud-occitan"].url)
    assert server.requested_paths == []


def test_starting_a_language_offers_its_corpora_and_those_of_related_languages(client, admin):
    client.force_login(admin)
    response = client.get(reverse("catalogue"), {"language": "Picard"})
    (_, tagging), (_, senses) = response.context["needs"]
    assert '<input type="hidden" name="language" value="pcd">' in response.text
    assert [source.name for source, _ in tagging] == ["restaure-picard", "ud-french"]
    assert [source.name for source, _ in senses] == ["wordnet", "semcor", "omw", "omw-extended"]


def test_only_an_admin_fetches_from_the_page(client, admin, owner):
    client.force_login(owner)
    assert client.post(reverse("catalogue-fetch"), {"name": "ud-occitan"}).status_code == 403
    client.force_login(admin)
    client.post(reverse("catalogue-fetch"), {"name": "ud-occitan"})
    assert "2 sentences" in Job.objects.get(state="done").result


def test_a_file_fetched_by_hand_is_imported_like_a_download(client, admin, server):
    client.force_login(admin)
    client.post(reverse("catalogue-fetch"), {"name": "ud-occitan", "file": SimpleUploadedFile("x.zip", TREEBANK)})
    assert (export_text(Corpus.objects.get()), server.requested_paths) == (TALE, [])
