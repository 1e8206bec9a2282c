"""Tagsets, and how their tags map to UPOS."""

import re
from functools import lru_cache

from msgspec import Struct

from corpora.core.languages import get_primary_subtag


class Tag(Struct, omit_defaults=True):
    """One tag of a corpus's tagset. It is stored as JSON in `Corpus.tagset`."""

    name: str
    upos: str = ""
    description: str = ""
    # Its keyboard shortcut on the review screen. If empty, one is assigned automatically.
    key: str = ""


UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM",
    "VERB", "X",
)  # fmt: skip

# WordNet's part-of-speech letter for each UPOS that can have a sense.
WORDNET_CLASSES = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}


def _build_upos_map(**tags_by_upos: str) -> dict[str, str]:
    """Map each tag to its UPOS. Each argument is named for a UPOS, and lists its tags separated by spaces."""
    return {tag: upos for upos, tags in tags_by_upos.items() for tag in tags.split()}


# UD version 1, the twelve universal tags before it, and the names that French linguists type.
_UPOS_ALIASES = {"CONJ": "CCONJ", "PRT": "PART", ".": "PUNCT"} | _build_upos_map(
    ADJ="ADJECTIF", ADP="PREP PRÉP PRÉPOSITION", ADV="ADVERBE", AUX="AUXILIAIRE", DET="DÉT DÉTERMINANT ARTICLE",
    INTJ="INTERJ INTERJECTION", PRON="PRONOM", PUNCT="PONCT PONCTUATION PUNC", VERB="VERBE",
)  # fmt: skip
# The Penn Treebank's tags, with TreeTagger's additions and WordNet's letters.
_PENN = _build_upos_map(
    ADJ="JJ JJR JJS AFX A J", ADP="IN RP", ADV="RB RBR RBS WRB R", AUX="MD", CCONJ="CC", DET="DT PDT WDT", INTJ="UH",
    NOUN="NN NNS N", NUM="CD", PART="POS TO", PRON="EX PRP PRP$ WP WP$ PP PP$ PR", PROPN="NNP NNPS NP NPS",
    PUNCT=", : `` '' ( ) -LRB- -RRB- HYPH NFP SENT", SCONJ="IN/THAT", SYM="$ #", X="FW LS ADD GW",
    VERB="V VB VBD VBG VBN VBP VBZ VH VHD VHG VHN VHP VHZ VV VVD VVG VVN VVP VVZ",
)  # fmt: skip
# The Stuttgart-Tübingen tagset for German.
_STTS = _build_upos_map(
    ADJ="ADJA ADJD", ADP="APPR APPRART APPO APZR PTKVZ", ADV="PAV PROAV PWAV", CCONJ="KON KOKOM",
    AUX="VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP", DET="ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT", INTJ="ITJ",
    NUM="CARD", PART="PTKA PTKANT PTKNEG PTKZU PTKINF", PRON="PDS PIS PPER PPOSS PRELS PRF PWS", PROPN="NE",
    PUNCT="$, $. $(", SCONJ="KOUI KOUS", VERB="VVFIN VVIMP VVINF VVIZU VVPP", X="FM TRUNC XY",
)  # fmt: skip
# TreeTagger's French tags, without what follows their colon, and the French Treebank's.
_FRENCH = _build_upos_map(
    ADJ="ADJWH", ADV="ADVWH", DET="DETWH", INTJ="INT", NOUN="NOM NC ABR", PROPN="NAM NPP", PUNCT="PUN",
    PRON="PRO CLO CLR CLS PROREL PROWH", SCONJ="CS", VERB="VER VIMP VINF VPP VPR VS",
)  # fmt: skip
# The French Treebank's short tags match only in upper case, since `et`, `d` and `c` are also French words.
# C covers both kinds of conjunction, and maps like UD version 1's CONJ.
_FRENCH_TREEBANK = _build_upos_map(ADP="P", CCONJ="C", DET="D", INTJ="I", PART="PREF", PRON="CL", X="ET")
_UPOS_BY_TAG = _FRENCH | _STTS | _PENN | _UPOS_ALIASES | {tag: tag for tag in UPOS}


@lru_cache(maxsize=4096)
def map_to_upos(tag: str, lang: str = "") -> str:
    """Return the UPOS for `tag` of a known tagset, or "". A fused tag such as `ADP+DET` maps as its first part."""
    name = tag.strip().upper()
    # PRP is a pronoun in the Penn Treebank, and a preposition in TreeTagger's French tagset.
    if name.startswith("PRP:") or (name == "PRP" and get_primary_subtag(lang) not in ("", "en")):
        return "ADP"
    first_part = re.split(r"[+|:]", tag.strip())[0]
    return _UPOS_BY_TAG.get(name) or _UPOS_BY_TAG.get(first_part.upper()) or _FRENCH_TREEBANK.get(first_part, "")


@lru_cache(maxsize=4096)
def derive_tag_columns(tag: str, lang: str = "") -> tuple[str, str]:
    """Return (UPOS, XPOS) for `tag`, from a file with a single tag column. A tag that is not a UPOS is the XPOS."""
    tag = tag.strip()
    name = tag.upper()
    if name.removesuffix(".") in UPOS:
        return name.removesuffix("."), ""
    if all(part in UPOS or part in _UPOS_ALIASES for part in name.split("+")):
        tag = name
    return ("", "") if tag == "_" else (map_to_upos(tag, lang), tag)
