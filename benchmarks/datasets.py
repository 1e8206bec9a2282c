"""The paths and readers of the real corpora in `../shared/data`."""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from corpora.core.document import Sentence
from corpora.formats import read_documents
from harness.live_instance import REPOSITORY_ROOT

DATA_DIRECTORY = REPOSITORY_ROOT.parent / "shared" / "data"
SEMCOR_PATH = DATA_DIRECTORY / "semcor" / "semcor3.0-sgml.zip"
# One line for each sentence of SemCor, translated by t5-small.
FRENCH_SEMCOR_PATH = DATA_DIRECTORY / "semcor" / "semcor.t5-small.fr.txt"
WORDNET_PATH = DATA_DIRECTORY / "wordnet" / "wordnet-3.0.zip"
FRENCH_WORDNET_PATH = DATA_DIRECTORY / "wordnet" / "omw-fra"
FRENCH_WSD_PATH = DATA_DIRECTORY / "senses" / "french" / "semeval2013-fr-dev.data.xml"
SPANISH_WORDNET_PATH = DATA_DIRECTORY / "wordnet" / "omw-wikt" / "wn-wikt-spa.tab"
SPANISH_WSD_PATH = DATA_DIRECTORY / "senses" / "spanish" / "semeval2013-es-dev.data.xml"
SEQUOIA_DIRECTORY = DATA_DIRECTORY / "treebanks" / "UD_French-Sequoia"


def read_sentences(path: Path) -> list[Sentence]:
    return [sentence for document in read_documents(path) for sentence in document.sentences]


def list_semcor_documents(archive: zipfile.ZipFile) -> list[str]:
    """Return the names of the members of `archive` that are SemCor documents, in import order."""
    return sorted(name for name in archive.namelist() if "/br-" in name)


def iter_semcor_sentences(path: Path = SEMCOR_PATH, document_count: int | None = None) -> Iterator[Sentence]:
    """Yield the sentences of the first `document_count` documents (default: all) of the SemCor zip at `path`."""
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as directory:
        for name in list_semcor_documents(archive)[:document_count]:
            yield from read_sentences(Path(archive.extract(name, directory)))


def write_semcor_subset(document_count: int | None, directory: Path) -> tuple[Path, Path]:
    """Return the paths of a zip of SemCor's first `document_count` documents and of their French translations.

    Both are written in `directory`. If `document_count` is None, they are the original files.
    """
    if not document_count:
        return SEMCOR_PATH, FRENCH_SEMCOR_PATH
    semcor_path = directory / "semcor.zip"
    with zipfile.ZipFile(SEMCOR_PATH) as source, zipfile.ZipFile(semcor_path, "w", zipfile.ZIP_DEFLATED) as subset:
        for name in list_semcor_documents(source)[:document_count]:
            subset.writestr(name, source.read(name))
    sentence_count = sum(1 for _sentence in iter_semcor_sentences(semcor_path))
    translations_path = directory / "semcor.fr.txt"
    lines = FRENCH_SEMCOR_PATH.read_bytes().splitlines(keepends=True)
    translations_path.write_bytes(b"".join(lines[:sentence_count]))
    return semcor_path, translations_path
