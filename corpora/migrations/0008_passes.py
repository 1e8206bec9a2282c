"""Add the columns that track review by layer."""

from typing import Any

from django.db import migrations, models


def fill_layer_sets(apps: Any, schema_editor: Any) -> None:
    """Treat each sentence as finished in all layers or in none, until the upgrade's recount derives the exact sets."""
    for corpus in apps.get_model("corpora", "Corpus").objects.all():
        all_layers = f",{','.join(corpus.layers)},"
        unfinished_rows = corpus.sentences.filter(is_gold=False)
        unfinished_rows.update(unfinished_layers=all_layers)
        unfinished_rows.filter(annotator_count__lt=models.F("quorum")).update(open_layers=all_layers)
        judgements = apps.get_model("corpora", "Judgement").objects.filter(sentence__corpus=corpus, is_complete=True)
        judgements.update(finished_layers=all_layers)


class Migration(migrations.Migration):
    dependencies = [
        ("corpora", "0007_feature_inventory_and_gloss_language"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="sentencerow",
            name="sentence_counts",
        ),
        migrations.AddField(
            model_name="judgement",
            name="finished_layers",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="membership",
            name="layers",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="sentencerow",
            name="open_layers",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="sentencerow",
            name="unfinished_layers",
            field=models.TextField(default=""),
        ),
        migrations.AddIndex(
            model_name="sentencerow",
            index=models.Index(
                fields=[
                    "corpus",
                    "document",
                    "position",
                    "is_superseded",
                    "is_excluded",
                    "split",
                    "is_gold",
                    "annotator_count",
                    "quorum",
                    "token_count",
                    "gold_token_count",
                    "is_disputed",
                    "is_flagged",
                    "has_model_disagreement",
                    "is_imported_gold",
                    "sample_bucket",
                    "file_order",
                    "cache_token",
                    "unfinished_layers",
                    "open_layers",
                ],
                name="sentence_counts",
            ),
        ),
        migrations.RunPython(fill_layer_sets, migrations.RunPython.noop),
    ]
