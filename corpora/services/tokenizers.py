"""The tokenizer that a language has on this site. Everything that turns raw text into words loads it from here."""

from collections.abc import Callable

from corpora.core.tokenizers import Tokenizer
from corpora.models import Corpus

# Takes the arguments of `load_tokenizer`.
type TokenizerLoader = Callable[[str, bool, bool], Tokenizer]

_loader: TokenizerLoader


def register_tokenizer_loader(loader: TokenizerLoader) -> None:
    """This package cannot import `models`, which stores tokenizers, so that app calls this when it starts."""
    global _loader
    _loader = loader


def load_tokenizer(language: str, sample: bool = False, *, keeps_contractions: bool = False) -> Tokenizer:
    """Return the built-in rules of `language`, overridden by its active model and then by its experts' edits."""
    return _loader(language, sample, keeps_contractions)


def load_corpus_tokenizer(corpus: Corpus) -> Tokenizer:
    return load_tokenizer(corpus.language, corpus.sample, keeps_contractions=corpus.keeps_contractions)
