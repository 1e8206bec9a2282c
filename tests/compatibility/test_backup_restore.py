"""A site of format version 1 keeps its corpora, history and jobs, and accepts the work that was done offline."""

import io

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.jobs import executor
from harness.review_screen import ReviewScreen, sign_in
from tests.compatibility.outputs import (
    FIXTURE_DIRECTORY,
    collect_corpus_outputs,
    get_corpus_ids,
    get_results,
    read_fixture,
    run_command,
)

FAILED_JOB_ID = 1
QUEUED_JOB_IDS = (2, 3, 4)


def test_exports_answers_history_and_search_are_unchanged(sign_in_as):
    client = sign_in_as("admin")
    for name, expected_outputs in read_fixture("corpora.json").items():
        outputs = collect_corpus_outputs(client, name)
        expected_exports = expected_outputs["exports"]
        # The unified scorer counted this comment of release 0.1.0 as answers.
        expected_exports["wsd-keys"] = [line.removesuffix(" !! suggested") for line in expected_exports["wsd-keys"]]
        assert outputs["exports"] == expected_exports
        assert outputs["answers"] == expected_outputs["answers"]
        assert outputs["history"] == expected_outputs["history"]
    response = client.get(f"/api/corpora/{get_corpus_ids(client)['Plain text']}/search/", {"form": "parlava"})
    assert [hit["word"]["form"] for hit in response.json()["results"]] == ["parlava"]


def test_stored_edits_can_be_undone(sign_in_as):
    client = sign_in_as("colleague")
    undo_url = f"/api/corpora/{get_corpus_ids(client)['Plain text']}/undo/"
    # The comment, the flag and the sentence split, in that order.
    for _ in range(3):
        assert client.post(undo_url, {}, content_type="application/json").status_code == 200
    assert "# sent_id = conte-2\n# text = La femna canta e la filha dança.\n" in run_command("export", "Plain text")


def test_queued_jobs_run_and_a_failed_job_can_be_retried(sign_in_as, tmp_path):
    client = sign_in_as("admin")
    for job_id in QUEUED_JOB_IDS:
        executor.run_job(job_id)
    assert "\tgat\t" in run_command("export", "Queued import", "--all")
    assert "\tchien\t" in run_command("export", "Queued projection", "--all")
    gold_path = tmp_path / "breton.txt"
    gold_path.write_text("Ar/DET ki/NOUN a/AUX zebr/VERB ./PUNCT\nAr/DET paotr/NOUN a/AUX gan/VERB ./PUNCT\n")
    run_command("import", gold_path, "--corpus", "Breton", "--lang", "br", "--as", "gold")
    client.post(f"/api/jobs/{FAILED_JOB_ID}/retry/")
    states = {job["id"]: job["state"] for job in get_results(client, "/api/jobs/")}
    assert [states[job_id] for job_id in (FAILED_JOB_ID, *QUEUED_JOB_IDS)] == ["done"] * 4


def test_an_exported_spreadsheet_can_be_corrected_and_imported(sign_in_as):
    client = sign_in_as("teammate")
    workbook = openpyxl.load_workbook(FIXTURE_DIRECTORY / "export.xlsx")
    headers = [cell.value.lower() for cell in workbook.active[1]]
    row = next(row for row in workbook.active.rows if row[headers.index("form")].value == "brilha")
    row[headers.index("upos")].value = "VERB"
    file = io.BytesIO()
    workbook.save(file)
    upload = SimpleUploadedFile("export.xlsx", file.getvalue())
    client.post(f"/corpora/{get_corpus_ids(client)['Plain text']}/export/sheet/", {"file": upload})
    assert "\tbrilha\tbrilha\tVERB\t" in run_command("export", "Plain text", "--all")


def test_unsent_answers_are_sent(restored_site, page):
    sign_in(page, "teammate")
    page.evaluate("entries => Object.assign(localStorage, entries)", read_fixture("outbox.json"))
    ReviewScreen(page).open_url("/sentences/142/").expect_saved()
    assert "# text = Lo solelh brilha.\n1\tLo\t_\tX\t" in run_command("export", "Plain text")
