"""UFSAC, the Unified Format for Sense Annotated Corpora."""

from collections.abc import Iterable, Iterator

from corpora.core.document import Document, Sentence, Token
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import xml_common
from corpora.formats.documents import group_into_documents, merge_document_parts
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

_MISC_KEY_BY_ATTRIBUTE = {"wn30_key": "SenseKey", "id": "Instance"}


def matches_file(input_file: InputFile) -> bool:
    return xml_common.get_root_name(input_file) == "corpus" and "surface_form" in input_file.head


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_file(input_file: InputFile) -> Iterator[Document | Sentence]:
    paragraph_count = 0
    # The first paragraph of a document is implicit, and gets no `# newpar` comment.
    needs_newpar = False
    for is_start, name, element in xml_common.iter_events(input_file, ("document", "paragraph", "sentence")):
        if is_start and name == "document":
            paragraph_count = 0
            yield xml_common.parse_document(xml_common.get_attributes(element), "id")
        elif is_start and name == "paragraph":
            paragraph_count += 1
            needs_newpar = paragraph_count > 1
        elif not is_start:
            if name == "sentence" and len(element):
                sentence = _parse_sentence(input_file, element)
                if needs_newpar and not _has_newpar(sentence):
                    sentence.comments.insert(0, "# newpar")
                needs_newpar = False
                yield sentence
            xml_common.release_element(element)


def _has_newpar(sentence: Sentence) -> bool:
    return any(line.startswith("# newpar") for line in sentence.comments)


def _parse_sentence(input_file: InputFile, element: xml_common.Element) -> Sentence:
    tokens = [_parse_token(input_file, token_id, child) for token_id, child in enumerate(element, 1)]
    return xml_common.parse_sentence(
        input_file, tokens, xml_common.get_attributes(element), xml_common.get_line_number(element)
    )


def _parse_token(input_file: InputFile, token_id: int, element: xml_common.Element) -> Token:
    attributes = {
        _MISC_KEY_BY_ATTRIBUTE.get(name, name): value for name, value in xml_common.get_attributes(element).items()
    }
    form = xml_common.normalize_value(attributes.pop("surface_form", ""))
    if not form:
        raise input_file.build_error(
            xml_common.get_line_number(element), _("this word has no surface_form. Give it one, or remove it.")
        )
    implied_tags = derive_tag_columns(xml_common.normalize_value(attributes.pop("pos", "")))
    return xml_common.parse_token(token_id, form, attributes, implied_tags)


def _serialize_token(token: Token) -> str:
    attribute_by_misc_key = {"Instance": "id"}
    # `wn30_key` is for WordNet sense keys only, not for BabelNet ids.
    if "%" in token.sense_keys:
        attribute_by_misc_key["SenseKey"] = "wn30_key"
    attributes = {"surface_form": token.form}
    for name, value in xml_common.build_tagged_attributes(token, token.xpos or token.upos, lang="").items():
        attributes[attribute_by_misc_key.get(name, name)] = value
    return f"<word{xml_common.serialize_attributes(attributes)}/>\n"


def _serialize_sentence(sentence: Sentence) -> str:
    sentence_id = sentence.get_comment("sent_id")
    attributes = {"id": sentence_id} if sentence_id else {}
    attributes |= xml_common.build_conllu_attribute(sentence, [f"# sent_id = {sentence_id}"])
    content = "".join(map(_serialize_token, sentence.tokens))
    return f"<sentence{xml_common.serialize_attributes(attributes)}>\n{content}</sentence>\n"


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    yield f"{xml_common.XML_DECLARATION}<corpus>\n"
    for document, sentences in merge_document_parts(documents):
        yield f"<document{xml_common.serialize_document_attributes(document, 'id')}>\n<paragraph>\n"
        for index, sentence in enumerate(sentences):
            if index > 0 and _has_newpar(sentence):
                yield "</paragraph>\n<paragraph>\n"
            yield _serialize_sentence(sentence)
        yield "</paragraph>\n</document>\n"
    yield "</corpus>\n"
