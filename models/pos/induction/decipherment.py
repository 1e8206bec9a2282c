"""Decipher a text as a respelling of the related languages, by expectation maximization (EM).

The related languages' HMM emits a word, and a noisy channel respells it as the observed form:

    P(form | state) = sum over words of P(word | state) * P(form | word) + P(the form, as an unknown word | state)

P(form | word) starts as the edit model's probability. Each iteration adds the expected counts of the pair, so the
contexts of all of a form's occurrences decide together, and frequent forms compete for frequent words.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from corpora.core.tagsets import UPOS
from models.common.arrays import BoolArray, FloatArray, IntArray
from models.common.crf import compute_marginals
from models.common.feature_hashing import TokenIndex
from models.pos.data import Words, sample_unlabelled
from models.pos.induction.candidates import Candidate, Candidates
from models.pos.induction.related_hmm import RelatedHmm, find_cases, has_letter
from models.pos.induction.spelling import EditModel, compute_string_probabilities, find_similar_words
from models.pos.transposition import WordList, lowercase_form

# Limits that keep an induction to a few seconds: on the text, and on the related languages' words that are searched.
MAX_TOKEN_COUNT = 50_000
MAX_SEARCHED_WORD_COUNT = 15_000
# This many of the most frequent forms are also compared with every word that has a state of its own.
FREQUENT_FORM_COUNT = 200
# The possible equivalents of a punctuation mark that the related languages lack, and the probability of each.
COMMON_PUNCTUATION = '.,"()-:'
PUNCTUATION_PROBABILITY = 0.02

# Each round fits the edit model again, and then runs this many iterations.
ITERATION_COUNTS = (2, 2, 1)
# The edit model learns from the pairs that have at least this probability.
MIN_TRAINING_PROBABILITY = 0.3
# The weight of the edit model against a word's expected counts.
EDIT_MODEL_COUNT = 20
# EM forgets the spelling of a frequent form. So a pair is penalized by these powers of two ratios: its edit probability
# to that of the form's most similar word, and to the form's probability as a random string.
SIMILAR_WORD_EXPONENT = 0.1
RANDOM_STRING_EXPONENT = 0.15
# The factor on log transition probabilities. Below 1, it allows for differences of syntax and genre.
TRANSITION_WEIGHT = 0.85
# A word may be far more frequent in the text than in the related languages. So in a tag's state, the text's own
# relative frequency of a pair has this interpolation weight. Without it, `Herr` would be deciphered as `der`.
TEXT_WEIGHT = 0.6
# Added to the denominator of that frequency, which a short text cannot estimate.
STATE_COUNT_SMOOTHING = 100
# Keeps logarithms and quotients finite.
EPSILON = 1e-200

# A form keeps this many candidates, if they have at least this probability.
MAX_CANDIDATE_COUNT = 5
MIN_CANDIDATE_PROBABILITY = 0.005


def induce_candidates(hmm: RelatedHmm, sentences: Sequence[Words], word_list: WordList) -> Candidates:
    """Return the likely equivalents of the forms of `sentences` that `word_list` lacks.

    The pairs of `word_list` are taken as true, and so inform the contexts and the spelling of the other forms.
    """
    tokens = TokenIndex(sample_unlabelled([forms for forms in sentences if forms and all(forms)], MAX_TOKEN_COUNT))
    if not any(map(has_letter, tokens.types)) or not any(map(has_letter, hmm.words)):
        return {}
    decipherer = _Decipherer(hmm, tokens, word_list)
    for round_index, iteration_count in enumerate(ITERATION_COUNTS):
        decipherer.update_spelling(fit_edits=round_index > 0)
        for _iteration in range(iteration_count):
            decipherer.run_iteration()
    return {
        form: candidates
        for form, candidates in decipherer.collect_candidates().items()
        if not word_list.find_equivalents(form)
    }


def _propose_pairs(hmm: RelatedHmm, forms: list[str], word_list: WordList) -> dict[tuple[int, int], float]:
    """Return the (index in `forms`, index in `hmm.words`) pairs to consider. `forms` has the most frequent first.

    Each has a fixed P(form | word), or NaN if the edit model is to score it.
    """
    searched_ids = np.flatnonzero([has_letter(word) for word in hmm.words])[:MAX_SEARCHED_WORD_COUNT]
    searched_words = [hmm.words[word_id] for word_id in searched_ids]
    similar_ids = searched_ids[find_similar_words(forms, searched_words, hmm.word_counts[searched_ids])].tolist()
    state_word_ids = np.intersect1d(hmm.entry_words[hmm.entry_states >= len(UPOS)], searched_ids).tolist()

    def find_word_ids(words: Sequence[str]) -> list[int]:
        return [hmm.word_indices[word] for word in map(lowercase_form, words) if word in hmm.word_indices]

    pairs = {}
    for form_id, form in enumerate(forms):
        probability = 1.0
        if listed_ids := find_word_ids(word_list.find_equivalents(form)):
            word_ids = listed_ids
        elif has_letter(form):
            word_ids = similar_ids[form_id] + find_word_ids([form, word_list.apply_rules(form)])
            word_ids += state_word_ids if form_id < FREQUENT_FORM_COUNT else []
            probability = np.nan
        elif form in hmm.word_indices or any(map(str.isdigit, form)):
            word_ids = find_word_ids([form])
        else:
            word_ids = find_word_ids(COMMON_PUNCTUATION)
            probability = PUNCTUATION_PROBABILITY
        pairs.update({(form_id, word_id): probability for word_id in word_ids})
    return pairs


class _Decipherer:
    """The state of EM. A pair is a form with a word, and a path is a pair with one of the word's states."""

    def __init__(self, hmm: RelatedHmm, tokens: TokenIndex, word_list: WordList) -> None:
        self.hmm = hmm
        self.tokens = tokens
        form_counts = Counter(lowercase_form(form) for sentence in tokens.sentences for form in sentence)
        self.forms = [form for form, _count in form_counts.most_common()]
        self.form_counts = np.array([form_counts[form] for form in self.forms])
        form_ids = {form: form_id for form_id, form in enumerate(self.forms)}
        type_forms = np.array([form_ids.get(lowercase_form(form), 0) for form in tokens.types])
        self.token_forms = type_forms[tokens.type_ids]

        pairs = _propose_pairs(hmm, self.forms, word_list)
        self.pair_forms, self.pair_words = np.array(list(pairs)).T
        self.fixed_probabilities = np.array(list(pairs.values()))
        self.pair_counts: FloatArray = np.zeros(len(pairs))
        self.edit_model = EditModel(hmm.words, self.forms, self.pair_words, self.pair_forms)
        self.string_probabilities = compute_string_probabilities(self.forms)

        shape = (len(hmm.words), len(hmm.state_tags))
        entries = csr_array((hmm.entry_probabilities, (hmm.entry_words, hmm.entry_states)), shape)
        paths = entries[self.pair_words].tocoo()
        self.path_pairs: IntArray = paths.row
        self.path_forms: IntArray = self.pair_forms[paths.row]
        self.path_states: IntArray = paths.col
        self.path_probabilities: FloatArray = paths.data
        self.path_counts: FloatArray = np.zeros(len(paths.data))

        suffix_ratios = hmm.compute_suffix_ratios(self.forms)[:, hmm.state_tags]
        self.unknown_emissions = self.string_probabilities[:, None] * suffix_ratios * hmm.unknown_probabilities
        self.context_scores = self._compute_context_scores()

    def _compute_context_scores(self) -> FloatArray:
        """Return (token_count, state_count): the log probabilities of each token's case and of sentence boundaries."""
        starts = self.tokens.sentence_starts
        scores = np.log(self.hmm.case_probabilities.T)[find_cases(self.tokens)]
        scores[starts] += np.log(self.hmm.transitions[-1, :-1])
        scores[starts + self.tokens.sentence_lengths - 1] += np.log(self.hmm.transitions[:-1, -1])
        return scores

    def update_spelling(self, *, fit_edits: bool) -> None:
        """Score each pair's spelling. With `fit_edits`, first fit the edit model to the pairs that are now likely."""
        if fit_edits:
            shares = self.pair_counts / self.form_counts[self.pair_forms]
            likely_pairs = [
                (self.hmm.words[self.pair_words[index]], self.forms[self.pair_forms[index]], float(shares[index]))
                for index in np.flatnonzero(shares >= MIN_TRAINING_PROBABILITY)
            ]
            self.edit_model.fit(pair for pair in likely_pairs if has_letter(pair[0]))
        is_edited: BoolArray = np.isnan(self.fixed_probabilities)
        scores = np.where(is_edited, self.edit_model.score_pairs(), self.fixed_probabilities) + EPSILON
        best_scores = np.zeros(len(self.forms))
        np.maximum.at(best_scores, self.pair_forms, scores)
        similar_word_ratios = scores / best_scores[self.pair_forms]
        random_string_ratios = np.minimum(scores / self.string_probabilities[self.pair_forms], 1)
        self.spelling_probabilities = scores
        self.penalties = similar_word_ratios**SIMILAR_WORD_EXPONENT * random_string_ratios**RANDOM_STRING_EXPONENT

    def _estimate_channel(self) -> FloatArray:
        """Return (pair_count,): P(form | word). One occurrence is left out, so that none is evidence for itself."""
        own_counts = self.pair_counts / self.form_counts[self.pair_forms]
        word_counts = np.bincount(self.pair_words, self.pair_counts)[self.pair_words]
        numerators = self.pair_counts - own_counts + EDIT_MODEL_COUNT * self.spelling_probabilities
        return self.penalties * numerators / (word_counts - own_counts + EDIT_MODEL_COUNT)

    def _compute_path_weights(self) -> FloatArray:
        """Return (path_count,): P(word, form | state)."""
        weights = self.path_probabilities * self._estimate_channel()[self.path_pairs]
        other_counts = self.path_counts - self.path_counts / self.form_counts[self.path_forms]
        state_counts = np.bincount(self.path_states, self.path_counts) + STATE_COUNT_SMOOTHING
        text_weights = self.penalties[self.path_pairs] * other_counts / state_counts[self.path_states]
        is_tag_state = self.path_states < len(UPOS)
        return weights + TEXT_WEIGHT * is_tag_state * (text_weights - weights)

    def run_iteration(self) -> None:
        """Update `path_counts` and `pair_counts` with a forward-backward pass over the text."""
        path_weights = self._compute_path_weights()
        cells = (self.path_forms, self.path_states)
        emissions = self.unknown_emissions + EPSILON
        np.add.at(emissions, cells, path_weights)

        form_scores = np.log(emissions).astype(np.float32)
        transition_scores = TRANSITION_WEIGHT * np.log(self.hmm.transitions[:-1, :-1])
        marginals = compute_marginals(
            self.tokens, form_scores[self.token_forms] + self.context_scores, transition_scores
        )
        token_indices = np.arange(len(self.tokens))
        occurrences = csr_array((np.ones(len(self.tokens), np.float32), (self.token_forms, token_indices)))
        state_counts = occurrences @ marginals
        self.path_counts = state_counts[cells] * path_weights / emissions[cells]
        self.pair_counts = np.bincount(self.path_pairs, self.path_counts, len(self.pair_counts)).astype(float)

    def collect_candidates(self) -> Candidates:
        shares = self.path_counts / self.form_counts[self.path_forms]
        indices = np.flatnonzero(shares >= MIN_CANDIDATE_PROBABILITY)
        order = np.argsort(-shares[indices], kind="stable")
        candidates_by_form: Candidates = defaultdict(list)
        for index in indices[order].tolist():
            word = self.hmm.words[self.pair_words[self.path_pairs[index]]]
            upos = UPOS[self.hmm.state_tags[self.path_states[index]]]
            candidate = Candidate(word, upos, round(float(shares[index]), 3))
            candidates_by_form[self.forms[self.path_forms[index]]].append(candidate)
        return {form: candidates[:MAX_CANDIDATE_COUNT] for form, candidates in candidates_by_form.items()}
