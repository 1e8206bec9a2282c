"""Vertical files, as TreeTagger, CWB and Sketch Engine have them: one token per line, its annotations in columns.

A blank line or an element such as `<s>` ends a sentence, and `<text id="…">` starts a document. In Orpail's export the
columns are the form, the tag, the lemma, and the other token fields in the notation of CoNLL-U's MISC.
"""

import html
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from corpora.core.document import Document, Sentence, Token
from corpora.core.misc import escape_misc_value, replace_misc_value, unescape_misc_value
from corpora.core.tagsets import derive_tag_columns
from corpora.formats import conllu_misc, morphology, xml_common
from corpora.formats.documents import group_into_documents, merge_document_parts, segment_tokens
from corpora.formats.input_file import InputFile
from corpora.formats.scores import UNLIKELY
from corpora.formats.tabular import column_inference
from corpora.formats.tabular.column_inference import BIOES_TAG, EMPTY_CELLS
from corpora.formats.tabular.sample import SPACE, STRUCTURE_LINE, TableSample, is_comment, sample_table, split_cells
from corpora.i18n import gettext as _

_ELEMENT_NAME = re.compile(r"\s*<(/?)([\w:.-]+)")
_ATTRIBUTE = re.compile(r"""(?:xml:)?([\w.-]+)=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_CHARACTER_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);")
# A spreadsheet may quote the cells of an empty row.
_BLANK_LINE = re.compile(r'\s*|""(?:\t"")+')
# Sketch Engine appends a letter for the part of speech to each lemma: "gat-n".
_LEMPOS = re.compile(r".+-[a-z]")
_DOCUMENT_ELEMENTS = ("text", "doc")
_SENTENCE_ELEMENTS = ("s", "sentence", "sent")
# A sentence never crosses a start or end tag of these elements. Others, such as `<name>`, may be within one.
_BLOCK_ELEMENTS = (
    *_DOCUMENT_ELEMENTS, *_SENTENCE_ELEMENTS, "p", "paragraph", "corpus", "div", "head", "speech", "sp", "u", "chapter",
)  # fmt: skip
_SENTENCE_START = re.compile(rf"^\s*<(?:{'|'.join(_SENTENCE_ELEMENTS)})[ >]", re.MULTILINE | re.IGNORECASE)
# The role of the export's fourth column.
_FIELDS_ROLE = "conllu"
_EXPORT_ROLES = ["form", "tag", "lemma", _FIELDS_ROLE]
_EXPORT_LINE = re.compile(r"<text[ >].*|</text>|[^\t]+(?:\t[^\t]+){1,2}(?:\t[^\t]+)?|")
_DETECTION_LINE_COUNT = 200
_MAX_PROTOTYPE_COUNT = 50_000


def matches_export_file(input_file: InputFile) -> bool:
    """Return whether the file is like the output of `write_documents`, whose column order is known."""
    if not (input_file.head.startswith("<text id=") and "\n\n" in input_file.head):
        return False
    lines = input_file.get_head_lines(_DETECTION_LINE_COUNT)
    rows = [line.split("\t") for line in lines if "\t" in line]
    columns = [column_inference.get_column_values(rows, index) for index in range(len(_EXPORT_ROLES))]
    forms, tags, lemmas, fields = columns
    if not all(map(_EXPORT_LINE.fullmatch, lines)) or not all("=" in cell or cell.isalpha() for cell in fields):
        return False
    # Other tools' files start alike, and may have their tags, token numbers or chunks in these columns.
    has_other_tags = bool(tags) and any(
        column_inference.score_tags(column) >= column_inference.CODE_SCORE > column_inference.score_tags(tags)
        for column in columns
    )
    return not (has_other_tags or forms[:3] == ["1", "2", "3"] or column_inference.has_pattern(lemmas, BIOES_TAG))


def has_layout(sample: TableSample) -> bool:
    """Return whether `sample` is in this format's layout, as opposed to that of another table."""
    if sample.separator == SPACE or (sample.separator == "\t" and sample.has_structure):
        return True
    return sample.separator == "\t" and sample.roles[:1] == ["form"] and not sample.layout.header


def score_running_text(input_file: InputFile) -> float:
    """Score the file as a table whose rows are the tokens of a text, in any layout."""
    sample = sample_table(input_file)
    if "form" not in sample.roles:
        return 0
    if input_file.columns:
        return sample.fit
    has_evidence = sample.has_tags or bool(sample.layout.header) or sample.has_punctuation or sample.has_structure
    is_list = sample.is_word_list or morphology.is_inflection_table(sample)
    return sample.fit if has_evidence and not is_list else sample.fit * UNLIKELY


def score_file(input_file: InputFile) -> float:
    sample = sample_table(input_file)
    # CoNLL-U whose tabs an editor has replaced.
    is_conllu = sample.separator == SPACE and "deps" in sample.roles
    return score_running_text(input_file) if has_layout(sample) and not is_conllu else 0


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _Parser(input_file).parse_file())


class _Parser:
    """Reads one file, and holds the sentence that is in progress."""

    def __init__(self, input_file: InputFile) -> None:
        self.input_file = input_file
        self.is_export = matches_export_file(input_file) and not input_file.columns
        sample = TableSample("\t") if self.is_export else sample_table(input_file)
        self.sample = sample
        self.separator = SPACE if sample.separator == SPACE or "\t" not in input_file.head else "\t"
        self.roles = _EXPORT_ROLES if self.is_export else self._choose_roles()
        # The key of each column's cell: its role, or for the role "other", its MISC key.
        self.keys = [f"Column{number}" if role == "other" else role for number, role in enumerate(self.roles, 1)]
        lemmas = (
            column_inference.get_column_values(sample.rows, self.roles.index("lemma")) if "lemma" in self.roles else []
        )
        self.has_lempos = column_inference.has_pattern(lemmas, _LEMPOS)
        self.has_sentence_elements = bool(_SENTENCE_START.search(input_file.head))
        self.ends_at_blank_line = self.is_export or (sample.has_groups and not self.has_sentence_elements)
        # DET:ART identifies TreeTagger's French tagset, in which PRP is a preposition and not Penn's pronoun.
        self.lang = input_file.lang or ("fr" if "\tDET:ART" in input_file.head else "")
        self.tokens: list[Token] = []
        self.comments: list[str] = []
        self.first_line_number = 0

    def _choose_roles(self) -> list[str]:
        """Return the column roles, and store them with the first rows in the `InputFile`, for the preview."""
        input_file = self.input_file
        roles = self.sample.layout.get_roles(input_file) if "form" in self.sample.roles else []
        roles = roles or ["form", "tag", "lemma"]
        if not input_file.columns:
            # A column that is empty in the sample may have cells later.
            roles = [role or "other" for role in roles] if "" in roles[:-1] else [role for role in roles if role]
        if roles not in (["form"], ["form", "tag"], ["form", "tag", "lemma"]) and not input_file.columns:
            message = _("its columns were taken to be %(roles)s; choose others if that is wrong")
            input_file.add_warning(message % {"roles": ",".join(roles)})
        input_file.header = self.sample.layout.header
        input_file.preview_rows = self.sample.rows
        input_file.columns = roles
        return roles

    def parse_file(self) -> Iterator[Document | Sentence]:
        previous_label = None
        # Most lines repeat, and copying a token is several times faster than parsing it.
        prototypes: dict[str, Token] = {}
        is_numbered = "number" in self.roles or "sentence" in self.roles
        for line_number, line in enumerate(self.input_file.read_lines(), 1):
            if self.tokens and (prototype := prototypes.get(line)):
                self.tokens.append(xml_common.copy_prototype(prototype, len(self.tokens) + 1, prototype.form))
            elif _BLANK_LINE.fullmatch(line):
                # Blank lines that the sample lacks may still start later.
                if self.ends_at_blank_line or not (self.has_sentence_elements or self.sample.is_double_spaced):
                    yield from self._end_sentence(is_certain=self.ends_at_blank_line)
            elif line.lstrip()[0] in "<-" and STRUCTURE_LINE.fullmatch(line):
                yield from self._parse_structure(line, line_number)
            elif values := self._parse_row(line, line_number):
                label = values.get("sentence", previous_label)
                if self.tokens and (label != previous_label or values.get("number") == "1"):
                    self.ends_at_blank_line = True
                    yield from self._end_sentence(is_certain=True)
                previous_label = label
                if not self.tokens:
                    self.first_line_number = line_number
                token = self._parse_token(values)
                self.tokens.append(token)
                if not is_numbered and len(prototypes) < _MAX_PROTOTYPE_COUNT:
                    prototypes[line] = xml_common.copy_prototype(token, 0, token.form)
        yield from self._end_sentence(is_certain=self.ends_at_blank_line)

    def _end_sentence(self, *, is_certain: bool) -> Iterator[Sentence]:
        """Yield the tokens in progress as one sentence if `is_certain`, and otherwise divided at punctuation."""
        if not self.tokens:
            return
        if is_certain:
            sentences = [self.input_file.validate_sentence(Sentence(self.tokens), self.first_line_number)]
        else:
            sentences = list(segment_tokens(self.input_file, self.tokens, self.first_line_number))
        sentences[0].comments = self.comments
        self.tokens = []
        self.comments = []
        yield from sentences

    def _parse_structure(self, line: str, line_number: int) -> Iterator[Document | Sentence]:
        """Apply one tag. The attributes of an element that starts before a sentence become its comments."""
        match = _ELEMENT_NAME.match(line)
        is_end, name = (bool(match[1]), match[2].lower()) if match else (False, "")
        attributes = {key: html.unescape("".join(values)) for key, *values in _ATTRIBUTE.findall(line)}
        if name == "g" and self.tokens:
            self.tokens[-1].misc = replace_misc_value(self.tokens[-1].misc, "SpaceAfter", "No")
        elif name in _BLOCK_ELEMENTS or line.startswith("-DOCSTART-"):
            yield from self._end_sentence(is_certain=self.ends_at_blank_line or name in _SENTENCE_ELEMENTS)
        elif self.tokens and not (is_end or self.is_export):
            self.input_file.add_warning(_("skipped a title, a comment or markup"), line_number)
        if name in _DOCUMENT_ELEMENTS and not is_end:
            yield xml_common.parse_document(attributes, "id")
        elif name and not self.tokens:
            prefix = "sent" if name in _SENTENCE_ELEMENTS else name
            for key, value in attributes.items():
                self.comments.append(f"# {prefix}_{key} = {xml_common.normalize_value(value)}")

    def _parse_row(self, line: str, line_number: int) -> dict[str, str]:
        """Return the non-empty cells of a token's line by key, or {} for a title, the header or a comment."""
        if self.is_export:
            cells = line.split("\t")
        else:
            cells = split_cells(line, self.separator)
            is_comment_line = line[0] == "#" and is_comment(line) and not column_inference.is_known_tag(cells[-1])
            if is_comment_line or line_number <= self.sample.layout.data_start:
                self.input_file.add_warning(_("skipped a title, a comment or markup"), line_number)
                return {}
            if "&" in line and self.sample.has_structure:
                cells = [_CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), cell) for cell in cells]
        values = {key: cell for key, cell in zip(self.keys, cells, strict=False) if key and cell}
        if "form" not in values or any(cells[len(self.roles) :]):
            message = _("this line has no form, or more columns than those before it. Put one tab between columns.")
            raise self.input_file.build_error(line_number, message)
        return values

    def _parse_token(self, values: dict[str, str]) -> Token:
        token_id = len(self.tokens) + 1
        form = values.pop("form")
        upos, xpos = derive_tag_columns(values.pop("tag", "") or values.pop("upos", ""), self.lang)
        lemma = values.pop("lemma", "")
        if lemma in ("_", "<unknown>"):
            lemma = ""
        elif lemma in ("@card@", "@ord@"):
            # TreeTagger's lemma for every number.
            lemma = form
        elif self.has_lempos and _LEMPOS.fullmatch(lemma):
            lemma = lemma.rpartition("-")[0]
        if not values:
            return Token(token_id, form, lemma=lemma, upos=upos, xpos=xpos)
        columns = {"upos": upos, "xpos": xpos}
        misc_items = []
        for key, value in values.items():
            if key == _FIELDS_ROLE:
                misc_items += _parse_fields(value, columns)
            elif value in EMPTY_CELLS or key in ("number", "sentence"):
                continue
            elif key in xml_common.COLUMN_FIELDS:
                columns[key] = value
            elif key == "misc":
                misc_items.append(value)
            else:
                misc_items.append(f"{'Synset' if key == 'sense' else key.capitalize()}={escape_misc_value(value)}")
        return conllu_misc.parse_token(token_id, form, lemma=lemma, misc="|".join(misc_items), **columns)


def _parse_fields(cell: str, columns: dict[str, str]) -> list[str]:
    """Put the CoNLL-U columns among the items of the export's fourth `cell` in `columns`. Return the other items."""
    misc_items = []
    for item in cell.split("|"):
        key, _separator, value = item.partition("=")
        if key in xml_common.COLUMN_FIELDS:
            columns[key] = unescape_misc_value(value)
        elif cell != "_":
            misc_items.append(item)
    return misc_items


def _serialize_token(token: Token, lang: str) -> str:
    # Links reference the source sentence, which this format cannot hold.
    if token.links:
        token = replace(token, links=())
    tag = token.upos or token.xpos
    columns = xml_common.get_explicit_columns(token, derive_tag_columns(tag, lang))
    items = [f"{name}={escape_misc_value(value)}" for name, value in columns.items()]
    extra_fields = conllu_misc.join_items([*items, conllu_misc.serialize_misc(token)])
    cells = [token.form, tag or "_"]
    if token.lemma or extra_fields:
        cells.append(token.lemma or "_")
    if extra_fields:
        cells.append(extra_fields)
    return "\t".join(cells) + "\n"


def write_documents(documents: Iterable[Document], lang: str = "") -> Iterator[str]:
    for document, sentences in merge_document_parts(documents):
        yield f"<text{xml_common.serialize_document_attributes(document, 'id')}>\n"
        for sentence in sentences:
            yield "".join(_serialize_token(token, lang) for token in sentence.tokens) + "\n"
        yield "</text>\n"
