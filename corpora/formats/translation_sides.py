"""Decide which side of a bilingual file is the source, and which is the corpus's language."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from corpora.core.languages import get_language_name, get_primary_subtag, parse_language_code
from corpora.formats.input_file import InputFile
from corpora.formats.readings import Reading
from corpora.i18n import gettext as _

# The languages that texts are usually translated from, the most usual first, each with frequent words that the
# regional languages close to it lack.
_FUNCTION_WORDS = {
    "en": "the|and|of|to|is|you|that|with|this|it",
    "fr": "le|les|et|est|une|dans|je|vous|nous|avec|pour|il|du",
    "de": "der|die|und|ist|nicht|ein|eine|auf|auch",
    "es": "el|y|con|para|por|muy|pero",
    "it": "di|che|è|gli|della|sono",
}
_FUNCTION_WORD_PATTERNS = {code: re.compile(rf"\b(?:{words})\b", re.I) for code, words in _FUNCTION_WORDS.items()}
_USUAL_SOURCES = list(_FUNCTION_WORDS)
# A column is in a language if more than this share of its sentences have one of that language's function words.
_MIN_FUNCTION_WORD_RATIO = 0.4
# The components of a file name that mark its side, other than the language: "news-src.eng.txt", "dev.bn-en.en.0".
_SIDE_MARKERS = {"src", "source", "ref", "tgt", "trg", "target", "txt", "0"}


def rank_source(code: str) -> int:
    """Return a sort key by which the more usual source languages come first, and all others tie."""
    language = get_primary_subtag(code)
    return _USUAL_SOURCES.index(language) if language in _USUAL_SOURCES else len(_USUAL_SOURCES)


def guess_source_language(sentences: Sequence[str]) -> str:
    """Return the usual source language that `sentences` are visibly in, or ""."""
    counts = {
        code: sum(bool(pattern.search(text)) for text in sentences) for code, pattern in _FUNCTION_WORD_PATTERNS.items()
    }
    code = max(counts, key=counts.__getitem__)
    return code if counts[code] > _MIN_FUNCTION_WORD_RATIO * len(sentences) else ""


def match_language(lang: str, codes: Iterable[str]) -> list[str]:
    """Return [`lang`] if it is in `codes`, else those that are broader or narrower. Another dialect never matches."""
    related_codes = [code for code in codes if f"{code}-".startswith(f"{lang}-") or lang.startswith(f"{code}-")]
    return [lang] if lang in related_codes else related_codes


def choose_languages(input_file: InputFile, codes: Sequence[str], source_lang: str = "") -> tuple[str, str]:
    """Return the (source, target) among two or more language `codes`. The source is `source_lang` if possible.

    The target is `input_file.lang`, or else the only one of `codes` but the source. Raise `AmbiguousInputError` if
    there is no such single target.
    """
    codes = list(dict.fromkeys(codes))
    ranked_codes = [*match_language(source_lang, codes), *sorted(codes, key=rank_source)]
    if input_file.lang:
        targets = match_language(input_file.lang, codes)
    elif match_language(source_lang, codes) or rank_source(ranked_codes[0]) < len(_USUAL_SOURCES):
        targets = [code for code in codes if code != ranked_codes[0]]
    else:
        targets = codes
    if len(targets) != 1:
        readings = [Reading(get_language_name(code), "language", code) for code in targets or codes]
        cause = _("it is not clear which of its languages (%(codes)s) is the corpus's") % {"codes": ", ".join(codes)}
        raise input_file.build_question(0, cause, readings)
    return next(code for code in ranked_codes if code != targets[0]), targets[0]


def parse_file_name(path: Path) -> tuple[tuple[str, ...], str]:
    """Return the components of `path` that both sides of a pair share, and its final language code or ""."""
    components = [part for part in re.split(r"[-_.]", path.name) if part.lower() not in _SIDE_MARKERS]
    has_code = len(components) > 1 and re.fullmatch("[A-Za-z]{2,3}", components[-1])
    return (str(path.parent), *components[:-1]), parse_language_code(components[-1]) if has_code else ""


def pair_files(paths: Iterable[Path], lang: str) -> dict[Path, Path]:
    """Return the source of each of `paths` that has one among them: a file whose name differs only in its language.

    If `lang` is known, only a file in that language has a source. Otherwise the source is in a more usual language.
    """
    files_by_stem: dict[tuple[str, ...], dict[str, Path]] = {}
    for path in paths:
        stem, code = parse_file_name(path)
        if code:
            files_by_stem.setdefault(stem, {})[code] = path
    source_by_path = {}
    for path_by_code in files_by_stem.values():
        for code, path in path_by_code.items():
            source_code = min((other for other in path_by_code if other != code), key=rank_source, default="")
            is_target = code == get_primary_subtag(lang) if lang else rank_source(source_code) < rank_source(code)
            if source_code and is_target:
                source_by_path[path] = path_by_code[source_code]
    return source_by_path
