"""Convert WordNet's example sentences into a sense-annotated English corpus."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from corpora.core.document import Document, Sentence
from corpora.core.tokenizers import tokenize
from corpora.formats.wordnet import Synset
from models.lemmatization.dictionary import lemmatize_form
from models.wsd.data import (
    UPOS_BY_WORD_CLASS,
    DocumentChunk,
    extract_labelled_instances,
    normalize_word,
    split_into_chunks,
)


def build_example_documents(synsets: Sequence[Synset]) -> Iterator[Document]:
    """Yield a document for each lexicographer file, with the examples that contain a lemma of their synset."""
    get_lexname = attrgetter("lexname")
    for lexname, group in groupby(sorted(synsets, key=get_lexname), get_lexname):
        results = (_annotate_example(example, synset) for synset in group for example in synset.examples)
        if sentences := [sentence for sentence in results if sentence is not None]:
            yield Document(lexname or "examples", sentences)


def build_example_chunks(synsets: Sequence[Synset]) -> Iterator[DocumentChunk]:
    """Yield the documents of `build_example_documents` as training chunks."""
    for document in build_example_documents(synsets):
        for chunk_slice in split_into_chunks(len(document.sentences)):
            sentences = document.sentences[chunk_slice]
            yield DocumentChunk(sentences, extract_labelled_instances(sentences))


def _annotate_example(example: str, synset: Synset) -> Sentence | None:
    """Tokenize `example`, and put `synset` on the first occurrence of its longest lemma. Return None if none occurs."""
    sentence = tokenize(example, "en")
    tokens = sentence.tokens
    variants = [{normalize_word(token.form), normalize_word(lemmatize_form(token.form, "en"))} for token in tokens]
    word_class = synset.id[-1]
    for lemma in sorted(synset.lemmas, key=len, reverse=True):
        words = [normalize_word(word) for word in lemma.split("_")]
        for start in range(len(tokens) - len(words) + 1):
            if all(word in variants[index] for index, word in enumerate(words, start)):
                matched_tokens = tokens[start : start + len(words)]
                head = matched_tokens[-1] if word_class == "n" else matched_tokens[0]
                head.lemma = lemma.lower()
                head.upos = UPOS_BY_WORD_CLASS[word_class]
                head.sense = synset.id
                head.span = tuple(token.id for token in matched_tokens if token is not head)
                return sentence
    return None
