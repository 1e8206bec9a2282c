"""Raw text taken to gold in words, tags, lemmas, features and glosses, from a close language's gold."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from itertools import batched

from benchmarks.datasets import (
    DATA_DIRECTORY,
    SEQUOIA_DIRECTORY,
    read_sentences,
)
from benchmarks.keystrokes.session import CORPUS_NAME, format_counts, list_wordnet_paths, start_review
from corpora.core.document import Sentence
from harness.keystrokes.reviewer import Reviewer
from harness.keystrokes.screen_state import Error, ScreenState
from harness.live_instance import LiveInstance

OCCITAN_PATH = DATA_DIRECTORY / "treebanks/UD_Occitan-TTB/oc_ttb-ud-train.conllu"
CATALAN_PATH = DATA_DIRECTORY / "treebanks/UD_Catalan-AnCora/ca_ancora-ud-dev.conllu"
OCCITAN_SENTENCE_COUNT = 100
# The Catalan sentences add the features that the Occitan treebank lacks. They are about as long as the Occitan ones.
CATALAN_SENTENCE_COUNT = 50
MAX_CATALAN_WORDS = 25
# The models are trained again after this many sentences.
RETRAINING_INTERVAL = 25


def list_gold_words(sentence: Sentence) -> list[tuple[str, str]]:
    multiwords = {
        position: multiword.form
        for multiword in sentence.multiwords
        for position in range(multiword.first, multiword.last + 1)
    }
    return [(token.form, multiwords.get(token.id, "")) for token in sentence.tokens]


def list_layer_errors(sentence: Sentence, layers: Sequence[str], state: ScreenState) -> list[Error]:
    return [
        Error(index, layer, (token.get_value(layer),))
        for index, (token, word) in enumerate(zip(sentence.tokens, state.words, strict=True))
        for layer in layers
        if word.values[layer] != token.get_value(layer)
    ]


def review_layers(
    site: LiveInstance, reviewer: Reviewer, sentences: list[Sentence], languages: str, layers: list[str], recipe: str
) -> None:
    """Import the text of `sentences`, and correct its words and `layers`.

    `languages` is their code and that of the close language whose gold has been imported, such as "oc-ca".
    """
    language, close_language = languages.split("-")
    text_path = site.home.parent / "text.txt"
    text_path.write_text("".join(f"{sentence.text}\n" for sentence in sentences))
    options = ("--lang", language, "--as", "raw", "--format", "sentences", "--split", "train")
    site.run_command("import", text_path, "--corpus", CORPUS_NAME, *options)
    corpus_id = start_review(site, reviewer, layers)
    for batch in batched(sentences, RETRAINING_INTERVAL, strict=False):
        report = site.run_command("train", "pos", "--lang", language, "--from", close_language, "--recipe", recipe)
        print(report, file=sys.stderr)
        reviewer.open_queue(f"{site.url}/corpora/{corpus_id}/queue/?queue=order")
        for sentence in batch:
            reviewer.correct_words(list_gold_words(sentence))
            reviewer.correct_sentence(partial(list_layer_errors, sentence, layers))
        reviewer.read_state()
        print(f"after {len(batch)} more sentences: {format_counts(reviewer)}", file=sys.stderr)

    export_path = site.home.parent / "export.conllu"
    export_path.write_text(site.run_command("export", CORPUS_NAME))
    assert list_values(read_sentences(export_path), layers) == list_values(sentences, layers)
    print(f"{len(sentences)} sentences, {sum(len(sentence.tokens) for sentence in sentences)} words")


def list_values(sentences: Sequence[Sentence], layers: Sequence[str]) -> list[list[str]]:
    return [[token.form, *map(token.get_value, layers)] for sentence in sentences for token in sentence.tokens]


def has_plain_forms(sentence: Sentence) -> bool:
    return not any(" " in form for form in sentence.forms)


def review_occitan(site: LiveInstance, reviewer: Reviewer, options: argparse.Namespace) -> None:
    """From Catalan gold and the Occitan and French wordnets, on the first sentences in which every word has a gloss."""
    site.run_command("import", *list_wordnet_paths("oci", "fra"))
    site.run_command("import", CATALAN_PATH, "--corpus", "close", "--lang", "ca", "--as", "gold", "--split", "train")
    sentences = [
        sentence
        for sentence in read_sentences(OCCITAN_PATH)
        if has_plain_forms(sentence) and all(token.gloss for token in sentence.tokens)
    ]
    review_layers(
        site, reviewer, sentences[:OCCITAN_SENTENCE_COUNT], "oc-ca", ["tag", "lemma", "gloss"], options.recipe
    )


def review_catalan(site: LiveInstance, reviewer: Reviewer, options: argparse.Namespace) -> None:
    """From French gold alone."""
    site.run_command("import", SEQUOIA_DIRECTORY, "--corpus", "close", "--lang", "fr", "--as", "gold")
    sentences = [
        sentence
        for sentence in read_sentences(CATALAN_PATH)
        if has_plain_forms(sentence) and len(sentence.tokens) <= MAX_CATALAN_WORDS
    ]
    review_layers(
        site, reviewer, sentences[:CATALAN_SENTENCE_COUNT], "ca-fr", ["tag", "lemma", "feats"], options.recipe
    )
