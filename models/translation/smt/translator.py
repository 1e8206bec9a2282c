"""The phrase-based translator: decoding, serialization, training and tuning."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import exp
from typing import Self

import msgspec
import numpy as np

from corpora.i18n import gettext as _
from corpora.progress import Progress, ignore_progress
from models.alignment.aligner import Aligner
from models.alignment.data import Link, SentencePair
from models.common.arrays import FloatArray, IntArray
from models.common.serialization import ModelData
from models.lemmatization.dictionary import lemmatize_form
from models.translation import SourceSentence, Translation
from models.translation.detokenization import split_long_sentence
from models.translation.smt.bleu import STATISTIC_COUNT, compute_bleu, compute_bleu_statistics
from models.translation.smt.decoder import DEFAULT_WEIGHTS, FeatureWeights, Hypothesis, OptionsBySpan, StackDecoder
from models.translation.smt.language_model import LanguageModel, train_language_model
from models.translation.smt.phrase_table import MAX_PHRASE_LENGTH, TranslationOption, build_phrase_table
from models.translation.smt.preprocessing import normalize_characters

# A longer sentence is decoded in segments.
MAX_SEGMENT_LENGTH = 50
# The scores of the option that copies an unknown word.
COPY_SCORES = (-10.0, -10.0, -10.0, -10.0)
# The confidence of a link is base + weight * P(target phrase | source phrase).
LINK_BASE_CONFIDENCE = 0.5
LINK_PROBABILITY_WEIGHT = 0.45

# With fewer tuning pairs than the minimum, the default weights are kept. More than the maximum are subsampled.
MIN_TUNING_PAIRS = 20
MAX_TUNING_PAIRS = 300
# The rounds of decoding and optimization, and the translations of each sentence that a round adds.
TUNING_ROUNDS = 3
N_BEST_SIZE = 40
# Coordinate ascent: its passes over the weights, the changes that it tries, and their cost in BLEU for each unit.
COORDINATE_PASSES = 2
WEIGHT_STEPS = (0, -0.05, 0.05, -0.1, 0.1, -0.2, 0.2, -0.4, 0.4)
WEIGHT_STEP_PENALTY = 0.5
WEIGHT_DECIMALS = 3


class PhraseTranslator(msgspec.Struct):
    """A trained `Translator`. Archives store its field names, so they must not change."""

    source_language: str
    # The options of each lower-case source phrase.
    table: dict[str, list[TranslationOption]]
    language_model: LanguageModel
    weights: FeatureWeights = DEFAULT_WEIGHTS

    def translate(self, sentences: Sequence[SourceSentence], progress: Progress) -> list[Translation]:
        translations: list[Translation] = []
        for sentence in sentences:
            progress(len(translations), len(sentences), _("Translating"))
            words, links = self.decode([normalize_characters(word) or word for word in sentence.words])
            text = " ".join(words)
            translations.append(Translation(text[:1].title() + text[1:], links))
        return translations

    def decode(self, source: Sequence[str]) -> tuple[list[str], list[Link]]:
        """Return the words of the best translation of `source`, and the links inside its phrase pairs."""
        words: list[str] = []
        links: list[Link] = []
        segment_start = 0
        for segment in split_long_sentence(source, lambda segment: len(segment) <= MAX_SEGMENT_LENGTH):
            for hypothesis, option in self.find_best_hypotheses(segment)[0].iter_phrases():
                confidence = LINK_BASE_CONFIDENCE + LINK_PROBABILITY_WEIGHT * exp(option.scores[0])
                source_start = segment_start + hypothesis.start
                links += [Link(source_start + i, len(words) + j, confidence) for i, j in option.links]
                words += option.words
            segment_start += len(segment)
        return words, links

    def find_best_hypotheses(self, words: Sequence[str], count: int = 1) -> list[Hypothesis]:
        """Return at most `count` translations of `words`, best first."""
        lower_words = [word.lower() for word in words]
        options_by_span: OptionsBySpan = {}
        for start, word in enumerate(words):
            for end in range(start + 1, min(start + MAX_PHRASE_LENGTH, len(words)) + 1):
                if options := self.table.get(" ".join(lower_words[start:end])):
                    options_by_span[start, end] = options
            if (start, start + 1) not in options_by_span:
                options_by_span[start, start + 1] = self._get_unknown_word_options(word)
        decoder = StackDecoder(len(words), options_by_span, self.language_model, self.weights)
        return decoder.find_best_hypotheses(count)

    def _get_unknown_word_options(self, word: str) -> list[TranslationOption]:
        """Return the options of the lemma of `word`, or else one that copies `word`."""
        if options := self.table.get(lemmatize_form(word.lower(), self.source_language)):
            return options
        # A copied name or number is a correct translation, and is linked. A copied lower-case word is not.
        links = () if word.islower() else ((0, 0),)
        return [TranslationOption((word,), links, COPY_SCORES)]

    def evaluate_bleu(self, pairs: Sequence[SentencePair], progress: Progress = ignore_progress) -> float:
        """Return the case-insensitive BLEU of the translations of `pairs`."""
        statistics = np.zeros(STATISTIC_COUNT)
        for index, (source, reference) in enumerate(pairs):
            progress(index, len(pairs), _("Testing"))
            words, _links = self.decode(source)
            statistics += _compute_uncased_statistics(words, reference)
        return float(compute_bleu(statistics))

    def to_data(self) -> ModelData:
        return ModelData(msgspec.structs.asdict(self), {})

    @classmethod
    def from_data(cls, data: ModelData) -> Self:
        """Load a translator. Raise `ValueError` if an option is malformed, as it can be in an uploaded archive."""
        translator = msgspec.convert(data.values, cls)
        for source_phrase, options in translator.table.items():
            source_length = source_phrase.count(" ") + 1
            if not all(_is_valid_option(option, source_length) for option in options):
                raise ValueError(f"the translation of “{source_phrase}” is malformed")
        return translator


def _is_valid_option(option: TranslationOption, source_length: int) -> bool:
    """Return whether `option` has words, none empty or with a space, and its links are inside the two phrases."""
    has_valid_words = bool(option.words) and all(word and " " not in word for word in option.words)
    return has_valid_words and all(0 <= i < source_length and 0 <= j < len(option.words) for i, j in option.links)


def train_phrase_translator(
    pairs: Sequence[SentencePair],
    tuning_pairs: Sequence[SentencePair],
    monolingual: Sequence[Sequence[str]],
    source_language: str,
    progress: Progress = ignore_progress,
) -> PhraseTranslator:
    """Train on `pairs` and tune on `tuning_pairs`. The language model also uses the `monolingual` target sentences."""
    target_sentences = _truecase_sentences([*(target for _source, target in pairs), *monolingual])
    truecased_pairs = [(source, target) for (source, _target), target in zip(pairs, target_sentences, strict=False)]
    alignments = Aligner().align(truecased_pairs, progress)
    table = build_phrase_table(truecased_pairs, alignments, progress)
    progress(0, 0, _("Training the language model"))
    translator = PhraseTranslator(source_language, table, train_language_model(target_sentences))
    stride = len(tuning_pairs) // MAX_TUNING_PAIRS + 1
    _tune_weights(translator, tuning_pairs[::stride], progress)
    return translator


def _truecase_sentences(sentences: list[Sequence[str]]) -> list[Sequence[str]]:
    """Lower-case each sentence's first word, unless it is usually capitalized in other positions too."""
    counts = Counter(chain.from_iterable(words[1:] for words in sentences))
    return [
        words if counts[words[0]] > counts[words[0].lower()] else (words[0].lower(), *words[1:]) for words in sentences
    ]


def _compute_uncased_statistics(words: Sequence[str], reference: Sequence[str]) -> list[int]:
    return compute_bleu_statistics([word.lower() for word in words], [word.lower() for word in reference])


def _tune_weights(translator: PhraseTranslator, pairs: Sequence[SentencePair], progress: Progress) -> None:
    """Set `translator.weights` by minimum error rate training (Och 2003).

    Each round decodes `pairs` into n-best lists, then optimizes BLEU over the lists of all the rounds so far.
    """
    if len(pairs) < MIN_TUNING_PAIRS:
        return
    feature_count = len(translator.weights)
    features = np.zeros((len(pairs), TUNING_ROUNDS * N_BEST_SIZE, feature_count))
    statistics = np.zeros((len(pairs), TUNING_ROUNDS * N_BEST_SIZE, STATISTIC_COUNT))
    scored_weights = []
    for round_index in range(TUNING_ROUNDS):
        start = round_index * N_BEST_SIZE
        end = start + N_BEST_SIZE
        for row, (source, reference) in enumerate(pairs):
            progress(round_index * len(pairs) + row, TUNING_ROUNDS * len(pairs), _("Tuning"))
            n_best = translator.find_best_hypotheses(source, N_BEST_SIZE)
            n_best_features = [hypothesis.features for hypothesis in n_best]
            n_best_statistics = [_compute_uncased_statistics(hypothesis.words, reference) for hypothesis in n_best]
            # `np.resize` pads a short list by repeating it.
            features[row, start:end] = np.resize(n_best_features, (N_BEST_SIZE, feature_count))
            statistics[row, start:end] = np.resize(n_best_statistics, (N_BEST_SIZE, STATISTIC_COUNT))
        one_best_statistics = statistics[:, start].sum(axis=0)
        scored_weights.append((float(compute_bleu(one_best_statistics)), translator.weights))
        translator.weights = _optimize_weights(features[:, :end], statistics[:, :end], translator.weights)
    # Weights that are best on the old n-best lists can lead the search to worse translations, so compare real runs.
    scored_weights.append((translator.evaluate_bleu(pairs), translator.weights))
    _bleu, translator.weights = max(scored_weights)


def _optimize_weights(features: FloatArray, statistics: FloatArray, initial_weights: FeatureWeights) -> FeatureWeights:
    """Maximize the BLEU of the top-scoring hypotheses by coordinate ascent. A step must gain more than its penalty.

    `features` is float64 (sentences, hypotheses, features), and `statistics` (sentences, hypotheses, STATISTIC_COUNT).
    """
    weights: FloatArray = np.array(initial_weights)
    sentence_indices = np.arange(len(features))
    steps: FloatArray = np.array(WEIGHT_STEPS)
    penalties: FloatArray = WEIGHT_STEP_PENALTY * np.abs(steps)
    for _pass in range(COORDINATE_PASSES):
        for index in range(len(weights)):
            scores: FloatArray = features @ weights
            # (steps, sentences, hypotheses)
            score_changes: FloatArray = steps[:, None, None] * features[None, :, :, index]
            best_hypotheses: IntArray = (scores + score_changes).argmax(axis=2)
            corpus_statistics: FloatArray = statistics[sentence_indices, best_hypotheses].sum(axis=1)
            objectives: FloatArray = compute_bleu(corpus_statistics) - penalties
            weights[index] += steps[objectives.argmax()]
    return FeatureWeights(*weights.round(WEIGHT_DECIMALS).tolist())
