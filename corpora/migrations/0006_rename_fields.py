"""Rename fields to standard terms.

Renaming a column also updates the indexes and constraints that contain it, so those change only in Django's state and
are not rebuilt.
"""

from django.db import migrations, models

# (model, old field name, new field name)
RENAMED_FIELDS = [
    ("lexicon", "ready", "is_published"),
    ("lexicon", "batch", "staging_id"),
    ("entryrow", "folded", "normalized_form"),
    ("entryrow", "rank", "sense_number"),
    ("entryrow", "note", "key_or_lemma"),
    ("corpus", "column", "tag_column"),
    ("corpus", "unaided_percent", "control_percent"),
    ("corpus", "trains", "use_for_training"),
    ("corpus", "ready", "is_published"),
    ("documentrow", "ready", "is_published"),
    ("documentrow", "batch", "staging_id"),
    ("documentrow", "verbatim", "is_verbatim"),
    ("change", "request", "idempotency_key"),
    ("change", "undone", "is_undone"),
    ("sentencerow", "place", "file_order"),
    ("sentencerow", "lot", "sample_bucket"),
    ("sentencerow", "trusted", "is_imported_gold"),
    ("sentencerow", "aside", "is_excluded"),
    ("sentencerow", "retired", "is_superseded"),
    ("sentencerow", "last_id", "max_token_id"),
    ("sentencerow", "words", "token_count"),
    ("sentencerow", "gold_words", "gold_token_count"),
    ("sentencerow", "complete", "is_gold"),
    ("sentencerow", "judges", "annotator_count"),
    ("sentencerow", "disputed", "is_disputed"),
    ("sentencerow", "flagged", "is_flagged"),
    ("sentencerow", "challenged", "has_model_disagreement"),
    ("sentencerow", "doubt", "priority"),
    ("sentencerow", "stamp", "cache_token"),
    ("sentencerow", "text", "content"),
    ("judgement", "done", "is_complete"),
    ("judgement", "answered", "annotation_count"),
    ("judgement", "kept", "accepted_count"),
    ("judgement", "answers", "annotations"),
]
COUNTED_FIELDS = [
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
]


class Migration(migrations.Migration):
    dependencies = [("corpora", "0005_sentence_absent_layers")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint("change", "one_change_a_request"),
                migrations.RemoveIndex("sentencerow", "sentence_counts"),
                migrations.RemoveIndex("sentencerow", "sentence_doubt"),
                migrations.RemoveIndex("sentencerow", "sentence_sample"),
            ]
        ),
        *(migrations.RenameField(*names) for names in RENAMED_FIELDS),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                # The column keeps its name: the search triggers are also installed on the schemas of older backups.
                migrations.RenameField("sentencerow", "terms", "search_terms"),
                migrations.AlterField("sentencerow", "search_terms", models.TextField(db_column="terms")),
                migrations.AddConstraint(
                    "change", models.UniqueConstraint(fields=["author", "idempotency_key"], name="one_change_a_request")
                ),
                migrations.AddIndex("sentencerow", models.Index(fields=COUNTED_FIELDS, name="sentence_counts")),
                migrations.AddIndex(
                    "sentencerow", models.Index(fields=["corpus", "is_gold", "-priority"], name="sentence_doubt")
                ),
                migrations.AddIndex(
                    "sentencerow",
                    models.Index(fields=["corpus", "split", "is_gold", "sample_bucket"], name="sentence_sample"),
                ),
            ]
        ),
    ]
