"""Write TEI, and read it back. What TEI has no attribute for is in attributes of Orpail's own namespace."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from corpora.core.document import Document, Multiword, Sentence, Token
from corpora.formats import conllu, conllu_misc, xml_common
from corpora.formats.documents import merge_document_parts
from corpora.formats.input_file import InputFile
from corpora.formats.xml_common import XML_DECLARATION, Element, escape_text, serialize_attributes

_NAMESPACE = "urn:orpail:tei"
# The attribute of `<TEI>` that has the document's name, and so marks an export.
NAME_ATTRIBUTE = f"{{{_NAMESPACE}}}name"
# The fields of `Token` that are TEI's attributes, by attribute, and those that are Orpail's.
_FIELD_BY_ATTRIBUTE = {"lemma": "lemma", "pos": "upos", "msd": "feats"}
_OWN_FIELDS = ("xpos", "head", "deprel", "deps")


def _serialize_element(name: str, text: str, attributes: dict[str, str] | None = None) -> str:
    """Return an element that holds `text`, or "" if that is empty."""
    return f"<{name}{serialize_attributes(attributes or {})}>{escape_text(text)}</{name}>" if text else ""


def _serialize_header(name: str, metadata: dict[str, str], lang: str) -> str:
    """Return a header. Every item of `metadata` is a note, and some are also in their usual elements."""
    author, date, licence = [_serialize_element(key, metadata.get(key, "")) for key in ("author", "date", "licence")]
    title = escape_text(metadata.get("title", name))
    notes = "".join(_serialize_element("note", value, {"n": key}) for key, value in metadata.items())
    availability = licence and f"<availability>{licence}</availability>"
    language = (
        lang and f"<profileDesc><langUsage><language{serialize_attributes({'ident': lang})}/></langUsage></profileDesc>"
    )
    return (
        f"<teiHeader><fileDesc>\n<titleStmt><title>{title}</title>{author}</titleStmt>\n"
        f"<publicationStmt><publisher/>{availability}</publicationStmt>\n"
        f"{notes and f'<notesStmt>{notes}</notesStmt>'}<sourceDesc><bibl>{date}</bibl></sourceDesc>\n"
        f"</fileDesc>{language}</teiHeader>\n"
    )


def _serialize_token(token: Token, *, is_in_multiword: bool = False) -> str:
    attributes = {attribute: getattr(token, field) for attribute, field in _FIELD_BY_ATTRIBUTE.items()}
    attributes["norm"] = token.form if is_in_multiword else token.get_value("correct_form")
    attributes["join"] = "" if token.space_after or is_in_multiword else "right"
    attributes["xml:lang"] = token.lang
    attributes |= {f"orpail:{field}": getattr(token, field) for field in _OWN_FIELDS}
    attributes["orpail:misc"] = conllu_misc.serialize_misc(token)
    name = "pc" if token.upos == "PUNCT" else "w"
    text = "" if is_in_multiword else escape_text(token.form)
    return f"<{name}{serialize_attributes({key: value for key, value in attributes.items() if value})}>{text}</{name}>"


def _serialize_sentence(sentence: Sentence) -> str:
    parts = []
    for _index, surface in sorted(sentence.get_surface_tokens().items()):
        if isinstance(surface, Multiword):
            words = [
                _serialize_token(token, is_in_multiword=True)
                for token in sentence.tokens[surface.first - 1 : surface.last]
            ]
            join = "" if surface.space_after else ' join="right"'
            parts.append(f"<w{join}>{escape_text(surface.form)}{''.join(words)}</w>")
        else:
            parts.append(_serialize_token(surface))
        parts.append("\n" if surface.space_after else "")
    attributes = {
        "n": sentence.get_comment("sent_id"),
        "orpail:conllu": "\n".join(conllu.get_non_token_lines(sentence)),
    }
    return (
        f"<s{serialize_attributes({key: value for key, value in attributes.items() if value})}>{''.join(parts)}</s>\n"
    )


def _get_turn(sentence: Sentence) -> tuple[str, bool]:
    return sentence.get_comment("speaker"), bool(sentence.get_comment("stage_direction"))


def _serialize_body(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Yield `sentences` within the divisions, speeches and stage directions that their comments name."""
    for division, division_sentences in groupby(sentences, key=lambda sentence: sentence.get_comment("division")):
        yield f"<div{serialize_attributes({'n': division} if division else {})}>\n"
        for (speaker, is_stage), turn_sentences in groupby(division_sentences, key=_get_turn):
            start, end = "<p>", "</p>"
            if is_stage:
                start, end = "<stage>", "</stage>"
            elif speaker:
                start, end = f"<sp>{_serialize_element('speaker', speaker)}<p>", "</p></sp>"
            yield f"{start}\n"
            yield from map(_serialize_sentence, turn_sentences)
            yield f"{end}\n"
        yield "</div>\n"


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    yield f'{XML_DECLARATION}<teiCorpus xmlns="http://www.tei-c.org/ns/1.0" xmlns:orpail="{_NAMESPACE}">\n'
    yield _serialize_header("", {}, lang)
    for document, sentences in merge_document_parts(documents):
        yield f"<TEI{serialize_attributes({'orpail:name': document.name})}>\n"
        yield _serialize_header(document.name, document.metadata, lang)
        yield f"<text{serialize_attributes({'xml:lang': lang} if lang else {})}><body>\n"
        yield from _serialize_body(sentences)
        yield "</body></text></TEI>\n"
    yield "</teiCorpus>\n"


def parse_export(input_file: InputFile, root: Element) -> Iterator[Document | Sentence]:
    """Read one `<TEI>` element that `write_documents` wrote."""
    notes = root.iterfind("{*}teiHeader//{*}note")
    metadata = {note.get("n", ""): xml_common.normalize_value(note.text or "") for note in notes}
    yield Document(xml_common.normalize_value(root.get(NAME_ATTRIBUTE, "")), [], metadata)
    for element in root.iter("{*}s"):
        words = [word for word in element.iter("{*}w", "{*}pc") if not len(word)]
        tokens = [_parse_token(token_id, word) for token_id, word in enumerate(words, 1)]
        attributes = {"conllu": element.get(f"{{{_NAMESPACE}}}conllu", "")}
        if tokens:
            yield xml_common.parse_sentence(input_file, tokens, attributes, xml_common.get_line_number(element))


def _parse_token(token_id: int, element: Element) -> Token:
    values = {field: element.get(attribute, "") for attribute, field in _FIELD_BY_ATTRIBUTE.items()}
    values |= {field: element.get(f"{{{_NAMESPACE}}}{field}", "") for field in (*_OWN_FIELDS, "misc")}
    form = xml_common.normalize_value(element.text or element.get("norm", "")) or "_"
    columns = {field: xml_common.normalize_value(value) for field, value in values.items()}
    return conllu_misc.parse_token(token_id, form, **columns)
