"""The stack decoder: a beam search for the best sequence of phrases that covers a source sentence, as in Moses.

A translation's score is the dot product of its features with `FeatureWeights`. A set of source words is a bit mask,
in which bit i is word i.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from math import inf
from operator import attrgetter, mul
from typing import NamedTuple

from models.translation.smt.language_model import END, START, LanguageModel
from models.translation.smt.phrase_table import TranslationOption

# The hypotheses that are expanded from each stack.
BEAM_SIZE = 10
# A phrase must start fewer than this many words after the first uncovered word.
DISTORTION_LIMIT = 6
# The options that are tried for each source span.
MAX_OPTIONS_PER_SPAN = 4

# The translation options of each source span, (start, end).
type OptionsBySpan = dict[tuple[int, int], Sequence[TranslationOption]]
# The last two target words.
type LanguageModelState = tuple[str, str]


class FeatureWeights(NamedTuple):
    """The weights of the log-linear model. Archives store them in this order."""

    # The weights of `TranslationOption.scores`.
    forward_phrase: float
    backward_phrase: float
    forward_lexical: float
    backward_lexical: float
    language_model: float
    # For each target word, each phrase, and each source word that is jumped over.
    word_count: float
    phrase_count: float
    distortion: float


# The weights before tuning.
DEFAULT_WEIGHTS = FeatureWeights(
    forward_phrase=0.2,
    backward_phrase=0.2,
    forward_lexical=0.2,
    backward_lexical=0.2,
    language_model=0.5,
    word_count=1.0,
    phrase_count=-0.2,
    distortion=-0.15,
)


class Hypothesis(NamedTuple):
    """A partial translation: `parent`, extended by translating the source words from `start` to `end` as `option`."""

    # `score` plus the future cost of the uncovered words. Hypotheses are ranked by it.
    estimated_score: float
    score: float
    coverage_mask: int
    start: int
    end: int
    language_model_state: LanguageModelState
    # The log probability of `option.words` alone, given the parent's state.
    language_model_score: float
    # Both are None in the initial, empty hypothesis.
    option: TranslationOption | None
    parent: Hypothesis | None

    def iter_phrases(self) -> Iterator[tuple[Hypothesis, TranslationOption]]:
        """Yield each hypothesis on the path to this one, with its option, in target order."""
        if self.parent and self.option:
            yield from self.parent.iter_phrases()
            yield self, self.option

    @property
    def words(self) -> list[str]:
        return [word for _hypothesis, option in self.iter_phrases() for word in option.words]

    @property
    def features(self) -> list[float]:
        """The feature values of the whole path, in the order of `FeatureWeights`."""
        rows = []
        previous_end = 0
        for hypothesis, option in self.iter_phrases():
            distortion = abs(hypothesis.start - previous_end)
            rows.append(_build_features(option, hypothesis.language_model_score, distortion))
            previous_end = hypothesis.end
        return [sum(column) for column in zip(*rows, strict=True)]


class _SourceSpan(NamedTuple):
    """A source span that has options. The list that holds it is indexed by its start."""

    end: int
    mask: int
    # The score of its best option, with the language model applied out of context.
    best_estimate: float
    # Each option, with its score before the language model and distortion.
    scored_options: list[tuple[float, TranslationOption]]


class StackDecoder:
    """The search for one sentence of `length` words. `options_by_span` must cover every single word."""

    def __init__(
        self, length: int, options_by_span: OptionsBySpan, language_model: LanguageModel, weights: FeatureWeights
    ) -> None:
        self.length = length
        self.language_model = language_model
        self.weights = weights
        self.full_mask = (1 << length) - 1
        self._phrase_scores: dict[tuple[LanguageModelState, tuple[str, ...]], tuple[float, LanguageModelState]] = {}
        self._future_costs = {self.full_mask: 0.0}
        self._spans_by_start: list[list[_SourceSpan]] = [[] for _index in range(length)]
        for (start, end), options in options_by_span.items():
            self._spans_by_start[start].append(self._build_span(start, end, options))

    def find_best_hypotheses(self, count: int = 1) -> list[Hypothesis]:
        """Return at most `count` complete hypotheses, best first."""
        get_estimated_score = attrgetter("estimated_score")
        # Stack n has the hypotheses that cover n source words, by recombination key.
        stacks: list[dict[object, Hypothesis]] = [{} for _index in range(self.length + 1)]
        final_stack = stacks[-1]
        stacks[0][0] = Hypothesis(0.0, 0.0, 0, 0, 0, (START, START), 0.0, None, None)
        for covered_count in range(self.length):
            for parent in nlargest(BEAM_SIZE, stacks[covered_count].values(), key=get_estimated_score):
                for hypothesis in self._expand_hypothesis(parent):
                    stack = stacks[covered_count + hypothesis.end - hypothesis.start]
                    key: object
                    if stack is final_stack:
                        # A unique key: tuning needs an n-best list, so complete hypotheses are not recombined.
                        key = len(stack)
                    else:
                        key = (hypothesis.coverage_mask, hypothesis.end, hypothesis.language_model_state)
                    if hypothesis.score > (stack[key].score if key in stack else -inf):
                        stack[key] = hypothesis
        return nlargest(count, final_stack.values(), key=get_estimated_score)

    def _build_span(self, start: int, end: int, options: Sequence[TranslationOption]) -> _SourceSpan:
        """Score `options` out of context, and keep the best MAX_OPTIONS_PER_SPAN."""
        scores = []
        estimates = []
        for option in options:
            score = sum(map(mul, self.weights, _build_features(option, 0, 0), strict=True))
            language_model_score, _state = self._score_phrase(("", ""), option.words)
            scores.append(score)
            estimates.append(score + self.weights.language_model * language_model_score)
        best_indices = nlargest(MAX_OPTIONS_PER_SPAN, range(len(options)), key=estimates.__getitem__)
        scored_options = [(scores[index], options[index]) for index in best_indices]
        mask = (1 << end) - (1 << start)
        return _SourceSpan(end, mask, estimates[best_indices[0]], scored_options)

    def _score_phrase(self, state: LanguageModelState, words: tuple[str, ...]) -> tuple[float, LanguageModelState]:
        """Return the language model's log probability of `words` after `state`, and the new state."""
        result = self._phrase_scores.get((state, words))
        if result is None:
            log_probability = 0.0
            next_state = state
            for word in words:
                log_probability += self.language_model.score_trigram(*next_state, word)
                next_state = (next_state[1], word)
            result = (log_probability, next_state)
            self._phrase_scores[state, words] = result
        return result

    def _estimate_future_cost(self, coverage_mask: int) -> float:
        """Return the best score of the words outside `coverage_mask`, in source order and out of context."""
        if coverage_mask not in self._future_costs:
            self._future_costs[coverage_mask] = max(
                span.best_estimate + self._estimate_future_cost(coverage_mask | span.mask)
                for span in self._spans_by_start[_find_first_uncovered(coverage_mask)]
                if not coverage_mask & span.mask
            )
        return self._future_costs[coverage_mask]

    def _expand_hypothesis(self, parent: Hypothesis) -> Iterator[Hypothesis]:
        """Yield each extension of `parent` by one phrase."""
        distortion_weight = self.weights.distortion
        language_model_weight = self.weights.language_model
        first_uncovered = _find_first_uncovered(parent.coverage_mask)
        for start in range(first_uncovered, min(first_uncovered + DISTORTION_LIMIT, self.length)):
            for end, span_mask, _best_estimate, scored_options in self._spans_by_start[start]:
                if parent.coverage_mask & span_mask:
                    continue
                mask = parent.coverage_mask | span_mask
                base_score = parent.score + distortion_weight * abs(start - parent.end)
                future_cost = self._estimate_future_cost(mask)
                if start > first_uncovered:
                    # Skipping words commits the search to a later jump back.
                    future_cost += distortion_weight * (end - first_uncovered)
                for option_score, option in scored_options:
                    words = (*option.words, END) if mask == self.full_mask else option.words
                    log_probability, state = self._score_phrase(parent.language_model_state, words)
                    score = base_score + option_score + language_model_weight * log_probability
                    yield Hypothesis(
                        score + future_cost, score, mask, start, end, state, log_probability, option, parent
                    )


def _build_features(option: TranslationOption, language_model_score: float, distortion: int) -> tuple[float, ...]:
    """Return the feature values of one phrase, in the order of `FeatureWeights`."""
    return (*option.scores, language_model_score, len(option.words), 1, distortion)


def _find_first_uncovered(coverage_mask: int) -> int:
    """Return the index of the lowest zero bit."""
    return (~coverage_mask & (coverage_mask + 1)).bit_length() - 1
