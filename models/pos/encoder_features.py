"""Dense features of the `encoder` recipe: a transformer's vectors, standardized."""

import hashlib
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field, json
lazy from sklearn.preprocessing import StandardScaler
lazy from sklearn.utils import gen_batches

from corpora.progress import Progress
from models.common.arrays import FloatArray
from models.common.embedding_cache import EmbeddingCache
from models.common.encoder import MBERT, Encoder
from models.pos.data import RuntimeContext, Words
from models.pos.features import SentenceBatch

# The lower bound of each standard deviation, so that standardization does not amplify a nearly constant dimension.
MIN_STD = 0.05
# Rows that `StandardScaler` reads at a time. It copies them to float64.
SCALER_BATCH_SIZE = 4096
# By DEFAULT_ENCODERS, on one core. It only weights the phases of a progress bar.
ENCODED_TOKENS_PER_SECOND = 500


class EncoderConfig(Struct, frozen=True):
    """The arguments of an `Encoder`, and the spelling that it reads. Saved models use the encoded field names."""

    model: str
    layers: tuple[int, ...]
    uses_transposition: bool = field(name="transposed")

    def encode(self, batch: SentenceBatch, context: RuntimeContext) -> FloatArray:
        """Return (token_count, width) in float16."""
        sentences = batch.tokens.sentences
        if self.uses_transposition:
            sentences = batch.word_list.transpose_sentences(sentences)
        encoder = Encoder(self.model, self.layers, context.cache)
        return np.concatenate(encoder.encode(sentences, context.progress))


# One model reads both spellings, so there is one download, and a sentence that transposition leaves unchanged is
# encoded once. The transposed one matters where the spelling is far from the related language's.
DEFAULT_ENCODERS = (
    EncoderConfig(MBERT, (8,), uses_transposition=False),
    EncoderConfig(MBERT, (8,), uses_transposition=True),
)


def compute_encoders_digest(encoders: Sequence[EncoderConfig], progress: Progress) -> str:
    """Return a digest of `encoders` and of their weights. This may download them."""
    keys = [(Encoder(config.model, config.layers).get_network_key(progress), config) for config in encoders]
    return hashlib.sha256(json.encode(keys)).hexdigest()


def estimate_encoding_seconds(
    encoders: Sequence[EncoderConfig], sentences: Sequence[Words], cache: EmbeddingCache | None
) -> float:
    """Return the CPU time for those `sentences` that `cache` lacks, judging by the first of `encoders`."""
    if not encoders or not sentences:
        return 0
    uncached_count = Encoder(encoders[0].model, encoders[0].layers, cache).count_uncached(sentences)
    mean_length = sum(map(len, sentences)) / len(sentences)
    return uncached_count * mean_length / ENCODED_TOKENS_PER_SECOND


def encode_batch(encoders: Sequence[EncoderConfig], batch: SentenceBatch, context: RuntimeContext) -> FloatArray:
    """Return (token_count, total width of `encoders`) in float32. With no `encoders`, it has no columns."""
    if not encoders:
        return np.zeros((len(batch.tokens), 0), np.float32)
    return np.hstack([encoder.encode(batch, context) for encoder in encoders], dtype=np.float32)


class ScalerParameters(Struct):
    """The (width,) float32 arrays of a fitted `StandardScaler`. Saved models use the encoded field names.

    Each language is standardized separately, since its mean vector identifies the language and is unrelated to tags.
    """

    mean: FloatArray
    std: FloatArray = field(name="spread")

    def standardize_vectors(self, vectors: FloatArray) -> FloatArray:
        """Standardize `vectors` (token_count, width) in place, and return them."""
        # `StandardScaler.transform` would make tagging import scikit-learn, which takes over half a second.
        vectors -= self.mean
        vectors /= self.std
        return vectors


def create_empty_scaler() -> ScalerParameters:
    """Return the scaler of a model that has no encoder."""
    return ScalerParameters(np.zeros(0, np.float32), np.ones(0, np.float32))


def fit_scaler(vectors: FloatArray) -> ScalerParameters:
    """Return the mean and standard deviation of each column of `vectors`, which is (token_count, width)."""
    scaler = StandardScaler()
    for rows in gen_batches(len(vectors), SCALER_BATCH_SIZE):
        scaler.partial_fit(vectors[rows])
    std = np.maximum(np.sqrt(scaler.var_), MIN_STD)
    return ScalerParameters(scaler.mean_.astype(np.float32), std.astype(np.float32))
