"""`InputFile`: decode a file as a stream, and collect the errors and warnings of its reader."""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from corpora.core.document import MAX_SENTENCE_TOKENS, Sentence
from corpora.core.senses import join_ids
from corpora.core.tokenizers import Tokenizer, get_builtin_tokenizer
from corpora.exceptions import UserError
from corpora.formats.encodings import COMMON_8_BIT_ENCODING, ENCODINGS, find_encodings
from corpora.formats.readings import AmbiguousInputError, Reading
from corpora.i18n import gettext as _
from corpora.localization import format_number

# The size of one read or write: bytes in binary mode, characters in text mode.
BLOCK_SIZE = 1 << 16
MAX_LINE_LENGTH = 1 << 24
ZIP_SIGNATURE = b"PK\3\4"
# The first bytes of zip, legacy Office, PDF, RTF and gzip files.
_BINARY_SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0", b"%PDF-", b"{\\rtf", b"\x1f\x8b")
# Control characters, noncharacters, and the surrogates that "surrogateescape" substitutes for undecodable bytes.
_INVALID_CHARACTER = re.compile("[\x00-\x08\x0e-\x19\x1b\udc80-\udcff\ufffe\uffff]")
# UTF-8 that was decoded as Windows-1252 or Mac Roman: accented letters, punctuation, Cyrillic and Indic letters.
# Portuguese capitals end in "Ã", which may precede a guillemet.
_MOJIBAKE = re.compile(
    "Ã(?:(?<![A-Z]Ã)[\xa0»]|[¡-º¼-¿€‰ˆ‡Šœ])|Â[\xa0«»°·]|Å[“’]|â€|√[©®†≤≥¨∫§º∂ßâÄ]|‚Ä[ôúù]|à[¤-§][¡-¿]|(?:Ð[°-¿]){2}"
)
# Searching for these is much faster than for the pattern.
_MOJIBAKE_STARTS = ("Ã", "Â", "Å", "€", "√", "‚", "¤", "¥", "¦", "§", "Ð")
# Mojibake in fewer of a block's non-ASCII lines is a stray typo, which real corpora have, and is only reported.
_MAX_MOJIBAKE_LINE_RATIO = 0.02
# A warning lists at most this many line numbers.
_MAX_LISTED_LINES = 30
# A question about the encoding offers this many, each with this many characters of decoded text.
_MAX_OFFERED_ENCODINGS = 4
_EXAMPLE_LENGTH = 40
_WORD = re.compile("[A-Za-z\x80-\uffff]+")


def _normalize_block(text: str) -> str:
    """Convert `text` to NFC, without DOS's end-of-file character or byte order marks.

    Concatenating files leaves byte order marks at the start of inner lines too.
    """
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    return unicodedata.normalize("NFC", text)


@dataclass
class InputFile:
    """A file to read, with the options of its reader. The reader also stores here what it detects."""

    path: Path
    # The name used in errors and warnings. It defaults to the last component of `path`.
    name: str = ""
    # If empty, the reader sets it to the language that the file declares.
    lang: str = ""
    # The role of each column of a table (`COLUMN_ROLES`). If None, the reader sets it to the roles that it detects.
    columns: list[str] | None = None
    # A key of `FORMATS`. If empty, `read_input_file` sets it to the detected format.
    format: str = ""
    # A codec name. If empty, it is detected.
    encoding: str = ""
    # The file that this one translates line for line, if the two were given together.
    source_path: Path | None = None
    # A whole document is held in memory, so one with more tokens is read as several parts with the same name.
    max_document_tokens: int = 200_000
    # Returns the tokenizer of raw text for a language code. It is called when the reader first needs one.
    load_tokenizer: Callable[[str], Tokenizer] = get_builtin_tokenizer
    # The header and the first rows of a table, set by the reader for the import preview.
    header: list[str] = field(default_factory=list)
    preview_rows: list[list[str]] = field(default_factory=list)
    # Whether the line numbers in messages are those of a spreadsheet's rows, and the sheet being read if it has a name.
    counts_rows: bool = False
    sheet_name: str = ""
    # For an exported spreadsheet, the row numbers of the tokens of each sentence that was read. A caller may pop them.
    token_row_numbers: deque[list[int]] = field(default_factory=deque)
    _line_numbers_by_warning: dict[str, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.path = Path(self.path)
        self.name = self.name or self.path.name
        self.load_tokenizer = cache(self.load_tokenizer)

    @property
    def tokenizer(self) -> Tokenizer:
        return self.load_tokenizer(self.lang)

    @property
    def stem(self) -> str:
        """The default name of the file's documents."""
        return unicodedata.normalize("NFC", " ".join(Path(self.name).stem.split()))

    def copy_unread(self) -> InputFile:
        """Return a copy with the same options, whose reading adds no warning to this file."""
        return replace(self, token_row_numbers=deque(), _line_numbers_by_warning={})

    def open_sidecar(self, path: Path) -> InputFile:
        """Return an `InputFile` for `path`, with this file's language, encoding and displayed directory."""
        return InputFile(path, name=str(Path(self.name).parent / path.name), lang=self.lang, encoding=self.encoding)

    def build_error(self, line_number: int, cause: str, remedy: str = "", **values: object) -> UserError:
        """Return the error "<file>, line <line_number>: <cause % values>. <remedy>". 0 omits the line number."""
        if values:
            cause %= values
        name = f"{self.name} ({self.sheet_name})" if self.sheet_name and line_number else self.name
        location = _format_location(name, [line_number] if line_number else [], self.counts_rows)
        return UserError(f"{location}: {cause.removesuffix('.')}. {remedy}".strip())

    def build_question(
        self, line_number: int, cause: str, readings: Sequence[Reading], remedy: str = ""
    ) -> AmbiguousInputError:
        """Return the error that gives `cause` as `build_error` does, and asks the user to choose one of `readings`."""
        question = str(self.build_error(line_number, cause, remedy or _("Choose how to read it:")))
        return AmbiguousInputError(question, self.name, readings)

    def add_warning(self, text: str, line_number: int = 0) -> None:
        """Record that something was skipped or repaired. Calls with the same `text` are merged into one warning."""
        line_numbers = self._line_numbers_by_warning.setdefault(text, [])
        if line_number and line_numbers[-1:] != [line_number]:
            line_numbers.append(line_number)

    @property
    def warnings(self) -> list[str]:
        # A file that is read more than once repeats its line numbers.
        return [
            f"{_format_location(self.name, list(dict.fromkeys(line_numbers)), self.counts_rows)}: {text}."
            for text, line_numbers in self._line_numbers_by_warning.items()
        ]

    def validate_sentence(self, sentence: Sentence, line_number: int) -> Sentence:
        """Return `sentence`, or raise `UserError` if it is too long or a span or link references a missing token."""
        token_count = len(sentence.tokens)
        if token_count > MAX_SENTENCE_TOKENS:
            message = _("a sentence has %(count)s words, and the limit is %(limit)s. Divide it into sentences.")
            raise self.build_error(
                line_number, message, count=format_number(token_count), limit=format_number(MAX_SENTENCE_TOKENS)
            )
        for token in sentence.tokens:
            if token.span and not all(0 < span_id <= token_count and span_id != token.id for span_id in token.span):
                message = _("“%(form)s” has SenseSpan=%(ids)s. List only other words of its sentence, 1 to %(count)s.")
                raise self.build_error(
                    line_number, message, form=token.form, ids=join_ids(token.span), count=token_count
                )
            if token.links and not {source_token.id for source_token in sentence.source}.issuperset(token.links):
                message = _(
                    "“%(form)s” has SourceLinks=%(ids)s, which names a word that the source sentence lacks. "
                    "Correct or remove it."
                )
                raise self.build_error(line_number, message, form=token.form, ids=join_ids(token.links))
        return sentence

    @cached_property
    def head_bytes(self) -> bytes:
        """The first `BLOCK_SIZE` bytes."""
        try:
            with self.path.open("rb") as file:
                return file.read(BLOCK_SIZE)
        except OSError as error:
            message = _("the file cannot be read (%(error)s). Check its path.")
            raise self.build_error(0, message, error=error.strerror) from None

    @property
    def is_binary(self) -> bool:
        """Whether the file is a zip, a PDF, an image or the like. UTF-16 has null bytes too, but is text."""
        if self.head_bytes.startswith(_BINARY_SIGNATURES):
            return True
        return b"\0" in self.head_bytes and not self._codec.startswith(("utf-16", "utf-32"))

    @cached_property
    def _codec(self) -> str:
        """The chosen or detected codec. Raise `AmbiguousInputError` if detection has no clear answer."""
        if self.encoding:
            return self.encoding
        texts_by_codec, is_clear = find_encodings(self.path)
        if is_clear:
            return next(iter(texts_by_codec))
        if b"\0" in self.head_bytes:
            # Reading it reports the line of the control character.
            return "utf-8"
        readings = [
            Reading(f"{ENCODINGS.get(codec, codec)}: {_get_example(text, texts_by_codec)}", "encoding", codec)
            for rank, (codec, text) in enumerate(texts_by_codec.items())
            if rank < _MAX_OFFERED_ENCODINGS or codec == COMMON_8_BIT_ENCODING
        ]
        remedy = _("Save it as UTF-8, or choose its encoding:")
        raise self.build_question(0, _("it is not UTF-8, and its encoding is not clear"), readings, remedy)

    @property
    def encoding_label(self) -> str:
        """The display name of the encoding, or "" for a zip file such as a workbook."""
        return "" if self.head_bytes.startswith(ZIP_SIGNATURE) else ENCODINGS.get(self._codec, self._codec)

    @cached_property
    def head(self) -> str:
        """The first block of text, used for format detection."""
        return next(self.read_fragments(), "")

    def get_head_lines(self, max_count: int) -> list[str]:
        """Return up to `max_count` lines of `head`, including the blank ones."""
        return self.head.split("\n", max_count)[:max_count]

    def read_fragments(self) -> Iterator[str]:
        """Yield the text in blocks, in NFC and with LF line endings. Only a very long line spans several."""
        if not self.head_bytes:
            return
        if self.head_bytes.startswith(_BINARY_SIGNATURES):
            raise self.build_error(0, _("Orpail does not read this kind of file. Save it as plain text, CSV or XLSX."))
        if self._codec == COMMON_8_BIT_ENCODING and not self.encoding:
            self.add_warning(_("read as Windows-1252; if its accents look wrong, choose another encoding"))
        line_number = 1
        with self.path.open(encoding=self._codec, errors="surrogateescape") as file:
            try:
                while block := file.read(BLOCK_SIZE):
                    block += file.readline(BLOCK_SIZE)
                    self._validate_block(block, line_number)
                    line_number += block.count("\n")
                    yield _normalize_block(block)
            except UnicodeError:
                raise self._build_decoding_error(line_number) from None

    def read_blocks(self) -> Iterator[str]:
        """Like `read_fragments`, but every block consists of whole lines."""
        line_number = 1
        block = ""
        for fragment in self.read_fragments():
            # A combining mark may start a fragment.
            block = unicodedata.normalize("NFC", block + fragment) if block else fragment
            if len(block) >= MAX_LINE_LENGTH:
                raise self.build_error(line_number, _("a line has over 16 million characters. Add line breaks."))
            if end := block.rfind("\n") + 1:
                yield block[:end]
                line_number += block.count("\n")
                block = block[end:]
        if block:
            yield block

    def read_lines(self) -> Iterator[str]:
        """Yield the lines without their endings. Unlike `str.splitlines`, do not split at U+2028 or U+0085."""
        for block in self.read_blocks():
            yield from block.removesuffix("\n").split("\n")

    def _build_decoding_error(self, line_number: int) -> UserError:
        message = _("there is a control character, or bytes that are not %(encoding)s. Save it as UTF-8 text.")
        return self.build_error(line_number, message, encoding=self.encoding_label)

    def _validate_block(self, block: str, first_line_number: int) -> None:
        """Raise `UserError` if `block` has an invalid character, or mojibake that a chosen encoding does not excuse."""
        if match := _INVALID_CHARACTER.search(block):
            raise self._build_decoding_error(first_line_number + block.count("\n", 0, match.start()))
        if not any(start in block for start in _MOJIBAKE_STARTS) or not (match := _MOJIBAKE.search(block)):
            return
        lines = block.split("\n")
        line_numbers = [number for number, line in enumerate(lines, first_line_number) if _MOJIBAKE.search(line)]
        if not self._codec.startswith("utf"):
            message = _("this line is in UTF-8, but others are not. Save the whole file as UTF-8.")
            raise self.build_error(line_numbers[0], message)
        if not self.encoding and len(line_numbers) > _MAX_MOJIBAKE_LINE_RATIO * sum(
            not line.isascii() for line in lines
        ):
            message = _(
                "“%(text)s” is mojibake: UTF-8 text that was opened in another encoding and saved again. Import the "
                "original file, or give --encoding utf-8 to keep this text as it is."
            )
            raise self.build_error(line_numbers[0], message, text=match[0])
        for line_number in line_numbers:
            self.add_warning(_("kept characters that look like UTF-8 opened in another encoding"), line_number)


def _get_example(text: str, texts_by_codec: dict[str, str]) -> str:
    """Return a few words of `text` that are not ASCII. Those that another of `texts_by_codec` shares come last."""
    other_words = {word for other in texts_by_codec.values() if other != text for word in _WORD.findall(other)}
    words = dict.fromkeys(word for word in _WORD.findall(text) if not word.isascii())
    return " ".join(sorted(words, key=other_words.__contains__))[:_EXAMPLE_LENGTH]


def _format_location(file_name: str, line_numbers: list[int], are_rows: bool) -> str:
    """Return the prefix of an error or warning, such as "a.txt, lines 2, 4"."""
    if not line_numbers:
        return file_name
    if len(line_numbers) == 1:
        message = _("%(file)s, row %(line)s") if are_rows else _("%(file)s, line %(line)s")
        return message % {"file": file_name, "line": line_numbers[0]}
    line_list = ", ".join(map(str, line_numbers[:_MAX_LISTED_LINES]))
    if len(line_numbers) > _MAX_LISTED_LINES:
        line_list += f"… ({len(line_numbers)})"
    message = _("%(file)s, rows %(lines)s") if are_rows else _("%(file)s, lines %(lines)s")
    return message % {"file": file_name, "lines": line_list}
