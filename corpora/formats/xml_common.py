"""Shared by the XML formats: a safe streaming parser, and the conversion of tokens and sentences to attributes.

To be lossless, a writer stores what its format cannot express in extra attributes: one for each CoNLL-U column or MISC
item of a token, and `conllu` for the comments, multiwords and empty nodes of a sentence.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import cast

from msgspec.structs import replace
lazy from lxml import etree

from corpora.core.document import Document, Sentence, Token, get_comment_key
from corpora.core.misc import escape_misc_value, unescape_misc_value
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import conllu, conllu_misc
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

type Element = etree._Element

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# The CoNLL-U columns between LEMMA and MISC, by their names as `Token` fields and as XML attributes.
COLUMN_FIELDS = ("upos", "xpos", "feats", "head", "deprel", "deps")
# Attribute names that a reader interprets, and that a MISC item therefore cannot use.
_RESERVED_NAMES = {
    *COLUMN_FIELDS,
    "misc",
    "lemma",
    "own_lemma",
    "pos",
    "id",
    "lexsn",
    "surface_form",
    "wn30_key",
    "xmlns",
}
_ATTRIBUTE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;", "\r": "&#13;"}
_SPECIAL_CHARACTER = re.compile(r'[&<>"\x00-\x1f\ufffe\uffff]')
# Processing instructions, comments and the doctype, then the local name of the root element.
_ROOT_START = re.compile(
    r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^\[>]|\[.*?\])*+>)\s*)*+<(?:\w+:)?([\w.]+)", re.DOTALL
)


def get_root_name(input_file: InputFile) -> str:
    """Return the lower-case name of the root element, or "" if the file is not markup."""
    match = _ROOT_START.match(input_file.head)
    return match[1].lower() if match else ""


def reject_entities(input_file: InputFile, text: str, first_line_number: int) -> None:
    """Raise `UserError` if `text`, which starts at `first_line_number`, declares an entity."""
    if "<!ENTITY" in text:
        line_number = first_line_number + text.count("\n", 0, text.index("<!ENTITY"))
        message = _("the file declares entities, which are never expanded. Spell them out.")
        raise input_file.build_error(line_number, message)


def iter_events(input_file: InputFile, names: Iterable[str]) -> Iterator[tuple[bool, str, Element]]:
    """Yield (is_start, local name, element) at the start and at the end of each element in `names`, in any namespace.

    An element's content is complete only at its end. Call `release_element` then, to keep memory use constant.
    """
    parser = etree.XMLPullParser(
        ("start", "end"),
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    line_number = 1
    try:
        for block in input_file.read_blocks():
            reject_entities(input_file, block, line_number)
            # Remove the XML declaration: the text is already decoded, whichever encoding that declares.
            parser.feed(re.sub(r"<\?xml\s.*?\?>", "", block, count=1) if line_number == 1 else block)
            line_number += block.count("\n")
            for event, event_data in parser.read_events():
                element = cast(etree._Element, event_data)
                yield event == "start", get_local_name(element), element
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg.strip())
        message = _("the XML is malformed (%(error)s). Repair it there.")
        raise input_file.build_error(error.lineno or line_number, message, error=cause) from None


def get_local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def get_attributes(element: Element) -> dict[str, str]:
    """Return the attributes of `element` by local name."""
    # Here and below, lxml's stubs allow `bytes`, which only Python 2 returned.
    items = cast("list[tuple[str, str]]", element.items())
    return {name.rpartition("}")[2]: value for name, value in items}


def get_text(element: Element) -> str:
    """Return the text of `element` and of its descendants."""
    return "".join(cast("Iterator[str]", element.itertext()))


def get_line_number(element: Element) -> int:
    return cast("int", element.sourceline)


def release_element(element: Element) -> None:
    """Free the content of `element`, and its preceding siblings."""
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]


def normalize_value(text: str) -> str:
    """Strip `text`, put it on one line, and convert it to NFC: `InputFile` cannot normalize character references."""
    text = text.strip(" \t\n\r")
    if not text.isprintable():
        text = re.sub(r" *[\t\n\r][ \t\n\r]*", " ", text)
    return unicodedata.normalize("NFC", text)


def escape_text(text: str) -> str:
    """Escape `text` for XML. Characters that XML cannot represent become U+FFFD."""
    return _SPECIAL_CHARACTER.sub(lambda match: _ESCAPES.get(match[0], "\ufffd"), text)


def serialize_attributes(attributes: Mapping[str, str]) -> str:
    """Return ` name="value"` for each item of `attributes`."""
    return "".join(f' {name}="{escape_text(value)}"' for name, value in attributes.items())


def parse_token(token_id: int, form: str, attributes: dict[str, str], implied_tags: tuple[str, str]) -> Token:
    """Build a token from the `attributes` that its format's reader has not consumed.

    `implied_tags` is the (UPOS, XPOS) derived from the format's own tag. `upos` and `xpos` attributes override it.
    """
    return copy_prototype(parse_prototype(tuple(attributes.items()), implied_tags), token_id, form)


@lru_cache(maxsize=10_000)
def parse_prototype(attributes: tuple[tuple[str, str], ...], implied_tags: tuple[str, str]) -> Token:
    """Return a token without id or form, for `copy_prototype`. Attributes repeat, so it is cached: never modify it."""
    values = {name: normalize_value(value) for name, value in attributes}
    implied_upos, implied_xpos = implied_tags
    columns = {name: values.pop(name) for name in ("lemma", *COLUMN_FIELDS) if name in values}
    columns.setdefault("upos", implied_upos)
    columns.setdefault("xpos", implied_xpos)
    misc = values.pop("misc", "")
    items = [f"{name}={value if value == '_' else escape_misc_value(value)}" for name, value in values.items()]
    token = conllu_misc.parse_token(0, "", misc=conllu_misc.join_items([misc, *items]), **columns)
    return conllu_misc.strip_layer_items(token)


def copy_prototype(prototype: Token, token_id: int, form: str) -> Token:
    """Return a copy of `prototype` with `token_id` and `form`, which shares no mutable value with it."""
    token = replace(prototype, id=token_id, form=form)
    if token.confidence:
        token.confidence = dict(token.confidence)
    return token


def get_explicit_columns(token: Token, implied_tags: tuple[str, str]) -> dict[str, str]:
    """Return the `COLUMN_FIELDS` of `token` that differ from `implied_tags`, or from "" for the other columns."""
    values = (token.upos, token.xpos, token.feats, token.head, token.deprel, token.deps)
    defaults = (*implied_tags, "", "", "", "")
    if values == defaults:
        return {}
    return {
        name: value for name, value, default in zip(COLUMN_FIELDS, values, defaults, strict=True) if value != default
    }


def build_token_attributes(token: Token, implied_tags: tuple[str, str]) -> dict[str, str]:
    """Return the attributes from which `parse_token`, given the same `implied_tags`, rebuilds `token`."""
    attributes = {"lemma": token.lemma} if token.lemma else {}
    attributes |= get_explicit_columns(token, implied_tags)
    attributes |= _convert_misc_to_attributes(conllu_misc.serialize_misc(token))
    return attributes


@lru_cache(maxsize=10_000)
def _convert_misc_to_attributes(misc: str) -> dict[str, str]:
    """Convert the longest suffix of the items of `misc` that survives a round trip to one attribute per item.

    The preceding items stay together in the attribute `misc`, which preserves the order of all items.
    """
    items = misc.split("|") if misc else []
    reversed_attributes: dict[str, str] = {}
    while items:
        name, _separator, escaped_value = items[-1].partition("=")
        if not _ATTRIBUTE_NAME.fullmatch(name) or name.lower() in _RESERVED_NAMES or name in reversed_attributes:
            break
        value = "_"
        if escaped_value != "_":
            value = unescape_misc_value(escaped_value)
            if value in ("", "_") or escape_misc_value(normalize_value(value)) != escaped_value:
                break
        reversed_attributes[name] = value
        items.pop()
    attributes = {"misc": "|".join(items)} if items else {}
    return attributes | dict(reversed(reversed_attributes.items()))


def build_tagged_attributes(token: Token, tag: str, lang: str) -> dict[str, str]:
    """Return `tag` as the attribute `pos`, followed by the attributes for everything in `token` that it omits."""
    attributes = {"pos": tag} if tag else {}
    return attributes | build_token_attributes(token, derive_tag_columns(tag, lang))


def parse_sentence(
    input_file: InputFile, tokens: list[Token], attributes: dict[str, str], line_number: int
) -> Sentence:
    """Build a sentence from `tokens` and the `attributes` of its element.

    Each attribute other than `conllu` becomes a comment, unless `conllu` has a comment with the same key.
    """
    embedded_lines = unicodedata.normalize("NFC", attributes.pop("conllu", "")).replace("\r", "").split("\n")
    # "newpar id" and "newpar" count as the same key.
    embedded_keys = {get_comment_key(line).removesuffix(" id") for line in embedded_lines}
    values = {"sent_id" if name == "id" else name: normalize_value(value) for name, value in attributes.items()}
    comments = [
        f"# {key} = {value}" for key, value in values.items() if value and key.removesuffix(" id") not in embedded_keys
    ]
    return conllu.build_sentence(input_file, tokens, comments + embedded_lines, line_number)


def build_conllu_attribute(sentence: Sentence, implied_comments: Iterable[str]) -> dict[str, str]:
    """Return {"conllu": the non-token lines of `sentence`}, or {} if there is none to write.

    `implied_comments` are those that `parse_sentence` rebuilds from the format's own attributes. It puts them first,
    so they are omitted only if they are the first lines.
    """
    lines = conllu.get_non_token_lines(sentence)
    omissible_lines = [line for line in implied_comments if line in lines]
    if lines[: len(omissible_lines)] == omissible_lines:
        lines = lines[len(omissible_lines) :]
    return {"conllu": "\n".join(lines)} if lines else {}


def parse_document(attributes: dict[str, str], name_attribute: str) -> Document:
    """Return an empty document, named by `attributes[name_attribute]`, with the other attributes as its metadata."""
    metadata = {_unescape_name(key): normalize_value(value) for key, value in attributes.items()}
    name = metadata.pop(name_attribute, "")
    return Document(name, [], metadata)


def serialize_document_attributes(document: Document, name_attribute: str) -> str:
    """Serialize the attributes from which `parse_document` rebuilds the name and metadata of `document`."""
    metadata = {_escape_name(key): value for key, value in document.metadata.items() if key and key != name_attribute}
    return serialize_attributes({name_attribute: document.name} | metadata)


def _escape_name(name: str) -> str:
    """Make `name` a valid attribute name, by writing each invalid character as `_x<hexadecimal code point>_`."""
    return re.sub(r"^[^A-Za-z]|[^A-Za-z0-9_.-]", lambda match: f"_x{ord(match[0]):02x}_", name)


def _unescape_name(name: str) -> str:
    def decode_character(match: re.Match[str]) -> str:
        character = chr(int(match[1], 16))
        return character if character.isprintable() else " "

    return re.sub("_x([0-9a-f]{2,5})_", decode_character, name)
