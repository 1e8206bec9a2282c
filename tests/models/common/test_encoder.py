"""The transformer encoder: windows, batching, pooling and caching. Most tests use a tiny model with random weights."""

import numpy as np
import pytest

from corpora.exceptions import UserError
from models.common.embedding_cache import EmbeddingCache
from models.common.encoder import MBERT, WINDOW_SIZE, Encoder
from tests.support.tiny_encoder import create_tiny_encoder


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return Encoder(create_tiny_encoder(tmp_path_factory.mktemp("encoder")))


def test_every_word_gets_a_vector_even_if_the_tokenizer_drops_it(encoder):
    arrays = encoder.encode([["lo", "\u200d", "[PAD]", "x" * 5000], [], ["can"]])
    assert [len(vectors) for vectors in arrays] == [4, 0, 1]
    assert np.isfinite(arrays[0]).all()


def test_a_long_sentence_is_encoded_in_windows_and_not_truncated(encoder):
    words = ["abc"] * WINDOW_SIZE
    [vectors] = encoder.encode([words])
    [changed_vectors] = encoder.encode([[*words[:-1], "xyz"]])
    assert len(vectors) == WINDOW_SIZE
    assert np.allclose(vectors[0], changed_vectors[0], atol=0.05)
    assert not np.allclose(vectors[-1], changed_vectors[-1], atol=0.05)


def test_vectors_do_not_depend_on_the_other_sentences_of_the_batch(encoder):
    [single_vectors] = encoder.encode([["lo", "can"]])
    batched_vectors = encoder.encode([["ab"] * 40, ["lo", "can"]])[1]
    assert np.allclose(single_vectors, batched_vectors, atol=0.1)


def test_a_word_vector_is_the_mean_of_its_subword_vectors(encoder):
    [subwords] = encoder.encode_subwords([["lo", "can"]])
    [vectors] = encoder.encode([["lo", "can"]])
    assert subwords.word_indices.tolist() == [0, 0, 1, 1, 1]
    assert np.allclose(vectors[1], subwords.vectors[2:].mean(axis=0), atol=0.01)


def test_only_uncached_sentences_are_encoded(encoder, tmp_path):
    cache = EmbeddingCache(tmp_path / "vectors")
    cached_encoder = Encoder(encoder.model, cache=cache)
    totals = []
    first_arrays = cached_encoder.encode([["lo"], ["can"]])
    second_arrays = cached_encoder.encode([["can"], ["gat"]], lambda done, total, step: totals.append(total))
    assert totals == [1]
    assert (second_arrays[0] == first_arrays[1]).all()
    [other_layer_vectors] = Encoder(encoder.model, (1,), cache).encode([["can"]])
    assert not np.allclose(other_layer_vectors, first_arrays[1])


def test_a_directory_without_a_model_raises_an_error_with_a_remedy(tmp_path):
    with pytest.raises(UserError, match="light recipe"):
        Encoder(str(tmp_path)).encode([["lo"]])


def test_in_mbert_two_articles_are_more_similar_than_an_article_and_a_noun():
    try:
        [vectors] = Encoder(MBERT, (4,)).encode([["Lo", "can", "vei", "lo", "gat"]])
    except UserError:
        pytest.skip("needs a download from Hugging Face")
    unit_vectors = vectors / np.linalg.norm(vectors.astype(float), axis=1, keepdims=True)
    assert unit_vectors[0] @ unit_vectors[3] > unit_vectors[0] @ unit_vectors[4]
