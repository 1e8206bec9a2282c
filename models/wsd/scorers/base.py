"""The interface of a scorer, the names of the scores, and the feature hash that scorers share."""

import zlib
from enum import StrEnum
from typing import ClassVar, Protocol, Self

from models.common.arrays import FloatArray
from models.common.embedding_cache import EmbeddingCache
from models.wsd.batching import TrainingData
from models.wsd.candidates import CandidateBatch
from models.wsd.inventory import Inventory
from models.wsd.serialization import Archivable


class ScoreName(StrEnum):
    """The scores that an ensemble can weight. Archives store the values, so never change them."""

    # Every recipe has these four. Each is a logarithm: of the prior, of 1 + the synset's count in English, of 1 + the
    # word's example count, and of the word's number of candidates.
    PRIOR = "prior"
    SYNSET_COUNT = "synset_count"
    EXAMPLE_COUNT = "example_count"
    CANDIDATE_COUNT = "candidate_count"
    # From `baselines`.
    WORD_CLASSIFIER = "word_classifier"
    # From `local_context`.
    LOCAL_CONTEXT = "local_context"
    # From `topic`.
    SENTENCE_TOPIC = "sentence_topic"
    DOCUMENT_TOPIC = "document_topic"
    # From `encoder` and `format_1_encoder`.
    BILINEAR = "bilinear"
    WORD_SIMILARITY = "word_similarity"
    # From `encoder` only.
    CENTROID_SIMILARITY = "centroid_similarity"
    HAS_CENTROID = "has_centroid"
    # From `format_1_encoder` only.
    SENTENCE_SIMILARITY = "sentence_similarity"


INVENTORY_SCORE_NAMES = frozenset(
    {ScoreName.PRIOR, ScoreName.SYNSET_COUNT, ScoreName.EXAMPLE_COUNT, ScoreName.CANDIDATE_COUNT}
)
# Each array is (candidate_count,). A higher score is better.
CandidateScores = dict[ScoreName, FloatArray]


class SenseScorer(Archivable, Protocol):
    """A model that scores candidate senses in their context. Only its dataclass fields are saved."""

    # The keys that `score_candidates` returns.
    SCORE_NAMES: ClassVar[tuple[ScoreName, ...]]

    def score_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, cache: EmbeddingCache | None
    ) -> CandidateScores: ...


class TrainableScorer(SenseScorer, Protocol):
    """A scorer of a current recipe."""

    # The CPU time of `fit` on SemCor. Only the ratios matter: they divide the progress bar.
    TRAINING_SECONDS: ClassVar[float]

    @classmethod
    def fit(cls, data: TrainingData) -> Self: ...


def hash_feature(feature: str) -> int:
    """Return a 32-bit hash. Saved models depend on this function, and on the exact strings that are passed to it."""
    return zlib.crc32(feature.encode())
