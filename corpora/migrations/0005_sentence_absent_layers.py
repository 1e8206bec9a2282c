from django.db import migrations

import corpora.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0004_correct_imported_data"),
    ]

    operations = [
        migrations.AddField(
            model_name="sentencerow",
            name="absent_layers",
            field=corpora.models.fields.StructField(default=list),
        ),
    ]
