"""The description of the change that an undo or a redo acted on, for its author."""

from typing import NamedTuple

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec import Struct

from annotate.review import labels
from corpora.core.document import Sentence
from corpora.core.layers import NOTE_LAYERS, get_layer, strip_span
from corpora.core.senses import split_sense
from corpora.localization import format_number
from corpora.models import Change, SentenceRow
from corpora.review.batch_splits import BATCH_SPLIT_KIND

MAX_QUOTATION_LENGTH = 60


class TargetSummary(Struct):
    """The change that an undo or a redo acted on. The counts are 0 for an edit of one sentence."""

    description: str
    sentence_count: int = 0
    word_count: int = 0


class _AnnotatedItem(NamedTuple):
    """One annotation of a change, and the value that was displayed before it."""

    sentence_id: int
    token_id: int
    layer: str
    value: str
    displayed_value: str


def summarize_target(target: Change, row: SentenceRow) -> TargetSummary:
    """Describe `target`, whose first sentence is `row`. The values are named if they are all on one token."""
    quotation = Truncator(row.content.text).chars(MAX_QUOTATION_LENGTH)
    if target.kind == BATCH_SPLIT_KIND and (sentence_count := target.revisions.count()) > 1:
        message = _("your split of a word in %(sentence_count)s sentences")
        return TargetSummary(message % {"sentence_count": format_number(sentence_count)}, sentence_count)
    if target.kind != "judge":
        message = _("%(author)s %(action)s, in “%(sentence)s”")
        action = labels.CHANGE_LABELS[target.kind]
        return TargetSummary(message % {"author": target.author.username, "action": action, "sentence": quotation})
    items = _list_annotated_items(target)
    sentence_count = len({item.sentence_id for item in items})
    word_count = len({(item.sentence_id, item.token_id) for item in items})
    forms = {token.id: token.form for token in row.content.tokens}
    if sentence_count > 1:
        message = _("your answers on %(word_count)s words in %(sentence_count)s sentences")
        values = {"word_count": format_number(word_count), "sentence_count": format_number(sentence_count)}
    elif word_count == 1 and items[0].sentence_id == row.pk and items[0].token_id in forms:
        message = _("%(answer)s on “%(word)s”, in “%(sentence)s”")
        descriptions = ", ".join(_describe_item(item, row) for item in items)
        values = {"answer": descriptions, "word": forms[items[0].token_id], "sentence": quotation}
    else:
        message = ngettext(
            "your answers on %(count)s word, in “%(sentence)s”",
            "your answers on %(count)s words, in “%(sentence)s”",
            word_count,
        )
        values = {"count": format_number(word_count), "sentence": quotation}
    return TargetSummary(message % values, sentence_count, word_count)


def _list_annotated_items(change: Change) -> list[_AnnotatedItem]:
    return [
        _AnnotatedItem(revision.sentence_id, token_id, layer, annotation.value, annotation.displayed_value)
        for revision in change.revisions.all()
        for layer, annotations in revision.after.annotations.items()
        for token_id, annotation in annotations.items()
    ]


def _describe_item(item: _AnnotatedItem, row: SentenceRow) -> str:
    """Return the label of the item's layer with its value or, if only the span of a sense changed, that span."""
    spec = get_layer(item.layer)
    label = spec.get_label()
    value = strip_span(item.layer, item.value)
    if item.layer in NOTE_LAYERS:
        # A flag has no value to show, and a comment may be long.
        return label if value else _("%(layer)s (removed)") % {"layer": label}
    if not value:
        return _("no sense") if item.layer == "sense" else _("%(layer)s (empty)") % {"layer": label}
    if spec.has_source_ids:
        return _("%(layer)s to “%(words)s”") % {"layer": label, "words": labels.format_links(value, row.content)}
    is_same_sense = item.layer == "sense" and value == strip_span(item.layer, item.displayed_value)
    if is_same_sense and item.value != item.displayed_value:
        return _("span “%(words)s”") % {"words": _format_span(item, row.content)}
    format_value = labels.build_value_formatter([(item.layer, value)], row.corpus.sample)
    return f"{label} {format_value(item.layer, value)}"


def _format_span(item: _AnnotatedItem, sentence: Sentence) -> str:
    token_ids = {item.token_id, *split_sense(item.value)[1]}
    return " ".join(token.form for token in sentence.tokens if token.id in token_ids)
