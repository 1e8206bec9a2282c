"""`orpail import` and `orpail export`, some of them as real processes."""

import io
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command

from corpora.models import Corpus
from harness.live_instance import LiveInstance
from harness.servers import wait_until
from tests.support.factories import get_displayed_values
from tests.support.format_io import write_file
from tests.support.import_export import SONG, TALE, make_conllu


def run_command(*arguments):
    """Run a management command in this process, and return its stdout and stderr."""
    output = io.StringIO()
    errors = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=errors)
    return output.getvalue(), errors.getvalue()


def test_rule_8_the_command_says_how_many_it_left_out(corpus):
    output, errors = run_command("export", corpus.name)
    assert output == ""
    assert "Left out 3" in errors
    assert run_command("export", corpus.name, "--all")[0].count("Suggested=") == 14


def test_a_rejected_export_does_not_overwrite_an_existing_file(corpus, tmp_path):
    existing_path = write_file(tmp_path, "old content")
    with pytest.raises(CommandError, match="Those here are: Occitan"):
        run_command("export", "lost", "-o", existing_path)
    assert existing_path.read_text() == "old content"


def test_a_corrected_spreadsheet_is_imported_as_a_users_judgements(corpus, teammate, tmp_path):
    spreadsheet = run_command("export", corpus.name, "--all", "--format", "csv")[0].replace(
        '"la","","DET"', '"la","","PRON"', 1
    )
    run_command("import", write_file(tmp_path, spreadsheet, "sheet.csv"), "--corpus", corpus.name, "--by", "teammate")
    assert get_displayed_values(corpus, teammate)[2].value == "PRON"


def test_raw_text_gets_suggestions_if_its_language_has_a_tagger(admin, tmp_path):
    raw_path = write_file(tmp_path, "La luna dormís", "raw.txt")
    assert "no tagger yet" in run_command("import", raw_path, "--corpus", "before", "--lang", "oc")[0]
    run_command("import", write_file(tmp_path, TALE + SONG), "--lang", "oc", "--as", "gold", "--split", "train")
    run_command("train", "pos", "--lang", "oc", "--recipe", "maxent")
    run_command("import", raw_path, "--lang", "oc")
    displayed_tags = get_displayed_values(Corpus.objects.get(name="raw"), admin)
    assert [tag.value for tag in displayed_tags] == ["DET", "NOUN", "VERB"]


def count_stored_sentences(site):
    try:
        with closing(sqlite3.connect(f"file:{site.home / 'orpail.sqlite3'}?mode=ro", uri=True)) as database:
            return database.execute("SELECT count(*) FROM corpora_sentencerow").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_rule_6_a_killed_import_shows_nothing_and_is_cleaned_up_but_a_running_one_is_not(tmp_path):
    lines = [f"mot{number}/NOUN" for number in range(20)]
    content = "".join(make_conllu(*lines, document=f"d{number}") for number in range(5000))
    large_path = write_file(tmp_path, content, "long.conllu")
    with LiveInstance(tmp_path / "home") as site:
        process = site.start_command(
            "import", large_path, "--corpus", "long", "--as", "gold", stdout=subprocess.DEVNULL
        )
        wait_until(lambda: count_stored_sentences(site) > 100)
        site.run_command("import", write_file(tmp_path, SONG), "--corpus", "other")
        assert process.poll() is None
        assert count_stored_sentences(site) > 100
        process.kill()
        process.wait()
        assert "There is no corpus “long”" in site.try_command("export", "long")[2]
        site.run_command("import", write_file(tmp_path, TALE), "--corpus", "long", "--as", "gold")
        assert (site.run_command("export", "long"), count_stored_sentences(site)) == (TALE, 3)
