"""Select the subset of the training data that the encoder reads, since encoding is slow.

For a projected corpus, it is the English source sentences, whose senses people chose. The encoder is multilingual, and
does better on the translations when trained on those than on the translations' own, noisier, senses.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from corpora.core.document import Sentence
from models.wsd.batching import LabelledBatch, TrainingData, build_labelled_batches
from models.wsd.data import DocumentChunk, Instance, extract_labelled_instances
from models.wsd.inventory import NO_ROW, Inventory
from models.wsd.priors import build_inventory

# The limits on the tokens of the selected sentences in the classifier's language, and in English for another language.
MAX_TOKEN_COUNT = 500_000
MAX_SOURCE_TOKEN_COUNT = 120_000
# An example's value is 1 + the number of selected examples of its sense, to this power, so new senses are preferred.
SENSE_COUNT_EXPONENT = -0.5
# The encoder adds an opening and a closing token to each sentence.
SPECIAL_TOKEN_COUNT = 2
# The validation set has about this many sentences, from at most this many evenly spaced chunks.
VALIDATION_SENTENCE_COUNT = 150
VALIDATION_CHUNK_COUNT = 30

# (chunk index, sentence index)
type SentenceKey = tuple[int, int]


def select_training_examples(data: TrainingData) -> list[LabelledBatch]:
    """Select from `data` the gold or unprojected instances, the English ones, and WordNet's examples."""
    chunks = [batch.candidates.chunk for batch in data.batches]
    target_chunks = [_drop_unreviewed_projections(chunk) for chunk in chunks]
    batches = _select_examples(target_chunks, data.inventory, MAX_TOKEN_COUNT)
    if source_chunks := [*data.english_chunks, *_extract_source_chunks(chunks, data.english_chunks)]:
        english = build_inventory(source_chunks, data.lexicons, "en")
        # Even if no word is ambiguous, some vectors are needed for standardization.
        source_batches = _select_examples(source_chunks, english, MAX_SOURCE_TOKEN_COUNT)
        batches += source_batches or build_labelled_batches(source_chunks, english)[:1]
    if not batches:
        batches = _select_examples(chunks, data.inventory, MAX_TOKEN_COUNT) or data.batches[:1]
    return batches + _select_wordnet_examples(data)


def select_validation_examples(data: TrainingData) -> list[LabelledBatch]:
    """Select the unreviewed instances in the first sentences of projected chunks, from all over the corpus."""
    projected_chunks = [batch.candidates.chunk for batch in data.batches if batch.candidates.chunk.sentences[0].source]
    if not projected_chunks:
        return []
    chunks = projected_chunks[:: len(projected_chunks) // VALIDATION_CHUNK_COUNT + 1]
    sentence_count = VALIDATION_SENTENCE_COUNT // len(chunks)
    validation_chunks = []
    for chunk in chunks:
        instances = [
            instance
            for instance in chunk.instances
            if instance.sentence_index < sentence_count and not instance.is_gold
        ]
        if instances:
            validation_chunks.append(DocumentChunk(chunk.sentences, instances))
    return build_labelled_batches(validation_chunks, data.inventory)


def _drop_unreviewed_projections(chunk: DocumentChunk) -> DocumentChunk:
    instances = [
        instance for instance in chunk.instances if instance.is_gold or not chunk.get_sentence(instance).source
    ]
    return DocumentChunk(chunk.sentences, instances)


def _select_wordnet_examples(data: TrainingData) -> list[LabelledBatch]:
    """Select WordNet's examples of the ambiguous words that the corpus also has, whose glosses are encoded anyway."""
    inventory = data.inventory
    candidate_counts = np.diff(inventory.offsets)
    chunks = []
    for batch in data.wordnet_batches:
        candidates = batch.candidates
        is_useful = [candidate_counts[row] > 1 and inventory.is_attested(row) for row in candidates.word_rows]
        if instances := list(compress(candidates.instances, is_useful)):
            chunks.append(DocumentChunk(candidates.chunk.sentences, instances))
    return build_labelled_batches(chunks, inventory, uniform_priors=True)


def _extract_source_chunks(
    chunks: Sequence[DocumentChunk], english_chunks: Sequence[DocumentChunk]
) -> Iterator[DocumentChunk]:
    """Yield the source sentences of each projected chunk that are not in `english_chunks`, with their senses."""
    known_forms = {tuple(sentence.forms) for chunk in english_chunks for sentence in chunk.sentences}
    for chunk in chunks:
        sources = (Sentence(sentence.source) for sentence in chunk.sentences if sentence.source)
        sentences = [source for source in sources if tuple(source.forms) not in known_forms]
        if instances := extract_labelled_instances(sentences):
            yield DocumentChunk(sentences, instances)


def _select_examples(
    chunks: Sequence[DocumentChunk], inventory: Inventory, max_token_count: int
) -> list[LabelledBatch]:
    """Select the ambiguous instances of the sentences that cover the most senses within `max_token_count`."""
    ambiguous_chunks = _drop_unambiguous_instances(chunks, inventory)
    selected_keys = _select_sentences(ambiguous_chunks, max_token_count)
    selected_chunks = []
    for chunk_index, chunk in enumerate(ambiguous_chunks):
        instances = [
            instance for instance in chunk.instances if (chunk_index, instance.sentence_index) in selected_keys
        ]
        if instances:
            selected_chunks.append(DocumentChunk(chunk.sentences, instances))
    return build_labelled_batches(selected_chunks, inventory)


def _drop_unambiguous_instances(chunks: Sequence[DocumentChunk], inventory: Inventory) -> list[DocumentChunk]:
    candidate_counts = np.diff(inventory.offsets).tolist()

    def is_ambiguous(chunk: DocumentChunk, instance: Instance) -> bool:
        row = inventory.find_instance_row(chunk.get_sentence(instance), instance)
        return row != NO_ROW and candidate_counts[row] > 1

    return [
        DocumentChunk(chunk.sentences, [instance for instance in chunk.instances if is_ambiguous(chunk, instance)])
        for chunk in chunks
    ]


def _select_sentences(chunks: Sequence[DocumentChunk], max_token_count: int) -> set[SentenceKey]:
    """Greedily select the sentence of most value per token, until there are `max_token_count` tokens."""
    senses_by_key: dict[SentenceKey, list[str]] = defaultdict(list)
    lengths = {}
    for chunk_index, chunk in enumerate(chunks):
        for instance in chunk.instances:
            key = (chunk_index, instance.sentence_index)
            senses_by_key[key].append(instance.senses[0])
            lengths[key] = len(chunk.get_sentence(instance).tokens)
    selected_counts: Counter[str] = Counter()

    def compute_value(key: SentenceKey) -> float:
        total = sum((1 + selected_counts[sense]) ** SENSE_COUNT_EXPONENT for sense in senses_by_key[key])
        return total / (lengths[key] + SPECIAL_TOKEN_COUNT)

    # A value only decreases, so it is enough to update that of the first sentence in the heap.
    heap = [(compute_value(key), key) for key in senses_by_key]
    heapq.heapify_max(heap)
    selected_keys = set()
    token_count = 0
    while heap and token_count < max_token_count:
        stored_value, key = heapq.heappop_max(heap)
        value = compute_value(key)
        if value < stored_value:
            heapq.heappush_max(heap, (value, key))
            continue
        selected_keys.add(key)
        selected_counts.update(senses_by_key[key])
        token_count += lengths[key]
    return selected_keys
