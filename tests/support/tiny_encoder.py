"""An encoder checkpoint with random weights, so that a test needs neither a download nor PyTorch."""

import json
import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

# Its subwords are the single letters a to z and the full stop.
TOKENIZER_DIRECTORY = Path(__file__).parents[1] / "compatibility" / "format_1" / "encoder"
VOCABULARY_SIZE = 59
WIDTH = 16
POSITION_COUNT = 260
LAYER_COUNT = 12
LINEAR_MODULES = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


def create_tiny_encoder(directory, seed=0, model_type="bert"):
    """Save the checkpoint in `directory`, and return that path as a string."""
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(TOKENIZER_DIRECTORY / "tokenizer.json", directory / "tokenizer.json")
    config = {
        "model_type": model_type,
        "vocab_size": VOCABULARY_SIZE,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 2,
        "num_hidden_layers": LAYER_COUNT,
        "max_position_embeddings": POSITION_COUNT,
        "type_vocab_size": 2,
        "pad_token_id": 1,
    }
    (directory / "config.json").write_text(json.dumps(config))
    save_file(_create_tensors(np.random.default_rng(seed)), directory / "model.safetensors")
    return str(directory)


def _create_tensors(generator):
    tensors = {
        "embeddings.word_embeddings.weight": generator.normal(size=(VOCABULARY_SIZE, WIDTH)),
        "embeddings.position_embeddings.weight": generator.normal(size=(POSITION_COUNT, WIDTH), scale=0.5),
        "embeddings.token_type_embeddings.weight": generator.normal(size=(2, WIDTH), scale=0.5),
    }
    norm_modules = ["embeddings.LayerNorm"]
    for index in range(LAYER_COUNT):
        scope = f"encoder.layer.{index}"
        norm_modules += [f"{scope}.attention.output.LayerNorm", f"{scope}.output.LayerNorm"]
        for module in LINEAR_MODULES:
            tensors[f"{scope}.{module}.weight"] = generator.normal(size=(WIDTH, WIDTH), scale=0.1)
            tensors[f"{scope}.{module}.bias"] = generator.normal(size=WIDTH, scale=0.05)
    for module in norm_modules:
        tensors[f"{module}.weight"] = generator.normal(1, size=WIDTH, scale=0.05)
        tensors[f"{module}.bias"] = generator.normal(size=WIDTH, scale=0.05)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
