"""What the lemmatizer, the morphologizer and the glosser share as components: each ranks values for one layer."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from corpora.core.annotations import Suggestion
from corpora.core.document import Sentence, Token
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.models import Corpus, SentenceRow
from corpora.progress import Progress
from models.common.metrics import Score
from models.models import ModelVersion
from models.services.components import Component, PredictionOptions, Scorer, TrainingOptions
from models.services.pos.component import RELATED_LANGUAGES_OPTION, TAGGER
lazy from corpora.services.suggestions import Prediction, Predictor
lazy from models.common.ranking import Ranking
lazy from models.common.serialization import ModelData, deserialize_struct, serialize_struct
lazy from models.services.layers import dataset, scoring

# A suggestion lists up to this many other values, each with at least this probability.
MAX_ALTERNATIVE_COUNT = 8
MIN_ALTERNATIVE_PROBABILITY = 0.005
# An empty value is stored as a suggestion only below this confidence, so that its token is marked as doubtful.
MAX_EMPTY_CONFIDENCE = 0.95
CONFIDENCE_DECIMALS = 3


class ValueRanker(Protocol):
    """A trained model."""

    def rank_values(self, tokens: Sequence[Token]) -> list[Ranking]: ...


class LayerOptions(TrainingOptions, frozen=True):
    """Jobs store the field names, so never rename them."""

    # As `TaggerOptions.close`.
    close: list[str] | None = None


class LayerComponent[Model: ValueRanker](Component[Model, LayerOptions]):
    """A component that assigns one layer, from the forms and the layers in `requires`."""

    options_class = LayerOptions
    option_specs = (RELATED_LANGUAGES_OPTION,)
    trained_with = TAGGER.name

    @property
    def layer(self) -> str:
        return self.assigns[0]

    @abstractmethod
    def get_model_class(self) -> type[Model]:
        """Return the `Struct` that `train` returns. It is a method, so that the learner is imported on first use."""

    def to_data(self, model: Model) -> ModelData:
        assert isinstance(model, Struct)
        return serialize_struct(model)

    def from_data(self, data: ModelData, format_version: int) -> Model:
        model = deserialize_struct(data, self.get_model_class())
        # A trial prediction reveals damage now, rather than during someone's review, and builds the indices.
        model.rank_values([Token(1, "abcd", "abcd", "VERB")])
        return model

    def rank_values(self, model: Model, sentence: Sentence, corpus: Corpus | None = None) -> list[Ranking]:
        """Return the values for each token of `sentence`. A subclass adapts them to the settings of `corpus`."""
        return model.rank_values(dataset.get_input_tokens(sentence))

    def predict(self, model: Model, sentences: Sequence[Sentence], language: str, progress: Progress) -> list[Sentence]:
        return [self._predict_sentence(model, sentence) for sentence in sentences]

    def _predict_sentence(self, model: Model, sentence: Sentence) -> Sentence:
        tokens = []
        for token, ranking in zip(sentence.tokens, self.rank_values(model, sentence), strict=True):
            value, probability = ranking[0] if ranking else ("", 0.0)
            confidence = {layer: other for layer, other in (token.confidence or {}).items() if layer != self.layer}
            if value:
                confidence[self.layer] = round(probability, CONFIDENCE_DECIMALS)
            tokens.append(replace(token.replace_value(self.layer, value), confidence=confidence))
        return replace(sentence, tokens=tokens)

    def evaluate(self, model: Model, gold_sentences: Sequence[Sentence], language: str, progress: Progress) -> Score:
        predicted_sentences = self.predict(model, gold_sentences, language, progress)
        return scoring.score_layer(gold_sentences, predicted_sentences, self.layer)

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[Model]:
        """Score on the output of the active tagger and lemmatizer, not on gold tags, since that is what users get."""
        return scoring.create_test_scorer(self, language, sample)

    def applies_to_corpus(self, model: Model, version: ModelVersion, corpus: Corpus) -> bool:
        """Whether `corpus` gets suggestions: if it reviews the layer, or `version` has learned from its gold."""
        is_source = any(source.corpus == corpus.pk and source.role == "gold" for source in version.sources)
        return is_source or self.layer in corpus.layers

    def create_predictor(self, version: ModelVersion, corpus: Corpus, options: PredictionOptions) -> Predictor | None:
        model = self.load_model(version)
        if not self.applies_to_corpus(model, version, corpus):
            return None

        def predict_rows(rows: list[SentenceRow]) -> list[Prediction]:
            predictions: list[Prediction] = []
            for row in rows:
                rankings = self.rank_values(model, _get_input_sentence(row), corpus)
                predictions.append({self.layer: [_build_suggestion(ranking, version.origin) for ranking in rankings]})
            return predictions

        return predict_rows


def _get_input_sentence(row: SentenceRow) -> Sentence:
    """Return the sentence with the best current values. A control sentence displays no tags, but has them stored."""
    view = row.get_view(SYSTEM_VIEWER)
    return replace(view, is_control=False).get_displayed_sentence()


def _build_suggestion(ranking: Ranking, origin: str) -> Suggestion | None:
    if not ranking:
        return None
    (value, confidence), *other_values = ranking
    if not value and confidence >= MAX_EMPTY_CONFIDENCE:
        return None
    alternatives = tuple(
        (other_value, round(probability, CONFIDENCE_DECIMALS))
        for other_value, probability in other_values[:MAX_ALTERNATIVE_COUNT]
        if probability >= MIN_ALTERNATIVE_PROBABILITY
    )
    return Suggestion(value, round(confidence, CONFIDENCE_DECIMALS), origin, alternatives)
