"""Morphological features in the notation of CoNLL-U's FEATS column, and the inventories that list the valid ones.

A *feature* is one `Name=Value` item, and a *bundle* is the whole value of a token, such as `Gender=Fem|Number=Plur`.
A feature may have several values, as `Case=Acc,Dat` has.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from corpora.exceptions import UserError
from corpora.i18n import gettext as _

# The valid values of each feature name, in the order in which they are offered.
type FeatureInventory = Mapping[str, Sequence[str]]

MAX_INVENTORY_LENGTH = 20_000
_INVENTORY_LINE = re.compile(r"(?P<name>[^\s|=,]+)\s*=(?P<values>[^|=]*)")

# These describe one occurrence of a word. A treebank that has no morphology may still have them.
_OCCURRENCE_PREFIXES = ("ExtPos=", "Typo=", "Foreign=")

_GENDERS = "Masc Fem Neut Com"
_NUMBERS = "Sing Plur Dual Tri Pauc Grpa Grpl Inv Count Ptan Coll"
_PERSONS = "1 2 3 0 4"
# UD's universal features, followed by the other ones that many of its treebanks share.
_UD_VALUES = {
    "Gender": _GENDERS,
    "Number": _NUMBERS,
    "Person": _PERSONS,
    "Case": "Nom Acc Dat Gen Voc Loc Ins Abl Abs Erg Par Dis Ess Tra Com Abe Ben Cau Cmp Cns Equ Ine Ill Ela Add Ade "
    "All Sup Spl Del Sub Sbl Sbe Per Tem Ter Lat",
    "Definite": "Def Ind Spec Cons Com",
    "Degree": "Pos Cmp Sup Abs Equ Dim Aug",
    "VerbForm": "Fin Inf Part Ger Conv Gdv Sup Vnoun",
    "Mood": "Ind Sub Cnd Imp Pot Jus Prp Qot Opt Des Nec Irr Adm Int",
    "Tense": "Pres Past Imp Fut Pqp",
    "Aspect": "Imp Perf Prosp Prog Hab Iter",
    "Voice": "Act Pass Mid Rcp Cau Antip Lfoc Bfoc Dir Inv",
    "PronType": "Prs Art Dem Rel Int Ind Neg Tot Rcp Exc Emp",
    "NumType": "Card Ord Mult Frac Sets Dist Range",
    "Poss": "Yes",
    "Reflex": "Yes",
    "Polarity": "Pos Neg",
    "Polite": "Infm Form Elev Humb",
    "Animacy": "Anim Inan Hum Nhum",
    "Clusivity": "In Ex",
    "Evident": "Fh Nfh",
    "Deixis": "Prox Med Remt Nvis Abv Even Bel",
    "DeixisRef": "1 2",
    "Abbr": "Yes",
    "Foreign": "Yes",
    "Typo": "Yes",
    "ExtPos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ VERB",
    "Gender[psor]": _GENDERS,
    "Number[psor]": _NUMBERS,
    "Person[psor]": _PERSONS,
    "Emph": "No Yes",
    "PrepCase": "Npr Pre",
    "NumForm": "Word Digit Roman Combi",
    "AdpType": "Prep Post Circ Voc",
    "AdvType": "Man Loc Tim Deg Cau Mod",
    "PunctType": "Peri Qest Excl Quot Brck Comm Colo Semi Dash Elip",
    "PunctSide": "Ini Fin",
    "Style": "Arch Rare Form Coll Vrnc Slng Expr Vulg",
}
UD_INVENTORY: FeatureInventory = {name: tuple(values.split()) for name, values in _UD_VALUES.items()}


def split_bundle(bundle: str) -> list[str]:
    """Return the features of `bundle`, each as `Name=Value`."""
    return bundle.split("|") if bundle else []


def join_features(features: Iterable[str]) -> str:
    """Return the bundle of `features`, in the case-insensitive order that CoNLL-U requires."""
    return "|".join(sorted(features, key=str.lower))


def has_morphology(bundle: str) -> bool:
    """Return whether `bundle` has a feature of the word itself, rather than only of this occurrence."""
    return any(not feature.startswith(_OCCURRENCE_PREFIXES) for feature in split_bundle(bundle))


def is_in_inventory(feature: str, inventory: FeatureInventory) -> bool:
    name, _separator, values = feature.partition("=")
    return name in inventory and all(value in inventory[name] for value in values.split(","))


def restrict_bundle(bundle: str, inventory: FeatureInventory) -> str:
    """Return `bundle` without the features that are not in `inventory`."""
    return "|".join(feature for feature in split_bundle(bundle) if is_in_inventory(feature, inventory))


def check_bundle(bundle: str, inventory: FeatureInventory, exempt_features: Collection[str] = ()) -> None:
    """Raise `UserError` if `bundle` repeats a name, or has a feature outside `inventory` and `exempt_features`."""
    seen_names = set()
    for feature in split_bundle(bundle):
        name = feature.partition("=")[0]
        if name in seen_names:
            message = _("The feature %(name)s is given twice. Give it once, with commas between its values.")
            raise UserError(message % {"name": name})
        seen_names.add(name)
        if feature in exempt_features or is_in_inventory(feature, inventory):
            continue
        message = _(
            "“%(feature)s” is not in this corpus's feature inventory. Use one of these: %(choices)s. "
            "A manager can add to the inventory in the settings."
        )
        choices = [f"{name}={value}" for value in inventory[name]] if name in inventory else list(inventory)
        raise UserError(message % {"feature": feature, "choices": ", ".join(choices)})


def extend_inventory(inventory: FeatureInventory, bundles: Iterable[str]) -> dict[str, list[str]]:
    """Return a copy of `inventory` that also has every well-formed feature of `bundles`."""
    extended = {name: list(values) for name, values in inventory.items()}
    features = {feature for bundle in bundles for feature in split_bundle(bundle)}
    for feature in sorted(features):
        if match := _INVENTORY_LINE.fullmatch(feature):
            _add_values(extended, match)
    return extended


def format_inventory(inventory: FeatureInventory) -> str:
    """Return one `Name=Value, Value` line for each name of `inventory`."""
    return "\n".join(f"{name}={', '.join(values)}" for name, values in inventory.items())


def parse_inventory(text: str) -> dict[str, list[str]]:
    """Return the inventory in `text`, which has the layout of `format_inventory`. Raise `UserError` for a bad line."""
    inventory: dict[str, list[str]] = {}
    for line_number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        match = _INVENTORY_LINE.fullmatch(line.strip())
        if not (match and _split_values(match)):
            message = _("Line %(number)s, “%(line)s”, is not a feature with its values. Write it as “%(example)s”.")
            raise UserError(message % {"number": line_number, "line": line.strip(), "example": "Gender=Masc, Fem"})
        _add_values(inventory, match)
    return inventory


def _split_values(match: re.Match[str]) -> list[str]:
    return match["values"].replace(",", " ").split()


def _add_values(inventory: dict[str, list[str]], match: re.Match[str]) -> None:
    """Add to `inventory` the name and the values in `match`, which is a match of `_INVENTORY_LINE`."""
    if values := [*inventory.get(match["name"], ()), *_split_values(match)]:
        inventory[match["name"]] = list(dict.fromkeys(values))
