"""The first stage of the `light` and `encoder` recipes: a UPOS tagger trained without target-language gold.

It interpolates the emission scores of up to three CRFs:

1. The transfer CRF, trained on the related languages and applied to transposed text.
2. The self-trained CRF, trained on the first one's confident tags of unlabelled text, in the original spelling.
3. For the `encoder` recipe, a CRF like the first, with transformer vectors in place of context embeddings.

This stage takes most of the time of a first training, and does not depend on the reviewers' work, so retraining
reuses it.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from corpora.core.languages import get_primary_subtag
from corpora.core.tagsets import UPOS
from corpora.i18n import gettext as _
from models.common.arrays import BoolArray, FloatArray
from models.common.crf import Crf, CrfInput, DenseFeatures, TrainingConfig, TrainingSet, compute_marginals, fit_crf
from models.pos.context_embeddings import ContextEmbeddings, fit_context_embeddings
from models.pos.data import (
    Example,
    RuntimeContext,
    Tagset,
    TransferResources,
    Words,
    sample_by_hash,
    sample_unlabelled,
)
from models.pos.dialect_classifier import DialectClassifier, fit_dialect_classifier
from models.pos.encoder_features import EncoderConfig, ScalerParameters, create_empty_scaler, encode_batch, fit_scaler
from models.pos.features import SentenceBatch
from models.pos.induction.candidates import Candidates, select_pairs
from models.pos.induction.decipherment import induce_candidates
from models.pos.induction.related_hmm import RelatedHmm, fit_related_hmm
from models.pos.transposition import ALTERNATIVE_SEPARATOR, WordList, copy_capitalization, lowercase_form

# Limits on the training tokens: of each related language, and of the unlabelled text.
MAX_RELATED_TOKEN_COUNT = 120_000
MAX_UNLABELLED_TOKEN_COUNT = 400_000
# The encoders are slow, so they get fewer: of all the related languages together, and for fitting the scaler.
MAX_ENCODED_TOKEN_COUNT = 48_000
SCALER_TOKEN_COUNT = 3_000
# Each related language gets this fraction of the encoded tokens of the language before it.
ENCODED_SHARE_DECAY = 0.5

TRANSFER_CONFIG = TrainingConfig(
    epoch_count=4, sparse_learning_rate=0.1, dense_learning_rate=0.05, hidden_size=64, hidden_learning_rate=0.05
)
SELF_TRAINING_CONFIG = TrainingConfig(epoch_count=2, sparse_learning_rate=0.15, dense_learning_rate=0.05)
# The high sparse dropout makes the CRF rely on the vectors, which transfer better than spellings do.
ENCODER_CONFIG = TrainingConfig(
    epoch_count=4,
    sparse_learning_rate=0.1,
    dense_learning_rate=0.01,
    sparse_dropout=0.8,
    dense_dropout=0.5,
    hidden_size=128,
)
# The relative durations of fitting the scaler, the transfer CRF, the self-trained CRF and the encoder CRF.
LIGHT_PHASE_WEIGHTS = (0, 2, 1, 0)
ENCODER_PHASE_WEIGHTS = (1, 2, 1, 16)
# The time to fit the encoder CRF, relative to the time to encode its training data.
ENCODER_FIT_TIME_RATIO = 0.07
# Self-training treats a token as untagged unless its best tag has at least this probability.
MIN_SELF_TRAINING_PROBABILITY = 0.75
# A word list with this many pairs gains nothing from induced ones. Each built-in list has more.
COMPLETE_WORD_LIST_SIZE = 800
# The probability that a related language's `a` or `ha` is replaced by `a|ha` in the training data.
AMBIGUITY_AUGMENTATION_RATE = 0.4

# The next four are applied at prediction time and are not saved: changing one changes saved models' predictions.
# The interpolation weight of the self-trained CRF, by the training data that contains the word type.
SELF_TRAINING_WEIGHTS = {"related_language": 0.1, "unlabelled_text": 0.8, "unknown": 0.3}
# The least of those weights if the word list is induced, since an induced equivalent may be the wrong word.
MIN_INDUCED_SELF_TRAINING_WEIGHT = 0.5
# Those weights are scaled by token_count / (token_count + HALF_WEIGHT_TOKEN_COUNT), for the unlabelled text.
HALF_WEIGHT_TOKEN_COUNT = 10_000
# The interpolation weight of the encoder CRF.
ENCODER_WEIGHT = 0.67

UPOS_TAGSET = {tag: tag for tag in UPOS}


class BatchFeatures(NamedTuple):
    """A batch with its dense features. `encoder_features` has no columns if no encoder is used."""

    batch: SentenceBatch
    context_features: DenseFeatures
    encoder_features: DenseFeatures


class TransferModel(Struct, dict=True):
    """The CRFs of the first stage, and the feature extractors of both. Saved models use the encoded field names."""

    # The arguments of `WordList`.
    word_pairs: dict[str, str] = field(name="pairs")
    related_words: list[str] = field(name="kept")
    context_embeddings: ContextEmbeddings = field(name="contexts")
    # Predicts which related language a sentence is most similar to.
    language_classifier: DialectClassifier = field(name="sources")
    # Empty for the `light` recipe.
    encoders: tuple[EncoderConfig, ...] = field(name="readers")
    scaler: ScalerParameters = field(name="scale")
    # Each is None if there was no data for it. Without the first, there are neither of the others.
    transfer_crf: Crf | None = field(name="transfer", default=None)
    self_trained_crf: Crf | None = field(name="self_trained", default=None)
    encoder_crf: Crf | None = field(name="encoded", default=None)
    unlabelled_token_count: int = field(name="raw_words", default=0)
    # See `models.pos.induction`. The pairs are selected from the candidates, for forms that `word_pairs` lacks.
    candidates: Candidates = {}
    induced_pairs: dict[str, str] = {}
    # None if induction is not used. `models.pos.adaptation` applies it to new text.
    related_hmm: RelatedHmm | None = None

    @cached_property
    def word_list(self) -> WordList:
        return WordList(self.word_pairs, self.related_words, self.induced_pairs)

    def copy_without_encoders(self) -> TransferModel:
        return replace(self, encoders=(), scaler=create_empty_scaler(), encoder_crf=None)

    def extract_features(self, sentences: Sequence[Words], context: RuntimeContext) -> BatchFeatures:
        """Return the features of target-language `sentences`. This runs the encoders, if there are any."""
        batch = SentenceBatch(sentences, self.word_list)
        encoder_vectors = self.scaler.standardize_vectors(encode_batch(self.encoders, batch, context))
        return self.add_dense_features(batch, encoder_vectors)

    def add_dense_features(self, batch: SentenceBatch, encoder_vectors: FloatArray | None = None) -> BatchFeatures:
        """Return `batch` with its context embeddings and the standardized `encoder_vectors` (token_count, width)."""
        if encoder_vectors is None:
            encoder_vectors = np.zeros((len(batch.tokens), 0), np.float32)
        context_features = self.context_embeddings.extract_features(batch, use_transposition=bool(self.candidates))
        return BatchFeatures(batch, context_features, DenseFeatures.from_token_vectors(encoder_vectors))

    def build_transposed_input(self, features: BatchFeatures, *, use_encoders: bool = False) -> CrfInput:
        """Return the input of the transfer CRF or, with `use_encoders`, of the encoder CRF."""
        spelling = features.batch.transposed
        sparse_features = spelling.all_features + self.language_classifier.extract_features(spelling)
        dense_features = features.encoder_features if use_encoders else features.context_features
        return CrfInput(spelling.tokens, sparse_features, [dense_features])

    def predict_proba(self, features: BatchFeatures) -> FloatArray:
        """Return (token_count, len(UPOS)) probabilities in float32. With no related language, they are uniform."""
        batch = features.batch
        if not self.transfer_crf:
            return np.full((len(batch.tokens), len(UPOS)), 1 / len(UPOS), np.float32)
        scores = self.transfer_crf.compute_emission_scores(self.build_transposed_input(features))
        transitions = self.transfer_crf.transitions
        if self.self_trained_crf:
            weights = self._compute_self_training_weights(batch, self.transfer_crf, self.self_trained_crf)
            self_trained_scores = self.self_trained_crf.compute_emission_scores(_build_untransposed_input(features))
            scores += weights * (self_trained_scores - scores)
        if self.encoder_crf:
            encoder_input = self.build_transposed_input(features, use_encoders=True)
            scores += ENCODER_WEIGHT * (self.encoder_crf.compute_emission_scores(encoder_input) - scores)
            transitions = transitions + ENCODER_WEIGHT * (self.encoder_crf.transitions - transitions)
        return compute_marginals(batch.tokens, scores, transitions)

    def _compute_self_training_weights(
        self, batch: SentenceBatch, transfer_crf: Crf, self_trained_crf: Crf
    ) -> FloatArray:
        """Return (token_count, 1): the interpolation weight of `self_trained_crf` for each token."""
        is_in_related_language = batch.transposed.is_in_vocabulary(transfer_crf.vocabulary)
        is_in_unlabelled_text = batch.original.is_in_vocabulary(self_trained_crf.vocabulary)
        type_weights = np.select(
            [is_in_related_language, is_in_unlabelled_text],
            [SELF_TRAINING_WEIGHTS["related_language"], SELF_TRAINING_WEIGHTS["unlabelled_text"]],
            SELF_TRAINING_WEIGHTS["unknown"],
        )
        if self.candidates:
            type_weights = np.maximum(type_weights, MIN_INDUCED_SELF_TRAINING_WEIGHT)
        token_count = self.unlabelled_token_count
        type_weights = type_weights * token_count / (token_count + HALF_WEIGHT_TOKEN_COUNT)
        return type_weights.astype(np.float32)[batch.tokens.type_ids]


def _build_untransposed_input(features: BatchFeatures) -> CrfInput:
    """Return the self-trained CRF's input. It has no transposed forms, so its errors differ from the transfer CRF's."""
    return CrfInput(features.batch.tokens, features.batch.original.all_features, [features.context_features])


def build_allowed_tags(examples: Sequence[Example], tagset: Tagset) -> BoolArray:
    """Return the (token_count, len(tagset)) mask of a `TrainingSet`.

    A token may have its gold tag if `tagset` has it, else the tags whose UPOS is that gold tag, else any tag.
    """
    tags = np.array(list(tagset))
    upos_tags = np.array(list(tagset.values()))
    labels, label_ids = np.unique([tag for example in examples for tag in example.tags], return_inverse=True)
    masks = np.zeros((len(labels), len(tagset)), bool)
    for label_id, label in enumerate(labels):
        if label in tagset:
            masks[label_id] = tags == label
        elif label:
            masks[label_id] = upos_tags == label
    masks[~masks.any(axis=1)] = True
    return masks[label_ids]


def fit_transfer_model(
    resources: TransferResources,
    encoders: tuple[EncoderConfig, ...],
    context: RuntimeContext,
    induce_pairs: bool = True,
) -> TransferModel:
    """Train the feature extractors, then each of the three CRFs for which there is data.

    With `induce_pairs`, a short or empty word list is first extended from the unlabelled text.
    """
    related_examples = {
        language: sample_by_hash(examples, MAX_RELATED_TOKEN_COUNT)
        for language, examples in resources.related_examples.items()
        if examples
    }
    related_words = []
    if resources.word_pairs:
        related_words = _collect_related_words(related_examples, resources.language)
    unlabelled_sentences = sample_unlabelled(resources.unlabelled_sentences, MAX_UNLABELLED_TOKEN_COUNT)
    related_hmm = None
    candidates: Candidates = {}
    if induce_pairs and related_examples and len(resources.word_pairs) < COMPLETE_WORD_LIST_SIZE:
        related_hmm = fit_related_hmm([example for examples in related_examples.values() for example in examples])
        candidates = induce_candidates(related_hmm, unlabelled_sentences, WordList(resources.word_pairs, related_words))
    induced_pairs = select_pairs(candidates, {})
    word_list = WordList(resources.word_pairs, related_words, induced_pairs)
    related_batches = [
        _build_related_batch(language, examples, resources.language, word_list, augment=True)
        for language, examples in related_examples.items()
    ]
    unlabelled_batch = SentenceBatch(unlabelled_sentences, word_list)

    phase_weights = ENCODER_PHASE_WEIGHTS if encoders else LIGHT_PHASE_WEIGHTS
    scaler_context, transfer_context, self_training_context, encoder_context = context.split_phases(phase_weights)
    scaler = create_empty_scaler()
    if encoders:
        # With no text in the target language, the first related language gives the best estimate of its mean.
        sentences = unlabelled_sentences or related_batches[0].tokens.sentences
        scaler_batch = SentenceBatch(sample_unlabelled(sentences, SCALER_TOKEN_COUNT), word_list)
        scaler = fit_scaler(encode_batch(encoders, scaler_batch, scaler_context))
    language_labels = [[language] * len(examples) for language, examples in related_examples.items()]
    model = TransferModel(
        word_pairs=dict(resources.word_pairs),
        related_words=related_words,
        context_embeddings=fit_context_embeddings([unlabelled_batch, *related_batches]),
        language_classifier=fit_dialect_classifier([batch.transposed for batch in related_batches], language_labels),
        encoders=encoders,
        scaler=scaler,
        candidates=candidates,
        induced_pairs=induced_pairs,
        related_hmm=related_hmm,
    )
    if not related_examples:
        return model

    training_sets = []
    for batch, examples in zip(related_batches, related_examples.values(), strict=True):
        inputs = model.build_transposed_input(model.add_dense_features(batch))
        training_sets.append(TrainingSet(inputs, build_allowed_tags(examples, UPOS_TAGSET)))
    on_progress = transfer_context.make_progress_callback(_("Learning from close languages"))
    model.transfer_crf = fit_crf(training_sets, TRANSFER_CONFIG, on_progress)
    if len(unlabelled_batch.tokens):
        model.self_trained_crf = fit_self_trained_crf(model, unlabelled_batch, self_training_context)
        model.unlabelled_token_count = len(unlabelled_batch.tokens)
    if encoders:
        model.encoder_crf = _fit_encoder_crf(model, related_examples, resources.language, encoder_context)
    return model


def _is_same_language(first: str, second: str) -> bool:
    """Whether two language codes name varieties of one language, as those of Swiss German and Alsatian do."""
    return get_primary_subtag(first) == get_primary_subtag(second)


def _collect_related_words(related_examples: Mapping[str, list[Example]], target_language: str) -> list[str]:
    """Return the sorted vocabulary of the first related language that is not a variety of `target_language`."""
    for language, examples in related_examples.items():
        if not _is_same_language(language, target_language):
            # Words that have a capital or occur only once are mostly names and foreign words.
            counts = Counter(lowercase_form(form) for example in examples for form in example.forms if form.islower())
            return sorted(word for word, count in counts.items() if count > 1)
    return []


def _build_related_batch(
    language: str, examples: list[Example], target_language: str, word_list: WordList, *, augment: bool
) -> SentenceBatch:
    """Return a batch of `examples`, which are in `language`.

    A variety of `target_language` is transposed like it. Any other language is not, and with `augment` gets the
    ambiguous words of `word_list`.
    """
    sentences = [example.forms for example in examples]
    if _is_same_language(language, target_language):
        return SentenceBatch(sentences, word_list)
    if augment:
        sentences = _augment_with_ambiguous_words(sentences, word_list)
    return SentenceBatch(sentences, WordList({}))


def _augment_with_ambiguous_words(sentences: list[Words], word_list: WordList) -> list[Words]:
    """Replace random occurrences of `a` and `ha` by `a|ha`, and likewise for each entry that has alternatives.

    The CRF thus learns to tag such a transposed word from its context.
    """
    entries = {lowercase_form(entry) for entry in word_list.pairs.values() if ALTERNATIVE_SEPARATOR in entry}
    entries_by_alternative = defaultdict(list)
    for entry in sorted(entries):
        for alternative in entry.split(ALTERNATIVE_SEPARATOR):
            entries_by_alternative[alternative].append(entry)
    rng = random.Random(0)

    def augment_form(form: str) -> str:
        candidates = entries_by_alternative.get(form.lower())
        if candidates and rng.random() < AMBIGUITY_AUGMENTATION_RATE:
            return copy_capitalization(form, rng.choice(candidates))
        return form

    return [[augment_form(form) for form in sentence] for sentence in sentences]


def fit_self_trained_crf(model: TransferModel, unlabelled_batch: SentenceBatch, context: RuntimeContext) -> Crf:
    features = model.add_dense_features(unlabelled_batch)
    allowed_tags = model.predict_proba(features) >= MIN_SELF_TRAINING_PROBABILITY
    allowed_tags[~allowed_tags.any(axis=1)] = True
    training_set = TrainingSet(_build_untransposed_input(features), allowed_tags)
    return fit_crf([training_set], SELF_TRAINING_CONFIG, context.make_progress_callback(_("Learning from raw text")))


def _fit_encoder_crf(
    model: TransferModel, related_examples: Mapping[str, list[Example]], target_language: str, context: RuntimeContext
) -> Crf:
    # The related languages are in descending order of usefulness.
    weights = ENCODED_SHARE_DECAY ** np.arange(len(related_examples))
    shares = (weights / weights.sum()).tolist()
    *encoding_contexts, fit_context = context.split_phases([*shares, ENCODER_FIT_TIME_RATIO])
    training_sets = []
    for language, share, encoding_context in zip(related_examples, shares, encoding_contexts, strict=True):
        examples = sample_by_hash(related_examples[language], round(share * MAX_ENCODED_TOKEN_COUNT))
        # The encoders read the real words. Only the sparse features get the ambiguous ones.
        original_batch = _build_related_batch(language, examples, target_language, model.word_list, augment=False)
        augmented_batch = _build_related_batch(language, examples, target_language, model.word_list, augment=True)
        vectors = encode_batch(model.encoders, original_batch, encoding_context)
        features = model.add_dense_features(augmented_batch, fit_scaler(vectors).standardize_vectors(vectors))
        inputs = model.build_transposed_input(features, use_encoders=True)
        training_sets.append(TrainingSet(inputs, build_allowed_tags(examples, UPOS_TAGSET)))
    return fit_crf(training_sets, ENCODER_CONFIG, fit_context.make_progress_callback(_("Learning from the encoder")))
