"""The paragraphs of Word and OpenDocument text files, which are read as plain text."""

import zipfile
from collections.abc import Callable, Iterator

lazy import odfdo
lazy from docx2txt.docx2txt import xml2text

from corpora.core.document import Document
from corpora.core.normalization import normalize_text
from corpora.formats import plain_text
from corpora.formats.documents import group_into_documents
from corpora.formats.input_file import ZIP_SIGNATURE, InputFile
from corpora.i18n import gettext as _

_DOCX_BODY_MEMBER = "word/document.xml"
_ODT_MIME_TYPE = b"application/vnd.oasis.opendocument.text"
# Footnotes, comments and deleted text.
_ODT_SKIPPED_ELEMENTS = "//text:note | //office:annotation | //text:tracked-changes"


def _read_member(input_file: InputFile, name: str, size: int = -1) -> bytes:
    """Return up to `size` bytes of the member `name`, or b"" if the file is not a zip that has it."""
    if not input_file.head_bytes.startswith(ZIP_SIGNATURE):
        return b""
    try:
        with zipfile.ZipFile(input_file.path) as archive, archive.open(name) as member:
            return member.read(size)
    # A damaged zip raises the errors of each compression library.
    except Exception:
        return b""


def matches_docx_file(input_file: InputFile) -> bool:
    return bool(_read_member(input_file, _DOCX_BODY_MEMBER, 1))


def matches_odt_file(input_file: InputFile) -> bool:
    return _read_member(input_file, "mimetype", len(_ODT_MIME_TYPE)) == _ODT_MIME_TYPE


def _extract_docx_text(input_file: InputFile) -> str:
    """Return the body. `docx2txt.process` would add the page headers and footers."""
    return xml2text(_read_member(input_file, _DOCX_BODY_MEMBER))


def _extract_odt_text(input_file: InputFile) -> str:
    body = odfdo.Document(input_file.path).body
    for element in body.get_elements(_ODT_SKIPPED_ELEMENTS):
        element.delete()
    # odfdo gives the text of a link with its address.
    for link in body.get_elements("//text:a"):
        link.tag = "text:span"
    paragraphs = body.get_elements("(//text:p | //text:h)[not(ancestor::text:p or ancestor::text:h)]")
    return "\n".join(paragraph.inner_text for paragraph in paragraphs)


def _read_documents(input_file: InputFile, extract_text: Callable[[InputFile], str]) -> Iterator[Document]:
    try:
        text = extract_text(input_file)
    # The libraries document no exceptions for a damaged file.
    except Exception as error:
        message = _("the document cannot be read (%(error)s). Save it again, or as plain text.")
        raise input_file.build_error(0, message, error=error) from None
    paragraphs = map(normalize_text, text.split("\n"))
    sentences = (sentence for paragraph in paragraphs for sentence in plain_text.segment_text(input_file, paragraph))
    return group_into_documents(input_file, sentences)


def read_docx_documents(input_file: InputFile) -> Iterator[Document]:
    return _read_documents(input_file, _extract_docx_text)


def read_odt_documents(input_file: InputFile) -> Iterator[Document]:
    return _read_documents(input_file, _extract_odt_text)
