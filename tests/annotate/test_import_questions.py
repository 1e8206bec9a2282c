"""A file that has several readings, on the command line and in the preview."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from corpora.models import Corpus, Lexicon
from harness.review_screen import sign_in
from tests.support.factories import get_rows
from tests.support.format_io import write_file

TEXT = "Le bébé a déjà goûté à la crème brûlée."


def upload_file(client, user, content, **fields):
    client.force_login(user)
    return client.post(reverse("upload"), {"files": [SimpleUploadedFile("a.txt", content)], **fields}).url


@pytest.mark.django_db
def test_the_command_lists_the_options_and_stores_nothing_until_one_is_given(tmp_path):
    arguments = ["import", str(write_file(tmp_path, TEXT.encode("cp850"))), "--lang", "fr"]
    with pytest.raises(CommandError, match=r"(?s)file\.txt: .*--encoding cp850 .*bébé"):
        call_command(*arguments)
    with pytest.raises(CommandError, match="“rot13” is not an encoding"):
        call_command(*arguments, "--encoding", "rot13")
    assert not Corpus.objects.exists()
    call_command(*arguments, "--encoding", "IBM850")
    assert get_rows(Corpus.objects.get())[0].content.text == TEXT


def test_the_preview_shows_each_reading_and_imports_the_chosen_one(client, corpus, owner):
    url = upload_file(client, owner, b"Lo\tDET\tthe\ncan\tNOUN\tdog\njaupa\tVERB\tbarks\n.\tPUNCT\t.\n", language="oc")
    samples = client.get(url).context["preview"].readings
    assert [sample.sentences[0].tokens[1].lemma for sample in samples] == ["dog", ""]
    fields = {"corpus": "new", "language": "oc", "status": "gold"}
    context = client.post(url, fields | {"reading": "columns=form,tag,other"}).context
    client.post(url, fields | {"role": context["roles"], "found_roles": context["found_roles"], "import": ""})
    assert get_rows(Corpus.objects.get(name="new"))[0].content.tokens[1].misc == "Column3=dog"


def test_a_word_list_is_imported_with_the_form_as_the_preview_filled_it(client, corpus, owner):
    owner.is_superuser = True
    owner.save()
    url = upload_file(client, owner, b"ostal\tmaison\naiga\teau\n", language="oc")
    client.post(url, client.get(url).context["form"].initial | {"language": "oc", "import": ""})
    assert Lexicon.objects.get().kind == "word-pairs"


def test_the_first_preview_divides_words_as_the_import_will(client, corpus, owner):
    preview = client.get(upload_file(client, owner, b"L'aiga\nes fresca", language="oc")).context["preview"]
    assert preview.sentences[0].forms == ["L'", "aiga"]
    assert {sample.reading.value: len(sample.sentences) for sample in preview.readings}["paragraphs"] == 1


def test_the_api_asks_the_same_question_and_takes_the_answer(client, corpus, owner):
    client.force_login(owner)

    def start_import(**options):
        data = {"files": [SimpleUploadedFile("a.txt", TEXT.encode("cp850"))], "language": "fr", **options}
        return client.post("/api/import/", data).json()

    assert "--encoding cp850" in str(start_import())
    assert "a (fr): 1 document" in str(start_import(encoding="cp850"))


def test_a_reading_is_chosen_in_the_browser_and_the_language_refreshes_the_words(page, corpus, owner):
    sign_in(page, owner.username)
    page.goto(reverse("upload"))
    content = "L'été, le bébé a déjà goûté à la crème brûlée.".encode("cp850")
    page.set_input_files("#files", {"name": "a.txt", "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="DOS 850").click()
    page.get_by_text("L'été", exact=True).wait_for()
    page.get_by_label("Language").fill("fr")
    page.get_by_label("Language").blur()
    page.get_by_text("été", exact=True).wait_for()
    with page.expect_navigation():
        page.get_by_role("button", name="Import", exact=True).click()
    assert get_rows(Corpus.objects.get(name="a"))[0].content.forms[:2] == ["L'", "été"]
