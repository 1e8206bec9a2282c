"""The pages that upload, export, edit and delete a corpus's data."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.models import Job
from corpora.models import Corpus
from harness.live_instance import PASSWORD
from tests.support.factories import get_displayed_values, get_rows, submit_answers
from tests.support.import_export import SONG, TALE, export_text, import_content, make_conllu, read_zip


@pytest.fixture(autouse=True)
def sign_in_owner(client, corpus, owner):
    client.force_login(owner)


def upload_file(client, content, name="tale.conllu", query=""):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post(reverse("upload") + query, {"files": [file]}).url


def confirm_import(client, url, **fields):
    client.post(url, {"corpus": "new", "language": "oc", "status": "gold", "import": "", **fields})
    return Job.objects.latest("pk")


def test_the_preview_shows_format_encoding_counts_and_sentences_and_stores_nothing(client):
    page = client.get(upload_file(client, TALE.encode("cp1252"))).text
    assert all(text in page for text in ("<td>CoNLL-U", "Windows-1252", "Sentences: 2 · Words: 6", "dormís"))
    assert Corpus.objects.count() == 1


def test_the_importer_manages_the_new_corpus_and_the_upload_is_discarded(client, owner):
    url = upload_file(client, TALE)
    job = confirm_import(client, url)
    corpus = Corpus.objects.get(name="new")
    assert job.result_url == corpus.get_absolute_url()
    assert corpus.get_viewer(owner).role == "manager"
    assert export_text(corpus) == TALE
    assert client.get(url).status_code == 404


def test_a_parse_error_is_shown_in_the_preview(client):
    page = client.get(upload_file(client, TALE.replace("2\tcan\tcan\tNOUN\t_\t_\t_\t_\t_\t_", "2\tcan"))).text
    assert "tale.conllu, line 4" in page


def test_tags_outside_the_tagset_are_listed_and_can_be_mapped(client):
    url = upload_file(client, make_conllu("e/CONJ can/NOUN"))
    assert [tag["name"] for tag in client.get(url).context["tags"]] == ["CONJ"]
    confirm_import(client, url, tag="CONJ", found_upos="", upos="CCONJ")
    assert get_rows(Corpus.objects.get(name="new"))[0].content.tokens[0].upos == "CCONJ"


def test_columns_can_be_chosen(client):
    url = upload_file(client, "form;tag;tag revised\nLo;X;DET\ncan;X;NOUN\n", "sheet.csv")
    detected_roles = client.get(url).context["found_roles"]
    confirm_import(client, url, role=["form", "", "tag"], found_roles=detected_roles)
    assert [token.upos for token in get_rows(Corpus.objects.get(name="new"))[0].content.tokens] == ["DET", "NOUN"]


def test_documents_can_be_added_later(client, corpus):
    url = upload_file(client, SONG, query=f"?corpus={corpus.pk}")
    assert client.get(url).context["form"].initial["corpus"] == corpus.name
    confirm_import(client, url, corpus=corpus.name)
    assert "song" in client.get(reverse("documents", args=[corpus.pk])).text


def test_an_upload_is_private_to_its_sender_and_an_annotator_cannot_make_one(client, admin, teammate):
    url = upload_file(client, TALE)
    client.force_login(admin)
    assert client.get(url).status_code == 404
    client.force_login(teammate)
    assert client.get(reverse("upload")).status_code == 403


def test_rule_8_the_page_says_how_many_are_left_out_and_the_download_streams(client, corpus, owner):
    submit_answers(corpus, owner, validate=True)
    assert "A gold export leaves out 2." in client.get(reverse("export", args=[corpus.pk])).text
    response = client.get(reverse("export-download", args=[corpus.pk]))
    assert b"".join(response.streaming_content).decode() == export_text(corpus)
    assert response["Content-Disposition"] == 'attachment; filename="occitan.conllu"'


def test_the_page_filters_by_any_metadata(client, owner):
    corpus = import_content(TALE + SONG, status="gold", owner=owner).corpus
    for name in ("tale", "song"):
        corpus.documents.filter(name=name).update(metadata={"<b>by</b>": name})
    page_text = client.get(reverse("export", args=[corpus.pk])).text
    assert "&lt;b&gt;by" in page_text
    assert "<b>by" not in page_text
    response = client.get(reverse("export-download", args=[corpus.pk]), {"where-bbyb-0": "song"})
    assert response.getvalue().decode() == SONG


def test_a_release_downloads_or_the_page_says_why_not(client, corpus, owner):
    url = reverse("export-download", args=[corpus.pk], query={"format": "release"})
    assert client.get(url).status_code == 400
    submit_answers(corpus, owner, validate=True)
    assert len(read_zip(client.get(url).getvalue())) == 6


def test_corrections_in_a_downloaded_spreadsheet_can_be_imported(client, corpus, owner):
    spreadsheet = client.get(
        reverse("export-download", args=[corpus.pk]), {"format": "csv", "status": "all"}
    ).getvalue()
    file = SimpleUploadedFile("sheet.csv", spreadsheet.replace(b'"la","","DET"', b'"la","","PRON"', 1))
    client.post(reverse("sheet-back", args=[corpus.pk]), {"file": file})
    assert get_displayed_values(corpus, owner)[2].value == "PRON"


def test_a_documents_name_and_metadata_can_be_edited(client, corpus):
    url = reverse("document-edit", args=[corpus.pk, corpus.documents.get().pk])
    assert "key = value" in client.post(url, {"name": "Drac", "metadata": "gascon"}).text
    client.post(url, {"name": "Drac", "metadata": "Dialect = gascon\r\n"})
    assert list(corpus.documents.values_list("name", "metadata")) == [("Drac", {"dialect": "gascon"})]


def test_a_pattern_is_previewed_before_it_is_applied(client, owner):
    corpus = import_content(make_conllu("a/X", "b/X", ids=["one.1", "two.1"]), owner=owner).corpus
    url = reverse("documents-regroup", args=[corpus.pk])
    assert "Make these documents" in client.post(url, {"pattern": "{document}.*"}).text
    assert corpus.documents.count() == 1
    client.post(url, {"pattern": "{document}.*", "apply": "", "confirmed": ""})
    assert sorted(corpus.documents.values_list("name", flat=True)) == ["one", "two"]


def test_deleting_a_corpus_can_be_undone_with_all_its_judgements_even_if_its_name_is_taken(client, corpus, owner):
    submit_answers(corpus, owner, {3: "PRON"})
    client.post(reverse("delete-corpus", args=[corpus.pk]))
    assert client.get(reverse("export", args=[corpus.pk])).status_code == 404
    import_content(TALE, corpus=corpus.name)
    client.post(reverse("restore-corpus", args=[corpus.pk]))
    assert Corpus.objects.published().get(pk=corpus.pk).name == "Occitan (2)"
    assert get_displayed_values(corpus, owner)[2].value == "PRON"


def test_only_a_corpus_without_judgements_can_be_erased(client, corpus, owner):
    submit_answers(corpus, owner, {3: "PRON"})
    for pk in (corpus.pk, import_content(TALE, owner=owner).corpus.pk):
        client.post(reverse("delete-corpus", args=[pk]))
        client.post(reverse("erase-corpus", args=[pk]), {"confirmed": ""})
    assert list(Corpus.objects.all()) == [corpus]
    assert corpus.name in client.get(reverse("deleted-corpora")).text


def test_a_linguist_uploads_a_spreadsheet_and_downloads_conllu(page, shared):
    page.goto(reverse("upload"))
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.set_input_files("#files", shared / "data" / "alsatian" / "wikipedia2_adjudication-UTF-8.csv")
    page.get_by_role("button", name="Preview").click()
    assert "Words: 503" in page.inner_text("#counts")
    page.fill("#id_language", "gsw")
    page.get_by_label("Gold: people have checked them").check()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Continue").click()
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "1\tJohannes\tJohannes\tPROPN" in download.value.path().read_text()
