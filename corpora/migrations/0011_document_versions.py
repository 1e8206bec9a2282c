import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0010_entry_features"),
    ]

    operations = [
        migrations.AddField(
            model_name="documentrow",
            name="removed_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="documentrow",
            name="sentence_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="documentrow",
            name="version_of",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="versions",
                to="corpora.documentrow",
            ),
        ),
    ]
