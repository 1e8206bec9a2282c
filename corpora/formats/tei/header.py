"""The metadata and the language of a TEI document."""

from functools import lru_cache

from corpora.core.languages import find_language_code, parse_language_code
from corpora.formats import xml_common
from corpora.formats.xml_common import Element

# Metadata key -> its paths from `<teiHeader>`, in order of preference. The source's date precedes the edition's.
_METADATA_PATHS = {
    "title": [".//{*}title"],
    "author": [".//{*}author"],
    "date": [".//{*}creation//{*}date", ".//{*}sourceDesc//{*}date", ".//{*}publicationStmt//{*}date"],
    "licence": [".//{*}licence", ".//{*}availability"],
    "genre": [".//{*}term[@type='genre']"],
}
# The attributes that hold the value of an empty element.
_VALUE_ATTRIBUTES = ("when", "target")
# The COLaF project names the languages of France by codes of its own, after a region such as "met-".
_COLAF_REGION_PREFIX = "met-"
_CODES_BY_COLAF_CODE = {"oil-pic": "pcd", "oil-nor": "nrf", "oil-wal": "wa", "occ": "oc"}


def _get_value(element: Element) -> str:
    text = " ".join(xml_common.normalize_value(xml_common.get_text(element)).split())
    return text or next((value for name in _VALUE_ATTRIBUTES if (value := element.get(name))), "")


def parse_metadata(root: Element) -> dict[str, str]:
    """Return the title, author, date, licence, genre and language that the `<TEI>` element `root` declares."""
    metadata = {}
    for key, paths in _METADATA_PATHS.items():
        values = (_get_value(element) for path in paths for element in root.iterfind("{*}teiHeader/" + path))
        metadata[key] = next(filter(None, values), "")
    metadata["language"] = find_language(root)
    return {key: value for key, value in metadata.items() if value}


@lru_cache(maxsize=256)
def parse_language(tag: str) -> str:
    """Return the standard code for the value `tag` of an `xml:lang`, or "" if there is none."""
    tag = tag.removeprefix(_COLAF_REGION_PREFIX)
    known_codes = (code for colaf_code, code in _CODES_BY_COLAF_CODE.items() if f"{tag}-".startswith(f"{colaf_code}-"))
    return next(known_codes, "") or parse_language_code(tag)


def find_language(root: Element) -> str:
    """Return the language of the body of the `<TEI>` element `root`, else of its text or its header, else ""."""
    elements = [*root.iterfind("{*}text/{*}body"), *root.iterfind("{*}text")]
    codes = [parse_language(xml_common.get_attributes(element).get("lang", "")) for element in elements]
    for language in root.iterfind("{*}teiHeader//{*}language"):
        codes.append(parse_language(language.get("ident", "")) or find_language_code(_get_value(language)))
    # The root's attribute is often the language of the header alone, so it comes last.
    codes.append(parse_language(xml_common.get_attributes(root).get("lang", "")))
    return next(filter(None, codes), "")
