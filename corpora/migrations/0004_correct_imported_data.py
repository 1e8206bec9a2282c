"""Correct what release 0.1.0 stored: metadata keys in French, OMW's gap markers as lemmas, and AnCora's licence."""

from typing import Any

from django.db import migrations
from django.db.models import F

from corpora.core.metadata import normalize_metadata


def normalize_metadata_keys(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("corpora", "DocumentRow").objects
    for pk, metadata in list(documents.values_list("pk", "metadata")):
        if (normalized := normalize_metadata(metadata)) != metadata:
            documents.filter(pk=pk).update(metadata=normalized)


def delete_lexical_gap_markers(apps: Any, schema_editor: Any) -> None:
    lexicons = apps.get_model("corpora", "Lexicon").objects.filter(kind="omw")
    for lexicon in lexicons:
        deleted_count, _counts = lexicon.entries.filter(word__in=["GAP!", "PSEUDOGAP!"]).delete()
        lexicons.filter(pk=lexicon.pk).update(size=F("size") - deleted_count)


def correct_ancora_licence(apps: Any, schema_editor: Any) -> None:
    corpora = apps.get_model("corpora", "Corpus").objects
    fetched = corpora.filter(licence="GNU GPL 3.0", credit="H. Martínez Alonso, E. Pascual and D. Zeman")
    fetched.update(licence="CC BY 4.0")


class Migration(migrations.Migration):
    dependencies = [("corpora", "0003_sentence_number")]

    operations = [
        migrations.RunPython(normalize_metadata_keys, migrations.RunPython.noop),
        migrations.RunPython(delete_lexical_gap_markers, migrations.RunPython.noop),
        migrations.RunPython(correct_ancora_licence, migrations.RunPython.noop),
    ]
