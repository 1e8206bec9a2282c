"""The second stage of the `light` and `encoder` recipes: a CRF trained on the target language's gold.

The transfer model's probabilities are both its prior and a part of its features (stacking), so it has only to learn the
corrections. With no gold it predicts what the transfer model does, and each validated word moves it further from that.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import Struct, field, structs

from corpora.core.tagsets import UPOS
from corpora.i18n import gettext as _
from models.common.arrays import FloatArray
from models.common.crf import Crf, CrfInput, DenseFeatures, TrainingConfig, TrainingSet, fit_crf
from models.common.feature_hashing import SparseFeatures, TokenIndex, add_namespace, hash_strings
from models.lemmatization.dictionary import has_dictionary
from models.pos import feature_namespaces as namespaces
from models.pos.data import Example, RuntimeContext, TagLexicon, Tagset, Words, sample_by_hash
from models.pos.dialect_classifier import DialectClassifier, fit_dialect_classifier
from models.pos.dictionary_features import extract_dictionary_features
from models.pos.induction.candidates import ValidatedTags, find_validated_tags, select_pairs
from models.pos.transfer_model import BatchFeatures, TransferModel, build_allowed_tags

LIGHT_CONFIG = TrainingConfig(epoch_count=10, sparse_learning_rate=0.09, dense_learning_rate=0.02)
# The high sparse dropout makes the CRF rely on the vectors, which generalize to new spellings.
ENCODER_CONFIG = TrainingConfig(
    epoch_count=10, sparse_learning_rate=0.1, dense_learning_rate=0.008, sparse_dropout=0.7, dense_dropout=0.3
)
# Limits on the gold tokens, for each recipe.
MAX_LIGHT_TOKEN_COUNT = 300_000
MAX_ENCODER_TOKEN_COUNT = 100_000
# With much gold, the epochs are reduced so that they total about this many tokens, but not below `MIN_EPOCH_COUNT`.
TOTAL_TOKEN_BUDGET = 600_000
MIN_EPOCH_COUNT = 3
# With little gold, the batch size is reduced so that an epoch has about this many steps.
MIN_STEPS_PER_EPOCH = 8

# The factor on the transfer model's log probabilities.
DEFAULT_PRIOR_WEIGHT = 0.8
# Up to this many gold tokens are too few to override the transfer model safely, so the factor is 1.
SMALL_DATASET_TOKEN_COUNT = 3000

# With more validated forms than this, the CRF corrects the induced word list better than revising the list does.
MAX_REVISED_FORM_COUNT = 700

# The next three are applied at prediction time and are not saved: changing one changes saved models' predictions.
# Added to the transfer model's probabilities, so that no tag is impossible.
PROBABILITY_FLOOR = 1e-5
# Subtracted from a tag's score if the lexicon has the word, but not with that tag.
LEXICON_PENALTY = 2.0
# The factor on the transfer model's probabilities as dense features.
STACKED_FEATURE_SCALE = 2


class TargetModel(Struct, tag="Student"):
    """A tagger for one tagset. Saved models use the tag and the encoded field names."""

    transfer_model: TransferModel = field(name="teacher")
    # See `Tagset` and `TagLexicon`.
    tagset: dict[str, str] = field(name="tagset")
    lexicon: dict[str, list[str]] = field(name="lexicon")
    dialect_classifier: DialectClassifier = field(name="dialects")
    prior_weight: float = field(name="trust", default=DEFAULT_PRIOR_WEIGHT)
    # None if there was no gold.
    crf: Crf | None = None
    # Empty unless the transfer model has an induced word list.
    validated_tags: ValidatedTags = {}
    # The language whose dictionary gives features, or "" for none.
    dictionary_language: str = ""

    @property
    def depends_on_induction(self) -> bool:
        """Whether there is an induced word list, and so little gold that revising that list improves the tags."""
        return self.transfer_model.related_hmm is not None and len(self.validated_tags) <= MAX_REVISED_FORM_COUNT

    @property
    def tags(self) -> list[str]:
        return list(self.tagset)

    def predict_proba(self, sentences: Sequence[Words], context: RuntimeContext) -> FloatArray:
        """Return the probability of each of `tags`, as (token_count, tag_count) in float32."""
        inputs = self.build_input(self.transfer_model.extract_features(sentences, context))
        if self.crf:
            return self.crf.predict_proba(inputs)
        potentials = np.exp(np.asarray(inputs.prior))
        return potentials / potentials.sum(axis=1, keepdims=True)

    def build_input(self, features: BatchFeatures) -> CrfInput:
        """Run the transfer model on `features`, and return the CRF's features and prior."""
        batch = features.batch
        upos_probabilities = self.transfer_model.predict_proba(features)
        prior = self._compute_prior(upos_probabilities)
        sparse_features = [
            *batch.original.all_features,
            batch.transposed.word_features,
            *self.dialect_classifier.extract_features(batch.original),
        ]
        if self.lexicon:
            tags_by_type = [self.lexicon.get(word, []) for word in batch.lowercase_types]
            hashes = add_namespace(namespaces.LEXICON_TAGS, hash_strings([" ".join(tags) for tags in tags_by_type]))
            sparse_features.append(SparseFeatures(hashes, batch.tokens.type_ids))
            is_unlisted = [[bool(tags) and upos not in tags for upos in self.tagset.values()] for tags in tags_by_type]
            prior -= LEXICON_PENALTY * np.array(is_unlisted, np.float32)[batch.tokens.type_ids]
        if self.dictionary_language:
            type_ids = batch.tokens.type_ids
            sparse_features.append(
                extract_dictionary_features(batch.lowercase_types, type_ids, self.dictionary_language)
            )
        stacked_features = _build_stacked_features(batch.tokens, upos_probabilities)
        dense_features = [features.context_features, stacked_features, features.encoder_features]
        return CrfInput(batch.tokens, sparse_features, dense_features, prior)

    def _compute_prior(self, upos_probabilities: FloatArray) -> FloatArray:
        """Return (token_count, tag_count): for each tag, the weighted log probability of its UPOS."""
        # A tag that has no UPOS takes an extra last column, which has the uniform probability.
        padded = np.pad(upos_probabilities, [(0, 0), (0, 1)], constant_values=1 / len(UPOS))
        columns = [UPOS.index(upos) if upos in UPOS else -1 for upos in self.tagset.values()]
        return self.prior_weight * np.log(padded + PROBABILITY_FLOOR)[:, columns]


def _build_stacked_features(tokens: TokenIndex, upos_probabilities: FloatArray) -> DenseFeatures:
    """Give each token the `upos_probabilities` of the previous token, itself and the next token."""
    # Row 0 is zero, for positions outside the sentence. Token i has row i + 1.
    vectors = np.pad(STACKED_FEATURE_SCALE * upos_probabilities, [(1, 0), (0, 0)])
    rows = np.arange(1, len(tokens) + 1)
    return DenseFeatures(vectors, np.column_stack([tokens.shift_values(rows, offset) for offset in (-1, 0, 1)]))


def _revise_induced_pairs(transfer_model: TransferModel, validated_tags: ValidatedTags) -> TransferModel:
    """Return a copy of `transfer_model` whose induced pairs agree with `validated_tags`, if those are few."""
    # The encoders read through the word list, so every revision would invalidate their cached vectors.
    if transfer_model.encoders or len(validated_tags) > MAX_REVISED_FORM_COUNT:
        validated_tags = {}
    return structs.replace(transfer_model, induced_pairs=select_pairs(transfer_model.candidates, validated_tags))


def fit_target_model(
    transfer_model: TransferModel,
    examples: Sequence[Example],
    tagset: Tagset,
    lexicon: TagLexicon,
    context: RuntimeContext,
    language: str = "",
) -> TargetModel:
    """Train on the target-language `examples`, which may be partly tagged or empty. `transfer_model` is unchanged."""
    if transfer_model.encoders:
        config = ENCODER_CONFIG
        max_token_count = MAX_ENCODER_TOKEN_COUNT
    else:
        config = LIGHT_CONFIG
        max_token_count = MAX_LIGHT_TOKEN_COUNT
    examples = sample_by_hash([example for example in examples if any(example.tags)], max_token_count)
    validated_tags: ValidatedTags = {}
    if transfer_model.related_hmm:
        tagged_forms = (pair for example in examples for pair in zip(example.forms, example.tags, strict=True))
        validated_tags = find_validated_tags(tagged_forms)
        transfer_model = _revise_induced_pairs(transfer_model, validated_tags)
    if not examples:
        return TargetModel(transfer_model, dict(tagset), dict(lexicon), fit_dialect_classifier([], []))

    features = transfer_model.extract_features([example.forms for example in examples], context)
    token_count = len(features.batch.tokens)
    dialect_classifier = fit_dialect_classifier([features.batch.original], [[example.dialect for example in examples]])
    prior_weight = DEFAULT_PRIOR_WEIGHT if token_count > SMALL_DATASET_TOKEN_COUNT else 1.0
    model = TargetModel(transfer_model, dict(tagset), dict(lexicon), dialect_classifier, prior_weight)
    model.validated_tags = validated_tags
    model.dictionary_language = language if has_dictionary(language) else ""

    config = replace(
        config,
        epoch_count=min(config.epoch_count, max(TOTAL_TOKEN_BUDGET // token_count, MIN_EPOCH_COUNT)),
        batch_size=min(config.batch_size, token_count // MIN_STEPS_PER_EPOCH + 1),
    )
    training_set = TrainingSet(model.build_input(features), build_allowed_tags(examples, tagset))
    model.crf = fit_crf([training_set], config, context.make_progress_callback(_("Learning from gold")))
    return model
