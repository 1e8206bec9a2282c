"""Reading a sense classifier's training and test data from stored corpora."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from sys import intern

from django.db.models import Sum
from django.utils.translation import gettext as _
from msgspec import Struct
from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.languages import get_primary_subtag
from corpora.core.senses import get_synset_ids, split_sense
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView
from corpora.formats.wordnet import LexiconEntry, Synset
from corpora.lexicons.queries import iterate_senses, iterate_synsets
from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SentenceQuerySet, compute_stable_hash
from corpora.progress import Progress, ignore_progress
from models.services.training_filter import TEST_SPLIT, TrainingFilter
from models.wsd.data import WORD_CLASS_BY_UPOS, DocumentChunk, Instance, Lexicons, find_token_indices, split_into_chunks

# A gold instance has weight 1. An unreviewed one has its confidence, but at least `MIN_CONFIDENCE`, times this factor.
UNREVIEWED_WEIGHT = 0.8
MIN_CONFIDENCE = 0.05
# Examples are held in memory, so a corpus is sampled to about this many tokens, which is twice SemCor.
MAX_TOKEN_COUNT = 2_000_000
# Every tenth document of a corpus is held out to score on. Five of SemCor's give a margin of error of 1.2.
HELD_OUT_INTERVAL = 10
MAX_HELD_OUT_COUNT = 5
# The number of recent tokens that an equal one may share.
SHARED_TOKEN_COUNT = 30_000

type RowWithView = tuple[SentenceRow, SentenceView]


class SenseDataset(Struct):
    """The chunks of some documents. No instance is in two of the lists."""

    # Without the test sentences.
    train: list[DocumentChunk] = []
    # The documents of `train`. Every sentence remains as context, but only the test sentences have instances.
    test: list[DocumentChunk] = []
    # The held-out documents, with all their instances.
    held_out: list[DocumentChunk] = []
    # As `test`, for the documents that have no training sentence.
    test_only: list[DocumentChunk] = []

    def extend_test_data(self, other: SenseDataset) -> None:
        self.test += other.test
        self.held_out += other.held_out
        self.test_only += other.test_only


def read_lexicons(language: str, sample: bool = False) -> Lexicons:
    """Return the installed synsets, the English senses, and the senses of `language` unless it is English."""
    is_english = get_primary_subtag(language) == "en"
    target_entries = [] if is_english else _read_lexicon_entries(language, sample)
    synsets = [_intern_strings(synset) for synset in iterate_synsets(sample)]
    return Lexicons(synsets, _read_lexicon_entries("en", sample), target_entries)


def _intern_strings(synset: Synset) -> Synset:
    relations = tuple((intern(symbol), intern(target_id)) for symbol, target_id in synset.relations)
    return replace(synset, id=intern(synset.id), lexname=intern(synset.lexname), relations=relations)


def _read_lexicon_entries(language: str, sample: bool) -> list[LexiconEntry]:
    return [
        LexiconEntry(intern(sense.lemma), intern(sense.synset), "", sense.rank, sense.count)
        for sense in iterate_senses(language, sample)
    ]


def read_examples(corpus: Corpus, *, gold_only: bool = False, progress: Progress = ignore_progress) -> SenseDataset:
    """Return the sense instances of `corpus`: its gold, and unless `gold_only`, its projected and imported senses."""
    training_filter = TrainingFilter(corpus.language, corpus.sample)
    held_out_ids = _list_held_out_document_ids(corpus)
    document_names = dict(corpus.documents.values_list("pk", "name"))
    dataset = SenseDataset()
    rows = _sample_documents(corpus)
    row_count = rows.count()
    read_count = 0
    for chunk in group_into_chunks(rows.iter_views(SYSTEM_VIEWER)):
        read_count += len(chunk)
        progress(read_count, row_count, _("Reading senses"))
        document_id = chunk[0][0].document_id
        is_held_out = document_id in held_out_ids
        all_sentences = []
        test_instances: list[Instance] = []
        train_sentences: list[Sentence] = []
        train_instances: list[Instance] = []
        for sentence_index, (row, view) in enumerate(chunk):
            sentence = _strip_unused_fields(get_annotated_sentence(view))
            all_sentences.append(sentence)
            if is_held_out or row.split == TEST_SPLIT:
                test_instances += _extract_instances(view, sentence_index, gold_only)
            elif training_filter.allows_row(row):
                train_instances += _extract_instances(view, len(train_sentences), gold_only)
                # The senses of the source sentence are training data too, and nobody has validated them.
                train_sentences.append(replace(sentence, source=[]) if gold_only else sentence)

        # The id alone could be that of another document in the installation that a model is uploaded to.
        document_key = f"{document_id}:{compute_stable_hash(document_names[document_id])}"
        if train_instances:
            dataset.train.append(DocumentChunk(train_sentences, train_instances, document_key))
        test_chunk = DocumentChunk(all_sentences, test_instances, document_key)
        if not test_instances:
            continue
        if is_held_out:
            dataset.held_out.append(test_chunk)
        elif train_sentences and corpus.use_for_training:
            dataset.test.append(test_chunk)
        else:
            dataset.test_only.append(test_chunk)
    return dataset


def _list_held_out_document_ids(corpus: Corpus) -> list[int]:
    """Return the documents that no classifier trains on. Those that are added later never displace one."""
    document_ids = list(corpus.documents.filter(is_published=True).order_by("pk").values_list("pk", flat=True))
    return document_ids[HELD_OUT_INTERVAL - 1 :: HELD_OUT_INTERVAL][:MAX_HELD_OUT_COUNT]


def _sample_documents(corpus: Corpus) -> SentenceQuerySet:
    """Return the rows of every judged document, and of a stable sample of the others up to `MAX_TOKEN_COUNT`."""
    rows = corpus.sentences.included()
    token_counts = dict(rows.values_list("document").annotate(Sum("token_count")))
    if sum(token_counts.values()) <= MAX_TOKEN_COUNT:
        return rows
    document_ids = set(rows.filter(judgements__isnull=False).values_list("document", flat=True))
    total = sum(token_counts[document_id] for document_id in document_ids)
    for document_id in sorted(token_counts.keys() - document_ids, key=lambda pk: compute_stable_hash(str(pk))):
        if total >= MAX_TOKEN_COUNT:
            break
        document_ids.add(document_id)
        total += token_counts[document_id]
    return rows.filter(document__in=document_ids)


def _strip_unused_fields(sentence: Sentence) -> Sentence:
    """Return only the fields that a classifier reads, which takes far less memory. Equal tokens are shared.

    Only content words keep their links, and only the source tokens that those or a span refer to keep their ids.
    """
    tokens = []
    referenced_ids = {token_id for token in sentence.source for token_id in token.span}
    for token in sentence.tokens:
        links = token.links if not token.upos or token.upos in WORD_CLASS_BY_UPOS else ()
        referenced_ids.update(links)
        tokens.append(_build_token(0, token.form, token.lemma, token.upos, token.is_name, "", (), links))
    source = []
    for token in sentence.source:
        token_id = token.id if token.id in referenced_ids else 0
        fields = (token.form, token.lemma, token.upos, token.is_name, token.sense, token.span)
        source.append(_build_token(token_id, *fields, ()))
    return Sentence(tokens, source=source)


@lru_cache(maxsize=SHARED_TOKEN_COUNT)
def _build_token(
    token_id: int,
    form: str,
    lemma: str,
    upos: str,
    is_name: bool,
    sense: str,
    span: tuple[int, ...],
    links: tuple[int, ...],
) -> Token:
    misc = "pn=name" if is_name else ""
    return Token(
        token_id, intern(form), intern(lemma), intern(upos), misc=misc, sense=intern(sense), span=span, links=links
    )


def group_into_chunks(rows: Iterable[RowWithView]) -> Iterator[list[RowWithView]]:
    """Split `rows`, which are in reading order, into the chunks that a classifier reads. None spans two documents."""
    for _document_id, group in groupby(rows, key=lambda pair: pair[0].document_id):
        document_rows = list(group)
        for chunk_slice in split_into_chunks(len(document_rows)):
            yield document_rows[chunk_slice]


def get_annotated_sentence(view: SentenceView) -> Sentence:
    """Return the sentence with its best current tags, lemmas and links, as the input of a classifier.

    The senses of its `source` are valid too. Those of its tokens may be stale, so read them from `view`.
    """
    annotations = view.annotations
    has_suggested_inputs = "tag" in annotations.suggestions or "lemma" in annotations.suggestions
    if not annotations.judgements and annotations.tag_column == "upos" and not has_suggested_inputs:
        return annotations.sentence
    sentence = view.get_displayed_sentence()
    rejected_ids = {link for token in sentence.tokens if token.sense == "wrong-source" for link in token.links}
    source = [replace(token, sense="") if token.id in rejected_ids else token for token in sentence.source]
    return replace(sentence, source=source)


def get_imported_sense(view: SentenceView, token: Token) -> tuple[str, float]:
    """Return the sense that a file or a projection suggests for `token` and its confidence, or ("", 0.0)."""
    for suggestion in view.get_suggestions(token, "sense"):
        if not suggestion.origin.startswith("model"):
            # The displayed confidence depends on the classifier, whose input this is, so take the stored one.
            stored = view.annotations.get_imported_suggestion(token, "sense")
            if stored and stored.value == suggestion.value:
                return stored.value, stored.confidence
            return suggestion.value, suggestion.confidence
    return "", 0.0


def build_instance(view: SentenceView, sentence_index: int, head_index: int, sense: str) -> Instance:
    """Return an unlabelled instance for the token at `head_index`, with the span of the layer value `sense`."""
    _label, span_ids = split_sense(sense)
    return Instance(sentence_index, head_index, find_token_indices(view.tokens, span_ids))


def _extract_instances(view: SentenceView, sentence_index: int, gold_only: bool) -> Iterator[Instance]:
    """Yield a labelled instance for each gold sense, and unless `gold_only`, for each uncontested imported one."""
    is_judged = bool(view.annotations.judgements)
    for head_index, token in enumerate(view.tokens):
        if not token.sense and not is_judged:
            continue
        gold_sense = view.get_gold(token, "sense")
        if gold_sense is not None:
            sense = gold_sense
            weight = 1.0
        else:
            sense, confidence = get_imported_sense(view, token)
            weight = max(confidence, MIN_CONFIDENCE) * UNREVIEWED_WEIGHT
            if gold_only or _is_contested(view, token, sense):
                continue
        synset_ids = get_synset_ids(sense)
        # The generic sense of a name, such as `person` or `group`, is not a sense of the word.
        is_generic_name = token.is_name and synset_ids == get_synset_ids(token.sense)
        if synset_ids and not is_generic_name:
            instance = build_instance(view, sentence_index, head_index, sense)
            yield replace(instance, senses=tuple(synset_ids), weight=weight, is_gold=gold_sense is not None)


def _is_contested(view: SentenceView, token: Token, sense: str) -> bool:
    """Return whether an annotator has rejected `sense`, although no gold has replaced it yet."""
    return any(
        get_synset_ids(user_annotation.annotation.value) != get_synset_ids(sense)
        for user_annotation in view.get_user_annotations(token, "sense")
    )
