"""Storing a model's predictions as suggestions, while reviewers keep working on the same sentences."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import batched

from django.utils.translation import gettext as _

from corpora.core.annotations import Suggestion
from corpora.db import bulk
from corpora.db.locks import lock_sentences, select_sentences_for_update
from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from corpora.progress import Progress, ignore_progress
from corpora.services.derived_fields import (
    DERIVED_FIELDS,
    LOCK_BATCH_SIZE,
    count_forms,
    save_derived_fields,
    set_form_frequencies,
    update_derived_fields,
)

# By layer, a suggestion or None for each token of one sentence.
Prediction = Mapping[str, Sequence[Suggestion | None]]
# Returns one prediction for each row.
Predictor = Callable[[list[SentenceRow]], Sequence[Prediction]]


def refresh_suggestions(
    corpus: Corpus, sentences: SentenceQuerySet, predict: Predictor, progress: Progress = ignore_progress
) -> None:
    """Replace the model's suggestions on `sentences` of `corpus`, in the layers that `predict` returns.

    `predict` runs without a lock. A sentence whose text is edited meanwhile is skipped until the next refresh.
    """
    frequencies = count_forms(sentences.values_list("content", flat=True).iterator())
    _refresh_sentences(corpus, sentences, predict, frequencies, progress)


def store_predictions(
    corpus: Corpus, sentences: SentenceQuerySet, predict: Predictor, progress: Progress = ignore_progress
) -> None:
    """Do as `refresh_suggestions`, but keep the stored form frequencies, and skip a row whose prediction is empty."""
    _refresh_sentences(corpus, sentences, predict, {}, progress)


def _refresh_sentences(
    corpus: Corpus, sentences: SentenceQuerySet, predict: Predictor, frequencies: Mapping[str, int], progress: Progress
) -> None:
    total_count = sentences.count()
    done_count = 0
    for chunk in sentences.iter_chunks(LOCK_BATCH_SIZE):
        _refresh_chunk(corpus, chunk, predict, frequencies)
        done_count += len(chunk)
        progress(done_count, total_count, _("Refreshing suggestions"))


def _refresh_chunk(corpus: Corpus, rows: list[SentenceRow], predict: Predictor, frequencies: Mapping[str, int]) -> None:
    predictions = {row.pk: prediction for row, prediction in zip(rows, predict(rows), strict=True)}
    rows = [row for row in rows if frequencies or predictions[row.pk]]
    if not rows:
        return
    cache_tokens = {row.pk: row.cache_token for row in rows}
    text_versions = {row.pk: row.text_version for row in rows}
    # Reviewers wait for the lock, so derive the fields before taking it, and again only for the rows that have changed.
    _apply_predictions(rows, predictions, frequencies)
    with bulk.short_transaction():
        current_tokens = select_sentences_for_update(cache_tokens).values_list("pk", "cache_token")
        changed_ids = {pk for pk, cache_token in current_tokens if cache_token != cache_tokens[pk]}
        reloaded_rows = [
            row for row in lock_sentences(corpus, changed_ids) if row.text_version == text_versions[row.pk]
        ]
        _apply_predictions(reloaded_rows, predictions, frequencies)
        unchanged_rows = [row for row in rows if row.pk not in changed_ids]
        bulk.update_rows(reloaded_rows + unchanged_rows, [*DERIVED_FIELDS, "suggestions"])


def _apply_predictions(
    rows: Sequence[SentenceRow], predictions: Mapping[int, Prediction], frequencies: Mapping[str, int]
) -> None:
    """Set the suggestions and the derived fields of `rows`, without saving. `predictions` is keyed by row id."""
    # Load the corpus after the rows, or this would overwrite the result of a concurrent change to `Corpus.quorum`.
    corpora_by_id = Corpus.objects.in_bulk({row.corpus_id for row in rows})
    for row in rows:
        row.corpus = corpora_by_id[row.corpus_id]
        set_suggestions(row, predictions[row.pk])
        if frequencies:
            set_form_frequencies(row, frequencies)
        update_derived_fields(row)


def delete_dormant_suggestions(
    corpus: Corpus, ids: Sequence[int], layers: Sequence[str], kept_origins: Collection[str]
) -> None:
    """Delete the suggestions that an undo would restore in the sentences `ids`, apart from those of `kept_origins`.

    They are on the tokens that an edit has replaced, which `refresh_suggestions` does not reach.
    """
    for batch_ids in batched(ids, LOCK_BATCH_SIZE, strict=False):
        with bulk.short_transaction():
            changed_rows = []
            for row in lock_sentences(corpus, batch_ids):
                dormant_items = _list_dormant_items(row, layers, kept_origins)
                for layer, token_id in dormant_items:
                    del row.suggestions[layer][token_id]
                if dormant_items:
                    changed_rows.append(row)
            save_derived_fields(changed_rows, "suggestions")


def _list_dormant_items(
    row: SentenceRow, layers: Sequence[str], kept_origins: Collection[str]
) -> list[tuple[str, int]]:
    """Return the layer and token id of each suggestion on a replaced token that is not frozen or kept by origin."""
    items = []
    for layer in row.suggestions.keys() & layers:
        kept_ids = {token.id for token in row.content.tokens} | _get_frozen_token_ids(row, layer)
        for token_id, suggestion in row.suggestions[layer].items():
            if token_id not in kept_ids and suggestion.origin not in kept_origins:
                items.append((layer, token_id))
    return items


def _freezes_annotated_items(row: SentenceRow) -> bool:
    """Return whether an item's suggestion is frozen once it has an annotation.

    Blind annotators must all see the same suggestion, and control annotations are compared with the one before them.
    """
    return row.quorum > 1 or row.is_control


def _get_frozen_token_ids(row: SentenceRow, layer: str) -> set[int]:
    judgements = row.judgements_by_user.values() if _freezes_annotated_items(row) else ()
    return {token_id for judgement in judgements for token_id in judgement.annotations.get(layer, {})}


def set_suggestions(row: SentenceRow, prediction: Prediction) -> None:
    """Replace the layers of `prediction` in `row.suggestions`, apart from frozen items, without saving."""
    annotations = row.get_annotations()
    token_ids = {token.id for token in row.content.tokens}
    freezes_annotated_items = _freezes_annotated_items(row)
    for layer, predicted_suggestions in prediction.items():
        # Keep the suggestions of replaced tokens, which undoing an edit restores.
        stored = row.suggestions.get(layer, {})
        updated = {token_id: suggestion for token_id, suggestion in stored.items() if token_id not in token_ids}
        for token, predicted in zip(row.content.tokens, predicted_suggestions, strict=True):
            is_frozen = freezes_annotated_items and annotations.get_user_annotations(token, layer)
            suggestion = annotations.get_model_suggestion(token, layer) if is_frozen else predicted
            if suggestion:
                updated[token.id] = suggestion
        row.suggestions[layer] = updated
