"""`Component`, the interface of every kind of trainable model, and its registry.

A new kind of model is a subclass of `Component` and a `register_component` line in `models/apps.py`. The training
page, the commands, versions, promotion, rollback and suggestions then work for it. `tests/support/toy_component.py`
is a complete example.

Every process imports the registered components when it starts. So a component's module imports its learner, and
anything else that needs NumPy, with `lazy import`.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, lru_cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, cast

import msgspec
from django.conf import settings
from django.db.models import Q
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core import languages
from corpora.core.annotations import Suggestion
from corpora.core.document import Sentence, Token
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.models import Corpus, SentenceRow
from corpora.models.corpus import CorpusQuerySet
from corpora.models.sentence import SentenceQuerySet
from corpora.progress import Progress, ignore_progress
from models.common.metrics import Score
from models.models import LIGHT_RECIPE, ModelVersion, TrainingSource
from models.services import versions
from models.services.training_filter import TEST_SPLIT
lazy from corpora.services.suggestions import Prediction, Predictor
lazy from models.common.serialization import ModelData
lazy from models.services import dataset, evaluation

# The number of loaded models of each component that a process keeps in memory.
MODEL_CACHE_SIZE = 3

# Scores a model on test data that was read beforehand, so that two versions are compared on the same items.
type Scorer[Model] = Callable[[Model], Score]


class TrainingOptions(msgspec.Struct, frozen=True):
    """The options of a training. A component with more options subclasses it, and gives each a default."""

    # One of `Component.recipes`, or "" for the default.
    recipe: str = ""


@dataclass(frozen=True)
class OptionSpec:
    """How `orpail train` and the training page set the field `name` of a component's `TrainingOptions`."""

    name: str
    flag: str
    help: str
    # The placeholder of the flag's value in `--help`. Without it, the flag inverts the default of a boolean field.
    metavar: str = ""
    is_list: bool = False
    # Converts the flag's string, or its list of strings, to the value of the field.
    parse: Callable[[Any], object] | None = None
    # With a label, the training page has a checkbox for a boolean field.
    label: str | Promise = ""


def ignore_notice(text: str) -> None:
    """The default of `TrainingRequest.write_notice`."""


@dataclass(frozen=True)
class TrainingRequest[Options: TrainingOptions = TrainingOptions]:
    """The input of `Component.train`."""

    language: str
    options: Options
    # Whether the model is for the built-in sample.
    sample: bool = False
    # The corpora that the user chose. If it is empty, train on every corpus with `use_for_training`.
    corpora: Sequence[Corpus] = ()
    progress: Progress = ignore_progress
    # Receives remarks for someone who trains from the command line.
    write_notice: Callable[[str], None] = ignore_notice


@dataclass(frozen=True)
class TrainingResult[Model]:
    """The output of `Component.train`: the model, and what its `ModelVersion` records."""

    model: Model
    sources: Sequence[TrainingSource]
    # The recipe that was used. By default, the requested one, or else the component's default.
    recipe: str = ""
    # Scores other than the test score, which the caller measures.
    scores: Mapping[str, Score] = field(default_factory=dict)
    metrics: Mapping[str, float | str] = field(default_factory=dict)
    # The JSON for `ModelVersion.options`. By default, the fields of the request's options other than `recipe`.
    stored_options: Mapping[str, object] | None = None
    # Replaces `Component.create_scorer`, if training has read the test data already.
    scorer: Scorer[Model] | None = None


@dataclass(frozen=True)
class PredictionOptions:
    """The input of `Component.create_predictor`. The defaults suit a web request."""

    # Whether gold is being checked, so that the predictor must not simply repeat its training data.
    include_gold: bool = False
    # Whether the predictor may load and run an encoder, which is slow and may have to be downloaded.
    use_encoder: bool = False
    progress: Progress = ignore_progress


class Component[Model, Options: TrainingOptions = TrainingOptions](ABC):
    """A kind of model: how to train, run, evaluate and serialize a `Model`. It holds no state of its own.

    A subclass sets the attributes and implements the abstract methods. The other methods have defaults that are built
    on `predict`.
    """

    # Stored as `ModelVersion.kind` and in archives, and typed in commands. Never rename it.
    name: str
    # A capitalized noun, such as "Tagger".
    label: str | Promise
    # The layers that `predict` reads. The components that assign them run first.
    requires: tuple[str, ...] = ()
    # The layers that `predict` writes. The first is the main one, which is scored.
    assigns: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ("light",)
    options_class: type[Options] = cast(type[Options], TrainingOptions)
    option_specs: tuple[OptionSpec, ...] = ()
    # The version of the layout that `to_data` writes. Increase it when that layout changes.
    format_version = 1
    # Whether the language's `RetrainingPolicy` retrains it.
    retrains_automatically = False
    # The name of the component whose every training also trains this one, which is then its companion.
    trained_with = ""

    @abstractmethod
    def train(self, request: TrainingRequest[Options]) -> TrainingResult[Model]:
        """Read the training data and fit a model. Raise `UserError` if there is nothing to train on."""

    @abstractmethod
    def predict(self, model: Model, sentences: Sequence[Sentence], language: str, progress: Progress) -> list[Sentence]:
        """Return copies of `sentences` with the layers in `assigns` replaced, and their `Token.confidence` set."""

    @abstractmethod
    def to_data(self, model: Model) -> ModelData:
        """Return `model` as JSON values and arrays, which are all that an archive may contain (rule 10)."""

    @abstractmethod
    def from_data(self, data: ModelData, format_version: int) -> Model:
        """Rebuild a model that `to_data` wrote when `self.format_version` was `format_version`, which may be older."""

    # Recipes and options

    def get_default_recipe(self, sample: bool) -> str:
        """Return `settings.DEFAULT_RECIPE`, or else the first of `recipes`. The `sample` downloads nothing."""
        recipe = LIGHT_RECIPE if sample else settings.DEFAULT_RECIPE
        return recipe if recipe in self.recipes else self.recipes[0]

    def validate_recipe(self, recipe: str) -> None:
        """Raise `UserError` if `recipe` is not one of `recipes`."""
        if recipe not in self.recipes:
            message = _("There is no recipe “%(name)s”. Choose one of: %(names)s.")
            raise UserError(message % {"name": recipe, "names": ", ".join(self.recipes)})

    def resolve_recipe(self, options: Options, sample: bool) -> str:
        """Return the recipe that a training with `options` would use."""
        return options.recipe or self.get_default_recipe(sample)

    def list_encoders(self) -> list[str]:
        """Return the names of the pretrained models that the recipe "encoder" downloads."""
        return []

    def get_version_options(self, version: ModelVersion) -> Options:
        """Return the options that `version` was trained with, from its `TrainingResult.stored_options`."""
        return msgspec.convert(version.options | {"recipe": version.recipe}, self.options_class)

    # Versions

    def get_active_version(self, language: str, sample: bool = False) -> ModelVersion | None:
        return versions.get_active_version(self.name, language, sample)

    def require_active_version(self, language: str, sample: bool = False) -> ModelVersion:
        """Return the active version, or raise a `UserError` that says how to train one."""
        if version := self.get_active_version(language, sample):
            return version
        message = _("%(language)s has no %(component)s yet. Train one with: orpail train %(kind)s --lang %(code)s")
        values = {
            "language": languages.get_language_name(language),
            "component": str(self.label).lower(),
            "kind": self.name,
            "code": language,
        }
        raise UserError(message % values)

    def load_model(self, version: ModelVersion) -> Model:
        """Return the model of `version`, from its archive or from a cache of the last `MODEL_CACHE_SIZE` models."""
        # `created_at` is in the cache key because a restored database can give the same id to another version.
        return cast(Model, _get_model_loader(self)(version, version.created_at))

    def check_format_version(self, format_version: int) -> None:
        """Raise `UserError` if `format_version` is later than the one that `from_data` knows."""
        if format_version > self.format_version:
            message = _(
                "This model has format version %(found)s, and this Orpail reads up to %(latest)s. Upgrade Orpail."
            )
            raise UserError(message % {"found": format_version, "latest": self.format_version})

    def apply_version(self, version: ModelVersion, progress: Progress) -> None:  # noqa: B027
        """Apply a newly active `version` to stored corpora. It replaces suggesting, if `assigns` is empty."""

    def delete_reports(self, corpora: CorpusQuerySet) -> None:  # noqa: B027
        """Delete what was measured on `corpora` with other versions. Called when an admin activates a version."""

    # Evaluation

    def evaluate(self, model: Model, gold_sentences: Sequence[Sentence], language: str, progress: Progress) -> Score:
        """Return the accuracy of `model` on the tokens of `gold_sentences` that have a value in the main layer."""
        inputs = [
            replace(sentence, tokens=[self._clear_assigned_layers(token) for token in sentence.tokens])
            for sentence in gold_sentences
        ]
        predicted_sentences = self.predict(model, inputs, language, progress)
        return evaluation.compute_accuracy(gold_sentences, predicted_sentences, self.assigns[0])

    def _clear_assigned_layers(self, token: Token) -> Token:
        for layer in self.assigns:
            token = token.replace_value(layer, "")
        return token

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[Model]:
        """Read the gold test sentences of the language, and return a function that scores a model on them."""
        test_sentences = dataset.read_test_sentences(language, sample)
        return lambda model: self.evaluate(model, test_sentences, language, progress)

    def evaluate_files(self, paths: Sequence[Path], language: str | None, progress: Progress) -> evaluation.Evaluation:
        """Evaluate the active version on gold files, directories or zips, for `orpail evaluate`."""
        version = self.require_active_version(language or evaluation.get_only_language(self.name))
        gold_sentences = evaluation.read_gold_files(paths, version.language)
        score = self.evaluate(self.load_model(version), gold_sentences, version.language, progress)
        return evaluation.AccuracyEvaluation.from_score(version, score)

    # Suggestions

    def select_rows(self, corpus: Corpus, include_gold: bool) -> SentenceQuerySet:
        """Return the sentences of `corpus` to suggest on: unfinished and test ones, or with `include_gold`, all."""
        rows = corpus.sentences.included()
        if include_gold:
            return rows
        return rows.filter(Q(is_gold=False) | Q(split=TEST_SPLIT))

    def create_predictor(self, version: ModelVersion, corpus: Corpus, options: PredictionOptions) -> Predictor | None:
        """Return the function that computes the suggestions for a batch of rows, or None to skip `corpus`.

        Both must be quick once the model is loaded, since a request may call them for one sentence. The rows may be
        unsaved copies, so read them with `row.get_view(SYSTEM_VIEWER)` and never reload them.

        The default runs `predict` on the best current value of each layer: gold if there is one, else the suggestion.
        """
        if set(self.assigns).isdisjoint(corpus.layers):
            return None
        model = self.load_model(version)

        def predict_rows(batch: list[SentenceRow]) -> list[Prediction]:
            sentences = [row.get_view(SYSTEM_VIEWER).get_displayed_sentence() for row in batch]
            return [
                {layer: _build_suggestions(sentence, layer, version.origin) for layer in self.assigns}
                for sentence in self.predict(model, sentences, corpus.language, ignore_progress)
            ]

        return predict_rows


def _build_suggestions(sentence: Sentence, layer: str, origin: str) -> list[Suggestion | None]:
    """Return each token's value in `layer` as a suggestion, or None if the value is empty."""
    suggestions: list[Suggestion | None] = []
    for token in sentence.tokens:
        value = token.get_value(layer)
        confidence = (token.confidence or {}).get(layer, 1.0)
        suggestions.append(Suggestion(value, confidence, origin) if value else None)
    return suggestions


@cache
def _get_model_loader(component: AnyComponent) -> Callable[[ModelVersion, datetime], object]:
    """Return a function that caches the models of `component`. Concurrent requests wait for one load."""
    lock = threading.Lock()

    @lru_cache(maxsize=MODEL_CACHE_SIZE)
    def read_model(version: ModelVersion, created_at: datetime) -> object:
        format_version, data = versions.read_model_data(version)
        component.check_format_version(format_version)
        return component.from_data(data, format_version)

    def load_model(version: ModelVersion, created_at: datetime) -> object:
        with lock:
            return read_model(version, created_at)

    return load_model


def unload_models() -> None:
    """Free the memory of the models that `Component.load_model` has cached."""
    _get_model_loader.cache_clear()


# For code that handles every component alike, and so never inspects a model or its options.
type AnyComponent = Component[Any, Any]

# By `Component.name`. Read it when a function is called rather than at import, so that tests can register components.
COMPONENTS: dict[str, AnyComponent] = {}


def register_component(component: AnyComponent) -> None:
    if component.name in COMPONENTS:
        raise ValueError(f"A component named {component.name!r} is already registered.")
    COMPONENTS[component.name] = component


def list_pipeline() -> list[AnyComponent]:
    """Return the components that assign layers, each after those that assign the layers that it requires."""
    components = [component for component in COMPONENTS.values() if component.assigns]
    graph = {
        component: [other for other in components if _provides_input(other, component)] for component in components
    }
    return list(TopologicalSorter(graph).static_order())


def list_dependencies(component: AnyComponent) -> list[AnyComponent]:
    """Return the components whose output `component` reads, directly or through others, in pipeline order."""
    found = [component]
    for other in reversed(list_pipeline()):
        if any(_provides_input(other, consumer) for consumer in found):
            found.insert(0, other)
    return found[:-1]


def list_dependents(component: AnyComponent) -> list[AnyComponent]:
    """Return the components that read the output of `component`, directly or through others, in pipeline order."""
    return [other for other in list_pipeline() if component in list_dependencies(other)]


def list_companions(component: AnyComponent) -> list[AnyComponent]:
    """Return the components that are trained with `component`: those of the pipeline in its order, then the others."""
    components = dict.fromkeys([*list_pipeline(), *COMPONENTS.values()])
    return [other for other in components if other.trained_with == component.name]


def _provides_input(producer: AnyComponent, consumer: AnyComponent) -> bool:
    return producer is not consumer and not set(producer.assigns).isdisjoint(consumer.requires)


def get_pipeline_component(kind: str) -> AnyComponent:
    """Return the component of `list_pipeline` that is named `kind`. Raise `UserError` if there is none."""
    components = {component.name: component for component in list_pipeline()}
    if kind not in components:
        message = _("There is no kind of model “%(kind)s”. Choose one of: %(kinds)s.")
        raise UserError(message % {"kind": kind, "kinds": ", ".join(components)})
    return components[kind]
