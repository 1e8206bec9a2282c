"""Infer the role of each column of a table from its cells, when there is no recognized header."""

import re
from itertools import pairwise, zip_longest

from corpora.core.languages import find_language_code
from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import UPOS, map_to_upos
from corpora.formats.tabular.headers import CONLLU_ROLES, get_header_role

# The cells of one column, with "" for an empty one.
type _Column = list[str]

# What files write for a missing value.
EMPTY_CELLS = frozenset(("", "_", "-", "--", "<unknown>", "@card@", "@ord@"))
_TEXT_HEADERS = ("text", "texte", "sentence", "phrase", "satz")
# In a table of sentences: the role that a header names -> the role of its column. Any other column is "other".
_SENTENCE_TABLE_ROLES = {"number": "sentence", "sentence": "sentence", "document": "document", "gloss": "gloss"}
_NUMBER = re.compile(r"[0-9]+(?:[-.][0-9]+)?")
# An id such as "w12" or "d1.s2.t3".
_IDENTIFIER = re.compile(r"\S*[0-9]\S*")
# A BIOES tag of a chunk or a named entity, such as B-NP.
BIOES_TAG = re.compile(r"O|[BIES]-[\w-]+")
# A tag of any tagset that has capitals: "NOUN", "NOMcom", "Ncms", "VER:pres".
_CODE = re.compile(r"[A-Z][A-Za-z0-9$+*=:;|.()_/-]*")
_CAPITALIZED_WORD = re.compile(r"(?=.*[AEIOUaeiouy])[A-Z][a-z]*")
_NOT_A_TAG = re.compile(r" |[a-z]\|")
_FEATURES = re.compile(r"[\w\[\]]+=[^|=]+(?:\|[\w\[\]]+=[^|=]+)*")
_MISC_ITEM = re.compile(r"\b(?:Gloss|SpaceAfter|Synset|Translit)(?:\[[\w-]+\])?=")
_SENTENCE_END = re.compile(r"[^\d\s.!?] ?[.!?…।][\"»”]?$")
_MAX_COLUMN_COUNT = 200
# The lowest results of `score_tags` for codes of an unknown tagset, for known tags, and for UPOS with few exceptions.
CODE_SCORE = 1
KNOWN_TAG_SCORE = 2
_UPOS_SCORE = 3.5
# The tags of an unknown tagset have at most this length.
_MAX_TAG_LENGTH = 30
# The mean number of occurrences of a tag that does not look like a code, and of one that does.
_MIN_TAG_FREQUENCY = 4
_MIN_CODE_FREQUENCY = 1.5
# The share of cells that must have a pattern for their column to have it. The rest may be punctuation or typos.
_MIN_PATTERN_RATIO = 0.8
# In a column of forms, a smaller share of the cells have a space.
_MAX_SPACED_FORM_RATIO = 0.25
# A column labels sentences if this share of its cells are empty or repeat the one above.
_MIN_LABEL_REPEAT_RATIO = 0.4
# A column that differs from the forms in a smaller share of the rows is their normalized spelling, not their lemma.
_MAX_NORMALIZED_RATIO = 0.15
# The share of cells that are sentences: to make a column a candidate, and to make it the text column.
_MIN_CANDIDATE_SENTENCE_RATIO = 0.2
_MIN_TEXT_SENTENCE_RATIO = 0.5


def get_column_values(rows: list[list[str]], index: int) -> list[str]:
    """Return the cells of column `index` that are not in `EMPTY_CELLS`."""
    return [row[index] for row in rows if len(row) > index and row[index] not in EMPTY_CELLS]


def has_pattern(values: list[str], pattern: re.Pattern[str]) -> bool:
    """Return whether nearly all the non-empty `values` match `pattern`."""
    matches = [bool(pattern.fullmatch(value)) for value in values if value]
    return bool(matches) and sum(matches) >= _MIN_PATTERN_RATIO * len(matches)


def is_known_tag(cell: str) -> bool:
    """Return whether `cell` is a tag of a known tagset. A single lower-case letter is more often a word."""
    return bool(map_to_upos(cell)) and (len(cell) > 1 or cell.isupper())


def score_tags(cells: list[str]) -> float:
    """Return how much `cells` look like tags: 0 if not at all, then as repeated values, codes, or known tags."""
    values = [cell for cell in cells if cell[:1].isalpha()]
    if len(values) <= sum(map(bool, cells)) / 2:
        return 0
    # `map_to_upos` reads only the first part of a compound tag, which in lower case is more likely to be a word.
    known_ratio = sum(bool(map_to_upos(value)) and not _NOT_A_TAG.search(value) for value in values) / len(values)
    if known_ratio > 0.5 and any(map(is_known_tag, values)):
        return KNOWN_TAG_SCORE + known_ratio + sum(value.upper() in UPOS for value in values) / len(values)
    if any(len(value) > _MAX_TAG_LENGTH or " " in value for value in values) or has_pattern(values, BIOES_TAG):
        return 0
    frequency = len(values) / len(set(values))
    are_codes = has_pattern(values, _CODE) and not all(map(_CAPITALIZED_WORD.fullmatch, values))
    if are_codes and (frequency >= _MIN_CODE_FREQUENCY or _are_unlike_words(values)):
        return CODE_SCORE + frequency / (frequency + 1)
    return 1 - 1 / frequency if frequency >= _MIN_TAG_FREQUENCY and len(set(values)) > 1 else 0


def _are_unlike_words(codes: list[str]) -> bool:
    """Return whether `codes` are not capitalized words: they start with two capitals, or most are short or numbered."""
    odd_count = sum(len(code) <= 2 or not code.isalpha() or not re.search("[aeiouy]", code.lower()) for code in codes)
    return all(code[:2].isupper() for code in codes) or odd_count > len(codes) / 2


def _are_spelled_alike(first: _Column, second: _Column) -> bool:
    """Return whether most rows start with the same letter in both columns, as a form and its lemma do."""
    pairs = [(one, other) for one, other in zip(first, second, strict=True) if one and other]
    alike_count = sum(fold_case_and_accents(one[0]) == fold_case_and_accents(other[0]) for one, other in pairs)
    return alike_count > len(pairs) / 2


def _measure_difference(first: _Column, second: _Column) -> float:
    """Return the share of rows whose non-empty cells differ by more than letter case."""
    pairs = zip(first, second, strict=True)
    return sum(bool(one and other) and one.lower() != other.lower() for one, other in pairs) / len(first)


def _infer_leading_role(column: _Column, later_columns: list[_Column]) -> str:
    """Return the role of `column` if it numbers or labels its rows, and otherwise ""."""
    values = [cell for cell in column if cell]
    repeat_count = sum(cell in ("", previous) for previous, cell in pairwise(column))
    is_label = repeat_count >= _MIN_LABEL_REPEAT_RATIO * len(column)
    if all(map(_NUMBER.fullmatch, values)):
        # Sentences of one token repeat the token number 1, but no other.
        return "sentence" if is_label or any(one == other != "1" for one, other in pairwise(values)) else "number"
    if all(map(_IDENTIFIER.fullmatch, values)):
        return "sentence" if is_label else "other"
    has_spaces = sum(" " in value for value in values) >= _MAX_SPACED_FORM_RATIO * len(values)
    # A name repeats as tags and lemmas do, but a form and its tag follow it.
    is_name = is_label and not _are_spelled_alike(column, later_columns[0])
    is_name = is_name and any(score_tags(later_column) >= CODE_SCORE for later_column in later_columns[1:])
    return "document" if has_spaces or is_name else ""


def _find_form_and_tag(columns: list[_Column], start: int) -> tuple[int, int]:
    """Return the indices of the form and tag columns, from `start` on. That of the tag is -1 if there is none."""
    first_column = columns[start]
    scores = {
        index: score_tags(columns[index])
        for index in range(start + 1, len(columns))
        if not (_are_spelled_alike(first_column, columns[index]) and score_tags(columns[index]) < KNOWN_TAG_SCORE)
        and not has_pattern(columns[index], _FEATURES)
    }
    # Of columns with the same kind of evidence, such as a tag and its features, take the first.
    tag_index = max(scores, key=lambda index: int(scores[index]) + (scores[index] > 0), default=-1)
    tag_score = scores.get(tag_index, 0)
    first_score = score_tags(first_column)
    if start + 1 < len(columns) and first_score >= CODE_SCORE and first_score > max(scores.values(), default=0):
        return start + 1, start
    return start, tag_index if tag_score else -1


def _infer_trailing_role(column: _Column, roles: list[str]) -> str:
    """Return the role of a column that is not the form or the tag, or "word" if its cells may be lemmas."""
    values = [cell for cell in column if cell]
    if not values:
        return ""
    if any(map(_MISC_ITEM.search, values)):
        return "misc"
    if has_pattern(values, _FEATURES):
        return "feats"
    if "number" in roles and "0" in values and all(map(str.isdecimal, values)):
        return "head"
    if has_pattern(values, BIOES_TAG) or has_pattern(values, _IDENTIFIER):
        return "other"
    return "word"


def infer_token_roles(rows: list[list[str]]) -> list[list[str]]:
    """Return the plausible lists of column roles for a table with one token per row, the most likely first.

    There is none if no column has single words. A list has no "tag" if no column has tags.
    """
    cell_columns = list(zip_longest(*rows, fillvalue=""))[:_MAX_COLUMN_COUNT]
    columns = [["" if cell in EMPTY_CELLS else cell for cell in column] for column in cell_columns]
    roles: list[str] = []
    for index, column in enumerate(columns[:-1]):
        role = _infer_leading_role(column, columns[index + 1 :]) if any(column) else ""
        if any(column) and not role:
            break
        roles.append("other" if role and role in roles else role)
    if len(roles) == len(columns):
        return []
    form_index, tag_index = _find_form_and_tag(columns, len(roles))
    forms = columns[form_index]
    if sum(" " in form for form in forms) >= _MAX_SPACED_FORM_RATIO * len(forms) or score_tags(forms) >= _UPOS_SCORE:
        return []
    if roles == ["number"] and len(columns) == len(CONLLU_ROLES) and tag_index in (3, 4, -1) and "_" in cell_columns[8]:
        return [list(CONLLU_ROLES)]
    for index in range(len(roles), len(columns)):
        if index in (form_index, tag_index):
            roles.append("form" if index == form_index else "tag")
        else:
            role = "deprel" if roles[-1] == "head" else _infer_trailing_role(columns[index], roles)
            roles.append("other" if role not in ("", "word") and role in roles else role)
    _assign_second_tag(columns, roles)
    choices = _assign_lemma(columns, roles)
    # Without other tags, words that are not the lemmas may be the tags of a short file.
    unused_indices = [index for index, role in enumerate(roles) if role == "word" and choices[-1][index] == "other"]
    if "tag" not in roles and unused_indices:
        choices.append(["tag" if index == unused_indices[0] else role for index, role in enumerate(choices[-1])])
    return choices


def _assign_second_tag(columns: list[_Column], roles: list[str]) -> None:
    """Give a role to each "word" column of `roles` that has tags. Beside the tag column, it is the other tagset."""
    forms = columns[roles.index("form")]
    tag_index = roles.index("tag") if "tag" in roles else len(roles)
    for index, column in enumerate(columns):
        if roles[index] != "word" or _are_spelled_alike(forms, column) or not (score := score_tags(column)):
            continue
        roles[index] = "other"
        if abs(index - tag_index) == 1 and score >= CODE_SCORE and "xpos" not in roles:
            is_better = score > score_tags(columns[tag_index])
            roles[index], roles[tag_index] = ("tag", "xpos") if is_better else ("xpos", "tag")


def _is_lemma_of(lemmas: _Column, forms: _Column) -> bool:
    """Return whether `lemmas` are visibly the lemmas of `forms`: they have fewer distinct values."""
    pairs = [(lemma, form) for lemma, form in zip(lemmas, forms, strict=True) if lemma and form]
    lemma_count = len({lemma for lemma, _form in pairs})
    form_count = len({form for _lemma, form in pairs})
    # A lemma has no capital that its form lacks, except in German.
    capital_count = sum(form[0].isupper() - lemma[0].isupper() for lemma, form in pairs)
    return lemma_count < form_count or (lemma_count == form_count and capital_count > 0)


def _assign_lemma(columns: list[_Column], roles: list[str]) -> list[list[str]]:
    """Return `roles` once for each plausible choice of a lemma among its "word" columns."""
    form_index = roles.index("form")
    forms = columns[form_index]
    word_indices = [index for index, role in enumerate(roles) if role == "word"]

    def choose_lemma(lemma_index: int, chosen_form_index: int = form_index) -> list[str]:
        chosen_roles = {lemma_index: "lemma", chosen_form_index: "form"}
        return [chosen_roles.get(index, "other" if role == "word" else role) for index, role in enumerate(roles)]

    differences = {
        index: _measure_difference(forms, columns[index])
        for index in word_indices
        if _are_spelled_alike(forms, columns[index])
    }
    if not differences:
        # Words that are unlike the forms may be lemmas in another spelling, or translations.
        return [*map(choose_lemma, word_indices[:1]), choose_lemma(-1)]
    best_index, *other_indices = sorted(differences, key=lambda index: (differences[index], index), reverse=True)
    alternative_indices = [
        index
        for index in other_indices
        if differences[index] > _MAX_NORMALIZED_RATIO and _measure_difference(columns[best_index], columns[index])
    ]
    choices = [choose_lemma(index) for index in (best_index, *alternative_indices)]
    if _is_lemma_of(forms, columns[best_index]):
        choices.append(choose_lemma(form_index, best_index))
    return choices


def refine_roles(inferred_roles: list[str], header: list[str]) -> list[str]:
    """Correct the "lemma" and "other" roles from the recognized cells of `header`. A language name means "gloss"."""
    roles = list(inferred_roles)
    for index, cell in enumerate(header[: len(roles)]):
        role = get_header_role(cell) or ("gloss" if find_language_code(cell) else "")
        if role and role not in roles and roles[index] in ("lemma", "other"):
            roles[index] = role
    return roles


def is_sentence(cell: str) -> bool:
    """Return whether `cell` has two or more spaces, or ends with a word and sentence-final punctuation."""
    return cell.count(" ") > 1 or bool(_SENTENCE_END.search(cell))


def infer_sentence_roles(rows: list[list[str]]) -> tuple[list[str], list[str]]:
    """Return (header or [], column roles) for a table with one sentence per row, or ([], []) for any other table."""
    first_row = rows[0] if rows else []
    names = [fold_case_and_accents(cell) for cell in first_row]
    has_header = (
        len(rows) > 1
        and any(name in _TEXT_HEADERS or get_header_role(name) for name in names)
        and not any(map(is_sentence, first_row))
    )
    data_rows = rows[1:] if has_header else rows
    sentence_ratios = [
        sum(map(is_sentence, get_column_values(data_rows, index))) / len(data_rows)
        for index in range(min(len(first_row), _MAX_COLUMN_COUNT))
    ]
    candidates = [index for index, ratio in enumerate(sentence_ratios) if ratio > _MIN_CANDIDATE_SENTENCE_RATIO]
    # Two columns of sentences are parallel text, unless the header says which one is the text.
    if has_header:
        candidates = [index for index in candidates if names[index] in _TEXT_HEADERS] or candidates
    if len(candidates) != 1 or sentence_ratios[candidates[0]] <= _MIN_TEXT_SENTENCE_RATIO:
        return [], []
    roles: list[str] = []
    for index, cell in enumerate(first_row):
        if index == candidates[0]:
            role = "text"
        elif has_header:
            role = _SENTENCE_TABLE_ROLES.get(get_header_role(cell), "other")
        else:
            role = "sentence" if cell.isdigit() else "other"
        roles.append("other" if role in roles else role)
    return first_row if has_header else [], roles
