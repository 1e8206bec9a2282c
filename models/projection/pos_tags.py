"""POS tag projection. Each link votes for a tag, and the votes for the same word elsewhere act as a prior.

A word type's links over a whole corpus are far more reliable than any one of them (Yarowsky and Ngai 2001). They also
tag the words that have no link, such as an article that the English sentence lacks.

Tag counts and distributions are float32 (tokens, tags), with the columns in the order of `UPOS`.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from corpora.core.document import Sentence
from corpora.core.tagsets import UPOS, WORDNET_CLASSES
from models.common.arrays import FloatArray
from models.common.serialization import ModelData
from models.lemmatization.dictionary import WordnetIndex, lemmatize_form

# How many links the shape's distribution is worth in the suffix's, and the suffix's distribution in the word's.
SHAPE_PRIOR_COUNT = 10
SUFFIX_PRIOR_COUNT = 1.5
SUFFIX_LENGTH = 3
# The length from which a lower-case word has the shape "long".
MIN_LONG_WORD_LENGTH = 4
# A tag's probability is multiplied by 1 + LINK_VOTE_WEIGHT * (the token's own votes for it).
LINK_VOTE_WEIGHT = 7.0
# The exponent of the factor from the neighbouring tokens' tags.
CONTEXT_EXPONENT = 0.6
# How many times likelier a tag is if the wordnet has the word with it, and NUM is for a string of digits.
WORDNET_TAG_FACTOR = 3.0
DIGIT_NUM_FACTOR = 10
# A tag that is no likelier than this has no evidence, as when the source has no tags, and is left empty.
MIN_TAG_PROBABILITY = 0.15
# A word type is a function word if the function tags have more than this much of its probability.
FUNCTION_WORD_THRESHOLD = 0.5

FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ")
PUNCTUATION_TAGS = ("PUNCT", "SYM")
TAG_INDICES = {tag: index for index, tag in enumerate(UPOS)}
_IS_PUNCTUATION_TAG = np.array([tag in PUNCTUATION_TAGS for tag in UPOS])
_IS_FUNCTION_TAG = np.array([tag in FUNCTION_TAGS for tag in UPOS])
# The shape of a capitalized word that does not start its sentence.
_NAME_SHAPE = "Name"


class TagVote(NamedTuple):
    """A link's vote for the tag of the target token at `token_index`."""

    token_index: int
    tag: str
    weight: float


class TagPrediction(NamedTuple):
    """The projected tag of one token. `tag` is empty if there is no evidence for any."""

    tag: str
    confidence: float
    # Whether the word type is usually an article, an auxiliary or the like, whatever this token is linked to.
    is_function_word: bool


class TagCountTable:
    """A growing table of tag counts, with a row for each key."""

    def __init__(self) -> None:
        self.row_indices: dict[str, int] = {}
        self.counts: FloatArray = np.zeros((0, len(UPOS)), np.float32)

    def add_counts(self, keys: Sequence[str], counts: FloatArray) -> FloatArray:
        """Add each row of `counts` to its key. Return each key's total minus that row (leave-one-out)."""
        rows = [self.row_indices.setdefault(key, len(self.row_indices)) for key in keys]
        if len(self.row_indices) > len(self.counts):
            # At least doubling the capacity amortizes the copy.
            self.counts = np.pad(self.counts, ((0, len(self.row_indices)), (0, 0)))
        np.add.at(self.counts, rows, counts)
        return np.maximum(self.counts[rows] - counts, 0)


class TagCounts:
    """The votes for each tag by word shape, suffix and word, and the counts of adjacent tags."""

    def __init__(self) -> None:
        self.tables = {name: TagCountTable() for name in ("shape", "suffix", "word")}
        # float64 (previous tag, next tag), with add-one smoothing.
        self.bigram_counts = np.ones((len(UPOS), len(UPOS)))

    def add_tags(self, sentences: Sequence[Sentence]) -> None:
        """Count the tags of `sentences` as votes. One that is only suggested is weighted by its confidence."""
        votes = [
            [TagVote(index, token.upos, (token.confidence or {}).get("tag", 1)) for index, token in enumerate(tokens)]
            for tokens in (sentence.tokens for sentence in sentences)
        ]
        vote_counts = _count_votes(votes, [0, *accumulate(map(len, votes))])
        for name, keys in _list_table_keys([sentence.forms for sentence in sentences]).items():
            self.tables[name].add_counts(keys, vote_counts)
        self.bigram_counts += vote_counts[:-1].T @ vote_counts[1:]

    def remove_rare_keys(self) -> None:
        """Drop what was seen only once, so that tagging that sentence again does not count its vote twice."""
        for table in self.tables.values():
            totals = table.counts.sum(axis=1).tolist()
            kept_rows = {key: row for key, row in table.row_indices.items() if totals[row] >= 1}
            table.counts = table.counts[list(kept_rows.values())]
            table.row_indices = {key: row for row, key in enumerate(kept_rows)}

    def copy(self) -> TagCounts:
        return TagCounts.from_data(self.to_data())

    def to_data(self) -> ModelData:
        keys = {name: list(table.row_indices) for name, table in self.tables.items()}
        arrays = {f"{name}_tags": table.counts for name, table in self.tables.items()}
        return ModelData({"tag_keys": keys}, arrays | {"tag_bigrams": self.bigram_counts})

    @classmethod
    def from_data(cls, data: ModelData) -> TagCounts:
        """Return counts that share no array with `data`."""
        counts = cls()
        for name, table in counts.tables.items():
            table.row_indices = {key: row for row, key in enumerate(data.values["tag_keys"][name])}
            table.counts = data.arrays[f"{name}_tags"].copy()
        counts.bigram_counts = data.arrays["tag_bigrams"].copy()
        return counts


class TagProjector:
    """An online tagger: it adds the votes for every word that it tags to `counts`, so each call improves the next."""

    def __init__(self, language: str, wordnet: WordnetIndex) -> None:
        self.language = language
        self.wordnet = wordnet
        self.counts = TagCounts()
        self._priors_by_form: dict[str, FloatArray] = {}

    def predict_tags(
        self, sentences: Sequence[Sequence[str]], votes: Sequence[Sequence[TagVote]]
    ) -> list[list[TagPrediction]]:
        """Add each sentence's `votes` to the counts, and return a prediction for each form of `sentences`."""
        forms = [form for sentence in sentences for form in sentence]
        if not forms:
            return [[] for _sentence in sentences]
        offsets = [0, *accumulate(map(len, sentences))]
        vote_counts = _count_votes(votes, offsets)
        priors = np.array([self._get_prior(form) for form in forms])
        type_probabilities = _normalize_rows(self._estimate_type_distribution(sentences, vote_counts) * priors)
        token_probabilities = _normalize_rows(type_probabilities * (1 + LINK_VOTE_WEIGHT * vote_counts))
        probabilities = self._apply_context(token_probabilities)

        best_indices = probabilities.argmax(axis=1).tolist()
        confidences = probabilities.max(axis=1).tolist()
        function_masses = (type_probabilities @ _IS_FUNCTION_TAG).tolist()
        predictions = []
        for tag_index, confidence, function_mass in zip(best_indices, confidences, function_masses, strict=True):
            tag = UPOS[tag_index] if confidence > MIN_TAG_PROBABILITY else ""
            predictions.append(TagPrediction(tag, confidence, function_mass > FUNCTION_WORD_THRESHOLD))
        return [predictions[start:end] for start, end in pairwise(offsets)]

    def _estimate_type_distribution(self, sentences: Sequence[Sequence[str]], vote_counts: FloatArray) -> FloatArray:
        """Return the tag distribution of each word's other occurrences, backed off to its suffix, then its shape."""
        other_counts = {
            name: self.counts.tables[name].add_counts(keys, vote_counts)
            for name, keys in _list_table_keys(sentences).items()
        }
        by_shape = _normalize_rows(other_counts["shape"] + 1)
        by_suffix = _normalize_rows(other_counts["suffix"] + SHAPE_PRIOR_COUNT * by_shape)
        return _normalize_rows(other_counts["word"] + SUFFIX_PRIOR_COUNT * by_suffix)

    def _get_prior(self, form: str) -> FloatArray:
        """Return the unnormalized weights, float32 (tags,), that the wordnet and the characters of `form` give."""
        if form not in self._priors_by_form:
            is_word = any(map(str.isalnum, form))
            prior = self._compute_word_prior(form) if is_word else _compute_punctuation_prior(form)
            self._priors_by_form[form] = prior.astype(np.float32)
        return self._priors_by_form[form]

    def _compute_word_prior(self, form: str) -> FloatArray:
        lemmas = (form, lemmatize_form(form, self.language))
        listed_tags = frozenset(
            tag
            for tag, word_class in WORDNET_CLASSES.items()
            for lemma in lemmas
            if self.wordnet.has_lemma(lemma, word_class)
        )
        return _build_word_prior(listed_tags, form[0].isupper(), form.isdigit())

    def _apply_context(self, probabilities: FloatArray) -> FloatArray:
        """Update `bigram_counts`, and reweight `probabilities` by each tag's association with its neighbours' tags."""
        counts = self.counts.bigram_counts
        counts += probabilities[:-1].T @ probabilities[1:]
        marginal_products = np.outer(counts.sum(axis=1), counts.sum(axis=0))
        # P(previous, next) / (P(previous) P(next))
        lift = counts * counts.sum() / marginal_products
        context_factors = np.ones_like(probabilities)
        context_factors[1:] *= probabilities[:-1] @ lift
        context_factors[:-1] *= probabilities[1:] @ lift.T
        return _normalize_rows(probabilities * context_factors**CONTEXT_EXPONENT)


def _list_table_keys(sentences: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """Return, for each table of `TagCounts`, the key of each form of `sentences`."""
    keys: dict[str, list[str]] = {"shape": [], "suffix": [], "word": []}
    for sentence in sentences:
        # A sentence may start with a quotation mark or a dash.
        first_word_index = next((index for index, form in enumerate(sentence) if form[0].isalnum()), 0)
        for index, form in enumerate(sentence):
            shape = _get_word_shape(form, is_first_word=index == first_word_index)
            keys["shape"].append(shape)
            keys["suffix"].append(shape + form[-SUFFIX_LENGTH:])
            keys["word"].append(form if shape == _NAME_SHAPE else form.lower())
    return keys


def _count_votes(votes: Sequence[Sequence[TagVote]], offsets: list[int]) -> FloatArray:
    """Sum `votes` by token and tag, with each token's total capped at 1. `offsets` are the sentence boundaries."""
    counts = np.zeros((offsets[-1], len(UPOS)), np.float32)
    for offset, sentence_votes in zip(offsets, votes, strict=False):
        for token_index, tag, weight in sentence_votes:
            if tag in TAG_INDICES:
                counts[offset + token_index, TAG_INDICES[tag]] += weight
    totals = counts.sum(axis=1, keepdims=True)
    counts /= np.maximum(totals, 1)
    return counts


@cache
def _build_word_prior(listed_tags: frozenset[str], is_capitalized: bool, is_number: bool) -> FloatArray:
    """Return the tag weights of a word that the wordnet has with `listed_tags`. The array is cached and shared."""
    is_boosted = np.array([tag in listed_tags for tag in UPOS])
    if listed_tags:
        is_boosted[TAG_INDICES["PROPN"]] = is_capitalized
        # A wordnet has no function words, so it is no evidence against their tags.
        is_boosted |= _IS_FUNCTION_TAG
    prior = np.where(is_boosted, WORDNET_TAG_FACTOR, 1.0)
    prior[_IS_PUNCTUATION_TAG] = 0
    if is_number:
        prior[TAG_INDICES["NUM"]] *= DIGIT_NUM_FACTOR
    return prior


def _compute_punctuation_prior(form: str) -> FloatArray:
    """Return a one-hot vector for SYM or PUNCT. As in UD, "%" is a symbol and the quote "`" is punctuation."""
    is_symbol = form == "%" or (unicodedata.category(form[0]).startswith("S") and form[0] != "`")
    prior = np.zeros(len(UPOS))
    prior[TAG_INDICES["SYM" if is_symbol else "PUNCT"]] = 1
    return prior


def _get_word_shape(form: str, is_first_word: bool) -> str:
    if form[0].isdigit():
        return "digits"
    if form[0].isupper():
        return "First" if is_first_word else _NAME_SHAPE
    return "long" if len(form) >= MIN_LONG_WORD_LENGTH else "short"


def _normalize_rows(weights: FloatArray) -> FloatArray:
    return weights / weights.sum(axis=1, keepdims=True)
