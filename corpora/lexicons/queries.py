"""Query WordNet 3.0, the lexicons that are linked to its synsets, tag lexicons and word pairs.

Pass `sample=True` for a corpus of the built-in sample: its small wordnets are then used if WordNet is not installed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import batched
from typing import NamedTuple

from django.db import connection
from django.db.models import Q, QuerySet

from corpora.core import languages
from corpora.core.normalization import fold_case_and_accents
from corpora.formats.wordnet import LexiconEntry, Synset, normalize_sense_key
from corpora.models import EntryRow, Lexicon, SynsetRow
from corpora.models.lexicon import LexiconKind

# The kinds of lexicon that map lemmas to synsets.
SENSE_KINDS = (LexiconKind.WORDNET, LexiconKind.OMW)
BABELNET_ID_PREFIX = "bn:"
# The number of values in one SQL `IN` list.
_QUERY_BATCH_SIZE = 900
_MAX_SEARCH_LENGTH = 100
# For each requested result, a prefix search reads so many entries and keeps so many of the most frequent. Many entries
# are dropped, because they are in another language or repeat a synset.
_PREFIX_ROWS_PER_RESULT = 25
_PREFIX_MATCHES_PER_RESULT = 2
# `EntryRow` has a column for each field of `LexiconEntry`.
_ENTRY_FIELDS = LexiconEntry.__struct_fields__
_cached_lexicons: ContextVar[list[Lexicon] | None] = ContextVar("lexicons", default=None)


class LexiconSense(NamedTuple):
    """A lemma's sense, according to one lexicon."""

    lemma: str
    synset: str
    lexicon_name: str
    # WordNet's sense number, from 1, and the sense's frequency in SemCor. Both are 0 outside English.
    rank: int
    count: int  # type: ignore[assignment]


def normalize_lookup_form(word: str) -> str:
    """Return `word` as `EntryRow.normalized_form` stores it: without case or accents, with spaces for underscores."""
    return fold_case_and_accents(word.replace("_", " "))


@contextmanager
def cache_lexicon_list() -> Iterator[None]:
    """Query the list of published lexicons once for all the lookups in the block."""
    reset_token = _cached_lexicons.set(_get_published_lexicons())
    try:
        yield
    finally:
        _cached_lexicons.reset(reset_token)


def _get_published_lexicons() -> list[Lexicon]:
    lexicons = _cached_lexicons.get()
    if lexicons is None:
        return list(Lexicon.objects.filter(is_published=True).order_by("pk"))
    return lexicons


def get_active_lexicons(*kinds: str, language: str = "", sample: bool = False) -> list[Lexicon]:
    """Return the published lexicons of `kinds` for `language`, or for every language if it is empty.

    Equivalent codes match: a lexicon for `fr` also applies to `fr-CA`, and one for `arb` to `ar`.
    """
    lexicons = _get_published_lexicons()
    has_real_wordnet = any(lexicon.kind == LexiconKind.WORDNET and not lexicon.sample for lexicon in lexicons)
    use_sample = sample and not has_real_wordnet
    return [
        lexicon
        for lexicon in lexicons
        if lexicon.kind in kinds
        and lexicon.sample == use_sample
        and (not language or _matches_language(lexicon, language))
    ]


def _matches_language(lexicon: Lexicon, language: str) -> bool:
    return lexicon.language == language or lexicon.language in languages.get_equivalent_codes(language)


def is_wordnet_installed(sample: bool = False) -> bool:
    return bool(get_active_lexicons(LexiconKind.WORDNET, sample=sample))


def _batch_distinct_values(values: Iterable[str]) -> Iterator[tuple[str, ...]]:
    return batched(sorted(set(values)), _QUERY_BATCH_SIZE, strict=False)


def find_entries(field_name: str, values: Iterable[str], lexicons: list[Lexicon]) -> Iterator[LexiconEntry]:
    """Yield the entries of `lexicons` whose `field_name` is one of `values`."""
    lexicon_ids = {lexicon.pk for lexicon in lexicons}
    if not lexicon_ids:
        return
    for batch in _batch_distinct_values(values):
        # The lexicons are filtered in Python: with a condition on them, SQLite would use their index and scan them.
        rows = EntryRow.objects.filter(**{f"{field_name}__in": batch}).order_by("pk")
        for row in rows.values_list("lexicon", *_ENTRY_FIELDS):
            if row[0] in lexicon_ids:
                yield LexiconEntry(*row[1:])


def get_synsets(synset_ids: Iterable[str], sample: bool = False) -> dict[str, Synset]:
    """Return the synset for each of `synset_ids` that WordNet has."""
    wordnet_ids = {lexicon.pk for lexicon in get_active_lexicons(LexiconKind.WORDNET, sample=sample)}
    synsets = {}
    for batch in _batch_distinct_values(synset_ids):
        for lexicon_id, synset in SynsetRow.objects.filter(key__in=batch).values_list("lexicon", "synset"):
            if lexicon_id in wordnet_ids:
                synsets[synset.id] = synset
    return synsets


def get_lemma_senses(lemma: str, language: str, sample: bool = False) -> list[str]:
    """Return the synset ids of `lemma` for every part of speech, the most likely first."""
    return get_senses_by_lemma([lemma], language, sample)[lemma]


def get_senses_by_lemma(lemmas: Iterable[str], language: str, sample: bool = False) -> dict[str, list[str]]:
    """Return `get_lemma_senses` for each of `lemmas`, with few queries."""
    forms = {lemma: normalize_lookup_form(lemma) for lemma in lemmas}
    lexicons = get_active_lexicons(*SENSE_KINDS, language=language, sample=sample)
    entries = list(find_entries("normalized_form", forms.values(), lexicons))
    entries_by_form = defaultdict(list)
    for entry in entries:
        entries_by_form[normalize_lookup_form(entry.word)].append(entry)
    # Entries in other languages have no sense number or frequency, so they are ranked by the English frequency.
    english_counts = _count_english_occurrences((entry.value for entry in entries if not entry.sense_number), sample)
    return {lemma: _rank_synsets(lemma, entries_by_form[form], english_counts) for lemma, form in forms.items()}


def _count_english_occurrences(synset_ids: Iterable[str], sample: bool) -> Counter[str]:
    """Return the SemCor frequency of each of `synset_ids`, summed over its lemmas."""
    counts: Counter[str] = Counter()
    for entry in iterate_english_entries(synset_ids, sample):
        counts[entry.value] += entry.count
    return counts


def _rank_synsets(lemma: str, entries: list[LexiconEntry], english_counts: Counter[str]) -> list[str]:
    """Return the synset ids of `entries` by number of entries, frequency, sense number and `english_counts`.

    If some entries have the same accents as `lemma`, the others are ignored.
    """
    spelling = lemma.lower().replace("_", " ")
    entries = [entry for entry in entries if entry.word.lower().replace("_", " ") == spelling] or entries
    entry_counts = Counter(entry.value for entry in entries)

    def get_sort_key(entry: LexiconEntry) -> tuple[int, int, int, int]:
        return -entry_counts[entry.value], -entry.count, entry.sense_number, -english_counts[entry.value]

    return list(dict.fromkeys(entry.value for entry in sorted(entries, key=get_sort_key)))


@cache_lexicon_list()
def search_synsets(text: str, language: str = "en", sample: bool = False, limit: int = 20) -> list[Synset]:
    """Return at most `limit` synsets that match `text`, the best first.

    `text` is a synset id, a sense key, a lemma or lemma prefix in English or `language`, or words of a definition.
    """
    text = text.replace("\x00", "").strip()[:_MAX_SEARCH_LENGTH]
    if not normalize_lookup_form(text).strip():
        return []
    results: dict[str, Synset] = {}
    for synset_ids in _iterate_search_matches(text, language, sample, limit):
        synsets = get_synsets(synset_ids, sample)
        results |= {synset_id: synsets[synset_id] for synset_id in synset_ids if synset_id in synsets}
        if len(results) >= limit:
            break
    return list(results.values())[:limit]


def _iterate_search_matches(text: str, language: str, sample: bool, limit: int) -> Iterator[list[str]]:
    """Yield candidate synset ids for each kind of match. The more precise and cheaper kinds come first."""
    exact_ids = [text]
    if "%" in text:
        exact_ids += get_synsets_by_key([text], sample).values()
    yield exact_ids
    yield get_lemma_senses(text, language, sample) + get_lemma_senses(text, "en", sample)
    form = normalize_lookup_form(text)
    yield _search_lemma_prefix(form, language, sample, limit)
    conditions = [Q(definition__contains=word) for word in sorted(form.split(), key=len, reverse=True)]
    yield list(_get_synset_rows(sample).filter(*conditions).values_list("key", flat=True)[:limit])


def _search_lemma_prefix(prefix: str, language: str, sample: bool, limit: int) -> list[str]:
    """Return synset ids of the lemmas in English or `language` that start with `prefix`, the most frequent first."""
    lexicon_ids = {
        lexicon.pk
        for code in (language, "en")
        for lexicon in get_active_lexicons(*SENSE_KINDS, language=code, sample=sample)
    }
    # SQLite's LIKE uses no index, and PostgreSQL's ranges follow its locale.
    if connection.vendor == "sqlite":
        entries = EntryRow.objects.filter(normalized_form__range=(prefix, f"{prefix}\U0010ffff"))
    else:
        entries = EntryRow.objects.filter(normalized_form__startswith=prefix)
    rows = entries.order_by("normalized_form").values_list("lexicon", "count", "value")
    frequent_rows = sorted(rows[: _PREFIX_ROWS_PER_RESULT * limit], key=lambda row: -row[1])
    synset_ids = [synset_id for lexicon_id, _count, synset_id in frequent_rows if lexicon_id in lexicon_ids]
    return synset_ids[: _PREFIX_MATCHES_PER_RESULT * limit]


def get_synsets_by_key(
    keys: Iterable[str], sample: bool = False, staged_lexicons: Iterable[Lexicon] = ()
) -> dict[str, str]:
    """Return the synset id for each of `keys` that is a known sense key or BabelNet id.

    `staged_lexicons` are searched in addition to the published ones.
    """
    normalized_keys = {key: key if key.startswith(BABELNET_ID_PREFIX) else normalize_sense_key(key) for key in keys}
    # A sense key starts with its lemma and "%". In a BabelNet table, the id is the entry's word.
    forms = (normalize_lookup_form(key.partition("%")[0]) for key in normalized_keys.values())
    lexicons = [*get_active_lexicons(LexiconKind.WORDNET, LexiconKind.BABELNET, sample=sample), *staged_lexicons]
    entries = find_entries("normalized_form", forms, lexicons)
    synset_ids = {entry.key_or_lemma or entry.word: entry.value for entry in entries}
    return {key: synset_ids[normalized] for key, normalized in normalized_keys.items() if normalized in synset_ids}


def iterate_english_entries(synset_ids: Iterable[str], sample: bool = False) -> Iterator[LexiconEntry]:
    """Yield WordNet's entries for `synset_ids`. Their lemmas are in lower case, with underscores for spaces."""
    return find_entries("value", synset_ids, get_active_lexicons(LexiconKind.WORDNET, sample=sample))


def get_sense_keys(synset_ids: Iterable[str], sample: bool = False) -> dict[str, dict[str, str]]:
    """Return the sense keys of `synset_ids`, by synset id and then by English lemma."""
    sense_keys: dict[str, dict[str, str]] = {}
    for entry in iterate_english_entries(synset_ids, sample):
        if entry.key_or_lemma:
            sense_keys.setdefault(entry.value, {})[entry.word] = entry.key_or_lemma
    return sense_keys


def _get_synset_rows(sample: bool) -> QuerySet[SynsetRow]:
    return SynsetRow.objects.filter(lexicon__in=get_active_lexicons(LexiconKind.WORDNET, sample=sample))


def iterate_synsets(sample: bool = False) -> Iterator[Synset]:
    """Yield all of WordNet's synsets, in import order."""
    return _get_synset_rows(sample).order_by("pk").values_list("synset", flat=True).iterator()


def _iterate_entry_fields(lexicons: list[Lexicon], *field_names: str) -> Iterator[tuple]:
    """Yield the values of `field_names` for every entry of `lexicons`, in import order."""
    rows = EntryRow.objects.filter(lexicon__in=lexicons).order_by("lexicon", "pk")
    return rows.values_list(*field_names).iterator()


def iterate_senses(language: str, sample: bool = False) -> Iterator[LexiconSense]:
    """Yield every sense in the wordnets for `language`. English lemmas have underscores for spaces."""
    for lexicon in get_active_lexicons(*SENSE_KINDS, language=language, sample=sample):
        for lemma, synset_id, rank, count in _iterate_entry_fields([lexicon], "word", "value", "sense_number", "count"):
            yield LexiconSense(lemma, synset_id, lexicon.name, rank, count)


def get_babelnet_ids() -> dict[str, str]:
    """Return the BabelNet id of each synset id in the imported tables."""
    return dict(_iterate_entry_fields(get_active_lexicons(LexiconKind.BABELNET), "value", "word"))


def iterate_tag_lexicon(language: str) -> Iterator[tuple[str, str, str]]:
    """Yield (form, tag as the file has it, lemma or "") from the tag lexicons for `language`."""
    lexicons = get_active_lexicons(LexiconKind.TAGS, language=language)
    return _iterate_entry_fields(lexicons, "word", "value", "key_or_lemma")


def iterate_inflections(language: str) -> Iterator[tuple[str, str, str, str]]:
    """Yield the entries of `iterate_tag_lexicon`, each followed by its features or ""."""
    lexicons = get_active_lexicons(LexiconKind.TAGS, language=language)
    return _iterate_entry_fields(lexicons, "word", "value", "key_or_lemma", "features")


def iterate_word_pairs(language: str) -> Iterator[tuple[str, str]]:
    """Yield (form in `language`, its equivalent in a related language) from the imported lists of word pairs."""
    return _iterate_entry_fields(get_active_lexicons(LexiconKind.PAIRS, language=language), "word", "value")
