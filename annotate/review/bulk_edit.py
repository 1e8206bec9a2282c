"""Validating the ticked lines of a concordance page as one change."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec import Struct

from annotate.tasks.training import retrain_if_due
from corpora.core.document import DatabaseId
from corpora.core.layers import LAYERS
from corpora.core.senses import join_sense, needs_lemma, split_sense
from corpora.exceptions import UserError, VersionConflictError
from corpora.localization import format_number
from corpora.models import Corpus
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from models.services.projection.calibration import recalibrate_after_judgements


class DisplayedItem(Struct, array_like=True):
    """What a line displayed. A batch changes only these tokens, and only if their sentences still have these versions.

    Browsers keep unsent batches across an upgrade, so the order of the fields must not change.
    """

    sentence_id: DatabaseId
    text_version: int
    version: int
    token_id: int
    value: str
    # Set only on a page of senses.
    lemma: str = ""


class TickedLine(NamedTuple):
    """A line to validate, with the value chosen for it."""

    displayed: DisplayedItem
    value: str


def parse_ticked_lines(form_data: QueryDict) -> list[TickedLine]:
    """Return the lines whose numbers are in the "tick" field of the posted `form_data`."""
    lines = []
    try:
        for number in form_data.getlist("tick"):
            displayed = msgspec.json.decode(str(form_data[f"shown-{number}"]), type=DisplayedItem)
            lines.append(TickedLine(displayed, str(form_data[f"value-{number}"])))
    except (KeyError, msgspec.MsgspecError) as error:
        raise UserError(_("The request is malformed: %(cause)s") % {"cause": error}) from error
    return lines


def save_batch(*, author: User, corpus: Corpus, layer: str, lines: Sequence[TickedLine], form_key: str) -> str:
    """Record `lines` as annotations in `layer`, and return a message that counts them.

    Lines with an empty value are skipped if `layer` does not allow one. `form_key` is the form's idempotency key.
    """
    if not lines:
        raise UserError(_("Tick the words to validate."))
    spec = LAYERS[layer]
    valid_lines = [line for line in lines if spec.allows_empty or line.value.strip()]
    if not valid_lines:
        message = _("The ticked words have no %(layer)s. Choose a value for them first.")
        raise UserError(message % {"layer": spec.get_label()})
    submissions = _build_submissions(valid_lines, layer)
    # The key includes the content, since the Back button can restore a form whose key is already used.
    idempotency_key = hashlib.sha256(msgspec.json.encode([form_key, submissions])).hexdigest()
    change = record_judgements(
        author=author, corpus=corpus, submissions=submissions, idempotency_key=idempotency_key, confirm_gold=True
    )
    if change.is_undone:
        raise VersionConflictError(_("You have undone this batch since it was first sent."))
    retrain_if_due(corpus)
    recalibrate_after_judgements(corpus, submissions)
    return _describe_batch(len(valid_lines), len(lines) - len(valid_lines), spec.get_label())


def _build_submissions(lines: Sequence[TickedLine], layer: str) -> list[Submission]:
    """Group `lines` by sentence. A value keeps the displayed span, and a sense also confirms the displayed lemma."""
    submissions: dict[int, Submission] = {}
    for displayed, value in lines:
        sentence_id = displayed.sentence_id
        if sentence_id not in submissions:
            submissions[sentence_id] = Submission(sentence_id, displayed.text_version, displayed.version, [])
        annotations = submissions[sentence_id].annotations
        if LAYERS[layer].has_span:
            value = join_sense(value, split_sense(displayed.value)[1])
        annotations.append(AnnotationInput(displayed.token_id, layer, value, displayed.value))
        # A line does not display the lemma of a multiword expression, so it cannot confirm it.
        if layer == "sense" and displayed.lemma and needs_lemma(value) and not split_sense(value)[1]:
            annotations.append(AnnotationInput(displayed.token_id, "lemma", displayed.lemma, displayed.lemma))
    return list(submissions.values())


def _describe_batch(validated_count: int, skipped_count: int, layer_label: str) -> str:
    message = ngettext("%(count)s word validated.", "%(count)s words validated.", validated_count)
    message %= {"count": format_number(validated_count)}
    if skipped_count:
        skipped_message = ngettext(
            "%(count)s word has no %(layer)s, and was skipped.",
            "%(count)s words have no %(layer)s, and were skipped.",
            skipped_count,
        )
        message += " " + skipped_message % {"count": format_number(skipped_count), "layer": layer_label}
    return message
