"""Helpers that import and export corpora in tests, and small corpora and a wordnet to use with them."""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exports.exporter import ExportSelection
from corpora.exports.releases import open_export
from corpora.formats.wordnet import LexiconEntry, Synset
from corpora.imports.importer import import_paths
from corpora.imports.lexicons import install_lexicon
from corpora.imports.options import ImportOptions
from corpora.models import Corpus, DocumentRow, EntryRow, Lexicon, SentenceRow, SynsetRow
from corpora.progress import ignore_progress
from tests.support.format_io import write_file


def make_conllu(*lines, document="", ids=None):
    """Return CoNLL-U with a sentence for each of `lines`, whose tokens are `form[/UPOS[/lemma[/MISC]]]`.

    `document` adds a `newdoc id` comment. `ids` replaces the default sentence ids.
    """
    output_lines = [f"# newdoc id = {document}"] if document else []
    for index, line in enumerate(lines):
        sentence_id = ids[index] if ids else f"{document}s{index + 1}"
        output_lines.append(f"# sent_id = {sentence_id}")
        for token_id, token in enumerate(line.split(" "), 1):
            form, upos, lemma, misc = [*token.split("/"), "_", "_", "_"][:4]
            output_lines.append(f"{token_id}\t{form}\t{lemma}\t{upos}\t_\t_\t_\t_\t_\t{misc}")
        output_lines.append("")
    return "".join(f"{line}\n" for line in output_lines)


TALE = make_conllu(
    "Lo/DET/lo can/NOUN/can dormís/VERB/dormir", "La/DET/lo luna/NOUN/luna brilha/VERB/brilhar", document="tale"
)
SONG = make_conllu("Se/SCONJ/se canta/VERB/cantar", document="song")


def make_zip(files):
    """Return the bytes of a zip of `files`, which maps member names to text or bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def read_zip(content):
    """Return the text of each member of the zip whose bytes are `content`, by name."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def import_content(content, name="file.conllu", *, owner=None, progress=ignore_progress, **options):
    """Import `content`, a Path or the text or bytes of a file `name`, and return the `ImportReport`.

    `options` are fields of `ImportOptions`. By default the target is the Occitan corpus "texts".
    """
    options = ImportOptions(**{"corpus": "texts", "language": "oc"} | options)
    with TemporaryDirectory() as directory:
        path = content if isinstance(content, Path) else write_file(directory, content, name)
        return import_paths([path], options, owner=owner, progress=progress)


def export_bytes(corpus, format="conllu", user=None, **selection):
    """Export `corpus` as `user` sees it, or as a command does. `selection` are fields of `ExportSelection`."""
    viewer = corpus.get_viewer(user) if user else SYSTEM_VIEWER
    return b"".join(open_export(corpus, format, ExportSelection(**selection), viewer))


def export_text(corpus, format="conllu", user=None, **selection):
    return export_bytes(corpus, format, user, **selection).decode()


def is_database_empty():
    return not any(model.objects.exists() for model in (Corpus, DocumentRow, SentenceRow, Lexicon, EntryRow, SynsetRow))


# WordNet 3.0 synset ids. The first two are senses of "bank".
SHORE = "09213565-n"
LENDER = "08420278-n"
DOG = "02084071-n"


def install_small_wordnet():
    """Install `SHORE`, `LENDER` and `DOG` as the WordNet, with their real sense keys."""
    synsets = [
        Synset(SHORE, ("bank",), "sloping land beside water"),
        Synset(LENDER, ("bank", "banking_company"), "a firm that keeps and lends money"),
        Synset(DOG, ("dog",), "an animal that barks", relations=(("@", "02083346-n"),)),
    ]
    entries = [
        LexiconEntry("bank", LENDER, "bank%1:14:00::", 2, 20),
        LexiconEntry("bank", SHORE, "bank%1:17:01::", 1, 25),
        LexiconEntry("banking_company", LENDER, "banking_company%1:14:00::", 1, 0),
        LexiconEntry("dog", DOG, "dog%1:05:00::", 1, 42),
    ]
    install_lexicon("wordnet", "WordNet", "en", entries, synsets)
