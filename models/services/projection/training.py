"""Reading the projections and the gold of a language, and fitting a `ProjectionModel` on them."""

from collections.abc import Sequence
from itertools import chain, islice

from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core import languages
from corpora.core.document import Sentence
from corpora.core.visibility import SentenceView
from corpora.exceptions import UserError
from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SAMPLE_BUCKET_COUNT, SentenceQuerySet
from models.models import ModelVersion, TrainingSource
from models.projection.model import ProjectionModel, find_gold_lemmas
from models.services import versions
from models.services.components import TrainingRequest, TrainingResult
from models.services.dataset import select_training_corpora
from models.services.projection.component import ALIGNER, AlignerOptions
from models.services.training_filter import TrainingFilter

# More unreviewed translations of one corpus than this cost time and gain little.
MAX_UNREVIEWED_SENTENCES = 9000
# The most gold sentences of the language on which tags and lemmas are fitted.
MAX_GOLD_SENTENCES = 5000


class AlignerTrainer:
    """Fits `model`, for projecting from `source_language` into `language`, and lists its `sources`."""

    def __init__(self, source_language: str, language: str, sample: bool) -> None:
        self.model = ProjectionModel(source_language)
        self.sources: list[TrainingSource] = []
        self.training_filter = TrainingFilter(language, sample)

    def add_projection(self, corpus: Corpus, rows: SentenceQuerySet, unstored: Sequence[Sentence] = ()) -> None:
        """Add the judged `rows` of `corpus`, a sample of the others, and its `unstored` sentences."""
        reviewed_views = self.training_filter.read_rows(rows.with_some_gold())
        count = self.model.add_translations(self._read_review(view) for _row, view in reviewed_views)
        unreviewed_rows = self.training_filter.exclude_test_split(rows.filter(judgements=None, is_imported_gold=False))
        max_bucket = SAMPLE_BUCKET_COUNT * MAX_UNREVIEWED_SENTENCES / max(unreviewed_rows.count(), 1)
        sampled_rows = unreviewed_rows.filter(sample_bucket__lt=max_bucket).in_reading_order()
        sentences = chain(sampled_rows.values_list("content", flat=True).iterator(), unstored)
        count += self.model.add_translations(filter(self.training_filter.allows_sentence, sentences))
        self.sources.append(TrainingSource(corpus.name, corpus.language, count, "projected", corpus.pk))

    def add_language_data(self, excluded: Corpus | None = None) -> None:
        """Add the language's gold tags and lemmas, and its projections from the source language but `excluded`."""
        corpora = select_training_corpora(self.training_filter.language, self.training_filter.sample, ())
        for corpus in corpora:
            if corpus != excluded and get_source_language(corpus) == self.model.source_language:
                self.add_projection(corpus, corpus.sentences.included())
        gold_rows = SentenceRow.objects.included().filter(corpus__in=corpora).with_some_gold().gold_in(["tag"])
        views = islice(self.training_filter.read_rows(gold_rows), MAX_GOLD_SENTENCES)
        gold_sentences = [view.get_gold_sentence() for _row, view in views]
        self.model.tag_counts.add_tags(gold_sentences)
        self.model.gold_lemmas = find_gold_lemmas(gold_sentences)

    def _read_review(self, view: SentenceView) -> Sentence:
        """Count the corrections in `view`, and return its sentence with the gold links and tags that it has."""
        projected = view.annotations.sentence
        tokens = []
        for token, reviewed in zip(projected.tokens, view.get_gold_sentence().tokens, strict=True):
            gold_layers = [layer for layer in ("tag", "links", "sense") if view.get_gold(token, layer) is not None]
            if "sense" in gold_layers:
                self.model.corrections.add_reviewed_sense(token, reviewed, projected.source)
            if "links" in gold_layers:
                self.model.corrections.add_reviewed_links(token, reviewed, projected.source)
            confidence = {layer: value for layer, value in (token.confidence or {}).items() if layer not in gold_layers}
            upos = reviewed.upos if "tag" in gold_layers else token.upos
            links = reviewed.links if "links" in gold_layers else token.links
            tokens.append(replace(token, upos=upos, links=links, confidence=confidence))
        return replace(projected, tokens=tokens)


def get_source_language(corpus: Corpus) -> str:
    """Return the language that `corpus` was projected from, or "" if it is no projection."""
    return corpus.source.language if corpus.source else ""


def train_aligner_model(request: TrainingRequest[AlignerOptions]) -> TrainingResult[ProjectionModel]:
    corpora = select_training_corpora(request.language, request.sample, ())
    source_languages = [language for corpus in corpora if (language := get_source_language(corpus))]
    if not source_languages:
        message = _("%(language)s has no projected corpus for an aligner to learn from. Project a corpus first.")
        raise UserError(message % {"language": languages.get_language_name(request.language)})
    request.progress(0, 0, _("Reading links"))
    source_language = request.options.source_language or source_languages[-1]
    trainer = AlignerTrainer(source_language, request.language, request.sample)
    trainer.add_language_data()
    model = trainer.model
    sources = trainer.sources
    if larger_version := _find_larger_version(request, sources):
        larger_model = ALIGNER.load_model(larger_version)
        model.alignment_counts = larger_model.alignment_counts
        model.tag_counts = larger_model.tag_counts
        sources = larger_version.sources
    return TrainingResult(model, sources, metrics={"from": source_language}, stored_options={})


def _find_larger_version(
    request: TrainingRequest[AlignerOptions], sources: list[TrainingSource]
) -> ModelVersion | None:
    """Return the active version if it has more sentences of the same corpora, whose counts are then better.

    A projection of the first documents also learns from the translations of the next ones, which are not stored.
    """
    version = ALIGNER.get_active_version(request.language, request.sample)
    if version is None or not versions.has_archive(version):
        return None
    has_same_corpora = {source.corpus for source in version.sources} == {source.corpus for source in sources}
    is_larger = sum(source.size for source in version.sources) > sum(source.size for source in sources)
    return version if has_same_corpora and is_larger else None
