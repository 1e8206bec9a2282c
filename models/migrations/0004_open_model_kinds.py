"""Let `ModelVersion.kind` be the name of any registered component, and reword the promotion statuses."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("models", "0003_rename_fields"),
    ]

    operations = [
        migrations.AlterField(
            model_name="modelversion",
            name="kind",
            field=models.CharField(max_length=50),
        ),
        migrations.AlterField(
            model_name="modelversion",
            name="promotion_status",
            field=models.CharField(
                choices=[
                    ("first", "It was activated: it is the first version."),
                    (
                        "untested",
                        "It was activated untested: there are too few gold test sentences to tell if it is better.",
                    ),
                    ("passed", "It was activated: it is no worse than the previous one on the test sentences."),
                    ("worse", "It was not activated: it is worse than the active version on the test sentences."),
                    ("replaced", "It was activated: the file of the previous version is missing or unreadable."),
                    (
                        "different",
                        "It was not activated: its recipe or options differ from the active version's, and no test shows that it is as good. An admin can activate it from its page.",
                    ),
                    (
                        "less-data",
                        "It was not activated: it was trained on less data than the active version, and no test shows that it is as good. An admin can activate it from its page.",
                    ),
                    ("uploaded", "It was uploaded, and its scores are those that its file states."),
                ],
                max_length=10,
            ),
        ),
    ]
