"""A `tokenizer.json`, with one interface for tokenizers 1.x and for the 0.x that transformers requires."""

from pathlib import Path

lazy import tokenizers


class SubwordTokenizer:
    """Splits text into subword ids, with no padding or truncation. Text such as "[PAD]" is not a special token."""

    def __init__(self, path: Path) -> None:
        """Raise `ValueError` if the file at `path` is not a tokenizer."""
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(path))
        # Version 0.x raises the base class.
        except Exception as error:
            raise ValueError(f"{path}: {error}") from error
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = None
            tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._options = {"encode_special_tokens": True}
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
            tokenizer.encode_special_tokens = True
            self._tokenizer = tokenizer
            self._options = {}

    def encode_text(self, text: str, add_special_tokens: bool = False) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=add_special_tokens, **self._options).ids)

    def split_text(self, text: str) -> list[str]:
        return [self._tokenizer.id_to_token(subword_id) for subword_id in self.encode_text(text)]

    def get_token_id(self, token: str) -> int | None:
        return self._tokenizer.token_to_id(token)
