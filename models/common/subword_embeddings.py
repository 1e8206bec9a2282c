"""An encoder's input embeddings, which give a text a static vector without running the network."""

import os
import struct
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from models.common import encoder_store
from models.common.arrays import FloatArray, IntArray
from models.common.encoder import tokenize_words
from models.common.encoder_conversion import VARIABLES_FILE, load_tokenizer

WEIGHT_VARIABLE = "encoder/embeddings_0/weight"
SCALE_VARIABLE = "encoder/embeddings_0/weight_scale"


def list_subword_ids(model: str, words: Sequence[str]) -> list[list[int]]:
    """Return the subword ids of each of `words`. No list is empty."""
    tokenizer = load_tokenizer(encoder_store.get_or_convert_encoder(model))
    ids_by_word = tokenize_words(tokenizer, list(dict.fromkeys(words)))
    return [ids_by_word[word] for word in words]


def read_subword_embeddings(model: str, subword_ids: IntArray) -> FloatArray:
    """Return (len(subword_ids), width) in float32.

    Rows are read one by one. A memory map would add most of the matrix to the resident set, which has a copy already.
    """
    with (encoder_store.get_or_convert_encoder(model) / VARIABLES_FILE).open("rb") as file:
        row_count, width = _seek_variable(file, WEIGHT_VARIABLE)
        matrix_offset = file.tell()
        embeddings = np.empty((len(subword_ids), width), np.float32)
        for index, subword_id in enumerate(subword_ids.tolist()):
            file.seek(matrix_offset + subword_id * width)
            embeddings[index] = np.frombuffer(file.read(width), np.int8)
        _seek_variable(file, SCALE_VARIABLE)
        scales = np.fromfile(file, np.float32, row_count)
    embeddings /= scales[subword_ids, None]
    return embeddings


def _seek_variable(file: BinaryIO, name: str) -> list[int]:
    """Move to the values of the variable `name` in a file that `encoder_conversion` wrote, and return their shape."""
    file.seek(0)
    while True:
        [name_length] = _read_struct(file, "=H")
        stored_name, rank = _read_struct(file, f"={name_length - 1}sxB")
        *shape, _dtype_code, byte_count = _read_struct(file, f"={rank}IBI")
        if stored_name.decode() == name:
            return shape
        file.seek(byte_count, os.SEEK_CUR)


def _read_struct(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))
