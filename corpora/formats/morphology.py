"""The inflectional lexicons in UniMorph's and Lefff's layouts, and the conversion of their codes to UD's features."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from corpora.core.tagsets import map_to_upos
from corpora.formats.tabular.column_inference import get_column_values, has_pattern
from corpora.formats.tabular.sample import TableSample
from corpora.formats.wordnet import LexiconEntry

_UPOS_BY_UNIMORPH_TAG = {
    "N": "NOUN", "PROPN": "PROPN", "ADJ": "ADJ", "PRO": "PRON", "ART": "DET", "DET": "DET", "V": "VERB", "ADV": "ADV",
    "AUX": "AUX", "V.PTCP": "VERB", "V.MSDR": "VERB", "V.CVB": "VERB", "ADP": "ADP", "COMP": "SCONJ", "CONJ": "CCONJ",
    "NUM": "NUM", "PART": "PART", "INTJ": "INTJ",
}  # fmt: skip
_FEATURES_BY_UNIMORPH_TAG = {
    "SG": "Number=Sing", "PL": "Number=Plur", "DU": "Number=Dual", "1": "Person=1", "2": "Person=2", "3": "Person=3",
    "MASC": "Gender=Masc", "FEM": "Gender=Fem", "NEUT": "Gender=Neut", "PRS": "Tense=Pres", "PST": "Tense=Past",
    "FUT": "Tense=Fut", "IND": "Mood=Ind|VerbForm=Fin", "SBJV": "Mood=Sub|VerbForm=Fin",
    "IMP": "Mood=Imp|VerbForm=Fin", "COND": "Mood=Cnd|VerbForm=Fin", "NFIN": "VerbForm=Inf",
    "V.PTCP": "VerbForm=Part", "V.CVB": "VerbForm=Ger", "V.MSDR": "VerbForm=Vnoun", "NOM": "Case=Nom",
    "ACC": "Case=Acc", "DAT": "Case=Dat", "GEN": "Case=Gen", "VOC": "Case=Voc", "INS": "Case=Ins", "ABL": "Case=Abl",
    "ERG": "Case=Erg", "ABS": "Case=Abs", "ESS": "Case=Ess", "DEF": "Definite=Def", "INDF": "Definite=Ind",
    "CMPR": "Degree=Cmp", "SPRL": "Degree=Sup", "ACT": "Voice=Act", "PASS": "Voice=Pass", "NEG": "Polarity=Neg",
    "PROG": "Aspect=Prog", "HAB": "Aspect=Hab",
}  # fmt: skip
_UNIMORPH_TAGS = re.compile(r"[A-Z0-9.+/(){},]+(?:;[A-Z0-9.+/(){},]+)+|N|V|ADJ|ADV")

# The categories of Lefff that `map_to_upos` lacks, or would take for another tagset's.
_UPOS_BY_LEFFF_CATEGORY = {
    "np": "PROPN", "auxAvoir": "AUX", "auxEtre": "AUX", "coo": "CCONJ", "csu": "SCONJ", "que": "SCONJ",
    "pres": "INTJ", "advneg": "ADV", "clneg": "ADV", "advm": "ADV", "advp": "ADV", "poncts": "PUNCT",
    "ponctw": "PUNCT", "parento": "PUNCT", "parentf": "PUNCT", "etr": "X",
    "cln": "PRON", "cla": "PRON", "cld": "PRON", "clr": "PRON", "clg": "PRON", "cll": "PRON", "clar": "PRON",
    "cldr": "PRON", "ilimp": "PRON", "caimp": "PRON", "ce": "PRON", "prel": "PRON", "pri": "PRON",
}  # fmt: skip
_FEATURES_BY_LEFFF_TENSE = {
    "P": "Mood=Ind|Tense=Pres|VerbForm=Fin", "F": "Mood=Ind|Tense=Fut|VerbForm=Fin",
    "I": "Mood=Ind|Tense=Imp|VerbForm=Fin", "J": "Mood=Ind|Tense=Past|VerbForm=Fin",
    "C": "Mood=Cnd|Tense=Pres|VerbForm=Fin", "Y": "Mood=Imp|Tense=Pres|VerbForm=Fin",
    "S": "Mood=Sub|Tense=Pres|VerbForm=Fin", "T": "Mood=Sub|Tense=Imp|VerbForm=Fin",
    "K": "Tense=Past|VerbForm=Part", "G": "Tense=Pres|VerbForm=Part", "W": "VerbForm=Inf",
}  # fmt: skip
_FEATURE_BY_LEFFF_LETTER = {"m": "Gender=Masc", "f": "Gender=Fem", "s": "Number=Sing", "p": "Number=Plur"}
# Tenses, persons, gender and number, then perhaps the possessor: "PS13s", "Kfp", "ms_P1s".
_LEFFF_CODE = re.compile(r"(?=.)([PFIJCYSTKGW]*)([123]*)([mf]?[sp]?)(?:_\w+)?")
# The roles of the columns of an ".mlex" file, and of an extensional ".lex" file.
_LEFFF_LAYOUTS = (["form", "tag", "lemma", "feats"], ["form", "", "tag", "", "lemma", "", "feats"])


def is_unimorph_table(sample: TableSample) -> bool:
    """Return whether the rows are a lemma, a form, and tags such as `V;IND;PRS;1;SG`."""
    values = get_column_values(sample.rows, 2)
    has_tags = has_pattern(values, _UNIMORPH_TAGS) and sum(";" in value for value in values) > len(sample.rows) / 2
    return has_tags and not sample.has_punctuation


def find_lefff_roles(sample: TableSample) -> list[str]:
    """Return the column roles if one column has Lefff's morphological codes, and otherwise []."""
    for roles in _LEFFF_LAYOUTS:
        codes = get_column_values(sample.rows, roles.index("feats"))
        has_codes = has_pattern(codes, _LEFFF_CODE) and any(code[-1] in "sp" for code in codes)
        if has_codes and sample.roles[:1] == ["form"] and not sample.layout.header:
            return roles
    return []


def is_inflection_table(sample: TableSample) -> bool:
    """Return whether the sample is a lexicon in one of the two layouts. A corpus may have Lefff's codes too."""
    return is_unimorph_table(sample) or (sample.may_be_word_list and bool(find_lefff_roles(sample)))


def _join_features(features: list[str]) -> str:
    """Return a FEATS value, sorted by name. Of `features` with one name, the last is kept."""
    items = [item for feature in features if feature for item in feature.split("|")]
    item_by_name = {item.partition("=")[0]: item for item in items}
    return "|".join(sorted(item_by_name.values(), key=str.lower))


@lru_cache(maxsize=4096)
def convert_unimorph_tags(text: str) -> tuple[str, str]:
    """Return the UPOS, or else `text`, and the FEATS for tags such as `N;PL`. A tag that UD lacks is left out."""
    tags = text.split(";")
    upos = next((_UPOS_BY_UNIMORPH_TAG[tag] for tag in tags if tag in _UPOS_BY_UNIMORPH_TAG), text)
    features = [_FEATURES_BY_UNIMORPH_TAG.get(tag, "") for tag in tags]
    if "PST" in tags and "IPFV" in tags:
        features.append("Tense=Imp")
    return upos, _join_features(features)


@lru_cache(maxsize=4096)
def _convert_lefff_code(code: str) -> list[str]:
    """Return one FEATS value for each tense and person of `code`: `PS13s` has four."""
    match = _LEFFF_CODE.fullmatch(code)
    if not match:
        return [""]
    tenses = [_FEATURES_BY_LEFFF_TENSE[letter] for letter in match[1]]
    persons = [f"Person={digit}" for digit in match[2]]
    agreement = [_FEATURE_BY_LEFFF_LETTER[letter] for letter in match[3]]
    return [_join_features([tense, person, *agreement]) for tense, person in product(tenses or [""], persons or [""])]


def convert_lefff_entry(form: str, category: str, lemma: str, code: str) -> Iterator[LexiconEntry]:
    """Yield an entry for each analysis of one line of Lefff. A category that has no UPOS is kept as it is."""
    tag = _UPOS_BY_LEFFF_CATEGORY.get(category) or map_to_upos(category, "fr") or category
    # An extensional file numbers the senses of a lemma: "voler_____2".
    lemma = re.sub(r"___.*", "", lemma)
    for features in _convert_lefff_code(code):
        yield LexiconEntry(form, tag, lemma, features=features)
