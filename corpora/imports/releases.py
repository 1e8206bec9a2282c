"""Recognize a gold release among imported files, and read its splits, licence and credit.

A gold release is what `corpora.exports.releases` writes: one CoNLL-U file of the whole corpus, one for each split, a
manifest, and a data card, which is its README.
"""

import hashlib
import html
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import msgspec
from django.utils.translation import gettext as _

from corpora.archives import ImportFile
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.formats.release_layout import (
    CARD_NAME,
    FULL_CORPUS_SUFFIX,
    MANIFEST_NAME,
    ReleaseManifest,
    get_split_file_name,
)
from corpora.imports.options import MAX_LICENCE_LENGTH
from corpora.models.sentence import SPLITS

# Release 0.1.0 wrote no manifest. Its data card was always in English, and HTML-escaped.
_LEGACY_CARD_FIELDS = re.compile(
    r"^## Sources and licences\n\n- Licence: (?P<licence>[^\n]*)\n"
    r"(?:- Credit: (?P<credit>.*?)\n(?=- (?:Translated and|Senses are|Imported from)|\n## Contributors))?",
    re.MULTILINE | re.DOTALL,
)
_LEGACY_NO_LICENCE = "not stated"


@dataclass
class ImportedRelease:
    """A gold release found by `find_releases`."""

    # The file with every sentence, grouped by document.
    full_file: ImportFile
    # The split of each sentence of `full_file`. Empty if the split files have other content, as after a manual edit.
    splits: list[str]
    manifest: ReleaseManifest
    # The release's files that must not be imported as texts.
    redundant_paths: set[Path]


def find_releases(files: list[ImportFile]) -> list[ImportedRelease]:
    """Return a release for each of `files` whose name ends with `FULL_CORPUS_SUFFIX`."""
    paths = {file.path for file in files}
    return [_read_release(file, paths) for file in files if file.path.name.endswith(FULL_CORPUS_SUFFIX)]


def _read_release(full_file: ImportFile, imported_paths: set[Path]) -> ImportedRelease:
    """Read the release beside `full_file`. If its split files differ from `full_file`, they are imported instead."""
    directory = full_file.path.parent
    stem = full_file.path.name.removesuffix(FULL_CORPUS_SUFFIX)
    expected_paths = {split: directory / get_split_file_name(stem, split) for split in SPLITS}
    split_paths = {split: path for split, path in expected_paths.items() if path in imported_paths}
    splits = _match_splits(full_file.path, split_paths)
    redundant_paths = {directory / CARD_NAME, directory / MANIFEST_NAME}
    if splits:
        redundant_paths.update(split_paths.values())
    elif split_paths:
        redundant_paths.add(full_file.path)
    return ImportedRelease(full_file, splits, _read_manifest(directory), redundant_paths)


def _match_splits(full_path: Path, split_paths: dict[str, Path]) -> list[str]:
    """Return the split of each sentence of `full_path`, or [] unless `split_paths` hold exactly those sentences."""
    splits_by_digest: dict[bytes, deque[str]] = defaultdict(deque)
    for split, path in split_paths.items():
        for digest in _hash_sentences(path):
            splits_by_digest[digest].append(split)
    digests = list(_hash_sentences(full_path))
    if Counter(digests) != {digest: len(splits) for digest, splits in splits_by_digest.items()}:
        return []
    return [splits_by_digest[digest].popleft() for digest in digests]


def _hash_sentences(path: Path) -> Iterator[bytes]:
    """Yield a digest of each sentence's id and token lines. Document headers are ignored: each split repeats them."""
    with path.open("rb") as file:
        for is_blank, lines in groupby(file, bytes.isspace):
            if not is_blank:
                hashed_lines = [line for line in lines if not line.startswith(b"#") or line.startswith(b"# sent_id")]
                yield hashlib.sha256(b"\n".join(map(bytes.strip, hashed_lines))).digest()


def _read_manifest(directory: Path) -> ReleaseManifest:
    """Return the licence and credit from the manifest in `directory`, or else from a data card of release 0.1.0."""
    if (directory / MANIFEST_NAME).is_file():
        manifest = _decode_manifest(directory / MANIFEST_NAME)
    elif (directory / CARD_NAME).is_file():
        manifest = _parse_legacy_card((directory / CARD_NAME).read_text("utf-8", errors="replace"))
    else:
        return ReleaseManifest()
    credit = "\n".join(map(normalize_text, manifest.credit.splitlines()))
    return ReleaseManifest(normalize_text(manifest.licence)[:MAX_LICENCE_LENGTH], credit)


def _decode_manifest(path: Path) -> ReleaseManifest:
    try:
        return msgspec.json.decode(path.read_bytes(), type=ReleaseManifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        message = _("%(file)s is not a valid release manifest (%(cause)s). Export the release again.")
        raise UserError(message % {"file": path.name, "cause": error}) from None


def _parse_legacy_card(card: str) -> ReleaseManifest:
    match = _LEGACY_CARD_FIELDS.search(card)
    if match is None:
        return ReleaseManifest()
    licence = "" if match["licence"] == _LEGACY_NO_LICENCE else match["licence"]
    return ReleaseManifest(html.unescape(licence), html.unescape(match["credit"] or ""))
