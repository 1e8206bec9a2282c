"""The encoder scorer of archives of format version 1, which runs the encoder on each candidate's English gloss.

It only predicts: new models have `EncoderScorer`.

With w the word's vector, s the mean vector of its sentence and g the gloss's vector, all standardized and of unit
length, the three scores are

    word similarity = w · g
    sentence similarity = s · g
    bilinear = w @ bilinear_weights @ [g, one-hot lexname]

No parameter belongs to any one sense, so the scores also apply to senses that have no examples. A lexname is the
name of a synset's lexicographer file, such as `noun.food`.
"""

from dataclasses import dataclass
from itertools import compress
from typing import Annotated, ClassVar

import numpy as np

from models.common.arrays import BoolArray, FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.common.encoder import Encoder
from models.wsd.array_operations import compute_row_dot, normalize_l2
from models.wsd.candidates import CandidateBatch
from models.wsd.inventory import Inventory
from models.wsd.scorers.base import CandidateScores, ScoreName
from models.wsd.serialization import ArchiveKey

# These archives do not contain the next two values: never change them.
# The weights in a gloss's vector of its first lemma, its other lemmas and its definition.
GLOSS_PART_WEIGHTS = np.array([1, 0.5, 2], np.float32)
# The value of the non-zero item of a one-hot lexname.
LEXNAME_FEATURE_SCALE = 0.5


@dataclass
class Format1EncoderScorer:
    """The encoder's name and the trained parameters. Gloss vectors are not saved, but computed on demand."""

    ARCHIVE_PREFIX: ClassVar[str] = "Meanings"
    SCORE_NAMES: ClassVar[tuple[ScoreName, ...]] = (
        ScoreName.BILINEAR,
        ScoreName.WORD_SIMILARITY,
        ScoreName.SENTENCE_SIMILARITY,
    )

    # The arguments of `Encoder`.
    model: Annotated[str, ArchiveKey("model")]
    layers: Annotated[list[int], ArchiveKey("layers")]
    # For each synset: its first lemma, other lemmas and definition, joined by tabs; and the index of its lexname.
    glosses: Annotated[list[str], ArchiveKey("glosses")]
    lexname_ids: Annotated[IntArray, ArchiveKey("lexnames")]
    # (3, width): the mean word vector, the mean gloss vector, and the word vectors' standard deviation.
    scaler_parameters: Annotated[FloatArray, ArchiveKey("norms")]
    # (width, width + lexname_count)
    bilinear_weights: Annotated[FloatArray, ArchiveKey("mapping")]
    # From 0 to 1, the encoder's reliability in the language: its ensemble's weight against the `light` ensemble.
    encoder_weight: Annotated[float, ArchiveKey("fluency")] = 1.0

    def __post_init__(self) -> None:
        # In float16, by synset index.
        self._gloss_vectors: dict[int, FloatArray] = {}

    def score_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, cache: EmbeddingCache | None
    ) -> CandidateScores:
        """Return the three scores. They are 0 for an instance with one candidate, for which nothing is encoded."""
        scores: CandidateScores = {name: np.zeros(len(candidates.segment_ids)) for name in self.SCORE_NAMES}
        is_scored = _is_ambiguous(candidates)[candidates.segment_ids]
        if not is_scored.any():
            return scores
        segment_ids = candidates.segment_ids[is_scored]
        synset_indices, synset_positions = np.unique(candidates.synset_indices[is_scored], return_inverse=True)
        sense_features = self._build_sense_features(synset_indices, self._encode_glosses(synset_indices, cache))
        sense_features = sense_features[synset_positions]

        word_vectors, sentence_vectors = self._encode_instances(candidates, cache)
        word_vectors = self._standardize_context_vectors(word_vectors)
        sentence_vectors = self._standardize_context_vectors(sentence_vectors)
        projected_vectors = word_vectors @ self.bilinear_weights
        gloss_vectors = sense_features[:, : word_vectors.shape[1]]
        scores[ScoreName.BILINEAR][is_scored] = compute_row_dot(projected_vectors[segment_ids], sense_features)
        scores[ScoreName.WORD_SIMILARITY][is_scored] = compute_row_dot(word_vectors[segment_ids], gloss_vectors)
        scores[ScoreName.SENTENCE_SIMILARITY][is_scored] = compute_row_dot(sentence_vectors[segment_ids], gloss_vectors)
        return scores

    def _standardize_context_vectors(self, vectors: FloatArray) -> FloatArray:
        """Return word or sentence `vectors` standardized, with unit length."""
        word_mean, _gloss_mean, std = self.scaler_parameters
        return normalize_l2((vectors - word_mean) / std)

    def _build_sense_features(self, synset_indices: IntArray, gloss_vectors: FloatArray) -> FloatArray:
        """Return (synset_count, width + lexname_count): the standardized `gloss_vectors` and one-hot lexnames."""
        _word_mean, gloss_mean, std = self.scaler_parameters
        standardized_vectors = normalize_l2((gloss_vectors - gloss_mean) / std)
        one_hot_rows = LEXNAME_FEATURE_SCALE * np.eye(self.lexname_ids.max() + 1, dtype=np.float32)
        lexname_ids = self.lexname_ids[synset_indices]
        return np.hstack([standardized_vectors, one_hot_rows[lexname_ids]])

    def _encode_instances(
        self, candidates: CandidateBatch, cache: EmbeddingCache | None
    ) -> tuple[FloatArray, FloatArray]:
        """Return the mean vectors of each instance's tokens and of its sentence, each (instance_count, width).

        Both are zero for an instance that has only one candidate.
        """
        instances = candidates.instances
        ambiguous_instances = dict(compress(enumerate(instances), _is_ambiguous(candidates)))
        sentence_indices = list({instance.sentence_index for instance in ambiguous_instances.values()})
        sentences = candidates.chunk.sentences
        texts = [[form.replace("_", " ") for form in sentences[index].forms] for index in sentence_indices]
        arrays = Encoder(self.model, tuple(self.layers), cache).encode(texts)
        token_vectors = {index: array.astype(np.float32) for index, array in zip(sentence_indices, arrays, strict=True)}
        sentence_means = {index: vectors.mean(axis=0) for index, vectors in token_vectors.items()}

        word_vectors = np.zeros((len(instances), arrays[0].shape[1]), np.float32)
        sentence_vectors = np.zeros_like(word_vectors)
        for segment_id, instance in ambiguous_instances.items():
            token_indices = [instance.head_index, *instance.span_indices]
            word_vectors[segment_id] = token_vectors[instance.sentence_index][token_indices].mean(axis=0)
            sentence_vectors[segment_id] = sentence_means[instance.sentence_index]
        return word_vectors, sentence_vectors

    def _encode_glosses(self, synset_indices: IntArray, cache: EmbeddingCache | None) -> FloatArray:
        """Return (len(synset_indices), width) in float32. Glosses are encoded on first use: most are never used."""
        encoder = Encoder(self.model, tuple(self.layers), cache)
        missing_indices = [index for index in synset_indices.tolist() if index not in self._gloss_vectors]
        # The encoder treats each of a gloss's three parts as one word, and so returns one vector for it.
        arrays = encoder.encode([self.glosses[index].split("\t") for index in missing_indices])
        for index, part_vectors in zip(missing_indices, arrays, strict=True):
            vector = GLOSS_PART_WEIGHTS @ part_vectors / GLOSS_PART_WEIGHTS.sum()
            self._gloss_vectors[index] = vector.astype(np.float16)
        return np.array([self._gloss_vectors[index] for index in synset_indices.tolist()], np.float32)


def _is_ambiguous(candidates: CandidateBatch) -> BoolArray:
    """Return (instance_count,): whether each instance has more than one candidate."""
    return np.bincount(candidates.segment_ids) > 1
