"""Read one file's documents as the import options specify. An import and its preview both use this."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora import formats
from corpora.core.document import Document, Sentence, Token
from corpora.core.layers import LAYERS
from corpora.core.metadata import normalize_metadata
from corpora.formats import InputFile
from corpora.imports.options import ImportOptions, ImportStatus
from corpora.imports.sentence_versions import SentenceVersions
from corpora.imports.tag_mapping import apply_tag_map, get_default_tag_map
from corpora.models import Corpus
from corpora.spreadsheets import snapshots

# In hexadecimal digits. Digests are stored in `DocumentRow.digests`, so changing this defeats deduplication.
_DIGEST_LENGTH = 32
# The MISC attributes that a raw import keeps: spacing, and the instance ids of WSD test files.
_RAW_MISC_PREFIXES = ("Space", "Instance=")


class ImportedDocument(NamedTuple):
    """A document that is ready to store."""

    document: Document
    # Identifies the content as the file has it, before tags are mapped or stripped. It detects a repeated import.
    digest: str
    status: ImportStatus
    # Whether the file gives the tokens, and not only the text.
    is_tokenized: bool


def read_import_documents(
    input_file: InputFile, options: ImportOptions, corpus: Corpus | None, versions: SentenceVersions
) -> Iterator[ImportedDocument]:
    """Yield the documents of `input_file`, with tags mapped, or with annotations stripped for a raw import.

    `corpus` is the target, if it exists. `versions` is shared by the files of one import.
    Warnings are added to `input_file`.
    """
    unread_file = input_file.copy_unread()
    documents = formats.read_input_file(input_file)
    first_document = next(documents)
    status = options.status
    if status == "gold" and not (_has_annotations(first_document) or _has_later_annotations(unread_file)):
        input_file.add_warning(_("it has no annotation, so it is stored as text to annotate and not as gold"))
        status = "suggested"
    documents = chain([first_document], documents)
    del first_document
    default_tag_map = get_default_tag_map(corpus)
    for document in documents:
        sentences = _remove_snapshots(input_file, document.sentences, corpus)
        is_tokenized = input_file.format == "conllu" or _has_annotations(document)
        digest = _compute_digest(sentences, is_tokenized)
        if status == "raw":
            sentences = [_strip_annotations(sentence) for sentence in sentences]
        else:
            sentences = versions.mark_conflicts(input_file, sentences)
            sentences = [apply_tag_map(sentence, options.tag_map, default_tag_map) for sentence in sentences]
        metadata = normalize_metadata(document.metadata)
        yield ImportedDocument(replace(document, sentences=sentences, metadata=metadata), digest, status, is_tokenized)


def _has_later_annotations(input_file: InputFile) -> bool:
    """Return whether any document of `input_file` has annotations. It is read apart, so that none is held in memory."""
    if input_file.format and formats.FORMATS[input_file.format].is_raw_text:
        return False
    return any(map(_has_annotations, formats.read_input_file(input_file)))


def _has_annotations(document: Document) -> bool:
    """Return whether a token of `document` has a value in one of the fields below, or in a layer stored in MISC.

    The result selects what `_compute_digest` hashes, so a change to this list of fields would change stored digests.
    """
    misc_layers = [layer for layer in LAYERS.values() if not layer.token_field]
    return any(
        token.upos
        or token.xpos
        or token.lemma
        or token.sense
        or token.sense_keys
        or token.links
        or token.gloss
        or token.feats
        or (token.misc and any(layer.get_value(token, "upos") for layer in misc_layers))
        for sentence in document.sentences
        for token in sentence.tokens
    )


def _compute_digest(sentences: list[Sentence], is_tokenized: bool) -> str:
    """Hash the JSON of `sentences` if `is_tokenized`, and otherwise their text without whitespace.

    The tokens of plain text depend on the language that it is read as, so they cannot identify it.
    """
    digest = hashlib.sha256()
    for sentence in sentences:
        if is_tokenized:
            digest.update(msgspec.json.encode(sentence))
        else:
            digest.update("".join(sentence.text.split()).encode())
    return digest.hexdigest()[:_DIGEST_LENGTH]


def _remove_snapshots(input_file: InputFile, sentences: list[Sentence], corpus: Corpus | None) -> list[Sentence]:
    """Return `sentences` without export snapshots. Raise UserError if they were exported from `corpus` itself."""
    if input_file.format not in snapshots.SPREADSHEET_FORMATS:
        return sentences
    if corpus and snapshots.is_exported_from(sentences[0], corpus):
        message = _(
            "this spreadsheet was exported from this corpus. To save its corrections as someone's judgements, use "
            "Import corrections on the corpus's Export page, or import it with --by USER."
        )
        raise input_file.build_error(0, message)
    return [snapshots.remove_snapshot(sentence) for sentence in sentences]


def _strip_annotations(sentence: Sentence) -> Sentence:
    tokens = [Token(token.id, token.form, misc=_strip_misc(token.misc)) for token in sentence.tokens]
    return replace(sentence, tokens=tokens, empty_nodes=[])


def _strip_misc(misc: str) -> str:
    return "|".join(attribute for attribute in misc.split("|") if attribute.startswith(_RAW_MISC_PREFIXES))
