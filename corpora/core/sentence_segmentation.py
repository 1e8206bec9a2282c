"""Splitting and merging sentences, as pure functions. Their tokens keep all their values."""

from collections.abc import Iterator

from msgspec.structs import replace

from corpora.core import dependencies
from corpora.core.document import Sentence, get_comment_key, remap_token_ids
from corpora.core.retokenization import find_multiword, record_successors, update_text_comment
from corpora.exceptions import UserError
from corpora.i18n import gettext as _


def split_sentence(sentence: Sentence, index: int, suffix: str) -> tuple[Sentence, Sentence]:
    """Split `sentence` before the token at `index`. The second part's `sent_id` gets `suffix` appended."""
    multiword = find_multiword(sentence, index)
    if index == 0 or (multiword and multiword.first <= index):
        message = _(
            "A sentence cannot be split before its first word, or inside a multiword. Choose a word other than "
            "“%(form)s”."
        )
        raise UserError(message % {"form": sentence.tokens[index].form})
    first = _slice_sentence(sentence, 0, index)
    first = record_successors(first, {token.id: () for token in sentence.tokens[index:]})
    second = _slice_sentence(sentence, index, len(sentence.tokens))
    comments = [line for line in second.comments if get_comment_key(line) in ("sent_id", "text")]
    second = replace(second, comments=comments, successors={})
    sent_id = sentence.get_comment("sent_id")
    return first, second.replace_comment("sent_id", sent_id + suffix if sent_id else "")


def _slice_sentence(sentence: Sentence, start: int, stop: int) -> Sentence:
    """Return the tokens `start:stop` as a sentence, with no reference to any other token."""
    tokens = sentence.tokens[start:stop]
    kept_ids = {token.id: token.id for token in tokens}
    part = replace(sentence, tokens=[remap_token_ids(token, kept_ids) for token in tokens])
    part = _shift_positions(part, range(start + 1, stop + 1), -start)
    return update_text_comment(dependencies.repair_tree(part, sentence), sentence)


def _shift_positions(sentence: Sentence, old_positions: range, shift: int) -> Sentence:
    """Add `shift` to the positions in multiwords and dependencies. The tokens of `sentence` had `old_positions`."""
    positions = {position: position + shift for position in old_positions}
    empty_node_anchors = dict(positions)
    if old_positions.start == 1:
        # The empty nodes "0.1", "0.2" and so on precede the first token.
        empty_node_anchors[0] = shift
    multiwords = [
        replace(multiword, first=multiword.first + shift, last=multiword.last + shift)
        for multiword in sentence.multiwords
        if multiword.first in old_positions
    ]
    offset = old_positions.start + shift - 1
    return dependencies.remap_positions(replace(sentence, multiwords=multiwords), positions, empty_node_anchors, offset)


def merge_sentences(first: Sentence, second: Sentence, new_ids: Iterator[int]) -> tuple[Sentence, dict[int, int]]:
    """Return the merged sentence, and a map from the token ids of `second` to their new ids, taken from `new_ids`.

    If the two have different sources, those are concatenated too.
    """
    token_ids = {token.id: next(new_ids) for token in second.tokens}
    source_offset = get_source_id_offset(first, second)
    tokens = [
        replace(remap_token_ids(token, token_ids), links=tuple(link + source_offset for link in token.links))
        for token in second.tokens
    ]
    tail = _shift_positions(replace(second, tokens=tokens), range(1, len(tokens) + 1), len(first.tokens))
    source = first.source
    if first.source != second.source:
        source_ids = {token.id: token.id + source_offset for token in second.source}
        source = source + [remap_token_ids(token, source_ids) for token in second.source]
    merged = Sentence(
        tokens=first.tokens + tail.tokens,
        comments=_merge_comments(first, second),
        multiwords=first.multiwords + tail.multiwords,
        empty_nodes=first.empty_nodes + tail.empty_nodes,
        source=source,
        successors=first.successors,
    )
    return update_text_comment(dependencies.repair_tree(merged, merged), first), token_ids


def get_source_id_offset(first: Sentence, second: Sentence) -> int:
    """Return the number that `merge_sentences` adds to the ids of `second.source`."""
    if first.source == second.source:
        return 0
    return max((token.id for token in first.source), default=0)


def _merge_comments(first: Sentence, second: Sentence) -> list[str]:
    """Concatenate translations (`text_en`). Keep the other comments of `second`, except its id, text and boundaries."""
    merged = first
    for line in second.comments:
        key = get_comment_key(line)
        if key.startswith("text_") and first.get_comment(key):
            merged = merged.replace_comment(key, f"{first.get_comment(key)} {second.get_comment(key)}")
        elif not (key.startswith(("sent_id", "newdoc", "newpar")) or key == "text" or line in first.comments):
            merged = replace(merged, comments=[*merged.comments, line])
    return merged.comments
