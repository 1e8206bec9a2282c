"""The position of a sentence in its document, and the text of its neighbours."""

from django.db.models import Count, Max, Min, Q
from msgspec import Struct, field

from corpora.core.document import Sentence
from corpora.core.visibility import Viewer
from corpora.models import SentenceRow
from corpora.reports.progress import count_by_layer, get_document_percent


class DocumentContext(Struct, omit_defaults=True):
    """A sentence's position in its document, the document's progress, and the previous and the next sentence."""

    # Counted from 1.
    number: int
    sentence_count: int = field(name="sentences")
    # The percentage of the document's tokens that are gold.
    percent: int
    # Each is (source text, text), with empty strings where there is none.
    before: tuple[str, str]
    after: tuple[str, str]
    # The same percentage for each layer under review. It is empty if there is only one.
    percent_by_layer: dict[str, int] = {}


def get_document_context(row: SentenceRow, viewer: Viewer) -> DocumentContext:
    sentences = row.corpus.sentences.filter(document=row.document_id, is_superseded=False)
    totals = sentences.aggregate(
        number=Count("pk", filter=Q(position__lte=row.position)),
        sentence_count=Count("*"),
        previous_position=Max("position", filter=Q(position__lt=row.position)),
        next_position=Min("position", filter=Q(position__gt=row.position)),
    )
    neighbours = sentences.filter(position__in=[totals["previous_position"], totals["next_position"]])
    contents_by_position = dict(neighbours.values_list("position", "content"))
    counts_by_layer = count_by_layer(row.corpus, viewer, row.document_id) if len(row.corpus.layers) > 1 else {}
    return DocumentContext(
        number=totals["number"],
        sentence_count=totals["sentence_count"],
        percent=get_document_percent(row.corpus, viewer, row.document_id),
        before=_get_texts(contents_by_position.get(totals["previous_position"])),
        after=_get_texts(contents_by_position.get(totals["next_position"])),
        percent_by_layer={layer: counts.percent for layer, counts in counts_by_layer.items()},
    )


def _get_texts(sentence: Sentence | None) -> tuple[str, str]:
    if sentence is None:
        return "", ""
    return " ".join(token.form for token in sentence.source).replace("_", " "), sentence.text
