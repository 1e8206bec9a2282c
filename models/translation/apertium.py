"""Apertium's rule-based translators, chained through pivot languages where there is no direct pair."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from langcodes import standardize_tag

from corpora.core import languages
from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from corpora.progress import Progress
from models.translation import SourceSentence, Translation
from models.translation.apertium_analyses import filter_analyses
from models.translation.detokenization import detokenize_words

# The sentences in one run of the program, and the time limit of that run.
BATCH_SIZE = 250
TIMEOUT_SECONDS = 600
# The most language pairs in a chain.
MAX_ROUTE_LENGTH = 3
# An error message quotes this many characters from the end of the program's standard error.
MAX_STDERR_LENGTH = 300
# Apertium's rules move words across a single line break, but not across a blank line.
SENTENCE_SEPARATOR = "\n\n"


def list_installed_pairs() -> list[str]:
    """Return the installed language pairs, such as "eng-cat". There are none if Apertium is not installed."""
    if not shutil.which("apertium"):
        return []
    return _run_apertium(["-l"], "").split()


def find_route(source_language: str, target_language: str, pairs: Sequence[str]) -> list[str]:
    """Return the shortest chain of `pairs`, such as ["eng-cat", "ca-oc"], or [] if there is none."""
    standard_pairs = [pair for pair in pairs if _is_standard_pair(pair)]
    routes: dict[str, list[str]] = {languages.get_primary_subtag(source_language): []}
    for _length in range(MAX_ROUTE_LENGTH):
        shorter_routes = dict(routes)
        for pair in standard_pairs:
            start, end = map(standardize_tag, pair.split("-"))
            if start in shorter_routes:
                routes.setdefault(end, [*shorter_routes[start], pair])
    return routes.get(languages.get_primary_subtag(target_language), [])


def _is_standard_pair(pair: str) -> bool:
    """Return whether `pair` is two ISO 639 codes, with no variant such as "oc_aran"."""
    codes = pair.split("-")
    return len(codes) == 2 and all(len(code) in (2, 3) for code in codes)


class Apertium:
    """A `Translator` that pipes text through `pairs`, which defaults to the shortest installed route."""

    def __init__(self, source_language: str, target_language: str, pairs: Sequence[str] = ()) -> None:
        installed_pairs = list_installed_pairs()
        if not installed_pairs:
            raise UserError(_("Apertium is not installed. On Debian or Ubuntu: sudo apt install apertium"))
        self.pairs = list(pairs) or find_route(source_language, target_language, installed_pairs)
        if not self.pairs or not set(self.pairs) <= set(installed_pairs):
            source_name = languages.get_language_name(source_language)
            target_name = languages.get_language_name(target_language)
            requested = ", ".join(pairs) or f"{source_name} → {target_name}"
            message = _("Apertium cannot translate %(requested)s with the pairs that are installed: %(pairs)s.")
            raise UserError(message % {"requested": requested, "pairs": ", ".join(installed_pairs)})

    def translate(self, sentences: Sequence[SourceSentence], progress: Progress) -> list[Translation]:
        translated_lines: list[str] = []
        for start in range(0, len(sentences), BATCH_SIZE):
            progress(start, len(sentences), _("Translating"))
            batch = sentences[start : start + BATCH_SIZE]
            translated_lines += self._translate_batch(batch)
        return [Translation(_collapse_whitespace(line)) for line in translated_lines]

    def _translate_batch(self, sentences: Sequence[SourceSentence]) -> list[str]:
        lines = [_collapse_whitespace(detokenize_words(sentence.words)) for sentence in sentences]
        text = "".join(line + SENTENCE_SEPARATOR for line in lines)
        first_pair, *other_pairs = self.pairs
        text = _translate_annotated_text(first_pair, text, sentences)
        for pair in other_pairs:
            text = _run_apertium(["-u", pair], text)
        if len(sentences) == 1:
            return [text]
        *translated_lines, _trailing_text = text.split(SENTENCE_SEPARATOR)
        if len(translated_lines) == len(sentences):
            return translated_lines
        # A rule has deleted a separator, or a stage has stopped early. Bisection isolates the sentence that causes it.
        middle = len(sentences) // 2
        return self._translate_batch(sentences[:middle]) + self._translate_batch(sentences[middle:])


def _translate_annotated_text(pair: str, text: str, sentences: Sequence[SourceSentence]) -> str:
    """Translate `text` with `pair`, and apply the annotations of `sentences` to the output of its analyser."""
    analyser, _pipe, other_stages = _read_pipeline(pair).partition("|")
    if not analyser.startswith("lt-proc") or not any(sentence.tags_and_lemmas for sentence in sentences):
        return _run_apertium(["-u", pair], text)
    with TemporaryDirectory() as directory:
        Path(directory, "modes").mkdir()
        Path(directory, "modes", "analyse.mode").write_text(analyser)
        Path(directory, "modes", "generate.mode").write_text(other_stages.lstrip())
        options = ["-d", directory, "-f", "none", "-u"]
        stream = _run_apertium([*options, "analyse"], _run_apertium([], text, "apertium-destxt"))
        parts = stream.split(SENTENCE_SEPARATOR)
        # The last part follows the last separator.
        if len(parts) == len(sentences) + 1:
            parts[:-1] = map(filter_analyses, parts[:-1], sentences, strict=True)
        stream = _run_apertium([*options, "generate"], SENTENCE_SEPARATOR.join(parts))
    return _run_apertium([], stream, "apertium-retxt")


def _read_pipeline(pair: str) -> str:
    """Return the shell pipeline of the installed `pair`, or "" if its file is not in the usual directory."""
    prefix = Path(shutil.which("apertium") or "").resolve().parent.parent
    path = prefix / "share" / "apertium" / "modes" / f"{pair}.mode"
    return path.read_text().strip() if path.is_file() else ""


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def _run_apertium(arguments: list[str], input_text: str, program: str = "apertium") -> str:
    """Return the program's standard output. Raise `UserError` if it times out, or fails without any output."""
    command = [program, *arguments]
    try:
        process = subprocess.run(
            command, input=input_text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired as error:
        message = _("“%(command)s” did not finish within %(seconds)s seconds. Try again, or choose another translator.")
        raise UserError(message % {"command": " ".join(command), "seconds": TIMEOUT_SECONDS}) from error
    if process.returncode and not process.stdout:
        cause = process.stderr.decode(errors="replace").strip()[-MAX_STDERR_LENGTH:]
        raise UserError(_("Apertium failed: %(cause)s") % {"cause": cause})
    return process.stdout.decode(errors="replace")
