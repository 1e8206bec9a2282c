"""The message that tells the author of a text edit which annotations it invalidated (data rule 12)."""

from itertools import chain

from django.utils.translation import gettext as _

from corpora.core.inheritance import DroppedWork, find_dropped_work
from corpora.core.layers import get_layer
from corpora.models import Change, Revision
from corpora.models.sentence import load_sentence_chunks
from corpora.review.batch_splits import BATCH_SPLIT_KIND

MAX_LISTED_WORDS = 8


def describe_dropped_work(change: Change) -> str:
    """Return a message that names the tokens and layers whose annotations `change` dropped, or "" if there are none."""
    dropped_items = _load_dropped_work(change)
    replaced_words = [f"{item.form} ({_join_labels(item.layers)})" for item in dropped_items if item.layers]
    cut_span_words = [item.form for item in dropped_items if item.is_span_cut]
    messages = []
    if replaced_words:
        message = _("These answers were about replaced words, and no longer count: %(words)s. Undo brings them back.")
        messages.append(message % {"words": _join_words(replaced_words)})
    if cut_span_words:
        message = _("Check these senses, whose spans lost a word: %(words)s.")
        messages.append(message % {"words": _join_words(cut_span_words)})
    return " ".join(messages)


def _load_dropped_work(change: Change) -> list[DroppedWork]:
    """Compute the dropped work from the stored revisions, so that a repeated request gets the same response."""
    if change.kind in ("judge", "repeat", "undo"):
        return []
    revisions = list(change.revisions.order_by("pk"))
    # A redo of annotations has no content.
    if revisions[0].before.content is None:
        return []
    if (change.target or change).kind == BATCH_SPLIT_KIND:
        return _load_batch_dropped_work(revisions)
    [[row]] = load_sentence_chunks([revisions[0].sentence_id])
    row.content = revisions[0].before.content
    new_sentences = [revision.after.content for revision in revisions if not revision.after.is_superseded]
    return find_dropped_work(row.get_annotations(), new_sentences)


def _load_batch_dropped_work(revisions: list[Revision]) -> list[DroppedWork]:
    """Return the dropped work of `revisions`, each of which is an independent edit of one sentence."""
    rows = chain.from_iterable(load_sentence_chunks([revision.sentence_id for revision in revisions]))
    dropped_items = []
    for row, revision in zip(rows, revisions, strict=True):
        row.content = revision.before.content
        dropped_items += find_dropped_work(row.get_annotations(), [revision.after.content])
    return dropped_items


def _join_labels(layers: list[str]) -> str:
    return ", ".join(get_layer(layer).get_label() for layer in layers)


def _join_words(words: list[str]) -> str:
    return ", ".join(words[:MAX_LISTED_WORDS]) + ("…" if len(words) > MAX_LISTED_WORDS else "")
