"""The quality of the Bengali and Occitan translations: python -m benchmarks.translation"""

import time

from benchmarks.datasets import DATA_DIRECTORY, iter_semcor_sentences
from corpora.formats import InputFile, parallel
from corpora.progress import ignore_progress
from models.alignment.aligner import Aligner
from models.translation import SourceSentence, Translator
from models.translation.apertium import Apertium
from models.translation.postprocessing import postprocess_translations
from models.translation.smt.preprocessing import clean_parallel_text, split_parallel_data
from models.translation.smt.translator import train_phrase_translator

PARALLEL_DIRECTORY = DATA_DIRECTORY / "parallel"
BENGALI_TRAINING_FILES = (
    "tico19/all.en-bn.tmx",
    "ntrex/newstest2019-ref.ben.txt",
    "tatoeba-bn/ben.txt",
    "wikipedia-bn/dict.bn-en.bn",
    "wikipedia-bn/dev.bn-en.bn",
    "wikipedia-bn/devtest.bn-en.bn",
)
SEMCOR_DOCUMENT_COUNT = 5


def report_semcor_translation(translator: Translator, language: str) -> None:
    """Print the speed, the flagged sentences and the untranslated words, since SemCor has no reference translation."""
    sources = [
        SourceSentence.from_tokens(index, sentence.tokens)
        for index, sentence in enumerate(iter_semcor_sentences(document_count=SEMCOR_DOCUMENT_COUNT))
    ]
    start_time = time.monotonic()
    translations = translator.translate(sources, ignore_progress)
    sentences_per_second = len(sources) / (time.monotonic() - start_time)
    targets = [target for target, _links in postprocess_translations(sources, translations, language, Aligner())]
    is_copied = [
        word in target.forms
        for source, target in zip(sources, targets, strict=True)
        for word in source.words
        if word.islower() and len(word) > 3
    ]
    flagged_count = sum(bool(target.get_comment("warning")) for target in targets)
    print(
        f"  SemCor: {len(sources)} sentences, {sentences_per_second:.0f} a second, {flagged_count} flagged;"
        f" {100 * sum(is_copied) / len(is_copied):.1f}% of the lower-case words over three letters are unchanged"
    )


def report_bengali() -> None:
    """Train a phrase-based translator, and print its BLEU scores and its figures on SemCor."""
    start_time = time.process_time()
    texts = (
        pair
        for name in BENGALI_TRAINING_FILES
        for pair in parallel.read_sentence_pairs(PARALLEL_DIRECTORY / name, "bn")
    )
    splits = split_parallel_data(texts, "en", "bn")
    translator = train_phrase_translator(splits.train, splits.tune, [], "en")
    training_seconds = time.process_time() - start_time
    print(f"Bengali, phrase-based: {len(splits.train)} pairs, trained in {training_seconds:.0f} CPU seconds")
    print(f"  BLEU {translator.evaluate_bleu(splits.test):.1f} on the {len(splits.test)} held-out pairs")
    test_texts = parallel.read_sentence_pairs(InputFile(PARALLEL_DIRECTORY / "wikipedia-bn/test.bn-en.bn"), "bn")
    test_pairs = [
        (clean_parallel_text(source, "en"), clean_parallel_text(target, "bn")) for source, target in test_texts
    ]
    print(f"  BLEU {translator.evaluate_bleu(test_pairs):.1f} on Wikipedia's {len(test_pairs)} test pairs")
    report_semcor_translation(translator, "bn")


def main() -> None:
    report_bengali()
    print("Occitan, Apertium through Catalan")
    report_semcor_translation(Apertium("en", "oc"), "oc")


if __name__ == "__main__":
    main()
