"""Read and write corpus files: the entry points that select a format from `registry.FORMATS` and call it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from corpora.core.document import Document
from corpora.exceptions import UserError
from corpora.formats.detection import choose_format, detect_format
from corpora.formats.input_file import BLOCK_SIZE, InputFile
from corpora.formats.registry import FORMATS, Format, get_format
from corpora.i18n import gettext as _

__all__ = [
    "FORMATS",
    "Format",
    "InputFile",
    "choose_format",
    "detect_format",
    "find_sidecar_files",
    "read_documents",
    "read_input_file",
    "write_documents",
]


def find_sidecar_files(input_file: InputFile) -> list[Path]:
    """Return the files that are read together with `input_file`, such as its key file. Do not import them again."""
    format = FORMATS.get(input_file.format or detect_format(input_file))
    if format is None or format.sidecar_finder is None:
        return []
    return format.sidecar_finder(input_file)


def read_input_file(input_file: InputFile, format: str = "") -> Iterator[Document]:
    """Yield the documents of `input_file`, read as `format`, else as `input_file.format`, else as the detected format.

    The format used is stored in `input_file.format`. Once the iterator is exhausted, `input_file.warnings` lists what
    was skipped or repaired. Raise `UserError` if the file is malformed or has no sentence, and its subclass
    `AmbiguousInputError` if it can be read in several ways.
    """
    # The plain text reader reports a binary file of an unknown kind.
    input_file.format = format or input_file.format or choose_format(input_file) or "text"
    file_format = get_format(input_file.format)
    if file_format.reader is None:
        message = _("this is not a corpus but “%(format)s”. Import it with its corpus, or name another format.")
        raise input_file.build_error(0, message, format=file_format.label)
    if not input_file.head_bytes:
        raise input_file.build_error(0, _("the file is empty. Save or export it again."))
    is_empty = True
    for document in file_format.reader(input_file):
        is_empty = False
        yield document
    if is_empty:
        message = _("no sentence was found in it, read as “%(format)s”. Check the file, or name another format.")
        raise input_file.build_error(0, message, format=file_format.label)


def read_documents(
    path: Path | str, *, name: str = "", format: str = "", lang: str = "", columns: list[str] | None = None
) -> Iterator[Document]:
    """Yield the documents of the file at `path`, discarding its warnings. `InputFile` describes the other arguments."""
    return read_input_file(InputFile(Path(path), name=name, lang=lang, columns=columns), format)


def write_documents(format: str, documents: Iterable[Document], lang: str = "") -> Iterator[bytes]:
    """Serialize `documents`, whose language is `lang`, in `format`. Return an iterator over the bytes of the file.

    Consecutive documents with the same name are written as one document.
    """
    writer = get_format(format).writer
    if writer is None:
        names = ", ".join(name for name, candidate in FORMATS.items() if candidate.is_writable)
        message = _("Orpail does not write “%(format)s”. Choose one of: %(names)s.")
        raise UserError(message % {"format": format, "names": names})
    return _buffer_chunks(writer(documents, lang))


def _buffer_chunks(chunks: Iterable[str] | Iterable[bytes]) -> Iterator[bytes]:
    """Encode `chunks` as UTF-8 and concatenate them into blocks of at least `BLOCK_SIZE` bytes, except the last."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk.encode() if isinstance(chunk, str) else chunk
        if len(buffer) >= BLOCK_SIZE:
            yield bytes(buffer)
            buffer.clear()
    yield bytes(buffer)
