"""Choose the format of a file. Each format scores the file's start; without a clear winner, the user is asked."""

from corpora.exceptions import UserError
from corpora.formats.input_file import InputFile
from corpora.formats.markup import find_markup
from corpora.formats.readings import AmbiguousInputError, Reading
from corpora.formats.registry import FORMATS
from corpora.formats.scores import MIN_CLEAR_SCORE, MIN_OFFERED_SCORE, MIN_WINNING_MARGIN
from corpora.i18n import gettext as _


def score_formats(input_file: InputFile) -> dict[str, float]:
    """Return, best first, the formats that may fit `input_file`, each with a score from 0 to 1.

    A format's signature, such as a root element, scores 1, and makes it needless to score the others.
    """
    # The formats that are zip files have signatures that do not decode the file.
    is_binary = input_file.is_binary
    candidates = {name: format for name, format in FORMATS.items() if format.is_binary == is_binary}
    scores = {name: 1.0 for name, format in candidates.items() if format.signature and format.signature(input_file)}
    scores = scores or {name: format.scorer(input_file) for name, format in candidates.items() if format.scorer}
    ranked_names = sorted(scores, key=scores.__getitem__, reverse=True)
    return {name: scores[name] for name in ranked_names if scores[name] >= MIN_OFFERED_SCORE}


def choose_format(input_file: InputFile, *, allows_word_list: bool = False) -> str:
    """Return the name of the format that clearly fits `input_file` best, or "" for an unknown binary file.

    A word list is never chosen unless `allows_word_list`, but is offered by the `AmbiguousInputError` that is raised
    when there is no clear winner.
    """
    scores = score_formats(input_file)
    if input_file.is_binary and not scores:
        return ""
    allowed_names = [name for name in scores if allows_word_list or not FORMATS[name].is_word_list]
    best_score, second_score = [*(scores[name] for name in allowed_names), 0, 0][:2]
    if best_score >= MIN_CLEAR_SCORE and best_score - second_score >= MIN_WINNING_MARGIN:
        return allowed_names[0]
    raise _build_format_question(input_file, scores)


def detect_format(input_file: InputFile) -> str:
    """Like `choose_format`, but return "" if the file cannot be read or there is no clear winner."""
    try:
        return choose_format(input_file, allows_word_list=True)
    except UserError:
        return ""


def _build_format_question(input_file: InputFile, scores: dict[str, float]) -> AmbiguousInputError:
    """Return the error that offers the formats of `scores`, and plain text if there are fewer than two of them."""
    names = [name for name in scores if FORMATS[name].is_importable]
    if len(names) < 2 and "text" not in names:
        names.append("text")
    readings = [Reading(FORMATS[name].label, "format", name) for name in names]
    markup = find_markup(input_file)
    if markup.score <= 1 - MIN_CLEAR_SCORE or max(scores.values(), default=0) >= MIN_CLEAR_SCORE:
        return input_file.build_question(0, _("its format is not clear"), readings)
    return input_file.build_question(markup.line_number, markup.cause, readings, _("Remove that, or choose a reading:"))
