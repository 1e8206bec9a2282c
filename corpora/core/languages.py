"""Language codes (BCP 47), with each known language's name, related languages and special characters."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

lazy import langcodes
lazy from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

from corpora.core.normalization import fold_case_and_accents
from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from corpora.i18n import gettext_noop


class Language(NamedTuple):
    """What Orpail knows of one language."""

    name: str
    # The codes of the languages whose gold corpora help to train this one's tagger, most useful first.
    related_languages: tuple[str, ...] = ()
    # The letters that a keyboard may lack.
    characters: str = ""


LANGUAGES = {
    "gsw": Language(gettext_noop("Alsatian"), ("gsw-CH", "de"), "àäãéèëìïòöùüßÀÄÉÈÌÒÖÙÜ’"),
    "oc": Language(gettext_noop("Occitan"), ("ca", "fr"), "àáçèéíïòóúüÀÁÇÈÉÍÒÓÚ·’"),
    "pcd": Language(gettext_noop("Picard"), ("fr",), "àâçéèêëîïôœùûÀÇÉÈÊŒ’"),
    "gsw-CH": Language(gettext_noop("Swiss German"), ("gsw", "de"), "äöüèéÄÖÜ"),
    "ar": Language(gettext_noop("Arabic")),
    "as": Language(gettext_noop("Assamese"), ("bn",), "।ৎংঃঁৰৱ"),
    "bn": Language(gettext_noop("Bengali"), (), "।ৎংঃঁ"),
    "br": Language(gettext_noop("Breton"), (), "âêîñôùûü’"),
    "ca": Language(gettext_noop("Catalan"), ("oc", "es"), "àçèéíïòóúü·’"),
    "co": Language(gettext_noop("Corsican"), ("it",), "àèìïòùü’"),
    "de": Language(gettext_noop("German"), (), "äöüßÄÖÜ"),
    "en": Language(gettext_noop("English")),
    "es": Language(gettext_noop("Spanish"), ("ca",), "áéíñóúü¿¡"),
    "eu": Language(gettext_noop("Basque"), (), "ñü"),
    "fr": Language(gettext_noop("French"), (), "àâæçéèêëîïôœùûüÿÀÇÉÈÊŒ«»’"),
    "frp": Language(gettext_noop("Franco-Provençal"), ("fr", "oc"), "âçéèêôœ’"),
    "gl": Language(gettext_noop("Galician"), ("pt", "es"), "áéíñóúü"),
    "hi": Language(gettext_noop("Hindi"), (), "।"),
    "it": Language(gettext_noop("Italian"), (), "àèéìòù’"),
    "lb": Language(gettext_noop("Luxembourgish"), ("de", "gsw"), "äéëöü’"),
    "nl": Language(gettext_noop("Dutch"), ("de",), "éëïöü"),
    "nrf": Language(gettext_noop("Norman"), ("fr", "pcd"), "àâçéèêîôû’"),
    "pt": Language(gettext_noop("Portuguese"), ("gl", "es"), "áâãàçéêíóôõú"),
    "vls": Language(gettext_noop("West Flemish"), ("nl",), "éèêëô"),
    "wa": Language(gettext_noop("Walloon"), ("fr", "pcd"), "åâçéèêîôû’"),
}
_CODES_BY_FRENCH_NAME = {
    "alsacien": "gsw",
    "allemand": "de",
    "anglais": "en",
    "espagnol": "es",
    "francais": "fr",
    "italien": "it",
}
_CODES_BY_OWN_NAME = {"deutsch": "de", "elsassisch": "gsw", "espanol": "es", "catala": "ca", "italiano": "it"}
_CODES_BY_OCCITAN_NAME = {"frances": "fr", "angles": "en"}
_CODES_BY_NAME = _CODES_BY_FRENCH_NAME | _CODES_BY_OWN_NAME | _CODES_BY_OCCITAN_NAME
_CODES_BY_NAME |= {language.name: code for code, language in LANGUAGES.items()}
# Codes that NLLB, M2M100 or OMW use for a language, besides those that CLDR gives.
_EXTRA_CODES = {"ff": ("fuv",), "fil": ("tl", "tgl"), "nb": ("no",), "no": ("nb",), "ps": ("pbt",), "qu": ("quy",)}
# The regional languages of France and Wallonia, whose corpora are glossed in French by convention.
_FRENCH_GLOSSED_LANGUAGES = ("br", "co", "frp", "gsw", "nrf", "oc", "pcd", "wa")
# The length of the `language` columns.
MAX_CODE_LENGTH = 35
RIGHT_TO_LEFT_SCRIPTS = ("Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa")


def find_language_code(text: str) -> str:
    """Return the code of the language whose English, French or own name is `text`, or "" if there is none."""
    folded_name = fold_case_and_accents(text)
    return next((code for name, code in _CODES_BY_NAME.items() if fold_case_and_accents(name) == folded_name), "")


def normalize_language_code(code: str) -> str:
    """Return the standard form of `code`, which may be a language's name: `oci`, `OC` and `Occitan` all give `oc`.

    Raise `UserError` if it is neither a valid BCP 47 code nor a known name.
    """
    code = code.strip()
    for known_code in LANGUAGES:
        if known_code.casefold() == code.casefold():
            return known_code
    if named_code := find_language_code(code):
        return named_code
    if not (code.isascii() and len(code) <= MAX_CODE_LENGTH and langcodes.tag_is_valid(code)):
        raise UserError(_("“%s” is not a language code. Give a BCP 47 code, such as oc, gsw, pcd or fr-CA.") % code)
    return langcodes.standardize_tag(code)


@lru_cache(maxsize=256)
def parse_language_code(text: str) -> str:
    """Like `normalize_language_code`, but return "" if `text` is not a language's code or name."""
    try:
        return normalize_language_code(text) if text else ""
    except UserError:
        return ""


def get_primary_subtag(code: str) -> str:
    """Return `code` without its script, region or variant: `oc` for `oc-gascon`."""
    return code.partition("-")[0].lower()


@lru_cache(maxsize=256)
def get_equivalent_codes(code: str) -> tuple[str, ...]:
    """Return the ISO 639 codes by which models and wordnets may name the language of `code`, most specific first.

    A macrolanguage and its standard variety are equivalent: `ar` gives `ar`, `ara` and `arb`. Other varieties,
    such as `arz`, are separate languages.
    """
    language = get_primary_subtag(code)
    macrolanguage = NORMALIZED_MACROLANGUAGES.get(language, language)
    varieties = [variety for variety, parent in NORMALIZED_MACROLANGUAGES.items() if parent == language]
    codes = []
    for equivalent in (language, macrolanguage, *varieties, *_EXTRA_CODES.get(macrolanguage, ())):
        codes += [equivalent, _get_alpha3_code(equivalent)]
    return tuple(dict.fromkeys(codes))


def _get_alpha3_code(language: str) -> str:
    try:
        return langcodes.get(language, normalize=False).to_alpha3()
    except LookupError, ValueError:
        return language


def _get_language(code: str) -> Language:
    return LANGUAGES.get(code) or LANGUAGES.get(get_primary_subtag(code)) or Language(code)


def get_language_name(code: str, translate: Callable[[str], str] = _) -> str:
    """Return the name of the language `code`, passed through `translate`, or `code` itself if it is unknown."""
    if get_primary_subtag(code) not in LANGUAGES:
        return code
    name = translate(_get_language(code).name)
    return name if code in LANGUAGES else f"{name} ({code.partition('-')[2]})"


def get_related_languages(code: str) -> list[str]:
    """Return the codes of the languages to transfer from. For an unlisted variety, its own language comes first."""
    related_codes = list(_get_language(code).related_languages)
    if code not in LANGUAGES and "-" in code:
        related_codes.insert(0, get_primary_subtag(code))
    return related_codes


def get_default_gloss_language(code: str) -> str:
    """Return the code of the language in which a corpus in `code` is glossed, unless its settings name another."""
    return "fr" if get_primary_subtag(code) in _FRENCH_GLOSSED_LANGUAGES else "en"


def get_special_characters(code: str) -> str:
    """Return the characters of the language `code` that a keyboard may lack."""
    return _get_language(code).characters


def is_right_to_left(code: str) -> bool:
    # Importing `langcodes` is slow, and a listed language does not need it.
    if code in LANGUAGES:
        return code == "ar"
    return langcodes.tag_is_valid(code) and langcodes.get(code).maximize().script in RIGHT_TO_LEFT_SCRIPTS
