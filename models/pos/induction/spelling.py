"""Spelling evidence for word list induction: a search for similar words, and a trainable edit distance."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from corpora.core.normalization import fold_case_and_accents
from models.common.arrays import FloatArray, IntArray
from models.pos.features import compute_skeletons

# The number of similar words that are found for each form.
SIMILAR_WORD_COUNT = 12
# In that search, one edit costs as much as this difference between the logarithms of two words' counts.
LOG_COUNT_PER_EDIT = 3
# Forms that are compared with the vocabulary at a time, which bounds memory.
SEARCH_BATCH_SIZE = 250
# Only the end of a longer word is compared.
MAX_WORD_LENGTH = 20
# The rarer characters share one id, which bounds the size of the edit tables.
MAX_ALPHABET_SIZE = 200

# The initial probabilities that a character is copied, deleted, or replaced: by one that differs only in its accent,
# by one with the same consonant skeleton, or by any other.
COPY_PROBABILITY = 0.65
DELETION_PROBABILITY = 0.07
ACCENT_PROBABILITY = 0.1
SKELETON_PROBABILITY = 0.15
SUBSTITUTION_PROBABILITY = 0.03
INSERTION_PROBABILITY = 0.05
# The weight of those probabilities against the counts of each character's edits.
PRIOR_COUNT = 20
# Added to each count of a character pair.
BIGRAM_SMOOTHING = 0.1

# The id of the empty string, in an insertion or a deletion.
_EMPTY = 0


def find_similar_words(forms: Sequence[str], words: Sequence[str], word_counts: FloatArray) -> IntArray:
    """Return (form_count, up to SIMILAR_WORD_COUNT): the indices of the `words` that are most like each form.

    The distance is that of the spellings plus that of their consonant skeletons, with a penalty for rare words.
    """
    folded_forms = [fold_case_and_accents(form[-MAX_WORD_LENGTH:]) for form in forms]
    folded_words = [fold_case_and_accents(word[-MAX_WORD_LENGTH:]) for word in words]
    form_skeletons = compute_skeletons(folded_forms)
    word_skeletons = compute_skeletons(folded_words)
    penalties = np.log(word_counts.max() / word_counts) / LOG_COUNT_PER_EDIT
    # A key has the distance in its high bits and the word's index in its low bits, so that ties are deterministic.
    index_bit_count = len(words).bit_length()
    edit_key = 4 << index_bit_count
    base_keys = (np.rint(4 * penalties).astype(np.int32) << index_bit_count) + np.arange(len(words), dtype=np.int32)
    result_count = min(SIMILAR_WORD_COUNT, len(words))

    batches = []
    for start in range(0, len(forms), SEARCH_BATCH_SIZE):
        rows = slice(start, start + SEARCH_BATCH_SIZE)
        distances = cdist(folded_forms[rows], folded_words, scorer=Levenshtein.distance, dtype=np.uint8)
        distances += cdist(form_skeletons[rows], word_skeletons, scorer=Levenshtein.distance, dtype=np.uint8)
        keys = np.multiply(distances, edit_key, dtype=np.int32)
        keys += base_keys
        keys.partition(result_count - 1, axis=1)
        batches.append(keys[:, :result_count] % (1 << index_bit_count))
    return np.vstack(batches)


def compute_string_probabilities(forms: Sequence[str]) -> FloatArray:
    """Return the probability of each of `forms` under a character bigram model of them all."""
    bigram_lists = [list(pairwise(f"\n{form[-MAX_WORD_LENGTH:]}\n")) for form in forms]
    bigram_counts = Counter(bigram for bigrams in bigram_lists for bigram in bigrams)
    first_counts = Counter(first for bigrams in bigram_lists for first, _second in bigrams)
    total_smoothing = BIGRAM_SMOOTHING * len(first_counts)
    log_probabilities = {
        bigram: float(np.log((count + BIGRAM_SMOOTHING) / (first_counts[bigram[0]] + total_smoothing)))
        for bigram, count in bigram_counts.items()
    }
    return np.exp([sum(map(log_probabilities.__getitem__, bigrams)) for bigrams in bigram_lists])


class EditModel:
    """P(form | word), summed over the edit sequences that turn a related language's word into the form.

    It scores the pairs (`words[word_ids[i]]`, `forms[form_ids[i]]`). Edits at the end of a word have probabilities of
    their own, since dialects drop and change endings most.
    """

    def __init__(self, words: Sequence[str], forms: Sequence[str], word_ids: IntArray, form_ids: IntArray) -> None:
        character_counts = Counter("".join([*words, *forms])).most_common(MAX_ALPHABET_SIZE)
        self._character_ids = {character: index for index, (character, _count) in enumerate(character_counts, 1)}
        self._prior = _build_prior(dict(character_counts))
        # (2, character_count, character_count): P(target character | source character), inside a word and at its end.
        self._probabilities = np.stack([self._prior, self._prior])

        word_characters, word_lengths = self._encode_strings(words)
        form_characters, form_lengths = self._encode_strings(forms)
        self._pair_count = len(word_ids)
        # Pairs with the same two lengths are scored together, as arrays of (length, pair_count).
        self._groups = []
        keys = word_lengths[word_ids] * (MAX_WORD_LENGTH + 1) + form_lengths[form_ids]
        for key in np.unique(keys).tolist():
            word_length, form_length = divmod(key, MAX_WORD_LENGTH + 1)
            indices = np.flatnonzero(keys == key)
            sources = word_characters[word_ids[indices], :word_length].T
            targets = form_characters[form_ids[indices], :form_length].T
            self._groups.append((indices, sources.copy(), targets.copy()))

    def _encode_string(self, string: str) -> list[int]:
        rarest_id = len(self._character_ids)
        return [self._character_ids.get(character, rarest_id) for character in string[-MAX_WORD_LENGTH:]]

    def _encode_strings(self, strings: Sequence[str]) -> tuple[IntArray, IntArray]:
        """Return the character ids, padded to (string_count, MAX_WORD_LENGTH), and the lengths."""
        id_lists = [self._encode_string(string) for string in strings]
        padded = [ids + [_EMPTY] * (MAX_WORD_LENGTH - len(ids)) for ids in id_lists]
        return np.array(padded), np.array([len(ids) for ids in id_lists])

    def score_pairs(self) -> FloatArray:
        """Return (pair_count,): P(form | word)."""
        scores = np.zeros(self._pair_count)
        for indices, sources, targets in self._groups:
            scores[indices] = self._run_forward(sources, targets)
        return scores

    def _run_forward(self, sources: IntArray, targets: IntArray) -> FloatArray:
        """Fill the table of edit distance a row at a time, with sums of probabilities in place of minimum costs."""
        inner_table, final_table = self._probabilities
        insertions = inner_table[_EMPTY, targets]
        insertions[-1] = final_table[_EMPTY, targets[-1]]
        row = np.ones((len(targets) + 1, targets.shape[1]))
        row[1:] = insertions.cumprod(axis=0)
        for position, source in enumerate(sources, 1):
            table = final_table if position == len(sources) else inner_table
            substituted = row[:-1] * table[source, targets]
            row *= table[source, _EMPTY]
            row[1:] += substituted
            for index, insertion in enumerate(insertions):
                row[index + 1] += row[index] * insertion
        return row[-1] * inner_table[_EMPTY, _EMPTY] ** len(sources)

    def fit(self, weighted_pairs: Iterable[tuple[str, str, float]]) -> None:
        """Estimate the edit probabilities from the Levenshtein alignments of (word, form, weight) triples."""
        counts: dict[tuple[int, int, int], float] = defaultdict(float)
        for word, form, weight in weighted_pairs:
            source = self._encode_string(word)
            target = self._encode_string(form)
            for _operation, start, end, target_start, target_end in Levenshtein.opcodes(source, target).as_list():
                for index, target_index in zip_longest(range(start, end), range(target_start, target_end)):
                    is_final = target_index == len(target) - 1 if index is None else index == len(source) - 1
                    source_id = _EMPTY if index is None else source[index]
                    target_id = _EMPTY if target_index is None else target[target_index]
                    counts[int(is_final), source_id, target_id] += weight
            # Each position at which nothing more is inserted.
            counts[0, _EMPTY, _EMPTY] += weight * len(source)
            counts[1, _EMPTY, _EMPTY] += weight
        table = PRIOR_COUNT * np.stack([self._prior, self._prior])
        for key, count in counts.items():
            table[key] += count
        self._probabilities = table / table.sum(axis=2, keepdims=True)


def _build_prior(character_counts: dict[str, int]) -> FloatArray:
    """Return the initial P(target character | source character). Row and column 0 are the empty string."""
    frequencies = np.array(list(character_counts.values())) / sum(character_counts.values())
    folded_characters = [fold_case_and_accents(character) for character in character_counts]

    def spread_within_classes(classes: list[str]) -> FloatArray:
        weights = np.equal.outer(classes, classes) * frequencies
        return weights / weights.sum(axis=1, keepdims=True)

    prior = np.empty((len(frequencies) + 1, len(frequencies) + 1))
    prior[1:, 1:] = COPY_PROBABILITY * np.eye(len(frequencies)) + SUBSTITUTION_PROBABILITY * frequencies
    prior[1:, 1:] += ACCENT_PROBABILITY * spread_within_classes(folded_characters)
    prior[1:, 1:] += SKELETON_PROBABILITY * spread_within_classes(compute_skeletons(folded_characters))
    prior[1:, _EMPTY] = DELETION_PROBABILITY
    prior[_EMPTY, 1:] = INSERTION_PROBABILITY * frequencies
    prior[_EMPTY, _EMPTY] = 1 - INSERTION_PROBABILITY
    return prior
