"""Read the lemmas of a wordnet in WN-LMF, whose synsets are linked to WordNet 3.0 by the end of their ids."""

import re
from collections.abc import Iterator

from corpora.formats import xml_common
from corpora.formats.input_file import InputFile
from corpora.formats.omw import OmwHeader
from corpora.formats.wordnet import LexiconEntry
from corpora.i18n import gettext as _

_SYNSET_ID = re.compile(r"(?<!\d)(\d{8})-([nvars])$")


def matches_file(input_file: InputFile) -> bool:
    return xml_common.get_root_name(input_file) == "lexicalresource"


def read_header(input_file: InputFile) -> OmwHeader:
    """Return the metadata of the first `<Lexicon>`."""
    for _is_start, _name, lexicon in xml_common.iter_events(input_file, ["Lexicon"]):
        return OmwHeader(
            *(xml_common.normalize_value(lexicon.get(key, "")) for key in ("label", "language", "license"))
        )
    return OmwHeader()


def read_lemmas(input_file: InputFile) -> Iterator[LexiconEntry]:
    """Yield a (lemma, synset id) entry for each sense. Raise `UserError` if the file has several languages."""
    languages = set()
    for is_start, name, element in xml_common.iter_events(input_file, ["Lexicon", "LexicalEntry", "Synset"]):
        line_number = xml_common.get_line_number(element)
        if name == "Lexicon":
            languages.add(element.get("language"))
            if len(languages) > 1:
                raise input_file.build_error(line_number, _("it has several languages. Save each in its own file."))
        if is_start or name == "Lexicon":
            continue
        lemma = next((child.get("writtenForm", "") for child in element.iterfind("{*}Lemma")), "")
        for sense in element.iterfind("{*}Sense"):
            match = _SYNSET_ID.search(sense.get("synset", ""))
            if match and lemma.strip():
                yield LexiconEntry(xml_common.normalize_value(lemma), f"{match[1]}-{match[2].replace('s', 'a')}")
            else:
                input_file.add_warning(_("skipped a sense whose synset has no WordNet 3.0 id"), line_number)
        xml_common.release_element(element)
