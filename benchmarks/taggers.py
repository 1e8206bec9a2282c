"""The accuracy and speed of the taggers: python -m benchmarks.taggers [PART...] [--recipe light|encoder]"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.datasets import DATA_DIRECTORY
from benchmarks.measurement import print_table
from benchmarks.tagger_data import (
    load_alsatian_texts,
    load_occitan_examples,
    load_related_examples,
    load_transfer_resources,
    load_unlabelled_sentences,
)
from benchmarks.tagger_speed import iter_speed_rows
from corpora.formats import InputFile, lexicons
from models.common.embedding_cache import EmbeddingCache
from models.common.metrics import Score
from models.pos import TaggerConfig
from models.pos.adaptation import adapt_transfer_model
from models.pos.calibration import DEFAULT_TEMPERATURES, fit_calibrated_head
from models.pos.cross_validation import (
    count_tagged_tokens,
    estimate_accuracy_at_size,
    evaluate_leave_one_out,
    train_and_evaluate,
)
from models.pos.data import Example, RuntimeContext, TransferResources, build_tagset, sample_by_hash
from models.pos.tagger import TaggerHead, Trainer
from models.pos.training import build_trainer, pretrain_transfer_model
from models.pos.transfer_model import TransferModel, fit_transfer_model
from models.pos.transposition import load_default_word_list, lowercase_form

ALSATIAN_TEXT_LABELS = {
    "wikipedia1": "Wikipedia 1",
    "wikipedia2": "Wikipedia 2",
    "recettes": "recipes",
    "Hoflieferant_p53": "play",
}
PAPER_TABLE_TITLES = {2: "German tagger as it is", 3: "function words transposed", 4: "self-trained on raw text"}
# By table and recipe: the paper's accuracy on each of the four texts, then on all of them.
PUBLISHED_ACCURACIES = {
    2: {"naive-bayes": (48, 49, 49, 59, 50), "maxent": (50, 50, 49, 61, 51)},
    3: {"naive-bayes": (78, 73, 67, 71, 73), "maxent": (78, 75, 67, 76, 74)},
    4: {"naive-bayes": (79, 80, 75, 75, 78), "maxent": (81, 81, 74, 71, 78)},
}
FOLD_COUNT = 5
# The simulated expert validates this many sentences between two retrainings.
RETRAINING_INTERVAL = 25
CALIBRATION_BIN_COUNT = 10
# The sample of NOAH that stands for a text to tag.
SWISS_GERMAN_TOKEN_COUNT = 15_000
UPOS_TAGSET = build_tagset([])
CONTEXT = RuntimeContext(cache=EmbeddingCache(Path(tempfile.gettempdir(), "orpail-benchmark-vectors.sqlite3")))


@cache
def get_transfer_model(language: str, recipe: str) -> TransferModel:
    return pretrain_transfer_model(TaggerConfig(recipe), load_transfer_resources(language), CONTEXT)


def build_pretrained_trainer(language: str, recipe: str) -> Trainer:
    transfer_model = get_transfer_model(language, recipe)
    return build_trainer(TaggerConfig(recipe), TransferResources(language), transfer_model, UPOS_TAGSET, CONTEXT)


def evaluate_baseline(recipe: str, word_pairs: dict[str, str], self_train: bool) -> list[float]:
    """Train `recipe` on German, and return its accuracy on each Alsatian text, then on all of them."""
    related_examples = {"de": load_related_examples("de")}
    resources = TransferResources("gsw", related_examples, load_unlabelled_sentences("gsw"), word_pairs)
    config = TaggerConfig(recipe, transpose=True, self_train=self_train)
    trainer = build_trainer(config, resources, None, UPOS_TAGSET, CONTEXT)
    head = TaggerHead(trainer([]), 1.0, Score())
    scores = [head.evaluate(load_alsatian_texts()[name], CONTEXT) for name in ALSATIAN_TEXT_LABELS]
    return [score.percent for score in (*scores, sum(scores, Score()))]


def report_paper_tables(_recipes: Sequence[str]) -> None:
    """Reproduce the RESTAURE paper's tables 2 to 4, which use only the baseline recipes."""
    word_list_file = InputFile(DATA_DIRECTORY / "alsatian/function-words.gsw-de.tsv")
    bisame_pairs = {lowercase_form(alsatian): german for alsatian, german in lexicons.read_word_pairs(word_list_file)}
    for table_number, title in PAPER_TABLE_TITLES.items():
        word_lists = {"here": bisame_pairs, "starter list": load_default_word_list("gsw")}
        if table_number == 2:
            word_lists = {"here": {}}
        header = [f"Table {table_number}, {title}"]
        columns: list[Sequence[float]] = []
        for recipe, published in PUBLISHED_ACCURACIES[table_number].items():
            header += [f"{recipe}, published", *word_lists]
            columns.append(published)
            columns += [evaluate_baseline(recipe, pairs, self_train=table_number == 4) for pairs in word_lists.values()]
        print_table(header, zip([*ALSATIAN_TEXT_LABELS.values(), "all"], *columns, strict=True))
    print(
        f"\nWhat differs: the German corpus is {count_tagged_tokens(load_related_examples('de')):,} words of UD GSD"
        f" and PUD, not Tiger. The list is Bisame's {len(bisame_pairs)} pairs, not the paper's 169. Table 4's raw text"
        " is plays tagged by the same recipe, not Wikipedia tagged by Stanford's tagger. Tags are UPOS, with ADP+DET"
        " scored as ADP."
    )


def cross_validate(trainer: Trainer, examples: Sequence[Example]) -> float:
    """Return the accuracy over `FOLD_COUNT` interleaved folds, in percent."""
    score = Score()
    for fold in range(FOLD_COUNT):
        train_examples = [example for index, example in enumerate(examples) if index % FOLD_COUNT != fold]
        score += train_and_evaluate(trainer, train_examples, examples[fold::FOLD_COUNT], CONTEXT)
    return score.percent


def compute_accuracies(recipe: str) -> dict[str, float]:
    occitan = load_occitan_examples()
    alsatian_texts = load_alsatian_texts()
    alsatian = [example for examples in alsatian_texts.values() for example in examples]
    occitan_trainer = build_pretrained_trainer("oc", recipe)
    alsatian_trainer = build_pretrained_trainer("gsw", recipe)
    held_out_results = evaluate_leave_one_out(alsatian_trainer, alsatian_texts, CONTEXT)
    return {
        "Occitan, five folds of train + dev": cross_validate(occitan_trainer, occitan),
        "Occitan from 500 words, mean of 5": estimate_accuracy_at_size(occitan_trainer, occitan, 500, 5, CONTEXT),
        "Occitan with no Occitan tags": train_and_evaluate(occitan_trainer, [], occitan, CONTEXT).percent,
        "Alsatian four texts, no Alsatian tags": train_and_evaluate(alsatian_trainer, [], alsatian, CONTEXT).percent,
        "Alsatian, leave one text out": sum((result.score for result in held_out_results), Score()).percent,
    }


def report_accuracy(recipes: Sequence[str]) -> None:
    columns = [compute_accuracies(recipe) for recipe in recipes]
    rows = [[label, *(f"{column[label]:.2f}" for column in columns)] for label in columns[0]]
    print_table(["Accuracy", *recipes], rows)


def evaluate_induction(resources: TransferResources, examples: Sequence[Example]) -> list[str]:
    """Return the accuracy of `light` with no induction, with it, and also adapted to `examples`, then two CPU times."""

    def evaluate_model(model: TransferModel) -> float:
        trainer = build_trainer(TaggerConfig("light"), resources, model, UPOS_TAGSET, CONTEXT)
        return train_and_evaluate(trainer, [], examples, CONTEXT).percent

    plain_model = fit_transfer_model(resources, (), CONTEXT, induce_pairs=False)
    start_time = time.process_time()
    induced_model = fit_transfer_model(resources, (), CONTEXT, induce_pairs=True)
    trained_time = time.process_time()
    adapted_model = adapt_transfer_model(induced_model, [example.forms for example in examples], {}, CONTEXT)
    durations = [trained_time - start_time, time.process_time() - trained_time]
    accuracies = [evaluate_model(model) for model in (plain_model, induced_model, adapted_model)]
    return [*(f"{accuracy:.2f}" for accuracy in accuracies), *(f"{duration:.1f}" for duration in durations)]


def report_induction(_recipes: Sequence[str]) -> None:
    """Score `light` with no target-language tags and no starter list."""
    occitan = replace(load_transfer_resources("oc"), word_pairs={})
    alsatian = replace(load_transfer_resources("gsw"), word_pairs={})
    german = {"de": load_related_examples("de")}
    alsatian_examples = [example for examples in load_alsatian_texts().values() for example in examples]
    swiss_german_examples = sample_by_hash(load_related_examples("gsw-CH"), SWISS_GERMAN_TOKEN_COUNT)
    cases = {
        "Occitan": (occitan, load_occitan_examples()),
        "NOAH from German, no raw text": (TransferResources("gsw-CH", german), swiss_german_examples),
        "Alsatian": (alsatian, alsatian_examples),
        "Alsatian from German": (replace(alsatian, related_examples=german), alsatian_examples),
        "Alsatian from German, no raw text": (TransferResources("gsw", german), alsatian_examples),
    }
    header = ["No tags, no starter list", "No induction", "Induced", "Adapted", "Training, s", "Adapting, s"]
    print_table(header, ([label, *evaluate_induction(*case)] for label, case in cases.items()))


def simulate_review(fit_head: Callable[[Sequence[Example]], TaggerHead]) -> tuple[np.ndarray, np.ndarray]:
    """Validate Occitan train in reading order, retraining with `fit_head` every `RETRAINING_INTERVAL` sentences.

    Return two arrays of shape (token_count,): whether each suggestion was wrong (bool), and its confidence (float).
    """
    examples = load_occitan_examples("train")
    errors = []
    confidences = []
    for start in range(0, len(examples), RETRAINING_INTERVAL):
        head = fit_head(examples[:start])
        batch = examples[start : start + RETRAINING_INTERVAL]
        probabilities = head.predict_proba([example.forms for example in batch], CONTEXT)
        predicted_tags = np.array(head.model.tags)[probabilities.argmax(axis=1)]
        errors.append(predicted_tags != [tag for example in batch for tag in example.tags])
        confidences.append(probabilities.max(axis=1))
    return np.concatenate(errors), np.concatenate(confidences)


def report_simulated_expert(recipes: Sequence[str]) -> None:
    catalan = TransferResources("oc", {"ca": load_related_examples("ca")}, word_pairs=load_default_word_list("oc"))
    maxent_trainer = build_trainer(TaggerConfig("maxent"), catalan, None, UPOS_TAGSET, CONTEXT)

    def fit_maxent_head(examples: Sequence[Example]) -> TaggerHead:
        return TaggerHead(maxent_trainer(examples), DEFAULT_TEMPERATURES["maxent"], Score())

    def fit_head(recipe: str, trainer: Trainer, examples: Sequence[Example]) -> TaggerHead:
        return fit_calibrated_head(trainer, examples, UPOS_TAGSET, DEFAULT_TEMPERATURES[recipe], CONTEXT)

    reviews = {"maxent": simulate_review(fit_maxent_head)}
    for recipe in recipes:
        reviews[recipe] = simulate_review(partial(fit_head, recipe, build_pretrained_trainer("oc", recipe)))
    maxent_errors, _confidences = reviews["maxent"]
    token_count = len(maxent_errors)
    rows = []
    for recipe, (errors, confidences) in reviews.items():
        order = np.argsort(confidences)
        bins = np.array_split(order, CALIBRATION_BIN_COUNT)
        calibration_error = sum(abs((1 - errors[indices] - confidences[indices]).sum()) for indices in bins)
        ratios = (
            errors.sum() / maxent_errors.sum(),
            errors[order[: token_count // 5]].sum() / errors.sum(),
            calibration_error / token_count,
        )
        rows.append([recipe, errors.sum(), *(100 * float(ratio) for ratio in ratios)])
    header = ["Corrections", "% of maxent's", "% of errors in the least confident fifth", "Calibration error"]
    print_table([f"Simulated expert, {token_count:,} words", *header], rows)


def report_speed(recipes: Sequence[str]) -> None:
    header = ["CPU time", "Accuracy on dev", "Retraining, s", "Times CRFsuite's", "Words a second", "Times CRFsuite's"]
    print_table(header, iter_speed_rows(partial(get_transfer_model, "oc"), recipes, CONTEXT))


PARTS = {
    "paper": report_paper_tables,
    "accuracy": report_accuracy,
    "induction": report_induction,
    "expert": report_simulated_expert,
    "speed": report_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all")
    parser.add_argument("--recipe", choices=["light", "encoder"], help="default: both")
    options = parser.parse_args()
    recipes = [options.recipe] if options.recipe else ["light", "encoder"]
    with threadpool_limits(1, "blas"):
        for part in options.parts or PARTS:
            PARTS[part](recipes)


if __name__ == "__main__":
    main()
