"""Give the fields of `Job` their standard names."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotate", "0004_job_task_names")]

    operations = [
        migrations.RenameField("job", "whole", "parent"),
        migrations.RenameField("job", "deaths", "crash_count"),
        migrations.RenameField("job", "cancelling", "is_cancelling"),
        migrations.RenameField("job", "report", "result"),
        migrations.RenameField("job", "link", "result_url"),
        migrations.AlterField(
            "job", "parent", models.ForeignKey("annotate.job", models.CASCADE, null=True, related_name="subtasks")
        ),
    ]
