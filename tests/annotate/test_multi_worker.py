"""A multi-user deployment, with real servers: PostgreSQL, Redis, several workers and many annotators."""

import pytest

from harness.live_instance import REPOSITORY_ROOT, LiveInstance
from harness.load_simulation import simulate_load
from harness.simulated_annotator import SimulatedAnnotator
from tests.support.synthetic_corpus import make_translations_file, write_corpus

PRINT_HISTORY = """
from corpora.models import Change, Judgement, Revision
for model in (Change, Revision, Judgement):
    print(*model.objects.order_by("pk").values_list(), sep="\\n")
"""
PRINT_RUNNER_COUNT = """
from annotate.models import Job
print(Job.objects.exclude(parent=None).values("runner").distinct().count())
"""


def test_two_workers_share_a_projection_through_redis(tmp_path, postgresql_url, redis_url):
    pytest.importorskip("rq", reason="needs the redis extra")
    from redis import Redis

    environment = {
        "DATABASE_URL": postgresql_url,
        "ORPAIL_REDIS_URL": redis_url,
        "ORPAIL_FILES": str(tmp_path / "files"),
    }
    with (
        LiveInstance(tmp_path / "server", **environment) as site,
        LiveInstance(tmp_path / "worker", **environment) as worker_site,
    ):
        worker_site.start_command("worker")
        site.run_command("import", write_corpus(tmp_path / "en.conllu", 80, 20), "--lang", "en", "--as", "gold")
        site.start_server()
        admin_client = site.create_admin()
        form = {"name": "French", "language": "fr", "aligner": "statistical"}
        files = {"translations": make_translations_file(80, 20)}
        job = admin_client.wait_for_job(admin_client.post("/api/corpora/1/project/", data=form, files=files))
        assert (job["state"], job["done"]) == ("done", 80)
        assert admin_client.get("/api/corpora/2/").json()["counts"]["sentences"] == 1600
        assert site.run_python(PRINT_RUNNER_COUNT) == "2"
        assert len(Redis.from_url(redis_url).keys("rq:job:job-*")) == 81


def test_a_backup_on_sqlite_restores_on_postgresql_with_the_same_exports_history_and_tagger(tmp_path, postgresql_url):
    treebank_path = REPOSITORY_ROOT / "corpora" / "sample" / "oc.conllu"
    with (
        LiveInstance(tmp_path / "old") as sqlite_site,
        LiveInstance(tmp_path / "new", DATABASE_URL=postgresql_url) as postgresql_site,
    ):
        sqlite_site.run_command("import", treebank_path, "--corpus", "Occitan", "--lang", "oc", "--as", "gold")
        sqlite_site.start_server()
        SimulatedAnnotator(sqlite_site.create_admin(), 1, "annotator").review_sentences(10)
        sqlite_site.run_command("train", "pos", "--lang", "oc", "--recipe", "light")
        sqlite_site.run_command("backup", tmp_path / "backup.zip")
        postgresql_site.run_command("restore", tmp_path / "backup.zip")
        for command in (("export", "Occitan"), ("export", "Occitan", "--all"), ("tag", treebank_path, "--lang", "oc")):
            assert postgresql_site.run_command(*command) == sqlite_site.run_command(*command) != ""
        assert postgresql_site.run_python(PRINT_HISTORY) == sqlite_site.run_python(PRINT_HISTORY) != ""
        assert "Orpail is running" in sqlite_site.try_command("restore", tmp_path / "backup.zip", "--overwrite")[2]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_annotators_lose_nothing_during_an_import_and_a_retraining(request, tmp_path, database):
    database_url = request.getfixturevalue("postgresql_url") if database == "postgresql" else ""
    files = {name: write_corpus(tmp_path / f"{name}.conllu", 5, 100) for name in ("gold", "reviewed", "imported")}
    with LiveInstance(tmp_path / "home", DATABASE_URL=database_url) as site:
        metrics = simulate_load(site, **files, language="en", annotator_count=6, save_count=240, pause=0.1)
    assert [metrics[name] for name in ("saves", "server errors", "lost", "doubled")] == [240, 0, 0, 0]
