"""The key files of WSD tasks: `instance key…` in the unified format, and `text instance key… !! comment` in SemEval."""

import re
from pathlib import Path

from corpora.formats.conllu_misc import parse_sense_label
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

# A WordNet sense key, a synset id or a BabelNet id.
_KEY_PATTERN = r"\S+%[1-5]:\S*|(?:wn:)?[0-9]{8}-?[nvars]|bn:[0-9]{8}[nvar]"
# One or two ids, then keys with an optional "/weight", or a comment, or both.
_KEY_LINE = re.compile(
    rf"\s*(?:\S+\s+){{1,2}}(?:!!.*|(?:(?:{_KEY_PATTERN})(?:/[0-9.]+)?(?:\s+|$))+(?:!!.*)?)", re.IGNORECASE
)
# In order of preference.
_KEY_FILE_EXTENSIONS = (".gold.key.txt", ".key.txt", ".gold.key", ".key", ".keys")
_DETECTION_LINE_COUNT = 50


def matches_file(input_file: InputFile) -> bool:
    lines = [line for line in input_file.get_head_lines(_DETECTION_LINE_COUNT) if line.strip()]
    # A BabelNet table has the same shape.
    if any(line.startswith("bn:") for line in lines):
        return False
    return sum("!! lemma=" in line or bool(_KEY_LINE.fullmatch(line)) for line in lines) > len(lines) / 2


def read_keys(input_file: InputFile) -> dict[str, tuple[int, list[str]]]:
    """Return {instance id: (line number, keys)}. Synset ids are normalized to the form `01234567-n`."""
    entries: dict[str, tuple[int, list[str]]] = {}
    for line_number, line in enumerate(input_file.read_lines(), 1):
        fields = line.partition("!!")[0].split()
        if not fields:
            continue
        # SemEval's first field is the id of the text, which is a prefix of the instance id.
        if len(fields) > 1 and fields[1].startswith(f"{fields[0]}."):
            del fields[0]
        if len(fields) == 1 and "!!" not in line:
            message = _("this line has no sense. Write an instance's id, then its keys.")
            raise input_file.build_error(line_number, message)
        instance_id = fields[0]
        keys = [_normalize_key(key) for key in fields[1:]]
        first_line_number, first_keys = entries.setdefault(instance_id, (line_number, keys))
        if first_keys != keys:
            message = _("%(id)s has other keys on line %(other)s. Give all its keys on one line.")
            raise input_file.build_error(line_number, message, id=instance_id, other=first_line_number)
    return entries


def _normalize_key(key: str) -> str:
    """Remove the "/weight" suffix of `key`, and normalize it if it is a synset id."""
    key = re.sub(r"/[0-9.]+$", "", key)
    match = re.fullmatch(r"(?:wn:)?([0-9]{8})-?([nvars])", key.lower())
    return parse_sense_label(f"{match[1]}-{match[2]}") if match else key


def find_key_files(xml_path: Path, lang: str) -> list[Path]:
    """Return the key files of `xml_path` in order of preference, searching ".", "keys" and "../keys".

    SemEval-2013 has one key file for each sense inventory, named after `lang`.
    """
    stem = re.sub(r"(\.data)?\.xml$", "", xml_path.name, flags=re.IGNORECASE)
    names = [f"{stem}{extension}".lower() for extension in _KEY_FILE_EXTENSIONS]
    names += [f"keys-wn.{lang}", f"keys-bn.{lang}"]
    paths_by_name: dict[str, Path] = {}
    # A later directory overrides an earlier one.
    for directory in (xml_path.parent.parent / "keys", xml_path.parent / "keys", xml_path.parent):
        if directory.is_dir():
            # Of names that differ only in case, the one that is spelled like the data file's comes last, and is kept.
            paths = sorted(directory.iterdir(), key=lambda path: path.name.startswith(stem))
            paths_by_name |= {path.name.lower(): path for path in paths}
    return [paths_by_name[name] for name in names if name in paths_by_name and paths_by_name[name].is_file()]
