"""The gold lexicon's pages and download."""

import csv
import io

import pytest
from lxml import html
from msgspec.structs import replace
from playwright.sync_api import expect

from corpora.reports.gold_lexicon import build_gold_lexicon
from harness.review_screen import sign_in
from tests.support.factories import get_displayed_values, make_corpus, make_sentence, submit_answers


@pytest.fixture
def corpus(members):
    sentences = [make_sentence(line) for line in ("Los/DET/lo gats/NOUN/gat", "lo/DET/lo gat/NOUN/gat lo/PRON/lo")]
    sentences[0].tokens[1] = replace(
        sentences[0].tokens[1], gloss="=chat", feats="Number=Plur", misc="CorrectForm=cats"
    )
    corpus = make_corpus(sentences, members=members, trusted=True, layers=["tag", "lemma"])
    corpus.documents.update(metadata={"dialect": "gascon"})
    return corpus


def read_page(client, url):
    response = client.get(url)
    assert response.status_code == 200
    return html.fromstring(response.content)


def test_each_count_links_to_that_many_occurrences(client, corpus, teammate):
    client.force_login(teammate)
    links = read_page(client, f"/corpora/{corpus.pk}/lexicon/entry/?lemma=gat&tag=NOUN").xpath("//*[@id='entry']//a")
    # The lemma, the tag, a spelling, features, a gloss, two forms and a dialect.
    assert [int(link.text) for link in links] == [2, 2, 1, 1, 1, 1, 1, 2]
    for link in links:
        assert len(read_page(client, link.get("href")).xpath("//tr[@data-key]")) == int(link.text)


@pytest.mark.parametrize(
    ("query", "expected"), [("", "gat lo lo"), ("q=CAT", "gat"), ("q=los&order=frequency", "lo"), ("q=zz", "")]
)
def test_the_list_is_searched_by_lemma_form_and_spelling(client, corpus, teammate, query, expected):
    client.force_login(teammate)
    assert read_page(client, f"/corpora/{corpus.pk}/lexicon/?{query}").xpath("//tbody//th//text()") == expected.split()


def test_the_csv_has_a_row_for_each_variant_and_no_formula(client, corpus, teammate):
    client.force_login(teammate)
    text = client.get(f"/corpora/{corpus.pk}/lexicon/lexicon.csv").content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[:3] == [
        ["lemma", "upos", "form", "correct_form", "feats", "gloss", "dialect", "frequency"],
        ["gat", "NOUN", "gats", "cats", "Number=Plur", "'=chat", "gascon", "1"],
        ["gat", "NOUN", "gat", "", "", "", "gascon", "1"],
    ]


def test_rule_11_the_lexicon_has_only_gold_that_the_viewer_may_see(members, owner, teammate, colleague):
    corpus = make_corpus(["gats/NOUN/gat"], members=members, layers=["tag", "lemma"], quorum=2)
    submit_answers(corpus, teammate, validate=True)
    assert build_gold_lexicon(corpus, corpus.get_viewer(owner)) == {}
    submit_answers(corpus, colleague, validate=True)
    assert list(build_gold_lexicon(corpus, corpus.get_viewer(owner))) == [("gat", "NOUN")]
    assert build_gold_lexicon(corpus, corpus.get_viewer(teammate)) == {}


def test_a_malformed_gold_filter_is_refused(client, corpus, teammate):
    client.force_login(teammate)
    for value in ("{", '{"colour": "red"}', "[1]"):
        assert client.get(f"/corpora/{corpus.pk}/words/", {"gold": value}).status_code == 400


def test_correcting_an_entry_offers_its_occurrences_and_is_undone_at_once(page, corpus, teammate):
    sign_in(page, "teammate")
    page.goto(f"/corpora/{corpus.pk}/lexicon/entry/?lemma=lo&tag=DET")
    page.get_by_label("Lemma lo").fill("le")
    page.keyboard.press("Enter")
    expect(page.locator("[name=tick]:checked")).to_have_count(2)
    page.click("#validate-batch")
    expect(page.get_by_text("2 words validated.")).to_be_visible()
    assert [value.value for value in get_displayed_values(corpus, teammate, 1, "lemma")] == ["le", "gat", "lo"]
    assert ("le", "DET") in build_gold_lexicon(corpus, corpus.get_viewer(teammate))
    page.click("#undo")
    expect(page.locator("tr[data-key]")).to_have_count(2)
    assert ("le", "DET") not in build_gold_lexicon(corpus, corpus.get_viewer(teammate))
