"""Scoring the lemmas, features and glosses of predicted sentences."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.features import join_features, split_bundle
from corpora.exceptions import UserError
from corpora.progress import ignore_progress
from models.common.labelled_data import is_filled
from models.common.metrics import Score
from models.services.components import Scorer, list_dependencies
from models.services.layers.base import LayerComponent, ValueRanker
from models.services.layers.dataset import read_test_rows, select_gold
from models.services.pos.component import TAGGER
from models.services.pos.inference import tag_sentences


def _get_comparable_value(value: str, layer: str) -> str:
    return join_features(split_bundle(value)) if layer == "feats" else value


def score_values(pairs: Iterable[tuple[str | None, str]], layer: str) -> Score:
    """Return the accuracy of (gold, predicted) `pairs`. An empty gold value counts only as a bundle of no features."""
    matches = [
        _get_comparable_value(gold, layer) == _get_comparable_value(predicted, layer)
        for gold, predicted in pairs
        if gold or (gold == "" and layer == "feats")
    ]
    return Score(sum(matches), len(matches))


def score_token_pairs(pairs: Sequence[tuple[Token, Token]], layer: str) -> Score:
    """Return the accuracy in `layer` of (gold token, predicted token) `pairs`. It is empty if no gold token has one."""
    if not any(is_filled(gold.get_value(layer), layer) for gold, _predicted in pairs):
        return Score()
    return score_values(((gold.get_value(layer), predicted.get_value(layer)) for gold, predicted in pairs), layer)


def score_layer(gold_sentences: Sequence[Sentence], predicted_sentences: Sequence[Sentence], layer: str) -> Score:
    gold_tokens = [token for sentence in gold_sentences for token in sentence.tokens]
    predicted_tokens = [token for sentence in predicted_sentences for token in sentence.tokens]
    return score_token_pairs(list(zip(gold_tokens, predicted_tokens, strict=True)), layer)


def create_test_scorer[Model: ValueRanker](
    component: LayerComponent[Model], language: str, sample: bool
) -> Scorer[Model]:
    """Return a function that scores a model on the test sentences that are finished in the layer of `component`."""
    layer = component.layer
    rows = [row for row in read_test_rows(language, sample) if None not in row.view.get_gold_values(layer)]
    gold = select_gold(rows, layer)
    sentences = predict_inputs(component, [row.sentence for row, _values in gold], language, sample)

    def score_model(model: Model) -> Score:
        pairs: list[tuple[str | None, str]] = []
        for (row, values), sentence in zip(gold, sentences, strict=True):
            # The corpus gives the gloss language. Its feature inventory would hide the features of its own files.
            rankings = component.rank_values(model, sentence, row.corpus if layer == "gloss" else None)
            pairs += zip(values, (ranking[0][0] if ranking else "" for ranking in rankings), strict=True)
        return score_values(pairs, layer)

    return score_model


def predict_inputs[Model: ValueRanker](
    component: LayerComponent[Model], sentences: Sequence[Sentence], language: str, sample: bool
) -> list[Sentence]:
    """Return `sentences` with the predictions of the components that `component` depends on. No encoder is run."""
    predicted = list(sentences)
    for dependency in list_dependencies(component) if sentences else ():
        # A tagger whose file or external program is missing must not prevent the training of another component.
        with suppress(UserError):
            model = dependency.load_model(dependency.require_active_version(language, sample))
            if dependency is TAGGER:
                light_tagger = replace(model, upos_head=model.upos_head.fallback_head or model.upos_head, xpos_heads=[])
                predicted = tag_sentences(light_tagger, predicted)
            else:
                predicted = dependency.predict(model, predicted, language, ignore_progress)
    return predicted
