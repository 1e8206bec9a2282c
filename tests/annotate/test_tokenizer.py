"""A language's tokenizer on the site: its rules page, its training, and the routes that use it."""

import html
import re

import pytest
from django.urls import reverse

from corpora.core.tokenizer_rules import RULE_FLAGS, RULE_LISTS, RuleChanges
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.models import Corpus
from corpora.review.undo import undo_change
from corpora.services.tokenizers import load_tokenizer
from models.services.dataset import NothingToLearnError
from models.services.inference import analyse_text, read_file_documents
from models.services.tokenization.component import TOKENIZER
from models.services.tokenization.rules import get_edited_rules, get_rule_edits, update_rules
from tests.support.factories import get_rows, make_corpus, submit_edit
from tests.support.training import train_pipeline, train_version

PAGE_URL = reverse("tokenizer-rules", args=["oc"])


def read_form_fields(client):
    """Return the values that the rules page would post if nothing were changed."""
    displayed_rules = re.search(r'name="displayed_rules" value="([^"]*)"', client.get(PAGE_URL).text)[1]
    rules = get_edited_rules("oc", False)
    lists = {name: " ".join(getattr(rules, name)) for name in RULE_LISTS}
    flags = {name: "on" for name in RULE_FLAGS if getattr(rules, name)}
    return {"displayed_rules": html.unescape(displayed_rules), **lists, **flags}


def import_text(path, **options):
    import_paths([path], ImportOptions(corpus="Raw", language="oc", **options))
    return get_rows(Corpus.objects.get(name="Raw"))[-1].content.forms


def test_saving_the_rules_keeps_a_colleagues_change(client, corpus, teammate):
    client.force_login(teammate)
    fields = read_form_fields(client)
    update_rules(language="oc", sample=False, changes=RuleChanges(added={"abbreviations": ["cap"]}))
    client.post(PAGE_URL, fields | {"contractions": fields["contractions"].replace("del=de+lo", "vam=anam+nos")})
    assert load_tokenizer("oc").tokenize("Vam del cap. 2").forms == ["Anam", "nos", "del", "cap.", "2"]
    assert "<bdi>anam</bdi> <bdi>nos</bdi>" in client.get(PAGE_URL, {"text": "vam"}).text
    assert load_tokenizer("oc", sample=True).tokenize("del").forms == ["de", "lo"]


@pytest.mark.parametrize(("name", "entry"), [("contractions", "del=de"), ("proclitics", "*a*'"), ("infixes", "(a+)+")])
def test_an_invalid_entry_saves_nothing_and_stays_on_the_page(client, corpus, teammate, name, entry):
    client.force_login(teammate)
    response = client.post(PAGE_URL, read_form_fields(client) | {"abbreviations": "cap", name: entry})
    assert f"“{entry}” does not fit this list." in html.unescape(response.text)
    assert response.context["form"]["abbreviations"].value() == "cap"
    assert get_rule_edits("oc", False) == RuleChanges()


def test_an_edit_is_learned_and_every_route_gives_the_same_words(client, corpus, teammate, tmp_path):
    make_corpus(["Lo/DET can/NOUN ./PUNCT"], name="Gold", trusted=True)
    submit_edit(corpus, teammate, "multiword", 1, "Par la", index=2)
    train_pipeline("oc", recipe="light")
    path = tmp_path / "story.txt"
    path.write_text("Parla del can.")
    expected = ["Par", "la", "de", "lo", "can", "."]
    assert import_text(path) == expected
    assert next(read_file_documents(path, "oc")).sentences[0].forms == expected
    assert analyse_text(path.read_text(), "oc")[0].forms == expected
    client.force_login(teammate)
    body = {"language": "oc", "text": path.read_text()}
    [words] = client.post(reverse("api-tag"), body, content_type="application/json").json()["sentences"]
    assert [word["form"] for word in words] == expected
    submit_edit(corpus, teammate, "retype", typed=path.read_text())
    assert get_rows(corpus)[0].content.forms == expected


def test_neither_an_undone_edit_nor_a_test_sentence_is_learned(corpus, teammate, members):
    submit_edit(corpus, teammate, "multiword", 2, "a lo", index=2)
    undo_change(author=teammate, corpus=corpus)
    test_corpus = make_corpus(["Ven pel camin"], name="Test", members=members, split="test", trusted=True)
    submit_edit(test_corpus, teammate, "multiword", 2, "per lo")
    with pytest.raises(NothingToLearnError):
        train_version(TOKENIZER, "oc")


def test_a_corpus_can_keep_contractions_whole(db, tmp_path):
    (tmp_path / "first.txt").write_text("Ven del bòsc")
    (tmp_path / "second.txt").write_text("Va al prat")
    assert import_text(tmp_path / "first.txt", keep_contractions=True) == ["Ven", "del", "bòsc"]
    assert import_text(tmp_path / "second.txt") == ["Va", "al", "prat"]
