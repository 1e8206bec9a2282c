"""Estimate P(synset | word) from training examples, dictionaries and word alignments, and build the `Inventory`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from corpora.core.document import Sentence, Token
from corpora.core.normalization import fold_case_and_accents
from corpora.formats.wordnet import LexiconEntry
from models.lemmatization.dictionary import WordnetIndex, lemmatize_form
from models.wsd.data import WORD_CLASS_BY_UPOS, DocumentChunk, Lexicons, normalize_word
from models.wsd.inventory import ENGLISH_PREFIX, Inventory, build_word_key, select_word_key, split_word_key

# For each word key, the weight of each synset id or, in a table of translations, of each English word key.
WeightTable = dict[str, dict[str, float]]

# For each word of a language other than English.
MAX_CANDIDATE_COUNT = 20
# An English sense's weight is its count in SemCor, plus this divided by its sense number.
SENSE_NUMBER_PSEUDOCOUNT = 2
# All the other evidence about a word weighs as much as this many gold examples.
NON_GOLD_PSEUDOCOUNT = 2.0

# Another language's priors are a mixture. These are the weights of the senses that were projected onto the word, those
# of the English words that it is aligned with, those in its dictionaries, and those of an English homograph.
PROJECTION_WEIGHT = 1.0
TRANSLATION_WEIGHT = 1.5
DICTIONARY_WEIGHT = 0.5
COGNATE_WEIGHT = 0.13
# The first two are scaled by count / (count + HALF_WEIGHT_COUNT), for the word's count of examples or links.
HALF_WEIGHT_COUNT = 3.0
# Applied to each chunk's counts: a sense that one document repeats is weaker evidence than one that many use.
CHUNK_COUNT_EXPONENT = 0.5
# Applied to a translation's share of the English word's links. A wrong link usually has a small share.
LINK_SHARE_EXPONENT = 0.5
# Applied to a synset's total weight in English, to rank the senses of a dictionary.
SYNSET_FREQUENCY_EXPONENT = 0.4
# Each dictionary that lists a sense, up to `MAX_DICTIONARY_COUNT`, multiplies the sense's weight by this.
DICTIONARY_AGREEMENT_FACTOR = 1.35
MAX_DICTIONARY_COUNT = 2


def build_inventory(
    chunks: Sequence[DocumentChunk], lexicons: Lexicons, language: str, english_chunks: Sequence[DocumentChunk] = ()
) -> Inventory:
    """Return the inventory of `language`, from `lexicons` and the labelled instances of `chunks`.

    The gold of `english_chunks` is added to WordNet's counts of English senses.
    """
    english = _build_table(
        (_get_entry_key(entry), entry.value, entry.count + SENSE_NUMBER_PSEUDOCOUNT / max(entry.sense_number, 1))
        for entry in lexicons.english_entries
    )
    if english_chunks:
        english_counts = (_count_examples(chunk, "en", english, is_gold=True) for chunk in english_chunks)
        english = _merge_tables([english, *english_counts])
    if language == "en":
        dictionary = english
    else:
        dictionary = _build_table((_get_entry_key(entry), entry.value, 1) for entry in lexicons.entries)
    gold_counts = _merge_tables(_count_examples(chunk, language, dictionary, is_gold=True) for chunk in chunks)
    counts_by_chunk = [_count_examples(chunk, language, dictionary, is_gold=False) for chunk in chunks]
    unreviewed_counts = _merge_tables(counts_by_chunk)

    if language == "en":
        weights = _merge_tables([english, unreviewed_counts])
    else:
        projected_counts = _merge_tables(counts_by_chunk, CHUNK_COUNT_EXPONENT)
        weights = _mix_non_english_weights(projected_counts, _count_translations(chunks, english), dictionary, english)
        weights |= {ENGLISH_PREFIX + key: senses for key, senses in english.items() if key not in weights}
    for word_key, counts in gold_counts.items():
        other_weights = _scale_to_total(weights.get(word_key, {}), NON_GOLD_PSEUDOCOUNT)
        weights[word_key] = _sum_weights([other_weights, counts])
    return _pack_inventory(weights, gold_counts, unreviewed_counts, lexicons, language)


def _get_entry_key(entry: LexiconEntry) -> str:
    return build_word_key(normalize_word(entry.word), entry.value[-1])


def _build_table(cells: Iterable[tuple[str, str, float]]) -> WeightTable:
    """Return the table of (row, column, weight) `cells`. The weights of a repeated cell are added."""
    table: WeightTable = {}
    for row, column, weight in cells:
        weights = table.setdefault(row, {})
        weights[column] = weights.get(column, 0) + weight
    return table


def _merge_tables(tables: Iterable[WeightTable], exponent: float = 1.0) -> WeightTable:
    """Return the sum of `tables`, after raising each weight to the power `exponent`."""
    return _build_table(
        (row, column, weight**exponent)
        for table in tables
        for row, weights in table.items()
        for column, weight in weights.items()
    )


def _sum_weights(mappings: Iterable[Mapping[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for mapping in mappings:
        for key, weight in mapping.items():
            totals[key] = totals.get(key, 0) + weight
    return totals


def _scale_to_total(weights: Mapping[str, float], total: float) -> dict[str, float]:
    """Return `weights` scaled so that they sum to `total`, unless they sum to 0."""
    factor = total / (sum(weights.values()) or 1)
    return {key: weight * factor for key, weight in weights.items()}


def _scale_by_evidence(counts: Mapping[str, float], max_total: float) -> dict[str, float]:
    """Return `counts` scaled to a sum that approaches `max_total` as they grow."""
    count = sum(counts.values())
    return _scale_to_total(counts, max_total * count / (count + HALF_WEIGHT_COUNT))


def _count_examples(chunk: DocumentChunk, language: str, dictionary: WeightTable, *, is_gold: bool) -> WeightTable:
    """Sum the weights of the gold, or else the unreviewed, instances. Several senses share an instance's weight."""
    cells = []
    for instance in chunk.instances:
        if instance.is_gold != is_gold:
            continue
        word_key = select_word_key(chunk.get_sentence(instance), instance, language, dictionary)
        cells += [(word_key, sense, instance.weight / len(instance.senses)) for sense in instance.senses]
    return _build_table(cells)


def _count_translations(chunks: Sequence[DocumentChunk], english: WeightTable) -> WeightTable:
    """Count the links from each word to each word of `english`, whether or not the source token has a sense."""
    # Counting first means that each distinct source form is lemmatized once for each translation, not for each link.
    link_counts: Counter[tuple[str, str, str, str]] = Counter()
    for chunk in chunks:
        for sentence in chunk.sentences:
            for token, source_token in _list_content_word_links(sentence):
                # The lemma of a SemCor name is its category, such as "person".
                source_lemma = "" if source_token.is_name else source_token.lemma
                link_counts[token.lemma, source_token.form, source_lemma, source_token.upos] += 1

    wordnet = WordnetIndex(map(split_word_key, english))
    cells = []
    for (lemma, source_form, source_lemma, upos), count in link_counts.items():
        word_class = WORD_CLASS_BY_UPOS[upos]
        english_lemma = source_lemma or lemmatize_form(source_form, "en", upos, wordnet)
        english_key = build_word_key(normalize_word(english_lemma), word_class)
        if english_key in english:
            cells.append((build_word_key(normalize_word(lemma), word_class), english_key, count))
    return _build_table(cells)


def _list_content_word_links(sentence: Sentence) -> list[tuple[Token, Token]]:
    """Return the linked (token, source token) pairs of the same word class, where the source has only that one."""
    source_tokens = {token.id: token for token in sentence.source if token.upos in WORD_CLASS_BY_UPOS}
    links = []
    for token in sentence.tokens:
        for source_id in token.links:
            source_token = source_tokens.get(source_id)
            if source_token and WORD_CLASS_BY_UPOS.get(token.upos) == WORD_CLASS_BY_UPOS[source_token.upos]:
                links.append((token, source_token))
    # Neither noun of `taux d'intérêt` is by itself a translation of `interest_rate`.
    link_counts = Counter(source_token.id for _token, source_token in links)
    return [(token, source_token) for token, source_token in links if link_counts[source_token.id] == 1]


def _mix_non_english_weights(
    projected_counts: WeightTable, translation_counts: WeightTable, dictionary: WeightTable, english: WeightTable
) -> WeightTable:
    """Mix four estimates of each word's senses, so that it also has those that the source corpus never uses.

    `dictionary` has the number of dictionaries that list each sense.
    """
    synset_frequencies = _sum_weights(english.values())
    english_link_totals = _sum_weights(translation_counts.values())
    weights = {}
    for word_key in projected_counts | translation_counts | dictionary:
        translated_senses = []
        for english_key, count in translation_counts.get(word_key, {}).items():
            link_share = count / english_link_totals[english_key]
            translated_senses.append(_scale_to_total(english[english_key], count * link_share**LINK_SHARE_EXPONENT))
        dictionary_counts = dictionary.get(word_key, {})
        dictionary_senses = {
            synset_id: count * synset_frequencies.get(synset_id, 1) ** SYNSET_FREQUENCY_EXPONENT
            for synset_id, count in dictionary_counts.items()
        }
        estimates = [
            _scale_by_evidence(projected_counts.get(word_key, {}), PROJECTION_WEIGHT),
            _scale_by_evidence(_sum_weights(translated_senses), TRANSLATION_WEIGHT),
            _scale_to_total(dictionary_senses, DICTIONARY_WEIGHT),
            _scale_to_total(english.get(fold_case_and_accents(word_key), {}), COGNATE_WEIGHT),
        ]
        mixture = _sum_weights(estimates)
        for synset_id, count in dictionary_counts.items():
            mixture[synset_id] *= DICTIONARY_AGREEMENT_FACTOR ** min(count, MAX_DICTIONARY_COUNT)
        weights[word_key] = mixture
    return weights


def _pack_inventory(
    weights: WeightTable, gold_counts: WeightTable, unreviewed_counts: WeightTable, lexicons: Lexicons, language: str
) -> Inventory:
    """Normalize each word's `weights` into priors, dropping the senses that are not in WordNet."""
    example_counts = _merge_tables([gold_counts, unreviewed_counts])
    synsets = lexicons.synsets
    synset_ids = [synset.id for synset in synsets]
    indices_by_id = {synset_id: index for index, synset_id in enumerate(synset_ids)}
    word_keys = []
    offsets = [0]
    synset_indices: list[int] = []
    priors: list[float] = []
    counts: list[float] = []
    for word_key, sense_weights in weights.items():
        candidates = [sense for sense, weight in sense_weights.items() if weight > 0 and sense in indices_by_id]
        if not candidates:
            continue
        candidates.sort(key=sense_weights.__getitem__, reverse=True)
        if language != "en":
            candidates = candidates[:MAX_CANDIDATE_COUNT]
        total_weight = sum(sense_weights[sense] for sense in candidates)
        sense_counts = example_counts.get(word_key, {})
        for sense in candidates:
            synset_indices.append(indices_by_id[sense])
            priors.append(sense_weights[sense] / total_weight)
            counts.append(sense_counts.get(sense, 0))
        word_keys.append(word_key)
        offsets.append(len(priors))
    english_counts: Counter[str] = Counter()
    for entry in lexicons.english_entries:
        english_counts[entry.value] += entry.count
    return Inventory(
        language=language,
        synset_ids=synset_ids,
        word_keys=word_keys,
        offsets=np.array(offsets),
        synset_indices=np.array(synset_indices, np.int32),
        priors=np.array(priors, np.float32),
        example_counts=np.array(counts, np.float32),
        is_name_synset=np.array([synset.lemmas[0][0].isupper() for synset in synsets]),
        word_gold_counts=np.array([sum(gold_counts.get(key, {}).values()) for key in word_keys], np.float32),
        synset_counts=np.array([english_counts[synset_id] for synset_id in synset_ids], np.float32),
    )
