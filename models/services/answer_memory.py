"""Each process's index of a corpus's recent annotations by form, which follows the corpus's history.

Nothing is stored: an undo or an edit is a `Change` like any other, after which its sentences are read again.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from corpora.core.annotations import SentenceAnnotations, is_valid_decision
from corpora.core.document import Token
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView, Viewer
from corpora.models import Change, Corpus, Revision, SentenceRow
from corpora.models.sentence import load_sentence_chunks
from models.memory.voting import MAX_ANSWER_COUNT, REMEMBERED_LAYERS, Answer

# A new memory reads this many of the most recently changed sentences, which take about 10 kB each.
MAX_SENTENCE_COUNT = 5000
# One request reads at most this many sentences, so a new process fills its memory over several, the latest first.
MAX_SENTENCES_PER_REQUEST = 300
# On PostgreSQL a change can be committed after one with a higher id, so this many ids are checked again.
CHANGE_ID_OVERLAP = 50
MEMORY_CACHE_SIZE = 8


class Occurrence(NamedTuple):
    """The annotations of one token, by layer."""

    sentence_id: int
    token_index: int
    form: str
    answers: dict[str, Answer]
    # When it was last annotated, in seconds since the epoch.
    timestamp: float


# The user whose annotations these are, or None for the gold of a corpus that is not blind, and the case-folded form.
type _Key = tuple[int | None, str]


def recall_occurrences(corpus: Corpus, viewer: Viewer, forms: Iterable[str]) -> dict[str, list[Occurrence]]:
    """Return, by case-folded form, the latest annotated occurrences of `forms` that `viewer` may see, latest first.

    In a blind corpus those are the viewer's own, whatever their role. Elsewhere they are everyone's.
    """
    memory = _get_memory(corpus)
    user_id = viewer.user_id if memory.is_blind else None
    with memory.lock:
        memory.read_changes()
        return {form: memory.list_occurrences((user_id, form)) for form in set(map(str.casefold, forms))}


def fill_memory(corpus: Corpus) -> None:
    """Read every sentence that the memory of `corpus` lacks, so that requests need not. They can run in between."""
    memory = _get_memory(corpus)
    while True:
        with memory.lock:
            memory.read_changes()
            if not memory.unread_ids:
                return


def _get_memory(corpus: Corpus) -> _Memory:
    return _get_cached_memory(corpus.pk, corpus.created_at, corpus.quorum > 1, corpus.tag_column)


@lru_cache(maxsize=MEMORY_CACHE_SIZE)
def _get_cached_memory(corpus_id: int, created_at: datetime, is_blind: bool, tag_column: str) -> _Memory:
    """`created_at` and `tag_column` are only cache keys: an id can be reused, and tags depend on the column."""
    return _Memory(corpus_id, is_blind)


class _Memory:
    def __init__(self, corpus_id: int, is_blind: bool) -> None:
        self.corpus_id = corpus_id
        self.is_blind = is_blind
        self.lock = threading.Lock()
        # By key and then by sentence id.
        self.occurrences: dict[_Key, dict[int, list[Occurrence]]] = defaultdict(dict)
        self.keys_by_sentence: dict[int, set[_Key]] = {}
        # Of any corpus: the ids of the latest changes that have been seen. None until the first read.
        self.seen_change_ids: set[int] | None = None
        # An ordered set of the sentences to read, the most recently changed last.
        self.unread_ids: dict[int, None] = {}

    def list_occurrences(self, key: _Key) -> list[Occurrence]:
        occurrences = [occurrence for group in self.occurrences.get(key, {}).values() for occurrence in group]
        occurrences.sort(key=lambda occurrence: (occurrence.timestamp, occurrence.token_index), reverse=True)
        return occurrences[:MAX_ANSWER_COUNT]

    def read_changes(self) -> None:
        """Read again the sentences that have changed since the last call, or as many as one request may."""
        for sentence_id in self._list_changed_sentence_ids():
            self._forget_sentence(sentence_id)
            self.unread_ids.pop(sentence_id, None)
            self.unread_ids[sentence_id] = None
        ids = list(self.unread_ids)[-MAX_SENTENCES_PER_REQUEST:]
        for rows in load_sentence_chunks(ids, deferred_fields=["form_frequencies"]):
            for row in rows:
                self._remember_sentence(row)
        for sentence_id in ids:
            del self.unread_ids[sentence_id]

    def _list_changed_sentence_ids(self) -> list[int]:
        """Return the sentences of the changes that have not been seen, oldest first. At first, that is all."""
        if self.seen_change_ids is None:
            self.seen_change_ids = set(Change.objects.order_by("-pk").values_list("pk", flat=True)[:CHANGE_ID_OVERLAP])
            revisions = Revision.objects.filter(change__corpus=self.corpus_id).order_by("-pk")
            latest_ids = list(dict.fromkeys(revisions.values_list("sentence", flat=True)))[:MAX_SENTENCE_COUNT]
            return latest_ids[::-1]
        first_id = max(self.seen_change_ids, default=0) - CHANGE_ID_OVERLAP
        changes = list(Change.objects.filter(pk__gt=first_id).values_list("pk", "corpus"))
        new_ids = {pk for pk, corpus_id in changes if corpus_id == self.corpus_id} - self.seen_change_ids
        self.seen_change_ids = {pk for pk, _corpus_id in changes}
        if not new_ids:
            return []
        revisions = Revision.objects.filter(change__gte=min(new_ids)).order_by("change")
        return [sentence_id for pk, sentence_id in revisions.values_list("change", "sentence") if pk in new_ids]

    def _forget_sentence(self, sentence_id: int) -> None:
        for key in self.keys_by_sentence.pop(sentence_id, ()):
            del self.occurrences[key][sentence_id]

    def _remember_sentence(self, row: SentenceRow) -> None:
        if row.is_excluded or row.is_superseded:
            return
        annotations = row.get_annotations()
        keys = self.keys_by_sentence[row.pk] = set()
        for user_id in annotations.judgements if self.is_blind else [None]:
            for occurrence in _iter_occurrences(row.pk, annotations, user_id):
                key = (user_id, occurrence.form.casefold())
                keys.add(key)
                self.occurrences[key].setdefault(row.pk, []).append(occurrence)


def _iter_occurrences(sentence_id: int, annotations: SentenceAnnotations, user_id: int | None) -> Iterator[Occurrence]:
    """Yield the tokens that `user_id` has annotated or, if that is None, those on which users have made gold."""
    view = SentenceView(annotations, SYSTEM_VIEWER)
    annotated_layers = set().union(*annotations.judgements.values()).intersection(REMEMBERED_LAYERS)
    for index, token in enumerate(view.tokens):
        answers = {}
        timestamp = 0.0
        for layer in annotated_layers:
            if reviewed := _get_reviewed_value(annotations, token, layer, user_id):
                value, layer_timestamp = reviewed
                suggestion = next(iter(view.get_suggestions(token, layer)), None)
                answers[layer] = Answer(value, suggestion.value, suggestion.origin) if suggestion else Answer(value)
                timestamp = max(timestamp, layer_timestamp)
        if answers:
            yield Occurrence(sentence_id, index, token.form, answers, timestamp)


def _get_reviewed_value(
    annotations: SentenceAnnotations, token: Token, layer: str, user_id: int | None
) -> tuple[str, float] | None:
    """Return the value of an item and the time of its annotation. An annotation on a flagged token does not count."""
    if user_id is None:
        effective = annotations.get_effective_annotations(token, layer)
        gold = annotations.get_gold(token, layer) if effective else None
        return None if gold is None else (gold, effective[-1].timestamp)
    annotation = annotations.get_annotation(user_id, token, layer)
    if annotation is None or annotations.is_unsure(user_id, token) or not is_valid_decision(layer, annotation):
        return None
    return annotation.value, annotation.timestamp
