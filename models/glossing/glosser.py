"""The glosser: it ranks the candidates of `candidates`, with weights that are fitted on held-out gold."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from corpora.core.document import Token
from models.common import ranking
from models.common.labelled_data import LabelledSentence, iter_folds
from models.common.metrics import Score
from models.common.ranking import NO_CANDIDATE, Ranking, RankingExample
from models.glossing.candidates import CandidateGenerator
from models.glossing.gloss_table import GlossedWord, GlossTable, build_words
from models.glossing.resources import GlossResources

# The weights before any gold. They were tuned on Occitan glossed in French, with none, a little and all of its gold.
DEFAULT_WEIGHTS = {
    NO_CANDIDATE: 2.8,
    "best rewriting": 0.7,
    "bias": -3.4,
    "cognate": 2.8,
    "cognate of equivalent": 1.1,
    "cognate of rewriting": 2.2,
    "common prefix": 1.6,
    "consonants": 2.4,
    "context": 0.9,
    "form": -0.6,
    "form and tag": 1.9,
    "form and tag count": 0.5,
    "form count": -0.7,
    "frequency": 2.0,
    "gold gloss": 1.3,
    "in vocabulary": -0.5,
    "lemma": 3.8,
    "lemma and tag": 0.2,
    "lemma and tag count": -0.7,
    "lemma count": 0.9,
    "long edit": -0.6,
    "other tag": -1.8,
    "same tag": 0.2,
    "similar lemma": -1.1,
    "similarity": -0.4,
    "untranslated": 6.9,
    "well known": 0.6,
    "word list": 0.7,
    "wordnet": 3.2,
    "wordnet weight": 3.2,
}
# The factor on the squared distance from `DEFAULT_WEIGHTS`.
WEIGHT_PENALTY = 0.5
# The weights are fitted on this many held-out tokens. More take longer and gain little.
HELD_OUT_TOKEN_COUNT = 3000
# See `discount_ranking`. It was measured on Occitan.
TAG_SENSITIVITY = 0.4
# The number of words whose ranking a model keeps in memory.
CACHE_SIZE = 50_000


class Glosser(Struct, dict=True):
    """A trained glosser for one gloss language. The field names are stored in archives."""

    gold: GlossTable
    resources: GlossResources
    weights: dict[str, float]
    # The accuracy on held-out gold glosses, given their tags and lemmas.
    held_out_score: Score = Score()

    def rank_values(self, tokens: Sequence[Token]) -> list[Ranking]:
        """Return the glosses of each of `tokens`, which are one sentence and need a form, a UPOS and a lemma."""
        return [
            ranking.discount_ranking(self._rank_cached(word, token.form), token, TAG_SENSITIVITY)
            for word, token in zip(build_words(tokens), tokens, strict=True)
        ]

    @cached_property
    def _rank_cached(self) -> Callable[[GlossedWord, str], Ranking]:
        generator = CandidateGenerator(self.gold, self.resources)

        @lru_cache(CACHE_SIZE)
        def rank_glosses(word: GlossedWord, form: str) -> Ranking:
            return ranking.rank_candidates(generator.generate_candidates(word, form), self.weights)

        return rank_glosses


class GlosserSet(Struct):
    """A language's glossers by gloss language, with the one that has the most gold first."""

    glossers: dict[str, Glosser]

    def rank_values(self, tokens: Sequence[Token], gloss_language: str = "") -> list[Ranking]:
        """Return glosses in `gloss_language`, or by default in the first. There are none if it has no glosser."""
        glosser = self.glossers.get(gloss_language or next(iter(self.glossers), ""))
        return glosser.rank_values(tokens) if glosser else [[] for _token in tokens]


def fit_glosser(sentences: Sequence[LabelledSentence], resources: GlossResources) -> Glosser:
    """Train on the gold glosses of `sentences`, which may be empty."""
    examples = []
    for training, held_out in iter_folds(sentences, HELD_OUT_TOKEN_COUNT):
        examples += build_examples(CandidateGenerator(count_glosses(training), resources), held_out)
    weights = ranking.fit_weights(examples, DEFAULT_WEIGHTS, WEIGHT_PENALTY)
    score = ranking.score_examples([example for example in examples if example.gold_value], weights)
    return Glosser(count_glosses(sentences), resources, weights, score)


def count_glosses(sentences: Sequence[LabelledSentence]) -> GlossTable:
    return GlossTable.from_pairs((word, gloss) for word, _form, gloss in _iter_glossed_words(sentences))


def build_examples(generator: CandidateGenerator, sentences: Sequence[LabelledSentence]) -> list[RankingExample]:
    """Return an example for each distinct word and gloss of `sentences`."""
    return [
        RankingExample(generator.generate_candidates(word, form), gloss, count)
        for (word, form, gloss), count in Counter(_iter_glossed_words(sentences)).items()
    ]


def _iter_glossed_words(sentences: Sequence[LabelledSentence]) -> Iterator[tuple[GlossedWord, str, str]]:
    """Yield the word, the form and the gloss of each token whose gloss has been reviewed."""
    for tokens, glosses, _is_judged in sentences:
        for word, token, gloss in zip(build_words(tokens), tokens, glosses, strict=True):
            if gloss is not None:
                yield word, token.form, gloss
