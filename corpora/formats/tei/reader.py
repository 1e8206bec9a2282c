"""Read TEI: its words with their annotations, and its speakers, divisions and header as metadata."""

from collections.abc import Iterator

from corpora.core.document import Document, Sentence
from corpora.formats import xml_common
from corpora.formats.documents import group_into_documents
from corpora.formats.input_file import InputFile
from corpora.formats.tei import header, writer
from corpora.formats.tei.blocks import Block, BlockReader
from corpora.formats.tei.words import parse_block


def matches_file(input_file: InputFile) -> bool:
    return xml_common.get_root_name(input_file) in ("tei", "tei.2", "teicorpus")


def read_documents(input_file: InputFile) -> Iterator[Document]:
    """Read each `<TEI>` element as a document. Set `input_file.lang`, if it is empty, to the first one's language."""
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_file(input_file: InputFile) -> Iterator[Document | Sentence]:
    for is_start, _name, root in xml_common.iter_events(input_file, ("TEI", "TEI.2")):
        if is_start:
            continue
        input_file.lang = input_file.lang or header.find_language(root)
        if root.get(writer.NAME_ATTRIBUTE) is not None:
            yield from writer.parse_export(input_file, root)
        else:
            yield Document("", [], header.parse_metadata(root))
            for text_element in root.iterchildren("{*}text"):
                for block in BlockReader(input_file).read_blocks(text_element):
                    yield from _parse_sentences(input_file, block)
        xml_common.release_element(root)


def _parse_sentences(input_file: InputFile, block: Block) -> Iterator[Sentence]:
    values = {"sent_id": (block.sentence_attributes or {}).get("id", "")} | block.context
    comments = [f"# {key} = {xml_common.normalize_value(value)}" for key, value in values.items() if value]
    for sentence in parse_block(input_file, block):
        sentence.comments = list(comments)
        yield sentence
