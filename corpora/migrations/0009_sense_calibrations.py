"""Store how reliable each corpus's suggested senses have proved."""

from django.db import migrations

import corpora.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0008_passes"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="sense_calibrations",
            field=corpora.models.fields.StructField(default=list),
        ),
    ]
