"""Score senses with a frozen multilingual encoder, by comparing a word in context with each candidate's English gloss.

With w the word's standardized vector, g the synset's vector from `static_vectors` and t its vector from `topic`,
the scores are

    bilinear = w @ bilinear_weights @ [g, t, one-hot lexname]
    word similarity = cos(w @ word_projection @ gloss_axes, g)
    centroid similarity = cos(w, the mean vector of the synset's examples), if it has any

The first two have no parameter for any one sense, so they also apply to senses that have no examples. A lexname is the
name of a synset's lexicographer file, such as `noun.food`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Annotated, ClassVar, Self

import numpy as np

from corpora.i18n import gettext as _
from corpora.progress import Progress, ignore_progress, split_progress
from models.common.arrays import FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.common.encoder import Encoder
from models.wsd import ENCODER_MODEL
from models.wsd.array_operations import compute_row_dot, compute_segment_softmax, normalize_l2, split_rows
from models.wsd.batching import TrainingData
from models.wsd.candidates import CandidateBatch
from models.wsd.data import DocumentChunk, Instance
from models.wsd.example_selection import select_training_examples, select_validation_examples
from models.wsd.inventory import Inventory
from models.wsd.scorers.base import CandidateScores, ScoreName
from models.wsd.scorers.encoder_fitting import fit_bilinear_weights, fit_centroids, fit_scaler, fit_word_projection
from models.wsd.serialization import ArchiveKey
from models.wsd.static_vectors import build_synset_vectors

ENCODER_LAYER = 10
# The length of t, beside 1 for g.
TOPIC_VECTOR_WEIGHT = 0.6
# The sentences whose vectors are in memory at a time.
SENTENCE_BATCH_SIZE = 500
# The relative durations of selecting examples, reading glosses, encoding, learning and validating.
STEP_SECONDS = (7, 11, 170, 8, 10)

# Fewer instances than this are too few to estimate `encoder_weight`.
MIN_VALIDATION_COUNT = 200
# On projected examples in a language that the encoder handles well, the best weight for the bilinear score is at least
# this. `encoder_weight` is the best weight as a fraction of it, searched over this many evenly spaced values.
RELIABLE_BILINEAR_WEIGHT = 0.5
WEIGHT_GRID_SIZE = 11
# Added to a probability before taking its logarithm.
PROBABILITY_EPSILON = 1e-9


@dataclass
class EncoderScorer:
    """The encoder's name, the vectors of the synsets, and the trained maps from a word's vector to theirs."""

    ARCHIVE_PREFIX: ClassVar[str] = "Encoder"
    SCORE_NAMES: ClassVar[tuple[ScoreName, ...]] = (
        ScoreName.BILINEAR,
        ScoreName.WORD_SIMILARITY,
        ScoreName.CENTROID_SIMILARITY,
        ScoreName.HAS_CENTROID,
    )
    TRAINING_SECONDS: ClassVar[float] = sum(STEP_SECONDS)

    # The arguments of `Encoder`.
    model: Annotated[str, ArchiveKey("model")]
    layer: Annotated[int, ArchiveKey("layer")]
    # (synset_count, dimension_count) in int8: `SynsetVectors.vectors`, followed by the topic vectors.
    synset_vectors: Annotated[IntArray, ArchiveKey("synset_vectors")]
    # As in `SynsetVectors`.
    gloss_axes: Annotated[FloatArray, ArchiveKey("gloss_axes")]
    subword_mean: Annotated[FloatArray, ArchiveKey("subword_mean")]
    # (synset_count,)
    lexname_ids: Annotated[IntArray, ArchiveKey("lexname_ids")]
    # (2, width): the mean and the standard deviation of the word vectors.
    scaler_parameters: Annotated[FloatArray, ArchiveKey("scaler_parameters")]
    # (width, dimension_count + lexname_count)
    bilinear_weights: Annotated[FloatArray, ArchiveKey("bilinear_weights")]
    # (width, width): maps a word's vector in context to the static vector of an English word that could replace it.
    word_projection: Annotated[FloatArray, ArchiveKey("word_projection")]
    # (synset_count,): the row in `centroids`, which is in int8. Row 0 is zero, for the synsets with no example.
    centroid_rows: Annotated[IntArray, ArchiveKey("centroid_rows")]
    centroids: Annotated[IntArray, ArchiveKey("centroids")]
    # From 0 to 1, the encoder's reliability in the language: its ensemble's weight against the `light` ensemble.
    encoder_weight: Annotated[float, ArchiveKey("encoder_weight")]

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        selecting, reading, encoding, learning, validating = split_progress(data.progress, STEP_SECONDS)
        selecting(0, 0, _("Reading the examples"))
        examples = replace(data, batches=select_training_examples(data), progress=learning)
        reading(0, 0, _("Reading WordNet's glosses"))
        synsets = data.lexicons.synsets
        synset_vectors, gloss_axes, subword_mean = build_synset_vectors(ENCODER_MODEL, synsets)
        if data.topic_vectors is not None:
            synset_vectors = _append_topic_vectors(synset_vectors, data.topic_vectors)
        _lexnames, lexname_ids = np.unique([synset.lexname for synset in synsets], return_inverse=True)

        chunks = [
            DocumentChunk(batch.candidates.chunk.sentences, batch.candidates.instances) for batch in examples.batches
        ]
        word_vectors = _encode_instances(Encoder(ENCODER_MODEL, (ENCODER_LAYER,), data.cache), chunks, encoding)
        scaler_parameters = fit_scaler(word_vectors)
        for rows in split_rows(len(word_vectors)):
            word_vectors[rows] = _standardize_vectors(word_vectors[rows], scaler_parameters)

        words = [_join_forms(chunk, instance) for chunk in chunks for instance in chunk.instances]
        centroid_rows, centroids = fit_centroids(word_vectors, examples)
        scorer = cls(
            model=ENCODER_MODEL,
            layer=ENCODER_LAYER,
            synset_vectors=synset_vectors,
            gloss_axes=gloss_axes,
            subword_mean=subword_mean,
            lexname_ids=lexname_ids.astype(np.int16),
            scaler_parameters=scaler_parameters,
            bilinear_weights=fit_bilinear_weights(word_vectors, synset_vectors, lexname_ids, examples),
            word_projection=fit_word_projection(word_vectors, words, ENCODER_MODEL, subword_mean),
            centroid_rows=centroid_rows,
            centroids=centroids,
            encoder_weight=1.0,
        )
        validation_data = replace(data, batches=select_validation_examples(data), progress=validating)
        scorer.encoder_weight = scorer._estimate_encoder_weight(validation_data)
        return scorer

    def encode_chunk(self, chunk: DocumentChunk, cache: EmbeddingCache | None) -> FloatArray:
        """Return the value of `CandidateBatch.word_vectors`. Only the sentences that have an instance are encoded."""
        vectors = _encode_instances(Encoder(self.model, (self.layer,), cache), [chunk])
        return _standardize_vectors(vectors, self.scaler_parameters)

    def score_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, cache: EmbeddingCache | None
    ) -> CandidateScores:
        all_vectors = candidates.word_vectors
        if all_vectors is None:
            all_vectors = self.encode_chunk(candidates.chunk, cache)
        word_vectors = all_vectors[candidates.instance_indices]
        segment_ids = candidates.segment_ids
        synset_indices = candidates.synset_indices
        synset_vectors = normalize_l2(self.synset_vectors[synset_indices])

        gloss_weights, lexname_weights = np.hsplit(word_vectors @ self.bilinear_weights, [synset_vectors.shape[1]])
        lexname_scores = lexname_weights[segment_ids, self.lexname_ids[synset_indices]]
        projected_vectors = normalize_l2(word_vectors @ self.word_projection @ self.gloss_axes)
        gloss_vectors = normalize_l2(synset_vectors[:, : self.gloss_axes.shape[1]])
        centroid_rows = self.centroid_rows[synset_indices]
        used_rows, centroid_positions = np.unique(centroid_rows, return_inverse=True)
        centroid_similarities = word_vectors @ normalize_l2(self.centroids[used_rows]).T
        return {
            ScoreName.BILINEAR: compute_row_dot(gloss_weights[segment_ids], synset_vectors) + lexname_scores,
            ScoreName.WORD_SIMILARITY: compute_row_dot(projected_vectors[segment_ids], gloss_vectors),
            ScoreName.CENTROID_SIMILARITY: centroid_similarities[segment_ids, centroid_positions],
            ScoreName.HAS_CENTROID: (centroid_rows > 0).astype(np.float32),
        }

    def _estimate_encoder_weight(self, data: TrainingData) -> float:
        """Measure how well the bilinear score, trained on English, predicts the held-out projected senses of `data`."""
        if sum(batch.candidates.instance_count for batch in data.batches) < MIN_VALIDATION_COUNT:
            return 1.0
        weight_grid = np.linspace(0, RELIABLE_BILINEAR_WEIGHT, WEIGHT_GRID_SIZE)
        log_likelihoods = np.zeros(WEIGHT_GRID_SIZE)
        for batch in data.iter_batches(_("Trying the encoder on the language")):
            candidates = batch.candidates
            scores = self.score_candidates(candidates, data.inventory, data.cache)[ScoreName.BILINEAR]
            for index, weight in enumerate(weight_grid):
                logits = batch.log_priors + weight * scores
                probabilities = compute_segment_softmax(logits, candidates.offsets, candidates.segment_ids)
                log_probabilities = np.log(probabilities + PROBABILITY_EPSILON)
                log_likelihoods[index] += log_probabilities @ batch.label_weights
        best_index = log_likelihoods.argmax()
        return float(weight_grid[best_index] / RELIABLE_BILINEAR_WEIGHT)


def _append_topic_vectors(gloss_vectors: IntArray, topic_vectors: IntArray) -> IntArray:
    scaled_vectors = np.multiply(topic_vectors, TOPIC_VECTOR_WEIGHT, dtype=np.float16)
    np.rint(scaled_vectors, out=scaled_vectors)
    return np.hstack([gloss_vectors, scaled_vectors.astype(np.int8)])


def _encode_instances(
    encoder: Encoder, chunks: Sequence[DocumentChunk], progress: Progress = ignore_progress
) -> FloatArray:
    """Return (instance_count, width) in float16: the mean vector of the tokens of each instance of `chunks`."""
    instances_by_words: dict[tuple[str, ...], list[tuple[int, Instance]]] = defaultdict(list)
    instance_count = 0
    for chunk in chunks:
        for instance in chunk.instances:
            words = tuple(form.replace("_", " ") for form in chunk.get_sentence(instance).forms)
            instances_by_words[words].append((instance_count, instance))
            instance_count += 1

    # Sentences of similar length need little padding. Progress counts words, since longer ones come later.
    sentences = sorted(instances_by_words, key=len)
    total_word_count = sum(map(len, sentences))
    encoded_word_count = 0
    vectors = np.empty((0, 0), np.float16)
    for batch in batched(sentences, SENTENCE_BATCH_SIZE, strict=False):
        progress(encoded_word_count, total_word_count, _("Encoding the examples"))
        for words, token_vectors in zip(batch, encoder.encode(batch), strict=True):
            if not vectors.size:
                vectors = np.empty((instance_count, token_vectors.shape[1]), np.float16)
            for row, instance in instances_by_words[words]:
                instance_vectors = token_vectors[[instance.head_index, *instance.span_indices]]
                vectors[row] = instance_vectors.mean(axis=0, dtype=np.float32)
            encoded_word_count += len(words)
    return vectors


def _standardize_vectors(vectors: FloatArray, scaler_parameters: FloatArray) -> FloatArray:
    """Return `vectors` standardized, with unit length, in float32."""
    mean, std = scaler_parameters
    return normalize_l2((vectors - mean) / std)


def _join_forms(chunk: DocumentChunk, instance: Instance) -> str:
    tokens = chunk.get_sentence(instance).tokens
    indices = sorted([instance.head_index, *instance.span_indices])
    return " ".join(tokens[index].form for index in indices).replace("_", " ")
