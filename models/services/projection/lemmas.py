"""The lemmas of a translation's words whose tags have been corrected, for a language that has no lemmatizer."""

from corpora.core.annotations import Suggestion
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.models import SentenceRow
from corpora.services.suggestions import Prediction
from models.lemmatization.dictionary import WordnetIndex
from models.projection.annotations import AnnotationProjector
from models.services.projection.lexicons import read_sentence_lexicons


def predict_projected_lemmas(row: SentenceRow) -> Prediction:
    """Return the lemma that projection gives with its current tag to each token that was projected with another."""
    corpus = row.corpus
    tokens = row.get_view(SYSTEM_VIEWER).get_displayed_sentence().tokens
    retagged_tokens = [
        token for token, stored in zip(tokens, row.content.tokens, strict=True) if token.upos != stored.upos
    ]
    forms = [token.form for token in retagged_tokens]
    lexicons = read_sentence_lexicons(row.content, forms, corpus.language, corpus.sample)
    projector = AnnotationProjector(corpus.language, WordnetIndex(lexicons.senses))
    suggestions = {}
    for token in retagged_tokens:
        lemma, confidence = projector.predict_lemma(token.form, token.upos)
        suggestions[token.id] = Suggestion(lemma, confidence, "projection")
    return {"lemma": [suggestions.get(token.id) for token in tokens]}
