"""The lemmatizer, the morphologizer and the glosser as components. `training` fits them, and is imported on use."""

from collections import defaultdict

from django.utils.translation import gettext_lazy as _

from corpora.core.document import Sentence
from corpora.core.features import restrict_bundle
from corpora.models import Corpus
from models.models import ModelVersion
from models.services.components import TrainingRequest, TrainingResult
from models.services.layers.base import MIN_ALTERNATIVE_PROBABILITY, LayerComponent, LayerOptions
from models.services.pos.component import TAGGER
lazy from models.common.ranking import Ranking
lazy from models.glossing.glosser import GlosserSet
lazy from models.lemmatization.format_1 import TaggerLemmatizer
lazy from models.lemmatization.lemmatizer import Lemmatizer
lazy from models.morphology.morphologizer import Morphologizer
lazy from models.services.layers import dataset, training


class LemmatizerComponent(LayerComponent["Lemmatizer | TaggerLemmatizer"]):
    """Until a language has a version of its own, the active tagger's version stands in for it.

    A tagger of release 0.1.0 contains a lemmatizer, and any other gives the lemmas of simplemma's dictionary.
    """

    name = "lemmas"
    label = _("Lemmatizer")
    requires = ("tag",)
    assigns = ("lemma",)

    def train(self, request: TrainingRequest[LayerOptions]) -> TrainingResult[Lemmatizer | TaggerLemmatizer]:
        return training.train_lemmatizer(request)

    def get_model_class(self) -> type[Lemmatizer]:
        return Lemmatizer

    def get_active_version(self, language: str, sample: bool = False) -> ModelVersion | None:
        return super().get_active_version(language, sample) or TAGGER.get_active_version(language, sample)

    def load_model(self, version: ModelVersion) -> Lemmatizer | TaggerLemmatizer:
        if version.kind == TAGGER.name:
            return TaggerLemmatizer(TAGGER.load_model(version).lemmatizer, version.language)
        return super().load_model(version)

    def applies_to_corpus(self, model: Lemmatizer | TaggerLemmatizer, version: ModelVersion, corpus: Corpus) -> bool:
        # Senses and the concordance use lemmas too, so every corpus gets those that were learned from gold.
        return model.has_gold or self.layer in corpus.layers or not {"feats", "gloss"}.isdisjoint(corpus.layers)


class MorphologizerComponent(LayerComponent["Morphologizer"]):
    """It suggests to a corpus only the features of its inventory, or the bundle that a file gave to the token."""

    name = "features"
    label = _("Morphologizer")
    requires = ("tag", "lemma")
    assigns = ("feats",)

    def train(self, request: TrainingRequest[LayerOptions]) -> TrainingResult[Morphologizer]:
        return training.train_morphologizer(request)

    def get_model_class(self) -> type[Morphologizer]:
        return Morphologizer

    def rank_values(self, model: Morphologizer, sentence: Sentence, corpus: Corpus | None = None) -> list[Ranking]:
        rankings = super().rank_values(model, sentence)
        if corpus is None:
            return rankings
        inventory = corpus.get_feature_inventory()
        # Most bundles are too improbable to be offered, and checking them is slow.
        rankings = [
            [best, *(item for item in others if item[1] >= MIN_ALTERNATIVE_PROBABILITY)] for best, *others in rankings
        ]
        bundles = {bundle for ranking in rankings for bundle, _probability in ranking}
        valid_bundles = {bundle: restrict_bundle(bundle, inventory) for bundle in bundles}
        restricted_rankings = []
        for token, ranking in zip(sentence.tokens, rankings, strict=True):
            probabilities: dict[str, float] = defaultdict(float)
            for bundle, probability in ranking:
                is_imported = bundle == token.feats and not token.is_tentative("feats")
                probabilities[bundle if is_imported else valid_bundles[bundle]] += probability
            # The first keeps its rank, since it may be a reviewer's answer rather than the likeliest bundle.
            best_item, *other_items = probabilities.items()
            restricted_rankings.append([best_item, *sorted(other_items, key=lambda item: -item[1])])
        return restricted_rankings


class GlosserComponent(LayerComponent["GlosserSet"]):
    """A version has a glosser for each gloss language of the language's corpora."""

    name = "glosses"
    label = _("Glosser")
    requires = ("tag", "lemma")
    assigns = ("gloss",)

    def train(self, request: TrainingRequest[LayerOptions]) -> TrainingResult[GlosserSet]:
        return training.train_glossers(request)

    def get_model_class(self) -> type[GlosserSet]:
        return GlosserSet

    def rank_values(self, model: GlosserSet, sentence: Sentence, corpus: Corpus | None = None) -> list[Ranking]:
        return model.rank_values(dataset.get_input_tokens(sentence), corpus.get_gloss_language() if corpus else "")


LEMMATIZER = LemmatizerComponent()
MORPHOLOGIZER = MorphologizerComponent()
GLOSSER = GlosserComponent()
