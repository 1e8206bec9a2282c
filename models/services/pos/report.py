"""Measuring the tagger on one corpus: confusion matrix, learning curves and leave-one-out accuracy.

These are the experiments of the paper that docs/taggers.md cites. The models that are trained for them are not saved.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.models import Corpus
from corpora.progress import Progress, ignore_progress, split_progress
from models.common.metrics import Score
from models.models import ModelVersion, TaggerMetrics, TaggerReport
from models.pos import TaggerConfig, cross_validation
from models.pos.data import Example, TransferResources, build_tagset, build_target_example
from models.pos.tagger import Trainer
from models.pos.training import build_trainer
from models.services import versions
from models.services.pos.component import TAGGER
from models.services.pos.dataset import PosDataset, get_corpus_tagset, read_gold_sentences
from models.services.pos.inference import create_runtime_context
from models.services.suggestions import predict_on_gold
from models.services.training_filter import TrainingFilter

# The experiments use a sample of about this many gold tokens.
MAX_TOKEN_COUNT = 20_000
# Leave-one-out holds out each of this many longest documents.
MAX_HELD_OUT_DOCUMENTS = 12
# The training set sizes of the learning curve, in tokens. Each point is the mean of `REPETITION_COUNT` random samples.
CURVE_SIZES = (30, 100, 300, 1000, 3000, 10_000)
REPETITION_COUNT = 3
# A point of the curve trains on at most this fraction of the gold, so that some is left to test on.
MAX_TRAINING_FRACTION = 0.8
# The relative durations of tagging the gold, and of the experiments.
PHASE_WEIGHTS = (1, 4)
# The recipes that the active one is compared with.
COMPARED_RECIPES = ("naive-bayes", "maxent")


def create_tagger_report(corpus: Corpus, progress: Progress = ignore_progress) -> TaggerReport:
    """Measure the active tagger on `corpus`, and replace its report. This also refreshes its tag suggestions."""
    version = TAGGER.require_active_version(corpus.language, corpus.sample)
    metrics = TaggerMetrics(version.pk, version.recipe)
    suggestion_progress, experiment_progress = split_progress(progress, PHASE_WEIGHTS)
    predict_on_gold(TAGGER, corpus, suggestion_progress)
    _add_confusion_counts(corpus, metrics)
    if not metrics.confusion:
        raise UserError(_("%(name)s has no gold tags to measure against yet.") % {"name": corpus.name})
    _add_experiment_results(corpus, version, metrics, experiment_progress)
    versions.check_still_active(version)
    report, _is_new = TaggerReport.objects.update_or_create(corpus=corpus, defaults={"metrics": metrics})
    return report


def _add_confusion_counts(corpus: Corpus, metrics: TaggerMetrics) -> None:
    """Set the confusion matrix and the scores by document and dialect in `metrics`.

    They are counted from the stored suggestions, so that each count equals what the concordance then finds.
    """
    # By document id, the token count of each (gold tag, predicted tag).
    counts_by_document: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
    for row, view in corpus.sentences.included().with_some_gold().gold_in(["tag"]).iter_views(SYSTEM_VIEWER):
        for token in view.tokens:
            gold_tag = view.get_gold(token, "tag")
            suggestion = view.annotations.get_model_suggestion(token, "tag")
            if gold_tag and suggestion:
                counts_by_document[row.document_id][gold_tag, suggestion.value] += 1

    total_counts: Counter[tuple[str, str]] = Counter()
    for document in corpus.documents.filter(pk__in=counts_by_document).order_by("pk"):
        counts = counts_by_document[document.pk]
        total_counts.update(counts)
        correct_count = sum(count for (gold, predicted), count in counts.items() if gold == predicted)
        score = Score(correct_count, counts.total())
        metrics.document_scores.append((document.pk, document.name, score))
        if dialect := document.metadata.get("dialect"):
            metrics.dialect_scores[dialect] = metrics.dialect_scores.get(dialect, Score()) + score
    for (gold, predicted), count in sorted(total_counts.items()):
        metrics.confusion.setdefault(gold, {})[predicted] = count


def _add_experiment_results(corpus: Corpus, version: ModelVersion, metrics: TaggerMetrics, progress: Progress) -> None:
    """Set the learning curves and the leave-one-out results of each recipe in `metrics`."""
    examples_by_document = read_examples_by_document(corpus)
    examples = [example for document_examples in examples_by_document.values() for example in document_examples]
    max_size = MAX_TRAINING_FRACTION * cross_validation.count_tagged_tokens(examples)
    sizes = [size for size in CURVE_SIZES if size <= max_size and len(examples) > 1]
    trainers = _build_trainers(corpus, version, examples)
    for index, (recipe, trainer) in enumerate(trainers.items()):
        context = create_runtime_context(_fix_progress(progress, index, len(trainers)))
        metrics.learning_curves[recipe] = [
            (size, cross_validation.estimate_accuracy_at_size(trainer, examples, size, REPETITION_COUNT, context))
            for size in sizes
        ]
        results = cross_validation.evaluate_leave_one_out(
            trainer, examples_by_document, context, MAX_HELD_OUT_DOCUMENTS
        )
        metrics.leave_one_out[recipe] = [(name, unknown_percent, score) for name, unknown_percent, score in results]


def _fix_progress(progress: Progress, recipe_index: int, recipe_count: int) -> Progress:
    """Return a callback that reports the position among the recipes, whatever step a learner reports."""
    return lambda done, total, step: progress(recipe_index, recipe_count, _("Drawing the curves"))


def read_examples_by_document(corpus: Corpus) -> Mapping[str, list[Example]]:
    """Return the finished sentences of `corpus` that may be trained on (rule 9), by document name."""
    document_names = dict(corpus.documents.values_list("pk", "name"))
    training_filter = TrainingFilter(corpus.language, corpus.sample)
    rows = training_filter.exclude_test_split(corpus.sentences.included().with_some_gold().gold_in(["tag"]))
    examples_by_document = defaultdict(list)
    for row, sentence in read_gold_sentences(rows, MAX_TOKEN_COUNT):
        tag_column = row.get_annotations().tag_column
        tags = [token.get_value("tag", tag_column) for token in sentence.tokens]
        if any(tags) and training_filter.allows_row(row):
            examples_by_document[document_names[row.document_id]].append(build_target_example(sentence, tags=tags))
    return examples_by_document


def _build_trainers(corpus: Corpus, version: ModelVersion, examples: Sequence[Example]) -> dict[str, Trainer]:
    """Return trainers by recipe: `COMPARED_RECIPES` with no other resources, and `version` with its transfer model."""
    if corpus.tag_column == "xpos":
        tagset = get_corpus_tagset(corpus, [tag for example in examples for tag in example.tags])
    else:
        tagset = build_tagset(examples)
    context = create_runtime_context()
    no_resources = TransferResources(corpus.language)
    trainers = {
        recipe: build_trainer(TaggerConfig(recipe), no_resources, None, tagset, context) for recipe in COMPARED_RECIPES
    }
    tagger = TAGGER.load_model(version)
    if tagger.transfer_model:
        resources = PosDataset.from_version(version).lexical_resources
        trainers[version.recipe] = build_trainer(tagger.config, resources, tagger.transfer_model, tagset, context)
    return trainers
