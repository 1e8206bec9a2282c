"""The XML of all-words WSD tasks, with its key files: Raganato's unified format, and the earlier SemEval-2013 one.

An instance is a token to disambiguate. The XML gives it an id, and a key file maps that id to its senses.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.core.misc import escape_misc_value, get_misc_value, replace_misc_value
from corpora.core.senses import get_synset_ids
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import conllu_misc, wsd_keys, xml_common
from corpora.formats.documents import group_into_documents, number_sentences
from corpora.formats.input_file import InputFile
from corpora.formats.zip_stream import stream_zip
from corpora.i18n import gettext as _

# Instance id -> its keys in each key file that has any for it, in order of preference.
KeysByInstance = dict[str, list[list[str]]]

# A larger key file is spooled to disk while the XML is written.
_MAX_IN_MEMORY_KEY_FILE_SIZE = 1 << 20


class _IdentifiedSentence(NamedTuple):
    """A sentence with the ids under which it is exported."""

    sentence: Sentence
    sentence_id: str
    # One for each token; "" if the token is not an instance.
    instance_ids: list[str]


def matches_file(input_file: InputFile) -> bool:
    return xml_common.get_root_name(input_file) == "corpus" and bool(re.search(r"<(wf|instance)\b", input_file.head))


def _get_declared_language(input_file: InputFile) -> str:
    match = re.search(r"""<corpus\b[^>]*\blang=["']([\w-]+)""", input_file.head)
    return match[1] if match else ""


def find_sidecar_files(input_file: InputFile) -> list[Path]:
    return wsd_keys.find_key_files(input_file.path, _get_declared_language(input_file).lower())


def _read_key_files(input_file: InputFile) -> KeysByInstance:
    keys_by_instance: KeysByInstance = {}
    for path in find_sidecar_files(input_file):
        for instance_id, (_line_number, keys) in wsd_keys.read_keys(input_file.open_sidecar(path)).items():
            key_lists = keys_by_instance.setdefault(instance_id, [])
            if keys:
                key_lists.append(keys)
    return keys_by_instance


def read_documents(input_file: InputFile) -> Iterator[Document]:
    """Read the XML and its key files. Set `input_file.lang`, if it is empty, to the declared language."""
    input_file.lang = input_file.lang or _get_declared_language(input_file)
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_file(input_file: InputFile) -> Iterator[Document | Sentence]:
    unmatched_keys = _read_key_files(input_file)
    instance_count = len(unmatched_keys)
    tagset_lang = _get_declared_language(input_file) or input_file.lang
    for is_start, name, element in xml_common.iter_events(input_file, ("text", "sentence")):
        if is_start and name == "text":
            yield xml_common.parse_document(xml_common.get_attributes(element), "id")
        elif not is_start:
            if name == "sentence" and len(element):
                yield _parse_sentence(input_file, element, unmatched_keys, tagset_lang)
            xml_common.release_element(element)
    if instance_count and len(unmatched_keys) == instance_count:
        raise input_file.build_error(0, _("its key file names none of its instances. Put the right one beside it."))
    if unmatched_keys:
        message = _("skipped keys for instances that it lacks, such as %(id)s")
        input_file.add_warning(message % {"id": next(iter(unmatched_keys))})
    if not instance_count and "<instance" in input_file.head and "Synset=" not in input_file.head:
        input_file.add_warning(_("found no key file beside it, so its instances have no senses"))


def _parse_sentence(
    input_file: InputFile, element: xml_common.Element, unmatched_keys: KeysByInstance, tagset_lang: str
) -> Sentence:
    """Parse the `<sentence>` `element`, and remove its instances from `unmatched_keys`."""
    tokens: list[Token] = []
    for token_id, child in enumerate(element, 1):
        form = xml_common.normalize_value(xml_common.get_text(child))
        if xml_common.get_local_name(child) not in ("wf", "instance") or not form or (child.tail or "").strip():
            message = _("a sentence holds something other than words. Write each as a <wf> or an <instance>.")
            raise input_file.build_error(xml_common.get_line_number(child), message)
        attributes = xml_common.get_attributes(child)
        instance_id = attributes.pop("id", "")
        implied_tags = derive_tag_columns(xml_common.normalize_value(attributes.pop("pos", "")), tagset_lang)
        token = xml_common.parse_token(token_id, form, attributes, implied_tags)
        if instance_id:
            escaped_id = escape_misc_value(xml_common.normalize_value(instance_id))
            token.misc = replace_misc_value(token.misc, "Instance", escaped_id)
        tokens.append(_apply_keys(token, unmatched_keys.pop(instance_id, [])))
    return xml_common.parse_sentence(
        input_file, tokens, xml_common.get_attributes(element), xml_common.get_line_number(element)
    )


def _apply_keys(token: Token, key_lists: list[list[str]]) -> Token:
    """Return `token` with the sense given by `key_lists[0]`. The other lists go to the MISC item `OtherKeys`.

    The key file takes precedence: the sense attributes of the XML are kept only if they agree with it.
    """
    if not key_lists:
        return token
    keys, *other_key_lists = key_lists
    if other_key_lists:
        other_keys = ";".join(chain.from_iterable(other_key_lists))
        token.misc = replace_misc_value(token.misc, "OtherKeys", escape_misc_value(other_keys))
    if keys == _get_token_keys(token):
        return token
    synset_ids = [key for key in keys if conllu_misc.is_synset_list(key)]
    sense_keys = [key for key in keys if key not in synset_ids]
    return replace(token, sense=";".join(synset_ids), sense_keys=";".join(sense_keys))


def _get_token_keys(token: Token) -> list[str]:
    """Return the keys to export for `token`: its WordNet sense keys, else its synset ids, else its other keys."""
    sense_keys = token.sense_keys.split(";") if token.sense_keys else []
    if "%" in token.sense_keys:
        return sense_keys
    return get_synset_ids(token.sense) or sense_keys


def _assign_ids(documents: Iterable[Document]) -> Iterator[Document | _IdentifiedSentence]:
    """Yield each document, then its sentences with their ids. Generated ids have the form "d000.s000.t000"."""
    used_ids: set[str] = set()
    for index, (document, sentences) in enumerate(number_sentences(documents)):
        yield document
        document_index = document.number - 1 if document.number else index
        for number, sentence in sentences:
            generated_id = f"d{document_index:03}.s{number - 1:03}"
            instance_ids = _assign_instance_ids(sentence, generated_id, used_ids)
            yield _IdentifiedSentence(sentence, sentence.get_comment("sent_id") or generated_id, instance_ids)


def _assign_instance_ids(sentence: Sentence, id_prefix: str, used_ids: set[str]) -> list[str]:
    """Return each token's instance id or "", and add the ids to `used_ids`.

    An imported id is kept if it is unique and has no space. Any other token with keys gets an id from `id_prefix`.
    """
    instance_ids: list[str] = []
    instance_count = 0
    for token in sentence.tokens:
        instance_id = get_misc_value(token.misc, "Instance")
        if instance_id in used_ids or " " in instance_id or (not instance_id and _get_token_keys(token)):
            instance_id = f"{id_prefix}.t{instance_count:03}"
        while instance_id in used_ids:
            instance_id += "b"
        instance_ids.append(instance_id)
        if instance_id:
            used_ids.add(instance_id)
            instance_count += 1
    return instance_ids


def _serialize_keys(item: _IdentifiedSentence) -> str:
    """Return the key file's lines for `item`, without a `!!` comment, which the unified scorer would read as keys."""
    return "".join(
        f"{instance_id} {' '.join(keys)}\n"
        for token, instance_id in zip(item.sentence.tokens, item.instance_ids, strict=True)
        if instance_id and (keys := _get_token_keys(token))
    )


def _serialize_token(token: Token, instance_id: str, lang: str) -> str:
    name = "wf"
    attributes = {}
    if instance_id:
        name = "instance"
        attributes["id"] = instance_id
        token = replace(token, misc=replace_misc_value(token.misc, "Instance", ""))
    # Prefer the UPOS: the task's tools look up the candidate senses of an instance by its universal tag.
    attributes |= xml_common.build_tagged_attributes(token, token.upos or token.xpos, lang)
    return f"<{name}{xml_common.serialize_attributes(attributes)}>{xml_common.escape_text(token.form)}</{name}>\n"


def _serialize_sentence(item: _IdentifiedSentence, lang: str) -> str:
    attributes = {"id": item.sentence_id}
    attributes |= xml_common.build_conllu_attribute(item.sentence, [f"# sent_id = {item.sentence_id}"])
    content = "".join(
        _serialize_token(token, instance_id, lang)
        for token, instance_id in zip(item.sentence.tokens, item.instance_ids, strict=True)
    )
    return f"<sentence{xml_common.serialize_attributes(attributes)}>\n{content}</sentence>\n"


def write_key_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    """Write the key file only."""
    return (_serialize_keys(item) for item in _assign_ids(documents) if isinstance(item, _IdentifiedSentence))


def write_xml_documents(
    documents: Iterable[Document], lang: str = "", key_file: IO[str] | None = None
) -> Iterator[str]:
    """Yield the XML file. In the same pass over `documents`, write the keys to `key_file` if it is given."""
    corpus_attributes = {"lang": lang} if lang else {}
    yield f"{xml_common.XML_DECLARATION}<corpus{xml_common.serialize_attributes(corpus_attributes)}>\n"
    pending_end_tag = ""
    for item in _assign_ids(documents):
        if isinstance(item, Document):
            yield f"{pending_end_tag}<text{xml_common.serialize_document_attributes(item, 'id')}>\n"
            pending_end_tag = "</text>\n"
            continue
        yield _serialize_sentence(item, lang)
        if key_file is not None:
            key_file.write(_serialize_keys(item))
    yield f"{pending_end_tag}</corpus>\n"


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[bytes]:
    """Write a zip archive of the XML file and its key file."""
    with SpooledTemporaryFile(_MAX_IN_MEMORY_KEY_FILE_SIZE, "w+", encoding="utf-8", newline="") as key_file:

        def read_key_lines() -> Iterator[str]:
            key_file.seek(0)
            yield from key_file

        xml_chunks = write_xml_documents(documents, lang, key_file)
        yield from stream_zip({"corpus.data.xml": xml_chunks, "corpus.gold.key.txt": read_key_lines()})
