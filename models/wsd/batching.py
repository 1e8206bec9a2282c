"""The training data of the scorers: labelled candidates for each chunk, and shuffled mini-batches of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corpora.progress import Progress
from models.common.arrays import FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.wsd.array_operations import compute_segment_softmax, concatenate_ranges
from models.wsd.candidates import CandidateBatch
from models.wsd.data import DocumentChunk, Lexicons
from models.wsd.inventory import Inventory

# A candidate's example count is smoothed by adding PRIOR_PSEUDOCOUNT * prior ** PRIOR_EXPONENT.
PRIOR_PSEUDOCOUNT = 2
PRIOR_EXPONENT = 0.5


@dataclass
class LabelledBatch:
    """The candidates of one chunk's training instances. Both arrays are (candidate_count,) in float32."""

    candidates: CandidateBatch
    # The instance's weight divided among its correct candidates, and 0 for the others.
    label_weights: FloatArray
    # Unnormalized log probabilities from the word's other examples. Added to a scorer's output in training, they leave
    # it only the effect of the context to learn.
    log_priors: FloatArray


class MiniBatch(NamedTuple):
    """The instances of one gradient step, which may come from any chunks, in the layout of `array_operations`."""

    # Each (instance_count,): the index among the instances of all `TrainingData.batches`, and the first candidate.
    instance_indices: IntArray
    offsets: IntArray
    # Each (candidate_count,), as in `CandidateBatch` and `LabelledBatch`.
    segment_ids: IntArray
    synset_indices: IntArray
    label_weights: FloatArray
    log_priors: FloatArray

    def compute_score_gradient(self, scores: FloatArray) -> FloatArray:
        """Return the gradient of the labels' weighted log likelihood, under a softmax of the candidates' `scores`."""
        instance_weights = np.add.reduceat(self.label_weights, self.offsets)
        probabilities = compute_segment_softmax(scores, self.offsets, self.segment_ids)
        expected_weights = instance_weights[self.segment_ids] * probabilities
        return (self.label_weights - expected_weights).astype(np.float32)


@dataclass
class TrainingData:
    """The argument of `TrainableScorer.fit`."""

    inventory: Inventory
    lexicons: Lexicons
    batches: list[LabelledBatch]
    # WordNet's example sentences, for English only. They are no evidence of sense frequencies or of document topics.
    wordnet_batches: list[LabelledBatch]
    # The English gold from which another language learns without a translation.
    english_chunks: Sequence[DocumentChunk]
    cache: EmbeddingCache | None
    progress: Progress
    # `TopicScorer.latent_vectors`, for the scorers that are fitted after it.
    topic_vectors: IntArray | None = None

    def iter_batches(self, step: str) -> Iterator[LabelledBatch]:
        """Yield `batches`, and report progress under the name `step`."""
        for index, batch in enumerate(self.batches):
            self.progress(index, len(self.batches), step)
            yield batch

    def iter_mini_batches(self, batch_size: int, epoch_count: int) -> Iterator[MiniBatch]:
        """Yield the instances of `batches` that have several candidates, shuffled in each epoch with a fixed seed."""
        if not self.batches:
            return
        counts_by_batch = [np.bincount(batch.candidates.segment_ids) for batch in self.batches]
        candidate_counts = np.concatenate(counts_by_batch)
        first_candidates = np.cumsum(candidate_counts) - candidate_counts
        synset_indices = np.concatenate([batch.candidates.synset_indices for batch in self.batches])
        label_weights = np.concatenate([batch.label_weights for batch in self.batches])
        log_priors = np.concatenate([batch.log_priors for batch in self.batches])
        ambiguous_indices = np.flatnonzero(candidate_counts > 1)
        rng = np.random.default_rng(0)
        for _epoch in range(epoch_count):
            order = rng.permutation(ambiguous_indices)
            for start in range(0, len(order), batch_size):
                instance_indices = order[start : start + batch_size]
                starts = first_candidates[instance_indices]
                offsets, segment_ids, selected = concatenate_ranges(starts, candidate_counts[instance_indices])
                yield MiniBatch(
                    instance_indices=instance_indices,
                    offsets=offsets,
                    segment_ids=segment_ids,
                    synset_indices=synset_indices[selected],
                    label_weights=label_weights[selected],
                    log_priors=log_priors[selected],
                )


def build_labelled_batches(
    chunks: Iterable[DocumentChunk], inventory: Inventory, *, uniform_priors: bool = False
) -> list[LabelledBatch]:
    """Return a batch for each of `chunks` that has an instance in `inventory`.

    `uniform_priors` is for a dictionary's examples, in which a rare sense is as likely as a frequent one.
    """
    batches = []
    for chunk in chunks:
        candidates = inventory.get_candidates(chunk)
        if candidates.instance_count:
            batches.append(_label_candidates(candidates, inventory, uniform_priors))
    return batches


def _label_candidates(candidates: CandidateBatch, inventory: Inventory, uniform_priors: bool) -> LabelledBatch:
    weights = [
        instance.weight / len(instance.senses) if synset_id in instance.senses else 0.0
        for instance, synset_id in candidates.pair_candidates(inventory.synset_ids)
    ]
    label_weights = np.array(weights, np.float32)
    if uniform_priors:
        return LabelledBatch(candidates, label_weights, np.zeros_like(label_weights))
    # Leave one out: an instance's own label must not be part of its prior.
    counts = inventory.example_counts[candidates.candidate_indices]
    other_counts = np.maximum(counts - label_weights, 0)
    pseudocounts = PRIOR_PSEUDOCOUNT * candidates.priors**PRIOR_EXPONENT
    return LabelledBatch(candidates, label_weights, np.log(other_counts + pseudocounts))
