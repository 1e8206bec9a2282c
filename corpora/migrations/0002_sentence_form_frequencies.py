from django.db import migrations

import corpora.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="sentencerow",
            name="form_frequencies",
            field=corpora.models.fields.StructField(default=dict),
        ),
    ]
