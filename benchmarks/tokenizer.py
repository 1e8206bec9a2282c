"""The tokenizer from raw text, by the CoNLL 2018 metrics: python -m benchmarks.tokenizer"""

import time
from collections.abc import Iterator, Sequence

from benchmarks.measurement import print_table
from benchmarks.tagger_data import iter_sentences
from corpora.core.document import Sentence
from corpora.core.tokenizer_rules import RuleChanges, load_builtin_rules
from corpora.core.tokenizers import Tokenizer, get_builtin_tokenizer
from models.tokenization.data import TrainingSentence
from models.tokenization.scoring import build_raw_text, score_segmentation
from models.tokenization.tokenizer import TrainedTokenizer, fit_tokenizer_model

FOLD_COUNT = 5
OTHER_TREEBANKS = {"ca": "Catalan-AnCora", "de": "German-GSD"}
OCCITAN_PATTERN = "treebanks/UD_Occitan-TTB/*.conllu"


def train_tokenizer(sentences: Sequence[Sentence], language: str) -> Tokenizer:
    rules = load_builtin_rules(language)
    model = fit_tokenizer_model([TrainingSentence(sentence) for sentence in sentences], rules)
    return TrainedTokenizer(rules, model, RuleChanges())


def cross_validate(sentences: Sequence[Sentence], language: str) -> dict[str, float]:
    """Return the F1 scores over `FOLD_COUNT` interleaved folds, each of which is read as one paragraph."""
    gold = []
    predicted = []
    for fold in range(FOLD_COUNT):
        training = [sentence for index, sentence in enumerate(sentences) if index % FOLD_COUNT != fold]
        held_out = sentences[fold::FOLD_COUNT]
        gold += held_out
        predicted += train_tokenizer(training, language).split_sentences(build_raw_text(held_out))
    return score_segmentation(gold, predicted)


def iter_tokenizer_rows() -> Iterator[tuple[str, float]]:
    """Yield the label and the value of each Occitan figure."""
    scores = cross_validate(list(iter_sentences(OCCITAN_PATTERN, "oc")), "oc")
    yield "Occitan words from raw text, F1", scores["words"]
    yield "Occitan sentences from raw text, F1", scores["sentences"]


def main() -> None:
    occitan = list(iter_sentences(OCCITAN_PATTERN, "oc"))
    french_train = list(iter_sentences("treebanks/UD_French-Sequoia/*-train.conllu", "fr"))
    french_dev = list(iter_sentences("treebanks/UD_French-Sequoia/*-dev.conllu", "fr"))

    def score_tokenizer(tokenizer: Tokenizer, gold: Sequence[Sentence]) -> dict[str, float]:
        return score_segmentation(gold, tokenizer.split_sentences(build_raw_text(gold)))

    results = {
        "Occitan, rules alone": score_tokenizer(get_builtin_tokenizer("oc"), occitan),
        "Occitan, five folds": cross_validate(occitan, "oc"),
        "Occitan, five folds with no Occitan rules": cross_validate(occitan, "qaa"),
        "Sequoia dev, rules alone": score_tokenizer(get_builtin_tokenizer("fr"), french_dev),
        "Sequoia dev, from train": score_tokenizer(train_tokenizer(french_train, "fr"), french_dev),
    }
    for language, name in OTHER_TREEBANKS.items():
        dev = list(iter_sentences(f"treebanks/UD_{name}/*-dev.conllu", language))
        test = list(iter_sentences(f"treebanks/UD_{name}/*-test.conllu", language))
        results[f"{name} test, rules alone"] = score_tokenizer(get_builtin_tokenizer(language), test)
        results[f"{name} test, from dev"] = score_tokenizer(train_tokenizer(dev, language), test)
    rows = [[label, *(f"{score:.2f}" for score in scores.values())] for label, scores in results.items()]
    print_table(["F1", "Tokens", "Words", "Sentences"], rows)
    start_time = time.process_time()
    train_tokenizer(occitan, "oc")
    print(f"\nTraining on Occitan train + dev: {time.process_time() - start_time:.2f} CPU seconds")


if __name__ == "__main__":
    main()
