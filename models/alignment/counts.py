"""What the aligner has learned: how often stems occur and are linked, and how far links jump."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from corpora.core.normalization import fold_case_and_accents
from models.alignment import hmm
from models.alignment.data import SOURCE, TARGET, Link, SentencePair
from models.common.arrays import FloatArray, IntArray
from models.common.serialization import ModelData

# Words that share a prefix of this length are counted as one stem.
STEM_LENGTH = 5
# How many observed jumps the initial distortion weights are worth.
DISTORTION_PRIOR_COUNT = 100
# The count of a certain link. It is above 1 because EM also counts the unlikely links, which a sentence does not store.
KNOWN_LINK_COUNT = 1.1


def fold_words(words: Sequence[str]) -> list[str]:
    """Fold case and accents. A lone combining mark stays as it is, since the empty stem is padding."""
    return [fold_case_and_accents(word) or word for word in words]


class AlignmentCounts:
    """Attributes that are lists have an item for each side, SOURCE and TARGET. Stem id 0 is padding."""

    def __init__(self) -> None:
        self.vocabularies: list[dict[str, int]] = [{"": 0}, {"": 0}]
        # float32 (stems,)
        self.stem_counts: list[FloatArray] = [np.ones(1, np.float32), np.ones(1, np.float32)]
        # The expected number of links, (source stems, target stems).
        self.link_counts = csr_array((1, 1), dtype=np.float32)
        self.jump_counts = [hmm.build_initial_distortion() * DISTORTION_PRIOR_COUNT for _side in (SOURCE, TARGET)]

    def encode_stems(self, folded_words: list[str], side: int) -> list[int]:
        """Return the stem id of each of `folded_words`, adding new stems to the vocabulary of `side`."""
        vocabulary = self.vocabularies[side]
        return [vocabulary.setdefault(word[:STEM_LENGTH], len(vocabulary)) for word in folded_words]

    def add_stems(self, stem_ids: Sequence[IntArray]) -> None:
        """Count each side's one-dimensional `stem_ids`, and resize `link_counts` to the vocabularies."""
        for side, vocabulary in enumerate(self.vocabularies):
            word_ids = stem_ids[side][stem_ids[side] > 0]
            new_counts = np.bincount(word_ids, minlength=len(vocabulary))
            counts = new_counts.astype(np.float32)
            counts[: len(self.stem_counts[side])] += self.stem_counts[side]
            self.stem_counts[side] = counts
        self.link_counts.resize(tuple(map(len, self.vocabularies)))

    def add_links(self, pairs: Sequence[SentencePair], alignments: Sequence[Sequence[Link]]) -> None:
        """Count `pairs`, whose links are known. Each link is weighted by its confidence."""
        word_ids: list[list[int]] = [[], []]
        linked_ids: list[list[int]] = [[], []]
        jumps: list[list[int]] = [[], []]
        for pair, links in zip(pairs, alignments, strict=True):
            for side, other_side in ((SOURCE, TARGET), (TARGET, SOURCE)):
                stem_ids = self.encode_stems(fold_words(pair[side]), side)
                word_ids[side] += stem_ids
                linked_ids[side] += [stem_ids[int(link[side])] for link in links]
                states = {link[side]: int(link[other_side]) for link in links}
                jumps[side] += [states[after] - states[before] for before, after in pairwise(sorted(states))]
        self.add_stems([np.array(ids, np.int32) for ids in word_ids])
        weights = np.array([link.confidence for links in alignments for link in links], np.float32)
        coordinates = tuple(np.array(ids, np.int32) for ids in linked_ids)
        self.link_counts += csr_array((KNOWN_LINK_COUNT * weights, coordinates), shape=self.link_counts.shape)
        for side in (SOURCE, TARGET):
            jump_indices = hmm.get_jump_indices(np.array(jumps[side], np.int32))
            self.jump_counts[side] += np.bincount(jump_indices, minlength=len(self.jump_counts[side]))

    def remove_rare_links(self) -> None:
        """Drop the links that were seen only once, so that aligning that sentence again does not just repeat them."""
        rare_counts = self.link_counts.copy()
        rare_counts.data[rare_counts.data > KNOWN_LINK_COUNT] = 0
        self.link_counts -= rare_counts
        self.link_counts.eliminate_zeros()
        for side, other_side in ((SOURCE, TARGET), (TARGET, SOURCE)):
            # Those words would otherwise count as unlinked.
            remaining_counts = self.stem_counts[side] - rare_counts.sum(axis=other_side)
            self.stem_counts[side] = np.maximum(remaining_counts, 0, dtype=np.float32)

    def copy(self) -> AlignmentCounts:
        return AlignmentCounts.from_data(self.to_data())

    def to_data(self) -> ModelData:
        arrays = {
            "source_stem_counts": self.stem_counts[SOURCE],
            "target_stem_counts": self.stem_counts[TARGET],
            "link_counts": self.link_counts.data,
            "link_targets": self.link_counts.indices,
            "link_offsets": self.link_counts.indptr,
            "jump_counts": np.array(self.jump_counts),
        }
        return ModelData({"stems": [list(vocabulary) for vocabulary in self.vocabularies]}, arrays)

    @classmethod
    def from_data(cls, data: ModelData) -> AlignmentCounts:
        """Return counts that share no array with `data`."""
        arrays = data.arrays
        counts = cls()
        counts.vocabularies = [{stem: index for index, stem in enumerate(stems)} for stems in data.values["stems"]]
        counts.stem_counts = [arrays["source_stem_counts"].copy(), arrays["target_stem_counts"].copy()]
        shape = tuple(map(len, counts.vocabularies))
        matrix = (arrays["link_counts"], arrays["link_targets"], arrays["link_offsets"])
        counts.link_counts = csr_array(matrix, shape=shape, copy=True)
        # An uploaded archive may hold any indices, and SciPy does not check them on each access.
        counts.link_counts.check_format(full_check=True)
        counts.jump_counts = list(arrays["jump_counts"].copy())
        return counts
