"""Convert the jobs of the tasks "train-tagger" and "train-senses" to the one task that trains any component."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MERGED_TASK_NAME = "train-model"
KINDS_BY_TASK_NAME = {"train-tagger": "pos", "train-senses": "senses"}
# The arguments that stay at the top level. The others are the component's, and move into the argument "options".
COMMON_ARGUMENTS = ("language", "sample", "corpus_ids", "promote_untested", "automatic")


def merge_training_tasks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for job in apps.get_model("annotate", "Job").objects.filter(task__in=KINDS_BY_TASK_NAME):
        common = {name: value for name, value in job.arguments.items() if name in COMMON_ARGUMENTS}
        options = {name: value for name, value in job.arguments.items() if name not in COMMON_ARGUMENTS}
        job.arguments = {"kind": KINDS_BY_TASK_NAME[job.task], **common, "options": options}
        job.task = MERGED_TASK_NAME
        job.save(update_fields=["task", "arguments"])


class Migration(migrations.Migration):
    dependencies = [("annotate", "0005_rename_job_fields")]

    operations = [migrations.RunPython(merge_training_tasks, migrations.RunPython.noop)]
