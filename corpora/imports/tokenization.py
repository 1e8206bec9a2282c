"""The tokenizer of an import's raw text."""

from corpora.core.tokenizers import Tokenizer
from corpora.imports.options import ImportOptions
from corpora.models import Corpus
from corpora.services.tokenizers import load_tokenizer


def load_import_tokenizer(options: ImportOptions, language: str) -> Tokenizer:
    """Return the tokenizer of `language`. It keeps contractions whole if `options` or the target corpus say so."""
    keeping_corpora = Corpus.objects.filter(name=options.corpus, deleted_at=None, keeps_contractions=True)
    keeps_contractions = options.keep_contractions or keeping_corpora.exists()
    return load_tokenizer(language, options.sample, keeps_contractions=keeps_contractions)
