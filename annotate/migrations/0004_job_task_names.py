"""Replace each job's dotted function path with the stable name of its task."""

from typing import Any

from django.db import migrations

TASK_NAMES = {
    "annotate.importing.run_import": "import-files",
    "annotate.importing.run_fetch": "fetch-catalogue",
    "annotate.importing.run_take_back": "import-corrections",
    "annotate.projecting.lay_out": "project-corpus",
    "annotate.projecting.project_document": "project-document",
    "annotate.projecting.run_translator_training": "train-translator",
    "annotate.recounting.apply_rules": "recount-corpus",
    "annotate.recounting.recount_after_upgrade": "recount-after-upgrade",
    "annotate.training.train_tagger": "train-tagger",
    "annotate.training.train_senses": "train-senses",
    "annotate.training.refresh_language": "refresh-suggestions",
    "annotate.training.score_again": "rescore-versions",
    "annotate.training.suggest": "suggest-tags",
    "annotate.training.measure": "measure-tagger",
    "annotate.views.backups.take_backup": "create-backup",
    "annotate.views.consistency.challenge_gold": "check-gold",
    "annotate.views.deletion.run_erase": "erase-corpus",
    "annotate.views.wordnets.examples_job": "import-wordnet-examples",
}


def replace_paths_with_names(apps: Any, schema_editor: Any) -> None:
    for path, name in TASK_NAMES.items():
        apps.get_model("annotate", "Job").objects.filter(task=path).update(task=name)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0003_queue_recount_jobs")]

    operations = [
        migrations.RenameField("job", "function", "task"),
        migrations.RunPython(replace_paths_with_names, migrations.RunPython.noop),
    ]
