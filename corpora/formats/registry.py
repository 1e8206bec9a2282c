"""The registry of file formats. A new format is one module and one entry of `FORMATS`.

A format module defines those of these functions that apply:

    matches_file(input_file)            Whether the file has this format's signature, such as a root element.
    score_file(input_file)              For a format without one: how well the file fits it. See `scores`.
    read_documents(input_file)          Yield its documents.
    write_documents(documents, lang)    Yield the chunks of a file, as `str` or as `bytes`.
    find_sidecar_files(input_file)      The other files that `read_documents` opens.

A module that handles several formats inserts the variant in the name: `matches_sgml_file`, `write_sgml_documents`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from corpora.core.document import Document
from corpora.exceptions import UserError
from corpora.formats import (
    conllu,
    jsonl,
    lexicons,
    lmf,
    office,
    omw,
    parallel,
    pharaoh,
    plain_text,
    semcor,
    tokenized_text,
    ufsac,
    vertical,
    webanno,
    word_tag,
    wsd,
    wsd_keys,
)
from corpora.formats.input_file import InputFile
from corpora.formats.tabular import reader as table_reader
from corpora.formats.tabular import writer as table_writer
from corpora.formats.tabular import xlsx
from corpora.formats.tei import reader as tei_reader
from corpora.formats.tei import writer as tei_writer
from corpora.i18n import gettext as _
from corpora.i18n import gettext_noop

_XML_MIME_TYPE = "application/xml"


@dataclass(frozen=True, kw_only=True)
class Format:
    """One file format. Unless it is importable or writable, it only identifies a file that is not a corpus."""

    # The display name, untranslated.
    title: str
    extension: str
    mime_type: str = "text/plain; charset=utf-8"
    # With neither `signature` nor `scorer`, the format is never detected, and must be named explicitly.
    signature: Callable[[InputFile], bool] | None = None
    scorer: Callable[[InputFile], float] | None = None
    # Whether its files are zips, and not text.
    is_binary: bool = False
    # Whether its files are imported as a lexicon. `corpora.imports.lexicons` has its reader.
    is_lexicon: bool = False
    # Whether it is a lexicon that could be mistaken for a corpus.
    is_word_list: bool = False
    # Whether its files have text only, with no annotation.
    is_raw_text: bool = False
    reader: Callable[[InputFile], Iterator[Document]] | None = None
    writer: Callable[[Iterable[Document], str], Iterable[str] | Iterable[bytes]] | None = None
    sidecar_finder: Callable[[InputFile], list[Path]] | None = None
    # What `writer` cannot represent, untranslated. It completes the sentence of `export_warning`.
    omitted_data: str = ""

    @property
    def label(self) -> str:
        return _(self.title)

    @property
    def export_warning(self) -> str:
        """The translated warning that an export in this format omits data, or "" if it is lossless."""
        if not self.omitted_data:
            return ""
        return _("“%(format)s” leaves out %(what)s.") % {"format": self.label, "what": _(self.omitted_data)}

    @property
    def is_readable(self) -> bool:
        return self.reader is not None

    @property
    def is_importable(self) -> bool:
        return self.is_readable or self.is_lexicon

    @property
    def is_writable(self) -> bool:
        return self.writer is not None


# The keys are public: they are the values of `--format` and of the API's `format`.
FORMATS = {
    "xlsx": Format(
        title="XLSX",
        extension=".xlsx",
        mime_type=xlsx.MIME_TYPE,
        signature=xlsx.matches_file,
        is_binary=True,
        reader=table_reader.read_xlsx_documents,
        writer=table_writer.write_xlsx_documents,
    ),
    "semcor-sgml": Format(
        title="SemCor SGML",
        extension=".sgml",
        signature=semcor.matches_sgml_file,
        reader=semcor.read_documents,
        writer=semcor.write_sgml_documents,
    ),
    "semcor": Format(
        title="SemCor XML",
        extension=".xml",
        mime_type=_XML_MIME_TYPE,
        signature=semcor.matches_file,
        reader=semcor.read_documents,
        writer=semcor.write_documents,
    ),
    "ufsac": Format(
        title="UFSAC",
        extension=".xml",
        mime_type=_XML_MIME_TYPE,
        signature=ufsac.matches_file,
        reader=ufsac.read_documents,
        writer=ufsac.write_documents,
    ),
    "wsd": Format(
        title=gettext_noop("WSD XML and keys"),
        extension=".zip",
        mime_type="application/zip",
        signature=wsd.matches_file,
        reader=wsd.read_documents,
        writer=wsd.write_documents,
        sidecar_finder=wsd.find_sidecar_files,
    ),
    "wsd-xml": Format(
        title=gettext_noop("WSD XML alone"),
        extension=".data.xml",
        mime_type=_XML_MIME_TYPE,
        writer=wsd.write_xml_documents,
        omitted_data=gettext_noop("the senses, which are in the keys"),
    ),
    "wsd-keys": Format(
        title=gettext_noop("WSD keys alone"),
        extension=".gold.key.txt",
        writer=wsd.write_key_documents,
        omitted_data=gettext_noop("all but the senses, and does not mark suggestions"),
    ),
    "tei": Format(
        title="TEI",
        extension=".xml",
        mime_type=_XML_MIME_TYPE,
        signature=tei_reader.matches_file,
        reader=tei_reader.read_documents,
        writer=tei_writer.write_documents,
    ),
    "tmx": Format(
        title="TMX",
        extension=".tmx",
        mime_type=_XML_MIME_TYPE,
        signature=parallel.matches_tmx_file,
        reader=parallel.read_documents,
    ),
    "jsonl": Format(
        title="JSON Lines",
        extension=".jsonl",
        mime_type="application/jsonl",
        signature=jsonl.matches_file,
        reader=jsonl.read_documents,
        writer=jsonl.write_documents,
    ),
    "conllu": Format(
        title="CoNLL-U",
        extension=".conllu",
        signature=conllu.matches_file,
        scorer=conllu.score_file,
        reader=conllu.read_documents,
        writer=conllu.write_documents,
    ),
    "webanno": Format(
        title="WebAnno TSV 3", extension=".tsv", signature=webanno.matches_file, reader=webanno.read_documents
    ),
    "docx": Format(
        title="DOCX",
        extension=".docx",
        signature=office.matches_docx_file,
        is_binary=True,
        reader=office.read_docx_documents,
    ),
    "odt": Format(
        title="ODT",
        extension=".odt",
        signature=office.matches_odt_file,
        is_binary=True,
        reader=office.read_odt_documents,
    ),
    "pharaoh": Format(
        title=gettext_noop("Parallel text with Pharaoh links"),
        extension=".txt",
        scorer=pharaoh.score_file,
        reader=pharaoh.read_documents,
        writer=pharaoh.write_documents,
        sidecar_finder=pharaoh.find_sidecar_files,
        omitted_data=gettext_noop("all but the words and links"),
    ),
    "links": Format(title=gettext_noop("Word links"), extension=".txt", signature=pharaoh.matches_links_file),
    "keys": Format(title=gettext_noop("Sense keys"), extension=".txt", signature=wsd_keys.matches_file),
    "omw": Format(
        title=gettext_noop("Lemmas linked to WordNet"), extension=".tab", signature=omw.matches_file, is_lexicon=True
    ),
    "wn-lmf": Format(title="WN-LMF", extension=".xml", signature=lmf.matches_file, is_lexicon=True),
    "babelnet": Format(
        title=gettext_noop("BabelNet table"), extension=".tsv", signature=omw.matches_babelnet_file, is_lexicon=True
    ),
    "lexicon": Format(
        title=gettext_noop("Tag lexicon"),
        extension=".tsv",
        scorer=lexicons.score_tag_file,
        is_lexicon=True,
        is_word_list=True,
    ),
    "csv": Format(
        title="CSV",
        extension=".csv",
        mime_type="text/csv; charset=utf-8",
        scorer=table_reader.score_csv_file,
        reader=table_reader.read_csv_documents,
        writer=table_writer.write_csv_documents,
    ),
    "slashed": Format(
        title=gettext_noop("word/TAG"),
        extension=".txt",
        scorer=word_tag.score_file,
        reader=word_tag.read_documents,
    ),
    "vertical": Format(
        title=gettext_noop("A token a line"),
        extension=".tsv",
        signature=vertical.matches_export_file,
        scorer=vertical.score_file,
        reader=vertical.read_documents,
        writer=vertical.write_documents,
        omitted_data=gettext_noop("comments, sentence ids, multiwords, empty nodes, source sentences and links"),
    ),
    "aligned": Format(
        title=gettext_noop("Parallel text in two files"),
        extension=".txt",
        scorer=parallel.score_aligned_file,
        reader=parallel.read_aligned_documents,
        sidecar_finder=parallel.find_sidecar_files,
    ),
    "word-pairs": Format(
        title=gettext_noop("Word pairs"),
        extension=".tsv",
        scorer=lexicons.score_word_pair_file,
        is_lexicon=True,
        is_word_list=True,
    ),
    "parallel": Format(
        title=gettext_noop("Parallel text in two columns"),
        extension=".tsv",
        scorer=parallel.score_two_column_file,
        reader=parallel.read_documents,
    ),
    "lines": Format(
        title=gettext_noop("Lines of spaced words"),
        extension=".txt",
        reader=tokenized_text.read_documents,
        writer=tokenized_text.write_documents,
        omitted_data=gettext_noop("all but the words"),
    ),
    "sentences": Format(
        title=gettext_noop("A sentence a line"),
        extension=".txt",
        is_raw_text=True,
        reader=plain_text.read_presegmented_documents,
    ),
    "verse": Format(
        title=gettext_noop("Verse: a line end always ends a sentence"),
        extension=".txt",
        is_raw_text=True,
        reader=plain_text.read_verse_documents,
    ),
    "paragraphs": Format(
        title=gettext_noop("Paragraphs: a line end never ends a sentence"),
        extension=".txt",
        is_raw_text=True,
        reader=plain_text.read_paragraph_documents,
    ),
    "text": Format(
        title=gettext_noop("Plain text"),
        extension=".txt",
        scorer=plain_text.score_file,
        is_raw_text=True,
        reader=plain_text.read_documents,
        writer=plain_text.write_documents,
        omitted_data=gettext_noop("all but the text"),
    ),
}


def get_format(name: str) -> Format:
    """Return `FORMATS[name]`, or raise a `UserError` that lists the valid names."""
    if name not in FORMATS:
        names = ", ".join(key for key, format in FORMATS.items() if format.is_readable or format.is_writable)
        message = _("There is no format “%(format)s”. Choose one of: %(names)s.")
        raise UserError(message % {"format": name, "names": names})
    return FORMATS[name]
