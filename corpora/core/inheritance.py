"""Which values a new token inherits from the tokens that it replaces, and which reviewed values an edit drops.

This implements data rule 12.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from corpora.core.annotations import SentenceAnnotations
from corpora.core.document import Sentence, Token
from corpora.core.layers import EXPRESSION_LEMMA, LAYERS, NOTE_LAYERS, strip_span
from corpora.core.misc import replace_misc_value
from corpora.core.normalization import fold_case_and_accents
from corpora.core.senses import ERROR_LABELS, split_sense
from corpora.core.visibility import INHERITED_CONFIDENCE, SYSTEM_VIEWER, SentenceView

# The items of MISC that describe one form.
FORM_MISC_KEYS = ("Translit", "LTranslit", "CorrectForm", "wnsn")


class DroppedWork(Struct):
    """The reviewed values on one token that no longer count after an edit."""

    form: str
    # The layers whose annotations or imported gold depended on a replaced token.
    layers: list[str] = []
    # Whether the token is kept, but the span of its sense has lost a token.
    is_span_cut: bool = False


def get_inheritable_tokens(annotations: SentenceAnnotations) -> list[Token]:
    """Return the tokens with the values that a replacement may inherit. `confidence` lists those that are not gold."""
    # The sense classifier chose among the senses of the old lemma, so only the tagger's suggestions are inherited.
    annotations = replace(annotations, suggestions={"tag": annotations.suggestions.get("tag", {})})
    if annotations.quorum > 1:
        # Every user sees the new tokens, so they must not inherit blind annotations.
        annotations = replace(annotations, judgements={})
    view = SentenceView(annotations, SYSTEM_VIEWER)
    token_pairs = zip(view.get_displayed_sentence().tokens, view.tokens, strict=True)
    return [_remove_error_label(displayed, stored, view) for displayed, stored in token_pairs]


def _remove_error_label(displayed: Token, stored: Token, view: SentenceView) -> Token:
    """Replace "bad-translation" with the projected sense, which the corrected word may have. Clear "wrong-source"."""
    if displayed.sense not in ERROR_LABELS:
        return displayed
    suggestions = view.get_suggestions(stored, "sense") if displayed.sense == "bad-translation" else []
    # The classifier's sense can be first, but it was predicted for the mistranslated word.
    suggestions = sorted(suggestions, key=lambda item: item.origin.startswith("model"))
    senses = (item.value for item in suggestions if strip_span("sense", item.value) not in ERROR_LABELS)
    return displayed.replace_value("sense", next(senses, ""))


def inherit_values(new_tokens: Sequence[Token], replaced: Sequence[Token], main: Token) -> Token:
    """Return `new_tokens[0]` with what it inherits from `replaced`, of which `main` is the highest in the tree."""
    first = new_tokens[0]
    sense_head = next((token for token in (main, *replaced) if token.sense or token.sense_keys), main)
    is_same_word = len(new_tokens) == len(replaced) == 1 and _is_same_word(main.form, first.form)
    confidence = dict(main.confidence or {})
    confidence.pop(EXPRESSION_LEMMA, None)
    token = main
    for layer, spec in LAYERS.items():
        if not spec.depends_on_form:
            continue
        if is_same_word and main.get_value(layer) and not main.is_tentative(layer):
            # Case and accents can also distinguish words, as in "a" and "à", so the value needs review again.
            confidence[layer] = INHERITED_CONFIDENCE
        else:
            token = token.replace_value(layer, "")
            confidence.pop(layer, None)
    misc = token.misc
    if not is_same_word:
        for key in FORM_MISC_KEYS:
            misc = replace_misc_value(misc, key, "")
    return replace(
        token,
        id=first.id,
        form=first.form,
        misc=misc,
        sense=sense_head.sense,
        # A sense key contains the old lemma. An unresolved key is kept, since nothing else identifies the sense.
        sense_keys=sense_head.sense_keys if is_same_word or not sense_head.sense else "",
        # `record_successors` replaces the old head's id with the ids of the other new tokens.
        span=(*sense_head.span, sense_head.id) if sense_head.sense else (),
        links=first.links,
        confidence=confidence | {"tag": INHERITED_CONFIDENCE, "sense": INHERITED_CONFIDENCE},
        is_retokenized=True,
        expression_lemma="",
    )


def _is_same_word(old_form: str, new_form: str) -> bool:
    """Allow only case and accents to differ. Edit distance cannot tell a typo from another word: enquête, requête."""
    return fold_case_and_accents(old_form) == fold_case_and_accents(new_form)


def find_dropped_work(before: SentenceAnnotations, after: Sequence[Sentence]) -> list[DroppedWork]:
    """Return the reviewed values of `before` that an edit dropped. `after` holds the one or two resulting sentences."""
    # By token id, the index of its sentence in `after`.
    sentence_indices = {token.id: index for index, sentence in enumerate(after) for token in sentence.tokens}
    successor_ids = after[0].successors
    new_tokens = {token.id: token for token in after[0].tokens}
    dropped = []
    for token in before.sentence.tokens:
        if token.id not in sentence_indices:
            successors = [new_tokens[token_id] for token_id in successor_ids.get(token.id, ())]
            if layers := _find_dropped_layers(before, token, successors, [*LAYERS, *NOTE_LAYERS]):
                dropped.append(DroppedWork(token.form, layers))
            continue
        # The tokens of its span that were replaced, deleted, or moved to the other sentence.
        lost_ids = [
            token_id
            for token_id in _get_reviewed_span(before, token)
            if sentence_indices.get(token_id) != sentence_indices[token.id]
        ]
        if not lost_ids:
            continue
        is_span_cut = not all(successor_ids.get(token_id) for token_id in lost_ids)
        span_layers = [layer for layer, spec in LAYERS.items() if spec.parent_layer == "sense"]
        layers = _find_dropped_layers(before, token, [], span_layers)
        if layers or is_span_cut:
            dropped.append(DroppedWork(token.form, layers, is_span_cut))
    return dropped


def _get_reviewed_span(annotations: SentenceAnnotations, token: Token) -> set[int]:
    """Return the ids in the span of any user's sense for `token` or, if there is none, of its imported gold sense."""
    senses = [item.annotation.value for item in annotations.get_user_annotations(token, "sense")]
    if not senses:
        senses = [annotations.get_gold(token, "sense") or ""]
    return {token_id for sense in senses for token_id in split_sense(sense)[1]}


def _find_dropped_layers(
    before: SentenceAnnotations, token: Token, successors: list[Token], candidates: list[str]
) -> list[str]:
    """Return the layers of `candidates` in which `token` had a reviewed value that no successor keeps as gold."""
    layers = []
    for layer in candidates:
        is_annotated = any(
            annotation.value or annotation.displayed_value
            for _user_id, annotation in before.get_user_annotations(token, layer)
        )
        gold = before.get_gold(token, layer) if layer in LAYERS else None
        is_gold_kept = gold and any(
            before.has_imported_gold(successor, layer) and successor.get_value(layer, before.tag_column) == gold
            for successor in successors
        )
        if (is_annotated or gold) and not is_gold_kept:
            layers.append(layer)
    return layers
