"""Incremental computation of reports, with Django's cache.

A report reads every judged or gold sentence, which takes seconds in a large corpus. It is therefore computed as one
partial result for each document, and only the documents that have changed are read again.

A document's checksum is the sum of the `cache_token` of its sentences, which is redrawn at each write. Every cached
value is stored with the checksums that it was computed for, so a write never has to invalidate an entry.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

import msgspec
from django.core.cache import cache
from django.db.models import Sum

from corpora.core.visibility import SYSTEM_VIEWER, SentenceView, Viewer
from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SentenceQuerySet

RowViews = Iterable[tuple[SentenceRow, SentenceView]]


@dataclass(frozen=True)
class CachedReport[Partial, Result]:
    """A report that is computed document by document. Partial results and results must be picklable."""

    # Unique among reports: it is the prefix of the cache keys.
    name: str
    # Takes one document's `RowViews`, then the `arguments` of `get_result`.
    summarize_document: Callable[..., Partial]
    # Takes the partial results in document order.
    combine_results: Callable[[list[Partial]], Result]

    def get_result(self, corpus: Corpus, rows: SentenceQuerySet, viewer: Viewer, *arguments: object) -> Result:
        """Return the report on `rows` as `viewer` sees them.

        `arguments` go to `summarize_document` and into the cache key, so they must be JSON-encodable. Calls on
        different `rows` of one corpus need different `arguments`, or they overwrite each other's entries.
        """
        cache_key = self._build_cache_key(corpus, viewer, arguments)
        # Query the checksums before `rows`: a concurrent write then causes a cache miss, never a stale hit.
        checksums = dict(rows.values_list("document").annotate(Sum("cache_token")).order_by("document"))
        # The result has its own entry, so that a hit does not unpickle the much larger partial results.
        cached_checksums, result = cache.get(f"{cache_key}:result", (None, None))
        if cached_checksums == checksums:
            return result

        cached_checksums, cached_partials = cache.get(f"{cache_key}:partials", ({}, {}))
        partials = {
            document_id: partial
            for document_id, partial in cached_partials.items()
            if cached_checksums[document_id] == checksums.get(document_id)
        }
        changed_rows = rows.filter(document__in=checksums.keys() - partials.keys())
        for document_id, row_views in groupby(changed_rows.iter_views(viewer), key=lambda pair: pair[0].document_id):
            partials[document_id] = self.summarize_document(row_views, *arguments)
        result = self.combine_results([partials[document_id] for document_id in sorted(partials)])
        entries = {f"{cache_key}:partials": (checksums, partials), f"{cache_key}:result": (checksums, result)}
        cache.set_many(entries, timeout=None)
        return result

    def _build_cache_key(self, corpus: Corpus, viewer: Viewer, arguments: tuple[object, ...]) -> str:
        # `created_at` distinguishes corpora that have had the same id, as after the restoration of a backup.
        identity = (corpus.pk, corpus.created_at)
        view_settings = (corpus.layers, corpus.tag_column, corpus.upos_by_tag, corpus.control_percent)
        encoded = msgspec.json.encode((identity, view_settings, viewer, arguments), order="deterministic")
        return f"report:{self.name}:{hashlib.sha256(encoded).hexdigest()}"


def get_gold_viewer(corpus: Corpus, viewer: Viewer) -> Viewer:
    """Return the viewer for a report that reads only gold.

    Outside blind work everyone sees the same gold, so all the members of `corpus` can share one cache entry.
    """
    return SYSTEM_VIEWER if corpus.quorum == 1 else viewer


def sum_counters[Key](counters: Iterable[Counter[Key]]) -> Counter[Key]:
    """Return the sum of `counters`, without the copy that `sum` makes at each step."""
    total: Counter[Key] = Counter()
    for counter in counters:
        total.update(counter)
    return total
