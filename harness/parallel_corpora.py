"""Real English-French parallel text, on which the statistical aligner is trained before it is scored."""

from pathlib import Path

from corpora.core.tokenizers import tokenize
from corpora.formats import parallel

PARALLEL_FILES = ("parallel/tico19/all.en-fr.tmx", "parallel/ntrex/newstest2019-ref.fra.txt")


def read_english_french_pairs(data_directory: Path) -> list[tuple[list[str], list[str]]]:
    """Return the English and the French tokens of each sentence of TICO-19 and NTREX in `data_directory`."""
    return [
        (tokenize(source, "en").forms, tokenize(target, "fr").forms)
        for name in PARALLEL_FILES
        for source, target in parallel.read_sentence_pairs(data_directory / name, "fr")
    ]
