"""Proposing lemmas for a word, each with the features by which `models.common.ranking` chooses among them."""

import math
from collections import Counter, defaultdict
from heapq import nlargest

from corpora.core.normalization import fold_case_and_accents
from models.common.ranking import Candidates, Features
from models.lemmatization.dictionary import get_dictionary_lemma
from models.lemmatization.lemma_table import LemmaTable
from models.lemmatization.resources import MIN_STEM_LENGTH, LemmaResources
from models.lemmatization.rewrite_rules import get_rule
from models.pos.transposition import lowercase_form

# The rules propose this many lemmas, besides the attested ones.
RULE_CANDIDATE_COUNT = 3
# A word with this many gold occurrences under its tag gets no candidates from rules.
WELL_KNOWN_COUNT = 3
# Added to a probability before its logarithm is taken.
PROBABILITY_FLOOR = 0.002
# A verb's stem is combined with this many of the most frequent endings of verb lemmas, which have this length.
VERB_ENDING_COUNT = 5
VERB_ENDING_LENGTH = 2
# A verb's ending has at most this many characters.
MAX_INFLECTION_LENGTH = 7
# A raw text with this many distinct words attests about half as many lemmas as a large one.
SMALL_VOCABULARY_SIZE = 3000
VERB_TAGS = ("VERB", "AUX")
# Most features have a second weight for each of these classes. Other tags form one more class.
WORD_CLASSES = {
    "VERB": "verb",
    "AUX": "verb",
    "NOUN": "noun",
    "ADJ": "adjective",
    "PROPN": "name",
    "PRON": "pronoun",
    "DET": "determiner",
}


class CandidateGenerator:
    """Combines the `gold` of a language with its other `resources`. Words and lemmas are in lower case."""

    def __init__(self, gold: LemmaTable, resources: LemmaResources) -> None:
        self.gold = gold
        self.resources = resources
        table = next((table for table in (*resources.related_tables, resources.lexicon) if table.counts), gold)
        ending_counts = Counter(
            lemma[-VERB_ENDING_LENGTH:]
            for source in (table, gold)
            for lemma, spellings in source.spellings.items()
            if "VERB" in spellings
        )
        self.verb_endings = [ending for ending, _count in ending_counts.most_common(VERB_ENDING_COUNT)]

    def generate_candidates(self, word: str, upos: str) -> Candidates:
        candidates: Candidates = defaultdict(dict)
        candidates[word]["unchanged"] = 1.0
        self._add_gold_lemmas(candidates, word, upos)
        self._add_listed_lemmas(candidates, word, upos)
        probabilities = self.gold.rules.rewrite_word(word, upos, self.resources.apply_rules(word, upos))
        if sum(self.gold.get_lemma_counts(word, upos).values()) < WELL_KNOWN_COUNT:
            self._add_rule_lemmas(candidates, word, upos, probabilities)
        word_class = WORD_CLASSES.get(upos, "other")
        for lemma, features in candidates.items():
            features["rule"] = _scale_probability(probabilities.get(lemma, 0.0))
            self._describe_lemma(features, word, lemma, upos)
            features |= {f"{name}/{word_class}": amount for name, amount in features.items()}
        return dict(candidates)

    def _add_gold_lemmas(self, candidates: Candidates, word: str, upos: str) -> None:
        """Add the lemmas that the gold gives to `word`, or to a spelling of it with other accents."""
        for spelling in self.gold.words_by_folded_form.get(fold_case_and_accents(word), ()):
            for tag, counts in self.gold.counts[spelling].items():
                name = ("gold" if spelling == word else "variant's gold") + ("" if tag == upos else " with other tag")
                total = sum(counts.values())
                for lemma, count in counts.items():
                    features = candidates[lowercase_form(lemma)]
                    features[name] = max(features.get(name, 0.0), count / total)
                    if name == "gold":
                        features["gold count"] = math.log1p(count)

    def _add_listed_lemmas(self, candidates: Candidates, word: str, upos: str) -> None:
        """Add the lemmas from the lexicons, simplemma's dictionary and the word list."""
        for tag, counts in self.resources.lexicon.counts.get(word, {}).items():
            for lemma in counts:
                candidates[lowercase_form(lemma)]["lexicon" if tag == upos else "lexicon with other tag"] = 1.0
        spelling = word.capitalize() if upos == "NOUN" else word
        if lemma := get_dictionary_lemma(spelling, self.resources.language):
            candidates[lowercase_form(lemma)]["dictionary"] = 1.0
        for rank, (lemma, share) in enumerate(self.resources.transfer_lemmas(word, upos).items()):
            candidates[lemma] |= {"transfer": share, "best transfer": float(rank == 0)}
        if (bare_word := word.strip("-")) and bare_word != word:
            candidates[bare_word]["without hyphen"] = 1.0
        if bare_word.endswith("'") or bare_word.startswith("'"):
            self._add_full_forms(candidates, bare_word)

    def _add_full_forms(self, candidates: Candidates, elided_word: str) -> None:
        """Add the most frequent word that has a vowel in place of the apostrophe of `elided_word`."""
        letters = elided_word.strip("'")
        counts = {letters + vowel: self.resources.word_counts.get(letters + vowel, 0) for vowel in "aeiou"}
        full_form = max(counts, key=counts.__getitem__)
        if counts[full_form]:
            candidates[full_form]["full form"] = 1.0

    def _add_rule_lemmas(self, candidates: Candidates, word: str, upos: str, probabilities: dict[str, float]) -> None:
        """Add the likeliest results of the rules, and the attested words that resemble any result.

        `probabilities` gains the attested words, each with the probability of the result that it resembles.
        """
        for lemma in nlargest(RULE_CANDIDATE_COUNT, probabilities, key=probabilities.__getitem__):
            candidates.setdefault(lemma, {})
        guesses = [lemma for lemma, probability in probabilities.items() if probability > PROBABILITY_FLOOR]
        if upos in VERB_TAGS:
            stem_lengths = range(max(len(word) - MAX_INFLECTION_LENGTH, MIN_STEM_LENGTH), len(word) + 1)
            guesses += [word[:length] + ending for length in stem_lengths for ending in self.verb_endings]
        for guess in guesses:
            for lemma in self._find_attested_spellings(guess):
                features = candidates[lemma]
                if lemma != guess and probabilities.get(guess, 0.0) >= probabilities.get(lemma, 0.0):
                    features["other accents"] = 1.0
                    probabilities[lemma] = probabilities.get(guess, 0.0)

    def _find_attested_spellings(self, guess: str) -> list[str]:
        folded_guess = fold_case_and_accents(guess)
        return [
            *self.gold.lemmas_by_folded_form.get(folded_guess, ()),
            *self.resources.lexicon.lemmas_by_folded_form.get(folded_guess, ()),
            *self.resources.words_by_folded_form.get(folded_guess, ()),
        ]

    def _describe_lemma(self, features: Features, word: str, lemma: str, upos: str) -> None:
        """Add the features that do not depend on how `lemma` was proposed."""
        resources = self.resources
        features["bias"] = 1.0
        if tags := self.gold.spellings.get(lemma):
            features["gold lemma" if upos in tags else "gold lemma with other tag"] = 1.0
        elif self.gold.get_lemma_counts(lemma, upos):
            features["gold inflected form"] = 1.0
        if upos in resources.lexicon.spellings.get(lemma, ()):
            features["lexicon lemma"] = 1.0
        if resources.is_related_lemma(lemma, upos):
            features["related lemma"] = 1.0
        prior = resources.estimate_lemma_probability(lemma, upos)
        features["lemma shape"] = _scale_probability(self.gold.rules.estimate_unchanged_probability(lemma, upos, prior))
        if "'" in (lemma[:1], lemma[-1:]):
            features["elided"] = 1.0
        if lemma == word:
            return
        # Without raw text, a lemma that is not attested is no less likely.
        features["little raw text"] = SMALL_VOCABULARY_SIZE / (SMALL_VOCABULARY_SIZE + len(resources.word_counts))
        if count := resources.word_counts.get(lemma):
            features["attested"] = 1.0
            features["frequency"] = math.log(count) / 5
        rarity = math.log1p(resources.word_counts.get(word, 0)) - math.log1p(count or 0)
        features["rarer than word"] = max(rarity, 0.0) / 5
        removed, appended = get_rule(word, lemma)
        features["rule support"] = math.sqrt(resources.estimate_rule_support(removed, appended))
        removed, _appended = get_rule(fold_case_and_accents(word), fold_case_and_accents(lemma))
        features["removed share"] = len(removed) / len(word)


def _scale_probability(probability: float) -> float:
    """Return the logarithm of `probability`, scaled to run from 0 to about 1."""
    return 1 - math.log(probability + PROBABILITY_FLOOR) / math.log(PROBABILITY_FLOOR)
