"""JSON Lines: one sentence per line, with every field of its tokens.

The reader also accepts the shape of machine-learning datasets: `tokens` as strings, and parallel lists such as `upos`.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from corpora.core.document import Document, Multiword, Sentence, Token
from corpora.core.misc import escape_misc_value
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import conllu, conllu_misc, plain_text
from corpora.formats.documents import group_into_documents, merge_document_parts
from corpora.formats.input_file import InputFile
from corpora.formats.xml_common import normalize_value
from corpora.i18n import gettext as _

JsonObject = dict[str, object]

# The key of a parallel list -> the key of its values in a token object. "tag" may be a UPOS or an XPOS.
_TOKEN_KEY_BY_LIST_KEY = {
    "lemma": "lemma",
    "lemmas": "lemma",
    "upos": "upos",
    "xpos": "xpos",
    "feats": "feats",
    "glosses": "gloss",
    "tags": "tag",
    "pos": "tag",
    "pos_tags": "tag",
}
# The JSON keys of `Token`, some of which differ from its attribute names.
_TOKEN_KEYS = frozenset(field.encode_name for field in msgspec.structs.fields(Token))


class SentenceRecord(Struct, omit_defaults=True):
    """One line of the file. The field names are the keys of the exported JSON."""

    document: str = ""
    # The document's metadata, set on its first sentence only.
    metadata: dict[str, str] = {}
    text: str = ""
    comments: list[str] = []
    tokens: list[Token] = []
    multiwords: list[Multiword] = []
    empty_nodes: list[list[str]] = []
    source: list[Token] = []


def matches_file(input_file: InputFile) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', input_file.head))


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_file(input_file: InputFile) -> Iterator[Document | Sentence]:
    document_name = None
    for line_number, line in enumerate(input_file.read_lines(), 1):
        if not line.strip():
            continue
        record = _parse_record(input_file, line, line_number)
        if record.document != document_name:
            document_name = record.document
            metadata = {normalize_value(key): normalize_value(value) for key, value in record.metadata.items()}
            yield Document(normalize_value(document_name), [], metadata)
        if record.tokens:
            sentence = Sentence(
                record.tokens,
                comments=record.comments,
                multiwords=record.multiwords,
                empty_nodes=record.empty_nodes,
                source=record.source,
            )
            yield _validate_sentence(input_file, sentence, line_number)
        elif record.text.strip():
            for sentence in plain_text.segment_text(input_file, record.text, record.comments):
                yield _validate_sentence(input_file, sentence, line_number)
        else:
            message = _("this object has neither “tokens” nor “text”. Give it one of them.")
            raise input_file.build_error(line_number, message)


def _parse_record(input_file: InputFile, line: str, line_number: int) -> SentenceRecord:
    try:
        # Expand escapes such as \u0301 and normalize again: `InputFile` could not normalize them.
        line = unicodedata.normalize("NFC", msgspec.json.encode(msgspec.json.decode(line)).decode())
        fields = msgspec.json.decode(line, type=JsonObject)
        return msgspec.convert(_normalize_record(fields, input_file.lang), SentenceRecord, strict=False)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        message = _("this is not a sentence in JSON (%(error)s). Write one object a line, with its “tokens”.")
        raise input_file.build_error(line_number, message, error=error) from None


def _normalize_keys(fields: JsonObject) -> JsonObject:
    """Return `fields` with lower-case keys and without null values."""
    return {key.lower(): value for key, value in fields.items() if value is not None}


def _normalize_record(fields: JsonObject, lang: str) -> JsonObject:
    """Convert `fields` to the shape of `SentenceRecord`. Each unknown key becomes a comment."""
    fields = _normalize_keys(fields)
    items = msgspec.convert(fields.get("tokens", []), list[str | JsonObject])
    tokens: list[JsonObject] = [{"form": item} if isinstance(item, str) else item for item in items]
    for list_key in [key for key in fields if key in _TOKEN_KEY_BY_LIST_KEY]:
        token_key = _TOKEN_KEY_BY_LIST_KEY[list_key]
        values = msgspec.convert(fields.pop(list_key), list[str | None])
        tokens = [token | {token_key: value} for token, value in zip(tokens, values, strict=True)]
    comments = msgspec.convert(fields.get("comments", []), list[str])
    for key, value in fields.items():
        if key not in SentenceRecord.__struct_fields__:
            comment_key = "sent_id" if key == "id" else key
            comments.append(f"# {comment_key} = {_to_string(value)}")
    tokens = [_normalize_token(token, token_id, lang) for token_id, token in enumerate(tokens, 1)]
    return fields | {"comments": comments, "tokens": tokens}


def _normalize_token(fields: JsonObject, token_id: int, lang: str) -> JsonObject:
    """Convert `fields` to the shape of `Token`. Each unknown key becomes a MISC item."""
    fields = _normalize_keys(fields)
    if "tag" in fields:
        upos, xpos = derive_tag_columns(_to_string(fields.pop("tag")), lang)
        fields.setdefault("upos", upos)
        fields.setdefault("xpos", xpos)
    extra_items = [
        f"{key}={escape_misc_value(_to_string(value))}" for key, value in fields.items() if key not in _TOKEN_KEYS
    ]
    misc = conllu_misc.join_items([_to_string(fields.get("misc", "")), *extra_items])
    return fields | {"id": token_id, "head": _to_string(fields.get("head", "")), "misc": misc}


def _to_string(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _validate_sentence(input_file: InputFile, sentence: Sentence, line_number: int) -> Sentence:
    """Return `sentence` after a round trip through CoNLL-U, since JSON can hold values that CoNLL-U cannot."""
    tokens = [_validate_token(input_file, token, line_number) for token in sentence.tokens]
    non_token_text = re.sub("[\x00-\x08\x0b-\x1f]", " ", "\n".join(conllu.get_non_token_lines(sentence)))
    return conllu.build_sentence(input_file, tokens, non_token_text.split("\n"), line_number)


def _validate_token(input_file: InputFile, token: Token, line_number: int) -> Token:
    if not token.form.strip():
        raise input_file.build_error(line_number, _("word %(id)s has no “form”. Give it one."), id=token.id)
    columns = (token.form, token.lemma, token.upos, token.xpos, token.feats, token.head, token.deprel, token.deps)
    if re.search("[\x00-\x1f]", "".join([*columns, token.misc, token.gloss, token.sense])):
        message = _("word %(id)s has a tab, a line break or another control character in a value. Remove it.")
        raise input_file.build_error(line_number, message, id=token.id)
    if token.sense and not conllu_misc.parse_sense_label(token.sense):
        message = _("“%(sense)s” is not a sense. Write a synset such as 01234567-n, or new: and a definition.")
        raise input_file.build_error(line_number, message, sense=token.sense[:60])
    parsed_token = conllu_misc.parse_token(token.id, *columns, conllu_misc.serialize_misc(token))
    return replace(parsed_token, is_retokenized=token.is_retokenized)


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[bytes]:
    for document, sentences in merge_document_parts(documents):
        for index, sentence in enumerate(sentences):
            record = SentenceRecord(
                document=document.name,
                metadata=document.metadata if index == 0 else {},
                text=sentence.text,
                comments=sentence.comments,
                tokens=[conllu_misc.strip_layer_items(token) for token in sentence.tokens],
                multiwords=sentence.multiwords,
                empty_nodes=sentence.empty_nodes,
                source=sentence.source,
            )
            yield msgspec.json.encode(record) + b"\n"
