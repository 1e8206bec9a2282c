"""The behaviour that all commands share, and their data directory."""

import stat
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command, get_commands

from annotate.cli import COMMANDS
from harness.live_instance import PASSWORD, REPOSITORY_ROOT, HttpClient, LiveInstance

SLOW_IMPORTS = ("numpy", "scipy", "sklearn", "torch", "transformers", "ctranslate2")


@pytest.fixture
def site(tmp_path):
    with LiveInstance(tmp_path / "home") as site:
        yield site


def test_help_and_the_manual_list_exactly_the_commands_that_exist():
    command_names = {name.replace("_", "-") for name, app in get_commands().items() if app == "annotate"}
    manual = (REPOSITORY_ROOT / "docs" / "commands.md").read_text()
    assert set(COMMANDS) == command_names
    assert [name for name in command_names if f"orpail {name}" not in manual] == []


def test_help_creates_no_data_directory(site):
    assert "signin-link" in site.run_command("--help")
    assert not site.home.exists()


def test_a_misspelt_command_prints_one_line_with_a_hint(site):
    status, _stdout, stderr = site.try_command("bakup")
    assert (status, stderr.count("\n")) == (1, 1)
    assert "Did you mean backup?" in stderr


def test_concurrent_commands_on_a_new_data_directory_all_succeed(site, tmp_path):
    processes = [site.start_command("backup", tmp_path / name, stdout=subprocess.DEVNULL) for name in "abc"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    for path in (site.home, site.home / "secret-key", site.home / "orpail.sqlite3", tmp_path / "a"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_the_site_and_its_commands_load_without_any_learner(site):
    code = f"""
import sys, annotate.urls
from django.core.management import get_commands, load_command_class
for name, app in get_commands().items():
    if app == "annotate":
        load_command_class(app, name)
print([name for name in {SLOW_IMPORTS} if name in sys.modules])"""
    assert site.run_python(code) == "[]"


def test_a_lost_password_is_replaced_through_a_printed_link(site):
    site.start_server()
    site.create_admin()
    link = site.run_command("signin-link", "admin").strip()
    http_client = HttpClient(site.url)
    http_client.submit_form(link, new_password1=PASSWORD[::-1], new_password2=PASSWORD[::-1])
    assert http_client.get("/people/", allow_redirects=False).status_code == 200
    expected_stderr = "orpail signin-link: There is no account named “nobody”. Admins: admin.\n"
    assert site.try_command("signin-link", "nobody") == (1, "", expected_stderr)
    assert "already in use" in site.try_command("serve", "--port", site.url.rpartition(":")[2])[2]


def test_a_manual_migration_is_preceded_by_a_backup_too(site):
    site.run_command("migrate")
    site.run_python("from django.contrib.auth.models import User; User.objects.create(username='early')")
    site.run_command("migrate", "annotate", "zero")
    assert "It was first backed up" in site.run_command("migrate")
    assert len(list(site.home.glob("files/backups/*"))) == 1


def test_a_data_directory_that_cannot_be_created_is_reported_with_a_remedy(tmp_path):
    Path(tmp_path, "file").touch()
    with LiveInstance(tmp_path / "file") as site:
        assert "Set ORPAIL_HOME to another directory" in site.try_command("backup", tmp_path / "backup.zip")[2]


def test_behind_https_the_deployment_check_is_clean_and_cookies_are_secure(tmp_path):
    with LiveInstance(tmp_path / "home", ORPAIL_URL="https://orpail.example.org") as site:
        assert "no issues (0 silenced)" in site.run_command("check", "--deploy", "--fail-level", "WARNING")
        site.start_server()
        proxy_headers = {"Host": "orpail.example.org", "X-Forwarded-Proto": "https"}
        page = HttpClient(site.url).get("/sign-in/", headers=proxy_headers, allow_redirects=False)
        assert "Secure" in page.headers["Set-Cookie"]
        assert "Strict-Transport-Security" in page.headers
        assert HttpClient(site.url).get("/sign-in/", headers={"Host": "other.example.org"}).status_code == 400
        assert HttpClient(site.url).get("/health/", allow_redirects=False).status_code == 200


def test_no_migration_is_missing(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
