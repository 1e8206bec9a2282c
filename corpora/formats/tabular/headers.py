"""Determine the role of each column of a table from its header, in English, French or German.

A role says what a column holds, such as "form" or "lemma". A column with the role "other" is kept in MISC under its
header, and one with the role "" is ignored.
"""

import re

from corpora.core.languages import LANGUAGES, find_language_code, get_primary_subtag, parse_language_code
from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import UPOS

# Role -> its space-separated headers, in lower case and without accents, spaces or punctuation.
_HEADERS_BY_ROLE = {
    "document": "document doc docid documentid corpusname file filename fichier dokument datei",
    "sentence": "sentence sentenceid sentenceposition sentencenumber sentenceno sent sentid phrase nphrase phrasen "
    "nophrase idphrase numerodephrase satz satznr frasa frase",
    "number": "id number no n nr num numero position index wordposition wordid wordnumber wordno tokenid motn nmot",
    "form": "form forme formerencontree word wordform mot token value occurrence graphie wort worter "
    "wortform forma paraula palabra parola",
    "lemma": "lemmevalide lemma lemmata lemme lema grundform",
    "tag": "cgvalidee tag pos postag postagname partofspeech categorie categoriegrammaticale cg cat category "
    "etiquette nature partiedudiscours classe wortart categoria etiqueta",
    "upos": "upos upostag",
    "xpos": "xpos xpostag",
    "gloss": "gloss glose variantedelemme traduction translation glosse ubersetzung",
    "sense": "sense sens synset",
    "suggested": "suggested",
    "feats": "feats features traits morphologie morphology morph msd",
    "head": "head tete",
    "deprel": "deprel",
    "deps": "deps",
    "misc": "misc",
    "orpail": "orpail",
    "conllu": "conllu",
}
_ROLE_BY_HEADER = {header: role for role, headers in _HEADERS_BY_ROLE.items() for header in headers.split()}
# In a table with one sentence per row, "text" is the sentence, and "source" is the one that it translates.
COLUMN_ROLES = (*_HEADERS_BY_ROLE, "text", "source", "other")
TAG_ROLES = ("tag", "upos", "xpos")
# The roles of the ten columns of CoNLL-U.
CONLLU_ROLES = ["number", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
# The roles whose header may be followed by one qualifier, as in "Lemme corrigé".
_QUALIFIABLE_ROLES = ("form", "lemma", "tag", "gloss")
# The roles whose header may be in the plural.
_PLURAL_ROLES = (*_QUALIFIABLE_ROLES, "upos", "xpos", "sentence", "document")
# Matches the header of a column that was checked manually.
_VALIDATED_HEADER = re.compile("valid|corrig|correct|gold|final|manu|korr")
# The column in which an export displays the source sentence. The reader only reports an edit in it.
SOURCE_TEXT_HEADER = "source text"
# The prefix of a cell of the `conllu` column that continues the cell above it.
CONTINUATION_PREFIX = "…"
_FREQUENCY_HEADERS = ("frequency", "frequence", "freq", "count", "occurrences", "haufigkeit")
# The headers of parallel text that name no language, as (source, translation).
_SIDE_HEADERS = ({"source", "src"}, {"target", "tgt", "trg", "cible"})
# A header such as "text_fr" or "sentence (oc)".
_LANGUAGE_HEADER_AFFIX = re.compile(r"^(?:texte?|sentence|phrase|word|mot)[ _(]+|\)$", re.IGNORECASE)


def get_header_role(header: str) -> str:
    """Return the role that the cell `header` names, or "". Text in parentheses is ignored."""
    # A tag is not a header: otherwise the data row "mot N" would be read as the headers of a form and a number.
    if header in (*UPOS, "N"):
        return ""
    words = re.findall(r"[a-z0-9]+", fold_case_and_accents(re.sub(r"\([^()]*\)", "", header)))
    name = "".join(words)
    if role := _ROLE_BY_HEADER.get(name):
        return role
    if name.endswith("s") and _ROLE_BY_HEADER.get(name[:-1]) in _PLURAL_ROLES:
        return _ROLE_BY_HEADER[name[:-1]]
    if len(words) == 2 and _ROLE_BY_HEADER.get(words[0]) in _QUALIFIABLE_ROLES:
        return _ROLE_BY_HEADER[words[0]]
    return ""


def _get_header_priority(header: str) -> tuple[bool, bool]:
    """Return (is validated, is an exact header). Of several columns with one role, the highest priority keeps it."""
    header = fold_case_and_accents(header)
    return bool(_VALIDATED_HEADER.search(header)), re.sub("[^a-z0-9]", "", header) in _ROLE_BY_HEADER


def parse_header(cells: list[str]) -> list[str]:
    """Return the role of each column, or [] unless `cells` name a form column and at least one more role."""
    roles = [get_header_role(cell) for cell in cells]
    for role in set(roles) - {""}:
        indices = [index for index, column_role in enumerate(roles) if column_role == role]
        best_index = max(indices, key=lambda index: _get_header_priority(cells[index]))
        for index in indices:
            if index != best_index:
                roles[index] = ""
    # A row that starts with a number is a token, even if its words are "form" and "tag".
    if "form" not in roles or sum(map(bool, roles)) < 2 or cells[0].isdigit():
        return []
    return [
        role or ("source" if cell == SOURCE_TEXT_HEADER else "other") for role, cell in zip(roles, cells, strict=True)
    ]


def find_preferred_headers(header: list[str], roles: list[str]) -> list[str]:
    """Return the cells of `header` whose column was given its role in preference to another column."""
    columns = list(zip(header, roles, strict=False))
    duplicate_roles = {get_header_role(cell) for cell, role in columns if role == "other"}
    return [cell for cell, role in columns if role and role in duplicate_roles]


def parse_language_header(cells: list[str], *, are_sentences: bool) -> dict[int, str]:
    """Return the language of each column that `cells` name by one, or {} unless they name two different ones.

    Many short words are valid language codes. So above words, as opposed to sentences, only known languages count.
    """
    codes = {}
    for index, cell in enumerate(cells):
        name = _LANGUAGE_HEADER_AFFIX.sub("", cell.strip())
        code = "" if get_header_role(name) else find_language_code(name) or parse_language_code(name)
        if code and (are_sentences or get_primary_subtag(code) in LANGUAGES):
            codes[index] = code
    has_known_language = any(get_primary_subtag(code) in LANGUAGES for code in codes.values())
    has_sentence = any(cell.count(" ") > 1 for cell in cells)
    return codes if len(set(codes.values())) > 1 and has_known_language and not has_sentence else {}


def has_frequency_column(header: list[str]) -> bool:
    """Return whether `header` is that of a list of word types, and not of a text's tokens."""
    return any(fold_case_and_accents(cell) in _FREQUENCY_HEADERS for cell in header)


def parse_side_header(cells: list[str]) -> list[str]:
    """Return the roles for a header such as "source, target", or [] if `cells` are not one."""
    source_names, target_names = _SIDE_HEADERS
    names = [cell.lower() for cell in cells]
    roles = ["source" if name in source_names else "text" if name in target_names else "" for name in names]
    return roles if "source" in roles and "text" in roles else []
