"""Tagging sentences that are not stored."""

from collections.abc import Sequence

from django.conf import settings
from msgspec.structs import replace

from corpora.core.document import Sentence
from corpora.progress import Progress, ignore_progress
from models.common.embedding_cache import EmbeddingCache
from models.pos.adaptation import adapt_tagger
from models.pos.data import RuntimeContext
from models.pos.tagger import Tagger

# Confidences are rounded to this number of decimals.
CONFIDENCE_DECIMALS = 3


def create_runtime_context(progress: Progress = ignore_progress) -> RuntimeContext:
    """Return the site's embedding cache and settings for the learners, which cannot import Django."""
    cache = EmbeddingCache(settings.HOME / "cache" / "vectors.sqlite3")
    return RuntimeContext(progress, cache, settings.EXTERNAL_TAGGERS)


def tag_sentences(
    tagger: Tagger, sentences: Sequence[Sentence], progress: Progress = ignore_progress
) -> list[Sentence]:
    """Return copies of `sentences` with UPOS and XPOS replaced, and `Token.confidence` set for them.

    A tagger with an induced word list is first adapted to `sentences`.
    """
    forms = [sentence.forms for sentence in sentences]
    context = create_runtime_context(progress)
    tagger = adapt_tagger(tagger, forms, context)
    # Shape: (token_count, tag_count), with the tokens of all the sentences concatenated.
    probabilities = tagger.upos_head.predict_proba(forms, context)
    tag_names = tagger.upos_head.model.tags
    upos_tags = [tag_names[index] for index in probabilities.argmax(axis=1).tolist()]
    confidences = probabilities.max(axis=1).astype(float).round(CONFIDENCE_DECIMALS).tolist()
    xpos_tags = tagger.xpos_heads[0].predict_tags(forms, context) if tagger.xpos_heads else [""] * len(upos_tags)
    predictions = zip(upos_tags, xpos_tags, confidences, strict=True)

    tagged_sentences = []
    for sentence in sentences:
        tokens = []
        for token in sentence.tokens:
            upos, xpos, tag_confidence = next(predictions)
            confidence = {**(token.confidence or {}), "tag": tag_confidence}
            tokens.append(replace(token, upos=upos, xpos=xpos, confidence=confidence))
        tagged_sentences.append(replace(sentence, tokens=tokens))
    return tagged_sentences
