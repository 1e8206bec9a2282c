from django.db import migrations, models

import corpora.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0006_rename_fields"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="feature_inventory",
            field=corpora.models.fields.StructField(default=dict),
        ),
        migrations.AddField(
            model_name="corpus",
            name="gloss_language",
            field=models.CharField(blank=True, max_length=35),
        ),
    ]
