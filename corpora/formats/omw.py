"""Tables that map names to WordNet synsets: the Open Multilingual Wordnet's tab files, and BabelNet tables."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corpora.formats.input_file import InputFile
from corpora.formats.wordnet import LexiconEntry
from corpora.i18n import gettext as _

# For example "01234567-n<tab>fra:lemma<tab>chien". The language prefix and the value are optional.
_OMW_LINE = re.compile(r"(?P<offset>\d{8})-(?P<pos>[nvars])\t(?:[\w-]+:)?(?P<kind>[\w:]+)(?:\t(?P<value>[^\t]*)|$)")
_BABELNET_LINE = re.compile(r"(?P<id>bn:\d{8}[nvar])[\s,;]+(?P<synsets>.*)")
_SYNSET_ID = re.compile(r"\b(\d{8})-?([nvars])\b")
_DETECTION_LINE_COUNT = 50
# MultiWordNet's markers for a synset that the language has no word for.
LEXICAL_GAP_MARKERS = ("GAP!", "PSEUDOGAP!")


class OmwHeader(NamedTuple):
    """The metadata of an OMW tab file. A missing value is ""."""

    name: str = ""
    language: str = ""
    licence: str = ""


def _iter_data_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield (line number, stripped line) for the lines that are neither blank nor comments."""
    for line_number, line in enumerate(lines, 1):
        line = line.strip()
        if line and not line.startswith("#"):
            yield line_number, line


def _get_first_data_lines(input_file: InputFile) -> list[str]:
    """Return two lines, since the first may be a header."""
    return [line for _line_number, line in _iter_data_lines(input_file.get_head_lines(_DETECTION_LINE_COUNT))][:2]


def matches_file(input_file: InputFile) -> bool:
    return any(map(_OMW_LINE.match, _get_first_data_lines(input_file)))


def matches_babelnet_file(input_file: InputFile) -> bool:
    return any(map(_parse_babelnet_line, _get_first_data_lines(input_file)))


def _build_synset_id(offset: str, pos: str) -> str:
    """Return an id such as "01234567-n". Adjective satellites ("s") count as adjectives."""
    return f"{offset}-{pos.replace('s', 'a')}"


def read_header(input_file: InputFile) -> OmwHeader:
    """Parse the first line, `# name, language, URL, licence`. Without it, take the language of the first lemma."""
    first_line = input_file.head.partition("\n")[0]
    cells = [cell.strip() for cell in first_line[1:].split("\t")]
    if first_line.startswith("#") and len(cells) >= 3:
        return OmwHeader(name=cells[0], language=cells[1], licence=" ".join(cells[3:]))
    match = re.search(r"\t([\w-]+):lemma\t", input_file.head)
    return OmwHeader(language=match[1] if match else "")


def read_lemmas(input_file: InputFile) -> Iterator[LexiconEntry]:
    """Yield a (lemma, synset id) entry for each lemma line of an OMW tab file."""
    for line_number, line in _iter_data_lines(input_file.read_lines()):
        match = _OMW_LINE.match(line)
        if not match:
            remedy = _("Write a synset such as 01234567-n, a kind such as fra:lemma, and a word, with tabs between.")
            raise input_file.build_error(line_number, _("this is not a line of an OMW tab file"), remedy)
        lemma = (match["value"] or "").strip()
        if match["kind"] == "lemma" and lemma and lemma not in LEXICAL_GAP_MARKERS:
            yield LexiconEntry(lemma, _build_synset_id(match["offset"], match["pos"]))
        else:
            input_file.add_warning(_("skipped the lines that give no lemma, such as definitions and examples"))


def _parse_babelnet_line(line: str) -> list[LexiconEntry]:
    match = _BABELNET_LINE.match(line)
    if not match:
        return []
    synset_ids = [_build_synset_id(offset, pos) for offset, pos in _SYNSET_ID.findall(match["synsets"])]
    return [LexiconEntry(match["id"], synset_id) for synset_id in synset_ids]


def read_babelnet(input_file: InputFile) -> Iterator[LexiconEntry]:
    """Yield a (BabelNet id, synset id) entry for each synset of a BabelNet table. The first line may be a header."""
    for index, (line_number, line) in enumerate(_iter_data_lines(input_file.read_lines())):
        if entries := _parse_babelnet_line(line):
            yield from entries
        elif index > 0 or line.startswith("bn:"):
            remedy = _("Write a BabelNet id such as bn:01234567n, a tab, and a synset such as 01234567-n.")
            raise input_file.build_error(line_number, _("this is not a line of a BabelNet table"), remedy)
