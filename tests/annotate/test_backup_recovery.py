"""Backups and restores after a failure: a wrong data directory, a kill, a corrupt database, a missing file."""

import errno
import shutil
import signal
import stat
import zipfile
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from playwright.sync_api import expect

from annotate.backup.create import read_manifest
from annotate.backup.restore import restore_backup
from annotate.db.upgrade import prepare_database
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.search import concordance
from harness.live_instance import LiveInstance
from harness.review_screen import sign_in
from models.models import ModelVersion
from tests.support.factories import make_corpus, submit_answers
from tests.support.synthetic_corpus import write_corpus

pytestmark = pytest.mark.django_db(transaction=True)

PAGE_SIZE = 4096
WRITE_MODELS = """
from django.core.files.base import ContentFile
from models.models import ModelVersion
for name in ("first.npz", "second.npz"):
    ModelVersion(kind="pos", language="en").file.save(name, ContentFile(b"backed up"))
"""
PRINT_MODELS = """
from models.models import ModelVersion
print(*(version.file.read().decode() for version in ModelVersion.objects.all()), sep=",")
"""
KILL_RESTORE = """
import os, signal
from annotate.backup.restore import restore_backup
def kill_during_step(done, total, step):
    if done and step == {step!r}:
        os.kill(os.getpid(), signal.SIGKILL)
restore_backup({path!r}, overwrite=True, progress=kill_during_step)
"""


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def backup_path(corpus, tmp_path):
    ModelVersion(kind="pos", language="oc").file.save("tagger.npz", ContentFile(b"backed up"))
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    """A data directory with a corpus and two models. It also holds their backup and the corpus's source file."""
    with LiveInstance(tmp_path_factory.mktemp("template")) as site:
        site.run_command("import", write_corpus(site.home / "en.conllu", 2, 50), "--corpus", "English", "--as", "gold")
        site.run_python(WRITE_MODELS)
        site.run_command("backup", site.home / "backup.zip")
    return site.home


@pytest.fixture
def site(template_directory, tmp_path):
    with LiveInstance(shutil.copytree(template_directory, tmp_path / "home")) as site:
        yield site


def run_backup(path):
    """Return what the command writes to stderr."""
    stderr = StringIO()
    call_command("backup", path, stderr=stderr)
    return stderr.getvalue()


def overwrite_pages(path, first_page, page_count):
    with path.open("r+b") as file:
        file.seek(first_page * PAGE_SIZE)
        file.write(b"\xff" * page_count * PAGE_SIZE)


@pytest.mark.parametrize("has_account", [False, True])
def test_a_backup_of_an_empty_or_new_site_does_not_replace_one_with_data(backup_path, has_account):
    expected_content = backup_path.read_bytes()
    call_command("flush", interactive=False)
    if has_account:
        User.objects.create_superuser("owner")
    with pytest.raises(CommandError, match="Check ORPAIL_HOME"):
        run_backup(backup_path)
    assert backup_path.read_bytes() == expected_content
    assert not list(backup_path.parent.glob(".orpail-*"))


def test_a_backup_replaces_an_earlier_one_of_the_same_site_even_after_a_restore(backup_path):
    restore_backup(backup_path, overwrite=True)
    make_corpus(["Newer/ADJ"], name="Newer")
    assert "missing" not in run_backup(backup_path)
    assert read_manifest(backup_path).row_counts["corpora_corpus"] == 2


def test_a_backup_reports_a_missing_file_and_keeps_the_backup_that_has_it(backup_path):
    name = ModelVersion.objects.get().file.name
    default_storage.delete(name)
    assert f"does not contain them: {name}." in run_backup(backup_path)
    (preserved_path,) = backup_path.parent.glob("backup-*.zip")
    with zipfile.ZipFile(preserved_path) as archive:
        assert archive.read(f"files/{name}") == b"backed up"
    stderr = StringIO()
    call_command("restore", backup_path, "--overwrite", stderr=stderr)
    assert name in stderr.getvalue()


def test_the_page_reports_a_missing_file(page, admin):
    ModelVersion.objects.create(kind="pos", language="oc", file="models/lost.npz")
    default_storage.save("backups/truncated.zip", ContentFile(b"PK"))
    sign_in(page, "admin")
    page.goto("/backups/")
    page.get_by_role("button", name="Take a backup").click()
    expect(page.get_by_role("status")).to_contain_text("does not contain them: models/lost.npz")
    page.goto("/backups/")
    expect(page.locator(".message.warning")).to_contain_text(["is damaged", "models/lost.npz"])


def test_a_failed_restore_leaves_the_files_as_they_were(backup_path, settings):
    (model_path,) = settings.MEDIA_ROOT.glob("models/*")
    model_path.write_bytes(b"current")

    def fail_in_database(done, total, step):
        if step == "Loading the database":
            raise OSError(errno.EIO, "Input/output error")

    with pytest.raises(OSError, match="Input/output"):
        restore_backup(backup_path, overwrite=True, progress=fail_in_database)
    assert [path.read_bytes() for path in settings.MEDIA_ROOT.glob("models/*")] == [b"current"]


def test_a_restore_does_not_overwrite_another_file_of_the_same_name(backup_path, settings):
    (model_path,) = settings.MEDIA_ROOT.glob("models/*")
    model_path.write_bytes(b"current")
    restore_backup(backup_path, overwrite=True)
    with ModelVersion.objects.get().file.open() as file:
        assert (file.read(), model_path.read_bytes()) == (b"backed up", b"current")


def test_search_is_complete_after_a_migration_has_dropped_its_triggers(corpus, teammate):
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for trigger_name in ("terms_added", "terms_dropped", "terms_changed"):
                cursor.execute(f"DROP TRIGGER {trigger_name}")
    submit_answers(corpus, teammate, {3: "PRON"})
    prepare_database(print)
    submit_answers(corpus, teammate, {3: "PRON"}, index=1)
    assert [
        hit.token.form for hit in concordance.find_hits(corpus, SYSTEM_VIEWER, concordance.ConcordanceQuery(tag="PRON"))
    ] == ["la", "la"]


@pytest.mark.slow
def test_a_killed_restore_changes_no_model_and_can_be_run_again(site):
    for model_path in site.home.glob("files/models/*"):
        model_path.write_bytes(b"current")
    backup_path = site.home / "backup.zip"
    for step in ("Loading files", "Loading the database"):
        status, _stdout, _stderr = site.try_command(
            "shell", "--command", KILL_RESTORE.format(step=step, path=str(backup_path))
        )
        assert status == -signal.SIGKILL
        assert site.run_python(PRINT_MODELS) == "current,current"
    site.run_command("restore", backup_path, "--overwrite")
    assert site.run_python(PRINT_MODELS) == "backed up,backed up"


@pytest.mark.slow
@pytest.mark.parametrize("first_page", [0, 5], ids=["header", "tables"])
def test_a_backup_is_restored_over_a_corrupt_file_which_is_kept(site, first_page):
    database_path = site.home / "orpail.sqlite3"
    overwrite_pages(database_path, first_page, page_count=40)
    corrupt_content = database_path.read_bytes()
    for arguments in (["export", "English"], ["restore", site.home / "backup.zip"]):
        status, _stdout, stderr = site.try_command(*arguments)
        assert (status, stderr.count("\n")) == (1, 1), stderr
        assert "orpail restore FILE --overwrite" in stderr

    status, _stdout, stderr = site.try_command("restore", site.home / "backup.zip", "--overwrite")

    assert status == 0, stderr
    (preserved_path,) = site.home.glob("corrupt-*/orpail.sqlite3")
    assert str(preserved_path.parent) in stderr
    assert preserved_path.read_bytes() == corrupt_content
    assert stat.S_IMODE(database_path.stat().st_mode) == 0o600
    assert site.run_command("export", "English") == (site.home / "en.conllu").read_text()


@pytest.mark.slow
def test_a_damaged_backup_leaves_a_corrupt_file_where_it_was(site):
    database_path = site.home / "orpail.sqlite3"
    overwrite_pages(database_path, first_page=0, page_count=1)
    corrupt_content = database_path.read_bytes()
    with zipfile.ZipFile(site.home / "backup.zip") as source, zipfile.ZipFile(site.home / "bad.zip", "w") as target:
        for name in source.namelist():
            target.writestr(name, b"" if "sentencerow" in name else source.read(name))
    assert "Nothing was changed" in site.try_command("restore", site.home / "bad.zip", "--overwrite")[2]
    assert database_path.read_bytes() == corrupt_content
    assert not list(site.home.glob("corrupt-*"))
