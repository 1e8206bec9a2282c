"""Princeton WordNet's database files, as specified by wndb(5WN) and senseidx(5WN)."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import batched
from pathlib import Path

from msgspec import Struct, field

from corpora.exceptions import UserError
from corpora.i18n import gettext as _

DATA_FILES = ("data.noun", "data.verb", "data.adj", "data.adv")
SENSE_INDEX = "index.sense"
WORDNET_SYNSET_COUNT = 117_659
# The SHA-256 of the sorted, concatenated synset ids of Princeton's WordNet 3.0. Every other release has other offsets.
_SYNSET_IDS_SHA256 = "d643c1350a976a74d0b4617ec329c65183bf08753cff3874207c5cc4bf6bf252"

_NOUN_CATEGORIES = (
    "Tops act animal artifact attribute body cognition communication event feeling food group location motive object "
    "person phenomenon plant possession process quantity relation shape state substance time"
)
_VERB_CATEGORIES = (
    "body change cognition communication competition consumption contact creation emotion motion perception "
    "possession social stative weather"
)
# The lexicographer files, indexed by their number in lexnames(5WN).
_LEXNAMES = (
    "adj.all",
    "adj.pert",
    "adv.all",
    *(f"noun.{name}" for name in _NOUN_CATEGORIES.split()),
    *(f"verb.{name}" for name in _VERB_CATEGORIES.split()),
    "adj.ppl",
)
# A synset type, as a letter in a data file or a digit in a sense key -> the last letter of a synset id.
# Satellites ("s" and "5") count as adjectives.
_POS_BY_SYNSET_TYPE = {
    "n": "n",
    "v": "v",
    "a": "a",
    "s": "a",
    "r": "r",
    "1": "n",
    "2": "v",
    "3": "a",
    "4": "r",
    "5": "a",
}
# An adjective's syntactic marker: attributive, predicative or immediately postnominal.
_SYNTACTIC_MARKER = re.compile(r"\((a|p|ip)\)")
# The separator between the definition and the first quoted example of a gloss.
_EXAMPLES_SEPARATOR = re.compile(r'(?:[;:,]\s*|\s\s+)(?:e\.g\.,? )?(?=")')
_COPYRIGHT_LINE = re.compile(r"\s+\d+ WordNet (?P<version>\S+) Copyright")
# A word is a lemma and a lex_id. A pointer is a symbol, a target offset, a synset type and the source/target words.
_FIELDS_PER_WORD = 2
_FIELDS_PER_POINTER = 4


class Synset(Struct, omit_defaults=True, array_like=True, gc=False):
    """One synset of the English WordNet. It is stored as an array, so never reorder the fields."""

    # Such as "01234567-n".
    id: str
    # In English, with underscores for spaces.
    lemmas: tuple[str, ...]
    definition: str
    examples: tuple[str, ...] = ()
    # The lexicographer file, such as "noun.animal".
    lexname: str = ""
    # (pointer symbol, target synset id) pairs.
    relations: tuple[tuple[str, str], ...] = ()

    @property
    def hypernyms(self) -> list[str]:
        """The ids of the hypernyms, including instance hypernyms."""
        return [target for symbol, target in self.relations if symbol in ("@", "@i")]


class LexiconEntry(Struct, omit_defaults=True, gc=False):
    """One entry of a lexicon. The attribute names are also those of the columns of `EntryRow`."""

    word: str
    # A synset id, a tag, or an equivalent word, depending on the kind of lexicon.
    value: str
    # WordNet's sense key, or a tag lexicon's lemma.
    key_or_lemma: str = field(default="", name="note")
    # WordNet's sense number, from 1; 0 in other lexicons.
    sense_number: int = field(default=0, name="rank")
    # The number of occurrences of the sense in SemCor.
    count: int = 0
    # A tag lexicon's morphological features, as in CoNLL-U's FEATS.
    features: str = ""


def normalize_sense_key(key: str) -> str:
    """Return `key` as it is in index.sense. Other sources add a syntactic marker, or give a satellite the type 3."""
    lemma, _separator, lex_sense = _SYNTACTIC_MARKER.sub("", key.lower()).partition("%")
    # Only a satellite has a head word in its last two fields.
    if lex_sense.startswith("3") and not lex_sense.endswith("::"):
        lex_sense = f"5{lex_sense[1:]}"
    return f"{lemma}%{lex_sense}"


def read_synsets(directory: Path, display_name: str) -> Iterator[Synset]:
    """Yield every synset of the WordNet in `directory`, which errors call `display_name`.

    After the last synset, raise `UserError` unless it is Princeton's 3.0. So publish nothing before the iterator ends.
    """
    synset_ids = []
    for file_name in DATA_FILES:
        for synset in _parse_file(directory / file_name, display_name, _parse_synset):
            synset_ids.append(synset.id)
            yield synset
    if hashlib.sha256("".join(sorted(synset_ids)).encode()).hexdigest() != _SYNSET_IDS_SHA256:
        cause = _(
            "its synsets do not have the offsets of Princeton's WordNet 3.0, so senses would point to the wrong ones. "
            "Debian's copy, for one, has shifted verbs and adjectives"
        )
        raise _build_error(display_name, cause)


def read_senses(
    directory: Path, display_name: str, lemmas_by_synset: Mapping[str, Collection[str]]
) -> Iterator[LexiconEntry]:
    """Yield an entry for every sense key. Raise `UserError` if its lemma is not in `lemmas_by_synset` (lower case)."""

    def parse_sense(line: str) -> LexiconEntry:
        key, offset, sense_number, count = line.split()
        lemma, lex_sense = key.split("%")
        synset_id = f"{offset}-{_POS_BY_SYNSET_TYPE[lex_sense[0]]}"
        if lemma not in lemmas_by_synset[synset_id]:
            raise KeyError(lemma)
        return LexiconEntry(
            lemma, synset_id, key_or_lemma=normalize_sense_key(key), sense_number=int(sense_number), count=int(count)
        )

    return _parse_file(directory / SENSE_INDEX, display_name, parse_sense)


def _build_error(display_name: str, cause: str) -> UserError:
    message = _("%(file)s: %(cause)s. Use Princeton's own WordNet 3.0, which `orpail fetch wordnet` downloads.")
    return UserError(message % {"file": display_name, "cause": cause})


def _parse_file[T](path: Path, display_name: str, parse_line: Callable[[str], T]) -> Iterator[T]:
    """Yield `parse_line(line)` for each line after the licence. Its `LookupError` or `ValueError` is a `UserError`."""
    if not path.is_file():
        raise _build_error(display_name, _("this WordNet has no file %(file)s") % {"file": path.name})
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for line_number, line in enumerate(lines, 1):
            # The lines of the licence are indented.
            if line[0].isspace():
                match = _COPYRIGHT_LINE.match(line)
                if match and match["version"] != "3.0":
                    cause = _("this is WordNet %(version)s, which has other synsets") % {"version": match["version"]}
                    raise _build_error(display_name, cause)
                continue
            try:
                yield parse_line(line)
            except LookupError, ValueError:
                cause = _("%(file)s, line %(line)s, is not as in WordNet 3.0")
                raise _build_error(display_name, cause % {"file": path.name, "line": line_number}) from None


def _parse_synset(line: str) -> Synset:
    """Parse `offset lexfile type word_count words… pointer_count pointers… | gloss`. `word_count` is hexadecimal."""
    data, gloss = line.split("|", 1)
    offset, lexfile_number, synset_type, word_count, *fields = data.split()
    words_end = _FIELDS_PER_WORD * int(word_count, 16)
    pointer_count = int(fields[words_end])
    pointer_fields = fields[words_end + 1 : words_end + 1 + _FIELDS_PER_POINTER * pointer_count]
    relations = [
        (symbol, f"{target_offset}-{_POS_BY_SYNSET_TYPE[target_type]}")
        for symbol, target_offset, target_type, _words in batched(pointer_fields, _FIELDS_PER_POINTER, strict=True)
    ]
    definition, *examples_text = _EXAMPLES_SEPARATOR.split(gloss.strip(), maxsplit=1)
    return Synset(
        id=f"{offset}-{_POS_BY_SYNSET_TYPE[synset_type]}",
        lemmas=tuple(_SYNTACTIC_MARKER.sub("", lemma) for lemma in fields[:words_end:_FIELDS_PER_WORD]),
        definition=definition.rstrip("; "),
        examples=tuple(re.findall(r'"([^"]+)"', examples_text[0])) if examples_text else (),
        lexname=_LEXNAMES[int(lexfile_number)],
        relations=tuple(dict.fromkeys(relations)),
    )
