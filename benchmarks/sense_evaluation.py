"""The parts of `benchmarks.senses` that use the database. Import this module after `setup_django`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from statistics import mean

from django.contrib.auth.models import User
from msgspec.structs import replace

from annotate.db.upgrade import prepare_database
from annotate.review.payload import build_review_sentence
from benchmarks.datasets import (
    DATA_DIRECTORY,
    FRENCH_SEMCOR_PATH,
    FRENCH_WSD_PATH,
    SEMCOR_PATH,
    SPANISH_WORDNET_PATH,
    SPANISH_WSD_PATH,
    WORDNET_PATH,
)
from benchmarks.django_setup import run_command
from benchmarks.measurement import time_call
from corpora.core.document import Document, Sentence
from corpora.core.senses import get_synset_ids
from corpora.core.visibility import Viewer
from corpora.lexicons.queries import SENSE_KINDS, get_active_lexicons
from corpora.models import Corpus, SentenceRow
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.services.sentences import add_sentences
from corpora.services.suggestions import store_predictions
from models.common.metrics import Score
from models.models import ModelVersion
from models.services.components import PredictionOptions
from models.services.stages import create_stages
from models.services.suggestions import create_stage_predictor, refresh_corpus_suggestions
from models.services.training import train_component
from models.services.versions import activate_version
from models.services.wsd.component import SENSE_CLASSIFIER, SenseOptions
from models.services.wsd.evaluation import InstanceResult, compute_wsd_metrics, predict_instances, read_gold_documents

# The instances of the French documents, including those that have no WordNet synset.
FRENCH_INSTANCE_COUNT = 512


def get_or_import_semcor() -> Corpus:
    prepare_database(lambda message: print(message, file=sys.stderr))
    if not Corpus.objects.published().filter(name="semcor").exists():
        run_command("import", WORDNET_PATH, *sorted(DATA_DIRECTORY.glob("wordnet/*/*-fra.tab")))
        run_command("import", SEMCOR_PATH, "--corpus", "semcor", "--as", "gold")
    return Corpus.objects.published().get(name="semcor")


def get_or_project_french_semcor(recipe: str) -> Corpus:
    """Return SemCor's French projection by the default aligner of an installation whose default recipe is `recipe`."""
    aligner = "encoder" if recipe == "encoder" else "statistical"
    source = get_or_import_semcor()
    name = f"semcor-fr-{aligner}"
    if not Corpus.objects.published().filter(name=name).exists():
        options = ("--lang", "fr", "--translations", FRENCH_SEMCOR_PATH, "--aligner", aligner)
        run_command("project", source.name, "--corpus", name, *options)
    return Corpus.objects.published().get(name=name)


def train_classifier(recipe: str, *corpora: Corpus) -> ModelVersion:
    """Train and activate a sense classifier, without refreshing the suggestions."""
    language = corpora[0].language
    version = train_component(SENSE_CLASSIFIER, language, SenseOptions(recipe), corpora=corpora, refresh=False)
    activate_version(version)
    return version


def train_from_english(recipe: str, language: str) -> ModelVersion:
    """Train and activate a sense classifier on SemCor and the wordnets of `language`."""
    options = SenseOptions(recipe, close=["en"])
    version = train_component(SENSE_CLASSIFIER, language, options, corpora=[get_or_import_semcor()], refresh=False)
    activate_version(version)
    return version


def compute_mean_confidence(results: Sequence[InstanceResult]) -> float:
    """Return a percentage, which equals the F1 of a calibrated classifier."""
    return 100 * mean(result.probability for result in results)


def predict_senses(version: ModelVersion, documents: Sequence[Document]) -> list[InstanceResult]:
    return list(predict_instances(documents, SENSE_CLASSIFIER.load_model(version), version.language))


def iter_french_report_lines(recipes: Sequence[str]) -> Iterator[str]:
    yield "\nFrench SemEval-2013, documents 1-5"
    indent = " " * 15
    for recipe in recipes:
        projection = get_or_project_french_semcor(recipe)
        documents, _language = read_gold_documents([FRENCH_WSD_PATH])
        version, training_seconds = time_call(partial(train_classifier, recipe, projection))
        results = predict_senses(version, documents)
        metrics = compute_wsd_metrics(results, "fr")
        coverage = metrics.instance_count / FRENCH_INSTANCE_COUNT
        baseline_f1 = metrics.baseline.f1
        yield (
            f"  {recipe:12} F1 {metrics.f1:.1f} ± {metrics.margin_of_error:.1f},"
            f" over {FRENCH_INSTANCE_COUNT} {metrics.f1 * coverage:.1f};"
            f" most frequent sense {baseline_f1:.1f}, over {FRENCH_INSTANCE_COUNT} {baseline_f1 * coverage:.1f};"
            f" mean confidence {compute_mean_confidence(results):.1f}; trained in {training_seconds:.0f} CPU s"
        )
        if recipe in ("light", "encoder"):
            yield f"{indent}right sense in the picker's first three: {evaluate_sense_picker(documents)}"
            _, refresh_seconds = time_call(partial(refresh_corpus_suggestions, SENSE_CLASSIFIER, projection))
            yield f"{indent}suggestions refreshed on all SemCor, without the encoder, in {refresh_seconds:.0f} CPU s"
            new_f1 = evaluate_simulated_expert(recipe, projection, documents)
            yield f"{indent}F1 before and after an expert validates the other documents: {metrics.f1:.1f}, {new_f1:.1f}"


def iter_spanish_report_lines(recipes: Sequence[str]) -> Iterator[str]:
    yield "\nSpanish SemEval-2013, documents 1-5, from SemCor and Wiktionary with no translation"
    get_or_import_semcor()
    if not get_active_lexicons(*SENSE_KINDS, language="es"):
        run_command("import", SPANISH_WORDNET_PATH)
    documents, _language = read_gold_documents([SPANISH_WSD_PATH])
    for recipe in recipes:
        version, training_seconds = time_call(partial(train_from_english, recipe, "es"))
        results = predict_senses(version, documents)
        metrics = compute_wsd_metrics(results, "es")
        yield (
            f"  {recipe:12} F1 {metrics.f1:.1f} ± {metrics.margin_of_error:.1f};"
            f" most frequent sense {metrics.baseline.f1:.1f}; mean confidence {compute_mean_confidence(results):.1f};"
            f" trained in {training_seconds:.0f} CPU s"
        )


def iter_english_report_lines(recipes: Sequence[str]) -> Iterator[str]:
    yield "\nEnglish F1, with the most frequent sense's in brackets"
    for recipe in recipes:
        version, training_seconds = time_call(partial(train_classifier, recipe, get_or_import_semcor()))
        results = {}
        for name in ("semeval2007", "semeval2013", "ALL"):
            documents, _language = read_gold_documents([DATA_DIRECTORY / f"senses/english/{name}/{name}.data.xml"])
            results[name] = predict_senses(version, documents)
        results["ALL without semeval2007"] = [
            result for result in results["ALL"] if "=semeval2007." not in result.token.misc
        ]
        cells = []
        for name, instance_results in results.items():
            metrics = compute_wsd_metrics(instance_results, "en")
            cells.append(f"{name} {metrics.f1:.1f} ({metrics.baseline.f1:.1f})")
        cells.append(f"mean confidence on ALL {compute_mean_confidence(results['ALL']):.1f}")
        yield f"  {recipe:12} {'; '.join(cells)}; trained in {training_seconds:.0f} CPU s"


def strip_senses(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=[replace(token, sense="", sense_keys="") for token in sentence.tokens])


@contextmanager
def create_unannotated_corpus(documents: Sequence[Document]) -> Iterator[Corpus]:
    """Store the gold `documents` without their senses, and delete the corpus on exit."""
    corpus = Corpus.objects.create(name="French news", language="fr", layers=["sense"])
    try:
        for document in documents:
            sentences = [strip_senses(sentence) for sentence in document.sentences]
            row = corpus.documents.create(name=document.name, is_published=True)
            add_sentences(row, sentences, splits=["train"] * len(sentences))
        yield corpus
    finally:
        corpus.delete()


def iter_rows_with_gold(corpus: Corpus, documents: Sequence[Document]) -> Iterator[tuple[SentenceRow, dict[int, str]]]:
    """Yield each sentence of `corpus`, with its gold senses in `documents` by token id."""
    rows = (row for chunk in corpus.sentences.iter_chunks() for row in chunk)
    gold_sentences = (sentence for document in documents for sentence in document.sentences)
    for row, sentence in zip(rows, gold_sentences, strict=True):
        yield row, {token.id: token.sense for token in sentence.tokens if token.sense}


def evaluate_sense_picker(documents: Sequence[Document]) -> Score:
    """Score the review screen's first three options. The corpus is not a projection, so the model ranks them."""
    score = Score()
    with create_unannotated_corpus(documents) as corpus:
        stages = create_stages(corpus, [SENSE_CLASSIFIER], PredictionOptions(use_encoder=True))
        store_predictions(corpus, corpus.sentences.included(), create_stage_predictor(stages, lambda stage, row: True))
        for row, gold_senses in iter_rows_with_gold(corpus, documents):
            for word in build_review_sentence(row, Viewer(None, "annotator")).words:
                if word.id in gold_senses:
                    options = word.cells["sense"].options[:3]
                    synset_ids = {synset_id for option in options for synset_id in get_synset_ids(option.value)}
                    is_correct = not synset_ids.isdisjoint(get_synset_ids(gold_senses[word.id]))
                    score += Score(int(is_correct), 1)
    return score


def evaluate_simulated_expert(recipe: str, projection: Corpus, documents: Sequence[Document]) -> float:
    """Return the F1 of two-fold cross-validation, in which one fold's gold senses are entered as judgements."""
    expert, _is_new = User.objects.get_or_create(username="simulated-expert")
    results = []
    for fold in range(2):
        validated_documents = documents[fold::2]
        with create_unannotated_corpus(validated_documents) as corpus:
            corpus.memberships.create(user=expert, role="annotator")
            for row, gold_senses in iter_rows_with_gold(corpus, validated_documents):
                annotations = [
                    AnnotationInput(token.id, "sense", gold_senses.get(token.id, "")) for token in row.content.tokens
                ]
                submission = Submission(row.pk, row.text_version, 0, annotations)
                record_judgements(author=expert, corpus=corpus, submissions=[submission])
            version = train_classifier(recipe, projection, corpus)
            results += predict_senses(version, documents[1 - fold :: 2])
            version.file.delete(save=False)
            version.delete()
    return compute_wsd_metrics(results, "fr").f1
