"""Disambiguating sentences and documents that are not stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.conf import settings
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.formats.documents import iter_sentences
from corpora.formats.wsd_answers import get_instance_id
from corpora.lexicons.queries import get_sense_keys
from corpora.lexicons.sense_keys import SenseKeyWriter
from corpora.progress import Progress, ignore_progress
from models.services.inference import fill_required_layers
from models.services.wsd.component import SENSE_CLASSIFIER
from models.wsd.data import UPOS_BY_WORD_CLASS, DocumentChunk, Instance, find_token_indices, split_into_chunks
lazy from models.common.embedding_cache import EmbeddingCache
lazy from models.wsd.classifier import SenseClassifier, SenseRanking

# In bytes. It holds the vectors of the examples and their glosses, which each retraining would otherwise encode again.
SENSE_CACHE_SIZE = 2**31
# Confidences are rounded to this number of decimals.
CONFIDENCE_DECIMALS = 3


def get_sense_cache() -> EmbeddingCache:
    """Return the on-disk cache of the sense classifier's encoder vectors."""
    return EmbeddingCache(settings.HOME / "cache" / "senses.sqlite3", SENSE_CACHE_SIZE)


def disambiguate_sentences(
    model: SenseClassifier, sentences: Sequence[Sentence], *, marked_only: bool = False
) -> list[Sentence]:
    """Return the `sentences` of one document with their senses replaced by the predictions of `model`.

    By default, it predicts for the content words that it knows. With `marked_only`, it predicts for every token that
    has an instance id, and for no other.
    """
    disambiguated = []
    for chunk in build_chunks(model, sentences, marked_only=marked_only):
        rankings = model.rank_senses(chunk, guess_unknown=marked_only, cache=get_sense_cache())
        disambiguated += _apply_rankings(chunk, rankings)
    return disambiguated


def build_chunks(
    model: SenseClassifier, sentences: Sequence[Sentence], *, marked_only: bool
) -> Iterator[DocumentChunk]:
    """Split one document's `sentences` into chunks, with the instances that `disambiguate_sentences` describes."""
    find_instances = _find_marked_instances if marked_only else model.find_instances
    for chunk_slice in split_into_chunks(len(sentences)):
        chunk_sentences = model.fill_tags_and_lemmas(DocumentChunk(list(sentences[chunk_slice]), [])).sentences
        instances = [
            instance for index, sentence in enumerate(chunk_sentences) for instance in find_instances(sentence, index)
        ]
        yield DocumentChunk(chunk_sentences, instances)


def _find_marked_instances(sentence: Sentence, sentence_index: int) -> Iterator[Instance]:
    for head_index, token in enumerate(sentence.tokens):
        if get_instance_id(token):
            yield Instance(sentence_index, head_index, find_token_indices(sentence.tokens, token.span))


def _apply_rankings(chunk: DocumentChunk, rankings: Sequence[SenseRanking]) -> list[Sentence]:
    """Return the sentences of `chunk` with the best sense of each instance's ranking, and no other senses."""
    sentences = [
        replace(sentence, tokens=[replace(token, sense="", span=(), sense_keys="") for token in sentence.tokens])
        for sentence in chunk.sentences
    ]
    for instance, ranking in zip(chunk.instances, rankings, strict=True):
        if not ranking:
            continue
        synset_id, probability = ranking[0]
        tokens = sentences[instance.sentence_index].tokens
        head = tokens[instance.head_index]
        tokens[instance.head_index] = replace(
            head,
            # A synset id ends with its word class, as in "01234567-n".
            upos=head.upos or UPOS_BY_WORD_CLASS[synset_id[-1]],
            sense=synset_id,
            span=tuple(tokens[index].id for index in instance.span_indices),
            confidence=(head.confidence or {}) | {"sense": round(probability, CONFIDENCE_DECIMALS)},
        )
    return sentences


def disambiguate_documents(
    documents: Sequence[Document], language: str, progress: Progress = ignore_progress
) -> Iterator[Document]:
    """Yield `documents` with the active classifier's senses. If any token has an instance id, only those get one."""
    model = SENSE_CLASSIFIER.load_model(SENSE_CLASSIFIER.require_active_version(language))
    marked_only = any(get_instance_id(token) for sentence in iter_sentences(documents) for token in sentence.tokens)
    for index, document in enumerate(documents):
        progress(index, len(documents), _("Choosing senses"))
        sentences = fill_required_layers(SENSE_CLASSIFIER, document.sentences, language)
        sentences = disambiguate_sentences(model, sentences, marked_only=marked_only)
        yield Document(document.name, sentences, document.metadata)


def add_babelnet_ids(documents: Iterable[Document], babelnet_ids: Mapping[str, str]) -> Iterator[Document]:
    """Yield `documents` with `Token.sense_keys` set to the id that `babelnet_ids` has for each synset, if any."""
    for document in documents:
        for sentence in document.sentences:
            for token in sentence.tokens:
                token.sense_keys = babelnet_ids.get(token.sense, "")
        yield document


def add_sense_keys(documents: Iterable[Document]) -> Iterator[Document]:
    """Yield English `documents` with `Token.sense_keys` set to the WordNet sense key of each sense."""
    key_writer = SenseKeyWriter()
    for document in documents:
        for sentence in document.sentences:
            for token in sentence.tokens:
                if token.sense:
                    token.sense_keys = _find_sense_key(key_writer, token, sentence)
        yield document


def _find_sense_key(key_writer: SenseKeyWriter, token: Token, sentence: Sentence) -> str:
    """Return the key of the token's lemma in its synset. If the synset lacks that lemma, return its first key."""
    if sense_key := key_writer.add_sense_keys(token, sentence).sense_keys:
        return sense_key
    keys_by_lemma = get_sense_keys([token.sense]).get(token.sense, {})
    return next(iter(keys_by_lemma.values()), "")
