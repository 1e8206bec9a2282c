"""The French catalogue translates every message, and its compiled file is up to date."""

import gettext
import os
import shutil
import subprocess
import sys

import pytest

from harness.live_instance import REPOSITORY_ROOT
from harness.review_screen import ReviewScreen, sign_in

CATALOGUE_STEM = "annotate/locale/fr/LC_MESSAGES/django"


def read_messages(path):
    with path.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def test_every_message_has_its_french_and_is_compiled(tmp_path):
    """To fix a failure, run `make messages`, translate the new entries of django.po, and run it again."""
    if not shutil.which("xgettext"):
        pytest.skip("needs GNU gettext")
    for directory in ("annotate", "corpora", "models", "templates"):
        shutil.copytree(REPOSITORY_ROOT / directory, tmp_path / directory, ignore=shutil.ignore_patterns("__pycache__"))
    extract_command = [
        sys.executable,
        "-m",
        "django",
        "makemessages",
        "--locale",
        "fr",
        "--settings",
        "annotate.settings",
    ]
    subprocess.run(extract_command, cwd=tmp_path, check=True)
    compile_command = ["msgfmt", "--check-format", "--statistics", f"{CATALOGUE_STEM}.po", "-o", "new.mo"]
    process = subprocess.run(
        compile_command, cwd=tmp_path, check=True, capture_output=True, env=os.environ | {"LC_ALL": "C"}
    )
    assert b"translated messages" in process.stderr
    assert b"untranslated" not in process.stderr
    assert b"fuzzy" not in process.stderr
    assert read_messages(tmp_path / "new.mo") == read_messages(REPOSITORY_ROOT / f"{CATALOGUE_STEM}.mo")


def test_the_site_and_the_review_screen_switch_to_french(page, corpus):
    sign_in(page, "teammate")
    page.click("text=Français")
    page.click("text=Continuer")
    screen = ReviewScreen(page)
    screen.get_button("Valider : étiquette").click()
    screen.press_keys("Control+z Control+z")
    page.wait_for_selector("text=Vous n’avez rien à annuler ici.")
