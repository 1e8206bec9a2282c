"""A tagger that runs another program, such as TreeTagger or the Stanford tagger.

The program reads one word on each line, with a blank line after each sentence, and writes `word<TAB>tag` lines.
"""

import shlex
import subprocess
import sys
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from corpora.core.tagsets import UPOS, map_to_upos
from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from models.common.arrays import FloatArray
from models.pos.data import RuntimeContext, Words
from models.pos.transposition import WordList

TIMEOUT_SECONDS = 600
# The program gives no probabilities, so its tag gets this one: about the accuracy that the RESTAURE paper reports.
TAG_PROBABILITY = 0.75
# An error message quotes this many characters from the end of the program's standard error.
MAX_STDERR_LENGTH = 300


def parse_command_line(command_line: str, platform: str) -> str | list[str]:
    """Return the `args` of `subprocess.run`. Windows parses the line itself, and a backslash is no escape there."""
    if platform == "win32":
        return command_line
    return shlex.split(command_line)


class ExternalModel(Struct, tag="External"):
    """Refers to a program by `name`, and never contains its command. Saved models use the tag and the encoded names."""

    name: str
    # The language that the program was built for, which determines how some of its tags map to UPOS.
    language: str
    word_pairs: dict[str, str] = field(name="pairs")

    @property
    def tags(self) -> list[str]:
        return list(UPOS)

    def predict_proba(self, sentences: Sequence[Words], context: RuntimeContext) -> FloatArray:
        """Run the program on the transposed `sentences`, and return (token_count, tag_count) probabilities."""
        transposed_sentences = WordList(self.word_pairs).transpose_sentences(sentences)
        output = self._run_program("".join(map(_format_sentence, transposed_sentences)), context)
        tags = [line.split("\t")[1] for line in output.split("\n") if "\t" in line.strip()]
        token_count = sum(map(len, sentences))
        if len(tags) != token_count:
            message = _(
                "The tagger “%(name)s” gave %(tags)s tags for %(words)s words. It must not split or join words."
            )
            raise UserError(message % {"name": self.name, "tags": len(tags), "words": token_count})

        tag_indices = [UPOS.index(map_to_upos(tag, self.language) or "X") for tag in tags]
        probabilities = np.full((token_count, len(UPOS)), (1 - TAG_PROBABILITY) / (len(UPOS) - 1), np.float32)
        probabilities[np.arange(token_count), tag_indices] = TAG_PROBABILITY
        return probabilities

    def _run_program(self, input_text: str, context: RuntimeContext) -> str:
        """Return the program's standard output. Raise `UserError` if it is not configured, fails or times out."""
        if self.name not in context.external_commands:
            message = _(
                "This server's ORPAIL_TAGGERS names no tagger “%(name)s”. "
                "Ask an administrator to add it, or train a tagger with another recipe."
            )
            raise UserError(message % {"name": self.name})
        try:
            command = parse_command_line(context.external_commands[self.name], sys.platform)
            process = subprocess.run(
                command, input=input_text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS, check=True
            )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            stderr = getattr(error, "stderr", None) or b""
            cause = stderr.decode(errors="replace").strip()[-MAX_STDERR_LENGTH:] or error
            message = _("The tagger “%(name)s” failed: %(cause)s")
            raise UserError(message % {"name": self.name, "cause": cause}) from error
        return process.stdout.decode(errors="replace")


def _format_sentence(forms: Words) -> str:
    """Return the program's input for one sentence. Whitespace in a form, and an empty form, become underscores."""
    lines = ["_".join(form.split()) or "_" for form in forms]
    return "\n".join(lines) + "\n\n"
