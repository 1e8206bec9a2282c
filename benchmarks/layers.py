"""The accuracy and speed of every layer: python -m benchmarks.layers [PART...] [--recipe light|encoder]"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np
from msgspec import structs
from threadpoolctl import threadpool_limits

from benchmarks.datasets import DATA_DIRECTORY
from benchmarks.layer_pipeline import (
    Resources,
    ScoredTag,
    TaggerTrainer,
    fit_layer_models,
    label_sentences,
    load_resources,
    read_gold,
    read_related_gold,
)
from benchmarks.measurement import print_row, print_table, time_call
from benchmarks.tagger_data import load_related_examples
from benchmarks.tagger_speed import measure_best_times
from benchmarks.taggers import CALIBRATION_BIN_COUNT, CONTEXT, FOLD_COUNT, get_transfer_model
from benchmarks.tokenizer import iter_tokenizer_rows, train_tokenizer
from corpora.core.document import Sentence
from models.lemmatization.lemmatizer import count_lemmas
from models.lemmatization.resources import LemmaResources, build_lemma_resources
from models.morphology.morphologizer import MorphologyResources, build_morphology_resources
from models.pos import TaggerConfig
from models.pos.data import TransferResources
from models.pos.training import pretrain_transfer_model

HEADER = ("", "Predicted tags", "Gold tags", "Calibration error", "Words")
TIMING_ROUND_COUNT = 2

type Row = list[object]
# Training sentences and test sentences.
type Split = tuple[Sequence[Sentence], Sequence[Sentence]]


class Results:
    """For each layer, whether the best value of each scored token is correct, and its confidence."""

    def __init__(self) -> None:
        self.outcomes: dict[tuple[str, bool], list[tuple[bool, float]]] = defaultdict(list)

    def add_split(self, split: Split, tags: Sequence[Sequence[ScoredTag]], resources: Resources) -> None:
        """Train on the first part of `split`, and score the second with the predicted `tags` and with its own."""
        training, test = split
        models = fit_layer_models(training, resources)
        for sentence, predicted_tags in zip(test, tags, strict=True):
            for has_gold_tags in (False, True):
                input_tags = [(token.upos, 1.0) for token in sentence.tokens] if has_gold_tags else predicted_tags
                for layer, rankings in models.predict(sentence, input_tags).items():
                    for token, ranking in zip(sentence.tokens, rankings, strict=True):
                        value, confidence = ranking[0] if ranking else ("", 0.0)
                        if token.get_value(layer) or layer == "feats":
                            self.outcomes[layer, has_gold_tags].append((value == token.get_value(layer), confidence))

    def build_row(self, label: str, layer: str) -> Row:
        outcomes = np.array(self.outcomes[layer, False])
        gold_tag_outcomes = np.array(self.outcomes[layer, True])
        bins = np.array_split(outcomes[outcomes[:, 1].argsort()], CALIBRATION_BIN_COUNT)
        gaps = [abs(float(items[:, 0].mean() - items[:, 1].mean())) for items in bins]
        accuracies = [f"{100 * items[:, 0].mean():.1f}" for items in (outcomes, gold_tag_outcomes)]
        return [label, *accuracies, 100 * sum(gaps) / len(gaps), f"{len(outcomes):,}"]


def evaluate_splits(splits: Sequence[Split], trainer: TaggerTrainer, resources: Resources) -> Results:
    results = Results()
    for split in splits:
        tags, _induced_pairs = trainer.predict_tags(*split)
        results.add_split(split, tags, resources)
    return results


def iter_segmentation_rows(_recipe: str) -> Iterator[Row]:
    """Yield the tokenizer's figures, which depend on no tags."""
    for label, score in iter_tokenizer_rows():
        yield [label, f"{score:.2f}", "", "", ""]


def iter_occitan_rows(recipe: str) -> Iterator[Row]:
    sentences = read_gold("treebanks/UD_Occitan-TTB/*.conllu", "oc")
    trainer = TaggerTrainer("oc", recipe, get_transfer_model("oc", recipe))
    folds = [
        ([item for index, item in enumerate(sentences) if index % FOLD_COUNT != fold], sentences[fold::FOLD_COUNT])
        for fold in range(FOLD_COUNT)
    ]
    results = evaluate_splits(folds, trainer, load_resources("oc"))
    yield results.build_row("Occitan lemmas", "lemma")
    yield results.build_row("Occitan glosses", "gloss")
    results = evaluate_splits([([], sentences)], trainer, load_resources("oc"))
    yield results.build_row("Occitan lemmas, no Occitan gold", "lemma")
    yield results.build_row("Occitan glosses, no Occitan gold", "gloss")


def iter_french_rows(recipe: str, step: int, label: str) -> Iterator[Row]:
    """Train on one in `step` sentences of Sequoia train, with no other text, and score Sequoia dev."""
    training = read_gold("treebanks/UD_French-Sequoia/*-train.conllu", "fr")[::step]
    test = read_gold("treebanks/UD_French-Sequoia/*-dev.conllu", "fr")
    lemma_resources = build_lemma_resources("fr", [sentence.forms for sentence in training], [])
    resources = Resources(lemma_resources, MorphologyResources("fr"))
    results = evaluate_splits([(training, test)], TaggerTrainer("fr", recipe), resources)
    yield results.build_row(f"French features, {label}", "feats")
    yield results.build_row(f"French lemmas, {label}", "lemma")


def iter_catalan_rows(recipe: str) -> Iterator[Row]:
    """Transfer from French to AnCora dev, with no word list. AnCora test is the raw text."""
    test = read_gold("treebanks/UD_Catalan-AnCora/*-dev.conllu", "ca")
    raw_sentences = [sentence.forms for sentence in read_gold("treebanks/UD_Catalan-AnCora/*-test.conllu", "ca")]
    transfer_resources = TransferResources("ca", {"fr": load_related_examples("fr")}, raw_sentences)
    transfer_model = pretrain_transfer_model(TaggerConfig(recipe), transfer_resources, CONTEXT)
    tags, word_pairs = TaggerTrainer("ca", recipe, transfer_model).predict_tags([], test)
    french = read_related_gold("fr")
    lemma_resources = build_lemma_resources("ca", raw_sentences, [count_lemmas(label_sentences(french, "lemma"))])
    morphology_resources = build_morphology_resources("ca", label_sentences(french, "feats"))
    resources = Resources(
        structs.replace(lemma_resources, word_pairs=word_pairs),
        structs.replace(morphology_resources, word_pairs=word_pairs),
    )
    results = Results()
    results.add_split(([], test), tags, resources)
    yield results.build_row("Catalan features, from French only", "feats")


def iter_alsatian_rows(recipe: str) -> Iterator[Row]:
    paths = sorted(DATA_DIRECTORY.glob("alsatian/*_adjudication-UTF-8.csv"))
    texts = [read_gold(f"alsatian/{path.name}", "gsw") for path in paths]
    splits = [([item for other in texts if other is not text for item in other], text) for text in texts]
    trainer = TaggerTrainer("gsw", recipe, get_transfer_model("gsw", recipe))
    results = evaluate_splits(splits, trainer, load_resources("gsw"))
    yield results.build_row("Alsatian lemmas, one text left out", "lemma")
    yield results.build_row("Alsatian glosses, one text left out", "gloss")


def report_speed() -> None:
    """Time a retraining on Occitan train with `light`, and the prediction of dev's sentences by new models."""
    training = read_gold("treebanks/UD_Occitan-TTB/*-train.conllu", "oc")
    trainer = TaggerTrainer("oc", "light", get_transfer_model("oc", "light"))
    morphology_resources = build_morphology_resources("oc", label_sentences(read_related_gold("ca"), "feats"))
    word_pairs = load_resources("oc").lemma.word_pairs
    resources = replace(load_resources("oc"), feats=structs.replace(morphology_resources, word_pairs=word_pairs))

    def fit_models() -> object:
        # A copy has none of the indices and caches that an earlier training has built.
        lemma_resources: LemmaResources = structs.replace(resources.lemma)
        gloss_resources = resources.gloss and structs.replace(resources.gloss)
        train_tokenizer(training, "oc")
        return fit_layer_models(training, Resources(lemma_resources, resources.feats, gloss_resources))

    functions = {"tagger": partial(trainer.predict_tags, training, []), "layers": fit_models}
    seconds = measure_best_times(functions, TIMING_ROUND_COUNT)
    models = fit_layer_models(training, resources)
    sentence_seconds = [
        time_call(partial(models.predict, sentence, [(token.upos, 1.0) for token in sentence.tokens]))[1]
        for sentence in read_gold("treebanks/UD_Occitan-TTB/*-dev.conllu", "oc")
    ]
    rows: list[Row] = [
        ["Retraining the tagger, s", seconds["tagger"]],
        ["Retraining the tokenizer and the other layers, s", seconds["layers"]],
        ["The whole pipeline, in times the tagger's", sum(seconds.values()) / seconds["tagger"]],
        ["The other layers of one sentence, median ms", 1000 * median(sentence_seconds)],
    ]
    print_table(("Speed", "CPU"), rows)


# In order of printing. Alsatian is a test set.
PARTS: dict[str, Callable[[str], Iterator[Row]]] = {
    "tokenizer": iter_segmentation_rows,
    "occitan": iter_occitan_rows,
    "french-tenth": partial(iter_french_rows, step=10, label="from every tenth sentence"),
    "french": partial(iter_french_rows, step=1, label="from all sentences"),
    "catalan": iter_catalan_rows,
    "alsatian": iter_alsatian_rows,
}
SPEED_PART = "speed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, SPEED_PART], help="default: all")
    parser.add_argument("--recipe", choices=["light", "encoder"], default="light", help="the tagger's (default: light)")
    options = parser.parse_args()
    parts = options.parts or [*PARTS, SPEED_PART]
    with threadpool_limits(1, "blas"):
        print_table(HEADER)
        for part in (part for part in PARTS if part in parts):
            for row in PARTS[part](options.recipe):
                print_row(row)
        if SPEED_PART in parts:
            report_speed()


if __name__ == "__main__":
    main()
