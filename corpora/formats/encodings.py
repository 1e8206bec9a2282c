"""Character encodings: the sample that chardet is given, and what counts as a clear answer from it."""

import codecs
import re
from pathlib import Path

lazy import chardet

from corpora.exceptions import UserError
from corpora.i18n import gettext as _

# Codec name -> display name. chardet chooses among these, and the preview offers them. `--encoding` takes any codec.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16LE",
    "utf-16-be": "UTF-16BE",
    "cp1252": "Windows-1252",
    "iso8859-15": "Latin-9",
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850",
    "cp1250": "Windows-1250",
    "iso8859-2": "Latin-2",
    "cp1251": "Windows-1251",
    "koi8-r": "KOI8-R",
    "cp1253": "Windows-1253",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
}
_CANDIDATES = (*ENCODINGS, "utf-8-sig")
# The only 8-bit encoding that is accepted without a question. On short Occitan and Alsatian texts, chardet ranks the
# others first by mistake, even with three times the confidence of the right one.
COMMON_8_BIT_ENCODING = "cp1252"
# A decoding competes with the best one if it has this share of its confidence.
_MIN_ALTERNATIVE_CONFIDENCE_RATIO = 0.97
_SAMPLE_SIZE = 1 << 14
_MAX_CONTINUATION_BYTES = 3
# Only the ends of such a run are kept: in a table, the other cells would drown the differences between encodings.
_LONG_ASCII_RUN = re.compile(rb"([\x00-\x7f]{12})[\x00-\x7f]+([\x00-\x7f]{12})")
# No text has these control characters, which the ISO encodings give for the punctuation of the others.
_C1_CONTROL = re.compile("[\x80-\x9f]")


def normalize_encoding_name(name: str) -> str:
    """Return Python's name for the text encoding `name`, or raise `UserError` if there is none."""
    try:
        "a\n".encode(name)
        return codecs.lookup(name).name
    except LookupError, ValueError:
        message = _("“%(name)s” is not an encoding. Give one such as: %(names)s.")
        raise UserError(message % {"name": name, "names": ", ".join(ENCODINGS)}) from None


def _read_sample(path: Path) -> bytes:
    """Return the first lines that are not ASCII, since the others are the same in every 8-bit encoding.

    For UTF-16, whose lines cannot be found before decoding, return the start of the file.
    """
    with path.open("rb") as file:
        block = file.read(_SAMPLE_SIZE)
        if b"\0" in block:
            return block
        # An XML declaration names the encoding.
        declaration = block.partition(b"?>")[0] + b"?>\n" if block.startswith(b"<?xml") else b""
        sample = b""
        while block and len(sample) < _SAMPLE_SIZE:
            # Complete the last character, in case it is UTF-8.
            while b"\x80" <= file.peek(1)[:1] <= b"\xbf" and len(block) < _SAMPLE_SIZE + _MAX_CONTINUATION_BYTES:
                block += file.read(1)
            if not block.isascii():
                lines = b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
                sample += _LONG_ASCII_RUN.sub(rb"\1\2", lines)
            block = file.read(_SAMPLE_SIZE)
    return declaration + sample if sample else b""


def find_encodings(path: Path) -> tuple[dict[str, str], bool]:
    """Return a sample of the file as each plausible codec decodes it, best first, and whether the best is clear.

    Of codecs that decode the sample alike, only one is returned. Unless the file is Unicode,
    `COMMON_8_BIT_ENCODING` is always among them.
    """
    sample = _read_sample(path)
    results = chardet.detect_all(
        sample, ignore_threshold=True, compat_names=False, include_encodings=_CANDIDATES, no_match_encoding=None
    )
    common_text = sample.decode(COMMON_8_BIT_ENCODING, errors="replace")
    texts_by_codec: dict[str, str] = {}
    confidences = []
    for result in results:
        codec = result["encoding"] or ""
        if codec.startswith("utf") and not texts_by_codec:
            return {codec.removesuffix("-sig"): ""}, True
        text = sample.decode(codec, errors="replace") if codec else ""
        if text and text not in texts_by_codec.values() and not _C1_CONTROL.search(text):
            texts_by_codec[COMMON_8_BIT_ENCODING if text == common_text else codec] = text
            confidences.append(result["confidence"])
    is_common_first = next(iter(texts_by_codec), "") == COMMON_8_BIT_ENCODING
    has_alternative = len(confidences) > 1 and confidences[1] >= _MIN_ALTERNATIVE_CONFIDENCE_RATIO * confidences[0]
    texts_by_codec.setdefault(COMMON_8_BIT_ENCODING, common_text)
    return texts_by_codec, is_common_first and not has_alternative
