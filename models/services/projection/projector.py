"""`Projector`, which translates, aligns, annotates and publishes the documents of a projection."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.document import Sentence
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.db import bulk
from corpora.exceptions import UserError
from corpora.formats import InputFile
from corpora.lexicons.sense_keys import SenseKeyResolver
from corpora.models import Corpus, DocumentRow, SentenceRow
from corpora.progress import Progress, ignore_progress, split_progress
from corpora.services.sentences import add_sentences
from corpora.services.tokenizers import load_corpus_tokenizer
from models.alignment.data import Link
from models.alignment.names import ENCODER_ALIGNER, STATISTICAL_ALIGNER
from models.projection.annotations import AlignedPair
from models.projection.model import ProjectionModel
from models.services import alignment
from models.services.projection import checkpoints
from models.services.projection.coverage import measure_coverage
from models.services.projection.lexicons import ProjectionLexicons, read_all_lexicons
from models.services.projection.progress import ProjectionProgress
from models.services.projection.sense_inventory import check_sense_inventory
from models.services.projection.training import AlignerTrainer
from models.services.suggestions import add_missing_suggestions
from models.services.training_filter import TEST_SPLIT
from models.services.translation import backends
from models.services.translation.files import read_translation_file
from models.translation import PrecomputedTranslator, SourceSentence, Translation, Translator
from models.translation.postprocessing import postprocess_translations

logger = logging.getLogger(__name__)

# The first documents have no earlier ones to learn from. Their model is fitted on a quick, statistical projection of
# the documents that start in this many sentences, by the cost of translating them. With the encoder, only the tags
# have much to gain.
PRECOMPUTED_WARMUP_SENTENCE_COUNT = 3000
APERTIUM_WARMUP_SENTENCE_COUNT = 1000
ENCODER_WARMUP_SENTENCE_COUNT = 1000
DEFAULT_WARMUP_SENTENCE_COUNT = 1
# The relative durations of translating and of aligning, if the translations are computed and if they are given.
TRANSLATION_WEIGHTS = (9, 1)
PRECOMPUTED_WEIGHTS = (0, 1)


class ProjectionConfig(NamedTuple):
    """The translator and the aligner of a projection."""

    # An engine name, or the display name of `translations` if that is set.
    translator: str = ""
    # A file with a translation on each line.
    translations: Path | None = None
    # One of ALIGNER_NAMES, or empty for the default.
    aligner: str = ""


class Projector:
    """Projects documents of `source`. A document's result depends on no other that this instance has projected."""

    def __init__(self, source: Corpus, language: str, config: ProjectionConfig) -> None:
        check_sense_inventory(source)
        if config.translator == backends.AUTO and not config.translations:
            config = config._replace(translator=backends.select_default_engine(source.language, language))
        config = config._replace(aligner=config.aligner or alignment.get_default_aligner_name(source.sample))
        self.source = source
        self.language = language
        self.config = config
        # By source sentence id, its 0-based line in `export --format lines`.
        self.line_indices: dict[int, int] = {}
        # By source document id, the number of lines up to its end.
        self.end_lines: dict[int, int] = {}
        rows = source.sentences.included().in_reading_order().values_list("pk", "document")
        self.sentence_counts = Counter(document_id for _sentence_id, document_id in rows)
        for line_index, (sentence_id, document_id) in enumerate(rows):
            self.line_indices[sentence_id] = line_index
            self.end_lines[document_id] = line_index + 1
        self.source_document_ids = list(self.end_lines)
        self.translator = self._open_translator()
        # By the number of source sentences that each covers.
        self._models: dict[int, ProjectionModel] = {}
        # By source document id, the translations from the warm-up that have not been used again yet.
        self._warmup_translations: dict[int, list[Translation]] = {}

    def prepare_aligner(self, progress: Progress, write_notice: Callable[[str], None], *, is_required: bool) -> None:
        """Call `alignment.prepare_aligner`, and switch to the aligner that it returns."""
        # The download has no weight, so that its time left is not taken for that of the projection.
        download_progress, _rest = split_progress(progress, [0, 1])
        name = alignment.prepare_aligner(self.config.aligner, download_progress, write_notice, is_required=is_required)
        self.config = self.config._replace(aligner=name)

    def _open_translator(self) -> Translator:
        if not self.config.translations:
            return backends.open_translator(self.config.translator, self.source.language, self.language)
        file = InputFile(self.config.translations, self.config.translator)
        return read_translation_file(file, self.source, self.end_lines.values())

    @cached_property
    def lexicons(self) -> ProjectionLexicons:
        return read_all_lexicons(self.language, self.source.sample)

    def check_translation_count(self, source_document_ids: Sequence[int]) -> None:
        """Raise `UserError` if the user's file of translations ends before the last of `source_document_ids`."""
        if not isinstance(self.translator, PrecomputedTranslator):
            return
        line_count = len(self.translator.translations)
        sentence_count = self.end_lines[source_document_ids[-1]]
        if line_count < sentence_count:
            message = _("%(name)s has %(lines)s lines for %(sentences)s sentences. Each sentence needs one line.")
            raise UserError(
                message % {"name": self.config.translator, "lines": line_count, "sentences": sentence_count}
            )

    def project_documents(self, document_ids: Sequence[int], progress: Progress = ignore_progress) -> None:
        """Fill and publish the target documents `document_ids`. Skip any that is already published or deleted."""
        pending = DocumentRow.objects.awaiting_projection()
        whole_progress = None
        for document_id in document_ids:
            document = pending.filter(pk=document_id).select_related("corpus").first()
            if document is None or document.source_id is None or document.source_id not in self.end_lines:
                continue
            whole_progress = whole_progress or ProjectionProgress(progress, document.corpus, self.sentence_counts)
            step_progress = whole_progress.start_projecting(document.source_id)
            rows, sentences = self._project_document(document.corpus, document.source_id, step_progress)
            step_progress = whole_progress.start_publishing(document.source_id)
            step_progress(0, 0, _("Projecting documents"))
            self._publish_document(document, rows, sentences)
            _suggest_on_document(document, step_progress)

    def _project_document(
        self, corpus: Corpus, source_id: int, progress: Progress
    ) -> tuple[list[SentenceRow], list[Sentence]]:
        """Return the rows of the source document `source_id` and their annotated translations, without storing them."""
        # A model is seldom fitted, so that has no weight in the estimate of the time left.
        weights = PRECOMPUTED_WEIGHTS if isinstance(self.translator, PrecomputedTranslator) else TRANSLATION_WEIGHTS
        model_progress, translation_progress, alignment_progress = split_progress(progress, (0, *weights))
        model = self._get_model(corpus, source_id, model_progress)
        rows, sources, inputs = self._read_source_document(source_id)
        translations = self._warmup_translations.pop(source_id, None)
        translations = translations or self.translator.translate(inputs, translation_progress)
        aligner = alignment.create_aligner(self.config.aligner, model.alignment_counts)
        tokenizer = load_corpus_tokenizer(corpus)
        targets = postprocess_translations(inputs, translations, self.language, aligner, alignment_progress, tokenizer)
        return rows, self._annotate_targets(model, sources, targets)

    def _read_source_document(self, source_id: int) -> tuple[list[SentenceRow], list[Sentence], list[SourceSentence]]:
        """Return its rows, their displayed sentences, and these as the input of a translator."""
        rows_with_views = list(self.source.sentences.included().filter(document=source_id).iter_views(SYSTEM_VIEWER))
        rows = [row for row, _view in rows_with_views]
        if any(row.pk not in self.line_indices for row in rows):
            raise UserError(_("The source's sentences were changed during the projection. Start it again."))
        # The import of WordNet may still be resolving the stored keys, or may have been killed at that step.
        SenseKeyResolver(self.source.sample).resolve_sentences(row.content for row in rows)
        sources = [view.get_displayed_sentence() for _row, view in rows_with_views]
        inputs = [
            SourceSentence.from_tokens(self.line_indices[row.pk], source.tokens)
            for row, source in zip(rows, sources, strict=True)
        ]
        return rows, sources, inputs

    def _annotate_targets(
        self, model: ProjectionModel, sources: Sequence[Sentence], targets: Sequence[tuple[Sentence, list[Link]]]
    ) -> list[Sentence]:
        pairs = [AlignedPair(source, target, links) for source, (target, links) in zip(sources, targets, strict=True)]
        return [
            target.replace_comment("sent_id", source.get_comment("sent_id"))
            for source, target in zip(sources, self.lexicons.get_projector(model).project_pairs(pairs), strict=True)
        ]

    def _get_model(self, corpus: Corpus, source_id: int, progress: Progress) -> ProjectionModel:
        """Return the model of the last checkpoint before the document `source_id`, or else that of the warm-up."""
        warmup_ids = self._list_warmup_documents(corpus)
        warmup_end = self.end_lines[warmup_ids[-1]]
        passed = [line for line in checkpoints.CHECKPOINTS if warmup_end < line <= self._get_start_line(source_id)]
        sentence_count = max(passed, default=warmup_end)
        if sentence_count not in self._models:
            model = checkpoints.load_checkpoint(corpus, sentence_count)
            if model is None:
                trainer = AlignerTrainer(self.source.language, self.language, self.source.sample)
                trainer.add_language_data(excluded=corpus)
                if passed:
                    self._add_earlier_documents(trainer, corpus, sentence_count, progress)
                else:
                    self._add_warmup_documents(trainer, corpus, warmup_ids, progress)
                checkpoints.save_checkpoint(corpus, sentence_count, trainer)
                model = trainer.model
            self._models[sentence_count] = model
        return self._models[sentence_count]

    def _get_start_line(self, source_id: int) -> int:
        return self.end_lines[source_id] - self.sentence_counts[source_id]

    def _list_warmup_documents(self, corpus: Corpus) -> list[int]:
        """Return source document ids. Only a file's translations are used beyond the documents that `corpus` has."""
        if isinstance(self.translator, PrecomputedTranslator):
            sentence_count = PRECOMPUTED_WARMUP_SENTENCE_COUNT
            available_ids = {pk for pk, end in self.end_lines.items() if end <= len(self.translator.translations)}
        else:
            is_apertium = backends.is_apertium(self.config.translator)
            sentence_count = APERTIUM_WARMUP_SENTENCE_COUNT if is_apertium else DEFAULT_WARMUP_SENTENCE_COUNT
            available_ids = set(corpus.documents.values_list("source", flat=True))
        if self.config.aligner == ENCODER_ALIGNER:
            sentence_count = min(sentence_count, ENCODER_WARMUP_SENTENCE_COUNT)
        first_id, *other_ids = [pk for pk in self.source_document_ids if pk in available_ids]
        return [first_id, *(pk for pk in other_ids if self._get_start_line(pk) < sentence_count)]

    def _add_warmup_documents(
        self, trainer: AlignerTrainer, corpus: Corpus, source_ids: Sequence[int], progress: Progress
    ) -> None:
        """Add to `trainer` the links and tags of the documents `source_ids`, which are aligned as one batch."""
        all_sources: list[Sentence] = []
        all_inputs: list[SourceSentence] = []
        translations: list[Translation] = []
        for source_id in source_ids:
            rows, sources, inputs = self._read_source_document(source_id)
            self._warmup_translations[source_id] = self.translator.translate(inputs, progress)
            for index, row in enumerate(rows):
                if row.split != TEST_SPLIT:
                    # The model does not learn from projected senses, so their cost is saved.
                    all_sources.append(Sentence([replace(token, sense="") for token in sources[index].tokens]))
                    all_inputs.append(inputs[index])
                    translations.append(self._warmup_translations[source_id][index])
        model = trainer.model
        aligner = alignment.create_aligner(STATISTICAL_ALIGNER, model.alignment_counts)
        tokenizer = load_corpus_tokenizer(corpus)
        targets = postprocess_translations(all_inputs, translations, self.language, aligner, progress, tokenizer)
        trainer.add_projection(corpus, corpus.sentences.none(), self._annotate_targets(model, all_sources, targets))
        model.remove_rare_counts()

    def _add_earlier_documents(
        self, trainer: AlignerTrainer, corpus: Corpus, end_line: int, progress: Progress
    ) -> None:
        """Add to `trainer` the documents that start before `end_line`. One that is pending is projected here."""
        source_ids = [pk for pk in self.source_document_ids if self._get_start_line(pk) < end_line]
        is_published = dict(corpus.documents.filter(source__in=source_ids).values_list("source", "is_published"))
        unstored_sentences = []
        for source_id in source_ids:
            if is_published.get(source_id) is False:
                rows, sentences = self._project_document(corpus, source_id, progress)
                pairs = zip(rows, sentences, strict=True)
                unstored_sentences += [sentence for row, sentence in pairs if row.split != TEST_SPLIT]
        published_ids = [source_id for source_id in source_ids if is_published.get(source_id)]
        stored_rows = corpus.sentences.included().filter(document__source__in=published_ids)
        trainer.add_projection(corpus, stored_rows, unstored_sentences)

    def _publish_document(self, document: DocumentRow, rows: list[SentenceRow], sentences: list[Sentence]) -> None:
        """Store `sentences`, each with the split and the number of its source in `rows`, and so its exported id."""
        metadata = document.metadata | {"translator": Path(self.config.translator).name}
        coverage = msgspec.to_builtins(measure_coverage(sentences))
        splits = [row.split for row in rows]
        numbers = [row.number for row in rows]
        unpublished = DocumentRow.objects.filter(pk=document.pk, is_published=False, removed_at=None)
        with bulk.short_transaction():
            # Only one worker can set `is_published`. Another's UPDATE waits for this one, then matches no row.
            if unpublished.update(is_published=True, coverage=coverage, metadata=metadata):
                add_sentences(document, sentences, splits=splits, numbers=numbers)


def _suggest_on_document(document: DocumentRow, progress: Progress) -> None:
    """Run the language's pipeline on the published `document`. A model that cannot run does not stop the projection."""
    try:
        add_missing_suggestions(document.corpus, document.sentences.all(), progress)
    except UserError as error:
        logger.warning("Document %s received no suggestions: %s", document.pk, error)
