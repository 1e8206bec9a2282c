"""Inserting the sentences of an imported or projected document."""

from collections.abc import Iterable, Sequence
from typing import cast

from corpora.core.document import Sentence
from corpora.core.layers import LAYERS, TagColumn
from corpora.db import bulk
from corpora.models import Corpus, DocumentRow, SentenceRow
from corpora.models.sentence import CHUNK_SIZE, SAMPLE_BUCKET_COUNT, compute_stable_hash
from corpora.services.derived_fields import count_forms, set_form_frequencies, update_derived_fields

# The default split, indexed by the last decimal digit of the sentence's hash.
SPLIT_BY_DIGIT = ("test", "dev", *["train"] * 8)


def find_absent_layers(corpus: Corpus, sentences: Iterable[Sentence], covered_layers: Sequence[str]) -> list[str]:
    """Return the layers outside `covered_layers` in which no token of a document's `sentences` has a value."""
    tag_column = cast(TagColumn, corpus.tag_column)
    presence_checks = {
        layer: spec.build_presence_check(tag_column) for layer, spec in LAYERS.items() if layer not in covered_layers
    }
    for sentence in sentences:
        presence_checks = {
            layer: has_value for layer, has_value in presence_checks.items() if not any(map(has_value, sentence.tokens))
        }
    return list(presence_checks)


def update_absent_layers(corpus: Corpus) -> None:
    """Store `absent_layers` again for each document, as if it were imported under the current `corpus.layers`."""
    for document in corpus.documents.all():
        sentences = document.sentences.values_list("content", flat=True).iterator()
        document.sentences.update(absent_layers=find_absent_layers(corpus, sentences, corpus.layers))


def add_sentences(
    document: DocumentRow,
    sentences: Sequence[Sentence],
    *,
    is_imported_gold: bool = False,
    splits: Sequence[str] = (),
    numbers: Sequence[int] = (),
    is_later_import: bool = False,
) -> None:
    """Insert `sentences` into the empty `document`.

    `splits` and `numbers` are empty or have one item for each sentence. A sentence without a split gets one from a hash
    of its forms, so duplicates share a split. Without `numbers`, sentences are numbered from 1.

    A corpus's first import determines its layers, and so covers them all. With `is_later_import`, the document is gold
    only in the layers in which it has a value.
    """
    corpus = document.corpus
    frequencies = {} if is_imported_gold else count_forms(sentences)
    absent_layers = find_absent_layers(corpus, sentences, () if is_later_import else corpus.layers)
    for start in range(0, len(sentences), CHUNK_SIZE):
        rows = []
        for position, sentence in enumerate(sentences[start : start + CHUNK_SIZE], start):
            bucket_hash, split_digit = divmod(compute_stable_hash(" ".join(sentence.forms)), len(SPLIT_BY_DIGIT))
            explicit_split = splits[position] if splits else ""
            row = SentenceRow(
                corpus=corpus,
                document_id=document.pk,
                position=position,
                number=numbers[position] if numbers else position + 1,
                split=explicit_split or SPLIT_BY_DIGIT[split_digit],
                sample_bucket=bucket_hash % SAMPLE_BUCKET_COUNT,
                is_imported_gold=is_imported_gold,
                absent_layers=absent_layers,
                max_token_id=max([token.id for token in sentence.tokens]),
                content=sentence,
            )
            if not is_imported_gold:
                set_form_frequencies(row, frequencies)
            update_derived_fields(row)
            rows.append(row)
        bulk.insert_rows(rows)
