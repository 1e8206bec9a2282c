"""The morphologizer: a stage that is trained on the language's gold corrects one that is trained without it.

The first stage learns from a related language's gold and from the lexicons, and reads transposed words.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
from msgspec import Struct, field

from corpora.core.document import Token
from corpora.core.features import has_morphology
from models.common.arrays import BoolArray, FloatArray
from models.common.labelled_data import LabelledSentence, iter_folds, sample_sentences
from models.common.metrics import Score
from models.common.ranking import Ranking, discount_ranking
from models.lemmatization.dictionary import has_dictionary
from models.morphology.attributes import Word
from models.morphology.classifier import compute_softmax
from models.morphology.stage import Hint, Stage, fit_stage
from models.morphology.word_table import WordTable
from models.pos.calibration import select_temperature
from models.pos.dictionary_features import describe_word
from models.pos.transposition import WordList, lowercase_form

# Each stage trains on at most this many tokens of gold, and the first on this many words of the lexicons.
MAX_TARGET_TOKEN_COUNT = 100_000
MAX_RELATED_TOKEN_COUNT = 60_000
MAX_LEXICON_WORD_COUNT = 15_000
# With more gold tokens than this, the dictionary's descriptions add noise rather than evidence.
MAX_DICTIONARY_TOKEN_COUNT = 20_000
# The training margin above that size, with which known words still train the attributes that unknown words depend on.
# With less gold, a margin gains no accuracy and worsens calibration.
LARGE_DATASET_MARGIN = 3.0
# The temperature is fitted on this many held-out tokens, by a stage that trains on at most `MAX_FOLD_TOKEN_COUNT`.
HELD_OUT_TOKEN_COUNT = 1500
MAX_FOLD_TOKEN_COUNT = 15_000
# The temperature of the first stage's scores. It was measured from French to Catalan.
TRANSFER_TEMPERATURE = 2.0
# A word that reviewers have given features this many times is never left without any.
WELL_KNOWN_COUNT = 2
# See `discount_ranking`. It was measured on French.
TAG_SENSITIVITY = 0.5
# A ranking has at most this many bundles.
RANKING_LENGTH = 12


class MorphologyResources(Struct, dict=True):
    """It does not depend on the language's gold, so a retraining reuses it."""

    language: str
    # None if there is neither related gold nor a lexicon.
    transfer_stage: Stage | None = None
    lexicon: WordTable = field(default_factory=WordTable)
    # The word list: see `models.pos.transposition`.
    word_pairs: dict[str, str] = {}

    def compute_hints(self, sentences: Sequence[Sequence[Token]]) -> list[Hint]:
        """Return the first stage's bundles and those of the lexicons, for each token of `sentences`."""
        tokens = [token for sentence in sentences for token in sentence]
        hints = [
            Hint((), list(self.lexicon.get_bundle_counts(token.upos, lowercase_form(token.form)))) for token in tokens
        ]
        if self.transfer_stage is None:
            return hints
        words = [[self._transpose_token(token) for token in sentence] for sentence in sentences]
        scores = self.transfer_stage.compute_scores(words, hints)
        rankings = _rank_bundles(compute_softmax(scores / TRANSFER_TEMPERATURE), self.transfer_stage.bundles)
        return [hint._replace(ranking=bundles) for hint, bundles in zip(hints, rankings, strict=True)]

    def _transpose_token(self, token: Token) -> Word:
        word = _build_word(token)
        assert self.transfer_stage
        text = self._transpose_text(word.text, word.upos, self.transfer_stage.table)
        lemma = self._transpose_text(word.lemma, word.upos, self.transfer_stage.lemma_table)
        return word._replace(text=text, lemma=lemma)

    def _transpose_text(self, text: str, upos: str, table: WordTable) -> str:
        """Return the first spelling of `text` that `table` has with `upos`, or else the likeliest one."""
        equivalents = [lowercase_form(equivalent) for equivalent in self._word_list.find_equivalents(text)]
        rewritten_text = self._word_list.apply_rules(text)
        spellings = [*equivalents, text, text.strip("-"), rewritten_text]
        default = equivalents[0] if equivalents else rewritten_text
        return next((spelling for spelling in spellings if table.get_bundle_counts(upos, spelling)), default)

    @cached_property
    def _word_list(self) -> WordList:
        return WordList(self.word_pairs)

    def build_target_words(self, tokens: Sequence[Token], bundles: Sequence[str | None] = ()) -> list[Word]:
        """Return the input of the second stage, with the gold `bundles` if it is for training."""
        words = [_build_word(token, bundle) for token, bundle in zip_longest(tokens, bundles)]
        if not has_dictionary(self.language):
            return words
        # The first description is the lemma, which the word has already.
        return [word._replace(dictionary_descriptions=describe_word(word.text, self.language)[1:]) for word in words]

    def list_bundles(self) -> list[str]:
        return self.transfer_stage.bundles if self.transfer_stage else []


class Morphologizer(Struct):
    """A trained morphologizer. The field names are stored in archives."""

    resources: MorphologyResources
    target_stage: Stage
    temperature: float = 1.0
    # The accuracy on held-out gold, given its tags and lemmas.
    held_out_score: Score = Score()
    # The result of `_collect_reviewed_bundles`.
    reviewed_bundles: dict[str, dict[str, str]] = {}

    def rank_values(self, tokens: Sequence[Token]) -> list[Ranking]:
        """Return the bundles of each of `tokens`, which are one sentence and need a form, a UPOS and a lemma."""
        words = self.resources.build_target_words(tokens)
        scores = self.target_stage.compute_scores([words], self.resources.compute_hints([tokens]))
        rankings = _rank_bundles(compute_softmax(scores / self.temperature), self.target_stage.bundles)
        return [
            discount_ranking(self._replace_blank(word, bundles), token, TAG_SENSITIVITY)
            for token, word, bundles in zip(tokens, words, rankings, strict=True)
        ]

    def _replace_blank(self, word: Word, bundles: Ranking) -> Ranking:
        """Put the reviewers' bundle for `word` first, if it would be left without features."""
        if bundles[0][0] or word.text not in self.reviewed_bundles:
            return bundles
        bundles_by_tag = self.reviewed_bundles[word.text]
        # The tagger may not have learned the word's tag yet. Under a tag that the gold gives it, it is another word.
        is_known = bool(self.target_stage.table.get_bundle_counts(word.upos, word.text))
        bundle = bundles_by_tag.get(word.upos) or ("" if is_known else next(iter(bundles_by_tag.values())))
        other_items = [item for item in bundles if item[0] != bundle]
        return [(bundle, dict(bundles).get(bundle, 0.0)), *other_items]


def _build_word(token: Token, bundle: str | None = None) -> Word:
    text = lowercase_form(token.form)
    return Word(text, token.upos, lowercase_form(token.lemma) or text, token.form[:1].isupper(), bundle)


def _build_words(sentence: LabelledSentence) -> list[Word]:
    return [_build_word(token, bundle) for token, bundle in zip(sentence.tokens, sentence.values, strict=True)]


def _rank_bundles(probabilities: FloatArray, bundles: Sequence[str]) -> list[Ranking]:
    """Return the best `bundles` for each row of `probabilities`, which is (token_count, bundle_count)."""
    order = (-probabilities).argsort(axis=1)[:, :RANKING_LENGTH]
    best_probabilities = np.take_along_axis(probabilities, order, axis=1)
    return [
        [(bundles[index], probability) for index, probability in zip(indices, row, strict=True)]
        for indices, row in zip(order.tolist(), best_probabilities.tolist(), strict=True)
    ]


def build_morphology_resources(
    language: str, related_sentences: Sequence[LabelledSentence], lexicon_tokens: Sequence[Token] = ()
) -> MorphologyResources:
    """Train the first stage on the gold of a related language, and on `lexicon_tokens` as sentences of one word."""
    lexicon = WordTable.from_entries((token.upos, lowercase_form(token.form), token.feats) for token in lexicon_tokens)
    sentences = [_build_words(item) for item in sample_sentences(related_sentences, MAX_RELATED_TOKEN_COUNT)]
    step = len(lexicon_tokens) // MAX_LEXICON_WORD_COUNT + 1
    sentences += [[_build_word(token, token.feats)] for token in lexicon_tokens[::step]]
    if not sentences:
        return MorphologyResources(language)
    hints = [Hint()] * sum(map(len, sentences))
    lexicon_bundles = [bundle for bundle, _count in Counter(token.feats for token in lexicon_tokens).most_common()]
    return MorphologyResources(language, fit_stage(sentences, hints, lexicon_bundles), lexicon)


def fit_morphologizer(sentences: Sequence[LabelledSentence], resources: MorphologyResources) -> Morphologizer:
    """Train on the gold bundles of `sentences`, which may be empty."""
    reviewed_bundles = _collect_reviewed_bundles(sentences)
    # The work of the site's reviewers is never displaced by a large import.
    sentences = [
        *sample_sentences([sentence for sentence in sentences if sentence.is_judged], MAX_TARGET_TOKEN_COUNT),
        *sample_sentences([sentence for sentence in sentences if not sentence.is_judged], MAX_TARGET_TOKEN_COUNT),
    ]
    is_large = sum(len(sentence.tokens) for sentence in sentences) > MAX_DICTIONARY_TOKEN_COUNT
    # A classifier ignores the attributes that it was not trained on, so prediction needs no such switch.
    word_builder = MorphologyResources(language="") if is_large else resources
    margin = LARGE_DATASET_MARGIN if is_large else 0.0
    all_hints = iter(resources.compute_hints([sentence.tokens for sentence in sentences]))
    hints_by_id = {id(sentence): list(islice(all_hints, len(sentence.tokens))) for sentence in sentences}

    def list_hints(selected: Sequence[LabelledSentence]) -> list[Hint]:
        return [hint for sentence in selected for hint in hints_by_id[id(sentence)]]

    def fit_on(selected: Sequence[LabelledSentence]) -> Stage:
        words = [word_builder.build_target_words(sentence.tokens, sentence.values) for sentence in selected]
        return fit_stage(words, list_hints(selected), resources.list_bundles(), margin)

    fold_results = []
    for training, held_out in iter_folds(sentences, HELD_OUT_TOKEN_COUNT):
        stage = fit_on(sample_sentences(training, MAX_FOLD_TOKEN_COUNT))
        fold_results.append(_evaluate_stage(stage, resources, held_out, list_hints(held_out)))
    score = sum((Score(int(is_correct.sum()), len(is_correct)) for _probabilities, is_correct in fold_results), Score())
    return Morphologizer(resources, fit_on(sentences), select_temperature(fold_results, 1.0), score, reviewed_bundles)


def _collect_reviewed_bundles(sentences: Sequence[LabelledSentence]) -> dict[str, dict[str, str]]:
    """Return the usual bundle, by word and UPOS, of each word that reviewers gave features `WELL_KNOWN_COUNT` times."""
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for sentence in sentences:
        for word in _build_words(sentence) if sentence.is_judged else ():
            if word.bundle and has_morphology(word.bundle):
                counts[word.text][word.upos, word.bundle] += 1
    reviewed_bundles: dict[str, dict[str, str]] = {}
    for text, word_counts in counts.items():
        if word_counts.total() >= WELL_KNOWN_COUNT:
            for (upos, bundle), _count in word_counts.most_common():
                reviewed_bundles.setdefault(text, {}).setdefault(upos, bundle)
    return reviewed_bundles


def _evaluate_stage(
    stage: Stage, resources: MorphologyResources, sentences: Sequence[LabelledSentence], hints: Sequence[Hint]
) -> tuple[FloatArray, BoolArray]:
    """Return the probabilities of each reviewed token of `sentences`, and whether its best bundle is correct."""
    words = [resources.build_target_words(sentence.tokens) for sentence in sentences]
    probabilities = compute_softmax(stage.compute_scores(words, hints))
    values = [value for sentence in sentences for value in sentence.values]
    best_indices = probabilities.argmax(axis=1).tolist()
    is_correct = np.array([stage.bundles[index] == value for index, value in zip(best_indices, values, strict=True)])
    is_reviewed = np.array([value is not None for value in values])
    return probabilities[is_reviewed], is_correct[is_reviewed]
