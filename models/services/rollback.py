"""Replacing the output of a model's other versions, after an admin has activated one by hand."""

from collections.abc import Sequence
from functools import partial
from itertools import batched

from corpora.core.annotations import Suggestion
from corpora.models import Corpus, SentenceRow
from corpora.progress import Progress, ignore_progress, split_progress
from corpora.services.suggestions import Prediction, delete_dormant_suggestions, refresh_suggestions
from models.models import ModelVersion
from models.services import versions
from models.services.components import AnyComponent, list_pipeline
from models.services.suggestions import refresh_language_suggestions

# The number of sentence ids in one query.
ID_BATCH_SIZE = 5000
# The relative durations of refreshing, and of deleting what the refresh skipped.
PHASE_WEIGHTS = (9, 1)


def replace_model_output(
    component: AnyComponent, language: str, sample: bool = False, progress: Progress = ignore_progress
) -> None:
    """Refresh suggestions with the active version of `component`, and delete the suggestions and reports of the others.

    A refresh alone skips finished sentences, excluded sentences and deleted corpora. Suggestions that are frozen on a
    judged blind or control item stay (rule 3). The components that read the changed layers are refreshed too.
    """
    version = component.get_active_version(language, sample)
    if version is None:
        return
    if not component.assigns:
        component.apply_version(version, progress)
        return
    # Deleted corpora are included, because they can be restored.
    corpora = Corpus.objects.filter(language=language, sample=sample, is_published=True)
    component.delete_reports(corpora)
    refresh_progress, deletion_progress = split_progress(progress, PHASE_WEIGHTS)
    refresh_language_suggestions(component, language, sample, refresh_progress)
    # The version of a tagger also gives the lemmas, if the language has no lemmatizer.
    providers = [other for other in list_pipeline() if other.get_active_version(language, sample) == version]
    layers = [layer for provider in providers for layer in provider.assigns]
    for corpus in corpora:
        _delete_stale_suggestions(corpus, version, layers, deletion_progress)


def _delete_stale_suggestions(corpus: Corpus, version: ModelVersion, layers: Sequence[str], progress: Progress) -> None:
    """Delete the suggestions in `layers` of `corpus` that come from any model version but `version`."""
    stale_ids = []
    for pk, suggestions in corpus.sentences.exclude(suggestions={}).values_list("pk", "suggestions").iterator():
        origins = {suggestion.origin for layer in layers for suggestion in suggestions.get(layer, {}).values()}
        if origins - version.all_origins:
            stale_ids.append(pk)
    predictor = partial(_keep_version_suggestions, version, layers)
    for ids in batched(stale_ids, ID_BATCH_SIZE, strict=False):
        refresh_suggestions(corpus, corpus.sentences.filter(pk__in=ids), predictor, progress)
    delete_dormant_suggestions(corpus, stale_ids, layers, version.all_origins)


def _keep_version_suggestions(
    version: ModelVersion, layers: Sequence[str], rows: Sequence[SentenceRow]
) -> list[Prediction]:
    """A `Predictor` that returns the stored suggestions of `version`, and None for any other."""
    versions.check_still_active(version)
    return [
        {layer: _select_by_origin(row, layer, version.all_origins) for layer in layers if layer in row.suggestions}
        for row in rows
    ]


def _select_by_origin(row: SentenceRow, layer: str, origins: set[str]) -> list[Suggestion | None]:
    """Return each token's stored suggestion in `layer` if it has one of `origins`, or else None."""
    stored = (row.suggestions[layer].get(token.id) for token in row.content.tokens)
    return [suggestion if suggestion and suggestion.origin in origins else None for suggestion in stored]
