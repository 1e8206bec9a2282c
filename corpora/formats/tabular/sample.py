"""The start of a text file, seen as a table. Every format that has columns is scored and read from this one view."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from corpora.core.normalization import fold_case_and_accents
from corpora.formats.input_file import InputFile
from corpora.formats.tabular import column_inference, delimited, headers
from corpora.formats.tabular.layout import SAMPLE_ROW_COUNT, Layout, detect_layout

# The separator of columns that are aligned with any number of spaces.
SPACE = " "
# A line of a vertical file that is not a token: an XML tag, or the document marker of the CoNLL-2003 data.
STRUCTURE_LINE = re.compile(r"\s*(?:<[/?!]?[^\W\d][^\t]*>|<!--.*-->|-DOCSTART-.*)\s*")
_COMMENT_LINE = re.compile(r'"?#(?: +[^\s\t;,]|\w[\w.]* *=)')
_TAGGED_WORD = re.compile(r".+[/_|][A-Z]")
# The Language Bank of Finland's VRT names its columns in a comment.
_COLUMN_DECLARATION = re.compile(r"<!-- #vrt positional-attributes: (.*?) *-->")
# A separator is tried if it is in this share of the lines.
_MIN_SEPARATOR_RATIO = 1 / 3
# Spaces separate columns only if this share of the lines have the same number of words.
_MIN_SPACED_WIDTH_RATIO = 0.8
# The fit of lines that are as likely to be prose as a table.
_DOUBTFUL_FIT = 0.5
# Running text has a punctuation token in at least this share of its rows.
_MIN_PUNCTUATION_RATIO = 1 / 40
# A list has this share of distinct rows and, if it is sorted, this share of rows in order.
_MIN_DISTINCT_RATIO = 0.95
_MIN_SORTED_RATIO = 0.9
# With fewer rows, a sentence may be in alphabetical order, or have no punctuation, by chance.
_MIN_SORTED_ROW_COUNT = 4
_MIN_UNSORTED_ROW_COUNT = 25
# More lines above a table are text that it does not explain, unless the table is longer still.
_MAX_TITLE_COUNT = 6


@dataclass(frozen=True)
class TableSample:
    """The first lines of a file, split at `separator`, which is "" if they have no columns."""

    separator: str = ""
    layout: Layout = field(default_factory=Layout)
    # The data rows, without blank lines, comments and structure lines.
    rows: list[list[str]] = field(default_factory=list)
    # The share of `rows` that fit the table, from 0 to 1.
    fit: float = 0
    has_titles: bool = False
    has_comments: bool = False
    has_structure: bool = False
    # Whether blank lines divide the rows into groups.
    has_groups: bool = False
    # Whether a blank line follows every row, and so divides nothing.
    is_double_spaced: bool = False

    @property
    def roles(self) -> list[str]:
        return self.layout.roles

    @property
    def has_tags(self) -> bool:
        return any(role in headers.TAG_ROLES for role in self.roles)

    @cached_property
    def forms(self) -> list[str]:
        index = self.roles.index("form") if "form" in self.roles else 0
        return [row[index] for row in self.rows if len(row) > index and row[index]]

    @cached_property
    def has_punctuation(self) -> bool:
        """Whether punctuation marks have rows of their own, as in running text."""
        mark_count = sum(not form.strip(".,;:!?।…") for form in self.forms)
        return mark_count > _MIN_PUNCTUATION_RATIO * len(self.forms)

    @cached_property
    def is_sorted(self) -> bool:
        """Whether the forms or the lemmas are in alphabetical order."""
        for role in ("form", "lemma"):
            words = column_inference.get_column_values(self.rows, self.roles.index(role)) if role in self.roles else []
            keys = [key for key, _repeats in groupby(map(fold_case_and_accents, words))]
            ordered_count = sum(key < next_key for key, next_key in pairwise(keys))
            if (
                len(words) >= _MIN_SORTED_ROW_COUNT
                and len(keys) > 2
                and ordered_count >= _MIN_SORTED_RATIO * (len(keys) - 1)
            ):
                return True
        return False

    @cached_property
    def _has_repeats(self) -> bool:
        return len(set(map(tuple, self.rows))) < _MIN_DISTINCT_RATIO * len(self.rows)

    @cached_property
    def may_be_word_list(self) -> bool:
        """Whether nothing shows that the rows are running text."""
        if self.has_structure or "sentence" in self.roles or "document" in self.roles:
            return False
        if headers.has_frequency_column(self.layout.header) and not self._has_repeats:
            return True
        if self.is_sorted:
            return not (self.has_groups and self.has_punctuation)
        if not self.has_tags:
            return not self.has_punctuation
        is_capitalized = [form[0].isupper() for form in self.forms] == [True] + [False] * (len(self.forms) - 1)
        return not (
            self.has_punctuation or self.has_groups or self._has_repeats or is_capitalized or "number" in self.roles
        )

    @property
    def is_word_list(self) -> bool:
        """Whether the rows cannot be running text."""
        is_long = len(self.rows) >= _MIN_UNSORTED_ROW_COUNT
        return self.may_be_word_list and (is_long or self.is_sorted or headers.has_frequency_column(self.layout.header))


def split_cells(line: str, separator: str) -> list[str]:
    """Return the stripped cells of `line`."""
    cells = re.split("[ \t]+", line.strip(" \t")) if separator == SPACE else delimited.split_line(line, separator)
    return [cell.strip() for cell in cells]


def is_comment(line: str) -> bool:
    return line[:1] in '#"' and bool(_COMMENT_LINE.match(line))


def sample_table(input_file: InputFile) -> TableSample:
    """Return the start of `input_file` as a table. `input_file.columns`, if set, replaces the inferred roles."""
    return _sample_text(input_file.head, tuple(input_file.columns or ()))


# Each format's scorer asks for the sample of the same file.
@lru_cache(maxsize=1)
def _sample_text(text: str, chosen_roles: tuple[str, ...]) -> TableSample:
    lines = text.split("\n", SAMPLE_ROW_COUNT)[:SAMPLE_ROW_COUNT]
    data_lines = [line for line in lines if line.strip() and not (STRUCTURE_LINE.fullmatch(line) or is_comment(line))]
    samples = [_split_sample(lines, separator, chosen_roles) for separator in _find_separators(data_lines)]
    # A tab is rarely punctuation, so it wins a tie.
    return max(samples, key=lambda sample: sample.fit, default=TableSample())


def _find_separators(lines: list[str]) -> list[str]:
    """Return the separators that are frequent enough in `lines` to be tried."""
    if not lines:
        return []
    # Most lines of Orpail's export may be comments within one cell.
    for separator in delimited.SEPARATORS:
        if "conllu" in headers.parse_header(delimited.split_line(lines[0], separator)):
            return [separator]
    if sum("\t" in line.strip() for line in lines) > len(lines) / 2:
        return ["\t"]
    # These are the fields of parallel text with links.
    if sum(" |||" in line for line in lines) > len(lines) / 2:
        return []
    separators = [
        separator
        for separator in delimited.SEPARATORS
        if sum(separator in line.strip() for line in lines) > _MIN_SEPARATOR_RATIO * len(lines)
    ]
    [(_width, line_count)] = Counter(len(line.split()) for line in lines).most_common(1)
    # Sentences of `word/TAG` text can be of equal length too.
    tagged_line_count = sum(all(map(_TAGGED_WORD.match, line.split())) for line in lines)
    if line_count >= _MIN_SPACED_WIDTH_RATIO * (len(lines) - 1) and tagged_line_count <= len(lines) / 2:
        separators.append(SPACE)
    return separators


def _split_sample(lines: list[str], separator: str, chosen_roles: tuple[str, ...]) -> TableSample:
    # There is one row for each line, so that `Layout.data_start` is a number of lines.
    rows = [
        [] if STRUCTURE_LINE.fullmatch(line) or is_comment(line) else split_cells(line, separator) for line in lines
    ]
    layout = detect_layout(_blank_spaced_titles(rows) if separator == SPACE else rows)
    if separator == SPACE and layout.header and "other" in layout.roles and not chosen_roles:
        # A sentence may have words that are headers.
        return TableSample()
    is_doubtful = False
    if separator in ";," and not (chosen_roles or _has_evidence(layout, rows)):
        # The separator may be punctuation. Only between single words is it a separator even with a space after it.
        prose_rows = [row and _split_prose_cells(line, separator) for line, row in zip(lines, rows, strict=True)]
        is_doubtful = prose_rows != rows and _are_single_words([row for row in rows if any(row)])
        rows = rows if is_doubtful else prose_rows
        layout = detect_layout(rows)
    if declaration := next(filter(None, map(_COLUMN_DECLARATION.match, lines)), None):
        declared_roles = headers.parse_header(declaration[1].split())
        layout = layout._replace(role_choices=[declared_roles] if declared_roles else layout.role_choices)
    if chosen_roles:
        layout = layout._replace(role_choices=[list(chosen_roles)])
    data_rows = [row for row in rows[layout.data_start :] if any(row)]
    blank_flags = [not line.replace('""', "").strip(f" {separator}") for line in lines[layout.data_start :]]
    group_count = sum(not is_blank for is_blank, _flags in groupby(blank_flags))
    is_double_spaced = group_count >= len(data_rows) > 2
    titles = [row for row in rows[: layout.data_start - bool(layout.header)] if any(row)]
    fit = _measure_fit(data_rows, separator, layout, is_certain=bool(chosen_roles) or _has_evidence(layout, rows))
    if is_doubtful:
        fit *= _DOUBTFUL_FIT
    if len(titles) > max(len(data_rows), _MAX_TITLE_COUNT):
        fit *= len(data_rows) / (len(data_rows) + len(titles))
    return TableSample(
        separator,
        layout,
        data_rows,
        fit,
        has_titles=bool(titles),
        has_comments=any(map(is_comment, lines)),
        has_structure=any(map(STRUCTURE_LINE.fullmatch, lines)),
        has_groups=group_count > 1 and not is_double_spaced,
        is_double_spaced=is_double_spaced,
    )


def _blank_spaced_titles(rows: list[list[str]]) -> list[list[str]]:
    """Return `rows` with [] for each that lacks the usual width, since spaces split a title too."""
    [(width, _row_count)] = Counter(len(row) for row in rows if any(row)).most_common(1)
    return [row if len(row) == width else [] for row in rows]


def _has_evidence(layout: Layout, rows: list[list[str]]) -> bool:
    """Return whether a header or a column of tags shows that `rows` are a table."""
    # Two words of a sentence may be the codes of languages.
    if layout.languages:
        return False
    if layout.header or "tag" not in layout.roles:
        return bool(layout.header) or layout.roles == headers.CONLLU_ROLES
    last_cells = [row[-1] for row in rows[layout.data_start :] if any(row)]
    if sum(cell.endswith((".", "!", "?")) for cell in last_cells) > len(last_cells) / 2:
        # These are sentences, whose first words may look like tags.
        return False
    tags = column_inference.get_column_values(rows[layout.data_start :], layout.roles.index("tag"))
    return len(tags) > 1 and column_inference.score_tags(tags) >= column_inference.CODE_SCORE


def _split_prose_cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in delimited.split_prose_line(line, separator)]


def _are_single_words(rows: list[list[str]]) -> bool:
    """Return whether `rows` are several, of one width, and have neither spaces nor sentence ends in their cells."""
    has_prose = any(" " in cell or column_inference.is_sentence(cell) for row in rows for cell in row)
    return len(rows) > 2 and len(set(map(len, rows))) == 1 and not has_prose


def _measure_fit(rows: list[list[str]], separator: str, layout: Layout, *, is_certain: bool) -> float:
    """Return the share of `rows` in which `separator` separates columns. `is_certain` if they are surely a table."""
    roles = layout.roles
    if "conllu" in roles:
        return 1
    if not rows:
        return 0 if "other" in roles or not layout.header else 1
    if separator == SPACE:
        # Any short sentence has spaces. Without tags, columns show themselves by punctuation among the forms.
        forms = column_inference.get_column_values(rows, roles.index("form")) if "form" in roles else []
        has_lone_marks = 0 < sum(form in (".", "!", "?", "।") for form in forms) <= len(forms) / 2
        regular_count = sum(len(row) == len(roles) for row in rows)
        is_table = (is_certain or has_lone_marks) and "form" in roles and regular_count > 1
        return regular_count / len(rows) if is_table else 0
    spaced_row_count = sum(" " in "".join(row[1:]) for row in rows)
    if separator == "|" and spaced_row_count > len(rows) / 2 and len(set(map(len, [layout.header, *rows]))) > 1:
        # These are sentences of `word|TAG`.
        return 0
    if separator == "\t" or is_certain:
        # A token may lack its annotations.
        return sum(len(row) > 1 or ("form" in roles and " " not in row[0]) for row in rows) / len(rows)
    if len(rows) == 1 and not layout.header:
        # One line shows no regular number of columns, so it is at most doubtful.
        is_pair = len(rows[0]) == 2 and all(cell[:1].isupper() and cell[-1] in ".!?" for cell in rows[0])
        return _DOUBTFUL_FIT if is_pair else 0
    widths = Counter(len(row) for row in rows if sum(map(bool, row)) > 1)
    return max(widths.values(), default=0) / len(rows)
