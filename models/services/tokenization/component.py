"""The tokenizer as a `Component`. It assigns no layer: imports, projections and commands call it on raw text."""

import logging
from collections.abc import Sequence

import msgspec
from django.utils.translation import gettext_lazy as _

from corpora.core.document import Sentence
from corpora.core.tokenizer_rules import RuleChanges, load_builtin_rules
from corpora.core.tokenizers import Tokenizer
from corpora.exceptions import UserError
from corpora.progress import Progress
from models.services.components import Component, Scorer, TrainingOptions, TrainingRequest, TrainingResult
from models.services.tokenization.rules import get_rule_edits
lazy from models.common.serialization import ModelData
lazy from models.services.tokenization import training
lazy from models.tokenization.tokenizer import TokenizerModel, TrainedTokenizer

logger = logging.getLogger(__name__)


class TokenizerComponent(Component["TokenizerModel"]):
    """A version changes only the text that is tokenized afterwards. Stored sentences keep their words."""

    name = "tokenizer"
    label = _("Tokenizer")
    trained_with = "pos"

    def train(self, request: TrainingRequest[TrainingOptions]) -> TrainingResult[TokenizerModel]:
        return training.train_tokenizer_model(request)

    def predict(
        self, model: TokenizerModel, sentences: Sequence[Sentence], language: str, progress: Progress
    ) -> list[Sentence]:
        """Return `sentences` unchanged, since `assigns` is empty."""
        return list(sentences)

    def to_data(self, model: TokenizerModel) -> ModelData:
        return ModelData(msgspec.to_builtins(model), {})

    def from_data(self, data: ModelData, format_version: int) -> TokenizerModel:
        model = msgspec.convert(data.values, TokenizerModel)
        # A trial reveals damaged rules now, rather than during someone's import.
        TrainedTokenizer(load_builtin_rules(""), model, RuleChanges()).split_sentences("A b. C")
        return model

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[TokenizerModel]:
        return training.create_word_scorer(language, sample)

    def load_tokenizer(self, language: str, sample: bool, keeps_contractions: bool) -> Tokenizer:
        """Return the language's tokenizer. With no readable active version, it has only the edited rules."""
        rules = load_builtin_rules(language)
        edits = get_rule_edits(language, sample)
        if version := self.get_active_version(language, sample):
            try:
                return TrainedTokenizer(rules, self.load_model(version), edits, keeps_contractions=keeps_contractions)
            except UserError as error:
                logger.warning("The component %s is skipped: %s", self.name, error)
        return Tokenizer(edits.apply_to(rules), keeps_contractions=keeps_contractions)


TOKENIZER = TokenizerComponent()
