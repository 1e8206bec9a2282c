"""Queue a job for each corpus that derives its stored counts, disputes and doubt by the rules of this release."""

from typing import Any

from django.conf import settings
from django.db import migrations


def queue_recount_jobs(apps: Any, schema_editor: Any) -> None:
    job_model = apps.get_model("annotate", "Job")
    for corpus in apps.get_model("corpora", "Corpus").objects.filter(ready=True).order_by("pk"):
        job_model.objects.create(
            corpus=corpus,
            title=f"Apply the new rules for gold to {corpus.name}",
            function="annotate.recounting.recount_after_upgrade",
            arguments={"corpus_id": corpus.pk},
            language=settings.LANGUAGE_CODE,
        )


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0002_form_submissions_and_revocations"),
        ("corpora", "0002_sentence_form_frequencies"),
    ]

    run_before = [("corpora", "0006_rename_fields")]
    operations = [migrations.RunPython(queue_recount_jobs, migrations.RunPython.noop)]
