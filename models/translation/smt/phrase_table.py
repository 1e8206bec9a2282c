"""Extracting the phrase pairs that are consistent with word links, and scoring them (Koehn, Och and Marcu 2003)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log

from msgspec import Struct

from corpora.i18n import gettext as _
from corpora.progress import Progress
from models.alignment.data import SOURCE, TARGET, Link, SentencePair

# The most words in a source phrase, and the most translations that the table keeps for one.
MAX_PHRASE_LENGTH = 4
MAX_OPTIONS_PER_PHRASE = 8
# Subtracted from each phrase pair's count, since a pair that occurs once is usually an alignment error.
DISCOUNT = 0.7
# Above this many distinct pairs, multiword pairs that have occurred once are pruned, which bounds the memory.
PRUNING_THRESHOLD = 4_000_000
# Rounding keeps the archive small.
SCORE_DECIMALS = 2
# The word that an unlinked word is aligned to.
NULL_WORD = ""

# (source index, target index) of each link, relative to the start of the phrases.
type PhraseLinks = tuple[tuple[int, int], ...]
# (source phrase, target phrase, links), with spaces between the words.
type PhrasePair = tuple[str, str, PhraseLinks]


class TranslationOption(Struct, array_like=True, gc=False):
    """One translation of a source phrase. Archives store its fields by position."""

    words: tuple[str, ...]
    links: PhraseLinks
    # log P(target | source), log P(source | target), then the log lexical weights in the same two directions.
    scores: tuple[float, float, float, float]


def build_phrase_table(
    pairs: Sequence[SentencePair], alignments: Sequence[list[Link]], progress: Progress
) -> dict[str, list[TranslationOption]]:
    """Return the best options of each source phrase. `alignments` has the links of each of `pairs`."""
    source_counts: Counter[str] = Counter()
    target_counts: Counter[str] = Counter()
    # Each (source, target) has its total count and its most frequent links.
    merged_pairs: dict[tuple[str, str], tuple[int, PhraseLinks]] = {}
    for (source, target, links), count in _count_phrase_pairs(pairs, alignments, progress).most_common():
        source_counts[source] += count
        target_counts[target] += count
        previous_count, most_frequent_links = merged_pairs.get((source, target), (0, links))
        merged_pairs[source, target] = (previous_count + count, most_frequent_links)

    forward_model = _LexicalModel(pairs, alignments, given_side=SOURCE)
    backward_model = _LexicalModel(pairs, alignments, given_side=TARGET)
    table: dict[str, list[TranslationOption]] = defaultdict(list)
    for (source, target), (count, links) in merged_pairs.items():
        phrases = (source.split(" "), target.split(" "))
        scores = (
            round(log((count - DISCOUNT) / source_counts[source]), SCORE_DECIMALS),
            round(log((count - DISCOUNT) / target_counts[target]), SCORE_DECIMALS),
            round(forward_model.compute_log_weight(phrases, links), SCORE_DECIMALS),
            round(backward_model.compute_log_weight(phrases, links), SCORE_DECIMALS),
        )
        table[source].append(TranslationOption(tuple(phrases[TARGET]), links, scores))
    return {
        source: sorted(options, key=_compute_pruning_score, reverse=True)[:MAX_OPTIONS_PER_PHRASE]
        for source, options in table.items()
    }


def _compute_pruning_score(option: TranslationOption) -> float:
    """Return the sum of the scores, in which log P(target | source) counts twice."""
    return sum(option.scores) + option.scores[0]


def _count_phrase_pairs(
    pairs: Sequence[SentencePair], alignments: Sequence[list[Link]], progress: Progress
) -> Counter[PhrasePair]:
    counts: Counter[PhrasePair] = Counter()
    threshold = PRUNING_THRESHOLD
    for index, (pair, links) in enumerate(zip(pairs, alignments, strict=True)):
        progress(index, len(pairs), _("Collecting phrases"))
        counts.update(extract_phrase_pairs(pair, links))
        if len(counts) > threshold:
            counts = Counter({key: count for key, count in counts.items() if count > 1 or " " not in key[SOURCE]})
            threshold = len(counts) + PRUNING_THRESHOLD // 2
    return counts


def extract_phrase_pairs(pair: SentencePair, links: Sequence[Link]) -> Iterator[PhrasePair]:
    """Yield each source span and target span whose words are linked only to each other.

    A target span is also yielded with one adjacent unlinked word, on its left or on its right.
    """
    source, target = pair
    index_pairs = sorted((link.source, link.target) for link in links)
    linked_targets = {j for _i, j in index_pairs}
    for start in range(len(source)):
        for end in range(start + 1, min(start + MAX_PHRASE_LENGTH, len(source)) + 1):
            inner_links = [(i, j) for i, j in index_pairs if start <= i < end]
            if not inner_links:
                continue
            first = min(j for _i, j in inner_links)
            last = max(j for _i, j in inner_links)
            if last - first > MAX_PHRASE_LENGTH:
                continue
            target_link_count = sum(first <= j <= last for _i, j in index_pairs)
            if target_link_count > len(inner_links):
                continue
            target_spans = [(first, last + 1)]
            if first > 0 and first - 1 not in linked_targets:
                target_spans.append((first - 1, last + 1))
            if last + 1 < len(target) and last + 1 not in linked_targets:
                target_spans.append((first, last + 2))
            for target_start, target_end in target_spans:
                phrase_links = tuple((i - start, j - target_start) for i, j in inner_links)
                yield " ".join(source[start:end]), " ".join(target[target_start:target_end]), phrase_links


class _LexicalModel:
    """Word translation probabilities, P(word | linked word of `given_side`), estimated from links."""

    def __init__(self, pairs: Sequence[SentencePair], alignments: Sequence[list[Link]], given_side: int) -> None:
        self.given_side = given_side
        self.predicted_side = TARGET if given_side == SOURCE else SOURCE
        # Keyed by (given word, predicted word).
        self.pair_counts: Counter[tuple[str, str]] = Counter()
        for pair, links in zip(pairs, alignments, strict=True):
            index_pairs = [(link.source, link.target) for link in links]
            for word, given_words in self._iter_linked_words(pair, index_pairs):
                self.pair_counts.update((given_word, word) for given_word in given_words)
        self.given_counts: Counter[str] = Counter()
        for (given_word, _word), count in self.pair_counts.items():
            self.given_counts[given_word] += count

    def compute_log_weight(self, phrases: SentencePair, links: PhraseLinks) -> float:
        """Return the log lexical weight: Σ over predicted words of the log of their mean P(word | linked word)."""
        log_probabilities = []
        for word, given_words in self._iter_linked_words(phrases, links):
            total = sum(self.pair_counts[given, word] / (self.given_counts[given] + 1) for given in given_words)
            log_probabilities.append(log(total / len(given_words)))
        return sum(log_probabilities)

    def _iter_linked_words(
        self, pair: SentencePair, links: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield each word of the predicted side, with the words that it is linked to, or with NULL_WORD."""
        given_sentence = pair[self.given_side]
        for index, word in enumerate(pair[self.predicted_side]):
            given_words = [
                given_sentence[link[self.given_side]] for link in links if link[self.predicted_side] == index
            ]
            yield word, given_words or [NULL_WORD]
