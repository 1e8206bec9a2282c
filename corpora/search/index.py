"""The inverted index of sentences by form and by the values of the layers that have `is_indexed`.

A term is the CRC-32 of a field name and a folded value. `SentenceRow.search_terms` holds the terms of every value that
a file, a model or a user has given in the sentence. A lookup therefore returns only candidates: the caller must match
them again in the viewer's `SentenceView` before it shows or counts anything.

The field names are hashed into the stored terms, so they must never change:

    "form"          a token's form
    a layer's name  a value of that layer; for "sense", each synset of the value
    "tagged"        a form and its tag, separated by a space
    "confused"      a tag and a different tag that the model suggests for the same token
    "is"            "judged" if the sentence has judgements, "challenged" if the model disagrees with its gold
"""

import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from itertools import repeat
from operator import attrgetter

from django.db import connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

from corpora.core.annotations import Annotation, SentenceAnnotations, Suggestion
from corpora.core.document import Token
from corpora.core.layers import LAYERS, LayerSpec, TagColumn, strip_span
from corpora.core.normalization import fold_case_and_accents
from corpora.core.senses import NEW_SENSE_PREFIX, get_synset_ids

# The number of distinct tokens whose terms are memoized, since an import hashes the frequent ones again and again.
TERM_CACHE_SIZE = 30_000

# A restore runs this SQL on the schema of an old backup, so the table and the column `terms` must keep their names.
_INSERT_SQL = "INSERT INTO corpora_terms(rowid, terms) VALUES (new.id, new.terms);"
_DELETE_SQL = "INSERT INTO corpora_terms(corpora_terms, rowid, terms) VALUES ('delete', old.id, old.terms);"
_TRIGGER_NAMES = {"terms_added", "terms_dropped", "terms_changed"}
_STATEMENTS_BY_VENDOR = {
    "sqlite": [
        "CREATE VIRTUAL TABLE IF NOT EXISTS corpora_terms USING fts5(terms, content='', detail=none, columnsize=0)",
        f"CREATE TRIGGER IF NOT EXISTS terms_added AFTER INSERT ON corpora_sentencerow BEGIN {_INSERT_SQL} END",
        f"CREATE TRIGGER IF NOT EXISTS terms_dropped AFTER DELETE ON corpora_sentencerow BEGIN {_DELETE_SQL} END",
        "CREATE TRIGGER IF NOT EXISTS terms_changed AFTER UPDATE OF terms ON corpora_sentencerow"
        f" WHEN old.terms != new.terms BEGIN {_DELETE_SQL} {_INSERT_SQL} END",
        # Rows may have changed while the triggers were missing.
        "INSERT INTO corpora_terms(corpora_terms) VALUES ('delete-all')",
        "INSERT INTO corpora_terms(rowid, terms) SELECT id, terms FROM corpora_sentencerow",
    ],
    "postgresql": [
        "CREATE INDEX IF NOT EXISTS corpora_terms ON corpora_sentencerow USING gin (string_to_array(terms, ' '))"
    ],
}


def install_search_index(using: str, **signal_arguments: object) -> None:
    """Create the index in the database `using`, if it is missing.

    This must run after every migration, because SQLite drops a table's triggers when Django alters the table.
    """
    vendor = connections[using].vendor
    with connections[using].cursor() as cursor:
        if vendor == "sqlite" and _has_triggers(cursor):
            return
        with transaction.atomic(using):
            for statement in _STATEMENTS_BY_VENDOR[vendor]:
                cursor.execute(statement)


def _has_triggers(cursor: CursorWrapper) -> bool:
    cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
    return {name for (name,) in cursor.fetchall()} >= _TRIGGER_NAMES


def build_search_terms(annotations: SentenceAnnotations, has_model_disagreement: bool) -> str:
    """Return the value of `SentenceRow.search_terms`: the sentence's terms, separated by spaces."""
    tokens = annotations.sentence.tokens
    layers = tuple(name for name, spec in LAYERS.items() if spec.is_indexed)
    columns = [map(get_value, tokens) for get_value in _build_getters(layers, annotations.tag_column)]
    token_terms = list(map(_hash_token, repeat(layers), *columns))
    terms = set[str]().union(*token_terms)
    if annotations.suggestions or annotations.judgements:
        terms |= _hash_annotations(annotations, layers)
        if has_model_disagreement:
            terms.add(_hash_term("is", "challenged"))
    # The forms come first and in sentence order, for `build_phrase_filter`.
    form_terms = [own_terms[0] for own_terms in token_terms]
    return " ".join(form_terms + sorted(terms.difference(form_terms)))


@cache
def _build_getters(layers: tuple[str, ...], tag_column: TagColumn) -> list[Callable[[Token], str]]:
    """Return the functions that read a token's form, and then its value in each of `layers`."""
    return [attrgetter("form"), *(_build_value_getter(LAYERS[layer], tag_column) for layer in layers)]


def _build_value_getter(spec: LayerSpec, tag_column: TagColumn) -> Callable[[Token], str]:
    """Return a faster equivalent of `spec.get_value`, for imports. It may omit the span, which is not indexed."""
    if spec.name == "tag":
        return attrgetter(tag_column)
    if spec.token_field:
        return attrgetter(spec.token_field)
    return lambda token: spec.get_value(token, tag_column)


def _hash_term(field: str, value: str) -> str:
    checksum = zlib.crc32(f"{field} {fold_case_and_accents(value)}".encode())
    return f"{checksum:x}"


def _hash_value(field: str, value: str) -> list[str]:
    """Return the terms of `value` in `field`. Only a sense can have several. All new senses share one term."""
    value = strip_span(field, value)
    if field != "sense":
        return [_hash_term(field, value)]
    if value.startswith(NEW_SENSE_PREFIX):
        return [_hash_term(field, NEW_SENSE_PREFIX)]
    return [_hash_term(field, label) for label in get_synset_ids(value) or [value]]


@lru_cache(maxsize=TERM_CACHE_SIZE)
def _hash_token(layers: tuple[str, ...], form: str, *values: str) -> tuple[str, ...]:
    """Return the terms of a token that has `form`, and one of `values` in each of `layers`. The form's comes first."""
    terms = [_hash_term("form", form)]
    for layer, value in zip(layers, values, strict=True):
        if not value:
            continue
        terms += _hash_value(layer, value)
        if layer == "tag":
            # A frequent form and a frequent tag each match most sentences, so the pair is indexed too.
            terms.append(_hash_term("tagged", f"{form} {value}"))
    return tuple(terms)


def _hash_annotations(annotations: SentenceAnnotations, layers: tuple[str, ...]) -> set[str]:
    """Return the terms of the sentence's suggestions and judgements in `layers`."""
    tokens_by_id = {token.id: token for token in annotations.sentence.tokens}
    sources: list[Mapping[str, Mapping[int, Suggestion | Annotation]]]
    sources = [annotations.suggestions, *annotations.judgements.values()]
    terms: set[str] = set()
    tags = [(token_id, getattr(token, annotations.tag_column)) for token_id, token in tokens_by_id.items()]
    for source in sources:
        for layer in layers:
            for token_id, item in source.get(layer, {}).items():
                if token_id not in tokens_by_id:
                    continue
                terms.update(_hash_token((layer,), tokens_by_id[token_id].form, item.value))
                if layer == "tag":
                    tags.append((token_id, item.value))
    # With these terms, each cell of the tagger's confusion matrix can link to its tokens.
    predictions = annotations.suggestions.get("tag", {})
    for token_id, tag in tags:
        if token_id in predictions and tag != predictions[token_id].value:
            terms.add(_hash_term("confused", f"{tag} {predictions[token_id].value}"))
    if annotations.judgements:
        terms.add(_hash_term("is", "judged"))
        # A corrected link can project any sense of the source sentence.
        for source_token in annotations.sentence.source:
            if source_token.sense and not source_token.is_name:
                terms.update(_hash_value("sense", source_token.sense))
    return terms


def build_phrase_filter(forms: Iterable[str]) -> Q:
    """Return a filter for the sentences that may contain `forms` consecutively."""
    return Q(search_terms__contains=" ".join(_hash_term("form", form) for form in forms))


def build_term_filter(field_values: Iterable[tuple[str, str]], first_id: int, last_id: int) -> Q:
    """Return a filter for the sentences with an id from `first_id` to `last_id` that may have all of `field_values`."""
    terms = [term for field, value in field_values for term in _hash_value(field, value)]
    id_filter = Q(pk__range=(first_id, last_id))
    if not terms:
        return id_filter
    if connection.vendor == "sqlite":
        sql = "SELECT rowid FROM corpora_terms WHERE corpora_terms MATCH %s AND rowid BETWEEN %s AND %s"
        return Q(pk__in=RawSQL(sql, [" ".join(terms), first_id, last_id])) & id_filter
    return Q(RawSQL("string_to_array(terms, ' ') @> %s::text[]", [terms], output_field=BooleanField())) & id_filter
