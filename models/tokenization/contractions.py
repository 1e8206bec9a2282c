"""Learning which forms are contractions, and where: `deu` is `de lo` before a noun, but not before a verb."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence

from msgspec import Struct

from corpora.core.tokenizer_rules import normalize_form
from models.tokenization.classifier import Decision, compute_log_odds, fit_weights
from models.tokenization.data import WrittenToken

# The log odds that a form is a contraction before any context is seen, if a rule lists it. Otherwise they are 0.
LISTED_LOG_ODDS = 1.5
# The longest suffix of an adjacent word that is a feature.
MAX_SUFFIX_LENGTH = 3


class ContractionModel(Struct):
    """Forms are normalized with `normalize_form`. The field names are stored in archives."""

    # The most frequent words of each form that is a multiword somewhere in the gold.
    expansions: dict[str, tuple[str, ...]] = {}
    # The prior log odds of each form that is not always a contraction.
    ambiguous_forms: dict[str, float] = {}
    weights: dict[str, float] = {}

    def is_contraction(self, forms: Sequence[str], index: int) -> bool:
        prior = self.ambiguous_forms.get(forms[index])
        return prior is None or compute_log_odds(self.weights, _extract_features(forms, index), prior) > 0


def _extract_features(forms: Sequence[str], index: int) -> list[str]:
    """Return the features of `forms[index]`. Saved models depend on these strings."""
    second_previous, previous, following = (
        forms[index + offset] if 0 <= index + offset < len(forms) else "" for offset in (-2, -1, 1)
    )
    features = [
        "bias",
        f"-2 {second_previous}",
        f"-1 {previous}",
        f"+1 {following}",
        f"+1 is word {following.isalpha()}",
    ]
    for length in range(1, MAX_SUFFIX_LENGTH + 1):
        features += [f"-1 suffix {previous[-length:]}", f"+1 suffix {following[-length:]}"]
    return [f"{forms[index]} {feature}" for feature in features]


def fit_contraction_model(
    sentences: Sequence[Sequence[WrittenToken]], listed_forms: Container[str]
) -> ContractionModel:
    """Learn from the reviewed tokens of `sentences`. `listed_forms` are the contractions of the rules."""
    expansion_counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    whole_forms = set()
    form_lists = [[normalize_form(token.form) for token in tokens] for tokens in sentences]
    for tokens, forms in zip(sentences, form_lists, strict=True):
        for token, form in zip(tokens, forms, strict=True):
            if token.weight and token.words:
                expansion_counts[form][tuple(word.lower() for word in token.words)] += token.weight
            elif token.weight:
                whole_forms.add(form)
    ambiguous_forms = {
        form: LISTED_LOG_ODDS if form in listed_forms else 0.0
        for form in sorted(whole_forms)
        if form in expansion_counts or form in listed_forms
    }
    decisions = []
    for tokens, forms in zip(sentences, form_lists, strict=True):
        for index, form in enumerate(forms):
            if form in ambiguous_forms:
                decision = Decision(_extract_features(forms, index), ambiguous_forms[form], bool(tokens[index].words))
                decisions += [decision] * tokens[index].weight
    expansions = {form: counts.most_common(1)[0][0] for form, counts in expansion_counts.items()}
    return ContractionModel(expansions, ambiguous_forms, fit_weights(decisions))
