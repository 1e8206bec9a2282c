"""Keys under which copies of a sentence are equal, however each was tokenized."""

from functools import lru_cache

lazy import regex

from corpora.core.document import Sentence
from corpora.core.languages import get_primary_subtag
from corpora.core.normalization import fold_case_and_accents

# Contractions that some corpora split with no multiword token to record the written form. Keys and values are in the
# form that `fold_case_and_accents` returns.
FRENCH_CONTRACTIONS = {
    "au": "a le",
    "aux": "a les",
    "du": "de le",
    "des": "de les",
    "auquel": "a lequel",
    "auxquels": "a lesquels",
    "auxquelles": "a lesquelles",
    "duquel": "de lequel",
    "desquels": "de lesquels",
    "desquelles": "de lesquelles",
}
GERMAN_CONTRACTIONS = {
    "am": "an dem",
    "ans": "an das",
    "aufs": "auf das",
    "beim": "bei dem",
    "im": "in dem",
    "ins": "in das",
    "vom": "von dem",
    "zum": "zu dem",
    "zur": "zu der",
}
OCCITAN_CONTRACTIONS = {
    **dict.fromkeys(["al", "au"], "a lo"),
    **dict.fromkeys(["als", "aus"], "a los"),
    **dict.fromkeys(["del", "dau", "deu"], "de lo"),
    **dict.fromkeys(["dels", "daus", "deus"], "de los"),
    **dict.fromkeys(["pel", "peu"], "per lo"),
    **dict.fromkeys(["pels", "peus"], "per los"),
    **dict.fromkeys(["sul", "suu"], "sus lo"),
    **dict.fromkeys(["suls", "suus"], "sus los"),
    "ai": "a lei",
    "dei": "de lei",
    "ath": "a eth",
    "ara": "a era",
    "deth": "de eth",
    "dera": "de era",
    "des": "de es",
    "entau": "enta lo",
    "entaus": "enta los",
}
CONTRACTIONS = {
    "ca": {"al": "a el", "als": "a els", "del": "de el", "dels": "de els", "pel": "per el", "pels": "per els"},
    "de": GERMAN_CONTRACTIONS,
    "es": {"al": "a el", "del": "de el"},
    "fr": FRENCH_CONTRACTIONS,
    "gsw": GERMAN_CONTRACTIONS,
    "oc": OCCITAN_CONTRACTIONS,
    "pcd": FRENCH_CONTRACTIONS,
}


def compute_sentence_keys(sentence: Sentence, language: str) -> set[str]:
    """Return keys that ignore token boundaries, punctuation, case and accents. Copies share at least one key.

    There are keys for the tokens, for the written forms of multiword tokens, and for the `# text` comment, each with
    and without the contractions of `language` expanded.
    """
    spellings = [sentence.forms]
    if sentence.multiwords:
        spellings.append([unit.form for unit in sentence.get_surface_tokens().values()])
    if text := sentence.get_comment("text"):
        spellings.append(text.split())
    keys = set()
    for forms in spellings:
        variants = [_normalize_form(form, language) for form in forms]
        keys.add("".join(plain for plain, _expanded in variants))
        keys.add("".join(expanded for _plain, expanded in variants))
    keys.discard("")
    # A sentence of punctuation alone has no other key.
    return keys or {"".join(sentence.forms)}


@lru_cache(maxsize=100_000)
def _normalize_form(form: str, language: str) -> tuple[str, str]:
    """Return the folded letters and digits of `form`, without and with its contractions expanded."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", fold_case_and_accents(form))
    contractions = CONTRACTIONS.get(get_primary_subtag(language), {})
    expanded = [contractions.get(word, word).replace(" ", "") for word in words]
    return "".join(words), "".join(expanded)
