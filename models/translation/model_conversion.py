"""Converting a Hugging Face translation model to CTranslate2's format, and the cache of converted models.

Each entry of the cache is a directory with the model, its tokenizer and a metadata file. Only conversion needs the
`neural` extra.
"""

import hashlib
import shutil
import tempfile
from pathlib import Path
from typing import Any

import msgspec
lazy import transformers
lazy from ctranslate2.converters import TransformersConverter
lazy from transformers import PreTrainedModel, PreTrainedTokenizerBase

from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from models.common.optional_dependencies import require_neural_extra

# The supported values of `model_type`. NLLB's is "m2m_100".
MODEL_FAMILIES = ("marian", "m2m_100", "t5")
METADATA_FILE = "orpail.json"
MODEL_DIRECTORY = "model"
TOKENIZER_DIRECTORY = "tokenizer"
# The hexadecimal digits in the name of a cache entry.
CACHE_KEY_LENGTH = 16


class ConversionMetadata(msgspec.Struct):
    """The contents of METADATA_FILE. Existing caches hold these keys."""

    model_name: str = msgspec.field(name="model")
    family: str
    # The configuration's `task_specific_params`, which has T5's prefix for each pair of languages.
    tasks: dict[str, Any] = {}


def read_metadata(directory: Path) -> ConversionMetadata:
    """Return the metadata of the cache entry `directory`."""
    return msgspec.json.decode((directory / METADATA_FILE).read_bytes(), type=ConversionMetadata)


def list_converted_models(cache_directory: Path) -> list[str]:
    """Return the names of the cached models, which need no download. Unfinished entries start with a dot."""
    return sorted({read_metadata(path.parent).model_name for path in cache_directory.glob(f"[!.]*/{METADATA_FILE}")})


def get_or_convert_model(model_name: str, cache_directory: Path) -> Path:
    """Return the cache entry of `model_name`, a Hugging Face id or a local directory. Convert it on first use."""
    # A local model may be trained further under the same name, so its modification times are part of the key.
    modification_times = sorted(path.stat().st_mtime_ns for path in Path(model_name).glob("*.safetensors"))
    digest = hashlib.sha256(repr((model_name, modification_times)).encode()).hexdigest()
    directory = cache_directory / digest[:CACHE_KEY_LENGTH]
    if directory.is_dir():
        return directory

    require_neural_extra(_("Converting a translation model"))
    cache_directory.mkdir(parents=True, exist_ok=True)
    temporary_directory = Path(tempfile.mkdtemp(dir=cache_directory, prefix="."))
    try:
        _convert_model(model_name, temporary_directory)
        # Another worker may have converted the same model meanwhile.
        if not directory.is_dir():
            temporary_directory.rename(directory)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        message = _(
            "The translation model %(model)s could not be loaded. It must be a Hugging Face model or a directory, "
            "with its weights as safetensors. The cause: %(cause)s"
        )
        raise UserError(message % {"model": model_name, "cause": cause}) from error
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)
    return directory


def _convert_model(model_name: str, output_directory: Path) -> None:
    # Defined here because its base class is an optional dependency.
    class SafetensorsConverter(TransformersConverter):
        def load_model(self, model_class: type[PreTrainedModel], name: str, **options: Any) -> PreTrainedModel:
            # The other weight format is a pickle, which can execute code.
            return model_class.from_pretrained(name, use_safetensors=True, **options)

        def load_tokenizer(self, *arguments: Any, **options: Any) -> PreTrainedTokenizerBase:
            tokenizer = super().load_tokenizer(*arguments, **options)
            # M2M100's `get_vocab` may omit its language tokens.
            vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
            tokenizer.get_vocab = lambda: vocabulary
            return tokenizer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(model_name, trust_remote_code=False)
    if config.model_type not in MODEL_FAMILIES:
        raise UserError(_("%(model)s is not a Marian, M2M100, NLLB or T5 model.") % {"model": model_name})
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_name, trust_remote_code=False)
    tokenizer.save_pretrained(output_directory / TOKENIZER_DIRECTORY)
    SafetensorsConverter(model_name).convert(str(output_directory / MODEL_DIRECTORY), quantization="int8")
    tasks = getattr(config, "task_specific_params", None) or {}
    metadata = ConversionMetadata(model_name, config.model_type, tasks)
    (output_directory / METADATA_FILE).write_bytes(msgspec.json.encode(metadata))
