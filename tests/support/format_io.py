"""Shortcuts for reading and writing corpus files in tests."""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import formats
from corpora.formats.documents import iter_sentences


def write_file(directory, content, name="file.txt"):
    """Write `content`, a `str` or `bytes`, to the file `name` in `directory`. Return its path."""
    path = Path(directory) / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_content(content, name="file.txt", sidecar_files=None, **options):
    """Read `content` as the file `name`, and return its `InputFile` and its documents.

    `sidecar_files` maps the names of other files in the directory to their content. `options` go to `InputFile`.
    """
    with TemporaryDirectory() as directory:
        for sidecar_name, sidecar_content in (sidecar_files or {}).items():
            write_file(directory, sidecar_content, sidecar_name)
        input_file = formats.InputFile(write_file(directory, content, name), **options)
        return input_file, list(formats.read_input_file(input_file))


def read_sentences(content, name="file.txt", sidecar_files=None, **options):
    """Like `read_content`, but return the sentences of all the documents."""
    _input_file, documents = read_content(content, name, sidecar_files, **options)
    return list(iter_sentences(documents))


def format_tagged_words(sentences):
    """Return each sentence as a string of `form/UPOS` words."""
    return [" ".join(f"{token.form}/{token.upos}" for token in sentence.tokens) for sentence in sentences]


def serialize_documents(format, documents, lang=""):
    return b"".join(formats.write_documents(format, documents, lang))


def round_trip_documents(format, documents, lang=""):
    """Write `documents` in `format`, and return the result of reading them with format detection."""
    content = serialize_documents(format, documents, lang)
    if format != "wsd":
        return read_content(content, lang=lang)[1]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    xml_content = members.pop("corpus.data.xml")
    return read_content(xml_content, "corpus.data.xml", sidecar_files=members, lang=lang)[1]
