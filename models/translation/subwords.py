"""The subwords of a converted translation model, from the files that transformers saved but without that library."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
lazy import sentencepiece

from models.common.subword_tokenizer import SubwordTokenizer
from models.translation.model_conversion import MODEL_DIRECTORY, TOKENIZER_DIRECTORY

# T5 and NLLB have this file. Otherwise the source's SentencePiece model has Marian's name, or M2M100's.
TOKENIZER_FILE = "tokenizer.json"
SENTENCEPIECE_FILES = ("source.spm", "sentencepiece.bpe.model")
# SentencePiece's replacement for a space. Every supported family uses it.
SPACE_MARKER = "▁"


class _ModelConfig(msgspec.Struct):
    eos_token: str
    unk_token: str


class _TokenizerConfig(msgspec.Struct):
    target_lang: str | None = None


class TranslationTokenizer:
    """The tokenizer and the vocabulary of the cache entry `directory`."""

    def __init__(self, directory: Path) -> None:
        model_directory = directory / MODEL_DIRECTORY
        tokenizer_directory = directory / TOKENIZER_DIRECTORY
        model_config = _read_json(model_directory / "config.json", _ModelConfig)
        self.eos_token = model_config.eos_token
        self.unk_token = model_config.unk_token
        # Only a bilingual Marian model states it.
        self.target_language = _read_json(tokenizer_directory / "tokenizer_config.json", _TokenizerConfig).target_lang
        # There is a shared vocabulary, or one for each side.
        self.vocabulary = {
            subword for path in model_directory.glob("*_vocabulary.json") for subword in _read_json(path, list[str])
        }
        if (tokenizer_directory / TOKENIZER_FILE).is_file():
            self.split_text = SubwordTokenizer(tokenizer_directory / TOKENIZER_FILE).split_text
        else:
            paths = [tokenizer_directory / name for name in SENTENCEPIECE_FILES]
            model_bytes = next(path.read_bytes() for path in paths if path.is_file())
            self.split_text = sentencepiece.SentencePieceProcessor(model_proto=model_bytes).encode_as_pieces


def join_subwords(subwords: Sequence[str]) -> str:
    return "".join(subwords).replace(SPACE_MARKER, " ").strip()


def _read_json[T](path: Path, value_type: type[T]) -> T:
    return msgspec.json.decode(path.read_bytes(), type=value_type)
