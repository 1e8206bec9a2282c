"""Converted encoders against transformers, which runs the same checkpoints in float32."""

import numpy as np
import pytest

from models.common.encoder import Encoder
from models.common.encoder_store import MINILM
from tests.support.tiny_encoder import create_tiny_encoder

transformers = pytest.importorskip("transformers", reason="needs the neural extra")
torch = pytest.importorskip("torch", reason="needs the neural extra")

SENTENCES = [["Lo", "can", "vei", "un", "ostal", "."], ["Adiu"], ["De", "Hund", "bellt", "hìtt", "ìm", "Gàrte"]]


def compute_reference_vectors(model, layers):
    """Return the mean of `layers` for each subword of SENTENCES, according to transformers."""
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(model)
    network = transformers.AutoModel.from_pretrained(model)
    arrays = []
    for words in SENTENCES:
        input_ids = tokenizer(words, is_split_into_words=True, return_tensors="pt")["input_ids"]
        with torch.inference_mode():
            states = network(input_ids, torch.ones_like(input_ids), output_hidden_states=True).hidden_states
        arrays.append(np.mean([states[layer][0, 1:-1].numpy() for layer in layers], axis=0))
    return np.concatenate(arrays)


def compute_cosines(model, layers):
    actual = np.concatenate([subwords.vectors for subwords in Encoder(model, layers).encode_subwords(SENTENCES)])
    expected = compute_reference_vectors(model, layers)
    assert np.linalg.norm(actual) == pytest.approx(np.linalg.norm(expected), rel=0.01)
    return (actual * expected).sum(axis=1) / np.linalg.norm(actual, axis=1) / np.linalg.norm(expected, axis=1)


@pytest.mark.parametrize("layers", [(1,), (12,), (3, 4, 7)])
@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta"])
def test_a_converted_encoder_computes_the_vectors_of_transformers(tmp_path, model_type, layers):
    model = create_tiny_encoder(tmp_path, model_type=model_type)
    assert compute_cosines(model, layers).min() > 0.999


def test_a_published_encoder_computes_nearly_the_vectors_of_transformers():
    assert compute_cosines(MINILM, (7,)).mean() > 0.99
