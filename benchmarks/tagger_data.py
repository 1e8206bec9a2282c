"""The corpora of the tagger benchmark, read as `orpail import` reads them."""

import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from benchmarks.datasets import DATA_DIRECTORY
from corpora.core.document import Document, Sentence
from corpora.core.languages import get_related_languages
from corpora.core.tagsets import map_to_upos
from corpora.formats import read_documents
from models.pos.data import Example, TransferResources, Words, build_related_example, build_target_example
from models.pos.transposition import load_default_word_list

RELATED_LANGUAGE_PATTERNS = {
    "ca": "treebanks/UD_Catalan-*/*.conllu",
    "de": "treebanks/UD_German-*/*.conllu",
    "fr": "treebanks/UD_French-*/*.conllu",
    "gsw-CH": "treebanks/NOAH/*UPOS.txt",
}


def iter_documents(pattern: str, language: str) -> Iterator[Document]:
    """Yield the documents of the files that match the glob `pattern`. Of a zip, only the TEI plays are read."""
    for path in sorted(DATA_DIRECTORY.glob(pattern)):
        if path.suffix != ".zip":
            yield from read_documents(path, lang=language)
            continue
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as directory:
            for name in sorted(name for name in archive.namelist() if name.startswith("plays/tei")):
                yield from read_documents(archive.extract(name, directory), lang=language)


def iter_sentences(pattern: str, language: str) -> Iterator[Sentence]:
    for document in iter_documents(pattern, language):
        yield from document.sentences


@cache
def load_occitan_examples(split: str = "*") -> list[Example]:
    """Return the gold of UD Occitan-TTB's `split`. By default, return every split."""
    sentences = iter_sentences(f"treebanks/UD_Occitan-TTB/*-{split}.conllu", "oc")
    return [build_target_example(sentence) for sentence in sentences]


@cache
def load_alsatian_texts() -> dict[str, list[Example]]:
    """Return the gold of the RESTAURE paper's four texts, by name."""
    texts: dict[str, list[Example]] = defaultdict(list)
    for document in iter_documents("alsatian/four-texts.conllu", "gsw"):
        for sentence in document.sentences:
            tags = [map_to_upos(token.upos) for token in sentence.tokens]
            texts[document.name].append(Example(sentence.forms, tags))
    return dict(texts)


@cache
def load_related_examples(language: str) -> list[Example]:
    sentences = iter_sentences(RELATED_LANGUAGE_PATTERNS[language], language)
    return [build_related_example(sentence) for sentence in sentences]


@cache
def load_unlabelled_sentences(language: str) -> list[Words]:
    return [sentence.forms for sentence in iter_sentences(f"raw/{language}/*", language)]


def load_transfer_resources(language: str) -> TransferResources:
    """Return everything for `language` except its own gold, as a site that has imported these files would."""
    return TransferResources(
        language,
        {code: load_related_examples(code) for code in get_related_languages(language)},
        load_unlabelled_sentences(language),
        load_default_word_list(language),
    )
