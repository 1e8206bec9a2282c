"""The lines of a concordance page, and the values that each one can be given."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from annotate.review import labels
from annotate.review.bulk_edit import DisplayedItem
from annotate.review.shortcuts import assign_tag_shortcuts
from corpora.core.layers import strip_span
from corpora.core.visibility import SentenceView, ValueState
from corpora.lexicons.queries import get_senses_by_lemma
from corpora.models import Corpus
from corpora.search.concordance import Hit

# The number of tokens displayed on each side of a hit.
CONTEXT_TOKEN_COUNT = 7
# On a page with more distinct lemmas than this, their WordNet senses would make the list of choices too long.
MAX_CHOICE_LEMMAS = 3


class Proposal(NamedTuple):
    """A value that is filled in on every line, as long as the page shows `layer`."""

    layer: str
    value: str
    # Whether it corrects gold, so that reviewed lines start ticked too.
    corrects_gold: bool = False


class ConcordanceLine(NamedTuple):
    """One hit, as a line of the batch form."""

    hit: Hit
    # The JSON of a `DisplayedItem`, for a hidden input.
    displayed_item: str
    left_context: str
    right_context: str
    left_tag: str
    right_tag: str
    tag: str
    lemma: str
    sense: str
    # The state of the token in the page's layer.
    state: ValueState
    # The initial value of the line's input.
    value: str
    is_ticked: bool
    is_unreviewed: bool

    @property
    def state_label(self) -> str:
        return str(labels.STATE_LABELS[self.state])


def build_line(hit: Hit, layer: str, proposal: Proposal | None) -> ConcordanceLine:
    """Return the line of `hit` on a page of `layer`. It is ticked if `proposal` applies to it."""
    row, view, index = hit
    layer_value = view.get_layer_value(hit.token, layer)
    lemma = view.get_layer_value(hit.token, "lemma").value
    displayed_item = DisplayedItem(
        sentence_id=row.pk,
        text_version=row.text_version,
        version=row.get_judgement_version(view.viewer.user_id),
        token_id=hit.token.id,
        value=layer_value.value,
        lemma=lemma if layer == "sense" else "",
    )
    proposed_value = proposal.value if proposal and proposal.layer == layer else None
    is_unreviewed = layer_value.state in ("suggested", "empty")
    is_correction = bool(proposal and proposal.corrects_gold) and proposed_value != layer_value.value
    left_context, right_context = format_context(row.content.forms, index, CONTEXT_TOKEN_COUNT)
    return ConcordanceLine(
        hit=hit,
        displayed_item=msgspec.json.encode(displayed_item).decode(),
        left_context=left_context,
        right_context=right_context,
        left_tag=_get_tag(view, index - 1),
        right_tag=_get_tag(view, index + 1),
        tag=_get_tag(view, index),
        lemma=lemma,
        sense=strip_span("sense", view.get_layer_value(hit.token, "sense").value),
        state=layer_value.state,
        value=strip_span(layer, layer_value.value) if proposed_value is None else proposed_value,
        is_ticked=(is_unreviewed or is_correction) and proposed_value is not None,
        is_unreviewed=is_unreviewed,
    )


def format_context(forms: Sequence[str], index: int, token_count: int) -> tuple[str, str]:
    """Return the text of up to `token_count` of `forms` before `index`, and of as many after it."""
    return " ".join(forms[max(index - token_count, 0) : index]), " ".join(forms[index + 1 : index + 1 + token_count])


def _get_tag(view: SentenceView, index: int) -> str:
    return view.get_layer_value(view.tokens[index], "tag").value if 0 <= index < len(view.tokens) else ""


def list_choices(corpus: Corpus, layer: str, lines: Sequence[ConcordanceLine]) -> dict[str, str]:
    """Return the values that `lines` can be given, with their display text. It is empty for a free-text layer."""
    values = [line.value for line in lines]
    if layer == "tag":
        corpus_tags = [tag.name for tag in assign_tag_shortcuts(corpus)]
        return {tag: tag or "–" for tag in corpus_tags + values}
    if layer != "sense":
        return {}
    values += [line.sense for line in lines]
    lemmas = {line.lemma or line.hit.token.form for line in lines}
    if len(lemmas) <= MAX_CHOICE_LEMMAS:
        for synset_ids in get_senses_by_lemma(lemmas, corpus.language, corpus.sample).values():
            values += synset_ids
    values += labels.SPECIAL_SENSE_LABELS
    senses = labels.describe_senses(values, corpus.sample)
    return {value: labels.format_sense_line(senses[value]) for value in values}
