"""Scoring a segmentation against gold, with the metrics of the CoNLL 2018 shared task (Zeman et al., 2018).

Both sides must have the same text, apart from whitespace. Tokens and sentences match if they cover the same characters.
Where either side has a multiword, words match by the longest common subsequence of their forms.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from corpora.core.document import Multiword, Sentence, Token


class MatchCounts(NamedTuple):
    """The counts behind an F1 score."""

    correct: int
    gold: int
    predicted: int

    @property
    def f1_percent(self) -> float:
        return 200 * self.correct / (self.gold + self.predicted) if self.correct else 0.0


class _WrittenToken(NamedTuple):
    """A token or a multiword, and its number of characters other than whitespace."""

    length: int
    words: list[Token]


def _list_written_tokens(sentence: Sentence) -> list[_WrittenToken]:
    return [
        _WrittenToken(
            sum(map(str.isprintable, "".join(unit.form.split()))),
            sentence.tokens[index : unit.last] if isinstance(unit, Multiword) else [unit],
        )
        for index, unit in sentence.get_surface_tokens().items()
    ]


def _index_by_span(sentences: Sequence[Sentence]) -> dict[tuple[int, int], list[Token]]:
    """Return the words of each written token of `sentences`, by its start and end offsets."""
    tokens = [token for sentence in sentences for token in _list_written_tokens(sentence)]
    spans = pairwise(accumulate((token.length for token in tokens), initial=0))
    return {span: token.words for span, token in zip(spans, tokens, strict=True)}


def _find_sentence_spans(sentences: Sequence[Sentence]) -> set[tuple[int, int]]:
    lengths = (sum(token.length for token in _list_written_tokens(sentence)) for sentence in sentences)
    return set(pairwise(accumulate(lengths, initial=0)))


def _iter_regions(spans: dict[tuple[int, int], list[Token]], shared_ends: set[int]) -> Iterator[list[list[Token]]]:
    """Group the written tokens of `spans` into regions, each of which stops at one of `shared_ends`."""
    region = []
    for (start, end), words in spans.items():
        region.append(words)
        if end in shared_ends and end > start:
            yield region
            region = []


def align_words(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[tuple[Token, Token]]:
    """Return the (gold, predicted) pairs of the words that the two segmentations share."""
    gold_spans = _index_by_span(gold)
    predicted_spans = _index_by_span(predicted)
    shared_ends = {end for _start, end in gold_spans} & {end for _start, end in predicted_spans}
    regions = zip(_iter_regions(gold_spans, shared_ends), _iter_regions(predicted_spans, shared_ends), strict=False)
    pairs = []
    for gold_region, predicted_region in regions:
        gold_words = [word for words in gold_region for word in words]
        predicted_words = [word for words in predicted_region for word in words]
        if len(gold_words) == len(predicted_words) == 1:
            pairs.append((gold_words[0], predicted_words[0]))
        elif len(gold_words) > len(gold_region) or len(predicted_words) > len(predicted_region):
            gold_forms = [word.form.lower() for word in gold_words]
            predicted_forms = [word.form.lower() for word in predicted_words]
            for start, predicted_start, size in LCSseq.opcodes(gold_forms, predicted_forms).as_matching_blocks():
                pairs += zip(gold_words[start:][:size], predicted_words[predicted_start:][:size], strict=True)
    return pairs


def count_matches(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, MatchCounts]:
    """Return the counts of "tokens", "words" and "sentences"."""

    def compare_spans(gold_spans: set[tuple[int, int]], predicted_spans: set[tuple[int, int]]) -> MatchCounts:
        return MatchCounts(len(gold_spans & predicted_spans), len(gold_spans), len(predicted_spans))

    word_counts = [sum(len(sentence.tokens) for sentence in sentences) for sentences in (gold, predicted)]
    return {
        "tokens": compare_spans(set(_index_by_span(gold)), set(_index_by_span(predicted))),
        "words": MatchCounts(len(align_words(gold, predicted)), *word_counts),
        "sentences": compare_spans(_find_sentence_spans(gold), _find_sentence_spans(predicted)),
    }


def score_segmentation(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """Return the F1, in percent, of "tokens", "words" and "sentences"."""
    return {name: counts.f1_percent for name, counts in count_matches(gold, predicted).items()}


def build_raw_text(gold: Sequence[Sentence]) -> str:
    """Return the text of `gold` as one paragraph. A sentence's `# text` is used if it has the letters of its tokens."""
    texts = []
    for sentence in gold:
        comment = sentence.get_comment("text")
        has_same_letters = "".join(comment.split()) == "".join(sentence.text.split())
        texts.append(comment if has_same_letters else sentence.text)
    return " ".join(texts)
