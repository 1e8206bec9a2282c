"""Translating short English texts during a request, with a translator that needs no download."""

from collections.abc import Sequence

from corpora.core import languages
from corpora.progress import ignore_progress
from models.common.optional_dependencies import has_neural_extra
from models.services.translation import backends
from models.translation import SourceSentence, apertium, model_conversion

SOURCE_LANGUAGE = "en"
T5_LANGUAGES = ("de", "fr", "ro")


def find_installed_engine(target: str, *, allows_trained: bool) -> str:
    """Return an installed engine that translates English into `target`, or "". It loads no model.

    `allows_trained` is whether the phrase-based translator that was trained here may be returned.
    """
    code = languages.get_primary_subtag(target)
    if code == SOURCE_LANGUAGE:
        return ""
    model_names = model_conversion.list_converted_models(backends.get_cache_directory()) if has_neural_extra() else []
    if model_name := next((name for name in model_names if _supports_language(name, code)), ""):
        return model_name
    if apertium.find_route(SOURCE_LANGUAGE, target, apertium.list_installed_pairs()):
        return backends.APERTIUM
    has_trained = allows_trained and backends.PHRASE_BASED in dict(backends.list_engines([target]))
    return backends.PHRASE_BASED if has_trained else ""


def _supports_language(model_name: str, code: str) -> bool:
    """Return whether the name of a pretrained model shows that it translates English into the language `code`."""
    name = model_name.lower().rpartition("/")[2]
    if name.startswith(("m2m100", "nllb")):
        return code in backends.M2M100_LANGUAGES | backends.OPUS_MT_LANGUAGES
    if name.startswith("t5-"):
        return code in T5_LANGUAGES
    return name.startswith("opus-mt") and name.endswith(f"-en-{code}")


def translate_texts(texts: Sequence[str], engine: str, target: str) -> list[str]:
    """Return the translation of each of the English `texts` into `target`."""
    if not texts:
        return []
    translator = backends.open_translator(engine, SOURCE_LANGUAGE, target)
    sentences = [SourceSentence(index, text.split()) for index, text in enumerate(texts)]
    return [translation.text for translation in translator.translate(sentences, ignore_progress)]
