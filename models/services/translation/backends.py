"""Choosing and opening a translator by its engine name.

An engine is "apertium", "apertium:PAIR,PAIR", "phrase-based", a Hugging Face model id, or a model's directory.
"""

import shutil
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.exceptions import UserError
from models.common.optional_dependencies import has_neural_extra
from models.models import ModelVersion
from models.services.translation.component import TRANSLATOR
from models.translation import Translator, apertium, model_conversion, neural

# `select_default_engine` resolves this to an engine.
AUTO = "auto"
APERTIUM = "apertium"
PHRASE_BASED = "phrase-based"

# The languages that each pretrained family is the default for, from English.
# OPUS-MT's models are small, fast and openly licensed, and M2M100 (MIT) has more languages.
# NLLB is often better than either, but it forbids commercial use, so it is never a default.
OPUS_MT_LANGUAGES = {
    "ar",
    "ca",
    "cs",
    "da",
    "de",
    "es",
    "eu",
    "fi",
    "fr",
    "gl",
    "hu",
    "it",
    "nl",
    "ro",
    "ru",
    "sv",
    "uk",
    "zh",
}
M2M100_LANGUAGES = {
    "ast",
    "bn",
    "br",
    "cy",
    "el",
    "fa",
    "ga",
    "he",
    "hi",
    "ja",
    "ko",
    "lb",
    "oc",
    "pl",
    "pt",
    "sw",
    "ta",
    "tr",
}


def get_cache_directory() -> Path:
    return settings.HOME / "cache" / "translators"


def _get_trained_version(source: str, target: str) -> ModelVersion | None:
    """Return the active phrase-based translator into `target`, if it translates from `source`."""
    version = TRANSLATOR.get_active_version(target)
    return version if version and version.metrics.get("from", source) == source else None


def select_default_engine(source: str, target: str) -> str:
    """Return the engine for AUTO. Apertium is last: it translates word for word, and often in the wrong sense."""
    code = languages.get_primary_subtag(target)
    names = []
    if code in OPUS_MT_LANGUAGES:
        names.append(f"Helsinki-NLP/opus-mt-en-{code}")
    if code in M2M100_LANGUAGES:
        names.append("facebook/m2m100_418M")
    # Only converting a model needs the neural extra.
    converted_names = model_conversion.list_converted_models(get_cache_directory())
    usable_names = [name for name in names if has_neural_extra() or name in converted_names]
    if usable_names and languages.get_primary_subtag(source) == "en":
        return usable_names[0]
    if _get_trained_version(source, target):
        return PHRASE_BASED
    if apertium.find_route(source, target, apertium.list_installed_pairs()):
        return APERTIUM
    message = _(
        "Orpail knows no translator into %(language)s here. Name a model, train a translator from parallel text, "
        "or give a file of translations."
    )
    raise UserError(message % {"language": languages.get_language_name(target)})


def list_engines(permitted_languages: Collection[str]) -> list[tuple[str, str]]:
    """Return (engine, label) for those that need no download. Only trained ones in `permitted_languages` count."""
    versions = ModelVersion.objects.filter(kind=TRANSLATOR.name, is_active=True, language__in=permitted_languages)
    trained_languages = versions.values_list("language", flat=True)
    engines = [(name, name) for name in model_conversion.list_converted_models(get_cache_directory())]
    if shutil.which("apertium"):
        engines.append((APERTIUM, "Apertium"))
    if names := ", ".join(sorted(map(languages.get_language_name, trained_languages))):
        engines.append((PHRASE_BASED, _("Phrase-based, trained here: %(languages)s") % {"languages": names}))
    return engines


def is_apertium(engine: str) -> bool:
    return engine.partition(":")[0] == APERTIUM


def requires_admin(engine: str) -> bool:
    """Return whether `engine` would download a model or read one from the server's disk, which only an admin may do."""
    if engine == PHRASE_BASED or is_apertium(engine):
        return False
    return engine not in model_conversion.list_converted_models(get_cache_directory())


def open_translator(engine: str, source: str, target: str) -> Translator:
    """Load `engine` for the language codes `source` and `target`. Raise `UserError` if it is unavailable."""
    if is_apertium(engine):
        pairs = engine.partition(":")[2]
        return apertium.Apertium(source, target, pairs.split(",") if pairs else ())
    if engine == PHRASE_BASED:
        if version := _get_trained_version(source, target):
            return TRANSLATOR.load_model(version)
        message = _("There is no phrase-based translator from %(source)s to %(target)s yet. Train one first.")
        raise UserError(
            message % {"source": languages.get_language_name(source), "target": languages.get_language_name(target)}
        )
    if "/" not in engine and not Path(engine).is_dir():
        message = _(
            "There is no translator “%(name)s”. Give auto, apertium, phrase-based, a model's directory, "
            "or a Hugging Face model such as google-t5/t5-small."
        )
        raise UserError(message % {"name": engine})
    directory = model_conversion.get_or_convert_model(engine, get_cache_directory())
    return _load_neural_translator(directory, source, target)


@lru_cache(maxsize=1)
def _load_neural_translator(directory: Path, source: str, target: str) -> Translator:
    return neural.NeuralTranslator(directory, source, target)
