"""Conventions of public resources: the catalogue's entries, OMW's files and the French Treebank's tags."""

import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from corpora.core import languages
from corpora.core.tagsets import map_to_upos
from corpora.exceptions import UserError
from corpora.imports import catalogue
from corpora.lexicons.queries import iterate_senses
from tests.support.import_export import DOG, SHORE, import_content, make_zip

pytestmark = pytest.mark.django_db


def test_every_catalogue_url_names_a_release_or_a_commit():
    pinned_url = re.compile(r"/[0-9a-f]{40}[/.]|/refs/tags/|zenodo\.org/record/[0-9]+/")
    assert catalogue.CATALOGUE
    assert [entry.url for entry in catalogue.CATALOGUE.values() if not pinned_url.search(entry.url)] == []


def test_a_download_sends_the_orpail_user_agent(monkeypatch):
    user_agents = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            user_agents.append(self.headers["User-Agent"])
            self.send_error(404)

    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        entry = replace(catalogue.get_catalogue_entry("noah"), url=f"http://127.0.0.1:{server.server_port}/noah.zip")
        with pytest.raises(UserError, match="could not be downloaded"):
            catalogue.fetch_catalogue_entry(entry)
    assert [user_agent.partition("/")[0] for user_agent in user_agents] == ["Orpail"]


def test_ancora_is_cc_by():
    assert catalogue.get_catalogue_entry("ud-catalan").licence == "CC BY 4.0"


def test_lexical_gap_markers_are_not_lemmas():
    lines = [f"{DOG}\tita:lemma\tcane", f"{SHORE}\tita:lemma\tGAP!", f"{SHORE}\tita:lemma\tPSEUDOGAP!"]
    import_content("\n".join(lines), "wn-data-ita.tab", language="it")
    assert [sense.lemma for sense in iterate_senses("it")] == ["cane"]


@pytest.mark.parametrize(("language", "omw_code"), [("ar", "arb"), ("zh", "cmn"), ("zh-CN", "cmn"), ("ms", "zsm")])
def test_a_macrolanguage_gets_the_wordnet_of_its_standard_variety(tmp_path, language, omw_code):
    files = {f"omw/wn-data-{code}.tab": f"{DOG}\t{code}:lemma\t{code}-dog\n" for code in (omw_code, "arz", "yue")}
    (tmp_path / "omw.zip").write_bytes(make_zip(files))
    catalogue.fetch_catalogue_entry(catalogue.get_catalogue_entry("omw"), language=language, file=tmp_path / "omw.zip")
    assert [sense.lemma for sense in iterate_senses(language)] == [f"{omw_code}-dog"]
    assert "omw" in catalogue.get_installed_names(language)


def test_other_varieties_are_not_equivalent_to_their_macrolanguage():
    assert languages.get_equivalent_codes("arz") == ("arz",)


@pytest.mark.parametrize(
    ("tag", "upos"),
    [
        ("P", "ADP"),
        ("P+D", "ADP"),
        ("P+PRO", "ADP"),
        ("ET", "X"),
        ("I", "INTJ"),
        ("PREF", "PART"),
        ("D", "DET"),
        ("C", "CCONJ"),
        ("CL", "PRON"),
        ("et", ""),
        ("d", ""),
    ],
)
def test_french_treebank_tags_map_to_upos_in_upper_case(tag, upos):
    assert map_to_upos(tag, "fr") == upos
