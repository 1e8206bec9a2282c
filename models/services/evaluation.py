"""Evaluating any component on gold files: reading the files, accuracy, and the results of `orpail evaluate`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from django.utils.translation import gettext as _
from msgspec import Struct, field

from corpora.archives import unpack_paths
from corpora.core.document import Sentence, Token
from corpora.exceptions import UserError
from corpora.formats import read_documents
from models.common.metrics import Score
from models.models import ModelVersion


class Evaluation(Struct):
    """The result of `Component.evaluate_files`. Its JSON keys are the documented output of `evaluate --json`."""

    language: str

    def format_summary(self) -> str:
        """Return the lines that `orpail evaluate` prints."""
        raise NotImplementedError


class AccuracyEvaluation(Evaluation):
    """The accuracy of a version on tokens. `accuracy` and `margin_of_error` are percentages."""

    version_id: int = field(name="version")
    recipe: str
    accuracy: float
    margin_of_error: float = field(name="interval")
    correct_count: int = field(name="correct")
    token_count: int = field(name="words")

    @classmethod
    def from_score(cls, version: ModelVersion, score: Score, **fields: object) -> Self:
        """Return the evaluation of `version` with `score`. `fields` are those that a subclass adds."""
        return cls(
            language=version.language,
            version_id=version.pk,
            recipe=version.recipe,
            accuracy=round(score.percent, 2),
            margin_of_error=round(score.margin_of_error, 2),
            correct_count=score.correct,
            token_count=score.total,
            **fields,
        )

    def format_summary(self) -> str:
        score = Score(self.correct_count, self.token_count)
        return f"Accuracy: {score}, with version {self.version_id} ({self.recipe})"


def get_only_language(kind: str) -> str:
    """Return the one language that has an active model of `kind`. Raise `UserError` if there is not exactly one."""
    active_versions = list(ModelVersion.objects.filter(kind=kind, is_active=True, sample=False))
    if len(active_versions) != 1:
        raise UserError(_("Name the files' language with --lang."))
    return active_versions[0].language


def read_gold_files(paths: Sequence[Path], language: str) -> list[Sentence]:
    """Return the sentences of `paths`, which are files, directories or zips in any corpus format."""
    sentences: list[Sentence] = []
    with unpack_paths(paths) as contents:
        for file in contents.files:
            for document in read_documents(file.path, name=file.name, lang=language):
                sentences += document.sentences
    return sentences


def zip_tokens(
    gold_sentences: Sequence[Sentence], predicted_sentences: Sequence[Sentence]
) -> Iterator[tuple[Token, Token]]:
    """Yield (gold token, predicted token) for two lists of the same sentences."""
    for gold_sentence, predicted_sentence in zip(gold_sentences, predicted_sentences, strict=True):
        yield from zip(gold_sentence.tokens, predicted_sentence.tokens, strict=True)


def compute_accuracy(gold_sentences: Sequence[Sentence], predicted_sentences: Sequence[Sentence], layer: str) -> Score:
    """Return the accuracy in `layer` on the tokens whose gold value is not empty."""
    matches = [
        gold.get_value(layer) == predicted.get_value(layer)
        for gold, predicted in zip_tokens(gold_sentences, predicted_sentences)
        if gold.get_value(layer)
    ]
    return Score(sum(matches), len(matches))
