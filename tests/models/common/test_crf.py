"""The CRF's inference, checked against brute force, and its training on partly tagged sentences."""

from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.common.crf import CrfInput, DenseFeatures, TrainingConfig, TrainingSet, compute_marginals, fit_crf
from models.common.feature_hashing import SparseFeatures, TokenIndex, hash_strings

TAG_COUNT = 3


def enumerate_marginals(scores, transitions):
    """Return one sentence's marginals, by summing over every tag sequence."""
    totals = np.zeros_like(scores)
    positions = range(len(scores))
    for path in product(range(TAG_COUNT), repeat=len(scores)):
        path_score = scores[positions, path].sum() + sum(transitions[pair] for pair in pairwise(path))
        totals[positions, path] += np.exp(path_score)
    return totals / totals.sum(axis=1, keepdims=True)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.integers(0, 99))
def test_marginals_equal_the_sums_over_every_tag_sequence(lengths, seed):
    tokens = TokenIndex([["a"] * length for length in lengths])
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(len(tokens), TAG_COUNT)).astype(np.float32)
    transitions = rng.normal(size=(TAG_COUNT, TAG_COUNT)).astype(np.float32)
    scores_by_sentence = np.split(scores, tokens.sentence_starts[1:])
    expected = np.vstack([enumerate_marginals(sentence_scores, transitions) for sentence_scores in scores_by_sentence])
    assert np.allclose(compute_marginals(tokens, scores, transitions), expected, atol=1e-5)


def test_a_very_long_sentence_with_extreme_scores_does_not_overflow():
    scores = np.random.default_rng(0).normal(0, 200, (2000, TAG_COUNT)).astype(np.float32)
    marginals = compute_marginals(TokenIndex([["a"] * 2000]), scores, np.eye(TAG_COUNT, dtype=np.float32))
    assert np.allclose(marginals.sum(axis=1), 1, atol=0.01)


def test_training_leaves_the_tag_of_an_untagged_token_uncertain():
    tokens = TokenIndex([["lo", "can"]] * 20)
    word_features = SparseFeatures(hash_strings(tokens.types), tokens.type_ids)
    empty_features = DenseFeatures.from_token_vectors(np.zeros((len(tokens), 0), np.float32))
    inputs = CrfInput(tokens, [word_features], [empty_features])
    allowed_tags = np.array([[True, False, False], [True, True, True]] * 20)
    crf = fit_crf([TrainingSet(inputs, allowed_tags)], TrainingConfig(batch_size=4))
    tagged_marginals, untagged_marginals = crf.predict_proba(inputs)[:2]
    assert tagged_marginals[0] > 0.7
    assert untagged_marginals.max() < 0.45
