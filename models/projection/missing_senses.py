"""Guessing which word of a translation a source sense belongs on, when the projection has put it on none.

It reads only the sentence, and does not load NumPy, so the review screen can call it for each request.
"""

from collections.abc import Collection

from rapidfuzz.distance import LCSseq

from corpora.core.document import Sentence, Token
from corpora.core.normalization import fold_case_and_accents
from corpora.core.sense_heads import score_head
from corpora.core.senses import get_synset_ids

# The terms of a word's score, which also has `score_head`, from 0 to 3.
LINKED_SCORE = 3.0
# An aligner often links an unknown word to the article before its translation. The tag may also be wrong.
LINKED_FUNCTION_WORD_SCORE = 1.0
LISTED_SCORE = 4.0
# For a word that translates another source word, and for one that has a sense or is in the span of one.
OTHER_LINK_PENALTY = 1.5
OTHER_SENSE_PENALTY = 3.0
# For identical spelling. It falls to 0 at MIN_SPELLING_SIMILARITY, which unrelated words reach by chance.
SPELLING_SCORE = 4.0
MIN_SPELLING_SIMILARITY = 0.4
# For each token between a word and the position that the links of the neighbouring source words predict.
DISTANCE_PENALTY = 0.4
MAX_PENALIZED_DISTANCE = 10


def find_likeliest_token(sentence: Sentence, source: Token, listed_ids: Collection[int] = ()) -> Token | None:
    """Return the token of `sentence` that most likely translates `source`, or None if it has only punctuation.

    `sentence` has the displayed tags, links and senses. `source` is one of its source tokens, and has a synset.
    `listed_ids` are the ids of the tokens whose lemma the language's wordnet lists for that synset.
    """
    word_class = get_synset_ids(source.sense)[0][-1]
    expected_index = _estimate_target_index(sentence, source)
    covered_ids = {token_id for token in sentence.tokens if token.sense for token_id in (token.id, *token.span)}

    def score_token(index: int) -> float:
        token = sentence.tokens[index]
        head_score = score_head(token.upos, word_class)
        score = head_score + SPELLING_SCORE * compare_spelling(source.form, token.form)
        if source.id in token.links:
            score += LINKED_SCORE if head_score else LINKED_FUNCTION_WORD_SCORE
        elif token.links:
            score -= OTHER_LINK_PENALTY
        if token.id in listed_ids:
            score += LISTED_SCORE
        if token.id in covered_ids:
            score -= OTHER_SENSE_PENALTY
        return score - DISTANCE_PENALTY * min(abs(index - expected_index), MAX_PENALIZED_DISTANCE)

    word_indices = [index for index, token in enumerate(sentence.tokens) if any(map(str.isalnum, token.form))]
    return sentence.tokens[max(word_indices, key=score_token)] if word_indices else None


def _estimate_target_index(sentence: Sentence, source: Token) -> float:
    """Interpolate between the translations of the nearest linked source tokens on each side of `source`."""
    target_indices = {source_id: index for index, token in enumerate(sentence.tokens) for source_id in token.links}
    source_index = [token.id for token in sentence.source].index(source.id)
    # Each is (source index, target index). The two ends of the sentence are anchors too.
    anchors = [(-1, -1), (len(sentence.source), len(sentence.tokens))]
    for index, token in enumerate(sentence.source):
        if token.id in target_indices:
            anchors.append((index, target_indices[token.id]))
    left_source, left_target = max(anchor for anchor in anchors if anchor[0] < source_index)
    right_source, right_target = min(anchor for anchor in anchors if anchor[0] > source_index)
    fraction = (source_index - left_source) / (right_source - left_source)
    return left_target + fraction * (right_target - left_target)


def compare_spelling(first: str, second: str) -> float:
    """Return how much two words resemble cognates, from 0 to 1."""
    similarity = LCSseq.normalized_similarity(fold_case_and_accents(first), fold_case_and_accents(second))
    return max(similarity - MIN_SPELLING_SIMILARITY, 0) / (1 - MIN_SPELLING_SIMILARITY)
