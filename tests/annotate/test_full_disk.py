"""On a full disk, every interface reports the error, nothing incomplete remains, and work can resume."""

import errno
import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection

from annotate import jobs
from annotate.jobs import executor, queue
from annotate.jobs.registry import TaskResult, bind_task, register_task
from annotate.models import Job
from corpora import disk
from corpora.archives import unpack_paths
from corpora.imports import staging
from corpora.models import Corpus, SentenceRow
from corpora.services import deletion
from harness.live_instance import PASSWORD, LiveInstance
from tests.support.factories import make_corpus
from tests.support.full_disk import fail_inserts, limit_file_size, set_free_space
from tests.support.synthetic_corpus import write_corpus

pytestmark = pytest.mark.django_db(transaction=True)

DISK_FULL_MESSAGE = "The disk is full"
MEGABYTE = 2**20


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def site(tmp_path):
    with LiveInstance(tmp_path / "home") as site:
        site.run_command("migrate")
        yield site


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


@register_task("test-do-nothing")
def run_noop_task(progress):
    return TaskResult("Done.")


def test_a_command_reports_the_error_and_leaves_no_rows(tmp_path, settings):
    corpus_path = write_corpus(tmp_path / "en.conllu", 1, 5)
    with fail_inserts("corpora_sentencerow"), pytest.raises(CommandError, match=DISK_FULL_MESSAGE):
        call_command("import", str(corpus_path))
    assert not Corpus.objects.exists()
    assert list_files(settings.HOME / "scratch") == []


def test_a_job_reports_the_error_and_can_be_retried(client, admin, tmp_path):
    client.force_login(admin)
    with write_corpus(tmp_path / "en.conllu", 1, 5).open("rb") as file, fail_inserts("corpora_sentencerow"):
        client.post("/api/import/", {"files": file, "language": "en"})
    job = Job.objects.get()
    assert (job.state, DISK_FULL_MESSAGE in job.result, Corpus.objects.count()) == ("failed", True, 0)
    queue.retry_job(job)
    assert (Job.objects.get().state, SentenceRow.objects.count()) == ("done", 5)


def test_a_runner_waits_for_the_space_to_record_its_result(admin, settings, monkeypatch):
    settings.JOBS_EAGER = False
    job = jobs.start_job(user=admin, title="Job", call=bind_task(run_noop_task))
    failed_statements = []

    def fail_first_finish(execute, sql, params, many, context):
        if sql.startswith("UPDATE") and "finished_at" in sql and not failed_statements:
            failed_statements.append(sql)
            raise OperationalError from OSError(errno.ENOSPC, "No space left on device")
        return execute(sql, params, many, context)

    monkeypatch.setattr(executor, "DISK_FULL_RETRY_SECONDS", 0)
    with connection.execute_wrapper(fail_first_finish):
        executor.run_job(job.pk)
    job.refresh_from_db()
    assert (len(failed_statements), job.state, job.result) == (1, "done", "Done.")


def test_pages_and_the_api_respond_with_507(client, admin):
    with fail_inserts("django_session"):
        sign_in_page = client.post("/sign-in/", {"username": "admin", "password": PASSWORD})
    client.force_login(admin)
    with fail_inserts("annotate_job"):
        backup_page = client.post("/backups/")
        api_response = client.post("/api/import/", {"files": SimpleUploadedFile("a.txt", b"Lo can.")})
    for page in (sign_in_page, backup_page):
        assert (page.status_code, DISK_FULL_MESSAGE in page.text, "site.css" in page.text) == (507, True, True)
    assert (api_response.status_code, DISK_FULL_MESSAGE in api_response.json()["detail"]) == (507, True)


def test_a_file_that_cannot_be_written_completely_is_not_stored(settings):
    with limit_file_size(MEGABYTE), pytest.raises(OSError, match="too large"):
        default_storage.save("models/tagger.npz", ContentFile(bytes(2 * MEGABYTE)))
    assert list_files(settings.MEDIA_ROOT) == []


def test_an_upload_is_stored_completely_or_not_at_all(client, admin, settings, monkeypatch):
    set_free_space(monkeypatch, lambda: disk.RESERVE_BYTES + 100)
    client.force_login(admin)
    files = [SimpleUploadedFile("small.txt", bytes(10)), SimpleUploadedFile("large.txt", bytes(1000))]
    assert client.post("/upload/", {"files": files}).status_code == 507
    assert list_files(settings.MEDIA_ROOT) == []


def test_a_zip_that_does_not_fit_is_not_reported_as_damaged(tmp_path, settings):
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        archive.writestr("text.txt", bytes(2 * MEGABYTE))
    with limit_file_size(MEGABYTE), pytest.raises(OSError, match="too large"), unpack_paths([tmp_path / "texts.zip"]):
        pass
    assert list_files(settings.HOME / "scratch") == []


@pytest.mark.parametrize("free_bytes", [0, disk.RESERVE_BYTES - 1])
def test_health_fails_until_there_is_space(client, monkeypatch, free_bytes):
    set_free_space(monkeypatch, lambda: free_bytes)
    response = client.get("/health/")
    assert (response.status_code, response.json()["disk"]) == (503, "full")
    monkeypatch.undo()
    assert client.get("/health/").status_code == 200


def test_an_interrupted_erasure_is_finished_by_the_cleanup(corpus):
    restorable_corpus = make_corpus(["Lo/DET"], name="Restorable")
    deletion.delete_corpus(restorable_corpus)
    deletion.delete_corpus(corpus)
    Corpus.objects.filter(pk=corpus.pk).update(is_published=False)
    staging.delete_orphaned_imports()
    assert (Corpus.objects.get(), SentenceRow.objects.count()) == (restorable_corpus, 1)


# Runs an import on a volume of `capacity` bytes above the reserve, which holds only the database.
IMPORT_ON_SMALL_VOLUME = """
import shutil
from django.conf import settings
from django.core.management import execute_from_command_line
from corpora.disk import RESERVE_BYTES
usage = shutil.disk_usage(settings.HOME)._replace(total=2**40)
def get_usage(path):
    used_bytes = sum(file.stat().st_size for file in settings.HOME.glob("orpail.sqlite3*"))
    return usage._replace(free=RESERVE_BYTES + {capacity} - used_bytes)
shutil.disk_usage = get_usage
execute_from_command_line(["orpail", "import", {path!r}])
"""


@pytest.mark.slow
def test_an_import_stops_at_the_reserve_and_frees_its_space(site, tmp_path):
    database_path = site.home / "orpail.sqlite3"
    initial_size = database_path.stat().st_size
    corpus_path = write_corpus(tmp_path / "en.conllu", 10, 500)
    code = IMPORT_ON_SMALL_VOLUME.format(capacity=3 * MEGABYTE, path=str(corpus_path))
    status, _stdout, stderr = site.try_command("shell", "--command", code)
    assert (status, DISK_FULL_MESSAGE in stderr, "Traceback" in stderr) == (1, True, False)
    with closing(sqlite3.connect(database_path)) as database:
        assert database.execute("SELECT count(*) FROM corpora_sentencerow").fetchone() == (0,)
        assert database.execute("PRAGMA freelist_count").fetchone() < (10,)
    assert database_path.stat().st_size < initial_size + MEGABYTE / 2


@pytest.mark.slow
def test_a_write_that_the_system_rejects_gives_no_traceback(site, tmp_path):
    corpus_path = write_corpus(tmp_path / "en.conllu", 10, 500)
    with limit_file_size(MEGABYTE):
        status, _stdout, stderr = site.try_command("import", corpus_path)
    assert (status, DISK_FULL_MESSAGE in stderr, "Traceback" in stderr) == (1, True, False)
    site.run_command("import", corpus_path)
    with closing(sqlite3.connect(site.home / "orpail.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM corpora_sentencerow").fetchone() == (5000,)
