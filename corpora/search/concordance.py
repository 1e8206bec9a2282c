"""The concordance: the tokens that match a query, in the values that a viewer sees."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, field, json

from corpora.core.document import DatabaseId, Token
from corpora.core.layers import LAYERS, strip_span
from corpora.core.normalization import fold_case_and_accents
from corpora.core.senses import NEW_SENSE_PREFIX, get_synset_ids
from corpora.core.visibility import SentenceView, Viewer
from corpora.models import Corpus, Revision, SentenceRow
from corpora.models.sentence import SentenceQuerySet, load_sentence_chunks
from corpora.review.validation import check_layer_choice
from corpora.search.index import build_phrase_filter, build_term_filter
from corpora.services.derived_fields import has_model_disagreement

# The index is queried over ranges of sentence ids that grow geometrically. A frequent word fills a page from the first
# small range, and a rare one needs only a few queries.
FIRST_RANGE_SIZE = 1000
RANGE_GROWTH_FACTOR = 6
# Candidate sentences are loaded this many at a time, since most callers stop after a page of hits.
CANDIDATE_CHUNK_SIZE = 30
# `iter_recent_views` reads the sentences of this many recent revisions, and this many at the start of the corpus.
RECENT_REVISION_COUNT = 300
LEADING_SENTENCE_COUNT = 100
MAX_FREQUENT_VALUES = 2000
# `count_values` stops after this many occurrences.
MAX_COUNTED_HITS = 60


def list_concordance_layers() -> list[str]:
    """Return the layers that can be listed and validated in a concordance."""
    return [name for name, spec in LAYERS.items() if spec.is_reviewable and not spec.has_source_ids]


class ConcordanceQuery(Struct, omit_defaults=True):
    """The conditions that a token must all meet. An empty field matches any token."""

    form: str = ""
    lemma: str = ""
    tag: str = ""
    # A synset id or an error label, or `NEW_SENSE_PREFIX` for all new senses.
    sense: str = ""
    # The tag that the model suggests.
    predicted: str = ""
    # Tested in `layer` or, if that is empty, in the corpus's layers under review. "gold": all of them are gold. "open":
    # one is not judged yet. "challenged": the model disagrees with the gold in one.
    status: Literal["", "gold", "open", "challenged"] = ""
    # `__post_init__` validates it against the registry. The enum is for the OpenAPI schema only.
    layer: Annotated[str, Meta(extra_json_schema={"enum": ["", *list_concordance_layers()]})] = ""
    # The form and the tag of the previous token, and of the next one.
    left: str = ""
    left_tag: str = ""
    right: str = ""
    right_tag: str = ""
    ignore_case: bool = True
    ignore_accents: bool = False
    document: DatabaseId = 0
    split: str = ""
    # The "dialect" in the metadata of the token's document.
    dialect: str = ""
    # A JSON object of the exact gold value in each of some layers. "" there matches an item with no gold value too.
    gold: str = ""

    def __post_init__(self) -> None:
        for layer in self.gold_values:
            check_layer_choice(layer, list_concordance_layers())
        if self.layer:
            check_layer_choice(self.layer, list_concordance_layers())

    @property
    def gold_values(self) -> dict[str, str]:
        return json.decode(self.gold, type=dict[str, str]) if self.gold else {}

    def is_same_text(self, expected: str, actual: str) -> bool:
        """Compare two strings according to `ignore_case` and `ignore_accents`. Both apostrophes are always equal."""
        if self.ignore_accents:
            if fold_case_and_accents(expected) != fold_case_and_accents(actual):
                return False
            return self.ignore_case or _get_case_pattern(expected) == _get_case_pattern(actual)
        expected = expected.replace("’", "'")
        actual = actual.replace("’", "'")
        return expected.casefold() == actual.casefold() if self.ignore_case else expected == actual


def _get_case_pattern(text: str) -> list[bool]:
    return [character.isupper() for character in text]


class Hit(NamedTuple):
    """A token that matches a query."""

    row: SentenceRow
    view: SentenceView
    # The index of the token in `view.tokens`.
    token_index: int

    @property
    def token(self) -> Token:
        return self.view.tokens[self.token_index]


class ValueCount(Struct):
    """How many occurrences have `value` as gold or as the viewer's own annotation, and how many otherwise."""

    value: str
    gold_count: int = field(name="gold", default=0)
    unreviewed_count: int = field(name="unreviewed", default=0)


def find_hits(
    corpus: Corpus,
    viewer: Viewer,
    query: ConcordanceQuery,
    *,
    after: tuple[int, int] = (0, -1),
    among: SentenceQuerySet | None = None,
    judged_only: bool = False,
) -> Iterator[Hit]:
    """Yield the tokens that match `query`, in order of sentence id and token index.

    `after` is the (sentence id, token index) of the last hit of the previous page. `among` restricts the search, by
    default to the included sentences. `judged_only` skips the sentences that have no judgement.
    """
    rows = _filter_candidates(corpus, corpus.sentences.included() if among is None else among, query)
    field_values = _list_index_conditions(query)
    if judged_only:
        field_values.append(("is", "judged"))
    for first_id, last_id in _iter_id_ranges(corpus, after[0]):
        candidates = rows.filter(build_term_filter(field_values, first_id, last_id))
        candidate_ids = list(candidates.order_by("pk").values_list("pk", flat=True))
        for row in chain.from_iterable(load_sentence_chunks(candidate_ids, CANDIDATE_CHUNK_SIZE)):
            view = row.get_view(viewer)
            for token_index in range(len(view.tokens)):
                if _is_hit(view, token_index, query) and (row.pk, token_index) > after:
                    yield Hit(row, view, token_index)


def _iter_id_ranges(corpus: Corpus, start_id: int) -> Iterator[tuple[int, int]]:
    """Yield inclusive ranges of growing size that cover the sentence ids of `corpus` from `start_id` on."""
    # With `corpus=` in place of these inequalities, PostgreSQL would scan the primary key through the earlier corpora.
    ids = SentenceRow.objects.order_by("corpus", "pk").values_list("pk", flat=True)
    first_id = ids.filter(corpus__gte=corpus.pk).first() or 0
    last_id = ids.filter(corpus__lte=corpus.pk).last() or 0
    start_id = max(start_id, first_id)
    size = FIRST_RANGE_SIZE
    while start_id <= last_id:
        yield start_id, min(start_id + size - 1, last_id)
        start_id += size
        size *= RANGE_GROWTH_FACTOR


def _list_index_conditions(query: ConcordanceQuery) -> list[tuple[str, str]]:
    """Return the (field, value) pairs that the index has for every sentence with a hit for `query`."""
    conditions = [("lemma", query.lemma), ("sense", query.sense)]
    if query.tag and query.predicted and query.tag != query.predicted:
        conditions.append(("confused", f"{query.tag} {query.predicted}"))
    else:
        conditions.append(("tag", query.predicted))
    for form, tag in ((query.form, query.tag), (query.left, query.left_tag), (query.right, query.right_tag)):
        if form and tag:
            conditions.append(("tagged", f"{form} {tag}"))
        else:
            conditions += [("form", form), ("tag", tag)]
    if query.status == "challenged":
        conditions.append(("is", "challenged"))
    return [(name, value) for name, value in conditions if value]


def _filter_candidates(corpus: Corpus, rows: SentenceQuerySet, query: ConcordanceQuery) -> SentenceQuerySet:
    """Remove from `rows` the sentences whose columns rule out a hit for `query`."""
    if query.document:
        rows = rows.filter(document=query.document)
    if query.dialect:
        documents = corpus.documents.values_list("pk", "metadata")
        rows = rows.filter(document__in=[pk for pk, metadata in documents if metadata.get("dialect") == query.dialect])
    if query.split:
        rows = rows.filter(split=query.split)
    if query.form and (query.left or query.right):
        rows = rows.filter(build_phrase_filter(filter(None, (query.left, query.form, query.right))))
    if query.status == "open" and query.layer in ("", *corpus.layers):
        rows = rows.exclude(is_gold=True, quorum=1)
    if query.status == "gold" or any(query.gold_values.values()):
        rows = rows.with_some_gold()
    return rows


def _is_hit(view: SentenceView, token_index: int, query: ConcordanceQuery) -> bool:
    token = view.tokens[token_index]
    return (
        _has_form_and_tag(view, token_index, query, query.form, query.tag)
        and (not query.lemma or query.is_same_text(query.lemma, view.get_layer_value(token, "lemma").value))
        and (not query.sense or _has_sense(view.get_layer_value(token, "sense").value, query.sense))
        and _has_form_and_tag(view, token_index - 1, query, query.left, query.left_tag)
        and _has_form_and_tag(view, token_index + 1, query, query.right, query.right_tag)
        and (not query.predicted or get_predicted_value(view, token, "tag") == query.predicted)
        and (not query.status or _has_status(view, token, query))
        and all((view.get_gold(token, layer) or "") == value for layer, value in query.gold_values.items())
    )


def _has_form_and_tag(view: SentenceView, token_index: int, query: ConcordanceQuery, form: str, tag: str) -> bool:
    """An empty `form` or `tag` matches anything, even if `token_index` is outside the sentence."""
    if not 0 <= token_index < len(view.tokens):
        return not (form or tag)
    token = view.tokens[token_index]
    if form and not query.is_same_text(form, token.form):
        return False
    return not tag or view.get_layer_value(token, "tag").value == tag


def _has_sense(value: str, expected: str) -> bool:
    if expected == NEW_SENSE_PREFIX:
        return value.startswith(NEW_SENSE_PREFIX)
    return expected in (strip_span("sense", value), *get_synset_ids(value))


def _has_status(view: SentenceView, token: Token, query: ConcordanceQuery) -> bool:
    layers = [query.layer] if query.layer else view.annotations.layers
    if query.status == "challenged":
        return any(
            view.get_gold(token, layer) and has_model_disagreement(view.annotations, token, layer) for layer in layers
        )
    states = {view.get_layer_value(token, layer).state for layer in layers}
    if query.status == "gold":
        return states == {"gold"}
    return bool(states & {"empty", "suggested"})


def get_predicted_value(view: SentenceView, token: Token, layer: str) -> str:
    """Return the value that a model suggests for `layer` of `token`, or "" if `view` shows none."""
    suggestions = view.get_suggestions(token, layer)
    return next((suggestion.value for suggestion in suggestions if suggestion.origin.startswith("model")), "")


def iter_recent_views(corpus: Corpus, viewer: Viewer) -> Iterator[SentenceView]:
    """Yield a sample of `corpus` for autocompletion: its recently changed sentences, and its first ones."""
    recent_ids = Revision.objects.filter(change__corpus=corpus).order_by("-pk").values_list("sentence", flat=True)
    leading_ids = corpus.sentences.included().in_reading_order().values_list("pk", flat=True)
    sentence_ids = sorted({*recent_ids[:RECENT_REVISION_COUNT], *leading_ids[:LEADING_SENTENCE_COUNT]})
    return (row.get_view(viewer) for row in chain.from_iterable(load_sentence_chunks(sentence_ids)))


def list_frequent_values(corpus: Corpus, viewer: Viewer, layer: str) -> list[str]:
    """Return the values of `layer` for autocompletion, by decreasing frequency in `iter_recent_views`."""
    views = iter_recent_views(corpus, viewer)
    value_counts = Counter(view.get_layer_value(token, layer).value for view in views for token in view.tokens)
    return [value for value, _count in value_counts.most_common(MAX_FREQUENT_VALUES) if value]


def count_values(
    corpus: Corpus, viewer: Viewer, query: ConcordanceQuery, layer: str, excluded_token: tuple[int, int]
) -> list[ValueCount]:
    """Count the values of `layer` in the first hits of `query`, taking the hits in judged sentences first.

    `excluded_token` is the (sentence id, token id) of a hit to leave out.
    """
    rows = corpus.sentences.included()
    hits = chain(
        find_hits(corpus, viewer, query, among=rows.exclude(annotator_count=0), judged_only=True),
        find_hits(corpus, viewer, query, among=rows.filter(annotator_count=0)),
    )
    other_hits = (hit for hit in hits if (hit.row.pk, hit.token.id) != excluded_token)
    counts: dict[str, ValueCount] = {}
    for hit in islice(other_hits, MAX_COUNTED_HITS):
        layer_value = hit.view.get_layer_value(hit.token, layer)
        value = strip_span(layer, layer_value.value)
        if not value:
            continue
        count = counts.setdefault(value, ValueCount(value))
        if layer_value.state in ("gold", "judged"):
            count.gold_count += 1
        else:
            count.unreviewed_count += 1
    return sorted(counts.values(), key=lambda count: (-count.gold_count, -count.unreviewed_count))
