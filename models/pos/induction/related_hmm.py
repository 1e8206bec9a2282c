"""A hidden Markov model (HMM) of the related languages' gold.

State i < len(UPOS) is the tag UPOS[i]. Each later state is one frequent word with one tag, so that context can tell
`der` from `die`. An entry is a word with a state.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import Struct

from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import UPOS
from models.common.arrays import BoolArray, FloatArray, IntArray
from models.common.feature_hashing import TokenIndex
from models.pos.data import Example
from models.pos.transposition import lowercase_form

# The number of (word, tag) pairs that have a state of their own. Time grows with its square.
WORD_STATE_COUNT = 200
# Pseudo-counts of each state's transitions, which are spread like those between the tags.
TRANSITION_SMOOTHING = 20
# Added to every count of a tag pair, a state or a case.
COUNT_SMOOTHING = 0.5
# The lowest probability of a capital, or of none, in any state. Writers differ in what they capitalize.
MIN_CASE_PROBABILITY = 0.01
# A tag's probability of emitting an unknown word is its share of words that occur once, clipped to this range.
UNKNOWN_PROBABILITY_RANGE = (0.001, 0.9)
# The tags of an unknown word are estimated from suffixes up to this length. Each has pseudo-counts from the last.
MAX_SUFFIX_LENGTH = 3
SUFFIX_SMOOTHING = 5

# The columns of `RelatedHmm.case_probabilities`. Punctuation and a sentence's first word have no informative case.
NO_CASE, LOWER_CASE, UPPER_CASE = range(3)


class RelatedHmm(Struct, dict=True):
    """The parameters of the HMM. The field names are stored in archives."""

    # In lower case, the most frequent first.
    words: list[str]
    # Each is (entry_count,): the index in `words`, the state, and the number of occurrences.
    entry_words: IntArray
    entry_states: IntArray
    entry_counts: IntArray
    # (state_count,): the index in UPOS.
    state_tags: IntArray
    # (state_count + 1, state_count + 1): P(next state | state). The last row and column are the sentence boundary.
    transitions: FloatArray
    # (state_count, 3): P(case | state).
    case_probabilities: FloatArray

    @cached_property
    def word_indices(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def word_counts(self) -> FloatArray:
        return np.bincount(self.entry_words, self.entry_counts).astype(float)

    @cached_property
    def _state_counts(self) -> FloatArray:
        return np.bincount(self.entry_states, self.entry_counts, len(self.state_tags)) + COUNT_SMOOTHING

    @cached_property
    def unknown_probabilities(self) -> FloatArray:
        """(state_count,): the probability that a state emits a word that is not in `words`."""
        singleton_counts = np.bincount(self.entry_states, self.entry_counts == 1, len(self.state_tags))
        probabilities = np.clip(singleton_counts / self._state_counts, *UNKNOWN_PROBABILITY_RANGE)
        probabilities[len(UPOS) :] = 0
        return probabilities

    @cached_property
    def entry_probabilities(self) -> FloatArray:
        """(entry_count,): P(word | state)."""
        scales = (1 - self.unknown_probabilities) / self._state_counts
        return self.entry_counts * scales[self.entry_states]

    def compute_suffix_ratios(self, forms: Sequence[str]) -> FloatArray:
        """Return (form_count, len(UPOS)): P(tag | the form's ending) / P(tag), over word types."""
        suffix_ids: dict[str, int] = {}
        suffix_lists = map(_list_suffixes, chain(self.words, forms))
        ids = np.array([[suffix_ids.setdefault(key, len(suffix_ids)) for key in keys] for keys in suffix_lists])
        entry_tags = self.state_tags[self.entry_states]
        counts = np.zeros((len(suffix_ids), len(UPOS)))
        np.add.at(counts, (ids[self.entry_words], entry_tags[:, None]), 1)

        priors = np.bincount(entry_tags, minlength=len(UPOS)) + COUNT_SMOOTHING
        priors /= priors.sum()
        probabilities = priors
        for form_suffix_ids in ids[len(self.words) :].T:
            smoothed_counts = counts[form_suffix_ids] + SUFFIX_SMOOTHING * probabilities
            probabilities = smoothed_counts / smoothed_counts.sum(axis=1, keepdims=True)
        return probabilities / priors


def has_letter(form: str) -> bool:
    return any(map(str.isalpha, form))


def _list_suffixes(word: str) -> list[str]:
    """Return the class of `word` (letters, number or punctuation), alone and then with ever longer suffixes."""
    lengths = range(MAX_SUFFIX_LENGTH + 1)
    if any(map(str.isdigit, word)):
        return [f"number {length}" for length in lengths]
    if not has_letter(word):
        return [f"punctuation {length}" for length in lengths]
    reversed_word = fold_case_and_accents(word)[::-1]
    return [f"{length}{reversed_word[:length]}" for length in lengths]


def find_cases(tokens: TokenIndex) -> IntArray:
    """Return (token_count,): `NO_CASE`, `LOWER_CASE` or `UPPER_CASE`."""
    is_word = np.array([has_letter(form) for form in tokens.types])
    type_cases = np.array([UPPER_CASE if form[:1].isupper() else LOWER_CASE for form in tokens.types])
    type_cases[~is_word] = NO_CASE
    cases = type_cases[tokens.type_ids]
    cases[tokens.sentence_starts] = NO_CASE
    return cases


def fit_related_hmm(examples: Sequence[Example]) -> RelatedHmm:
    """Count the tokens of `examples` that have a UPOS tag. There must be at least one."""
    tag_indices = {tag: index for index, tag in enumerate(UPOS)}
    tokens = TokenIndex([example.forms for example in examples])
    lowercase_types = [lowercase_form(form) for form in tokens.types]
    tags = [tag_indices.get(tag, -1) for example in examples for tag in example.tags]
    keys = [(lowercase_types[type_id], tag) for type_id, tag in zip(tokens.type_ids.tolist(), tags, strict=True)]
    entries = Counter(key for key in keys if key[1] >= 0).most_common()

    word_states = {key: state for state, (key, _count) in enumerate(entries[:WORD_STATE_COUNT], len(UPOS))}
    state_tags = np.array([*range(len(UPOS)), *(tag for _word, tag in word_states)], np.int32)
    states = np.array([word_states.get(key, key[1]) for key in keys])
    word_counts: Counter[str] = Counter()
    for (word, _tag), count in entries:
        word_counts[word] += count
    word_indices = {word: index for index, (word, _count) in enumerate(word_counts.most_common())}
    return RelatedHmm(
        words=list(word_indices),
        entry_words=np.array([word_indices[word] for (word, _tag), _count in entries], np.int32),
        entry_states=np.array([word_states.get(key, key[1]) for key, _count in entries], np.int32),
        entry_counts=np.array([count for _key, count in entries], np.int32),
        state_tags=state_tags,
        transitions=_estimate_transitions(tokens, states, state_tags),
        case_probabilities=_estimate_cases(find_cases(tokens), states, len(state_tags)),
    )


def _estimate_transitions(tokens: TokenIndex, states: IntArray, state_tags: IntArray) -> FloatArray:
    """Return `RelatedHmm.transitions`. `states` is (token_count,), with -1 for an untagged token."""
    boundary = len(state_tags)
    sequence = np.insert(states, [*tokens.sentence_starts, len(states)], boundary)
    is_tagged_pair: BoolArray = (sequence[:-1] >= 0) & (sequence[1:] >= 0)
    counts = np.zeros((boundary + 1, boundary + 1))
    np.add.at(counts, (sequence[:-1][is_tagged_pair], sequence[1:][is_tagged_pair]), 1)

    # The backoff is P(next tag | tag) * P(next state | next tag).
    tags = np.array([*state_tags, len(UPOS)])
    membership = np.eye(len(UPOS) + 1)[tags]
    tag_counts = membership.T @ counts @ membership + COUNT_SMOOTHING
    tag_transitions = tag_counts / tag_counts.sum(axis=1, keepdims=True)
    state_counts = counts.sum(axis=0) + COUNT_SMOOTHING
    state_shares = state_counts / (state_counts @ membership)[tags]
    smoothed_counts = counts + TRANSITION_SMOOTHING * tag_transitions[tags][:, tags] * state_shares
    transitions = smoothed_counts / smoothed_counts.sum(axis=1, keepdims=True)
    return transitions.astype(np.float32)


def _estimate_cases(cases: IntArray, states: IntArray, state_count: int) -> FloatArray:
    """Return `RelatedHmm.case_probabilities` from the `cases` and `states` of the tokens."""
    counts = np.full((state_count, 3), COUNT_SMOOTHING, np.float32)
    np.add.at(counts, (states[states >= 0], cases[states >= 0]), 1)
    counts[:, NO_CASE] = 0
    probabilities = np.maximum(counts / counts.sum(axis=1, keepdims=True), MIN_CASE_PROBABILITY)
    probabilities[:, NO_CASE] = 1
    return probabilities
