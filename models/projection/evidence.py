"""Collecting the evidence for a projected sense, and turning it into the confidence that is stored."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import repeat
from sys import intern

from msgspec.structs import astuple

from corpora.core.document import Token
from corpora.core.sense_calibration import compute_probability
from corpora.core.sense_evidence import SenseEvidence
from corpora.core.senses import get_synset_ids
from models.lemmatization.dictionary import WordnetIndex, normalize_lemma

# The log odds that a sense is right are BASE_LOG_ODDS plus the weighted fields of `SenseEvidence`. The weights are
# rounded from a logistic regression on SemEval-2013's French and Spanish, which `benchmarks.sense_projection` scores.
# Those are human translations, with few faulty links or words, so the weights of such faults are estimates.
BASE_LOG_ODDS = 2.0
EVIDENCE_WEIGHTS = {
    "link_uncertainty": -1.5,
    "is_listed": 1.0,
    "has_other_lemmas": -1.6,
    "has_other_senses": 0.0,
    "log_frequency_share": 0.7,
    "is_secondary_sense": -1.4,
    "spelling_similarity": 1.6,
    "has_pos_mismatch": -2.5,
    "is_partial_expression": -0.7,
    "is_copied": -4.0,
    "has_warning": -1.0,
    "log_review_odds": 2.0,
    "is_known_translation": 1.2,
}
_WEIGHTS_IN_FIELD_ORDER = [EVIDENCE_WEIGHTS[name] for name in SenseEvidence.__struct_fields__]


class SenseFrequencies:
    """How frequent each synset is in English. `entries` has WordNet's (lemma, synset id, sense number, count)."""

    def __init__(self, entries: Iterable[tuple[str, str, int, int]] = ()) -> None:
        self.counts: Counter[str] = Counter()
        self._secondary_senses: set[tuple[str, str]] = set()
        self._synsets_by_lemma: dict[str, list[str]] = {}
        for word, synset_id, sense_number, count in entries:
            lemma = word.replace("_", " ")
            self._synsets_by_lemma.setdefault(lemma, []).append(intern(synset_id))
            if count:
                self.counts[synset_id] += count
            if sense_number > 1:
                self._secondary_senses.add((lemma, intern(synset_id)))

    def get_source_synsets(self, source: Token) -> list[str]:
        """Return the synset ids of the English lemma of `source`."""
        return self._synsets_by_lemma.get(normalize_lemma(source.lemma), [])

    def is_secondary_sense(self, source: Token) -> bool:
        """Return whether the English lemma of `source` has a more frequent sense than those that `source` has."""
        lemma = normalize_lemma(source.lemma)
        return all((lemma, synset_id) in self._secondary_senses for synset_id in get_synset_ids(source.sense))

    def compute_log_share(self, synset_ids: set[str], other_synset_ids: Collection[str]) -> float:
        """Return the logarithm of the share of `synset_ids` in the counts of both sets, with add-one smoothing."""
        return math.log(self._sum_counts(synset_ids) / self._sum_counts(synset_ids.union(other_synset_ids)))

    def _sum_counts(self, synset_ids: set[str]) -> int:
        return len(synset_ids) + sum(map(self.counts.get, synset_ids, repeat(0)))


def group_synsets_by_lemma(wordnet: WordnetIndex) -> dict[tuple[str, str], list[str]]:
    """Return the synset ids of each (lemma, word class) of `wordnet`."""
    synset_ids: dict[tuple[str, str], list[str]] = {}
    for synset_id, lemmas in wordnet.lemmas_by_synset.items():
        for lemma in lemmas:
            synset_ids.setdefault((lemma, synset_id[-1]), []).append(synset_id)
    return synset_ids


def compute_confidence(evidence: SenseEvidence) -> float:
    return compute_probability(BASE_LOG_ODDS + math.sumprod(_WEIGHTS_IN_FIELD_ORDER, astuple(evidence)))
