"""Fitting a language's sense classifier on its stored corpora, and on English ones."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.exceptions import UserError
from corpora.lexicons.queries import is_wordnet_installed
from corpora.models import Corpus
from corpora.progress import Progress, split_progress
from models.models import ENCODER_RECIPE, TrainingSource
from models.services.components import TrainingRequest, TrainingResult
from models.services.dataset import list_language_corpora, select_training_corpora
from models.services.wsd.component import SENSE_CLASSIFIER, SenseOptions
from models.services.wsd.dataset import SenseDataset, read_examples, read_lexicons
from models.services.wsd.inference import get_sense_cache
from models.services.wsd.scoring import select_test_set
from models.wsd import ENCODER_MODEL
from models.wsd.classifier import SenseClassifier
from models.wsd.data import DocumentChunk
from models.wsd.training import fit_classifier

# The CPU time on SemCor of reading, of fitting and of scoring. Only the ratios matter: they divide the progress bar.
LIGHT_STEP_SECONDS = (15, 30, 3)
ENCODER_STEP_SECONDS = (15, 270, 20)


def train_sense_model(request: TrainingRequest[SenseOptions]) -> TrainingResult[SenseClassifier]:
    """Fit a sense classifier, and measure the baseline and the agreement with unreviewed senses."""
    if not is_wordnet_installed(request.sample):
        raise UserError(_("A sense classifier needs WordNet. Import it, or run: orpail fetch wordnet"))
    recipe = SENSE_CLASSIFIER.resolve_recipe(request.options, request.sample)
    step_seconds = ENCODER_STEP_SECONDS if recipe == ENCODER_RECIPE else LIGHT_STEP_SECONDS
    reading, fitting, scoring = split_progress(request.progress, step_seconds)
    english_corpora, chosen_corpora = _select_english_corpora(request)
    dataset, sources = _read_dataset(request, chosen_corpora, reading)
    english_chunks, english_sources = _read_english_gold(english_corpora, reading)
    _check_examples(request, dataset, english_chunks)

    reading(0, 0, _("Reading WordNet"))
    lexicons = read_lexicons(request.language, request.sample)
    if not dataset.train and not lexicons.entries:
        message = _("%(language)s has no wordnet, which learning from English needs. Import one, such as OMW's.")
        raise UserError(message % {"language": languages.get_language_name(request.language)})
    model = fit_classifier(
        dataset.train,
        lexicons,
        languages.get_primary_subtag(request.language),
        recipe,
        english_chunks=english_chunks,
        cache=get_sense_cache(),
        progress=fitting,
    )

    gold_set = select_test_set(dataset, scoring, is_gold=True)
    unreviewed_set = select_test_set(dataset, scoring, is_gold=False)
    scores = {
        "baseline": gold_set.score_baseline(model),
        "unreviewed test": unreviewed_set.score_classifier(model),
        "unreviewed baseline": unreviewed_set.score_baseline(model),
    }
    metrics = {"encoder": ENCODER_MODEL} if recipe == ENCODER_RECIPE else {}
    if gold_set.has_training_documents:
        metrics["test"] = _(
            "optimistic: too little gold is in held-out documents, so it includes test sentences of others"
        )
    return TrainingResult(model, sources + english_sources, recipe, scores, metrics, scorer=gold_set.score_classifier)


def _learns_from_english(request: TrainingRequest[SenseOptions]) -> bool:
    return request.options.learns_from_english and languages.get_primary_subtag(request.language) != "en"


def _select_english_corpora(request: TrainingRequest[SenseOptions]) -> tuple[list[Corpus], list[Corpus]]:
    """Return the English corpora to learn from, and the chosen corpora that are not among them."""
    if not _learns_from_english(request):
        if request.options.close and not request.options.learns_from_english:
            request.write_notice("--from has no effect: a sense classifier can learn only from `en`.")
        return [], list(request.corpora)
    chosen_corpora = [corpus for corpus in request.corpora if corpus.language == "en"]
    english_corpora = select_training_corpora("en", request.sample, chosen_corpora)
    return english_corpora, [corpus for corpus in request.corpora if corpus not in chosen_corpora]


def _read_dataset(
    request: TrainingRequest[SenseOptions], chosen_corpora: Sequence[Corpus], progress: Progress
) -> tuple[SenseDataset, list[TrainingSource]]:
    """Return the training data of the selected corpora, with the test data of all the language's corpora.

    Every version is thus scored on the same sentences, whichever corpora it was trained on.
    """
    training_corpora = select_training_corpora(request.language, request.sample, chosen_corpora)
    dataset = SenseDataset()
    sources = []
    for corpus in list_language_corpora(request.language, request.sample):
        corpus_dataset = read_examples(corpus, gold_only=request.options.gold_only, progress=progress)
        dataset.extend_test_data(corpus_dataset)
        if corpus in training_corpora:
            dataset.train += corpus_dataset.train
            # Held-out documents count, or promotion would see less data when a corpus reaches its tenth document.
            sources += _count_instances(corpus, corpus_dataset.train + corpus_dataset.held_out)
    return dataset, sources


def _read_english_gold(
    corpora: Sequence[Corpus], progress: Progress
) -> tuple[list[DocumentChunk], list[TrainingSource]]:
    chunks = []
    sources = []
    for corpus in corpora:
        corpus_chunks = read_examples(corpus, gold_only=True, progress=progress).train
        chunks += corpus_chunks
        if count := sum(len(chunk.instances) for chunk in corpus_chunks):
            sources.append(TrainingSource(corpus.name, corpus.language, count, "close", corpus.pk))
    return chunks, sources


def _count_instances(corpus: Corpus, chunks: Sequence[DocumentChunk]) -> list[TrainingSource]:
    """Return the number of gold and of unreviewed instances in `chunks` of `corpus`, omitting a zero."""
    instances = [instance for chunk in chunks for instance in chunk.instances]
    gold_count = sum(instance.is_gold for instance in instances)
    unreviewed_role = "projected" if corpus.source_id else "suggested"
    counts = {"gold": gold_count, unreviewed_role: len(instances) - gold_count}
    return [
        TrainingSource(corpus.name, corpus.language, count, role, corpus.pk) for role, count in counts.items() if count
    ]


def _check_examples(
    request: TrainingRequest[SenseOptions], dataset: SenseDataset, english_chunks: Sequence[DocumentChunk]
) -> None:
    """Raise `UserError` if there is nothing to learn from, in English if that was requested."""
    if _learns_from_english(request):
        if english_chunks:
            return
        raise UserError(_("There are no English gold senses to learn from. Import some, or run: orpail fetch semcor"))
    if dataset.train:
        return
    if dataset.held_out:
        message = _("The only senses in %(language)s are in held-out documents. Validate some in another document.")
    elif request.options.gold_only:
        message = _("%(language)s has no gold senses to learn from. Validate some, or import a corpus with --as gold.")
    else:
        message = _(
            "%(language)s has no senses to learn from. Project a corpus such as SemCor, import one with --as gold, "
            "or learn from English with --from en."
        )
    raise UserError(message % {"language": languages.get_language_name(request.language)})
