"""Reading the user's own file of translations, which has a line for each line of `export --format lines`."""

from collections.abc import Collection, Sequence
from itertools import islice
from statistics import StatisticsError, correlation

from corpora.formats import InputFile, pharaoh
from corpora.formats.parallel import read_translations
from corpora.formats.tokenized_text import split_token_forms
from corpora.models import Corpus
from models.alignment.data import Link
from models.translation import PrecomputedTranslator, Translation

# The confidence of a link in the file.
PRECOMPUTED_LINK_CONFIDENCE = 0.9
# A file may go on after the source's last sentence, if its lines are as long as the sentences that they translate: the
# lengths of the last so many must correlate this well. A missing or an extra line shifts them, which gives about 0.
MAX_COMPARED_LINE_COUNT = 40
MIN_COMPARED_LINE_COUNT = 10
MIN_LENGTH_CORRELATION = 0.7


def read_translation_file(file: InputFile, source: Corpus, end_lines: Collection[int]) -> PrecomputedTranslator:
    """Read the translations of `source`. The file may stop at any of `end_lines`, the ends of its documents."""
    # Trailing blank lines may or may not be empty translations.
    min_line_count = pharaoh.count_lines(file)
    max_line_count = sum(1 for _line in file.read_lines())
    end_line = max((end for end in end_lines if min_line_count <= end <= max_line_count), default=None)
    sentences = source.sentences.included().in_reading_order().values_list("content", flat=True).iterator()
    word_counts = [len(split_token_forms(sentence.tokens)[0]) for sentence in islice(sentences, end_line)]
    sentence_count = len(word_counts)
    if min_line_count > sentence_count and _starts_with_translations(file, word_counts):
        # The other lines translate documents that the source lacks, and are not read.
        word_counts += [0] * (min_line_count - sentence_count)
    translations = []
    for text, index_pairs in islice(read_translations(file, word_counts), sentence_count):
        if index_pairs is None:
            translations.append(Translation(text))
        else:
            translations.append(Translation(text, [Link(i, j, PRECOMPUTED_LINK_CONFIDENCE) for i, j in index_pairs]))
    return PrecomputedTranslator(translations)


def _starts_with_translations(file: InputFile, word_counts: Sequence[int]) -> bool:
    """Return whether the first lines of `file` have the lengths of translations of sentences with `word_counts`."""
    if len(word_counts) < MIN_COMPARED_LINE_COUNT:
        return False
    line_lengths = [len(line) for line in islice(file.read_lines(), len(word_counts))]
    last_lines = slice(-MAX_COMPARED_LINE_COUNT, None)
    try:
        # Ranks, so that one looping translation does not dominate.
        return correlation(word_counts[last_lines], line_lengths[last_lines], method="ranked") >= MIN_LENGTH_CORRELATION
    except StatisticsError:
        return False
