"""The result of word list induction, and the selection of pairs from it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from msgspec import Struct

from corpora.core.tagsets import map_to_upos
from models.pos.transposition import lowercase_form

# With no validated tag, a form is transposed only if its best equivalent has at least this probability.
MIN_PAIR_PROBABILITY = 0.25
# When candidates from a new text are merged with earlier ones, those count as this many occurrences of the form.
EARLIER_CANDIDATE_COUNT = 2


class Candidate(Struct, array_like=True, frozen=True, gc=False):
    """A possible equivalent of a form. Saved models store the fields by position."""

    word: str
    upos: str
    # The share of the form's occurrences that stand for `word` with the tag `upos`.
    probability: float


# By form, in lower case.
Candidates = dict[str, list[Candidate]]
# By form, in lower case: the UPOS tags that it has in the target language's gold.
ValidatedTags = dict[str, list[str]]


def merge_candidates(earlier: Candidates, later: Candidates, later_counts: Mapping[str, int]) -> Candidates:
    """Return the candidates of two texts. `later_counts` has the number of occurrences of each form in the second."""
    merged = earlier | later
    for form in earlier.keys() & later.keys():
        later_share = later_counts[form] / (later_counts[form] + EARLIER_CANDIDATE_COUNT)
        merged[form] = [
            Candidate(candidate.word, candidate.upos, share * candidate.probability)
            for candidates, share in ((earlier[form], 1 - later_share), (later[form], later_share))
            for candidate in candidates
        ]
    return merged


def find_validated_tags(tagged_forms: Iterable[tuple[str, str]]) -> ValidatedTags:
    """Return the UPOS tags of each form, in lower case, from (form, tag) pairs. An empty tag is not validated."""
    tags_by_form = defaultdict(set)
    for form, tag in set(tagged_forms):
        if upos := map_to_upos(tag):
            tags_by_form[lowercase_form(form)].add(upos)
    return {form: sorted(tags) for form, tags in sorted(tags_by_form.items())}


def select_equivalent(candidates: list[Candidate], validated_tags: Container[str] | None = None) -> tuple[str, float]:
    """Return the most probable word that has one of `validated_tags`, with its probability, or else ("", 0)."""
    probabilities: dict[str, float] = defaultdict(float)
    for candidate in candidates:
        if not validated_tags or candidate.upos in validated_tags:
            probabilities[candidate.word] += candidate.probability
    word = max(probabilities, key=probabilities.__getitem__, default="")
    return word, probabilities[word]


def select_pairs(candidates_by_form: Candidates, validated_tags: ValidatedTags) -> dict[str, str]:
    """Return the `select_equivalent` of each form that has a likely one. It may be the form itself."""
    pairs = {}
    for form, candidates in candidates_by_form.items():
        word, probability = select_equivalent(candidates, validated_tags.get(form))
        if probability >= MIN_PAIR_PROBABILITY or (word and form in validated_tags):
            pairs[form] = word
    return pairs
