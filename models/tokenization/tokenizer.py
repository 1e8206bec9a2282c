"""A trained tokenizer model, and the `Tokenizer` that applies it."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from corpora.core.token_patterns import SpacedForm
from corpora.core.tokenizer_rules import RuleChanges, TokenizerRules, get_entry_form
from corpora.core.tokenizers import Tokenizer
from models.tokenization.contractions import ContractionModel, fit_contraction_model
from models.tokenization.data import TrainingSentence
from models.tokenization.rule_learning import learn_rule_changes
from models.tokenization.sentence_starts import SentenceModel, fit_sentence_model


class TokenizerModel(Struct):
    """What one training learns. The field names are stored in archives."""

    rule_changes: RuleChanges
    contractions: ContractionModel
    sentences: SentenceModel


def fit_tokenizer_model(examples: Sequence[TrainingSentence], rules: TokenizerRules) -> TokenizerModel:
    """Learn what `rules`, the built-in ones, get wrong in `examples`."""
    sentences = [[token for token in example.iter_written_tokens() if token.form] for example in examples]
    pairs = [(example, tokens) for example, tokens in zip(examples, sentences, strict=True) if tokens]
    splitting_sentences = [tokens for example, tokens in pairs if not example.keeps_contractions]
    whole_sentences = [
        [(token.form, token.space_after) for token in tokens]
        for example, tokens in pairs
        if example.has_reviewed_boundaries
    ]
    return TokenizerModel(
        rule_changes=learn_rule_changes(sentences, rules),
        contractions=fit_contraction_model(splitting_sentences, set(map(get_entry_form, rules.contractions))),
        sentences=fit_sentence_model(whole_sentences, "".join(rules.terminators)),
    )


class TrainedTokenizer(Tokenizer):
    """Applies the built-in `rules`, overridden by `model`, which the experts' `edits` override in turn."""

    def __init__(
        self, rules: TokenizerRules, model: TokenizerModel, edits: RuleChanges, *, keeps_contractions: bool = False
    ) -> None:
        super().__init__(edits.apply_to(model.rule_changes.apply_to(rules)), keeps_contractions=keeps_contractions)
        self.model = model
        self._edited_forms = edits.list_changed_forms()
        learned_expansions = model.contractions.expansions
        self.expansions |= {form: words for form, words in learned_expansions.items() if form not in self._edited_forms}

    def find_sentence_starts(self, spaced_forms: Sequence[SpacedForm]) -> Iterable[int]:
        return self.model.sentences.find_sentence_starts(spaced_forms, super().find_sentence_starts(spaced_forms))

    def is_contraction(self, forms: Sequence[str], index: int) -> bool:
        return forms[index] in self._edited_forms or self.model.contractions.is_contraction(forms, index)
