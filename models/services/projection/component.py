"""The aligner as a `Component`: what a language's projections and their reviews have taught."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from corpora.core.document import Sentence
from corpora.models import Corpus
from corpora.progress import Progress
from models.common.metrics import Score
from models.models import ModelVersion
from models.services import versions
from models.services.components import Component, Scorer, TrainingOptions, TrainingRequest, TrainingResult
lazy from models.common.serialization import ModelData
lazy from models.projection.model import ProjectionModel
lazy from models.services.projection.reprojection import reproject_trained_corpora
lazy from models.services.projection.training import train_aligner_model


class AlignerOptions(TrainingOptions, frozen=True):
    """The language that the projections are from. By default, that of the latest one."""

    source_language: str = ""


class AlignerComponent(Component["ProjectionModel", AlignerOptions]):
    """It stores no suggestions, so it is no part of the pipeline: projection and text edits call its model."""

    name = "aligner"
    label = _("Aligner")
    options_class = AlignerOptions

    def train(self, request: TrainingRequest[AlignerOptions]) -> TrainingResult[ProjectionModel]:
        return train_aligner_model(request)

    def predict(
        self, model: ProjectionModel, sentences: Sequence[Sentence], language: str, progress: Progress
    ) -> list[Sentence]:
        """Return `sentences` unchanged, since `assigns` is empty."""
        return list(sentences)

    def to_data(self, model: ProjectionModel) -> ModelData:
        return model.to_data()

    def from_data(self, data: ModelData, format_version: int) -> ProjectionModel:
        return ProjectionModel.from_data(data)

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[ProjectionModel]:
        """Return an empty score. Gold links are mostly accepted suggestions, which would favour the old version."""
        return lambda model: Score()

    def apply_version(self, version: ModelVersion, progress: Progress) -> None:
        reproject_trained_corpora(version, progress)

    def list_corpus_versions(self, corpus: Corpus) -> list[ModelVersion]:
        """Return the usable versions that were trained on `corpus`: the active one first, then the newest."""
        all_versions = versions.list_versions(self.name, corpus.language, corpus.sample).order_by("-is_active", "-pk")
        return [
            version
            for version in all_versions
            if any(source.corpus == corpus.pk for source in version.sources) and versions.has_archive(version)
        ]


ALIGNER = AlignerComponent()
