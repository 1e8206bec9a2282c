"""Variation in gold: a form that has different gold values between the same two forms, which is often an error.

A corpus has about as many contexts as tokens, and most never vary. To save memory, the report therefore holds only the
hashes of contexts and values, and reads the strings of the listed contexts back from example sentences.

A context is not listed if every occurrence of its minority values was confirmed after the last conflicting value became
gold. Here, to confirm is to keep a value that is already displayed as gold: see `Annotation.confirmed_at`.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpora.core.annotations import SentenceAnnotations
from corpora.core.document import Token
from corpora.core.layers import LAYERS, strip_span
from corpora.core.visibility import SentenceView, Viewer
from corpora.models import Corpus
from corpora.reports.cache import CachedReport, RowViews, get_gold_viewer

MAX_LISTED_CONTEXTS = 100
# `hash` is seeded in each process. With this in the cache key, processes that share a cache never mix their hashes.
_HASH_SEED_ID = hash(__name__)


class Context(NamedTuple):
    """A case-folded form with its two neighbours, which are empty at the ends of a sentence."""

    layer: str
    left: str
    form: str
    right: str


class JudgedItem(NamedTuple):
    """A gold item in a sentence that has judgements. Timestamps are seconds since the epoch."""

    value_hash: int
    # When its value became gold, or 0 if it was imported as gold.
    gold_since: float
    # When a user last confirmed that gold, or 0 if nobody has.
    confirmed_at: float


class DocumentItems(NamedTuple):
    """The gold items of one document."""

    # Shape (gold_item_count, 3). The columns are the context's hash, the value's hash and the sentence id.
    items: NDArray[np.int64]
    # Shape (judged_item_count, 2): the context's hash and the value's hash.
    judged_hashes: NDArray[np.int64]
    # Shape (judged_item_count, 2): `JudgedItem.gold_since` and `JudgedItem.confirmed_at`.
    judged_timestamps: NDArray[np.float64]


class HashedVariations(NamedTuple):
    """The result of the cached report."""

    # The number of varying contexts that are not confirmed, including those beyond `MAX_LISTED_CONTEXTS`.
    context_count: int
    # The occurrence counts in the listed contexts, by context hash and then by value hash.
    value_counts: dict[int, Counter[int]]
    # Sentences that together contain each value of each listed context.
    example_sentence_ids: list[int]


def find_variations(corpus: Corpus, viewer: Viewer) -> tuple[int, list[tuple[Context, Counter[str]]]]:
    """Return the number of unconfirmed varying contexts, and the most frequent ones with the count of each value."""
    viewer = get_gold_viewer(corpus, viewer)
    gold_rows = corpus.sentences.included().with_some_gold()
    result = _REPORT.get_result(corpus, gold_rows, viewer, _HASH_SEED_ID)
    variations: dict[Context, Counter[str]] = defaultdict(Counter)
    for _row, view in corpus.sentences.filter(pk__in=result.example_sentence_ids).iter_views(viewer):
        for context, value, _token in _iter_gold_items(view):
            value_counts = result.value_counts.get(hash(context))
            if value_counts and hash(value) in value_counts:
                variations[Context(*context)][value] = value_counts[hash(value)]
    return result.context_count, sorted(variations.items(), key=lambda item: (-item[1].total(), item[0]))


def _iter_gold_items(view: SentenceView) -> Iterator[tuple[tuple[str, str, str, str], str, Token]]:
    """Yield (context, value, token) for each non-empty gold item. For speed, the context is a plain tuple."""
    forms = ["", *(token.form.casefold() for token in view.tokens), ""]
    for layer in view.annotations.layers:
        # Token ids cannot be compared between sentences.
        if LAYERS[layer].has_source_ids:
            continue
        gold_values = view.get_gold_values(layer)
        for token, gold, left, form, right in zip(view.tokens, gold_values, forms, forms[1:], forms[2:], strict=False):
            if gold:
                yield (layer, left, form, right), strip_span(layer, gold), token


def _hash_gold_items(row_views: RowViews, _hash_seed_id: int) -> DocumentItems:
    """Hash the gold items of one document. `_hash_seed_id` is unused: it is passed to be part of the cache key."""
    items = array("q")
    judged_hashes = array("q")
    judged_timestamps = array("d")
    for row, view in row_views:
        for context, value, token in _iter_gold_items(view):
            items.extend((hash(context), hash(value), row.pk))
            layer = context[0]
            if row.judgements_by_user and view.can_see_others(token, layer):
                judged_hashes.extend((hash(context), hash(value)))
                judged_timestamps.extend(_get_gold_timestamps(view.annotations, token, layer))
    return DocumentItems(
        np.array(items, np.int64).reshape(-1, 3),
        np.array(judged_hashes, np.int64).reshape(-1, 2),
        np.array(judged_timestamps, np.float64).reshape(-1, 2),
    )


def _get_gold_timestamps(annotations: SentenceAnnotations, token: Token, layer: str) -> tuple[float, float]:
    """Return `JudgedItem.gold_since` and `JudgedItem.confirmed_at` for one gold item."""
    gold = annotations.get_gold(token, layer)
    agreeing = [item for item in annotations.get_effective_annotations(token, layer) if item.value == gold]
    confirmed_at = max((annotation.confirmed_at for annotation in agreeing), default=0)
    if annotations.has_imported_gold(token, layer) and gold == token.get_value(layer, annotations.tag_column):
        return 0, confirmed_at
    # Annotations are sorted oldest first, and those beyond the quorum did not make the value gold.
    gold_since = max((annotation.timestamp for annotation in agreeing[: annotations.quorum]), default=0)
    return gold_since, confirmed_at


def _find_hashed_variations(documents: list[DocumentItems]) -> HashedVariations:
    if not documents:
        return HashedVariations(0, {}, [])
    context_hashes, value_hashes, sentence_ids = np.concatenate([document.items for document in documents]).T
    varying_hashes = _find_varying_contexts(context_hashes, value_hashes)
    is_varying = np.isin(context_hashes, varying_hashes)

    pairs = list(zip(context_hashes[is_varying].tolist(), value_hashes[is_varying].tolist(), strict=True))
    example_ids = dict(zip(pairs, sentence_ids[is_varying].tolist(), strict=True))
    value_counts: dict[int, Counter[int]] = defaultdict(Counter)
    for (context_hash, value_hash), count in Counter(pairs).items():
        value_counts[context_hash][value_hash] = count

    for context_hash, judged_items in _group_judged_items(documents, varying_hashes).items():
        if _is_confirmed(value_counts[context_hash], judged_items):
            del value_counts[context_hash]

    listed = dict(sorted(value_counts.items(), key=lambda item: -item[1].total())[:MAX_LISTED_CONTEXTS])
    listed_ids = [
        example_ids[context_hash, value_hash] for context_hash in listed for value_hash in listed[context_hash]
    ]
    return HashedVariations(len(value_counts), listed, listed_ids)


def _find_varying_contexts(context_hashes: NDArray[np.int64], value_hashes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the distinct `context_hashes` that occur with several `value_hashes`. Both have shape (item_count,)."""
    order = np.argsort(context_hashes)
    contexts = context_hashes[order]
    values = value_hashes[order]
    differs_from_previous = (contexts[1:] == contexts[:-1]) & (values[1:] != values[:-1])
    return np.unique(contexts[1:][differs_from_previous])


def _group_judged_items(
    documents: list[DocumentItems], context_hashes: NDArray[np.int64]
) -> dict[int, list[JudgedItem]]:
    """Return the judged items of `documents` in the contexts `context_hashes`, by context hash."""
    hashes = np.concatenate([document.judged_hashes for document in documents])
    timestamps = np.concatenate([document.judged_timestamps for document in documents])
    is_selected = np.isin(hashes[:, 0], context_hashes)
    items_by_context = defaultdict(list)
    selected_items = zip(hashes[is_selected].tolist(), timestamps[is_selected].tolist(), strict=True)
    for (context_hash, value_hash), (gold_since, confirmed_at) in selected_items:
        items_by_context[context_hash].append(JudgedItem(value_hash, gold_since, confirmed_at))
    return items_by_context


def _is_confirmed(value_counts: Counter[int], judged_items: list[JudgedItem]) -> bool:
    """Return whether each occurrence of a context's minority values was confirmed after all the conflicting gold.

    `value_counts` maps the hash of each value to its occurrence count. In a tie, every value is a minority value.
    """
    for value_hash, count in value_counts.items():
        other_counts = (other_count for other_hash, other_count in value_counts.items() if other_hash != value_hash)
        is_most_frequent = all(count > other_count for other_count in other_counts)
        if is_most_frequent:
            continue
        last_conflict = max((item.gold_since for item in judged_items if item.value_hash != value_hash), default=0)
        timestamps = [item.confirmed_at for item in judged_items if item.value_hash == value_hash and item.confirmed_at]
        if sum(timestamp >= last_conflict for timestamp in timestamps) < count:
            return False
    return True


_REPORT = CachedReport("consistency", _hash_gold_items, _find_hashed_variations)
