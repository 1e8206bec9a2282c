"""The speed of a projection against transformers.generate with SimAlign: python -m benchmarks.projection [DOCUMENTS]

Needs the neural extra and `pip install simalign`. Both sides load their models before they are timed.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import batched
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from benchmarks.datasets import FRENCH_WORDNET_PATH, SEMCOR_PATH, WORDNET_PATH
from benchmarks.django_setup import run_command, setup_django
from benchmarks.measurement import time_call
from corpora.core.tokenizers import tokenize
from corpora.formats.tokenized_text import split_token_forms
from corpora.progress import ignore_progress
from models.common.encoder import MBERT, MINILM
from models.projection.model import ProjectionModel
from models.translation import SourceSentence
from models.translation.detokenization import detokenize_words

if TYPE_CHECKING:
    from corpora.models import Corpus

TRANSLATION_MODEL = "google-t5/t5-small"
BATCH_SIZE = 16


def time_transformers(sentences: Sequence[list[str]]) -> tuple[list[str], float]:
    """Return the translations of `sentences` by `transformers.generate`, and their CPU seconds.

    Decoding is greedy, like Orpail's. Batches hold sentences of similar length, which is fastest for transformers.
    """
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TRANSLATION_MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(TRANSLATION_MODEL)

    def translate_sentences() -> list[str]:
        sorted_indices = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
        translations: dict[int, str] = {}
        for batch in batched(sorted_indices, BATCH_SIZE, strict=False):
            prompts = [f"translate English to French: {detokenize_words(sentences[index])}" for index in batch]
            output = model.generate(**tokenizer(prompts, return_tensors="pt", padding=True), max_new_tokens=256)
            translations.update(zip(batch, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True))
        return [translations[index] for index in range(len(sentences))]

    return time_call(translate_sentences)


def time_simalign(sentences: Sequence[list[str]], translations: Sequence[str], encoder: str) -> float:
    """Return the CPU seconds of SimAlign's fastest matching method. Nothing is projected or stored."""
    from simalign import SentenceAligner

    aligner = SentenceAligner(encoder, matching_methods="a")
    pairs = [
        (source, tokenize(translation, "fr").forms)
        for source, translation in zip(sentences, translations, strict=True)
        if translation
    ]
    return time_call(lambda: [aligner.get_word_aligns(*pair) for pair in pairs])[1]


def time_orpail(source: Corpus, document_count: int, aligner: str) -> float:
    """Return the CPU seconds of reading, translating, aligning, projecting and storing the first documents."""
    from models.services.alignment import create_aligner
    from models.services.projection.pipeline import prepare_projection
    from models.services.projection.projector import ProjectionConfig, Projector

    projector = Projector(source, "fr", ProjectionConfig(TRANSLATION_MODEL, aligner=aligner))
    # Load the models.
    projector.translator.translate([SourceSentence(0, ["Good", "morning"])], ignore_progress)
    create_aligner(aligner).align([(["morning"], ["matin"])])
    projector.lexicons.get_projector(ProjectionModel("en")).predict_lemma("matins", "NOUN")
    document_ids = prepare_projection(projector, name=f"Speed, {aligner}", documents=document_count)
    return time_call(lambda: projector.project_documents(document_ids))[1]


def iter_report_lines(source: Corpus, document_count: int = 3) -> Iterator[str]:
    """Time both sides on the start of `source`, which is all of SemCor.

    This adds two corpora to the database, which are excluded from training.
    """
    documents = list(source.documents.order_by("pk")[:document_count])
    rows = source.sentences.filter(document__in=documents).in_reading_order()
    sentences = [split_token_forms(sentence.tokens)[0] for sentence in rows.values_list("content", flat=True)]
    token_count = sum(rows.values_list("token_count", flat=True))
    total_token_count = sum(source.sentences.values_list("token_count", flat=True))
    orpail_seconds = {aligner: time_orpail(source, document_count, aligner) for aligner in ("encoder", "statistical")}
    source.projections.filter(name__startswith="Speed, ").update(use_for_training=False)
    yield f"{document_count} documents, {len(sentences)} sentences, {TRANSLATION_MODEL}, in CPU seconds"
    for aligner, seconds in orpail_seconds.items():
        total_minutes = seconds * total_token_count / token_count / 60
        yield f"  Orpail, {aligner} aligner: {seconds:.1f}; all SemCor at this rate: {total_minutes:.0f} CPU minutes"
    translations, translation_seconds = time_transformers(sentences)
    for encoder in (MBERT, MINILM):
        alignment_seconds = time_simalign(sentences, translations, encoder)
        ratio = (translation_seconds + alignment_seconds) / orpail_seconds["encoder"]
        yield (
            f"  generate {translation_seconds:.1f} + SimAlign on {encoder} {alignment_seconds:.1f}:"
            f" {ratio:.1f} times the encoder's"
        )


def main(document_count: int = 3) -> None:
    with TemporaryDirectory() as data_directory:
        setup_django(data_directory)
        from corpora.models import Corpus

        run_command("import", WORDNET_PATH, FRENCH_WORDNET_PATH)
        run_command("import", SEMCOR_PATH, "--as", "gold")
        for line in iter_report_lines(Corpus.objects.get(), document_count):
            print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
