"""The lookups that the review screen makes after it has displayed a sentence: usage, senses and completions."""

from collections import Counter, defaultdict
from itertools import islice

from django.http import Http404
from msgspec import Struct
from msgspec.structs import replace

from annotate.review.labels import SenseDescription
from annotate.review.sense_details import describe_senses_for_viewer
from corpora.core.layers import LAYERS, strip_span
from corpora.core.normalization import fold_case_and_accents
from corpora.core.senses import NEW_SENSE_PREFIX
from corpora.core.visibility import Viewer
from corpora.lexicons.lemmas import list_common_lemmas
from corpora.lexicons.queries import search_synsets
from corpora.models import Corpus, SentenceRow
from corpora.search.concordance import ConcordanceQuery, ValueCount, count_values, find_hits, iter_recent_views

# Similar tokens are counted up to one page of the concordance.
MAX_SIMILAR_TOKENS = 50
# A sense search reads at most this many of the tokens that have a new sense.
MAX_NEW_SENSE_HITS = 500
# The browser completes a lemma or a gloss from this many words of the lexicons, which take about 500 kB.
MAX_LEXICON_WORDS = 40_000


class SimilarTokens(Struct):
    """The number, up to `limit`, of unreviewed occurrences with the value just corrected. `query` lists them."""

    count: int
    limit: int
    query: ConcordanceQuery


class Usage(Struct):
    """The `values` of a word's other occurrences, which `query` lists. `senses` describes those that are senses."""

    values: list[ValueCount]
    query: ConcordanceQuery
    senses: dict[str, SenseDescription]
    similar: SimilarTokens | None


class SenseSearchResult(Struct):
    """The sense `values` that match a search, best first, and their descriptions."""

    values: list[str]
    senses: dict[str, SenseDescription]


def list_lookup_layers() -> list[str]:
    """Return the layers whose values can be compared between sentences."""
    return [name for name, spec in LAYERS.items() if not spec.has_source_ids and not spec.parent_layer]


def get_usage(row: SentenceRow, viewer: Viewer, token_id: int, layer: str, replaced_value: str) -> Usage:
    """Return the values in `layer` of the other occurrences of the token `token_id`: by lemma for senses, else by form.

    `replaced_value` is a tag or a sense that the viewer has just corrected on this token, or "".
    """
    corpus = row.corpus
    view = row.get_view(viewer)
    token = next((token for token in view.tokens if token.id == token_id), None)
    if token is None:
        raise Http404
    lemma = view.get_layer_value(token, "lemma").value if layer == "sense" else ""
    query = ConcordanceQuery(lemma=lemma) if lemma else ConcordanceQuery(form=token.form)
    # In a control sentence, the values of other occurrences would act as suggestions.
    counts = [] if view.is_control else count_values(corpus, viewer, query, layer, excluded_token=(row.pk, token_id))
    senses = describe_senses_for_viewer([count.value for count in counts], corpus, viewer) if layer == "sense" else {}
    return Usage(counts, query, senses, _count_similar_tokens(corpus, viewer, query, layer, replaced_value))


def _count_similar_tokens(
    corpus: Corpus, viewer: Viewer, word_query: ConcordanceQuery, layer: str, replaced_value: str
) -> SimilarTokens | None:
    if replaced_value and layer == "tag":
        query = replace(word_query, status="open", layer=layer, tag=replaced_value)
    elif replaced_value and layer == "sense":
        query = replace(word_query, status="open", layer=layer, sense=replaced_value)
    else:
        return None
    hits = list(islice(find_hits(corpus, viewer, query), MAX_SIMILAR_TOKENS))
    return SimilarTokens(len(hits), MAX_SIMILAR_TOKENS, query)


def search_senses(corpus: Corpus, viewer: Viewer, text: str) -> SenseSearchResult:
    """Return the new senses of `corpus` whose word or definition contains `text`, then the matching synsets."""
    folded_text = fold_case_and_accents(text)
    labels = []
    for hit in islice(find_hits(corpus, viewer, ConcordanceQuery(sense=NEW_SENSE_PREFIX)), MAX_NEW_SENSE_HITS):
        label = strip_span("sense", hit.view.get_layer_value(hit.token, "sense").value)
        if folded_text in fold_case_and_accents(f"{hit.token.form} {label.removeprefix(NEW_SENSE_PREFIX)}"):
            labels.append(label)
    labels += [synset.id for synset in search_synsets(text, corpus.language, corpus.sample)]
    return SenseSearchResult(list(dict.fromkeys(labels)), describe_senses_for_viewer(labels, corpus, viewer))


def list_lexicon_words(corpus: Corpus, layer: str) -> list[str]:
    """Return the words that complete a typed value of `layer`, commonest first. Only lemmas and glosses have any."""
    language = {"lemma": corpus.language, "gloss": corpus.get_gloss_language()}.get(layer)
    return list_common_lemmas(language, corpus.sample, MAX_LEXICON_WORDS) if language else []


def count_feature_sets(corpus: Corpus, viewer: Viewer) -> dict[str, dict[str, int]]:
    """Count, by tag, the non-empty features that are gold or the viewer's own in a sample of `corpus`."""
    counts: dict[str, dict[str, int]] = defaultdict(Counter)
    for view in iter_recent_views(corpus, viewer):
        for token in view.tokens:
            features = view.get_layer_value(token, "feats")
            if features.value and features.state in ("gold", "judged"):
                counts[view.get_layer_value(token, "tag").value][features.value] += 1
    return counts
