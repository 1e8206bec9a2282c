"""Score senses by the neighbouring words, with one log-linear model for all words.

Each context feature has a weight for the candidate's synset, whichever word expresses it, and one for the synset's
lexname: its lexicographer file, such as `noun.food`. So the examples of one word also train its synonyms, and senses
that have no examples.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, ClassVar, Self

import numpy as np

from corpora.core.document import Token
from corpora.i18n import gettext as _
from models.common.arrays import FloatArray, IntArray
from models.common.embedding_cache import EmbeddingCache
from models.wsd.batching import TrainingData
from models.wsd.candidates import CandidateBatch
from models.wsd.inventory import NO_ROW, Inventory
from models.wsd.scorers.base import CandidateScores, ScoreName, hash_feature
from models.wsd.serialization import ArchiveKey

EPOCH_COUNT = 2
LEARNING_RATE = 0.07
# The factor on `LabelledBatch.log_priors` in training.
PRIOR_WEIGHT = 0.85
# In instances. Smaller batches keep the weights of frequent words stable, and larger ones are faster.
BATCH_SIZE = 128
# Most candidates have a smaller gradient than this, and are skipped.
MIN_GRADIENT = 0.02
# The weight table has at least 2**TABLE_SLACK_BITS slots for each training candidate, up to 2**MAX_TABLE_BITS in all.
TABLE_SLACK_BITS = 8
MAX_TABLE_BITS = 23

# The constants from here on define the features, which are hashed into the weights of saved models: never change them.
BIAS_FEATURE = ""
FORM_PREFIX = "form"
FORM_SUFFIX_LENGTH = 2
WINDOW_OFFSETS = (-2, -1, 1, 2)
# One for each token of the window.
LEMMA_PREFIXES = ("-2", "-1", "+1", "+2")
TAG_PREFIXES = ("tag-2", "tag-1", "tag+1", "tag+2")
# One for each two consecutive tokens of the window. Tags have none for the first two.
LEMMA_PAIR_PREFIXES = ("left", "both", "right")
TAG_PAIR_PREFIXES = ("tags", "tags+")
# The nearest noun and verb on each side approximate the subject, object and governor. For each of the four:
# the prefix of its lemma, the prefix of its tag and lexname, the direction of the search, and the tags that match.
NEAREST_TOKEN_FEATURES = (
    ("noun-1", "kind of noun-1", -1, ("NOUN", "PROPN", "PRON")),
    ("verb-1", "kind of verb-1", -1, ("VERB",)),
    ("noun1", "kind of noun1", 1, ("NOUN", "PROPN", "PRON")),
    ("verb1", "kind of verb1", 1, ("VERB",)),
)
MAX_SEARCH_DISTANCE = 6
COARSE_TAGS = {"PROPN": "NOUN", "AUX": "VERB", "PART": "ADP", "SCONJ": "ADP"}
# Stands for a position outside the sentence.
PADDING_TOKEN = Token(0, "", lemma="#", upos="#")
# Odd multipliers for multiplicative hashing.
SYNSET_MULTIPLIER = np.uint32(0x85EBCA6B)
SLOT_MULTIPLIER = np.uint32(0x9E3779B1)


@dataclass
class LocalContextScorer:
    """A candidate's score is the sum of the weights of its (feature, synset) and (feature, lexname) pairs."""

    ARCHIVE_PREFIX: ClassVar[str] = "Neighbours"
    SCORE_NAMES: ClassVar[tuple[ScoreName, ...]] = (ScoreName.LOCAL_CONTEXT,)
    TRAINING_SECONDS: ClassVar[float] = 10

    # A float16 table whose length is a power of two, indexed by the hash of a pair. Collisions are ignored.
    weights: Annotated[FloatArray, ArchiveKey("weights")]
    # (synset_count,) in uint32.
    lexname_hashes: Annotated[IntArray, ArchiveKey("lexnames")]

    @classmethod
    def fit(cls, data: TrainingData) -> Self:
        """Train by AdaGrad on the corpus and on WordNet's examples."""
        data = replace(data, batches=data.batches + data.wordnet_batches)
        candidate_count = sum(len(batch.label_weights) for batch in data.batches)
        table_bits = min(candidate_count.bit_length() + TABLE_SLACK_BITS, MAX_TABLE_BITS)
        weights = np.zeros(1 << table_bits, np.float32)
        lexname_hashes = np.array([hash_feature(synset.lexname) for synset in data.lexicons.synsets], np.uint32)
        scorer = cls(weights, lexname_hashes)
        hashes_by_batch = [
            scorer._hash_features(batch.candidates, data.inventory)
            for batch in data.iter_batches(_("Learning from neighbouring words"))
        ]
        feature_hashes = np.concatenate(hashes_by_batch or [np.empty(0, np.uint32)])

        accumulator = np.ones_like(weights)
        for mini_batch in data.iter_mini_batches(BATCH_SIZE, EPOCH_COUNT):
            instance_indices = mini_batch.instance_indices[mini_batch.segment_ids]
            slots = scorer._compute_slots(feature_hashes[instance_indices], mini_batch.synset_indices)
            scores = weights[slots].sum(axis=1) + PRIOR_WEIGHT * mini_batch.log_priors
            score_gradient = mini_batch.compute_score_gradient(scores)
            is_updated = abs(score_gradient) > MIN_GRADIENT
            gradient = score_gradient[is_updated].repeat(slots.shape[1])
            updated_slots = slots[is_updated].ravel()
            # A slot can occur several times, which `np.add.at` counts and `+=` would not.
            np.add.at(accumulator, updated_slots, gradient * gradient)
            squared_norms = accumulator[updated_slots]
            steps = LEARNING_RATE * gradient / np.sqrt(squared_norms)
            np.add.at(weights, updated_slots, steps)
        return cls(weights.astype(np.float16), lexname_hashes)

    def score_candidates(
        self, candidates: CandidateBatch, inventory: Inventory, cache: EmbeddingCache | None
    ) -> CandidateScores:
        feature_hashes = self._hash_features(candidates, inventory)
        slots = self._compute_slots(feature_hashes[candidates.segment_ids], candidates.synset_indices)
        return {ScoreName.LOCAL_CONTEXT: self.weights[slots].sum(axis=1, dtype=np.float32)}

    def _compute_slots(self, feature_hashes: IntArray, synset_indices: IntArray) -> IntArray:
        """Return (candidate_count, 2 * feature_count): the indices in `weights` of each candidate's pairs.

        `feature_hashes` is (candidate_count, feature_count) in uint32, and `synset_indices` is (candidate_count,).
        """
        synset_hashes = synset_indices.astype(np.uint32) * SYNSET_MULTIPLIER
        lexname_hashes = self.lexname_hashes[synset_indices]
        label_hashes = np.stack([synset_hashes, lexname_hashes], axis=1)
        pair_hashes = (feature_hashes[:, :, None] ^ label_hashes[:, None, :]) * SLOT_MULTIPLIER
        # The high bits of a multiplicative hash are the well-mixed ones.
        table_bits = len(self.weights).bit_length() - 1
        slots = pair_hashes >> (32 - table_bits)
        return slots.reshape(len(synset_indices), -1).astype(np.intp)

    def _hash_features(self, candidates: CandidateBatch, inventory: Inventory) -> IntArray:
        """Return (instance_count, feature_count) in uint32."""
        instances = candidates.instances
        lexnames_by_sentence = {
            index: self._get_lexname_hashes(candidates.token_rows[index], inventory)
            for index in {instance.sentence_index for instance in instances}
        }
        hashes = []
        for instance in instances:
            tokens = candidates.chunk.get_sentence(instance).tokens
            features = _extract_features(tokens, instance.head_index, lexnames_by_sentence[instance.sentence_index])
            hashes.append(list(map(hash_feature, features)))
        return np.array(hashes, np.uint32)

    def _get_lexname_hashes(self, token_rows: list[int], inventory: Inventory) -> list[int]:
        """Return the lexname hash of each token's most probable sense, or 0 for a token that has none."""
        rows = np.array(token_rows, np.intp)
        is_known = rows != NO_ROW
        known_rows = rows[is_known]
        first_candidates = inventory.offsets[known_rows]
        synset_indices = inventory.synset_indices[first_candidates]
        hashes = np.zeros(len(rows), np.uint32)
        hashes[is_known] = self.lexname_hashes[synset_indices]
        return hashes.tolist()


def _extract_features(tokens: list[Token], head_index: int, lexname_hashes: list[int]) -> list[str]:
    """Return the feature strings of the token at `head_index`. `lexname_hashes` has one item for each of `tokens`."""
    head = tokens[head_index]
    form = head.form.lower()
    is_capitalized = head_index > 0 and head.form[0].isupper()
    features = [BIAS_FEATURE, f"{FORM_PREFIX} {form[-FORM_SUFFIX_LENGTH:]} {form == head.lemma} {is_capitalized}"]

    indices = [head_index + offset for offset in WINDOW_OFFSETS]
    window = [tokens[index] if 0 <= index < len(tokens) else PADDING_TOKEN for index in indices]
    lemmas = [token.lemma.lower() for token in window]
    tags = [COARSE_TAGS.get(token.upos, token.upos) for token in window]
    features += map(" ".join, zip(LEMMA_PREFIXES, lemmas, strict=True))
    features += [" ".join((prefix, *pair)) for prefix, pair in zip(LEMMA_PAIR_PREFIXES, pairwise(lemmas), strict=True)]
    features += map(" ".join, zip(TAG_PREFIXES, tags, strict=True))
    features += [" ".join((prefix, *pair)) for prefix, pair in zip(TAG_PAIR_PREFIXES, pairwise(tags[1:]), strict=True)]

    for lemma_prefix, lexname_prefix, direction, matching_tags in NEAREST_TOKEN_FEATURES:
        index = _find_nearest_token(tokens, head_index, direction, matching_tags)
        if index is None:
            features.append(f"{lemma_prefix} ")
            features.append(f"{lexname_prefix} ")
        else:
            features.append(f"{lemma_prefix} {tokens[index].lemma}")
            features.append(f"{lexname_prefix} {tokens[index].upos} {lexname_hashes[index]}")
    return features


def _find_nearest_token(tokens: list[Token], head_index: int, direction: int, tags: tuple[str, ...]) -> int | None:
    """Return the index of the nearest token with one of `tags`, in `direction` (-1 or 1), before any punctuation."""
    for distance in range(1, MAX_SEARCH_DISTANCE + 1):
        index = head_index + direction * distance
        if not 0 <= index < len(tokens) or tokens[index].upos == "PUNCT":
            return None
        if tokens[index].upos in tags:
            return index
    return None
