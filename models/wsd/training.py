"""Train a sense classifier."""

from collections.abc import Sequence
from dataclasses import replace

from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from corpora.progress import Progress, ignore_progress, split_progress
from models.common.embedding_cache import EmbeddingCache
from models.lemmatization.dictionary import WordnetIndex
from models.wsd.batching import TrainingData, build_labelled_batches
from models.wsd.classifier import SenseClassifier
from models.wsd.data import DocumentChunk, Lexicons
from models.wsd.ensembles import RECIPE_SCORERS, RECIPE_WEIGHTS
from models.wsd.priors import build_inventory
from models.wsd.scorers.base import SenseScorer
from models.wsd.scorers.encoder import EncoderScorer
from models.wsd.scorers.topic import TopicScorer
from models.wsd.vocabulary import Vocabulary, fit_vocabulary
from models.wsd.widening import TranslationIndex
from models.wsd.wordnet_examples import build_example_chunks

# The CPU time of `prepare_training_data` on SemCor, beside each scorer's `TRAINING_SECONDS`.
PREPARATION_SECONDS = 10


def fit_classifier(
    chunks: Sequence[DocumentChunk],
    lexicons: Lexicons,
    language: str,
    recipe: str,
    *,
    english_chunks: Sequence[DocumentChunk] = (),
    cache: EmbeddingCache | None = None,
    progress: Progress = ignore_progress,
) -> SenseClassifier:
    """Train `recipe` on `chunks`, whose instances have `senses`. `language` is a primary subtag, such as "fr".

    `english_chunks` is English gold for another language, with which `chunks` may be empty.
    """
    scorer_classes = RECIPE_SCORERS[recipe]
    seconds = [PREPARATION_SECONDS, *(scorer_class.TRAINING_SECONDS for scorer_class in scorer_classes)]
    preparation_progress, *phases = split_progress(progress, seconds)
    vocabulary, data = prepare_training_data(chunks, english_chunks, lexicons, language, cache, preparation_progress)
    scorers: list[SenseScorer] = []
    for scorer_class, phase in zip(scorer_classes, phases, strict=True):
        scorer = scorer_class.fit(replace(data, progress=phase))
        scorers.append(scorer)
        if isinstance(scorer, TopicScorer):
            data.topic_vectors = scorer.latent_vectors
    inventory = data.inventory
    # The batches are large, and the translation index would otherwise be built on top of them.
    del data
    translations = None
    if language != "en" and isinstance(scorers[-1], EncoderScorer):
        translations = TranslationIndex.fit(lexicons, scorers[-1])
    document_keys = {chunk.document_key for chunk in chunks}
    return SenseClassifier(recipe, vocabulary, inventory, scorers, RECIPE_WEIGHTS[recipe], translations, document_keys)


def prepare_training_data(
    chunks: Sequence[DocumentChunk],
    english_chunks: Sequence[DocumentChunk],
    lexicons: Lexicons,
    language: str,
    cache: EmbeddingCache | None,
    progress: Progress,
) -> tuple[Vocabulary, TrainingData]:
    """Build the vocabulary, the inventory and the labelled batches. Raise `UserError` if no sense is in WordNet."""
    progress(0, 0, _("Listing each word's senses"))
    _check_senses([*chunks, *english_chunks], lexicons)
    vocabulary = fit_vocabulary(chunks, language)
    wordnet = WordnetIndex((entry.word, entry.value) for entry in lexicons.entries or lexicons.english_entries)
    chunks = [vocabulary.fill_tags_and_lemmas(chunk, wordnet) for chunk in chunks]
    inventory = build_inventory(chunks, lexicons, language, english_chunks)
    batches = build_labelled_batches(chunks, inventory)

    wordnet_batches = []
    if language == "en":
        example_chunks = build_example_chunks(lexicons.synsets)
        filled_chunks = (vocabulary.fill_tags_and_lemmas(chunk, wordnet) for chunk in example_chunks)
        wordnet_batches = build_labelled_batches(filled_chunks, inventory, uniform_priors=True)
    return vocabulary, TrainingData(inventory, lexicons, batches, wordnet_batches, english_chunks, cache, progress)


def _check_senses(chunks: Sequence[DocumentChunk], lexicons: Lexicons) -> None:
    senses = {sense for chunk in chunks for instance in chunk.instances for sense in instance.senses}
    if senses.isdisjoint(synset.id for synset in lexicons.synsets):
        message = _(
            "None of the senses to learn from, such as %(sense)s, is in the installed WordNet. "
            "Import WordNet 3.0, or train on a corpus that uses its synsets."
        )
        raise UserError(message % {"sense": min(senses, default="")})
