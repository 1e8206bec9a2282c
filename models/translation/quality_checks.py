"""Reference-free checks for a bad translation. A sentence with a warning comes first in the review queue.

Lengths are in characters, without spaces. A length ratio is the target's length divided by the source's.
"""

from collections.abc import Sequence
from itertools import groupby
from statistics import median

from models.alignment.data import SURE_LINK_THRESHOLD, Link, SentencePair

# The sentence comment that holds the warning codes, separated by spaces.
WARNING_COMMENT_KEY = "warning"
# The warning codes. They are stored in sentences and in `Coverage`, and are exported, so they must never change.
EMPTY = "empty"
TRUNCATED = "cut-short"
REPETITION = "looping"
UNTRANSLATED = "untranslated"
MISSING_CHARACTERS = "missing-characters"

# Replaces a character that is outside a model's vocabulary, as in SentencePiece's output.
UNK_MARKER = "⁇"

# The length ratio is estimated from sources longer than this, and only if there are enough of them.
RATIO_SOURCE_LENGTH_THRESHOLD = 20
MIN_RATIO_SAMPLE_SIZE = 5
# A translation is repetitive if a phrase repeats this many times in a row, and this many more than in the source.
MIN_REPEAT_COUNT = 3
MIN_EXTRA_REPEAT_COUNT = 2
MAX_REPEATED_PHRASE_LENGTH = 12
# It is also repetitive if it is longer than factor * expected length + margin.
MAX_LENGTH_FACTOR = 2
MAX_LENGTH_MARGIN = 30
# It is truncated if it is shorter than factor * expected length - margin. This margin is in source characters.
MIN_LENGTH_FACTOR = 0.6
MIN_LENGTH_MARGIN = 5
# This many unlinked source words in a row may be an omitted clause.
MIN_OMITTED_WORD_COUNT = 8
# It is untranslated if it contains more than this share of the source's lower-case words.
MAX_COPIED_SHARE = 0.6


def estimate_length_ratio(pairs: Sequence[SentencePair]) -> float:
    """Return the median length ratio of `pairs`: from English, about 1.2 for French and 0.3 for Chinese."""
    ratios = [
        _count_characters(target) / _count_characters(source)
        for source, target in pairs
        if target and _count_characters(source) > RATIO_SOURCE_LENGTH_THRESHOLD
    ]
    return median(ratios) if len(ratios) >= MIN_RATIO_SAMPLE_SIZE else 1.0


def detect_quality_issues(
    source: Sequence[str], target: Sequence[str], length_ratio: float = 1.0, is_truncated: bool = False
) -> list[str]:
    """Return the warning codes for `target`. `is_truncated` says that the caller already has evidence of truncation."""
    if not target or (_has_alphanumerics(source) and not _has_alphanumerics(target)):
        return [EMPTY]
    length = _count_characters(target)
    expected_length = _count_characters(source) * length_ratio
    is_too_long = length > MAX_LENGTH_FACTOR * expected_length + MAX_LENGTH_MARGIN
    is_too_short = length < MIN_LENGTH_FACTOR * expected_length - MIN_LENGTH_MARGIN * length_ratio
    repeat_threshold = max(MIN_REPEAT_COUNT, _count_repeats(source) + MIN_EXTRA_REPEAT_COUNT)

    codes = []
    if is_too_long or _count_repeats(target) >= repeat_threshold:
        codes.append(REPETITION)
    elif is_truncated or is_too_short:
        codes.append(TRUNCATED)
    if _is_untranslated(source, target):
        codes.append(UNTRANSLATED)
    if any(UNK_MARKER in word or "\N{REPLACEMENT CHARACTER}" in word for word in target):
        codes.append(MISSING_CHARACTERS)
    return codes


def has_omitted_clause(pair: SentencePair, links: Sequence[Link], length_ratio: float) -> bool:
    """Return whether a long run of source words has no sure link, and the target is too short to contain half of it."""
    source, target = pair
    linked_indices = {link.source for link in links if link.confidence >= SURE_LINK_THRESHOLD}
    word_indices = [index for index, word in enumerate(source) if word[0].isalnum()]
    unlinked_runs = [
        [source[index] for index in run]
        for is_linked, run in groupby(word_indices, lambda index: index in linked_indices)
        if not is_linked
    ]
    longest_run = max(unlinked_runs, key=len, default=[])
    if len(longest_run) < MIN_OMITTED_WORD_COUNT:
        return False
    min_length = length_ratio * (_count_characters(source) - _count_characters(longest_run) / 2)
    return _count_characters(target) < min_length


def _count_characters(words: Sequence[str]) -> int:
    return sum(map(len, words))


def _has_alphanumerics(words: Sequence[str]) -> bool:
    return any(character.isalnum() for word in words for character in word)


def _count_repeats(words: Sequence[str]) -> int:
    """Return the most times in a row that a word or a phrase occurs. A single duplicated word is ignored."""
    max_count = 1
    if len(words) - len(set(words)) <= 1:
        return max_count
    for phrase_length in range(1, min(len(words) // 2, MAX_REPEATED_PHRASE_LENGTH) + 1):
        match_count = 0
        for word, later_word in zip(words, words[phrase_length:], strict=False):
            match_count = match_count + 1 if word == later_word else 0
            if match_count >= phrase_length * max_count:
                max_count += 1
    return max_count


def _is_untranslated(source: Sequence[str], target: Sequence[str]) -> bool:
    """Names and numbers are correctly copied, so only lower-case words count."""
    words = {word for word in source if len(word) > 1 and word.isalpha() and word.islower()}
    return len(words) > 1 and len(words.intersection(target)) > MAX_COPIED_SHARE * len(words)
