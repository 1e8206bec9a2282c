"""Creating and restoring backups, and the backup that precedes a migration."""

import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotate.backup import tables
from annotate.backup.create import is_backup, list_backup_names, write_backup
from annotate.backup.restore import restore_backup
from annotate.db.upgrade import prepare_database
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.models import Change, Corpus
from corpora.search import concordance
from tests.support.factories import get_rows, make_corpus, submit_answers

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def backup_path(corpus, teammate, tmp_path):
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    default_storage.save("models/one.npz", ContentFile(b"weights"))
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def rewrite_archive(path, transforms):
    """Replace each entry named in `transforms` with that function of its content, which is None for a new entry."""
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    for name, transform in transforms.items():
        contents[name] = transform(contents.get(name))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def test_a_restore_recovers_the_judgements_the_files_and_the_search_index(backup_path, corpus, colleague):
    history = list(Change.objects.values())
    submit_answers(corpus, colleague, index=1, validate=True)
    default_storage.delete("models/one.npz")
    restore_backup(backup_path, overwrite=True)
    assert list(Change.objects.values()) == history
    assert [row.is_gold for row in get_rows(corpus)] == [True, False, False]
    assert default_storage.open("models/one.npz").read() == b"weights"
    hits = concordance.find_hits(corpus, SYSTEM_VIEWER, concordance.ConcordanceQuery(tag="PRON"))
    assert [hit.token.form for hit in hits] == ["la"]
    assert submit_answers(corpus, colleague, index=2, validate=True).pk > history[-1]["id"]


def test_data_is_overwritten_only_with_the_option_and_is_backed_up_first(backup_path):
    make_corpus(["Newer/ADJ"], name="Newer")
    with pytest.raises(UserError, match="--overwrite"):
        restore_backup(backup_path)
    _manifest, preserved_name = restore_backup(backup_path, overwrite=True)
    assert not Corpus.objects.filter(name="Newer").exists()
    restore_backup(default_storage.path(preserved_name), overwrite=True)
    assert Corpus.objects.filter(name="Newer").exists()


@pytest.mark.parametrize(
    ("transforms", "expected_message"),
    [
        ({"tables/corpora_sentencerow.jsonl": lambda lines: lines[:-20]}, "damaged"),
        ({"tables/corpora_revision.jsonl": lambda lines: b""}, "are missing"),
        ({tables.MANIFEST_NAME: lambda text: text.replace(b"0001_initial", b"0099_future")}, "newer Orpail"),
        ({"files/../outside": lambda _: b""}, "outside"),
    ],
)
def test_an_invalid_backup_changes_nothing(backup_path, transforms, expected_message):
    make_corpus(["Newer/ADJ"], name="Newer")
    with pytest.raises(UserError, match=expected_message):
        restore_backup(rewrite_archive(backup_path, transforms), overwrite=True)
    assert Corpus.objects.count() == 2


def test_a_backup_reads_one_snapshot_and_blocks_no_writer(corpus, tmp_path):
    other_connection = connection.copy()

    def rename_corpus(done, total, step):
        with other_connection.cursor() as cursor:
            cursor.execute("UPDATE corpora_corpus SET name = 'Renamed'")

    with (tmp_path / "backup.zip").open("wb") as file:
        write_backup(file, rename_corpus)
    other_connection.close()
    assert Corpus.objects.get().name == "Renamed"
    dumped_rows = zipfile.Path(tmp_path / "backup.zip", "tables/corpora_corpus.jsonl").read_text(encoding="utf-8")
    assert f'"{corpus.name}"' in dumped_rows
    assert "Renamed" not in dumped_rows


def test_a_backup_never_replaces_a_file_that_is_not_one(tmp_path):
    (tmp_path / "thesis.tex").write_text("Years of work")
    with pytest.raises(CommandError, match="not replaced"):
        call_command("backup", tmp_path / "thesis.tex")
    assert (tmp_path / "thesis.tex").read_text() == "Years of work"


def test_an_upgrade_is_preceded_by_a_backup_that_can_be_restored(owner):
    call_command("migrate", "annotate", "zero", verbosity=0)
    notices = []
    prepare_database(notices.append)
    (name,) = list_backup_names()
    assert name in notices[0]
    User.objects.create_user("later")
    restore_backup(default_storage.path(f"backups/{name}"), overwrite=True)
    assert [(user.username, user.jobs.count()) for user in User.objects.all()] == [("owner", 0)]


def test_data_from_a_newer_orpail_is_not_opened():
    recorder = MigrationRecorder(connection)
    recorder.record_applied("corpora", "0099_future")
    with pytest.raises(UserError, match="newer Orpail"):
        prepare_database(print)
    recorder.record_unapplied("corpora", "0099_future")


def test_an_admin_creates_and_downloads_a_backup_in_the_browser(client, admin, corpus, tmp_path):
    client.force_login(admin)
    client.post("/backups/")
    ((name, _size),) = client.get("/backups/").context["backups"]
    (tmp_path / name).write_bytes(client.get(f"/backups/{name}").getvalue())
    assert is_backup(tmp_path / name)
