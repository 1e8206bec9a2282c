"""Finding where sentences end by their punctuation."""

from collections.abc import Iterable, Iterator, Sequence

from corpora.core.document import MAX_SENTENCE_TOKENS
from corpora.core.token_patterns import SpacedForm

TERMINATORS = ".!?…।॥。！？؟۔։።．․‼⁇⁈⁉"
CLOSING_MARKS = "»”’)]}」』"


def find_sentence_ends(spaced_forms: Sequence[SpacedForm], extra_terminators: str = "") -> Iterator[int]:
    """Yield the index after the last token of each sentence in `spaced_forms`.

    A sentence ends after a terminator and any closing quotes or brackets, or at `MAX_SENTENCE_TOKENS` tokens.
    """
    return limit_sentence_lengths(iter_punctuated_ends(spaced_forms, extra_terminators), len(spaced_forms))


def limit_sentence_lengths(inner_ends: Iterable[int], token_count: int) -> Iterator[int]:
    """Yield `inner_ends` and `token_count`, and more ends wherever a sentence would exceed `MAX_SENTENCE_TOKENS`."""
    start = 0
    for end in (*inner_ends, token_count):
        yield from range(start + MAX_SENTENCE_TOKENS, end, MAX_SENTENCE_TOKENS)
        if end > start:
            yield end
        start = end


def iter_punctuated_ends(spaced_forms: Sequence[SpacedForm], extra_terminators: str = "") -> Iterator[int]:
    """Yield the index of each token that starts a new sentence after a terminator."""
    terminators = TERMINATORS + extra_terminators
    start = 0
    # The last terminator, as long as only closing marks have followed it.
    terminator = ""
    is_in_quotes = False
    for index, (form, _space_after) in enumerate(spaced_forms):
        is_closing = form in CLOSING_MARKS or form == "''"
        if form == '"':
            is_closing = _is_closing_quote(spaced_forms, index, is_in_quotes)
            is_in_quotes = not is_closing
        is_terminator = not form.strip(terminators)
        if terminator and not is_terminator and not is_closing:
            has_space_before = spaced_forms[index - 1][1]
            # These marks can also open a quotation, but not when they are attached to the previous token.
            is_closing = form in "“'" and not has_space_before
            # A terminator such as "。" needs no space after it.
            is_separated = has_space_before or not terminator.isascii()
            if not is_closing and is_separated and not form[0].islower() and form not in ",;:":
                start = index
                yield index
        if is_terminator and index > start:
            terminator = form
        elif not is_closing:
            terminator = ""


def _is_closing_quote(spaced_forms: Sequence[SpacedForm], index: int, is_in_quotes: bool) -> bool:
    """Return whether the straight quote at `index` closes: by its spacing, or else because a quotation is open."""
    has_space_before = index == 0 or spaced_forms[index - 1][1]
    has_space_after = spaced_forms[index][1]
    return is_in_quotes if has_space_before == has_space_after else has_space_after
