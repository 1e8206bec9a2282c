"""Flatten TEI into blocks: the paragraphs, headings and `<s>` elements that no sentence crosses.

The same rules give the text of a block and the form of a `<w>`.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from corpora.formats import xml_common
from corpora.formats.input_file import InputFile
from corpora.formats.line_wrapping import remove_break_hyphen
from corpora.formats.tei import header
from corpora.formats.xml_common import Element
from corpora.i18n import gettext as _

_WORD_ELEMENTS = ("w", "pc")
# The start and end of these elements are sentence boundaries. Those of a verse line, `<l>`, are not.
_BLOCK_ELEMENTS = {
    "p", "ab", "head", "s", "sp", "lg", "stage", "item", "cell", "u", "castItem", "opener", "closer", "dateline",
    "byline", "trailer", "signed", "titlePart", "front", "body", "back",
}  # fmt: skip
_DIVISION_ELEMENTS = {"div", *(f"div{level}" for level in range(8))}
_LINE_BREAK_ELEMENTS = {"lb", "pb", "cb"}
# The start and end of these elements are word boundaries.
_SPACE_ELEMENTS = {"l", "space", "gap"}
# Metadata, critical apparatus and deleted text.
_SKIPPED_ELEMENTS = {"note", "fw", "del", "figDesc", "rdg", "desc", "teiHeader", "interpGrp", "spanGrp", "fs"}
# The editor's readings in a `<choice>`, which become the normalized spelling.
_EDITORIAL_ELEMENTS = {"reg", "corr", "expan"}


class Span(NamedTuple):
    """A value for the characters from `start` to `end` of a block's text."""

    start: int
    end: int
    value: str


class WordElement(NamedTuple):
    """A `<w>` or `<pc>`, which stands at `offset` in a block's text and takes none of it."""

    offset: int
    element: Element
    lang: str
    # The editor's reading, if the element is the whole original reading of a `<choice>`.
    normalized_form: str = ""


@dataclass
class Block:
    """Text that no sentence crosses, with what its markup says about it."""

    line_number: int = 0
    text: str = ""
    words: list[WordElement] = field(default_factory=list)
    # The editor's spellings, and the stretches that are in another language than the corpus.
    normalizations: list[Span] = field(default_factory=list)
    languages: list[Span] = field(default_factory=list)
    # The speaker, the division and the like, as comments for its sentences.
    context: dict[str, str] = field(default_factory=dict)
    # The attributes of its element if that is an `<s>`, which is exactly one sentence.
    sentence_attributes: dict[str, str] | None = None


class BlockReader:
    """Walks the content of one element."""

    def __init__(self, input_file: InputFile, lang: str = "") -> None:
        self.input_file = input_file
        self._lang = lang
        self._blocks: list[Block] = []
        self._block = Block()
        self._context: dict[str, str] = {}
        # Set from a line break until the next text: its line number, and whether it is within a word.
        self._pending_break: tuple[int, bool] | None = None

    def read_blocks(self, element: Element) -> list[Block]:
        """Return the blocks of `element` that have text or words."""
        self._add_element(element)
        self._end_block()
        return self._blocks

    def read_inline(self, element: Element) -> Block:
        """Return the content of `element`, such as a `<w>`, as one block."""
        self._block.sentence_attributes = {}
        self._add_content(element)
        return self._block

    def _end_block(self) -> None:
        if self._block.words or self._block.text.strip():
            self._block.context = self._context
            self._blocks.append(self._block)
        self._block = Block()
        self._pending_break = None

    def _add_text(self, raw_text: str | None) -> None:
        text = (raw_text or "").replace("\n", " ").replace("\t", " ")
        block = self._block
        if self._pending_break:
            text = text.lstrip()
            if not text:
                return
            self._resolve_break(text)
        if self._lang and text:
            block.languages.append(Span(len(block.text), len(block.text) + len(text), self._lang))
        block.text += text

    def _resolve_break(self, next_text: str) -> None:
        """Join the block's text to `next_text`, which follows a line break, if the break is within a word."""
        line_number, is_within_word = self._pending_break or (0, False)
        self._pending_break = None
        block = self._block
        # The text before the last word element is complete.
        start = block.words[-1].offset if block.words else 0
        text = block.text[start:].rstrip()
        joined_text = remove_break_hyphen(self.input_file, text, next_text, line_number)
        if joined_text is None:
            joined_text = text if is_within_word else f"{text} "
        block.text = block.text[:start] + joined_text

    def _add_content(self, element: Element) -> None:
        self._add_text(element.text)
        for child in element:
            self._add_element(child)
            self._add_text(child.tail)

    def _add_element(self, element: Element) -> None:
        name = xml_common.get_local_name(element)
        attributes = xml_common.get_attributes(element)
        outer_lang = self._lang
        if lang := header.parse_language(attributes.get("lang", "")):
            self._lang = "" if self._is_corpus_language(lang) else lang
        if name in _SKIPPED_ELEMENTS:
            self.input_file.add_warning(_("skipped the text of <%(name)s>") % {"name": name})
        elif name == "ana":
            # TXM's annotation of a word, which `words` reads.
            pass
        elif name in _WORD_ELEMENTS:
            self._add_word(element)
        elif name == "choice":
            self._add_choice(element)
        elif name in _LINE_BREAK_ELEMENTS or attributes.get("break") == "no":
            is_within_word = attributes.get("break") == "no" or bool(self._pending_break and self._pending_break[1])
            self._pending_break = (xml_common.get_line_number(element), is_within_word)
        elif name == "speaker":
            self._context = self._context | {"speaker": self._read_text(element).rstrip(".:, ")}
        elif (name in _BLOCK_ELEMENTS or name in _DIVISION_ELEMENTS) and self._block.sentence_attributes is None:
            self._add_block(element, name, attributes)
        else:
            space = " " if name in _SPACE_ELEMENTS or name in _BLOCK_ELEMENTS else ""
            self._add_text(space)
            self._add_content(element)
            self._add_text(space)
        self._lang = outer_lang

    def _is_corpus_language(self, lang: str) -> bool:
        return lang.partition("-")[0] == (self.input_file.lang or lang).partition("-")[0]

    def _read_text(self, element: Element) -> str:
        block = BlockReader(self.input_file).read_inline(element)
        word_texts = [self._read_text(word.element) for word in block.words]
        return " ".join(xml_common.normalize_value(" ".join([block.text, *word_texts])).split())

    def _add_word(self, element: Element) -> None:
        if self._pending_break:
            self._resolve_break("")
        self._block.words.append(WordElement(len(self._block.text), element, self._lang))

    def _add_choice(self, element: Element) -> None:
        """Add the original reading, and record the editor's as its normalized spelling."""
        editorial = next((child for child in element if xml_common.get_local_name(child) in _EDITORIAL_ELEMENTS), None)
        original = next((child for child in element if child is not editorial), editorial)
        if original is None:
            return
        if self._pending_break:
            self._resolve_break(xml_common.get_text(original))
        block = self._block
        start = len(block.text)
        word_count = len(block.words)
        self._add_element(original)
        if editorial is None or editorial is original or block is not self._block:
            return
        normalized_text = self._read_text(editorial)
        if len(block.words) == word_count:
            block.normalizations.append(Span(start, len(block.text), normalized_text))
        elif len(forms := normalized_text.split()) == len(block.words) - word_count:
            words = zip(block.words[word_count:], forms, strict=True)
            block.words[word_count:] = [word._replace(normalized_form=form) for word, form in words]
        else:
            block.words[word_count] = block.words[word_count]._replace(normalized_form=normalized_text)

    def _add_block(self, element: Element, name: str, attributes: dict[str, str]) -> None:
        self._end_block()
        outer_context = self._context
        self._context = self._build_context(element, name, attributes)
        self._block.line_number = xml_common.get_line_number(element)
        if name == "s":
            self._block.sentence_attributes = attributes
        self._add_content(element)
        self._end_block()
        self._context = outer_context

    def _build_context(self, element: Element, name: str, attributes: dict[str, str]) -> dict[str, str]:
        """Return the comments for the sentences within `element`."""
        context = dict(self._context)
        if name in _DIVISION_ELEMENTS:
            siblings = element.itersiblings(element.tag, preceding=True)
            number = attributes.get("n") or str(1 + sum(other.get("type") == element.get("type") for other in siblings))
            label = f"{attributes.get('type', '')} {number}".strip()
            context["division"] = f"{context['division']} / {label}" if "division" in context else label
        elif name == "stage":
            context.pop("speaker", None)
            context["stage_direction"] = "yes"
        elif name in ("sp", "u") and attributes.get("who"):
            context["speaker"] = attributes["who"].replace("#", "")
        elif name in ("front", "back"):
            context["division"] = name
        return context
