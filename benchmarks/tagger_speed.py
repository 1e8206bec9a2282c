"""The speed of Orpail's taggers and of CRFsuite, in one run, with feature extraction included on both sides."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import pycrfsuite

from benchmarks.measurement import time_call
from benchmarks.tagger_data import load_occitan_examples, load_transfer_resources
from corpora.core.normalization import fold_case_and_accents
from models.common.metrics import Score
from models.pos import TaggerConfig
from models.pos.data import RuntimeContext, TransferResources, Words, sample_by_hash
from models.pos.training import fit_tagger, pretrain_transfer_model
from models.pos.transfer_model import TransferModel

TAGGED_TOKEN_COUNT = 100_000
# The encoder is three orders of magnitude slower.
ENCODER_TAGGED_TOKEN_COUNT = 1000
TRAINING_ROUND_COUNT = 4
TAGGING_ROUND_COUNT = 9


def extract_lean_features(forms: Words) -> list[list[str]]:
    """Return CRFsuite's fastest useful features: the word, its affixes and case, and two words on each side."""
    words = ["<s>", "<s>", *(form.lower() for form in forms), "</s>", "</s>"]
    features = []
    for index, form in enumerate(forms, 2):
        word = words[index]
        features.append(
            [
                "bias",
                f"w={word}",
                f"case={form.istitle()}{form.isupper()}{form.isdigit()}{'-' in form}",
                f"p1={word[:1]}",
                f"p2={word[:2]}",
                f"p3={word[:3]}",
                f"p4={word[:4]}",
                f"s1={word[-1:]}",
                f"s2={word[-2:]}",
                f"s3={word[-3:]}",
                f"s4={word[-4:]}",
                f"-2={words[index - 2]}",
                f"-1={words[index - 1]}",
                f"+1={words[index + 1]}",
                f"+2={words[index + 2]}",
            ]
        )
    return features


def extract_tutorial_features(forms: Words) -> list[dict[str, object]]:
    """Return the features of the sklearn-crfsuite tutorial, plus prefixes. Dicts are slower to build and read."""

    def get_word_features(index: int, offset: int) -> dict[str, object]:
        if not 0 <= index + offset < len(forms):
            return {f"{offset}:edge": True}
        word = forms[index + offset]
        return {f"{offset}:lower": word.lower(), f"{offset}:title": word.istitle(), f"{offset}:upper": word.isupper()}

    return [
        {"bias": 1.0, "digit": word.isdigit(), "s2": word[-2:], "s3": word[-3:], "p2": word[:2], "p3": word[:3]}
        | {**get_word_features(index, -1), **get_word_features(index, 0), **get_word_features(index, 1)}
        for index, word in enumerate(forms)
    ]


def measure_best_times(functions: dict[str, Callable[[], object]], round_count: int) -> dict[str, float]:
    """Return each function's lowest CPU seconds. They alternate, so that a change in the machine's load affects all."""
    best_seconds = dict.fromkeys(functions, math.inf)
    for _ in range(round_count):
        for name, function in functions.items():
            fold_case_and_accents.cache_clear()
            best_seconds[name] = min(best_seconds[name], time_call(function)[1])
    return best_seconds


class CrfsuiteTagger:
    """CRFsuite on the features that `extract_features` returns for a sentence."""

    def __init__(self, extract_features: Callable[[Words], Sequence[object]]) -> None:
        self.extract_features = extract_features
        self.model = pycrfsuite.Tagger()

    def fit(self) -> None:
        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
        for example in load_occitan_examples("train"):
            trainer.append(self.extract_features(example.forms), list(example.tags))
        with tempfile.TemporaryDirectory() as directory:
            trainer.train(f"{directory}/model")
            self.model.open(f"{directory}/model")

    def predict_tags(self, sentences: Sequence[Words]) -> list[str]:
        return [tag for forms in sentences for tag in self.model.tag(self.extract_features(forms))]


class OrpailTagger:
    """Orpail's `recipe`, retrained on top of a pretrained `transfer_model`."""

    def __init__(self, recipe: str, transfer_model: TransferModel, context: RuntimeContext) -> None:
        self.config = TaggerConfig(recipe)
        self.transfer_model = transfer_model
        self.context = context

    def fit(self) -> None:
        examples = load_occitan_examples("train")
        tagger = fit_tagger(
            self.config, TransferResources("oc"), examples, self.context, pretrained=self.transfer_model
        )
        self.head = tagger.upos_head

    def predict_tags(self, sentences: Sequence[Words]) -> list[str]:
        # A new context has no embedding cache.
        return self.head.predict_tags(sentences, RuntimeContext())


def iter_speed_rows(
    get_transfer_model: Callable[[str], TransferModel], recipes: Sequence[str], context: RuntimeContext
) -> Iterator[list[str]]:
    """Yield each tagger's name, accuracy on dev, retraining seconds and words a second, with ratios to CRFsuite."""
    resources = load_transfer_resources("oc")
    unseen_sentences = sample_by_hash(resources.unlabelled_sentences, TAGGED_TOKEN_COUNT, lambda forms: forms)
    unseen_keys = set(map(tuple, unseen_sentences))
    other_sentences = [forms for forms in resources.unlabelled_sentences if tuple(forms) not in unseen_keys]
    baselines = {
        "CRFsuite, lean features": CrfsuiteTagger(extract_lean_features),
        "CRFsuite, tutorial features": CrfsuiteTagger(extract_tutorial_features),
    }
    taggers: dict[str, CrfsuiteTagger | OrpailTagger] = dict(baselines)
    for recipe in recipes:
        if recipe == "light":
            other_resources = replace(resources, unlabelled_sentences=other_sentences)
            transfer_model = pretrain_transfer_model(TaggerConfig(recipe), other_resources, context)
        else:
            transfer_model = get_transfer_model(recipe)
        taggers[recipe] = OrpailTagger(recipe, transfer_model, context)

    inputs = dict.fromkeys(taggers, unseen_sentences)
    inputs["encoder"] = sample_by_hash(unseen_sentences, ENCODER_TAGGED_TOKEN_COUNT, lambda forms: forms)
    training_seconds = measure_best_times({name: tagger.fit for name, tagger in taggers.items()}, TRAINING_ROUND_COUNT)
    tagging_seconds = measure_best_times(
        {name: partial(tagger.predict_tags, inputs[name]) for name, tagger in taggers.items()}, TAGGING_ROUND_COUNT
    )

    dev_examples = load_occitan_examples("dev")
    gold_tags = [tag for example in dev_examples for tag in example.tags]
    for name, tagger in taggers.items():
        predicted_tags = tagger.predict_tags([example.forms for example in dev_examples])
        correct_count = sum(map(str.__eq__, predicted_tags, gold_tags, strict=True))
        training_ratios = [f"{training_seconds[name] / training_seconds[baseline]:.2f}" for baseline in baselines]
        tagging_ratios = [f"{tagging_seconds[baseline] / tagging_seconds[name]:.2f}" for baseline in baselines]
        yield [
            name,
            f"{Score(correct_count, len(gold_tags)).percent:.1f}",
            f"{training_seconds[name]:.2f}",
            "" if name in baselines else ", ".join(training_ratios),
            f"{sum(map(len, inputs[name])) / tagging_seconds[name]:,.0f}",
            ", ".join(tagging_ratios) if name == "light" else "",
        ]
