"""Cleaning parallel text and splitting it into training, tuning and test sets, after Nasiruddin et al. (2015)."""

import html
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from corpora.core.tokenizers import tokenize
from models.alignment.data import SentencePair

# A pair is dropped if a side has more words than this, or if one side is this many times longer than the other.
MAX_SENTENCE_LENGTH = 50
MAX_LENGTH_RATIO = 9
# The test set gets the remaining 5%.
TRAIN_PERCENT = 85
TUNE_PERCENT = 10
# A shorter source is probably a dictionary entry: useful for training, but no test of translating sentences.
MIN_HELD_OUT_LENGTH = 4

_MARKUP_PATTERN = re.compile(r"</?[A-Za-z][^<>]*>|<!--.*?-->")
_PUNCTUATION_TABLE = str.maketrans(
    {"…": "...", "\u200b": "", "\ufeff": "", "\xad": ""}
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‘’‚´", "'")
    | dict.fromkeys("–—‐‑", "-")
)
_REPEATED_PUNCTUATION_PATTERN = re.compile(r"([!?,;:।-])\1+|(?<=\.\.\.)\.+")


class ParallelSplits(NamedTuple):
    """Tokenized sentence pairs, with lower-case sources."""

    train: list[SentencePair]
    tune: list[SentencePair]
    test: list[SentencePair]
    # The number of dropped pairs, by cause: "empty", "long", "ratio" or "repeated".
    dropped: Counter[str]


def normalize_characters(text: str) -> str:
    """Apply NFC, map punctuation to ASCII, and collapse repeated punctuation.

    The paper uses NFD. NFC merges the same spellings, and is the form that Orpail stores.
    """
    text = unicodedata.normalize("NFC", text)
    text = text.replace("``", '"').replace("''", '"').translate(_PUNCTUATION_TABLE)
    return _REPEATED_PUNCTUATION_PATTERN.sub(r"\1", text)


def clean_text(text: str) -> str:
    """Remove HTML tags from `text`, decode its entities, and normalize its characters."""
    return normalize_characters(html.unescape(_MARKUP_PATTERN.sub(" ", text)))


def clean_parallel_text(text: str, language: str) -> list[str]:
    """Clean and tokenize one side of a sentence pair."""
    return tokenize(clean_text(text), language).forms


def split_parallel_data(texts: Iterable[tuple[str, str]], source_language: str, target_language: str) -> ParallelSplits:
    """Clean, filter and split `texts`. A hash of the source picks the split, so its translations stay together."""
    splits = ParallelSplits([], [], [], Counter())
    seen_pairs = set()
    for source_text, target_text in texts:
        source = tuple(word.lower() for word in clean_parallel_text(source_text, source_language))
        target = tuple(clean_parallel_text(target_text, target_language))
        pair = (source, target)
        drop_cause = "repeated" if pair in seen_pairs else _get_drop_cause(pair)
        if drop_cause:
            splits.dropped[drop_cause] += 1
            continue
        seen_pairs.add(pair)
        bucket = zlib.crc32(" ".join(source).encode()) % 100
        if bucket < TRAIN_PERCENT or len(source) < MIN_HELD_OUT_LENGTH:
            splits.train.append(pair)
        elif bucket < TRAIN_PERCENT + TUNE_PERCENT:
            splits.tune.append(pair)
        else:
            splits.test.append(pair)
    return splits


def _get_drop_cause(pair: SentencePair) -> str:
    """Return why the lengths of `pair` make it unusable, or "" if they do not."""
    shorter_length, longer_length = sorted(map(len, pair))
    if shorter_length == 0:
        return "empty"
    if longer_length > MAX_SENTENCE_LENGTH:
        return "long"
    if longer_length > MAX_LENGTH_RATIO * shorter_length:
        return "ratio"
    return ""
