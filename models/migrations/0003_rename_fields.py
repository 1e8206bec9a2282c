"""Rename model fields. The tables keep their names, because backups name their files after them."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("models", "0002_promotion_verdicts"),
    ]

    operations = [
        migrations.RemoveConstraint(model_name="modelversion", name="one_live_version"),
        migrations.RenameField(model_name="modelversion", old_name="live", new_name="is_active"),
        migrations.RenameField(model_name="modelversion", old_name="verdict", new_name="promotion_status"),
        migrations.RenameField(model_name="modelversion", old_name="figures", new_name="metrics"),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_active", True)),
                fields=("kind", "language", "sample"),
                name="one_live_version",
            ),
        ),
        migrations.RenameField(model_name="taggerreport", old_name="figures", new_name="metrics"),
        migrations.RenameField(model_name="languagesetup", old_name="validated", new_name="last_sentence_count"),
        migrations.AlterModelTable(name="languagesetup", table="models_languagesetup"),
        migrations.RenameModel(old_name="LanguageSetup", new_name="RetrainingPolicy"),
    ]
