"""Convert a sense classifier to and from `ModelData`. An archive has every tuned value that prediction needs."""

import msgspec

from models.common.serialization import ModelData
from models.wsd.classifier import ENCODER_SCORER_CLASSES, SenseClassifier
from models.wsd.ensembles import RECIPE_SCORERS, EnsembleWeights
from models.wsd.format_1_weights import FORMAT_1_WEIGHTS
from models.wsd.inventory import Inventory
from models.wsd.scorers.base import INVENTORY_SCORE_NAMES, SenseScorer
from models.wsd.scorers.encoder import EncoderScorer
from models.wsd.scorers.format_1_encoder import Format1EncoderScorer
from models.wsd.serialization import Archivable, load_fields, store_fields
from models.wsd.vocabulary import Vocabulary
from models.wsd.widening import TranslationIndex

# Keys of `ModelData.values`. Saved models depend on them.
RECIPE_KEY = "recipe"
WEIGHTS_KEY = "ensemble_weights"
DOCUMENTS_KEY = "document_keys"


def serialize_classifier(classifier: SenseClassifier) -> ModelData:
    """Return the data of `classifier`, in the latest format version."""
    values = {
        RECIPE_KEY: classifier.recipe,
        WEIGHTS_KEY: msgspec.to_builtins(classifier.weights),
        DOCUMENTS_KEY: classifier.document_keys,
    }
    data = ModelData(values, {})
    parts: list[Archivable | None] = [classifier.vocabulary, classifier.inventory, classifier.translations]
    for part in filter(None, [*parts, *classifier.scorers]):
        store_fields(part, data)
    return data


def deserialize_classifier(data: ModelData, format_version: int) -> SenseClassifier:
    """Return the classifier in `data`. If the data is damaged, the error of msgspec or SciPy propagates."""
    recipe = data.values[RECIPE_KEY]
    scorer_classes: list[type[SenseScorer]] = list(RECIPE_SCORERS[recipe])
    if format_version == 1 and scorer_classes[-1] is EncoderScorer:
        scorer_classes[-1] = Format1EncoderScorer
    scorers = [load_fields(scorer_class, data) for scorer_class in scorer_classes]
    inventory = load_fields(Inventory, data)
    # Raises if a synset index is out of bounds.
    inventory.prior_matrix.check_format()
    has_translations = inventory.language != "en" and EncoderScorer in scorer_classes
    return SenseClassifier(
        recipe=recipe,
        vocabulary=load_fields(Vocabulary, data),
        inventory=inventory,
        scorers=scorers,
        weights=_load_weights(data, scorers) if WEIGHTS_KEY in data.values else FORMAT_1_WEIGHTS[recipe],
        translations=load_fields(TranslationIndex, data) if has_translations else None,
        document_keys=msgspec.convert(data.values.get(DOCUMENTS_KEY), set[str] | None),
    )


def _load_weights(data: ModelData, scorers: list[SenseScorer]) -> EnsembleWeights:
    """Return the ensemble weights of `data`. Raise `ValueError` if they need a score that `scorers` do not compute."""
    weights = msgspec.convert(data.values[WEIGHTS_KEY], EnsembleWeights)
    weights.check_score_names(INVENTORY_SCORE_NAMES.union(*(scorer.SCORE_NAMES for scorer in scorers)))
    light_names = (scorer.SCORE_NAMES for scorer in scorers if not isinstance(scorer, ENCODER_SCORER_CLASSES))
    weights_without_encoder = weights.without_encoder or weights
    weights_without_encoder.check_score_names(INVENTORY_SCORE_NAMES.union(*light_names))
    return weights
