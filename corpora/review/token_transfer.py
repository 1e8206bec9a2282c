"""Copying annotations and suggestions between locked rows, when an edit or its undo moves or restores tokens."""

from collections import defaultdict

from corpora.core.document import Sentence
from corpora.core.remapping import IdMap
from corpora.core.sentence_segmentation import get_source_id_offset
from corpora.models import Judgement, Revision, SentenceRow


def copy_annotations(origin: SentenceRow, target: SentenceRow, token_ids: dict[int, int]) -> None:
    """Copy every user's annotations and the suggestions on the tokens that move from `origin` to `target`.

    `token_ids` maps their ids in `origin` to those in `target`. The judgements are saved; the caller saves `target`.
    """
    id_map = _build_id_map(origin.content, token_ids, get_source_id_offset(target.content, origin.content))
    target.form_frequencies |= origin.form_frequencies
    origin_annotations = origin.get_annotations()
    for layer, suggestions in origin_annotations.suggestions.items():
        target_suggestions = target.suggestions.setdefault(layer, {})
        for old_id, new_id in token_ids.items():
            target_suggestions.pop(new_id, None)
            if old_id in suggestions:
                target_suggestions[new_id] = id_map.map_suggestion(layer, suggestions[old_id], new_id)
    for user_id, annotations_by_layer in origin_annotations.judgements.items():
        judgement = target.judgements_by_user.setdefault(user_id, Judgement(sentence=target, author_id=user_id))
        for layer, annotations in annotations_by_layer.items():
            target_annotations = judgement.annotations.setdefault(layer, {})
            for old_id, new_id in token_ids.items():
                target_annotations.pop(new_id, None)
                if old_id in annotations:
                    target_annotations[new_id] = id_map.map_annotation(layer, annotations[old_id], new_id)
        judgement.save()


def _build_id_map(origin: Sentence, token_ids: dict[int, int], link_shift: int) -> IdMap:
    """Return the map for a move of `token_ids`, in which a span loses the tokens of `origin` that do not move."""
    span_ids = {token.id: (token_ids[token.id],) if token.id in token_ids else () for token in origin.tokens}
    return IdMap(span_ids, is_move=True, link_shift=link_shift)


def restore_suggestions(revision: Revision, rows_by_id: dict[int, SentenceRow]) -> None:
    """Before the text edit `revision` is undone, transfer the suggestions made since to the tokens that it restores."""
    row = rows_by_id[revision.sentence_id]
    if revision.after.moved_tokens:
        _return_moved_suggestions(revision, row, rows_by_id)
    predecessors: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for token in revision.before.content.tokens:
        for successor_id in revision.after.content.successors.get(token.id, ()):
            predecessors[successor_id] += (token.id,)
    row.suggestions = IdMap(predecessors).map_suggestion_spans(row.suggestions)


def _return_moved_suggestions(revision: Revision, row: SentenceRow, rows_by_id: dict[int, SentenceRow]) -> None:
    """Copy the suggestions on the tokens that `revision` moved into `row` back to the row that they came from."""
    origin_id, token_ids = revision.after.moved_tokens
    origin = rows_by_id[origin_id]
    origin_content = revision.change.revisions.get(sentence=origin).before.content
    link_shift = get_source_id_offset(revision.before.content, origin_content)
    forward_map = _build_id_map(origin_content, token_ids, link_shift)
    backward_map = _build_id_map(row.content, {new_id: old_id for old_id, new_id in token_ids.items()}, -link_shift)
    original_suggestions = IdMap(origin_content.successors).map_suggestion_spans(origin.suggestions)
    for layer, suggestions in row.suggestions.items():
        restored_suggestions = origin.suggestions.setdefault(layer, {})
        for old_id, new_id in token_ids.items():
            original = original_suggestions.get(layer, {}).get(old_id)
            if new_id not in suggestions:
                restored_suggestions.pop(old_id, None)
            # If the copy has not changed, the original is kept, since the copy may have lost part of its span.
            elif not original or forward_map.map_suggestion(layer, original, new_id) != suggestions[new_id]:
                restored_suggestions[old_id] = backward_map.map_suggestion(layer, suggestions[new_id], old_id)
