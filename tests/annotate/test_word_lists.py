"""Editing, importing and exporting a language's word list, and who may do so."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from models.services.pos import word_lists
from tests.support.factories import make_corpus, make_sentence

PAGE_URL = reverse("word-list", args=["oc"])
IMPORT_URL = reverse("word-list-import", args=["oc"])
GLOSSES_URL = reverse("word-list-glosses", args=["oc"])
EXPORT_URL = reverse("word-list-export", args=["oc"])


def transpose_line(corpus, line):
    return word_lists.transpose_sentence(corpus, make_sentence(line))


@pytest.fixture
def glossed_corpus(outsider):
    sentence = make_sentence("zorg/ADP can/NOUN")
    sentence.tokens[0].gloss = "secret"
    return make_corpus([sentence], members={outsider: "annotator"}, name="Glossed")


def test_a_sentence_is_transposed_word_by_word_where_the_language_has_a_list(corpus):
    assert transpose_line(corpus, "Lo can e ieu") == ["El", "can", "i", "jo"]
    assert transpose_line(make_corpus(["dog"], name="English", language="en"), "dog") is None


def test_an_annotator_adds_changes_and_removes_pairs_and_the_screen_follows(client, corpus, teammate):
    client.force_login(teammate)
    assert transpose_line(corpus, "can e ieu") == ["can", "i", "jo"]
    client.post(
        PAGE_URL,
        {"form": [" Can ", "e", "ieu"], "close_form": ["gos", "et", ""], "previous_close_form": ["", "i", "jo"]},
    )
    assert transpose_line(corpus, "can e ieu") == ["gos", "et", "ieu"]
    assert word_lists.get_word_list_pairs("oc", sample=True)["e"] == "i"
    assert 'value="gos"' in client.get(PAGE_URL, {"q": "GÒS"}).text


def test_a_stale_page_does_not_revert_another_users_edit(client, corpus, teammate):
    word_lists.update_word_list("oc", False, {"e": "et"})
    client.force_login(teammate)
    client.post(PAGE_URL, {"form": ["", "e"], "close_form": ["", "i"], "previous_close_form": ["", "i"]})
    assert transpose_line(corpus, "e") == ["et"]


def test_an_export_imports_again_unchanged_and_a_spreadsheets_file_is_understood(client, corpus, teammate):
    client.force_login(teammate)
    response = client.post(
        IMPORT_URL, {"file": SimpleUploadedFile("list.csv", client.get(EXPORT_URL).content)}, follow=True
    )
    assert "Pairs changed: 0." in response.text
    client.post(IMPORT_URL, {"file": SimpleUploadedFile("list.csv", "vesin;veí\r\ncançon;cançó\r\n".encode("cp1252"))})
    assert transpose_line(corpus, "vesin cançon") == ["veí", "cançó"]


def test_a_malformed_list_is_rejected_with_its_line_number_and_changes_nothing(client, corpus, teammate):
    client.force_login(teammate)
    response = client.post(
        IMPORT_URL, {"file": SimpleUploadedFile("list.tsv", b"can\tgos\ngat\tgata\nlop\n")}, follow=True
    )
    assert "list.tsv, line 3" in response.text
    assert transpose_line(corpus, "can") == ["can"]


def test_pairs_from_a_corpuss_glosses_are_shown_to_its_members_alone(
    client, corpus, glossed_corpus, teammate, outsider
):
    client.force_login(outsider)
    client.post(GLOSSES_URL, {"corpus": glossed_corpus.pk})
    assert '"zorg","secret"' in client.get(EXPORT_URL).text
    assert (transpose_line(glossed_corpus, "zorg"), transpose_line(corpus, "zorg")) == (["secret"], ["zorg"])
    client.force_login(teammate)
    for response in (client.get(EXPORT_URL), client.get(PAGE_URL, {"q": "zorg"})):
        assert response.status_code == 200
        assert "secret" not in response.text
    assert client.post(GLOSSES_URL, {"corpus": glossed_corpus.pk, "remove": ""}).status_code == 403


@pytest.mark.parametrize("url", [PAGE_URL, IMPORT_URL])
def test_a_change_redirects_to_the_same_search_and_page(client, corpus, teammate, url):
    client.force_login(teammate)
    assert client.post(f"{url}?q=can&page=2").url == f"{PAGE_URL}?q=can&page=2"


def test_a_reader_cannot_edit_and_an_outsider_finds_nothing(client, teammate, outsider):
    make_corpus(["can"], members={teammate: "reader"})
    for user, statuses in ((teammate, (200, 403)), (outsider, (404, 404))):
        client.force_login(user)
        assert (client.get(PAGE_URL).status_code, client.post(PAGE_URL).status_code) == statuses
