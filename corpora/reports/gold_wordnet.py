"""The gold wordnet: the pairs of a gold lemma and a gold sense that occur in a language's corpora."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from corpora.core.document import Token
from corpora.core.layers import EXPRESSION_LEMMA, strip_span
from corpora.core.normalization import fold_case_and_accents
from corpora.core.senses import NEW_SENSE_PREFIX, get_synset_ids, needs_lemma, split_sense
from corpora.core.tagsets import WORDNET_CLASSES
from corpora.core.visibility import SentenceView, Viewer
from corpora.models import Corpus
from corpora.models.sentence import SentenceQuerySet
from corpora.reports.cache import CachedReport, RowViews, get_gold_viewer, sum_counters


class LemmaSense(NamedTuple):
    """An entry of the gold wordnet."""

    lemma: str
    # A synset id, or `NEW_SENSE_PREFIX` and a definition.
    sense: str
    # WordNet's letter for the part of speech, or "u" if it is unknown.
    word_class: str


# The fields of a `LemmaSense`. The cache holds plain tuples, which unpickle several times faster.
_EntryFields = tuple[str, str, str]
# For each entry, its number of gold occurrences in each corpus.
GoldWordnet = dict[LemmaSense, dict[Corpus, int]]


def build_gold_wordnet(corpora: Iterable[tuple[Corpus, Viewer]]) -> GoldWordnet:
    """Return the entries that the viewer of each corpus may see, sorted by lemma and then by decreasing frequency."""
    wordnet: GoldWordnet = {}
    corpus_count = 0
    for corpus, viewer in corpora:
        counts = _ENTRY_REPORT.get_result(corpus, _get_reviewed_sentences(corpus), get_gold_viewer(corpus, viewer))
        for fields, count in counts.items():
            wordnet.setdefault(LemmaSense._make(fields), {})[corpus] = count
        if counts:
            corpus_count += 1
    # The entries of each corpus are already sorted.
    if corpus_count <= 1:
        return wordnet
    return dict(sorted(wordnet.items(), key=lambda item: _get_sort_key(item[0], sum(item[1].values()))))


def _get_sort_key(entry: _EntryFields, count: int) -> tuple[str, int, _EntryFields]:
    return fold_case_and_accents(entry[0]), -count, entry


def find_unreviewed_lemmas(corpus: Corpus, viewer: Viewer) -> list[int]:
    """Return the ids of the sentences in which `viewer` sees a validated sense whose lemma is not reviewed.

    They are in reading order.
    """
    if "sense" not in corpus.layers:
        return []
    return _UNREVIEWED_LEMMA_REPORT.get_result(corpus, _get_reviewed_sentences(corpus), viewer)


def _get_reviewed_sentences(corpus: Corpus) -> SentenceQuerySet:
    return corpus.sentences.included().with_some_gold()


def _list_candidate_tokens(view: SentenceView) -> list[Token]:
    """Return the tokens that may have a reviewed sense. Proper names make no entry."""
    has_judgements = bool(view.annotations.judgements)
    return [token for token in view.tokens if (token.sense or has_judgements) and not token.is_name]


def _count_entries(row_views: RowViews) -> Counter[_EntryFields]:
    return Counter(
        entry
        for _row, view in row_views
        for token in _list_candidate_tokens(view)
        for entry in _iter_entries(view, token)
    )


def _combine_counts(document_counts: list[Counter[_EntryFields]]) -> dict[_EntryFields, int]:
    return dict(sorted(sum_counters(document_counts).items(), key=lambda item: _get_sort_key(*item)))


def _iter_entries(view: SentenceView, token: Token) -> Iterator[_EntryFields]:
    """Yield an entry for each synset of the gold sense of `token`, provided that its lemma is gold too."""
    sense = view.get_gold(token, "sense") or ""
    lemma = _get_gold_lemma(view, token, sense) if needs_lemma(sense) else ""
    if not lemma:
        return
    if sense.startswith(NEW_SENSE_PREFIX):
        tag = view.get_gold(token, "tag") or ""
        word_class = WORDNET_CLASSES.get(view.annotations.upos_by_tag.get(tag, tag), "u")
        yield lemma, strip_span("sense", sense), word_class
    for synset_id in get_synset_ids(sense):
        # A synset id ends with its word class.
        yield lemma, synset_id, synset_id[-1]


def _get_gold_lemma(view: SentenceView, head: Token, sense: str) -> str:
    """Return the gold lemma of the tokens that `sense` covers, or "" if there is none."""
    is_expression = bool(split_sense(sense)[1])
    if is_expression and (expression_lemma := view.get_gold(head, EXPRESSION_LEMMA)):
        return _normalize_spaces(strip_span(EXPRESSION_LEMMA, expression_lemma))
    lemma = _normalize_spaces(view.get_gold(head, "lemma") or "")
    # A file or a reviewer may have written the whole expression as the lemma of its head.
    covers_span = lemma.count(" ") > _normalize_spaces(head.form).count(" ")
    return lemma if covers_span or not is_expression else ""


def _normalize_spaces(lemma: str) -> str:
    return lemma.replace("_", " ").strip()


def _list_unreviewed_ids(row_views: RowViews) -> list[int]:
    return [
        row.pk
        for row, view in row_views
        if any(_has_unreviewed_lemma(view, token) for token in _list_candidate_tokens(view))
    ]


def _has_unreviewed_lemma(view: SentenceView, token: Token) -> bool:
    sense = view.get_layer_value(token, "sense")
    if sense.state not in ("gold", "judged") or not needs_lemma(sense.value):
        return False
    if _get_gold_lemma(view, token, sense.value):
        return False
    layer = EXPRESSION_LEMMA if split_sense(sense.value)[1] else "lemma"
    if view.get_layer_value(token, layer).state in ("empty", "suggested"):
        return True
    # A lemma that a gold file omits is gold and empty, but nobody has reviewed it.
    return not view.get_user_annotations(token, layer)


def _concatenate_ids(document_ids: list[list[int]]) -> list[int]:
    return list(chain.from_iterable(document_ids))


# These are two reports because the "lemmas" queue needs the ids after every write, and must not load the entries.
_ENTRY_REPORT = CachedReport("gold-wordnet", _count_entries, _combine_counts)
_UNREVIEWED_LEMMA_REPORT = CachedReport("unreviewed-lemmas", _list_unreviewed_ids, _concatenate_ids)
