"""The inputs of a sense classifier: chunks of documents, the instances in them, and lexicons."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from corpora.core.document import Sentence, Token
from corpora.core.senses import get_synset_ids
from corpora.formats.wordnet import LexiconEntry, Synset

# A chunk's sentences are classified together, and stand for the topic of their document.
MAX_CHUNK_SENTENCE_COUNT = 150
# A word class is one of WordNet's part-of-speech letters. It is also the last character of a synset id.
WORD_CLASS_BY_UPOS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
UPOS_BY_WORD_CLASS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}

_SEPARATORS = re.compile(r"[\s_'’-]+")


class Instance(Struct, gc=False):
    """An occurrence of a word or a multiword expression. Indices count from 0, and are not token ids."""

    sentence_index: int
    head_index: int
    # The other tokens of an expression.
    span_indices: tuple[int, ...] = ()
    # For training: the correct synset ids, the example's weight, and whether a person has validated it.
    senses: tuple[str, ...] = ()
    weight: float = 1.0
    is_gold: bool = False
    # For prediction: the synset ids that a file or a projection gives, and the factor by which their odds are raised.
    hint_senses: tuple[str, ...] = ()
    hint_odds: float = 1.0


class DocumentChunk(Struct):
    """Consecutive sentences of one document, and the instances in them."""

    sentences: list[Sentence]
    instances: list[Instance]
    # For training: identifies the document, so that a model is not scored on one that it has seen.
    document_key: str = ""

    def get_sentence(self, instance: Instance) -> Sentence:
        return self.sentences[instance.sentence_index]

    def get_head_token(self, instance: Instance) -> Token:
        return self.sentences[instance.sentence_index].tokens[instance.head_index]


class Lexicons(Struct):
    """The English WordNet, and the (word, synset) entries of the classifier's language."""

    synsets: list[Synset]
    english_entries: list[LexiconEntry]
    # Empty if the language is English.
    entries: list[LexiconEntry] = []


def split_into_chunks(sentence_count: int) -> Iterator[slice]:
    """Yield the slices that divide a document into the fewest chunks, of nearly equal length."""
    chunk_count = math.ceil(sentence_count / MAX_CHUNK_SENTENCE_COUNT)
    for index in range(chunk_count):
        yield slice(sentence_count * index // chunk_count, sentence_count * (index + 1) // chunk_count)


def find_token_indices(tokens: Sequence[Token], token_ids: tuple[int, ...]) -> tuple[int, ...]:
    """Return the indices of the `tokens` whose id is in `token_ids`."""
    if not token_ids:
        return ()
    return tuple(index for index, token in enumerate(tokens) if token.id in token_ids)


def extract_labelled_instances(sentences: Sequence[Sentence]) -> list[Instance]:
    """Return a training instance for each token of `sentences` that has a synset and is not a SemCor name."""
    instances = []
    for sentence_index, sentence in enumerate(sentences):
        for head_index, token in enumerate(sentence.tokens):
            senses = tuple(get_synset_ids(token.sense))
            if senses and not token.is_name:
                span_indices = find_token_indices(sentence.tokens, token.span)
                instances.append(Instance(sentence_index, head_index, span_indices, senses))
    return instances


@lru_cache(maxsize=50_000)
def normalize_word(word: str) -> str:
    """Return `word` as an inventory spells it: `taux d'intérêt` and `Taux d’ intérêt` both give `taux_d_intérêt`."""
    return _SEPARATORS.sub("_", word.lower()).strip("_") or word
