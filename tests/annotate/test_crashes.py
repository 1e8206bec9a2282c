"""After a SIGKILL during a save or a job, the data is consistent, and a restart completes the work."""

import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.live_instance import LiveInstance
from harness.servers import wait_until
from harness.simulated_annotator import SimulatedAnnotator, count_save_mismatches
from tests.support.synthetic_corpus import make_translations_file, write_corpus

DOCUMENT_COUNT = 20
SENTENCES_PER_DOCUMENT = 150
POLL_INTERVAL_SECONDS = 0.002
# The fixture imports corpus 1.
SECOND_CORPUS_ID = 2

SELECT_SUBTASK_RUNNER = "SELECT runner FROM annotate_job WHERE state = 'running' AND parent_id"
IS_PARTLY_PROJECTED = f"""
SELECT sum(is_published) AND NOT min(is_published) AND EXISTS({SELECT_SUBTASK_RUNNER})
FROM corpora_documentrow WHERE corpus_id = {SECOND_CORPUS_ID}
"""
SELECT_SUGGESTION_FLAGS = f"""
SELECT suggestions != '{{}}' AS is_suggested FROM corpora_sentencerow WHERE corpus_id = {SECOND_CORPUS_ID}
"""
IS_PARTLY_SUGGESTED = f"SELECT max(is_suggested) AND NOT min(is_suggested) FROM ({SELECT_SUGGESTION_FLAGS})"
IS_FULLY_SUGGESTED = f"SELECT min(is_suggested) FROM ({SELECT_SUGGESTION_FLAGS})"


@pytest.fixture
def site(tmp_path):
    with LiveInstance(tmp_path / "home", ORPAIL_JOB_TIMEOUT="3") as site:
        site.corpus_path = write_corpus(tmp_path / "english.conllu", DOCUMENT_COUNT, SENTENCES_PER_DOCUMENT)
        site.run_command("import", site.corpus_path, "--corpus", "English", "--lang", "en", "--as", "gold")
        site.server = site.start_server()
        site.admin_client = site.create_admin()
        yield site


def query_scalar(site, query):
    with closing(sqlite3.connect(site.home / "orpail.sqlite3")) as database:
        return database.execute(query).fetchone()[0]


def kill_process_when(site, condition_query, get_pid):
    """Kill the process `get_pid()` once `condition_query` is true.

    The write lock is held from the query until the kill, so that the job cannot finish in between.
    """
    with closing(sqlite3.connect(site.home / "orpail.sqlite3", timeout=0, isolation_level=None)) as database:

        def try_kill():
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return False
            is_condition_true = database.execute(condition_query).fetchone()[0]
            if is_condition_true:
                os.kill(get_pid(), signal.SIGKILL)
            database.execute("ROLLBACK")
            return is_condition_true

        wait_until(try_kill, poll_interval=POLL_INTERVAL_SECONDS)


def restart_server(site):
    site.server.wait()
    assert query_scalar(site, "PRAGMA integrity_check") == "ok"
    site.server = site.start_server(port=site.url.rpartition(":")[2])


def get_document_sentence_counts(site, corpus_id):
    documents = site.admin_client.get(f"/api/corpora/{corpus_id}/documents/").json()["results"]
    return [document["counts"]["sentences"] for document in documents]


def test_no_acknowledged_save_is_lost_or_duplicated(site):
    site.run_command("import", site.corpus_path, "--corpus", "Suggested", "--lang", "en")
    annotators = [SimulatedAnnotator(site.admin_client, SECOND_CORPUS_ID, f"annotator{index}") for index in range(2)]

    def count_acknowledged_saves():
        return sum(len(annotator.acknowledged) for annotator in annotators)

    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(annotator.review_sentences, 30) for annotator in annotators]
        wait_until(lambda: count_acknowledged_saves() >= 10, poll_interval=POLL_INTERVAL_SECONDS)
        site.server.kill()
        restart_server(site)
        for future in futures:
            future.result()
    assert any(annotator.errors for annotator in annotators)
    assert count_save_mismatches(site, annotators) == {"lost": 0, "doubled": 0}


def test_a_killed_import_publishes_nothing_and_completes_after_a_restart(site):
    form = {"corpus": "Again", "language": "en", "status": "gold"}
    files = {"files": ("english.conllu", site.corpus_path.read_bytes())}
    response = site.admin_client.post("/api/import/", data=form, files=files)
    kill_process_when(site, "SELECT count(*) FROM corpora_sentencerow WHERE corpus_id > 1", lambda: site.server.pid)
    assert "There is no corpus" in site.try_command("export", "Again")[2]
    restart_server(site)
    assert site.admin_client.wait_for_job(response)["state"] == "done"
    assert site.run_command("export", "Again") == site.corpus_path.read_text()
    assert query_scalar(site, "SELECT count(*) FROM corpora_sentencerow") == 2 * DOCUMENT_COUNT * SENTENCES_PER_DOCUMENT


def test_a_killed_projection_publishes_only_complete_documents_and_resumes(site):
    form = {"name": "French", "language": "fr", "aligner": "statistical"}
    files = {"translations": make_translations_file(DOCUMENT_COUNT, SENTENCES_PER_DOCUMENT)}
    response = site.admin_client.post("/api/corpora/1/project/", data=form, files=files)

    def get_runner_pid():
        _hostname, _separator, pid = query_scalar(site, SELECT_SUBTASK_RUNNER).rpartition(":")
        return int(pid)

    kill_process_when(site, IS_PARTLY_PROJECTED, get_runner_pid)
    assert set(get_document_sentence_counts(site, SECOND_CORPUS_ID)) == {SENTENCES_PER_DOCUMENT}
    assert site.admin_client.wait_for_job(response)["state"] == "done"
    assert get_document_sentence_counts(site, SECOND_CORPUS_ID) == [SENTENCES_PER_DOCUMENT] * DOCUMENT_COUNT


def test_a_killed_training_job_leaves_a_working_model_and_runs_again(site):
    site.run_command("import", site.corpus_path, "--corpus", "Raw", "--lang", "en", "--as", "raw")
    response = site.admin_client.post("/api/train/", json={"kind": "pos", "language": "en", "recipe": "light"})
    kill_process_when(site, IS_PARTLY_SUGGESTED, lambda: site.server.pid)
    restart_server(site)
    analysis = site.admin_client.post("/api/tag/", json={"language": "en", "text": "the dog sleeps"}).json()
    assert [word["upos"] for word in analysis["sentences"][0]] == ["DET", "NOUN", "VERB"]
    assert site.admin_client.wait_for_job(response)["state"] == "done"
    assert query_scalar(site, IS_FULLY_SUGGESTED)
