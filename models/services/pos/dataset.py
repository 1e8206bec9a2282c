"""Reading a tagger's training and test data from stored corpora."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from django.db.models import Count, Exists, Max, OuterRef, Q, Sum
from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.core.document import Sentence
from corpora.core.tagsets import map_to_upos
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView
from corpora.exceptions import UserError
from corpora.lexicons.queries import iterate_tag_lexicon
from corpora.models import Corpus, DocumentRow, Judgement, SentenceRow
from corpora.models.sentence import SAMPLE_BUCKET_COUNT, SentenceQuerySet
from models.models import ModelVersion, TrainingSource
from models.pos.data import Example, TransferResources, Words, build_related_example, build_target_example
from models.pos.transposition import lowercase_form
from models.services.pos import word_lists
from models.services.training_filter import TrainingFilter

# No recipe uses more tokens than these, so larger corpora are sampled: gold in the target language, gold in each
# related language, unlabelled text, and test sentences.
MAX_TARGET_TOKEN_COUNT = 300_000
MAX_RELATED_TOKEN_COUNT = 120_000
MAX_UNLABELLED_TOKEN_COUNT = 400_000
MAX_TEST_TOKEN_COUNT = 20_000

# Increase it when pretraining improves, so that the transfer models of earlier releases are not reused.
TRANSFER_MODEL_REVISION = 2

# The UPOS of each XPOS tag, and examples that are tagged with those XPOS tags.
type XposDataset = tuple[dict[str, str], list[Example]]


class GoldSentence(NamedTuple):
    """A row in the target language, its sentence with only the gold values, and the dialect of its document."""

    row: SentenceRow
    sentence: Sentence
    dialect: str


def get_included_rows(corpora: Sequence[Corpus]) -> SentenceQuerySet:
    return SentenceRow.objects.filter(corpus__in=corpora).included()


def sample_rows(rows: SentenceQuerySet, max_token_count: int) -> SentenceQuerySet:
    """Return a stable random sample of `rows` with about `max_token_count` tokens, or all of them if they fit."""
    token_count = rows.aggregate(total=Sum("token_count"))["total"] or 0
    if token_count <= max_token_count:
        return rows
    return rows.filter(sample_bucket__lt=SAMPLE_BUCKET_COUNT * max_token_count / token_count)


def _count_tagged_tokens(sentence: Sentence) -> int:
    return sum(bool(token.upos or token.xpos) for token in sentence.tokens)


def iter_gold_views(rows: SentenceQuerySet, max_token_count: int) -> Iterator[tuple[SentenceRow, SentenceView]]:
    """Yield each of `rows` that may have gold in some layer, with its view.

    The rows that were judged on this site come first, then the imported ones. Each group is sampled separately to
    `max_token_count`, so that a large import does not displace the annotators' work.
    """
    is_judged = Q(Exists(Judgement.objects.filter(sentence=OuterRef("pk"))))
    judged_rows = rows.filter(is_judged)
    imported_rows = rows.filter(~is_judged, is_imported_gold=True)
    for group in (judged_rows, imported_rows):
        yield from sample_rows(group, max_token_count).iter_views(SYSTEM_VIEWER)


def read_gold_sentences(rows: SentenceQuerySet, max_token_count: int) -> Iterator[tuple[SentenceRow, Sentence]]:
    """Yield the rows of `iter_gold_views` that have a gold tag, each with its sentence with only the gold values."""
    for row, view in iter_gold_views(rows, max_token_count):
        sentence = view.get_gold_sentence()
        if any(token.upos or token.xpos for token in sentence.tokens):
            yield row, sentence


def read_test_examples(language: str, sample: bool = False) -> list[Example]:
    """Return the language's finished test sentences. In an unfinished one, the judged tokens are the hard ones."""
    test_rows = TrainingFilter(language, sample).test_rows.included()
    examples = []
    for row, sentence in read_gold_sentences(test_rows, MAX_TEST_TOKEN_COUNT):
        example = build_target_example(sentence)
        if row.is_imported_gold or all(example.tags):
            examples.append(example)
    return examples


def get_corpus_tagset(corpus: Corpus, observed_tags: Sequence[str] = ()) -> dict[str, str]:
    """Return the UPOS of each XPOS tag that `corpus` declares or that is in `observed_tags`."""
    tags = [tag.name for tag in corpus.tagset] + sorted(set(observed_tags) - {""})
    return {tag: corpus.upos_by_tag.get(tag) or map_to_upos(tag, corpus.language) for tag in tags}


class PosDataset:
    """The training data of a tagger for `language`. Each part is read from the database when it is first needed.

    A language that has a corpus in `chosen_corpora` is limited to those corpora. `related_languages` defaults to the
    ones that `language` lists. If it is empty, `chosen_corpora` are the only data.
    """

    def __init__(
        self,
        language: str,
        sample: bool = False,
        chosen_corpora: Sequence[Corpus] = (),
        related_languages: Sequence[str] | None = None,
    ) -> None:
        for corpus in chosen_corpora:
            if not corpus.use_for_training or corpus.sample != sample:
                message = _("Corpus “%(corpus)s” is kept out of training. Change its settings, or choose another.")
                raise UserError(message % {"corpus": corpus.name})
        self.language = language
        self.sample = sample
        self.training_filter = TrainingFilter(language, sample)
        self._all_corpora = Corpus.objects.published().filter(sample=sample).order_by("pk")
        self._token_counts: dict[tuple[Corpus, str], int] = defaultdict(int)

        default_corpora = self._all_corpora.filter(use_for_training=True)
        if related_languages is None:
            related_languages = languages.get_related_languages(language)
        elif chosen_corpora and not related_languages:
            default_corpora = default_corpora.none()
        corpora_by_language = {}
        for code in [language, *related_languages, *(corpus.language for corpus in chosen_corpora)]:
            chosen = [corpus for corpus in chosen_corpora if corpus.language == code]
            corpora_by_language[code] = chosen or list(default_corpora.filter(language=code))
        self.target_corpora = corpora_by_language.pop(language)
        self.related_corpora = corpora_by_language

    @classmethod
    def from_version(cls, version: ModelVersion) -> Self:
        """Return the data that the options of `version` select now."""
        corpus_ids = version.options.get("corpora", [])
        chosen_corpora = list(Corpus.objects.published().filter(pk__in=corpus_ids, use_for_training=True))
        return cls(version.language, version.sample, chosen_corpora, version.options.get("close"))

    @property
    def _target_rows(self) -> SentenceQuerySet:
        return self.training_filter.exclude_test_split(get_included_rows(self.target_corpora))

    @cached_property
    def _gold_sentences(self) -> list[GoldSentence]:
        documents = DocumentRow.objects.filter(corpus__in=self.target_corpora).values_list("pk", "metadata")
        dialects = {pk: metadata.get("dialect", "") for pk, metadata in documents}
        gold_sentences = []
        for row, sentence in read_gold_sentences(self._target_rows, MAX_TARGET_TOKEN_COUNT):
            if self.training_filter.allows_row(row):
                gold_sentences.append(GoldSentence(row, sentence, dialects[row.document_id]))
                self._token_counts[row.corpus, "gold"] += _count_tagged_tokens(sentence)
        return gold_sentences

    @cached_property
    def target_examples(self) -> list[Example]:
        """The gold of the target language, tagged with UPOS."""
        return [build_target_example(gold.sentence, gold.dialect) for gold in self._gold_sentences]

    def read_xpos_examples(self, corpus: Corpus) -> XposDataset:
        """Return the XPOS tagset of `corpus`, and the gold of the target language tagged for it.

        A sentence whose tags are from another tagset is tagged with UPOS, which still narrows down the XPOS.
        """
        observed_tags = [
            token.xpos for gold in self._gold_sentences if gold.row.corpus == corpus for token in gold.sentence.tokens
        ]
        tagset = get_corpus_tagset(corpus, observed_tags)
        examples = []
        for row, sentence, dialect in self._gold_sentences:
            tokens = sentence.tokens
            if row.corpus.tag_column == "xpos" and all(token.xpos in tagset for token in tokens if token.xpos):
                tags = [token.xpos or token.upos for token in tokens]
            else:
                tags = [token.upos for token in tokens]
            examples.append(build_target_example(sentence, dialect, tags))
        return tagset, examples

    def read_all_xpos_examples(self) -> list[XposDataset]:
        """Return `read_xpos_examples` for each distinct tagset of the language's corpora that review XPOS."""
        datasets_by_tags = {}
        for corpus in self._all_corpora.filter(language=self.language, tag_column="xpos"):
            tagset, examples = self.read_xpos_examples(corpus)
            if tagset:
                datasets_by_tags[frozenset(tagset)] = (tagset, examples)
        return list(datasets_by_tags.values())

    @cached_property
    def lexical_resources(self) -> TransferResources:
        """The word list and the tag lexicon without any text, which is all that a pretrained transfer model needs."""
        tags_by_form: dict[str, set[str]] = defaultdict(set)
        if not self.sample:
            for form, tag, _lemma in iterate_tag_lexicon(self.language):
                if upos := map_to_upos(tag, self.language):
                    tags_by_form[lowercase_form(form)].add(upos)
        lexicon = {form: sorted(tags) for form, tags in tags_by_form.items()}
        corpus_ids = [corpus.pk for corpus in self.target_corpora]
        word_pairs = word_lists.get_training_pairs(self.language, self.sample, corpus_ids)
        return TransferResources(self.language, word_pairs=word_pairs, lexicon=lexicon)

    def read_transfer_resources(self, include_unlabelled: bool = True) -> TransferResources:
        """Return `lexical_resources` with the gold of the related languages and, optionally, the unlabelled text."""
        return TransferResources(
            self.language,
            related_examples=self._read_related_examples(),
            unlabelled_sentences=self.read_unlabelled_sentences() if include_unlabelled else [],
            word_pairs=self.lexical_resources.word_pairs,
            lexicon=self.lexical_resources.lexicon,
        )

    def _read_related_examples(self) -> dict[str, list[Example]]:
        examples_by_language: dict[str, list[Example]] = defaultdict(list)
        for code, corpora in self.related_corpora.items():
            for row, sentence in read_gold_sentences(get_included_rows(corpora), MAX_RELATED_TOKEN_COUNT):
                example = build_related_example(sentence)
                if any(example.tags) and self.training_filter.allows_sentence(row.content):
                    examples_by_language[code].append(example)
                    self._token_counts[row.corpus, "close"] += len(sentence.tokens)
        return dict(examples_by_language)

    def read_unlabelled_sentences(self) -> list[Words]:
        corpora_by_id = {corpus.pk: corpus for corpus in self.target_corpora}
        rows = sample_rows(self._target_rows, MAX_UNLABELLED_TOKEN_COUNT).in_reading_order()
        sentences: list[Words] = []
        for corpus_id, sentence in rows.values_list("corpus", "content").iterator():
            if self.training_filter.allows_sentence(sentence):
                sentences.append(tuple(sentence.forms))
                self._token_counts[corpora_by_id[corpus_id], "raw"] += len(sentence.tokens)
        return sentences

    def get_sources(self) -> list[TrainingSource]:
        """Return the token count of each corpus and role that has been read so far."""
        return [
            TrainingSource(corpus.name, corpus.language, token_count, role, corpus.pk)
            for (corpus, role), token_count in self._token_counts.items()
        ]

    def compute_resources_digest(self) -> str:
        """Return a hash that changes when `read_transfer_resources` would, and is far cheaper to compute.

        It misses text edits in the target language. Versions store it, so a change to its input costs one pretraining.
        """
        related_corpora = [corpus for corpora in self.related_corpora.values() for corpus in corpora]
        states: list[object] = [
            TRANSFER_MODEL_REVISION,
            sorted(self.lexical_resources.word_pairs.items()),
            sorted(self.training_filter.test_keys),
        ]
        for corpus in [*self.target_corpora, *related_corpora]:
            row_state = corpus.sentences.included().aggregate(Count("pk"), Max("pk"))
            # The gold of the target language is no part of the resources.
            gold_state: object = False
            if corpus in related_corpora:
                gold_state = (corpus.changes.aggregate(Max("pk")), corpus.quorum, corpus.upos_by_tag)
            states.append((corpus.pk, corpus.language, row_state, gold_state))
        return hashlib.sha256(repr(states).encode()).hexdigest()
