"""SemCor, as Princeton's SGML and as NLTK's XML.

The SGML has unquoted attributes and unescaped ampersands, which no XML parser accepts. So both variants are read with
one regular expression.
"""

import html
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.core.languages import get_primary_subtag
from corpora.core.misc import get_misc_value
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import conllu_misc, xml_common
from corpora.formats.documents import group_into_documents, number_sentences
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

_MARKUP_ITEM = re.compile(
    r"""\s*(?:
        <((?:wf|punc)\b[^<>]*)>([^<]*)</(?:wf|punc)\s*>  # A token: its start tag and its form.
        | <!--.{0,9999}?-->                              # A comment.
        | <([^<>]*)>                                     # Any other tag.
        | (\S[^<\n]{0,30})                               # Text outside a token, which is an error.
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# A name, then a value that is double-quoted, single-quoted or unquoted.
_ATTRIBUTE = re.compile(r"""(?<![\w.-])([\w.-]+)\s*=\s*(?:"([^"]*)"|'([^'\s]*)'(?!\S)|(\S*))""")
# The second alternative consumes the values that need their quotes, so that the first cannot match inside them.
_QUOTED_VALUE = re.compile(r'="([^\s"\'][^\s"]*)"|="[^"]*"')
_CHARACTER_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
# SemCor's own attribute names are case-insensitive. Others are MISC keys, which keep their case.
_SEMCOR_ATTRIBUTES = {
    "cmd",
    "pos",
    "lemma",
    "wnsn",
    "lexsn",
    "pn",
    "rdf",
    "ot",
    "filename",
    "snum",
    "pnum",
    "paras",
    "concordance",
}
# The first character of `lexsn`: noun, verb, adjective, adverb or adjective satellite.
_SYNSET_TYPES = ("1", "2", "3", "4", "5")

# UPOS distinguishes these words from other verbs, prepositions and adverbs. Penn tags do not.
_BE_FORMS = {"be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re", "'s"}
_HAVE_AND_DO_FORMS = {"have", "has", "had", "having", "'ve", "'d", "do", "does", "did"}
_SUBORDINATORS = {"that", "if", "because", "whether", "while", "although", "though", "unless", "whereas"}
_NEGATIONS = {"not", "n't"}
_FUNCTION_WORDS = _BE_FORMS | _HAVE_AND_DO_FORMS | _SUBORDINATORS | _NEGATIONS
_SYMBOLS = set("$%&+*/=#")


def _has_semcor_root(input_file: InputFile) -> bool:
    return xml_common.get_root_name(input_file) in ("contextfile", "context")


def matches_file(input_file: InputFile) -> bool:
    return _has_semcor_root(input_file) and not matches_sgml_file(input_file)


def matches_sgml_file(input_file: InputFile) -> bool:
    """Return whether the file is SemCor with unquoted attribute values."""
    return _has_semcor_root(input_file) and bool(re.search(r"<(?:context|s|wf) \w+=[^\"']", input_file.head))


def _unescape_text(text: str) -> str:
    if "&" not in text:
        return text
    return _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), text)


def _parse_attributes(start_tag: str) -> dict[str, str]:
    attributes = {}
    for name, double_quoted, single_quoted, unquoted in _ATTRIBUTE.findall(start_tag):
        if name.lower() in _SEMCOR_ATTRIBUTES:
            name = name.lower()
        attributes[name] = _unescape_text(double_quoted or single_quoted or unquoted)
    return attributes


def _derive_punctuation_tags(form: str) -> tuple[str, str]:
    """Return the (UPOS, XPOS) of a `<punc>` element."""
    if form in _SYMBOLS:
        return "SYM", ""
    if form[0].isalpha():
        return "X", ""
    return "PUNCT", ""


def _derive_word_tags(pos: str, form: str, has_sense: bool) -> tuple[str, str]:
    """Return the (UPOS, XPOS) of a word whose `pos` attribute is `pos`."""
    upos, xpos = derive_tag_columns(pos)
    word = form.lower()
    if xpos.startswith("VB") and (word in _BE_FORMS or (word in _HAVE_AND_DO_FORMS and not has_sense)):
        upos = "AUX"
    elif xpos == "IN" and word in _SUBORDINATORS:
        upos = "SCONJ"
    elif xpos == "RB" and word in _NEGATIONS:
        upos = "PART"
    return upos, xpos


def _get_default_cmd(has_sense: bool) -> str:
    """Return the value of the `cmd` attribute that the reader discards and the writer restores."""
    return "done" if has_sense else "ignore"


@lru_cache(maxsize=30_000)
def _parse_prototype(start_tag: str, form: str) -> Token:
    """Return the token prototype of a `<wf>` or `<punc>` `start_tag`. `form` is "" unless it affects the UPOS."""
    attributes = _parse_attributes(start_tag)
    if lexsn := attributes.pop("lexsn", ""):
        key_lemma = attributes.get("lemma", "")
        attributes["SenseKey"] = ";".join(f"{key_lemma}%{suffix}" for suffix in lexsn.split(";"))
    # The writer adds `own_lemma` when the token's lemma differs from that of its sense key.
    if "own_lemma" in attributes:
        attributes["lemma"] = attributes.pop("own_lemma")
    has_sense = "SenseKey" in attributes or "Synset" in attributes
    if attributes.get("cmd") == _get_default_cmd(has_sense):
        del attributes["cmd"]
    if start_tag[0] in "wW" or "pos" in attributes:
        implied_tags = _derive_word_tags(attributes.pop("pos", ""), form, has_sense)
    else:
        implied_tags = _derive_punctuation_tags(form)
    return xml_common.parse_prototype(tuple(attributes.items()), implied_tags)


def read_documents(input_file: InputFile) -> Iterator[Document]:
    """Read either variant. Set `input_file.lang`, if it is empty, to the declared language; English for Brown."""
    if match := re.search(r"<contextfile\b[^<>]*", input_file.head, re.IGNORECASE):
        attributes = _parse_attributes(match[0])
        is_brown = attributes.get("concordance", "").startswith("brown")
        input_file.lang = input_file.lang or attributes.get("lang", "en" if is_brown else "")
    return group_into_documents(input_file, _parse_file(input_file))


def _read_chunks(input_file: InputFile) -> Iterator[tuple[int, str]]:
    """Yield (first line number, text) for chunks that end after `</s>`, so that no token spans two chunks."""
    line_number = 1
    pending_blocks: list[str] = []
    for block in input_file.read_blocks():
        pending_line_count = pending_blocks[-1].count("\n") if pending_blocks else 0
        xml_common.reject_entities(input_file, block, line_number + pending_line_count)
        end_tag_offset = max(block.rfind("</s>"), block.rfind("</S>"))
        if end_tag_offset < 0:
            pending_blocks.append(block)
            continue
        end = end_tag_offset + len("</s>")
        chunk = "".join([*pending_blocks, block[:end]])
        yield line_number, chunk
        line_number += chunk.count("\n")
        pending_blocks = [block[end:]]
    yield line_number, "".join(pending_blocks).rstrip()


def _read_structural_tags(input_file: InputFile) -> Iterator[tuple[int, str, dict[str, str], list[Token]]]:
    """Yield (line number, name, attributes, tokens since the previous item) for each s, /s, p, context and /context.

    A final item with the name "" marks the end of the file.
    """
    tokens: list[Token] = []
    for line_number, chunk in _read_chunks(input_file):
        # `line_number` is the line of this offset. It is not updated for tokens, which would be slow.
        counted_offset = 0
        for match in _MARKUP_ITEM.finditer(chunk):
            token_tag, form, other_tag, unexpected_text = match.groups()
            if token_tag and (form := form.strip(" \t\n")):
                if not form.isalnum():
                    form = xml_common.normalize_value(_unescape_text(form)) or "_"
                # Leave the form out of the cache key when possible, to get more cache hits.
                affects_upos = token_tag[0] in "pP" or form.lower() in _FUNCTION_WORDS
                prototype = _parse_prototype(token_tag, form if affects_upos else "")
                tokens.append(xml_common.copy_prototype(prototype, len(tokens) + 1, form))
                continue
            offset = match.end() - len(match[0].lstrip())
            line_number += chunk.count("\n", counted_offset, offset)
            counted_offset = offset
            name = other_tag.split()[0].lower() if other_tag and not other_tag.isspace() else ""
            if token_tag or unexpected_text or name.lstrip("/") in ("wf", "punc"):
                message = _("“%(text)s” is not a whole word. Write each as <wf …>word</wf>.")
                raise input_file.build_error(line_number, message, text=" ".join(match[0].split())[:60])
            if name in ("s", "/s", "p", "context", "/context"):
                yield line_number, name, _parse_attributes(other_tag), tokens
                tokens = []
    yield line_number, "", {}, tokens


def _parse_file(input_file: InputFile) -> Iterator[Document | Sentence]:
    id_prefix = _build_id_prefix(input_file.stem)
    # Set from a `<p>` until the end of its first sentence.
    paragraph_number = ""
    is_in_document = False
    # None outside a sentence.
    sentence_attributes: dict[str, str] | None = None
    for line_number, name, attributes, tokens in _read_structural_tags(input_file):
        if not name and (is_in_document or sentence_attributes is not None):
            message = _("the file ends in the middle of a document. Copy it again, whole.")
            raise input_file.build_error(line_number, message)
        if name == "/s" and sentence_attributes is not None:
            if tokens:
                yield xml_common.parse_sentence(input_file, tokens, sentence_attributes, line_number)
            sentence_attributes = None
            paragraph_number = ""
        elif name == "/s" or tokens or sentence_attributes is not None:
            message = _("an <s> or </s> is missing before here. Put each sentence between them.")
            raise input_file.build_error(line_number, message)
        elif name == "s":
            sentence_attributes = _convert_numbers_to_ids(attributes, id_prefix, paragraph_number)
        elif name == "p":
            paragraph_number = attributes.get("pnum", "")
        elif name == "context":
            is_in_document = True
            attributes.pop("paras", None)
            document = xml_common.parse_document(attributes, "filename")
            yield document
            id_prefix = _build_id_prefix(document.name or input_file.stem)
        else:
            is_in_document = False


def _build_id_prefix(document_name: str) -> str:
    """Return the prefix of a document's ids, such as "br-a01." in "br-a01.p1" and "br-a01.s1"."""
    return f"{document_name.replace(' ', '_')}."


def _convert_numbers_to_ids(attributes: dict[str, str], id_prefix: str, paragraph_number: str) -> dict[str, str]:
    """Return the `attributes` of an `<s>` with CoNLL-U's `newpar id` and `sent_id` in place of SemCor's numbers."""
    sentence_number = attributes.pop("snum", "")
    ids = {
        "newpar id": f"{id_prefix}p{paragraph_number}" if paragraph_number else "",
        "sent_id": f"{id_prefix}s{sentence_number}" if sentence_number else "",
    }
    return ids | attributes


def _extract_number(value: str, prefix: str) -> str:
    """Return the digits of an id `value` that is `prefix` followed by digits, else ""."""
    number = value.removeprefix(prefix)
    return number if value.startswith(prefix) and number.isdigit() else ""


@lru_cache(maxsize=30_000)
def _serialize_token(columns: tuple[str, ...], is_english: bool) -> str:
    """Return the element of the token whose `conllu_misc.get_token_columns` are `columns`."""
    token = conllu_misc.parse_token(0, *columns)
    name, attributes = _build_token_element(token, is_english)
    return f"<{name}{xml_common.serialize_attributes(attributes)}>{xml_common.escape_text(token.form)}</{name}>"


def _build_token_element(token: Token, is_english: bool) -> tuple[str, dict[str, str]]:
    """Return the element name, "punc" or "wf", and the attributes of `token`."""
    has_sense = bool(token.sense_keys) or token.sense[:1].isdigit()
    may_be_punctuation = token.upos in ("PUNCT", "SYM", "X") and not token.xpos and not has_sense
    if may_be_punctuation and not get_misc_value(token.misc, "cmd"):
        implied_tags = _derive_punctuation_tags(token.form)
        if implied_tags[0] == token.upos:
            return "punc", xml_common.build_token_attributes(token, implied_tags)
    pos = token.xpos or token.upos
    attributes = {"cmd": _get_default_cmd(has_sense)}
    if pos:
        attributes["pos"] = pos
    attributes |= xml_common.build_token_attributes(token, _derive_word_tags(pos, token.form, has_sense))
    key_lemmas, _separators, suffixes = zip(*(key.partition("%") for key in token.sense_keys.split(";")), strict=True)
    # Readers join `lemma` and `lexsn` into a key of the English WordNet, which is wrong for any other language.
    if is_english and len(set(key_lemmas)) == 1 and all(suffix.startswith(_SYNSET_TYPES) for suffix in suffixes):
        attributes.pop("SenseKey", None)
        attributes["lemma"] = key_lemmas[0]
        attributes["lexsn"] = ";".join(suffixes)
        if key_lemmas[0] != token.lemma:
            attributes["own_lemma"] = token.lemma
    else:
        # NLTK assumes that a word with `wnsn` has a `lexsn`.
        attributes.pop("wnsn", None)
    return "wf", _sort_attributes(attributes)


def _sort_attributes(attributes: dict[str, str]) -> dict[str, str]:
    """Return `attributes` in Princeton's order: cmd, rdf, pos, lemma, wnsn, lexsn, pn. MISC items keep their order."""
    if "rdf" not in attributes and "pn" not in attributes:
        return attributes
    names = [name for name in attributes if name not in ("pos", "lemma", "lexsn")]
    index = names.index("rdf") + 1 if "rdf" in names else 1
    names[index:index] = [name for name in ("pos", "lemma") if name in attributes]
    if "lexsn" in attributes:
        names.insert(names.index("wnsn" if "wnsn" in names else "lemma") + 1, "lexsn")
    return {name: attributes[name] for name in names}


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    """Write NLTK's XML."""
    yield xml_common.XML_DECLARATION
    yield from _serialize_context_file(documents, lang)


def write_sgml_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    """Write Princeton's SGML, which quotes an attribute value only when necessary."""
    for chunk in _serialize_context_file(documents, lang):
        yield _QUOTED_VALUE.sub(lambda match: f"={match[1]}" if match[1] else match[0], chunk)


def _serialize_context_file(documents: Iterable[Document], lang: str) -> Iterator[str]:
    primary_subtag = get_primary_subtag(lang)
    is_english = primary_subtag in ("", "und", "en")
    attributes = {"concordance": "brown"} if primary_subtag == "en" else {"concordance": "orpail", "lang": lang}
    yield f"<contextfile{xml_common.serialize_attributes(attributes)}>\n"
    for document, sentences in number_sentences(documents):
        yield from _serialize_context(document, sentences, is_english)
    yield "</contextfile>\n"


def _serialize_context(
    document: Document, sentences: Iterable[tuple[int, Sentence]], is_english: bool
) -> Iterator[str]:
    """Yield the `<context>` element of `document`. Numbers come from the sentences' ids where those have any."""
    document = replace(document, metadata=document.metadata | {"paras": "yes"})
    yield f"<context{xml_common.serialize_document_attributes(document, 'filename')}>\n"
    id_prefix = _build_id_prefix(document.name)
    paragraph_count = 0
    for default_number, sentence in sentences:
        paragraph_number = _extract_number(sentence.get_comment("newpar id"), f"{id_prefix}p")
        sentence_number = _extract_number(sentence.get_comment("sent_id"), f"{id_prefix}s")
        if paragraph_count == 0 or any(line.startswith("# newpar") for line in sentence.comments):
            if paragraph_count > 0:
                yield "</p>\n"
            paragraph_count += 1
            yield f'<p pnum="{paragraph_number or paragraph_count}">\n'
        implied_comments = (
            f"# newpar id = {id_prefix}p{paragraph_number}",
            f"# sent_id = {id_prefix}s{sentence_number}",
        )
        conllu_attribute = xml_common.build_conllu_attribute(sentence, implied_comments)
        start_tag = f'<s snum="{sentence_number or default_number}"{xml_common.serialize_attributes(conllu_attribute)}>'
        token_lines = [_serialize_token(conllu_misc.get_token_columns(token), is_english) for token in sentence.tokens]
        yield "\n".join([start_tag, *token_lines, "</s>\n"])
    if paragraph_count > 0:
        yield "</p>\n"
    yield "</context>\n"
