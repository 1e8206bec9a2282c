"""Removing the analyses that contradict a source's own tags and lemmas from Apertium's morphological analysis.

Apertium's tagger otherwise guesses, and reads "The dog sleeps" as a noun phrase. In its stream, a word is
`^sleeps/sleep<n><pl>/sleep<vblex><pres><p3><sg>$`, and a backslash escapes the next character.
"""

import re
from collections import defaultdict, deque

from models.translation import SourceSentence

# Apertium's first tags for each of the UPOS that decide the translation of an ambiguous word.
_VERB_TAGS = ("vblex", "vbser", "vbhaver", "vbdo", "vaux", "vbmod")
APERTIUM_TAGS = {"NOUN": ("n",), "VERB": _VERB_TAGS, "AUX": _VERB_TAGS, "ADJ": ("adj",), "ADV": ("adv", "preadv")}

# Words with an escaped character are never ambiguous, and do not match.
_WORD_PATTERN = re.compile(r"(?<!\\)\^([^\\^$]+)\$")
_ANALYSIS_PATTERN = re.compile(r"([^<]*)<([^>]*)>")


def filter_analyses(stream: str, sentence: SourceSentence) -> str:
    """Return the analysed `stream` of `sentence`. A word none of whose analyses fits keeps them all."""
    annotations: dict[str, deque[tuple[str, str]]] = defaultdict(deque)
    for word, annotation in zip(sentence.words, sentence.tags_and_lemmas, strict=False):
        annotations[word].append(annotation)

    def filter_word(match: re.Match[str]) -> str:
        form, *analyses = match[1].split("/")
        # Apertium reads some expressions as one word. Their words' annotations must not pass to later occurrences.
        found = [annotations[word].popleft() for word in form.split() if annotations[word]]
        if len(found) == 1 and " " not in form:
            analyses = _select_analyses(analyses, *found[0])
        return f"^{'/'.join([form, *analyses])}$"

    return _WORD_PATTERN.sub(filter_word, stream)


def _select_analyses(analyses: list[str], upos: str, lemma: str) -> list[str]:
    matches = [match for analysis in analyses if (match := _ANALYSIS_PATTERN.match(analysis))]
    with_tag = [match for match in matches if match[2] in APERTIUM_TAGS.get(upos, ())]
    with_lemma = [match for match in with_tag if match[1].lower() == lemma.lower()]
    return [match.string for match in with_lemma or with_tag] or analyses
