"""The lemmatizer: it ranks the candidates of `candidates`, with weights that are fitted on held-out gold."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct
from rapidfuzz.distance import Prefix

from corpora.core.document import Token
from models.common import ranking
from models.common.labelled_data import LabelledSentence, iter_folds
from models.common.metrics import Score
from models.common.ranking import NO_CANDIDATE, Ranking, RankingExample
from models.lemmatization.candidates import CandidateGenerator
from models.lemmatization.lemma_table import LemmaTable
from models.lemmatization.resources import LemmaResources
from models.pos.transposition import lowercase_form

# The weights before any gold. They were tuned on Occitan with none, a little and all of its gold.
DEFAULT_WEIGHTS = {
    NO_CANDIDATE: 3.6,
    "attested": 1.4,
    "best transfer": 0.4,
    "best transfer/determiner": 2.7,
    "bias": -3.6,
    "dictionary": 4.3,
    "elided": -3.3,
    "frequency": 0.3,
    "full form": 1.4,
    "gold": 0.6,
    "gold count": 0.2,
    "gold inflected form": -0.3,
    "gold lemma": 2.3,
    "gold with other tag": 0.7,
    "lemma shape": 4.6,
    "lexicon": 7.0,
    "lexicon lemma": 1.5,
    "lexicon with other tag": 1.0,
    "little raw text": 1.5,
    "other accents": -1.6,
    "rarer than word": -3.2,
    "rarer than word/verb": 0.3,
    "related lemma": 1.5,
    "removed share": -1.1,
    "rule": 2.7,
    "rule support": 3.2,
    "rule/determiner": -0.6,
    "rule/pronoun": -0.4,
    "transfer": -0.8,
    "transfer/verb": 2.9,
    "unchanged": 2.1,
    "unchanged/name": 2.0,
    "unchanged/noun": 1.4,
    "unchanged/pronoun": 0.5,
    "unchanged/verb": -0.7,
    "variant's gold with other tag": -1.6,
    "without hyphen": 3.7,
}
# The factor on the squared distance from `DEFAULT_WEIGHTS`.
WEIGHT_PENALTY = 0.3
# The weights are fitted on this many held-out tokens. More take longer and gain little.
HELD_OUT_TOKEN_COUNT = 6000
# See `discount_ranking`. It was measured on Occitan.
TAG_SENSITIVITY = 0.25
# Words with these tags keep their capitals.
CASE_PRESERVING_TAGS = ("PROPN", "X", "SYM", "NUM")
# The number of (form, UPOS) pairs whose ranking a model keeps in memory.
CACHE_SIZE = 50_000


class Lemmatizer(Struct, dict=True):
    """A trained lemmatizer. The field names are stored in archives."""

    gold: LemmaTable
    resources: LemmaResources
    weights: dict[str, float]
    # The accuracy on held-out gold, given its tags.
    held_out_score: Score = Score()

    @property
    def has_gold(self) -> bool:
        return bool(self.gold.counts)

    def rank_values(self, tokens: Sequence[Token]) -> list[Ranking]:
        """Return the lemmas of each of `tokens`, which need a form and a UPOS."""
        return [
            ranking.discount_ranking(self._rank_cached(token.form, token.upos), token, TAG_SENSITIVITY)
            for token in tokens
        ]

    @cached_property
    def _rank_cached(self) -> Callable[[str, str], Ranking]:
        return lru_cache(CACHE_SIZE)(self._rank_lemmas)

    @cached_property
    def _generator(self) -> CandidateGenerator:
        return CandidateGenerator(self.gold, self.resources)

    def _rank_lemmas(self, form: str, upos: str) -> Ranking:
        word = lowercase_form(form)
        if not any(map(str.isalpha, word)) and word not in self.gold.counts:
            return [(form, 1.0)]
        candidates = self._generator.generate_candidates(word, upos)
        lemmas = ranking.rank_candidates(candidates, self.weights)
        return [(self._restore_case(lemma, form, upos), probability) for lemma, probability in lemmas]

    def _restore_case(self, lemma: str, form: str, upos: str) -> str:
        """Return `lemma`, which is in lower case, as the gold writes it, or else as is usual for `upos`."""
        word = lowercase_form(form)
        counts = self.gold.get_lemma_counts(word, upos)
        if spellings := [spelling for spelling in counts if lowercase_form(spelling) == lemma]:
            return max(spellings, key=counts.__getitem__)
        for table in (self.gold, self.resources.lexicon):
            if spelling := table.spellings.get(lemma, {}).get(upos):
                return spelling
        has_inner_capital = lemma == word and form[1:] != form[1:].lower()
        if (upos in CASE_PRESERVING_TAGS or (has_inner_capital and upos == "NOUN")) and len(word) == len(form):
            stem_length = Prefix.similarity(word, lemma)
            return form[:stem_length] + lemma[stem_length:]
        tables = (self.gold, self.resources.lexicon, *self.resources.related_tables)
        votes = next((table.capitalization_votes[upos] for table in tables if table.capitalization_votes[upos]), 0)
        return lemma[:1].upper() + lemma[1:] if votes > 0 else lemma


def fit_lemmatizer(sentences: Sequence[LabelledSentence], resources: LemmaResources) -> Lemmatizer:
    """Train on the gold lemmas of `sentences`, which may be empty."""
    examples = []
    for training, held_out in iter_folds(sentences, HELD_OUT_TOKEN_COUNT):
        examples += build_examples(CandidateGenerator(count_lemmas(training), resources), held_out)
    weights = ranking.fit_weights(examples, DEFAULT_WEIGHTS, WEIGHT_PENALTY)
    return Lemmatizer(count_lemmas(sentences), resources, weights, ranking.score_examples(examples, weights))


def count_lemmas(sentences: Sequence[LabelledSentence]) -> LemmaTable:
    return LemmaTable.from_entries(_list_entries(sentences))


def build_examples(generator: CandidateGenerator, sentences: Sequence[LabelledSentence]) -> list[RankingExample]:
    """Return an example for each distinct word, UPOS and lemma of `sentences`."""
    counts = Counter(
        (lowercase_form(form), upos, lowercase_form(lemma)) for form, upos, lemma in _list_entries(sentences)
    )
    return [
        RankingExample(generator.generate_candidates(word, upos), lemma, count)
        for (word, upos, lemma), count in counts.items()
    ]


def _list_entries(sentences: Sequence[LabelledSentence]) -> list[tuple[str, str, str]]:
    return [
        (token.form, token.upos, lemma)
        for sentence in sentences
        for token, lemma in zip(sentence.tokens, sentence.values, strict=True)
        if lemma
    ]
