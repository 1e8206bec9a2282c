"""Read the start of a file in each of several ways, for the preview to show them side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from msgspec.structs import replace

from corpora import formats
from corpora.core.document import Sentence
from corpora.exceptions import UserError
from corpora.formats.readings import AmbiguousInputError, Reading
from corpora.formats.wordnet import LexiconEntry
from corpora.imports.detection import DetectedFile
from corpora.imports.lexicons import ENTRY_READERS

_SAMPLE_LENGTH = 4
# Enough tokens for `_SAMPLE_LENGTH` sentences, and few enough to read at once.
_SAMPLE_TOKEN_COUNT = 400


@dataclass
class ReadingSample:
    """What one reading makes of the start of a file: sentences, entries of a word list, or an error."""

    reading: Reading
    sentences: list[Sentence] = field(default_factory=list)
    entries: list[LexiconEntry] = field(default_factory=list)
    error: str = ""


def sample_readings(detected: DetectedFile, language: str, readings: Sequence[Reading]) -> list[ReadingSample]:
    """Return a sample for each of `readings` of a file whose language is `language`, unless a reading sets it."""
    return [_sample_reading(detected, language, reading) for reading in readings]


def sample_line_end_readings(detected: DetectedFile, language: str) -> list[ReadingSample]:
    """Return a sample for each way to read the line ends of plain text, or [] if they all start alike."""
    readings = [Reading(format.label, "format", name) for name, format in formats.FORMATS.items() if format.is_raw_text]
    samples = sample_readings(detected, language, readings)
    return samples if any(sample.sentences != samples[0].sentences for sample in samples) else []


def _sample_reading(detected: DetectedFile, language: str, reading: Reading) -> ReadingSample:
    value = reading.value.split(",") if reading.option == "columns" else reading.value
    options = replace(detected.options, **{reading.option: value})
    input_file = detected._replace(format=options.format, options=options).open(options.language or language)
    input_file.max_document_tokens = _SAMPLE_TOKEN_COUNT
    try:
        format_name = options.format or formats.choose_format(input_file, allows_word_list=options.is_name_inferred)
        if format_name in ENTRY_READERS:
            return ReadingSample(reading, entries=list(islice(ENTRY_READERS[format_name](input_file), _SAMPLE_LENGTH)))
        first_document = next(formats.read_input_file(input_file, format_name))
        return ReadingSample(reading, first_document.sentences[:_SAMPLE_LENGTH])
    except AmbiguousInputError:
        # This reading leads to a further question, which the next preview asks.
        return ReadingSample(reading)
    except UserError as error:
        return ReadingSample(reading, error=str(error))
