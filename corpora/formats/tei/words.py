"""Turn a TEI block into sentences: its `<w>` elements become tokens as they are, and its other text is tokenized."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from corpora.core.document import Multiword, Sentence, Token
from corpora.core.layers import LAYERS
from corpora.core.misc import replace_misc_value
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import plain_text, xml_common
from corpora.formats.documents import segment_tokens
from corpora.formats.input_file import InputFile
from corpora.formats.tei.blocks import Block, BlockReader, Span, WordElement
from corpora.formats.xml_common import Element

# The attributes of `<w>` that end the names of TXM's annotations, as in "#frlemma".
_TXM_SUFFIXES = ("lemma", "pos")
_UPOS_FEATURE = re.compile(r"(?:UPosTag|UPOS)=(.*)", re.IGNORECASE)


def parse_block(input_file: InputFile, block: Block) -> Iterator[Sentence]:
    """Yield the sentences of `block`, without its context."""
    if block.words:
        sentence = _join_parts(_parse_mixed_content(input_file, block))
        if block.sentence_attributes is None:
            yield from _divide_sentence(input_file, sentence, block.line_number)
        elif sentence.tokens:
            yield input_file.validate_sentence(sentence, block.line_number)
    elif block.sentence_attributes is None:
        yield from _annotate_sentences(list(plain_text.segment_text(input_file, block.text)), block, 0)
    else:
        [sentence] = _annotate_sentences([plain_text.tokenize_line(input_file, block.text)], block, 0)
        if sentence.tokens:
            yield input_file.validate_sentence(sentence, block.line_number)


def _set_normalized_form(token: Token, form: str) -> None:
    if form and form != token.form:
        token.misc = LAYERS["correct_form"].replace_value(token, form, "upos").misc


def _remove_space_after(part: Sentence) -> None:
    surface_tokens = part.get_surface_tokens()
    last = surface_tokens[max(surface_tokens)]
    last.misc = replace_misc_value(last.misc, "SpaceAfter", "No")


def _normalize_range(block: Block, start: int, end: int) -> str:
    """Return the text of `block` from `start` to `end`, with the editor's readings that are within that range."""
    parts = []
    for span in block.normalizations:
        if start <= span.start and span.end <= end:
            parts += [block.text[start : span.start], span.value]
            start = span.end
    return xml_common.normalize_value("".join([*parts, block.text[start:end]]))


def _annotate_sentences(sentences: list[Sentence], block: Block, offset: int) -> list[Sentence]:
    """Set the language and the normalized spelling of the tokens of `sentences`, which start at `offset` in `block`."""
    if not (block.languages or block.normalizations):
        return sentences
    located_tokens: list[tuple[int, int, Token]] = []
    for sentence in sentences:
        for index, surface in sorted(sentence.get_surface_tokens().items()):
            start = block.text.find(surface.form, offset)
            if start < 0:
                continue
            offset = start + len(surface.form)
            lang = next((span.value for span in block.languages if span.start <= start < span.end), "")
            for token in sentence.tokens[index : surface.last if isinstance(surface, Multiword) else index + 1]:
                token.lang = lang
            if isinstance(surface, Token):
                located_tokens.append((start, offset, surface))
    for span in block.normalizations:
        _apply_normalization(block, span, located_tokens)
    return sentences


def _apply_normalization(block: Block, span: Span, located_tokens: list[tuple[int, int, Token]]) -> None:
    """Give each token in `span` its word of the normalized text. If their numbers differ, the first gets it all."""
    touched = [(start, end, token) for start, end, token in located_tokens if start < span.end and span.start < end]
    # A letter that the editor added has an empty span, at the start or the end of its word.
    touched = (
        touched or [item for item in located_tokens if item[0] <= span.start <= item[1] and item[2].form.isalpha()][:1]
    )
    if not touched:
        return
    text = _normalize_range(block, min(touched[0][0], span.start), max(touched[-1][1], span.end))
    forms = text.split() if len(text.split()) == len(touched) else [text]
    for (_start, _end, token), form in zip(touched, forms, strict=False):
        _set_normalized_form(token, form)


def _parse_mixed_content(input_file: InputFile, block: Block) -> list[Sentence]:
    """Return, in order, a part for each word element of `block` and for each stretch of text between them."""
    gaps = [block.text[word.offset : next_word.offset] for word, next_word in pairwise(block.words)]
    # Some tools write no whitespace between any words, so its absence means nothing there, except at punctuation.
    is_spaced = any(gaps)
    parts: list[Sentence] = []
    offset = 0
    for word in [*block.words, None]:
        end = word.offset if word else len(block.text)
        text = block.text[offset:end]
        if text.strip() and (loose_words := plain_text.tokenize_line(input_file, text)).tokens:
            if parts and not text[0].isspace():
                _remove_space_after(parts[-1])
            parts += _annotate_sentences([loose_words], block, offset)
        offset = end
        part = _parse_word(input_file, word) if word else None
        if not (word and part and part.tokens):
            continue
        is_attached = not text[-1:].isspace() and (is_spaced or bool(text) or part.tokens[0].form in ".,")
        if parts and (is_attached or word.element.get("join") in ("left", "both")):
            _remove_space_after(parts[-1])
        if word.element.get("join") in ("right", "both"):
            _remove_space_after(part)
        parts.append(part)
    return parts


def _parse_word(input_file: InputFile, word: WordElement) -> Sentence:
    """Return the token of a word element, or the tokens and the multiword of one that has others within it."""
    element = word.element
    attributes = xml_common.get_attributes(element)
    if not len(element):
        content = Block(text=element.text or "")
    else:
        attributes = _read_txm_annotations(element) | attributes
        txm_form = element.find("{*}form")
        content = BlockReader(input_file, word.lang).read_inline(element if txm_form is None else txm_form)
    form = xml_common.normalize_value(content.text)
    # A hyphen at a line break may be marked as punctuation within its word.
    inner_words = [inner for inner in content.words if xml_common.get_local_name(inner.element) == "w"]
    if inner_words:
        sentence = _join_parts(_parse_word(input_file, inner) for inner in inner_words)
        if len(sentence.tokens) > 1:
            sentence.multiwords = [Multiword(1, len(sentence.tokens), form or "".join(sentence.forms))]
        return sentence
    normalized_form = attributes.pop("norm", "") or attributes.pop("reg", "") or word.normalized_form
    # The words of a contraction have only a normalized form.
    form = form or xml_common.normalize_value(normalized_form)
    if not form:
        return Sentence([])
    token = _build_token(
        form, attributes, is_punctuation=xml_common.get_local_name(element) == "pc", lang=input_file.lang
    )
    token.lang = token.lang or word.lang
    _set_normalized_form(
        token, xml_common.normalize_value(normalized_form) or _normalize_range(content, 0, len(content.text))
    )
    return Sentence([token])


def _read_txm_annotations(element: Element) -> dict[str, str]:
    """Return the `<txm:ana>` children of `element` as attributes."""
    attributes: dict[str, str] = {}
    for annotation in element.iterfind("{*}ana"):
        name = re.sub(r"\W", "", annotation.get("type", "")) or "ana"
        usual_name = next((suffix for suffix in _TXM_SUFFIXES if name.endswith(suffix)), name)
        attributes[name if usual_name in attributes else usual_name] = xml_common.get_text(annotation)
    return attributes


def _build_token(form: str, attributes: dict[str, str], *, is_punctuation: bool, lang: str) -> Token:
    """Return a token for the `attributes` of a word element. Those that have no column are kept in MISC."""
    attributes.pop("join", "")
    attributes.pop("lang", "")
    tag = attributes.pop("pos", "") or attributes.pop("type", "")
    if "=" in attributes.get("msd", ""):
        items = attributes.pop("msd").split("|")
        matches = [match for item in items if (match := _UPOS_FEATURE.fullmatch(item))]
        attributes["feats"] = "|".join(item for item in items if not _UPOS_FEATURE.fullmatch(item))
        if matches:
            attributes["upos"] = matches[0][1].upper()
    elif not tag:
        tag = attributes.pop("msd", "")
    implied_tags = derive_tag_columns(xml_common.normalize_value(tag or ("PUNCT" if is_punctuation else "")), lang)
    return xml_common.parse_token(1, form, attributes, implied_tags)


def _join_parts(parts: Iterable[Sentence]) -> Sentence:
    """Return the tokens and multiwords of `parts` as one sentence."""
    sentence = Sentence([])
    for part in parts:
        shift = len(sentence.tokens)
        sentence.tokens += [replace(token, id=token.id + shift) for token in part.tokens]
        sentence.multiwords += [
            replace(item, first=item.first + shift, last=item.last + shift) for item in part.multiwords
        ]
    return sentence


def _divide_sentence(input_file: InputFile, whole: Sentence, line_number: int) -> Iterator[Sentence]:
    """Divide `whole` at its punctuation, keeping each multiword with its words."""
    start = 0
    for sentence in segment_tokens(input_file, whole.tokens, line_number):
        end = start + len(sentence.tokens)
        sentence.multiwords = [
            replace(multiword, first=multiword.first - start, last=multiword.last - start)
            for multiword in whole.multiwords
            if start < multiword.first and multiword.last <= end
        ]
        start = end
        yield sentence
