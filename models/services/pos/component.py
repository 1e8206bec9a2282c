"""The tagger as a `Component`. It assigns part-of-speech tags."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from django.utils.translation import gettext_lazy as _

from corpora.core import languages
from corpora.core.document import Sentence
from corpora.models import Corpus
from corpora.models.corpus import CorpusQuerySet
from corpora.progress import Progress
from models.models import ModelVersion, TaggerReport
from models.pos import POS_RECIPES
from models.services.components import (
    Component,
    OptionSpec,
    PredictionOptions,
    Scorer,
    TrainingOptions,
    TrainingRequest,
    TrainingResult,
)
lazy from corpora.services.suggestions import Predictor
lazy from models.common.serialization import ModelData
lazy from models.pos.encoder_features import DEFAULT_ENCODERS
lazy from models.pos.serialization import deserialize_tagger, serialize_tagger
lazy from models.pos.tagger import Tagger
lazy from models.services.pos.dataset import read_test_examples
lazy from models.services.pos.evaluation import TaggerEvaluation, evaluate_tagger
lazy from models.services.pos.inference import create_runtime_context, tag_sentences
lazy from models.services.pos.suggestions import create_tag_predictor
lazy from models.services.pos.training import resolve_tagger_config, train_tagger_model


class TaggerOptions(TrainingOptions, frozen=True):
    """The options of a tagger's training. Jobs store the field names, so never rename them."""

    # `models.pos.TaggerConfig` describes `transpose`, `self_train` and `external`.
    transpose: bool = True
    self_train: bool = False
    external: str = ""
    # The codes of the related languages to transfer from, or None for the defaults in `corpora.core.languages`. If it
    # is empty and `TrainingRequest.corpora` is not, those corpora are the only training data.
    close: list[str] | None = None
    # Whether to add pairs to the word list from the corpora's glosses before training.
    derive_gloss_pairs: bool = False


def _parse_language_codes(codes: list[str]) -> list[str]:
    return [languages.normalize_language_code(code) for code in codes if code != "none"]


RELATED_LANGUAGES_OPTION = OptionSpec(
    "close",
    "--from",
    "close languages, or `none` (default: those it lists)",
    metavar="CODE",
    is_list=True,
    parse=_parse_language_codes,
)


class TaggerComponent(Component["Tagger", TaggerOptions]):
    """Delegates to the other modules of this package, which are imported on first use."""

    name = "pos"
    label = _("Tagger")
    assigns = ("tag",)
    recipes = POS_RECIPES
    options_class = TaggerOptions
    option_specs = (
        RELATED_LANGUAGES_OPTION,
        OptionSpec("transpose", "--no-transpose", "do without the word list"),
        OptionSpec("derive_gloss_pairs", "--glosses", "first add to the word list from the corpora's glosses"),
        OptionSpec("self_train", "--self-train", "tag the raw text by transfer, and train on that"),
        OptionSpec("external", "--external", "a tagger that ORPAIL_TAGGERS names", metavar="NAME"),
    )
    retrains_automatically = True

    def train(self, request: TrainingRequest[TaggerOptions]) -> TrainingResult[Tagger]:
        return train_tagger_model(request)

    def predict(
        self, model: Tagger, sentences: Sequence[Sentence], language: str, progress: Progress
    ) -> list[Sentence]:
        return tag_sentences(model, sentences, progress)

    def to_data(self, model: Tagger) -> ModelData:
        return serialize_tagger(model)

    def from_data(self, data: ModelData, format_version: int) -> Tagger:
        return deserialize_tagger(data)

    def resolve_recipe(self, options: TaggerOptions, sample: bool) -> str:
        return resolve_tagger_config(options, sample).recipe

    def list_encoders(self) -> list[str]:
        return [encoder.model for encoder in DEFAULT_ENCODERS]

    def get_version_options(self, version: ModelVersion) -> TaggerOptions:
        # "method" is the stored `TaggerConfig`. An uploaded version has no options.
        values = version.options.get("method", {}) | {"close": version.options.get("close")}
        return msgspec.convert(values, TaggerOptions)

    def delete_reports(self, corpora: CorpusQuerySet) -> None:
        TaggerReport.objects.filter(corpus__in=corpora).delete()

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[Tagger]:
        test_examples = read_test_examples(language, sample)
        return lambda tagger: tagger.upos_head.evaluate(test_examples, create_runtime_context(progress))

    def evaluate_files(self, paths: Sequence[Path], language: str | None, progress: Progress) -> TaggerEvaluation:
        return evaluate_tagger(paths, language, progress)

    def create_predictor(self, version: ModelVersion, corpus: Corpus, options: PredictionOptions) -> Predictor | None:
        return create_tag_predictor(version, corpus, options)


TAGGER = TaggerComponent()
