"""Computing and saving the fields that are derived from a sentence's annotations: counts, priority and search terms."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter

from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.annotations import SentenceAnnotations, is_valid_decision
from corpora.core.document import Sentence, Token
from corpora.core.layers import LAYERS, strip_span
from corpora.core.normalization import fold_case_and_accents
from corpora.core.senses import get_synset_ids
from corpora.db import bulk
from corpora.db.locks import lock_sentences
from corpora.models import Corpus, Judgement, SentenceRow
from corpora.models.layer_sets import decode_layer_set, encode_layer_set
from corpora.models.sentence import BUCKETS_PER_PERCENT
from corpora.progress import Progress, ignore_progress
from corpora.search.index import build_search_terms

DERIVED_FIELDS = [
    "quorum",
    "token_count",
    "gold_token_count",
    "is_gold",
    "unfinished_layers",
    "open_layers",
    "annotator_count",
    "is_disputed",
    "is_flagged",
    "has_model_disagreement",
    "priority",
    "form_frequencies",
    "search_terms",
    "cache_token",
]
JUDGEMENT_DERIVED_FIELDS = ["finished_layers", "is_complete", "annotation_count", "accepted_count"]
# How many sentences a bulk operation rewrites in one transaction.
LOCK_BATCH_SIZE = 100
# The minimum confidence at which a model's prediction counts as a disagreement with gold.
DISAGREEMENT_THRESHOLD = 0.9
# Added to the priority of a sentence with a translation warning, so that it is served before all others.
WARNING_PRIORITY_BOOST = 100
# Opening a sentence takes a reviewer about as long as reading this many tokens.
SENTENCE_OVERHEAD_TOKENS = 5
# `cache_token` must fit in a signed 32-bit column.
CACHE_TOKEN_BITS = 31

# A separate generator, so that `random.seed` elsewhere cannot make cache tokens repeat.
_rng = random.Random()


def update_derived_fields(row: SentenceRow) -> None:
    """Set `DERIVED_FIELDS` on `row` and `JUDGEMENT_DERIVED_FIELDS` on its judgements, without saving.

    `form_frequencies` is only read here: `set_form_frequencies` sets it.
    """
    corpus = row.corpus
    row.quorum = corpus.quorum if row.sample_bucket < corpus.quorum_percent * BUCKETS_PER_PERCENT else 1
    annotations = row.get_annotations()
    tokens = annotations.sentence.tokens
    judgements = row.judgements_by_user.values()
    is_unchanged_gold = annotations.is_unchanged_gold
    row.token_count = len(tokens)
    unfinished_ids = {} if is_unchanged_gold else _find_unfinished_token_ids(annotations)
    row.gold_token_count = len(tokens) - len(set[int]().union(*unfinished_ids.values()))
    row.is_gold = not unfinished_ids
    for judgement in judgements:
        _update_judgement_fields(judgement, annotations)
    finished_sets = [decode_layer_set(judgement.finished_layers) for judgement in judgements]
    row.unfinished_layers = encode_layer_set(unfinished_ids)
    row.open_layers = encode_layer_set(
        layer for layer in unfinished_ids if sum(layer in finished for finished in finished_sets) < row.quorum
    )
    row.annotator_count = sum(judgement.is_complete for judgement in judgements)
    row.is_disputed = _has_dispute(annotations)
    row.is_flagged = bool(judgements) and any(annotations.is_flagged(token) for token in tokens)
    row.has_model_disagreement = _has_any_model_disagreement(annotations)
    row.priority = 0 if is_unchanged_gold else compute_priority(annotations, row.form_frequencies)
    row.search_terms = build_search_terms(annotations, row.has_model_disagreement)
    row.cache_token = _rng.getrandbits(CACHE_TOKEN_BITS)


def save_derived_fields(rows: Sequence[SentenceRow], *other_fields: str) -> None:
    """Update and save the derived fields of the locked `rows` and of their judgements. Also save `other_fields`."""
    get_derived_values = attrgetter(*JUDGEMENT_DERIVED_FIELDS)
    judgements = [judgement for row in rows for judgement in row.judgements_by_user.values()]
    old_values = [get_derived_values(judgement) for judgement in judgements]
    for row in rows:
        update_derived_fields(row)
    bulk.update_rows(rows, [*DERIVED_FIELDS, *other_fields])
    changed_judgements = [
        judgement
        for judgement, values in zip(judgements, old_values, strict=True)
        if get_derived_values(judgement) != values
    ]
    bulk.update_rows(changed_judgements, JUDGEMENT_DERIVED_FIELDS)


def recompute_derived_fields(
    corpus: Corpus, progress: Progress = ignore_progress, frequencies: Mapping[str, int] | None = None
) -> None:
    """Update the derived fields of every sentence, after a change to the layers, tag column or quorum of `corpus`.

    `frequencies`, a result of `count_forms`, replaces the stored `form_frequencies`.
    """
    ids = list(corpus.sentences.values_list("pk", flat=True))
    for start in range(0, len(ids), LOCK_BATCH_SIZE):
        batch_ids = ids[start : start + LOCK_BATCH_SIZE]
        with bulk.short_transaction():
            rows = lock_sentences(corpus, batch_ids)
            if frequencies:
                for row in rows:
                    set_form_frequencies(row, frequencies)
            save_derived_fields(rows)
        progress(start + len(batch_ids), len(ids), _("Counting"))


def count_forms(sentences: Iterable[Sentence]) -> Counter[str]:
    """Count the forms of `sentences`, keyed by `fold_case_and_accents`."""
    frequencies: Counter[str] = Counter()
    for form, count in Counter(chain.from_iterable(sentence.forms for sentence in sentences)).items():
        frequencies[fold_case_and_accents(form)] += count
    return frequencies


def set_form_frequencies(row: SentenceRow, frequencies: Mapping[str, int]) -> None:
    """Copy to `row` the entries of `frequencies`, a result of `count_forms`, that weight its priority."""
    forms = map(fold_case_and_accents, row.content.forms)
    row.form_frequencies = {form: count for form in forms if (count := frequencies.get(form, 1)) > 1}


def _find_unfinished_token_ids(annotations: SentenceAnnotations) -> dict[str, list[int]]:
    """Return the ids of the tokens that have no gold value, for each layer under review that has such tokens."""
    tokens = annotations.sentence.tokens
    if not (annotations.is_imported_gold or annotations.judgements):
        return {layer: [token.id for token in tokens] for layer in annotations.layers}
    return {
        layer: token_ids
        for layer in annotations.layers
        if (token_ids := [token.id for token in tokens if annotations.get_gold(token, layer) is None])
    }


def _has_dispute(annotations: SentenceAnnotations) -> bool:
    if not annotations.may_have_disputes:
        return False
    annotated_layers = LAYERS.keys() & chain.from_iterable(annotations.judgements.values())
    tokens = annotations.sentence.tokens
    return any(annotations.is_disputed(token, layer) for token in tokens for layer in annotated_layers)


def _update_judgement_fields(judgement: Judgement, annotations: SentenceAnnotations) -> None:
    user_id = judgement.author_id
    unfinished_layers = set()
    judgement.annotation_count = 0
    judgement.accepted_count = 0
    for token in annotations.sentence.tokens:
        for layer in annotations.layers:
            annotation = annotations.get_annotation(user_id, token, layer)
            if annotation is None:
                unfinished_layers.add(layer)
                continue
            # A required value may stay empty on a token that the user has flagged, or in imported gold.
            is_missing = not is_valid_decision(layer, annotation)
            if is_missing and not (annotations.is_unsure(user_id, token) or annotations.is_imported_gold):
                unfinished_layers.add(layer)
            # Leaving an empty item empty neither accepts nor corrects a suggestion.
            if annotation.value or annotation.initial_value:
                judgement.annotation_count += 1
                judgement.accepted_count += annotation.value == annotation.initial_value
    finished_layers = [layer for layer in annotations.layers if layer not in unfinished_layers]
    judgement.finished_layers = encode_layer_set(finished_layers)
    judgement.is_complete = bool(finished_layers)


def _has_any_model_disagreement(annotations: SentenceAnnotations) -> bool:
    may_have_gold = annotations.is_imported_gold or annotations.judgements
    if not (annotations.suggestions and may_have_gold):
        return False
    tokens = annotations.sentence.tokens
    return any(has_model_disagreement(annotations, token, layer) for token in tokens for layer in annotations.layers)


def has_model_disagreement(annotations: SentenceAnnotations, token: Token, layer: str) -> bool:
    """Return whether a model confidently predicts a value that differs from gold and that no user has rejected."""
    predicted = annotations.get_model_suggestion(token, layer)
    if predicted is None or predicted.confidence < DISAGREEMENT_THRESHOLD:
        return False
    gold = annotations.get_gold(token, layer)
    if not gold:
        return False
    predicted_label = strip_span(layer, predicted.value)
    for _user_id, annotation in annotations.get_user_annotations(token, layer):
        if annotation.initial_value == predicted.value or annotation.rejected_prediction == predicted_label:
            return False
    # Two senses agree if they share a synset.
    return set(get_synset_ids(predicted.value) or [predicted.value]).isdisjoint(get_synset_ids(gold) or [gold])


def compute_priority(annotations: SentenceAnnotations, frequencies: Mapping[str, int]) -> float:
    """Estimate the benefit of reviewing a sentence, per token.

    The benefit is the sum of `uncertainty * log2(1 + form frequency)` over the items under review that are not gold.
    `frequencies` is keyed by folded form.
    """
    if annotations.quorum > 1:
        # The order of the queue must not reveal blind annotations, and each annotator judges every item anyway.
        annotations = replace(annotations, judgements={}, sense_calibrations=[])
    if annotations.is_unchanged_gold:
        return 0
    tokens = annotations.sentence.tokens
    benefit = sum(
        uncertainty * math.log2(1 + frequencies.get(fold_case_and_accents(token.form), 1))
        for token in _list_uncertain_candidates(annotations)
        for layer in annotations.layers
        if (uncertainty := annotations.get_uncertainty(token, layer)) and annotations.get_gold(token, layer) is None
    )
    priority = round(benefit / (len(tokens) + SENTENCE_OVERHEAD_TOKENS), 4)
    if annotations.sentence.get_comment("warning"):
        priority += WARNING_PRIORITY_BOOST
    return priority


def _list_uncertain_candidates(annotations: SentenceAnnotations) -> list[Token]:
    """Return the tokens whose uncertainty can exceed 0. In an import, this skips nearly all of them at little cost."""
    tokens = annotations.sentence.tokens
    if annotations.suggestions:
        return tokens
    for layer in annotations.layers:
        spec = LAYERS[layer]
        if spec.expects_value and not all(map(spec.build_presence_check(annotations.tag_column), tokens)):
            return tokens
    return [token for token in tokens if token.confidence]
