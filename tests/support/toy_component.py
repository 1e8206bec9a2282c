"""A complete example of a new layer and a new component: the animacy of nouns, learnt by counting.

In the product, `ANIMACY` would be listed in `corpora/core/layers/__init__.py`, and `ANIMACY_TAGGER` registered in
`models/apps.py`. Nothing else would change. `tests/annotate/test_toy_component.py` tests them from training to export.
"""

from collections import Counter, defaultdict

from msgspec.structs import replace

from corpora.core.layers import LayerSpec
from models.services.components import Component, TrainingResult
from models.services.dataset import read_training_sentences
lazy from models.common.serialization import ModelData

# It has no `token_field`, so its values are imported and exported in CoNLL-U's MISC column, as `Animacy=Anim`.
ANIMACY = LayerSpec(name="animacy", label="animacy", pattern="Anim|Inan", example="Anim", shortcut="Y")

# By lowercase form, the most frequent value and its relative frequency.
type AnimacyModel = dict[str, tuple[str, float]]
UNKNOWN_NOUN_PREDICTION = ("Inan", 0.5)


class AnimacyTagger(Component[AnimacyModel]):
    """Gives each noun the animacy that its form most often has in the gold."""

    name = "animacy"
    label = "Animacy tagger"
    requires = ("tag",)
    assigns = ("animacy",)
    recipes = ("lookup",)

    def train(self, request):
        sentences, sources = read_training_sentences("animacy", request.language, request.sample, request.corpora)
        counts_by_form = defaultdict(Counter)
        for sentence in sentences:
            for token in sentence.tokens:
                if value := token.get_value("animacy"):
                    counts_by_form[token.form.lower()][value] += 1
        model = {}
        for form, counts in counts_by_form.items():
            [(value, count)] = counts.most_common(1)
            model[form] = (value, count / counts.total())
        return TrainingResult(model, sources)

    def predict(self, model, sentences, language, progress):
        return [
            replace(sentence, tokens=[self.predict_token(model, token) for token in sentence.tokens])
            for sentence in sentences
        ]

    def predict_token(self, model, token):
        if token.upos != "NOUN":
            return token.replace_value("animacy", "")
        value, confidence = model.get(token.form.lower(), UNKNOWN_NOUN_PREDICTION)
        confidences = (token.confidence or {}) | {"animacy": confidence}
        return replace(token.replace_value("animacy", value), confidence=confidences)

    def to_data(self, model):
        return ModelData(values=model, arrays={})

    def from_data(self, data, format_version):
        return {form: (value, confidence) for form, (value, confidence) in data.values.items()}


ANIMACY_TAGGER = AnimacyTagger()
