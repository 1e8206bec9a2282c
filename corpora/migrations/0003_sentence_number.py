"""Store the numbers from which exports make sentence ids, as release 0.1.0 derived them."""

from typing import Any

from django.db import migrations, models
from django.db.models import F, Q

BATCH_SIZE = 500


def number_sentences(apps: Any, schema_editor: Any) -> None:
    """CoNLL-U used `position + 1`. The other formats counted the exported sentences, which excludes some rows."""
    sentences = apps.get_model("corpora", "SentenceRow").objects.using(schema_editor.connection.alias)
    sentences.update(number=F("position") + 1)
    irregular = Q(retired=True) | Q(aside=True) | Q(revisions__change__kind="split-sentence")
    for document_id in set(sentences.filter(irregular).values_list("document", flat=True)):
        rows = sentences.filter(document=document_id).only("position")
        rows = list(rows.order_by("retired", "aside", "position", "pk"))
        for number, row in enumerate(rows, 1):
            row.number = number
            row.conllu_number = None if number == row.position + 1 else row.position + 1
        sentences.bulk_update(rows, ["number", "conllu_number"], BATCH_SIZE)


class Migration(migrations.Migration):
    dependencies = [("corpora", "0002_sentence_form_frequencies")]

    operations = [
        migrations.AddField("sentencerow", "number", models.IntegerField(default=0), preserve_default=False),
        migrations.AddField("sentencerow", "conllu_number", models.IntegerField(blank=True, null=True)),
        migrations.RunPython(number_sentences, migrations.RunPython.noop),
    ]
