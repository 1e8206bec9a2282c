"""Converting a BERT or XLM-R checkpoint to CTranslate2's format with 8-bit weights, without PyTorch.

CTranslate2 returns only a model's last layer, so each depth is a model of its own. The variables are written once, in
the order of the layers, and the model of any depth is a header followed by a prefix of them.

The format is written here because `ctranslate2.specs` holds every weight in memory in float32, and imports PyTorch
if it is installed. CTranslate2 keeps reading the binary versions of its earlier releases.
"""

import hashlib
import shutil
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Literal

import msgspec
lazy import numpy as np
lazy from safetensors import SafetensorError, safe_open

from models.common.subword_tokenizer import SubwordTokenizer
lazy from models.common.arrays import FloatArray

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "model.safetensors"
SOURCE_FILES = (CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE)
VARIABLES_FILE = "variables.bin"
METADATA_FILE = "orpail.json"
# The opening and closing tokens of each input.
SPECIAL_TOKEN_COUNT = 2
# The tokenizers that each process keeps in memory: one for each task, and a 0.1.0 tagger's second.
TOKENIZER_CACHE_SIZE = 4

# From `ctranslate2.specs`. A data type is stored as its index in DTYPE_NAMES.
BINARY_VERSION = 6
SPEC_NAME = "TransformerEncoderSpec"
SPEC_REVISION = 1
DTYPE_NAMES = ("float32", "int8", "int16")
ACTIVATION_CODES = {"relu": 0, "gelu_new": 1, "gelu": 3}

# The largest quantized magnitude. An x86 processor without VNNI adds two products of a weight and an activation (up
# to 255) in 16 bits, which saturates if weights exceed 64. Embeddings are only looked up, so they use the whole range.
MAX_LINEAR_WEIGHT = 64
MAX_EMBEDDING_WEIGHT = 127
# Rows that are quantized at a time, which fit in the CPU's cache. XLM-R's whole embedding matrix is 768 MB in float32.
QUANTIZATION_ROW_COUNT = 1024
# The Hugging Face modules in a layer, by CTranslate2's name. Query, key and value form one matrix.
LINEAR_MODULES = {
    "self_attention/linear_0": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "self_attention/linear_1": ("attention.output.dense",),
    "ffn/linear_0": ("intermediate.dense",),
    "ffn/linear_1": ("output.dense",),
}
NORM_MODULES = {"self_attention/layer_norm": "attention.output.LayerNorm", "ffn/layer_norm": "output.LayerNorm"}

type Variables = Iterator[tuple[str, np.ndarray | np.generic]]


class SourceConfig(msgspec.Struct):
    """The fields of CONFIG_FILE that conversion reads, with the values that it supports."""

    model_type: Literal["bert", "xlm-roberta", "camembert"]
    num_hidden_layers: int
    num_attention_heads: int
    hidden_act: Literal["relu", "gelu_new", "gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    layer_norm_eps: float = 1e-12
    pad_token_id: int | None = None


class Prefix(msgspec.Struct):
    """The part of VARIABLES_FILE that a model of some depth consists of."""

    variable_count: int
    byte_count: int


class EncoderMetadata(msgspec.Struct):
    """The contents of METADATA_FILE."""

    # The SHA-256 of CONFIG_FILE, TOKENIZER_FILE and VARIABLES_FILE.
    digest: str
    layer_norm_epsilon: float
    # For the depths 1, 2 and so on.
    prefixes: list[Prefix]


@dataclass(frozen=True)
class _TokenizerFile:
    """A cache key that ignores `path`, since the output directory of `convert_encoder` is renamed before it is used."""

    encoder_digest: str
    path: Path = field(compare=False)


class _Checkpoint:
    """The tensors of a safetensors file, by their names in a `BertModel`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with safe_open(path, "numpy") as file:
            self.stored_names = {_normalize_tensor_name(name): name for name in file.keys()}  # noqa: SIM118

    def get_shape(self, name: str) -> list[int]:
        with safe_open(self.path, "numpy") as file:
            return file.get_slice(self.stored_names[name]).get_shape()

    def read_tensor(self, name: str, rows: slice = slice(None)) -> FloatArray:
        # The file is memory-mapped. Closing it after each read keeps its pages out of the resident set.
        with safe_open(self.path, "numpy") as file:
            return file.get_slice(self.stored_names[name])[rows].astype(np.float32, copy=False)


def _normalize_tensor_name(name: str) -> str:
    """Remove the prefix that a model with a head has, and replace TensorFlow's names of normalization weights."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def read_metadata(directory: Path) -> EncoderMetadata:
    return msgspec.json.decode((directory / METADATA_FILE).read_bytes(), type=EncoderMetadata)


def convert_encoder(source_directory: Path, output_directory: Path) -> None:
    """Convert SOURCE_FILES. Raise `OSError` if one is missing, and `ValueError` if the model is not supported."""
    config = msgspec.json.decode((source_directory / CONFIG_FILE).read_bytes(), type=SourceConfig)
    shutil.copyfile(source_directory / TOKENIZER_FILE, output_directory / TOKENIZER_FILE)
    try:
        checkpoint = _Checkpoint(source_directory / WEIGHTS_FILE)
        prefixes = _write_all_variables(checkpoint, config, output_directory / VARIABLES_FILE)
    except KeyError as error:
        raise ValueError(f"{WEIGHTS_FILE} has no tensor {error}") from error
    # NumPy raises `TypeError` for bfloat16.
    except (SafetensorError, TypeError) as error:
        raise ValueError(f"{WEIGHTS_FILE}: {error}") from error
    paths = [source_directory / CONFIG_FILE, output_directory / TOKENIZER_FILE, output_directory / VARIABLES_FILE]
    metadata = EncoderMetadata(_compute_digest(paths), config.layer_norm_eps, prefixes)
    _check_tokenizer(_load_tokenizer_file(_TokenizerFile(metadata.digest, source_directory / TOKENIZER_FILE)))
    (output_directory / METADATA_FILE).write_bytes(msgspec.json.encode(metadata))


def load_tokenizer(converted_directory: Path) -> SubwordTokenizer:
    """Return the tokenizer of a converted encoder. It is cached, since parsing XLM-R's takes over a second."""
    digest = read_metadata(converted_directory).digest
    return _load_tokenizer_file(_TokenizerFile(digest, converted_directory / TOKENIZER_FILE))


@lru_cache(maxsize=TOKENIZER_CACHE_SIZE)
def _load_tokenizer_file(file: _TokenizerFile) -> SubwordTokenizer:
    return SubwordTokenizer(file.path)


def write_model(converted_directory: Path, depth: int, output_directory: Path) -> None:
    """Write the CTranslate2 model of the first `depth` layers, from the output of `convert_encoder`."""
    metadata = read_metadata(converted_directory)
    prefix = metadata.prefixes[depth - 1]
    with (
        (converted_directory / VARIABLES_FILE).open("rb") as variables_file,
        (output_directory / "model.bin").open("wb") as file,
    ):
        file.write(struct.pack("I", BINARY_VERSION))
        file.write(_pack_string(SPEC_NAME))
        file.write(struct.pack("II", SPEC_REVISION, prefix.variable_count))
        end_offset = file.tell() + prefix.byte_count
        shutil.copyfileobj(variables_file, file)
        file.seek(end_offset)
        file.truncate()
        alias_count = 0
        file.write(struct.pack("I", alias_count))
    # The model is given ids, so its vocabulary needs only the token that CTranslate2 requires.
    config = {"layer_norm_epsilon": metadata.layer_norm_epsilon, "unk_token": "?", "bos_token": "?", "eos_token": "?"}
    (output_directory / CONFIG_FILE).write_bytes(msgspec.json.encode(config))
    (output_directory / "vocabulary.json").write_bytes(msgspec.json.encode(["?"]))


def _check_tokenizer(tokenizer: SubwordTokenizer) -> None:
    special_ids = tokenizer.encode_text("", add_special_tokens=True)
    if len(special_ids) != SPECIAL_TOKEN_COUNT:
        raise ValueError(f"{TOKENIZER_FILE} must add an opening and a closing token, but adds {special_ids}")


def _compute_digest(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _write_all_variables(checkpoint: _Checkpoint, config: SourceConfig, path: Path) -> list[Prefix]:
    prefixes = []
    with path.open("wb") as file:
        variable_count = _write_variables(file, _iter_embedding_variables(checkpoint, config))
        for layer_index in range(config.num_hidden_layers):
            variable_count += _write_variables(file, _iter_layer_variables(checkpoint, layer_index))
            prefixes.append(Prefix(variable_count, file.tell()))
    return prefixes


def _write_variables(file: BinaryIO, variables: Variables) -> int:
    """Append `variables` to `file`, and return their number."""
    variable_count = 0
    for name, value in variables:
        file.write(_pack_string(f"encoder/{name}"))
        dtype_code = DTYPE_NAMES.index(value.dtype.name)
        file.write(struct.pack(f"=B{value.ndim}IBI", value.ndim, *value.shape, dtype_code, value.nbytes))
        file.write(np.ascontiguousarray(value).data)
        variable_count += 1
    return variable_count


def _pack_string(text: str) -> bytes:
    terminated = text.encode() + b"\0"
    return struct.pack("H", len(terminated)) + terminated


def _iter_embedding_variables(checkpoint: _Checkpoint, config: SourceConfig) -> Variables:
    yield "num_heads", np.int16(config.num_attention_heads)
    yield "activation", np.int8(ACTIVATION_CODES[config.hidden_act])
    yield "pre_norm", np.int8(False)
    yield "scale_embeddings", np.int8(False)
    weight_names = ["embeddings.word_embeddings.weight"]
    yield from _iter_quantized_matrix("embeddings_0", checkpoint, weight_names, MAX_EMBEDDING_WEIGHT)

    positions = checkpoint.read_tensor("embeddings.position_embeddings.weight")
    if config.model_type != "bert":
        # RoBERTa numbers positions from the padding id plus one.
        positions = positions[(config.pad_token_id or 1) + 1 :]
    # Every subword has token type 0.
    token_types = checkpoint.read_tensor("embeddings.token_type_embeddings.weight")
    yield "position_encodings/encodings", positions + token_types[0]
    yield from _iter_norm_variables("layernorm_embedding", checkpoint, "embeddings.LayerNorm")


def _iter_layer_variables(checkpoint: _Checkpoint, layer_index: int) -> Variables:
    source_scope = f"encoder.layer.{layer_index}"
    for name, modules in LINEAR_MODULES.items():
        scope = f"layer_{layer_index}/{name}"
        weight_names = [f"{source_scope}.{module}.weight" for module in modules]
        yield from _iter_quantized_matrix(scope, checkpoint, weight_names, MAX_LINEAR_WEIGHT)
        biases = [checkpoint.read_tensor(f"{source_scope}.{module}.bias") for module in modules]
        yield f"{scope}/bias", np.concatenate(biases)
    for name, module in NORM_MODULES.items():
        yield from _iter_norm_variables(f"layer_{layer_index}/{name}", checkpoint, f"{source_scope}.{module}")


def _iter_norm_variables(scope: str, checkpoint: _Checkpoint, module: str) -> Variables:
    yield f"{scope}/gamma", checkpoint.read_tensor(f"{module}.weight")
    yield f"{scope}/beta", checkpoint.read_tensor(f"{module}.bias")


def _iter_quantized_matrix(scope: str, checkpoint: _Checkpoint, tensor_names: list[str], max_weight: int) -> Variables:
    """Yield the vertical stack of equally shaped tensors in int8, and the factor that each row was multiplied by."""
    row_count, column_count = checkpoint.get_shape(tensor_names[0])
    weights = np.empty((len(tensor_names), row_count, column_count), np.int8)
    scales = np.empty((len(tensor_names), row_count), np.float32)
    for index, name in enumerate(tensor_names):
        for start in range(0, row_count, QUANTIZATION_ROW_COUNT):
            rows = slice(start, min(start + QUANTIZATION_ROW_COUNT, row_count))
            values = checkpoint.read_tensor(name, rows)
            maxima = np.abs(values).max(axis=1)
            maxima[maxima < np.finfo(np.float32).eps] = max_weight
            scales[index, rows] = max_weight / maxima
            values *= scales[index, rows, None]
            weights[index, rows] = np.rint(values, out=values)
    yield f"{scope}/weight", weights.reshape(-1, column_count)
    yield f"{scope}/weight_scale", scales.ravel()
