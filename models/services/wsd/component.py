"""The sense classifier as a `Component`. It assigns WordNet senses."""

from collections.abc import Sequence
from pathlib import Path

from django.utils.translation import gettext_lazy as _

from corpora.core.document import Sentence
from corpora.core.languages import get_primary_subtag
from corpora.models import Corpus
from corpora.models.sentence import SentenceQuerySet
from corpora.progress import Progress
from models.models import ModelVersion
from models.services.components import (
    Component,
    OptionSpec,
    PredictionOptions,
    Scorer,
    TrainingOptions,
    TrainingRequest,
    TrainingResult,
)
from models.wsd import ENCODER_MODEL, SENSE_RECIPES
lazy from corpora.services.suggestions import Predictor
lazy from models.common.serialization import ModelData
lazy from models.services.wsd.evaluation import SenseEvaluation, evaluate_senses
lazy from models.services.wsd.inference import disambiguate_sentences
lazy from models.services.wsd.scoring import create_sense_scorer
lazy from models.services.wsd.suggestions import create_sense_predictor
lazy from models.services.wsd.training import train_sense_model
lazy from models.wsd.archive import deserialize_classifier, serialize_classifier
lazy from models.wsd.classifier import SenseClassifier


class SenseOptions(TrainingOptions, frozen=True):
    """The options of a sense classifier's training. Jobs and versions store the field names."""

    # Whether to exclude the projected and imported senses that nobody has validated.
    gold_only: bool = False
    # The languages to learn from besides the classifier's own. Only English has an effect.
    close: list[str] | None = None

    @property
    def learns_from_english(self) -> bool:
        return "en" in map(get_primary_subtag, self.close or ())


class SenseComponent(Component["SenseClassifier", SenseOptions]):
    """Delegates to the other modules of this package, which are imported on first use."""

    name = "senses"
    label = _("Sense classifier")
    requires = ("tag", "lemma")
    assigns = ("sense",)
    recipes = SENSE_RECIPES
    options_class = SenseOptions
    option_specs = (
        OptionSpec(
            "gold_only",
            "--gold-only",
            "leave out the senses that nobody has validated",
            label=_("Leave out the senses that nobody has validated"),
        ),
        OptionSpec("close", "--from", "`en` also learns from English gold, untranslated", metavar="CODE", is_list=True),
    )
    format_version = 2

    def train(self, request: TrainingRequest[SenseOptions]) -> TrainingResult[SenseClassifier]:
        return train_sense_model(request)

    def predict(
        self, model: SenseClassifier, sentences: Sequence[Sentence], language: str, progress: Progress
    ) -> list[Sentence]:
        return disambiguate_sentences(model, sentences)

    def to_data(self, model: SenseClassifier) -> ModelData:
        return serialize_classifier(model)

    def from_data(self, data: ModelData, format_version: int) -> SenseClassifier:
        return deserialize_classifier(data, format_version)

    def list_encoders(self) -> list[str]:
        return [ENCODER_MODEL]

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[SenseClassifier]:
        return create_sense_scorer(language, sample, progress)

    def evaluate_files(self, paths: Sequence[Path], language: str | None, progress: Progress) -> SenseEvaluation:
        return evaluate_senses(paths, language, progress=progress)

    def select_rows(self, corpus: Corpus, include_gold: bool) -> SentenceQuerySet:
        """Return every sentence but those that were imported as gold and have no reopened item."""
        return corpus.sentences.included().exclude(is_imported_gold=True, is_gold=True)

    def create_predictor(self, version: ModelVersion, corpus: Corpus, options: PredictionOptions) -> Predictor | None:
        if "sense" not in corpus.layers:
            return None
        return create_sense_predictor(version, options)


SENSE_CLASSIFIER = SenseComponent()
