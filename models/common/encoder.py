"""A frozen transformer that computes a contextual vector for each word of a tokenized sentence."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import batched, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy import ctranslate2

from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from corpora.progress import Progress, ignore_progress
from models.common import devices, encoder_conversion, encoder_store
from models.common.arrays import FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.common.encoder_store import MBERT as MBERT
from models.common.encoder_store import MINILM as MINILM
from models.common.subword_tokenizer import SubwordTokenizer

# In subwords. A longer sentence is encoded in overlapping windows, each with a margin of context on both sides.
WINDOW_SIZE = 254
WINDOW_MARGIN = 40
# A longer word is truncated.
MAX_SUBWORDS_PER_WORD = 32
# Subwords in each forward pass, padding included.
BATCH_SIZE_BY_DEVICE = {"cpu": 512, "cuda": 16_384}
# Sentences that are encoded between two cache writes, so that a cancelled job keeps what it has encoded.
CACHE_WRITE_INTERVAL = 1000
# The unknown token of a WordPiece vocabulary, and of a SentencePiece one.
UNKNOWN_TOKENS = ("[UNK]", "<unk>")
# The networks that each process keeps in memory: one for each task, and a 0.1.0 tagger's second.
NETWORK_CACHE_SIZE = 4

Words = Sequence[str]
# Keeps two threads from loading the same model at once.
_load_lock = threading.Lock()


class SubwordVectors(NamedTuple):
    """A sentence's subword `vectors` (subword_count, width) in float32, and the index of each subword's word."""

    vectors: FloatArray
    word_indices: IntArray

    def pool_by_word(self) -> FloatArray:
        """Return (word_count, width): the mean of each word's subword vectors."""
        if not len(self.word_indices):
            return self.vectors
        word_starts = self.find_word_starts()
        subword_counts = np.bincount(self.word_indices)
        # Most words have one subword, so this loop is several times faster than `np.add.reduceat`.
        sums = self.vectors[word_starts]
        for offset in range(1, subword_counts.max()):
            has_subword = subword_counts > offset
            sums[has_subword] += self.vectors[word_starts[has_subword] + offset]
        sums /= subword_counts[:, None].astype(np.float32)
        return sums

    def find_word_starts(self) -> IntArray:
        """Return the index of each word's first subword."""
        subword_counts = np.bincount(self.word_indices)
        return subword_counts.cumsum() - subword_counts


class _Window(NamedTuple):
    """The subwords of one transformer input: a sentence, or a part of a long one."""

    sentence_index: int
    subword_ids: list[int]
    # The output positions that are not margin. Position 0 is the opening special token.
    output_slice: slice


@dataclass(frozen=True)
class Encoder:
    """Encodes words as the mean of the hidden `layers` of `model`, a Hugging Face name or a local directory.

    Layers are numbered from 1. Each of `layers` is computed by its own network, from the embeddings up, so a single
    layer is the fastest. A network is loaded only when a sentence is missing from `cache`.
    """

    model: str = MBERT
    layers: tuple[int, ...] = (8,)
    cache: EmbeddingCache | None = None

    def encode(self, sentences: Sequence[Words], progress: Progress = ignore_progress) -> list[FloatArray]:
        """Return a read-only (word_count, width) float16 array for each sentence. An empty sentence has width 0."""
        keys = self._build_cache_keys(sentences, progress)
        sentences_by_key = dict(zip(keys, sentences, strict=True))
        buffers = self.cache.get_many(sentences_by_key) if self.cache else {}
        missing_keys = [key for key in sentences_by_key if key not in buffers]
        missing_keys.sort(key=lambda key: len(sentences_by_key[key]))

        # Progress counts words, since the shortest sentences come first.
        missing_word_count = sum(len(sentences_by_key[key]) for key in missing_keys)
        encoded_word_count = 0
        for chunk_keys in batched(missing_keys, CACHE_WRITE_INTERVAL, strict=False):
            new_buffers = {}
            for index, subwords in self._iter_subword_vectors([sentences_by_key[key] for key in chunk_keys]):
                new_buffers[chunk_keys[index]] = subwords.pool_by_word().astype(np.float16).tobytes()
                encoded_word_count += len(sentences_by_key[chunk_keys[index]])
                progress(encoded_word_count, missing_word_count, _("Encoding words"))
            buffers |= new_buffers
            if self.cache:
                self.cache.set_many(new_buffers)
        return [
            np.frombuffer(buffers[key], np.float16).reshape(len(words), -1 if words else 0)
            for key, words in zip(keys, sentences, strict=True)
        ]

    def encode_subwords(self, sentences: Sequence[Words]) -> list[SubwordVectors]:
        """Return the subword vectors of each sentence. They are never cached."""
        vectors_by_index = dict(self._iter_subword_vectors(sentences))
        return [vectors_by_index[index] for index in range(len(sentences))]

    def count_uncached(self, sentences: Sequence[Words]) -> int:
        """Return the number of `sentences` that `encode` would run a network on. This never starts a download."""
        if not self.cache or not encoder_store.is_encoder_available(self.model):
            return len(sentences)
        keys = self._build_cache_keys(sentences, ignore_progress)
        cached_keys = self.cache.get_many(keys)
        return sum(key not in cached_keys for key in keys)

    def get_network_key(self, progress: Progress = ignore_progress) -> tuple[str, int, tuple[int, ...]]:
        """Return what determines the vectors, which the model's name does not. This may download the model."""
        directory = encoder_store.get_or_convert_encoder(self.model, progress)
        weights_digest = encoder_conversion.read_metadata(directory).digest
        return weights_digest, encoder_store.CONVERSION_VERSION, tuple(self.layers)

    def _build_cache_keys(self, sentences: Sequence[Words], progress: Progress) -> list[bytes]:
        if not sentences:
            return []
        network_key = self.get_network_key(progress)
        descriptions = (repr((network_key, tuple(words))) for words in sentences)
        return [hashlib.blake2b(description.encode(), digest_size=16).digest() for description in descriptions]

    def _iter_subword_vectors(self, sentences: Sequence[Words]) -> Iterator[tuple[int, SubwordVectors]]:
        """Yield (index in `sentences`, vectors) as soon as all the windows of a sentence are encoded."""
        directory = encoder_store.get_or_convert_encoder(self.model)
        layer_count = len(encoder_conversion.read_metadata(directory).prefixes)
        if not self.layers or not all(1 <= layer <= layer_count for layer in self.layers):
            message = _("The encoder %(model)s has the layers 1 to %(count)s, not %(layers)s.")
            raise UserError(message % {"model": self.model, "count": layer_count, "layers": list(self.layers)})
        with _load_lock:
            tokenizer = encoder_conversion.load_tokenizer(directory)
            networks = _load_networks(directory, tuple(self.layers))
        ids_by_word = tokenize_words(tokenizer, list(dict.fromkeys(chain.from_iterable(sentences))))
        windows: list[_Window] = []
        lengths = []
        for index, words in enumerate(sentences):
            subword_ids = [subword_id for word in words for subword_id in ids_by_word[word]]
            windows.extend(_split_into_windows(index, subword_ids))
            lengths.append(len(subword_ids))
        # Sorting by length minimizes padding. The sort is stable, so a sentence's windows stay together and in order.
        windows.sort(key=lambda window: lengths[window.sentence_index])

        outputs: list[FloatArray] = []
        for window, states in _iter_window_states(tokenizer, networks, windows):
            outputs.append(states[window.output_slice])
            if sum(map(len, outputs)) == lengths[window.sentence_index]:
                subword_counts = [len(ids_by_word[word]) for word in sentences[window.sentence_index]]
                word_indices = np.repeat(np.arange(len(subword_counts)), subword_counts)
                yield window.sentence_index, SubwordVectors(np.concatenate(outputs), word_indices)
                outputs = []


def _iter_window_states(
    tokenizer: SubwordTokenizer, networks: Sequence[ctranslate2.Encoder], windows: list[_Window]
) -> Iterator[tuple[_Window, FloatArray]]:
    """Yield each of `windows` in order, with the mean output of `networks` as (padded_length, width) in float32."""
    opening_id, closing_id = tokenizer.encode_text("", add_special_tokens=True)

    def run_batch(batch: list[_Window]) -> list[tuple[_Window, FloatArray]]:
        id_lists = [[opening_id, *window.subword_ids, closing_id] for window in batch]
        layer_states = [_run_network(network, id_lists) for network in networks]
        states = layer_states[0] if len(layer_states) == 1 else np.mean(layer_states, axis=0)
        return list(zip(batch, states, strict=True))

    batches = _batch_windows(windows, BATCH_SIZE_BY_DEVICE[networks[0].device])
    thread_count = devices.get_thread_count()
    with ThreadPoolExecutor(thread_count) as executor:
        yield from chain.from_iterable(executor.map(run_batch, batches, buffersize=2 * thread_count))


def _run_network(network: ctranslate2.Encoder, id_lists: list[list[int]]) -> FloatArray:
    """Return the last layer, as (len(id_lists), padded_length, width) in float32."""
    states = network.forward_batch(id_lists).last_hidden_state
    if network.device != "cpu":
        states = states.to_device(ctranslate2.Device.cpu)
    return np.array(states, np.float32)


def tokenize_words(tokenizer: SubwordTokenizer, words: list[str]) -> dict[str, list[int]]:
    """Map each word to its subword ids. One that the tokenizer drops, such as a joiner, gets the unknown token."""
    unknown_ids = [tokenizer.get_token_id(token) for token in UNKNOWN_TOKENS]
    unknown_id = next((token_id for token_id in unknown_ids if token_id is not None), 0)
    return {word: tokenizer.encode_text(word)[:MAX_SUBWORDS_PER_WORD] or [unknown_id] for word in words}


def _split_into_windows(sentence_index: int, subword_ids: list[int]) -> Iterator[_Window]:
    """Yield windows whose output slices cover each subword once. An empty sentence has one empty window."""
    stride = WINDOW_SIZE
    if len(subword_ids) > WINDOW_SIZE:
        stride -= 2 * WINDOW_MARGIN
    for start in range(0, max(len(subword_ids), 1), stride):
        end = min(start + stride, len(subword_ids))
        context_start = max(start - WINDOW_MARGIN, 0)
        output_slice = slice(1 + start - context_start, 1 + end - context_start)
        yield _Window(sentence_index, subword_ids[context_start : end + WINDOW_MARGIN], output_slice)


def _batch_windows(windows: list[_Window], batch_size: int) -> Iterator[list[_Window]]:
    """Group `windows`, which are sorted by length, into batches of about `batch_size` subwords after padding."""
    batch: list[_Window] = []
    for window in windows:
        padded_size = (len(batch) + 1) * (len(window.subword_ids) + encoder_conversion.SPECIAL_TOKEN_COUNT)
        if batch and padded_size > batch_size:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


@lru_cache(maxsize=NETWORK_CACHE_SIZE)
def _load_networks(directory: Path, layers: tuple[int, ...]) -> list[ctranslate2.Encoder]:
    """Load one network for each of `layers` of the converted encoder in `directory`."""
    return [
        devices.load_engine(
            ctranslate2.Encoder,
            encoder_store.get_or_write_model(directory, layer),
            run_probe=lambda network: _run_network(network, [[0, 0]]),
        )
        for layer in layers
    ]
