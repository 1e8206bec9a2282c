"""The candidate senses of the instances of one chunk."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from models.common.arrays import FloatArray, IntArray
from models.wsd.data import DocumentChunk, Instance


class CandidateBatch(NamedTuple):
    """The instances of `chunk` that have candidates, with those in the layout of `array_operations`."""

    chunk: DocumentChunk
    # For each sentence of the chunk, the inventory's row of each token, or `NO_ROW`.
    token_rows: list[list[int]]
    # Each (instance_count,): the index in `chunk.instances`, the row of the word, and the first of its candidates.
    instance_indices: IntArray
    word_rows: IntArray
    offsets: IntArray
    # Each (candidate_count,): the instance, the synset index, and the probability before the context is considered.
    segment_ids: IntArray
    synset_indices: IntArray
    priors: FloatArray
    # (candidate_count,): the index in the inventory's candidate arrays. It is empty after `replace_priors`.
    candidate_indices: IntArray
    # (len(chunk.instances), width): the encoder's vector of each instance, if it has run.
    word_vectors: FloatArray | None = None

    @property
    def instances(self) -> list[Instance]:
        """The instance of each segment."""
        return [self.chunk.instances[index] for index in self.instance_indices]

    @property
    def instance_count(self) -> int:
        return len(self.instance_indices)

    def pair_candidates(self, synset_ids: Sequence[str]) -> Iterator[tuple[Instance, str]]:
        """Yield (instance, synset id) for each candidate. `synset_ids` is that of the inventory."""
        instances = self.instances
        for segment_id, synset_index in zip(self.segment_ids.tolist(), self.synset_indices.tolist(), strict=True):
            yield instances[segment_id], synset_ids[synset_index]

    def build_prior_matrix(self, synset_count: int) -> csr_array:
        """Return `priors` as (len(chunk.instances), synset_count). An instance with no candidate has an empty row."""
        coordinates = (self.instance_indices[self.segment_ids], self.synset_indices)
        return csr_array((self.priors, coordinates), shape=(len(self.chunk.instances), synset_count))

    def replace_priors(self, prior_matrix: csr_array) -> Self:
        """Return a copy with the candidates of `prior_matrix`, whose non-empty rows must be `instance_indices`."""
        rows = prior_matrix[self.instance_indices]
        return self._replace(
            offsets=rows.indptr[:-1],
            segment_ids=np.arange(self.instance_count).repeat(np.diff(rows.indptr)),
            synset_indices=rows.indices,
            priors=rows.data,
            candidate_indices=np.empty(0, np.intp),
        )
