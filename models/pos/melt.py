"""The baseline tagger: MElt's features, with naive Bayes or MaxEnt and greedy left-to-right decoding."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct, field
from scipy.sparse import csr_array
from scipy.special import softmax
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.naive_bayes import MultinomialNB

from models.common.arrays import FloatArray, HashArray, IntArray
from models.common.feature_hashing import (
    AffixHasher,
    SparseFeatures,
    TokenIndex,
    add_namespace,
    build_indicator_matrix,
    build_vocabulary,
    find_vocabulary_indices,
    hash_strings,
    sum_feature_weights,
)
from models.pos import feature_namespaces as namespaces
from models.pos.data import PLACEHOLDER_EXAMPLES, Example, RuntimeContext, TagLexicon, Words
from models.pos.transposition import WordList, lowercase_form

MAX_AFFIX_LENGTH = 4
CONTEXT_OFFSETS = (-2, -1, 1, 2)
# Rarer words are left out of the lexicon that is built from the training data, so that the model also learns to tag
# words that the lexicon lacks.
MIN_LEXICON_COUNT = 3
# The additive smoothing of naive Bayes.
NAIVE_BAYES_ALPHA = 0.02
# MaxEnt's regularization strength, and its number of passes, which stops it before it converges.
MAXENT_ALPHA = 1 / 3
MAXENT_MAX_ITERATIONS = 12


class MeltModel(Struct, tag="Melt"):
    """A linear classifier of tokens. Saved models use the tag and the encoded field names.

    A label is a tag's index in `tags` plus 1. Label 0 is for an untagged token, or one before the sentence.
    """

    # The word list that is applied before tagging. It preserves token positions, so the tags fit the original forms.
    word_pairs: dict[str, str] = field(name="pairs")
    tags: list[str] = field(name="tags")
    lexicon: dict[str, list[str]] = field(name="lexicon")
    # (vocabulary_size,): the sorted feature hashes.
    vocabulary: HashArray = field(name="vocabulary")
    # (vocabulary_size, tag_count) in float32.
    weights: FloatArray = field(name="weights")

    def predict_proba(self, sentences: Sequence[Words], context: RuntimeContext) -> FloatArray:
        """Return (token_count, tag_count): each token's probabilities, given the best tags of the two before it."""
        tokens = TokenIndex(WordList(self.word_pairs).transpose_sentences(sentences))
        scores = sum_feature_weights(_extract_token_features(tokens, self.lexicon), self.vocabulary, self.weights)
        label_count = len(self.tags) + 1
        all_histories = _extract_history_features(label_count, np.arange(label_count**2))
        history_scores = sum_feature_weights([all_histories], self.vocabulary, self.weights)

        # All the sentences are decoded together, one position at a time.
        history_ids = np.zeros(len(tokens.sentence_lengths), np.intp)
        for position in range(tokens.sentence_lengths.max()):
            is_active = tokens.sentence_lengths > position
            token_indices = tokens.sentence_starts[is_active] + position
            scores[token_indices] += history_scores[history_ids[is_active]]
            previous_labels = history_ids[is_active] % label_count
            labels = scores[token_indices].argmax(axis=1) + 1
            history_ids[is_active] = previous_labels * label_count + labels
        return softmax(scores, axis=1)


def _extract_history_features(label_count: int, history_ids: IntArray) -> SparseFeatures:
    """Return features for the previous label and the previous two.

    The history id of token t is label[t - 2] * `label_count` + label[t - 1].
    """
    all_ids = np.arange(label_count**2, dtype=np.uint64)[:, None]
    # 1 is added because 0 means "no feature".
    hashes = [
        add_namespace(namespaces.PREVIOUS_TAG, all_ids % np.uint64(label_count) + 1),
        add_namespace(namespaces.PREVIOUS_TAG_PAIR, all_ids + 1),
    ]
    return SparseFeatures(np.hstack(hashes), history_ids)


def _extract_token_features(tokens: TokenIndex, lexicon: TagLexicon) -> list[SparseFeatures]:
    """Return each token's form, affixes, lexicon tags and orthography, and its neighbours' forms and lexicon tags."""
    affixes = AffixHasher(tokens.types)
    form_hashes = hash_strings(tokens.types)
    lexicon_tags = [" ".join(lexicon.get(lowercase_form(form), [])) for form in tokens.types]
    lexicon_hashes = add_namespace(namespaces.LEXICON_TAGS, hash_strings(lexicon_tags))
    word_hashes = [
        form_hashes,
        affixes.hash_prefixes(MAX_AFFIX_LENGTH),
        affixes.hash_suffixes(MAX_AFFIX_LENGTH),
        lexicon_hashes,
        add_namespace(namespaces.ORTHOGRAPHY, hash_strings([_describe_orthography(form) for form in tokens.types])),
        add_namespace(namespaces.BIAS, np.ones_like(form_hashes)),
    ]
    features = [SparseFeatures(np.hstack(word_hashes), tokens.type_ids)]
    context_hashes = np.hstack([form_hashes, lexicon_hashes])
    for offset in CONTEXT_OFFSETS:
        namespace = namespaces.MELT_CONTEXT_TEMPLATE.format(offset=offset)
        features.append(SparseFeatures(add_namespace(namespace, context_hashes), tokens.get_type_ids(offset)))
    return features


def _describe_orthography(form: str) -> str:
    """Return a feature value such as "False True False False". Saved models depend on its exact format."""
    has_digit = any(map(str.isdigit, form))
    has_hyphen = "-" in form
    return f"{has_digit} {has_hyphen} {form[:1].isupper()} {form.isupper()}"


def fit_melt_model(
    recipe: str, examples: Sequence[Example], word_pairs: Mapping[str, str], external_lexicon: TagLexicon
) -> MeltModel:
    """Train the "naive-bayes" or "maxent" `recipe`. `word_pairs` is only stored, not applied to `examples`."""
    if not any(any(example.tags) for example in examples):
        examples = PLACEHOLDER_EXAMPLES
    tokens = TokenIndex([example.forms for example in examples])
    gold_tags = [tag for example in examples for tag in example.tags]
    tags = sorted(set(gold_tags) - {""})
    labels_by_tag = {tag: label for label, tag in enumerate(["", *tags])}
    labels = np.array([labels_by_tag[tag] for tag in gold_tags])
    label_count = len(labels_by_tag)

    lexicon = _build_lexicon(examples) | dict(external_lexicon)
    history_ids = tokens.shift_values(labels, -2) * label_count + tokens.shift_values(labels, -1)
    features = [*_extract_token_features(tokens, lexicon), _extract_history_features(label_count, history_ids)]
    vocabulary = build_vocabulary(features)
    feature_indices = np.hstack([find_vocabulary_indices(vocabulary, hashes)[rows] for hashes, rows in features])

    is_tagged = labels > 0
    indicators = build_indicator_matrix(feature_indices[is_tagged], len(vocabulary))
    weights, intercepts = _fit_linear_classifier(recipe, indicators, labels[is_tagged])
    # Every token has the bias feature, so its weights can hold the intercepts.
    bias_hash = add_namespace(namespaces.BIAS, np.ones(1, np.uint64))
    weights[find_vocabulary_indices(vocabulary, bias_hash)] += intercepts
    return MeltModel(dict(word_pairs), tags, lexicon, vocabulary, weights.astype(np.float32))


def _fit_linear_classifier(recipe: str, indicators: csr_array, labels: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return weights (feature_count, tag_count) and intercepts (tag_count,). `labels` range from 1 to tag_count."""
    tag_count = labels.max()
    # Logistic regression needs at least two classes.
    if recipe == "naive-bayes" or tag_count == 1:
        naive_bayes = MultinomialNB(alpha=NAIVE_BAYES_ALPHA).fit(indicators, labels)
        return naive_bayes.feature_log_prob_.T, naive_bayes.class_log_prior_
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        maxent = LogisticRegression(alpha=MAXENT_ALPHA, solver="saga", max_iter=MAXENT_MAX_ITERATIONS, random_state=0)
        maxent.fit(indicators, labels)
    if tag_count == 2:
        # With two classes, scikit-learn stores only the second one's weights. The first one's are zero.
        return np.pad(maxent.coef_.T, [(0, 0), (1, 0)]), np.pad(maxent.intercept_, (1, 0))
    return maxent.coef_.T, maxent.intercept_


def _build_lexicon(examples: Sequence[Example]) -> dict[str, list[str]]:
    """Map each lower-case form that is tagged at least `MIN_LEXICON_COUNT` times to its sorted tags."""
    tag_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for form, tag in zip(example.forms, example.tags, strict=True):
            if tag:
                tag_counts[lowercase_form(form)][tag] += 1
    return {form: sorted(counts) for form, counts in tag_counts.items() if counts.total() >= MIN_LEXICON_COUNT}
