"""The phrase-based translator as a `Component`."""

from collections.abc import Sequence
from pathlib import Path

from django.utils.translation import gettext_lazy as _

from corpora.core import languages
from corpora.core.document import Sentence
from corpora.progress import Progress
from models.common.metrics import Score
from models.services.components import Component, OptionSpec, Scorer, TrainingOptions, TrainingRequest, TrainingResult
lazy from models.common.serialization import ModelData
lazy from models.services.translation.training import train_translator_model
lazy from models.translation.smt.translator import PhraseTranslator

DEFAULT_SOURCE_LANGUAGE = "en"


class TranslatorOptions(TrainingOptions, frozen=True):
    """The files, directories or zips that a translator is trained on, and the language that it translates from."""

    parallel: Sequence[Path] = ()
    monolingual: Sequence[Path] = ()
    source_language: str = DEFAULT_SOURCE_LANGUAGE


def _parse_paths(names: list[str]) -> list[Path]:
    return [Path(name) for name in names]


def _parse_source_language(codes: list[str]) -> str:
    """Return the first of `codes`. `--from` takes a list, and the value `none`, because the tagger shares the flag."""
    named_codes = [languages.normalize_language_code(code) for code in codes if code != "none"]
    return named_codes[0] if named_codes else DEFAULT_SOURCE_LANGUAGE


class TranslatorComponent(Component["PhraseTranslator", TranslatorOptions]):
    """It assigns no layer, so it is no part of the pipeline: it trains on files, and projection calls its model."""

    name = "translator"
    label = _("Translator")
    recipes = ("phrase-based",)
    options_class = TranslatorOptions
    option_specs = (
        OptionSpec(
            "source_language",
            "--from",
            f"the source language (default: {DEFAULT_SOURCE_LANGUAGE})",
            metavar="CODE",
            is_list=True,
            parse=_parse_source_language,
        ),
        OptionSpec(
            "parallel", "--parallel", "line-aligned text, TSV or TMX", metavar="PATH", is_list=True, parse=_parse_paths
        ),
        OptionSpec(
            "monolingual",
            "--monolingual",
            "more text for the language model",
            metavar="PATH",
            is_list=True,
            parse=_parse_paths,
        ),
    )

    def train(self, request: TrainingRequest[TranslatorOptions]) -> TrainingResult[PhraseTranslator]:
        return train_translator_model(request)

    def predict(
        self, model: PhraseTranslator, sentences: Sequence[Sentence], language: str, progress: Progress
    ) -> list[Sentence]:
        """Return `sentences` unchanged, since `assigns` is empty."""
        return list(sentences)

    def to_data(self, model: PhraseTranslator) -> ModelData:
        return model.to_data()

    def from_data(self, data: ModelData, format_version: int) -> PhraseTranslator:
        return PhraseTranslator.from_data(data)

    def create_scorer(self, language: str, sample: bool, progress: Progress) -> Scorer[PhraseTranslator]:
        """Return an empty score. Each version measures BLEU on its own held-out pairs, so none are comparable."""
        return lambda model: Score()


TRANSLATOR = TranslatorComponent()
