"""An upgrade derives again the columns that release 0.1.0 stored."""

from annotate.jobs import executor
from annotate.models import Job
from corpora.models import Corpus, SentenceRow
from corpora.services.derived_fields import recompute_derived_fields

DERIVED_COLUMNS = (
    "pk",
    "gold_token_count",
    "is_gold",
    "annotator_count",
    "is_disputed",
    "is_flagged",
    "has_model_disagreement",
    "priority",
)


def list_derived_values():
    return list(SentenceRow.objects.order_by("pk").values_list(*DERIVED_COLUMNS))


def test_the_upgrade_queues_jobs_that_leave_every_derived_column_current(restored_site):
    jobs = Job.objects.filter(task="recount-after-upgrade")
    assert {job.corpus for job in jobs.queued()} == set(Corpus.objects.filter(is_published=True))
    # Whatever the earlier release stored, the jobs must replace it.
    SentenceRow.objects.filter(corpus__is_published=True).update(is_disputed=True, priority=-1)
    for job in jobs:
        executor.run_job(job.pk)
    assert set(jobs.values_list("state", flat=True)) == {"done"}
    assert any(SentenceRow.objects.values_list("form_frequencies", flat=True))
    assert "lang" in SentenceRow.objects.filter(is_imported_gold=True).earliest("pk").absent_layers
    upgraded_values = list_derived_values()
    for corpus in Corpus.objects.filter(is_published=True):
        recompute_derived_fields(corpus)
    assert list_derived_values() == upgraded_values
