"""A load test: simulated annotators save against a real server, while its worker imports and retrains."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness.simulated_annotator import SimulatedAnnotator, count_save_mismatches

# Jobs run at a low priority, so on a busy machine one job can last as long as all the saves.
JOB_TIMEOUT_SECONDS = 3600


def simulate_load(site, *, gold, reviewed, imported, language, annotator_count=20, save_count=10_000, pause=0.0):
    """Run the load test on the empty installation `site`, and return its metrics by name.

    `gold`, `reviewed` and `imported` are the paths of the tagger's training data, of the corpus under review and of
    the file that is imported repeatedly. The review is blind, every annotator starts on the same sentence, and each
    retraining rewrites the suggestions. `pause` is the mean number of seconds between one annotator's saves.
    """
    site.run_command("import", reviewed, "--corpus", "Reviewed", "--lang", language)
    site.run_command("import", gold, "--corpus", "Gold", "--lang", language, "--as", "gold")
    site.start_server()
    admin = site.create_admin()
    corpus_id = admin.get("/api/corpora/").json()["results"][0]["id"]
    admin.post(f"/corpora/{corpus_id}/team/quorum/", data={"quorum": 2, "quorum_percent": 100, "control_percent": 0})
    annotators = [SimulatedAnnotator(admin, corpus_id, f"annotator{index}") for index in range(annotator_count)]

    def start_import(job_number):
        form = {"corpus": f"Imported {job_number}", "language": "en"}
        return admin.post("/api/import/", data=form, files={"files": (imported.name, imported.read_bytes())})

    def start_training(_job_number):
        return admin.post("/api/train/", json={"kind": "pos", "language": language, "recipe": "light"})

    def run_annotator(annotator):
        annotator.review_sentences(save_count // annotator_count, pause)

    stop_event = threading.Event()
    with ThreadPoolExecutor(annotator_count + 2) as pool:
        import_future = pool.submit(_repeat_job, admin, start_import, stop_event)
        training_future = pool.submit(_repeat_job, admin, start_training, stop_event)
        start_time = time.perf_counter()
        try:
            list(pool.map(run_annotator, annotators))
        finally:
            elapsed_seconds = time.perf_counter() - start_time
            stop_event.set()
    save_seconds = [seconds for annotator in annotators for seconds in annotator.save_seconds]
    return {
        "saves": sum(len(annotator.acknowledged) for annotator in annotators),
        "imports": import_future.result(),
        "retrainings": training_future.result(),
        "server errors": sum(len(annotator.errors) for annotator in annotators),
        **count_save_mismatches(site, annotators),
        "saves a second": round(len(save_seconds) / elapsed_seconds, 1),
        **_summarize_latencies(save_seconds),
    }


def _repeat_job(admin, start_job, stop_event):
    """Run `start_job` once, then again until `stop_event` is set. Return the number of jobs."""
    job_count = 0
    while job_count == 0 or not stop_event.is_set():
        job_count += 1
        job = admin.wait_for_job(start_job(job_count), timeout=JOB_TIMEOUT_SECONDS)
        assert job["state"] == "done", job["report"]
    return job_count


def _summarize_latencies(save_seconds):
    percentiles = statistics.quantiles(save_seconds, n=100)
    latencies = {
        "median": percentiles[49],
        "95th percentile": percentiles[94],
        "99th percentile": percentiles[98],
        "slowest": max(save_seconds),
    }
    return {f"{name} (ms)": round(1000 * seconds) for name, seconds in latencies.items()}
