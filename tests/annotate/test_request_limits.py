"""Large uploads, and the responses to requests that exceed a limit."""

import io
import os
import resource

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotate.upload_handler import FileSlice

SEMCOR_FILE_COUNT = 352
MACOS_OPEN_FILE_LIMIT = 256


@pytest.fixture
def open_file_limit():
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (MACOS_OPEN_FILE_LIMIT, hard_limit))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft_limit, hard_limit))


@pytest.mark.usefixtures("open_file_limit")
def test_more_files_are_uploaded_than_a_process_may_open(client, admin, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 0
    expected_contents = {f"{index}.txt": f"Frasa {index}.\n".encode() * index for index in range(SEMCOR_FILE_COUNT)}
    client.force_login(admin)
    response = client.post("/upload/", {"files": [SimpleUploadedFile(*item) for item in expected_contents.items()]})
    assert response.status_code == 302
    assert {path.name: path.read_bytes() for path in tmp_path.glob("uploads/*/*")} == expected_contents


def test_a_file_slice_reads_and_seeks_within_its_range():
    reader = io.BufferedReader(FileSlice(io.BytesIO(b"before|content|after"), start_offset=7, size=7))
    assert (reader.read(), reader.tell()) == (b"content", 7)
    reader.seek(-4, os.SEEK_END)
    assert reader.read(100) == b"tent"


def test_an_oversized_json_body_gets_a_json_response(client, admin, settings):
    client.force_login(admin)
    body = {"language": "oc", "text": "a" * settings.DATA_UPLOAD_MAX_MEMORY_SIZE}
    response = client.post("/api/tag/", body, content_type="application/json")
    assert response.status_code == 413
    assert "larger than 2,621,440 bytes" in response.json()["detail"]


def test_an_oversized_form_gets_a_page_that_names_the_limit(admin, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1
    client = Client()
    client.force_login(admin)
    page = client.post("/upload/", {"files": [SimpleUploadedFile(name, b"Lo can.") for name in ("a.txt", "b.txt")]})
    assert (page.status_code, "Send them as one zip" in page.text, "ORPAIL_URL" in page.text) == (413, True, False)


def test_only_an_unknown_host_is_told_about_orpail_url(client):
    assert "ORPAIL_URL" in client.get("/sign-in/", headers={"Host": "other.example.org"}).text
    page = client.get("/sign-in/?next=%00")
    assert (page.status_code, "malformed" in page.text, "ORPAIL_URL" in page.text) == (400, True, False)
    assert "malformed" in client.get("/api/corpora/?page=%00").json()["detail"]
