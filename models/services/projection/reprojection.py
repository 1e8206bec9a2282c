"""Projecting stored sentences again: the new tokens of a text edit, and the documents that nobody has reviewed."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

import msgspec
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from corpora.core.document import Sentence, Token
from corpora.db import bulk
from corpora.db.locks import lock_sentences
from corpora.exceptions import UserError
from corpora.models import Corpus, DocumentRow, Revision, SentenceRow
from corpora.progress import Progress, ignore_progress, split_progress
from corpora.review.text_edits import Reprojector
from corpora.services.derived_fields import save_derived_fields
from models.lemmatization.dictionary import lemmatize_form
from models.models import ModelVersion
from models.projection.model import ProjectionModel
from models.projection.reprojection import reproject_new_tokens, reproject_sentences
from models.services.components import MODEL_CACHE_SIZE
from models.services.pipeline import suggest_on_tokens
from models.services.projection.component import ALIGNER, AlignerOptions
from models.services.projection.coverage import measure_coverage
from models.services.projection.lexicons import read_all_lexicons, read_sentence_lexicons
from models.services.projection.training import AlignerTrainer, get_source_language
from models.services.training import train_component
from models.services.training_filter import TEST_SPLIT

# Without a saved aligner, an edit learns from this many sentences of its corpus, which takes a fraction of a second.
MAX_UNSAVED_MODEL_SENTENCES = 1000
# The relative durations of training the aligner and of projecting again.
PHASE_WEIGHTS = (1, 9)


def create_reprojector(corpus: Corpus) -> Reprojector:
    """Load what projecting onto new tokens of `corpus` needs, so that the function is quick enough to run in a lock."""
    model = _load_corpus_model(corpus)
    # The first call loads a dictionary.
    lemmatize_form("word", corpus.language)

    def reproject(edited: Sentence, old_tokens: Sequence[Token]) -> Sentence:
        old_ids = {token.id for token in old_tokens}
        new_forms = [token.form for token in edited.tokens if token.id not in old_ids]
        if not new_forms:
            return edited
        lexicons = read_sentence_lexicons(edited, new_forms, corpus.language, corpus.sample)
        return reproject_new_tokens(model, lexicons.get_projector(model), edited, old_tokens)

    return reproject


def _load_corpus_model(corpus: Corpus) -> ProjectionModel:
    if corpus_versions := ALIGNER.list_corpus_versions(corpus):
        # A damaged archive must not prevent an edit.
        with suppress(UserError):
            return ALIGNER.load_model(corpus_versions[0])
    return _fit_unsaved_model(corpus, corpus.created_at)


@lru_cache(maxsize=MODEL_CACHE_SIZE)
def _fit_unsaved_model(corpus: Corpus, created_at: datetime) -> ProjectionModel:
    """Fit a model for a corpus that was projected by release 0.1.0, or is kept out of training.

    It annotates only that corpus, and is trained on no judgement. `created_at` is only a cache key, since a restored
    database can give the same id to another corpus.
    """
    model = ProjectionModel(get_source_language(corpus))
    rows = corpus.sentences.included().exclude(split=TEST_SPLIT).in_reading_order()
    model.add_translations(rows.values_list("content", flat=True)[:MAX_UNSAVED_MODEL_SENTENCES])
    return model


def apply_reviews(corpus: Corpus, progress: Progress = ignore_progress) -> int:
    """Train the aligner, and project the unreviewed documents of `corpus` again. Return how many of them changed."""
    training_progress, projection_progress = split_progress(progress, PHASE_WEIGHTS)
    if corpus.use_for_training:
        version = train_component(
            ALIGNER,
            corpus.language,
            AlignerOptions(source_language=get_source_language(corpus)),
            sample=corpus.sample,
            promote_untested=True,
            is_automatic=True,
            refresh=False,
            progress=training_progress,
        )
        return reproject_documents(corpus, ALIGNER.load_model(version), projection_progress)
    trainer = AlignerTrainer(get_source_language(corpus), corpus.language, corpus.sample)
    trainer.add_language_data()
    trainer.add_projection(corpus, corpus.sentences.included())
    return reproject_documents(corpus, trainer.model, projection_progress)


def reproject_trained_corpora(version: ModelVersion, progress: Progress) -> None:
    """Run `reproject_documents` on each corpus that the aligner `version` was trained on."""
    corpora = Corpus.objects.published().filter(pk__in=[source.corpus for source in version.sources]).order_by("pk")
    for corpus, corpus_progress in zip(corpora, split_progress(progress, [1] * len(corpora)), strict=True):
        reproject_documents(corpus, ALIGNER.load_model(version), corpus_progress)


def reproject_documents(corpus: Corpus, model: ProjectionModel, progress: Progress = ignore_progress) -> int:
    """Replace the projected values of the documents that nobody has worked on. Return how many of them changed.

    Their tokens stay as they are, so a reviewer who has one of their sentences open can still save it.
    """
    documents = list(_select_unreviewed_documents(corpus))
    lexicons = read_all_lexicons(corpus.language, corpus.sample)
    changed_count = 0
    for done_count, document in enumerate(documents):
        progress(done_count, len(documents), _("Projecting documents"))
        sentences = dict(document.sentences.published().in_reading_order().values_list("pk", "content"))
        projected = reproject_sentences(lexicons.get_projector(model), list(sentences.values()))
        changed = {pk: new for (pk, old), new in zip(sentences.items(), projected, strict=True) if new != old}
        if changed and _store_sentences(document, changed, msgspec.to_builtins(measure_coverage(projected))):
            changed_count += 1
            token_ids = {pk: _find_changed_sense_ids(sentences[pk], new) for pk, new in changed.items()}
            suggest_on_tokens(corpus, {pk: ids for pk, ids in token_ids.items() if ids})
    return changed_count


def _select_unreviewed_documents(corpus: Corpus) -> QuerySet[DocumentRow]:
    """Return the projected documents with no annotation and no edit, even one that is undone and could be redone."""
    has_history = Exists(Revision.objects.filter(sentence__document=OuterRef("pk")))
    return corpus.documents.filter(~has_history, is_published=True).exclude(coverage={}).order_by("pk")


def _store_sentences(document: DocumentRow, sentences: dict[int, Sentence], coverage: object) -> bool:
    """Write `sentences`, by row id. Return False and write nothing if work on `document` has begun meanwhile."""
    with bulk.short_transaction():
        rows = lock_sentences(document.corpus, list(sentences))
        if not _select_unreviewed_documents(document.corpus).filter(pk=document.pk).update(coverage=coverage):
            return False
        for row in rows:
            _replace_content(row, sentences[row.pk])
        save_derived_fields(rows, "content", "suggestions")
    return True


def _replace_content(row: SentenceRow, sentence: Sentence) -> None:
    """Also drop the classifier's suggestion for each sense that changes, since it scored the previous one."""
    for token_id in _find_changed_sense_ids(row.content, sentence):
        row.suggestions.get("sense", {}).pop(token_id, None)
    row.content = sentence


def _find_changed_sense_ids(old_sentence: Sentence, sentence: Sentence) -> list[int]:
    pairs = zip(old_sentence.tokens, sentence.tokens, strict=True)
    return [token.id for old, token in pairs if (old.sense, old.span) != (token.sense, token.span)]
