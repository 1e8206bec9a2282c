"""English SemEval-2013 senses projected onto the French and Spanish translations of its first five documents.

The three languages were annotated separately, so a projected sense is scored only on a target word that has a gold
sense. Marks and confidences are read from the review screen's payload. Import this module after `setup_django`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from annotate.review.payload import TokenPayload, build_review_sentence
from benchmarks.datasets import DATA_DIRECTORY, FRENCH_WSD_PATH, SPANISH_WORDNET_PATH, SPANISH_WSD_PATH
from benchmarks.django_setup import run_command
from corpora.core.document import Document, Sentence, Token
from corpora.core.senses import get_synset_ids
from corpora.core.visibility import Viewer
from corpora.lexicons.queries import SENSE_KINDS, get_active_lexicons
from corpora.models import Corpus, SentenceRow
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.services.sentences import add_sentences
from corpora.services.suggestions import refresh_suggestions
from models.services.components import PredictionOptions
from models.services.projection.calibration import recalibrate_if_due
from models.services.projection.pipeline import ProjectionConfig, project_corpus
from models.services.stages import create_stages
from models.services.suggestions import create_stage_predictor
from models.services.versions import activate_version, list_versions
from models.services.wsd.component import SENSE_CLASSIFIER
from models.services.wsd.evaluation import read_gold_documents

ENGLISH_PATH = DATA_DIRECTORY / "senses/english/semeval2013/semeval2013.data.xml"
GOLD_PATHS = {"fr": FRENCH_WSD_PATH, "es": SPANISH_WSD_PATH}
DOCUMENT_COUNT = 5
VIEWER = Viewer(None, "annotator")


class GoldInstance(NamedTuple):
    """The gold synsets of a target word or expression, and the ids of the projected tokens that it overlaps."""

    synset_ids: frozenset[str]
    token_ids: list[int]


class Item(NamedTuple):
    """A projected sense on a gold instance, or a missing one: a source sense on no word, which has no confidence."""

    is_error: bool
    is_marked: bool
    confidence: float | None = None


class Results(NamedTuple):
    # For each gold instance whose synset is in the source sentence, whether it has that synset.
    reached: list[bool]
    items: list[Item]
    # For each projected sense, on a gold instance or not, and for each source sense that has no word: is it marked?
    marks: list[bool]


@contextmanager
def project_documents(gold_documents: Sequence[Document], language: str, aligner: str) -> Iterator[Corpus]:
    """Project the English documents onto the text of `gold_documents`, and roll the database back on exit."""
    english_documents, _language = read_gold_documents([ENGLISH_PATH])
    with transaction.atomic(), TemporaryDirectory() as directory:
        source = Corpus.objects.create(name="SemEval", language="en", layers=["tag", "sense"], use_for_training=False)
        for document in english_documents[:DOCUMENT_COUNT]:
            row = source.documents.create(name=document.name, is_published=True)
            add_sentences(row, document.sentences, is_imported_gold=True, splits=["train"] * len(document.sentences))
        path = Path(directory, "translations.txt")
        lines = [" ".join(sentence.forms) for document in gold_documents for sentence in document.sentences]
        path.write_text("\n".join(lines))
        config = ProjectionConfig(path.name, path, aligner)
        yield project_corpus(source=source, name="SemEval, projected", language=language, config=config)
        transaction.set_rollback(True)


def run_sense_classifier(corpus: Corpus) -> None:
    """Suggest with the encoder too, as the background job does, but only on `corpus`."""
    stages = create_stages(corpus, [SENSE_CLASSIFIER], PredictionOptions(use_encoder=True))
    refresh_suggestions(corpus, corpus.sentences.all(), create_stage_predictor(stages, lambda stage, row: True))


def list_character_ranges(sentence: Sentence) -> dict[int, range]:
    """Return, by token id, the offsets of its written form in the text without spaces."""
    ranges = {}
    surface_tokens = sentence.get_surface_tokens()
    current_range = range(0)
    for index, token in enumerate(sentence.tokens):
        if index in surface_tokens:
            length = len("".join(surface_tokens[index].form.split()))
            current_range = range(current_range.stop, current_range.stop + length)
        ranges[token.id] = current_range
    return ranges


def match_instances(gold: Sentence, projected: Sentence) -> list[GoldInstance]:
    """Return the instances of `gold`, which has the text of `projected` in other tokens."""
    gold_ranges = list_character_ranges(gold)
    projected_ranges = list_character_ranges(projected)
    instances = []
    for token in gold.tokens:
        if synset_ids := get_synset_ids(token.sense):
            offsets = set(gold_ranges[token.id])
            token_ids = [token_id for token_id, other in projected_ranges.items() if not offsets.isdisjoint(other)]
            instances.append(GoldInstance(frozenset(synset_ids), token_ids))
    return instances


def find_projected_head(instance: GoldInstance, sentence: Sentence) -> Token | None:
    """Return the token whose projected sense covers `instance`, preferring one with a right sense."""
    heads = [token for token in sentence.tokens if token.sense and {token.id, *token.span} & set(instance.token_ids)]
    return min(heads, key=lambda token: is_wrong(token.sense, instance), default=None)


def is_wrong(sense: str, instance: GoldInstance) -> bool:
    return instance.synset_ids.isdisjoint(get_synset_ids(sense))


def score_sentence(row: SentenceRow, instances: Sequence[GoldInstance], results: Results) -> None:
    """Add the outcomes of one sentence to `results`."""
    payload = build_review_sentence(row, VIEWER, with_context=False)
    words_by_id = {word.id: word for word in payload.words}
    source_synset_ids = {synset_id for token in row.content.source for synset_id in get_synset_ids(token.sense)}
    for instance in instances:
        head = find_projected_head(instance, row.content)
        is_error = head is None or is_wrong(head.sense, instance)
        if instance.synset_ids & source_synset_ids:
            results.reached.append(not is_error)
        if head:
            cells = words_by_id[head.id].cells
            [confidence] = [option.confidence for option in cells["sense"].options if option.origin == "projection"]
            results.items.append(Item(is_error, is_marked(words_by_id[head.id]), confidence))
    results.marks.extend(is_marked(words_by_id[token.id]) for token in row.content.tokens if token.sense)
    missing_count = sum(word.likeliest_id is not None for word in payload.source)
    results.items.extend([Item(is_error=True, is_marked=True)] * missing_count)
    results.marks.extend([True] * missing_count)


def is_marked(word: TokenPayload) -> bool:
    """Return whether Space stops on `word`, which it does if any of its layers is doubtful."""
    return any(cell.is_doubtful for cell in word.cells.values())


def judge_instances(corpus: Corpus, instances_by_row: dict[SentenceRow, list[GoldInstance]]) -> None:
    """As an annotator, confirm or correct each projected sense that lies on one of the gold instances."""
    expert = User.objects.create(username="projection-expert")
    corpus.memberships.create(user=expert, role="annotator")
    submissions = []
    for row, instances in instances_by_row.items():
        senses = {}
        for instance in instances:
            if head := find_projected_head(instance, row.content):
                senses[head.id] = (
                    min(instance.synset_ids) if is_wrong(head.sense, instance) else head.get_value("sense")
                )
        if senses:
            annotations = [AnnotationInput(token_id, "sense", sense) for token_id, sense in senses.items()]
            submissions.append(Submission(row.pk, row.text_version, 0, annotations))
    record_judgements(author=expert, corpus=corpus, submissions=submissions)


def evaluate_language(language: str, aligner: str, default_results: Results, refitted_results: Results) -> None:
    """Score one language before any judgement, and then each document after the other four have been judged."""
    gold_documents, _language = read_gold_documents([GOLD_PATHS[language]])
    gold_sentences = [sentence for document in gold_documents for sentence in document.sentences]
    with project_documents(gold_documents, language, aligner) as corpus:
        run_sense_classifier(corpus)
        rows = [row for chunk in corpus.sentences.iter_chunks() for row in chunk]
        instances_by_row = {
            row: match_instances(gold, row.content) for row, gold in zip(rows, gold_sentences, strict=True)
        }
        for row, instances in instances_by_row.items():
            score_sentence(row, instances, default_results)
        for document in corpus.documents.all():
            with transaction.atomic():
                judge_instances(corpus, {row: instances_by_row[row] for row in rows if row.document_id != document.pk})
                recalibrate_if_due(corpus.pk)
                for row in SentenceRow.objects.filter(document=document):
                    score_sentence(row, instances_by_row[row], refitted_results)
                transaction.set_rollback(True)


def compute_metrics(results: Results) -> dict[str, float]:
    """Return percentages by label."""
    scored_items = [item for item in results.items if item.confidence is not None]
    projected = [(item.confidence, item.is_error) for item in results.items if item.confidence is not None]
    projected.sort(key=lambda pair: pair[0])
    errors = [is_error for _confidence, is_error in projected]
    shares = {
        "Gold senses in the source that reach the right word": mean(results.reached),
        "Wrong projected senses among the least confident fifth": sum(errors[: len(errors) // 5]) / sum(errors),
        "Wrong or missing senses that Space stops on": mean(item.is_marked for item in results.items if item.is_error),
        "  of the wrong ones alone": mean(item.is_marked for item in scored_items if item.is_error),
        "  with this share of the items marked": mean(item.is_marked for item in results.items),
        "  also counting the senses on words that have no gold": mean(results.marks),
        "Mean confidence minus precision": mean(confidence for confidence, _is_error in projected) - 1 + mean(errors),
        "  with this precision": 1 - mean(errors),
    }
    return {label: 100 * share for label, share in shares.items()}


def iter_report_lines(aligner: str) -> Iterator[str]:
    """Measure with `aligner` and the latest sense classifiers, if any. WordNet and the French wordnets are needed."""
    if not get_active_lexicons(*SENSE_KINDS, language="es"):
        run_command("import", SPANISH_WORDNET_PATH)
    default_results = Results([], [], [])
    refitted_results = Results([], [], [])
    classifiers = []
    for language in GOLD_PATHS:
        if version := list_versions(SENSE_CLASSIFIER.name, language).first():
            activate_version(version)
            classifiers.append(f"{language} {version.recipe}")
        evaluate_language(language, aligner, default_results, refitted_results)
    yield f"\nProjection onto French and Spanish. Aligner: {aligner}. Classifiers: {', '.join(classifiers) or 'none'}"
    yield f"{'':58} default  refitted"
    refitted_metrics = compute_metrics(refitted_results)
    for label, value in compute_metrics(default_results).items():
        yield f"  {label:56} {value:7.1f}  {refitted_metrics[label]:8.1f}"
