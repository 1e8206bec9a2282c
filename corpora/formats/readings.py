"""The error for a file that can be read in several ways, and the options that select each way."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from corpora.exceptions import UserError

# The options whose command-line flag differs from their name in `ImportOptions` and in the API.
_FLAG_BY_OPTION = {"language": "lang"}


class Reading(NamedTuple):
    """One way to read a file, and the import option that selects it."""

    # Translated.
    label: str
    # A field of `ImportOptions`: "format", "encoding", "columns" or "language".
    option: str
    # As typed on the command line, where column roles are joined by commas.
    value: str

    @property
    def argument(self) -> str:
        """The command-line argument, such as "--format text"."""
        return f"--{_FLAG_BY_OPTION.get(self.option, self.option)} {shlex.quote(self.value)}"


class AmbiguousInputError(UserError):
    """A file that has no single clear reading. The message is `question`, then one line for each of `readings`."""

    def __init__(self, question: str, file_name: str, readings: Sequence[Reading]) -> None:
        lines = [f"  {reading.argument}  ({reading.label})" for reading in readings]
        super().__init__("\n".join([question, *lines]))
        self.question = question
        self.file_name = file_name
        self.readings = list(readings)
