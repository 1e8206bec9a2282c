"""The word aligner, which combines co-occurrence counts, spelling similarity and, optionally, embedding similarity.

Two HMMs, one for each direction, are trained by EM on the links that they agree on (Liang, Taskar and Klein 2006).
The counts that score a sentence exclude its own links (leave-one-out), so that a rare word cannot reinforce its own
link. The emission weight of a word w, given a word v of the other side, is a likelihood ratio against chance:

    e(w, v) = exp(f c s) · (count(w, v) / p(w) + k exp((1 - f) c s)) / (count(v) + k)

where s is their spelling similarity, p(w) the relative frequency of w, count the expected number of links,
c = COGNATE_LOG_ODDS, f = COGNATE_FIXED_SHARE and k = SPELLING_PRIOR_COUNT. `hmm` has the rest of the model.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from corpora.i18n import gettext as _
from corpora.progress import Progress, ignore_progress, split_progress
from models.alignment import hmm
from models.alignment.counts import AlignmentCounts, fold_words
from models.alignment.data import SOURCE, SURE_LINK_THRESHOLD, TARGET, Link, SentencePair
from models.common.arrays import BoolArray, FloatArray, IntArray

# The exponent of the distortion weights in each EM iteration. It rises slowly, or their prior would outweigh the words.
DISTORTION_EXPONENTS = (0.0, 0.3, 0.6, 1.0, 1.0, 1.0)
# The same when the aligner starts from saved counts, which already have both words and jumps.
PRETRAINED_DISTORTION_EXPONENTS = (1.0, 1.0)
# Expected link counts below this are dropped, which keeps the count matrix sparse.
MIN_EXPECTED_COUNT = 0.01

# How many observations the prior from spelling is worth.
SPELLING_PRIOR_COUNT = 5.0
# The log odds that identical spelling gives a link, and the share of them that counts cannot override.
COGNATE_LOG_ODDS = 5.0
COGNATE_FIXED_SHARE = 0.2
# Shorter words are cognates only if they are identical.
MIN_COGNATE_LENGTH = 4
# Spelling similarity rises from 0 to 1 as the longest common subsequence's ratio crosses this range.
MIN_COGNATE_LCS_RATIO = 0.4
COGNATE_LCS_RATIO_RANGE = 0.4

# The null weight of a word that is unlinked as often as the average word.
BASE_NULL_WEIGHT = 0.12
# A floor on the average rate of unlinked words, and how many observations that average is worth for each stem.
MIN_AVERAGE_NULL_RATE = 0.3
NULL_RATE_PRIOR_COUNT = 3

# The exponent of the count-based emission weights when they are multiplied by embedding scores.
COUNT_EXPONENT_WITH_EMBEDDINGS = 0.5
# A word with no sure link takes a link that has this posterior in its own direction, as in "said" : "a déclaré".
ONE_WAY_LINK_THRESHOLD = 0.6
# The confidence of such a link is at least its posterior divided by this, which stays below SURE_LINK_THRESHOLD.
ONE_WAY_CONFIDENCE_DIVISOR = 3

# The word pairs in a batch, and the sentence pairs in one run of EM. Both bound the memory.
MAX_BATCH_WORD_PAIRS = 60_000
MAX_SHARD_SENTENCE_PAIRS = 20_000
# The relative durations of encoding the sentences and of EM.
PHASE_WEIGHTS = (9, 1)

# Returns, for each sentence pair, the log odds of each link: float32 (source words, target words).
type EmbeddingScorer = Callable[[Sequence[SentencePair], Progress], list[FloatArray]]


@dataclass
class AlignmentBatch:
    """Sentence pairs of similar length, as padded arrays. Stem id 0 is padding."""

    # The index of each row's pair in its shard.
    pair_indices: list[int]
    # By side: int32 (sentences, source words) and (sentences, target words).
    stem_ids: tuple[IntArray, IntArray]
    # These three are float32 (sentences, source words, target words).
    spelling_similarity: FloatArray
    embedding_scores: FloatArray | None
    # The batch's own contribution to `AlignmentCounts.link_counts`.
    expected_counts: FloatArray


class Aligner:
    """An online aligner: it adds every pair that it sees to `counts`, so each call improves the next.

    It starts from a copy of `counts`, if they are given.
    """

    def __init__(self, embedding_scorer: EmbeddingScorer | None = None, counts: AlignmentCounts | None = None) -> None:
        self.embedding_scorer = embedding_scorer
        self.counts = counts.copy() if counts else AlignmentCounts()
        self._exponents: Sequence[float] = DISTORTION_EXPONENTS
        # By side, SOURCE and TARGET.
        self._distortions = [hmm.build_initial_distortion(), hmm.build_initial_distortion()]
        if counts and counts.link_counts.nnz:
            self._exponents = PRETRAINED_DISTORTION_EXPONENTS
            self._distortions = [hmm.estimate_distortion(jump_counts) for jump_counts in counts.jump_counts]

    def partial_fit(self, pairs: Sequence[SentencePair], progress: Progress = ignore_progress) -> None:
        """Update the counts with `pairs`, without the cost of computing their embeddings."""
        self._fit_and_align(pairs, None, progress)

    def align(self, pairs: Sequence[SentencePair], progress: Progress = ignore_progress) -> list[list[Link]]:
        """Update the counts with `pairs`, and return the links of each. A pair with an empty side has none."""
        return self._fit_and_align(pairs, self.embedding_scorer, progress)

    def _fit_and_align(
        self, pairs: Sequence[SentencePair], embedding_scorer: EmbeddingScorer | None, progress: Progress
    ) -> list[list[Link]]:
        links: list[list[Link]] = [[] for _pair in pairs]
        non_empty_indices = [index for index, pair in enumerate(pairs) if all(pair)]
        shard_count = math.ceil(len(non_empty_indices) / MAX_SHARD_SENTENCE_PAIRS)
        for shard_index, shard_progress in enumerate(split_progress(progress, [1] * shard_count)):
            # Shards are interleaved, so that none is small or covers a narrow part of the input.
            indices = non_empty_indices[shard_index::shard_count]
            shard = [pairs[index] for index in indices]
            weights = PHASE_WEIGHTS if embedding_scorer else (0, 1)
            encoding_progress, em_progress = split_progress(shard_progress, weights)
            embedding_scores = embedding_scorer(shard, encoding_progress) if embedding_scorer else None
            batches = [self._build_batch(shard, group, embedding_scores) for group in _group_by_length(shard)]
            for batch, forward, backward in self._run_em(batches, em_progress):
                for row, link in _extract_links(forward, backward):
                    links[indices[batch.pair_indices[row]]].append(link)
        return links

    def _build_batch(
        self, pairs: Sequence[SentencePair], pair_indices: list[int], embedding_scores: list[FloatArray] | None
    ) -> AlignmentBatch:
        """Return the batch of the pairs at `pair_indices`, and add their new stems to the vocabularies."""
        row_count = len(pair_indices)
        source_width = max(len(pairs[index][SOURCE]) for index in pair_indices)
        target_width = max(len(pairs[index][TARGET]) for index in pair_indices)
        shape = (row_count, source_width, target_width)
        source_ids = np.zeros((row_count, source_width), np.int32)
        target_ids = np.zeros((row_count, target_width), np.int32)
        spelling_similarity = np.zeros(shape, np.float32)
        padded_scores = np.zeros(shape, np.float32) if embedding_scores else None
        for row, index in enumerate(pair_indices):
            source = fold_words(pairs[index][SOURCE])
            target = fold_words(pairs[index][TARGET])
            source_ids[row, : len(source)] = self.counts.encode_stems(source, SOURCE)
            target_ids[row, : len(target)] = self.counts.encode_stems(target, TARGET)
            spelling_similarity[row, : len(source), : len(target)] = _compute_spelling_similarity(source, target)
            if embedding_scores and padded_scores is not None:
                padded_scores[row, : len(source), : len(target)] = embedding_scores[index]
        expected_counts = np.zeros(shape, np.float32)
        return AlignmentBatch(
            pair_indices, (source_ids, target_ids), spelling_similarity, padded_scores, expected_counts
        )

    def _run_em(
        self, batches: list[AlignmentBatch], progress: Progress
    ) -> Iterator[tuple[AlignmentBatch, FloatArray, FloatArray]]:
        """Run EM on `batches`, on top of the earlier counts. Yield each with its two final posteriors."""
        stem_ids = [[batch.stem_ids[side].ravel() for batch in batches] for side in (SOURCE, TARGET)]
        self.counts.add_stems([np.concatenate(arrays) for arrays in stem_ids])
        earlier_link_counts = self.counts.link_counts
        iteration_count = len(self._exponents)
        for iteration, exponent in enumerate(self._exponents):
            link_totals = [self.counts.link_counts.sum(axis=1), self.counts.link_counts.sum(axis=0)]
            jump_counts = [counts.copy() for counts in self.counts.jump_counts]
            for batch_number, batch in enumerate(batches, 1):
                forward, backward = self._run_e_step(batch, link_totals, exponent, jump_counts)
                batch.expected_counts = forward * backward
                if iteration == 0:
                    # The untrained directions agree on little, so their product would be too small.
                    batch.expected_counts = np.sqrt(batch.expected_counts)
                batch.expected_counts[batch.expected_counts < MIN_EXPECTED_COUNT] = 0
                if iteration == iteration_count - 1:
                    yield batch, forward, backward
                progress(iteration * len(batches) + batch_number, iteration_count * len(batches), _("Aligning words"))
            self.counts.link_counts = earlier_link_counts + _sum_link_counts(batches, earlier_link_counts.shape)
            if exponent == 1:
                self._distortions = [hmm.estimate_distortion(counts) for counts in jump_counts]
        self.counts.jump_counts = jump_counts

    def _run_e_step(
        self,
        batch: AlignmentBatch,
        link_totals: list[FloatArray],
        distortion_exponent: float,
        jump_counts: list[FloatArray],
    ) -> list[FloatArray]:
        """Return each direction's link posteriors, float32 (sentences, source words, target words).

        `link_totals` has each side's expected links by stem. The expected jumps are added to `jump_counts` in place.
        """
        stem_ids = batch.stem_ids
        source_grid, target_grid = np.broadcast_arrays(stem_ids[SOURCE][:, :, None], stem_ids[TARGET][:, None, :])
        is_word_pair = (source_grid > 0) & (target_grid > 0)
        flat_counts: FloatArray = self.counts.link_counts[source_grid.ravel(), target_grid.ravel()]
        pair_counts = np.maximum(flat_counts.reshape(source_grid.shape) - batch.expected_counts, 0)
        spelling_prior = np.exp(COGNATE_LOG_ODDS * (1 - COGNATE_FIXED_SHARE) * batch.spelling_similarity)
        cognate_factor = np.exp(COGNATE_LOG_ODDS * COGNATE_FIXED_SHARE * batch.spelling_similarity)
        embedding_odds = None if batch.embedding_scores is None else np.exp(batch.embedding_scores)

        posteriors_by_side = []
        # The words of `side` are the observations, and the positions of `other_side` are the states.
        for side, other_side in ((SOURCE, TARGET), (TARGET, SOURCE)):
            word_axis = 1 + side
            state_axis = 1 + other_side
            frequencies: FloatArray = (
                self.counts.stem_counts[side][stem_ids[side]] / self.counts.stem_counts[side].sum()
            )
            frequencies = np.expand_dims(frequencies, state_axis)
            state_totals: FloatArray = np.expand_dims(link_totals[other_side][stem_ids[other_side]], word_axis)
            own_totals = batch.expected_counts.sum(word_axis, keepdims=True)
            state_totals = np.maximum(state_totals - own_totals, 0)
            smoothed_counts: FloatArray = pair_counts / frequencies + SPELLING_PRIOR_COUNT * spelling_prior
            emissions: FloatArray = cognate_factor * smoothed_counts / (state_totals + SPELLING_PRIOR_COUNT)
            if embedding_odds is not None:
                emissions = emissions**COUNT_EXPONENT_WITH_EMBEDDINGS * embedding_odds
            emissions = emissions * is_word_pair
            null_weights = self._compute_null_weights(side, stem_ids[side], link_totals[side])
            lengths = np.count_nonzero(stem_ids[other_side], axis=1)
            distortion = self._distortions[side] ** distortion_exponent
            hmm_axes = (word_axis, 0, state_axis)
            posteriors, batch_jump_counts = hmm.compute_posteriors(
                emissions.transpose(hmm_axes), null_weights.T, lengths, distortion
            )
            jump_counts[side] += batch_jump_counts
            batch_axes = [hmm_axes.index(axis) for axis in range(len(hmm_axes))]
            posteriors_by_side.append(posteriors.transpose(batch_axes))
        return posteriors_by_side

    def _compute_null_weights(self, side: int, stem_ids: IntArray, link_totals: FloatArray) -> FloatArray:
        """Return float32 (sentences, words). Stems that are often unlinked, such as articles, get higher weights."""
        stem_counts = self.counts.stem_counts[side]
        linked_share = cast(float, link_totals.sum() / stem_counts.sum())
        average_rate = max(1 - linked_share, MIN_AVERAGE_NULL_RATE)
        word_counts = stem_counts[stem_ids]
        null_counts = np.maximum(word_counts - link_totals[stem_ids], 0)
        rates = (null_counts + NULL_RATE_PRIOR_COUNT * average_rate) / (word_counts + NULL_RATE_PRIOR_COUNT)
        weights = BASE_NULL_WEIGHT * rates / average_rate
        return weights.astype(np.float32)


def _group_by_length(pairs: Sequence[SentencePair]) -> Iterator[list[int]]:
    """Yield the indices of `pairs`, shortest first, in groups of about MAX_BATCH_WORD_PAIRS word pairs."""
    lengths = [len(source) + len(target) for source, target in pairs]
    group: list[int] = []
    for index in sorted(range(len(pairs)), key=lengths.__getitem__):
        word_pair_count = (lengths[index] / 2) ** 2
        if group and (len(group) + 1) * word_pair_count > MAX_BATCH_WORD_PAIRS:
            yield group
            group = []
        group.append(index)
    yield group


def _compute_spelling_similarity(source: list[str], target: list[str]) -> FloatArray:
    """Return how much each two words resemble cognates, from 0 to 1: (source words, target words)."""
    lcs_ratios = cdist(source, target, scorer=LCSseq.normalized_similarity)
    is_source_long = [len(word) >= MIN_COGNATE_LENGTH for word in source]
    is_target_long = [len(word) >= MIN_COGNATE_LENGTH for word in target]
    are_both_long = np.logical_and.outer(is_source_long, is_target_long)
    similarity = np.clip((lcs_ratios - MIN_COGNATE_LCS_RATIO) / COGNATE_LCS_RATIO_RANGE, 0, 1)
    return np.where(are_both_long, similarity, lcs_ratios == 1)


def _sum_link_counts(batches: list[AlignmentBatch], shape: tuple[int, ...]) -> csr_array:
    """Return the expected counts of `batches`, summed by stem pair: (source stems, target stems)."""
    counts = []
    source_ids = []
    target_ids = []
    for batch in batches:
        rows, source_indices, target_indices = _find_coordinates(batch.expected_counts > 0)
        counts.append(batch.expected_counts[rows, source_indices, target_indices])
        source_ids.append(batch.stem_ids[SOURCE][rows, source_indices])
        target_ids.append(batch.stem_ids[TARGET][rows, target_indices])
    coordinates = (np.concatenate(source_ids), np.concatenate(target_ids))
    return csr_array((np.concatenate(counts), coordinates), shape=shape)


def _find_coordinates(mask: BoolArray) -> tuple[IntArray, ...]:
    """Return `np.nonzero(mask)`. Searching the flattened array is several times faster if `mask` is sparse."""
    flat_indices = np.flatnonzero(mask)
    return np.unravel_index(flat_indices, mask.shape)


def _extract_links(forward: FloatArray, backward: FloatArray) -> Iterator[tuple[int, Link]]:
    """Symmetrize the two directions' posteriors, (sentences, source words, target words). Yield (row, link)."""
    agreement: FloatArray = np.sqrt(forward * backward)
    is_sure: BoolArray = agreement >= SURE_LINK_THRESHOLD
    source_has_sure_link = is_sure.any(2, keepdims=True)
    target_has_sure_link = is_sure.any(1, keepdims=True)
    is_one_way = (forward > ONE_WAY_LINK_THRESHOLD) & ~source_has_sure_link
    is_one_way |= (backward > ONE_WAY_LINK_THRESHOLD) & ~target_has_sure_link
    best_posteriors = np.maximum(forward, backward)
    one_way_confidences = np.maximum(agreement, best_posteriors / ONE_WAY_CONFIDENCE_DIVISOR)
    confidences = np.where(is_sure, agreement, one_way_confidences)
    coordinates = _find_coordinates(is_sure | is_one_way)
    columns = [array.tolist() for array in (*coordinates, confidences[coordinates])]
    for row, source, target, confidence in zip(*columns, strict=True):
        yield row, Link(source, target, min(confidence, 1.0))
