from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0011_document_versions"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="keeps_contractions",
            field=models.BooleanField(default=False),
        ),
    ]
