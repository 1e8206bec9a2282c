"""Which word of a translation is the head of each source sense, after a reviewer has changed links or senses.

`static/js/review/reprojection.js` has the same rule, because Enter can come before the server's response.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpora.core.document import Token
from corpora.core.tagsets import WORDNET_CLASSES

# Head scores, from the best. A function word scores 0.
SAME_CLASS_SCORE = 3
AUXILIARY_SCORE = 2
OTHER_CLASS_SCORE = 1


class TargetWord(NamedTuple):
    """`token` holds the projected sense and links. The other fields are the current values."""

    token: Token
    links: tuple[int, ...]
    upos: str
    # The label of the sense that a user gave; empty if there is none.
    judged_sense: str


def score_head(upos: str, word_class: str) -> int:
    """Score a word tagged `upos` as the head of a sense whose WordNet part of speech is `word_class`."""
    if upos == "AUX":
        return AUXILIARY_SCORE if word_class == WORDNET_CLASSES[upos] else 0
    if upos not in WORDNET_CLASSES:
        return 0
    return SAME_CLASS_SCORE if word_class == WORDNET_CLASSES[upos] else OTHER_CLASS_SCORE


def build_head_scores(upos_by_tag: Mapping[str, str]) -> dict[str, dict[str, int]]:
    """Return `score_head` by tag and word class, for the browser. `upos_of` maps a corpus's own tags to UPOS."""
    word_classes = sorted(set(WORDNET_CLASSES.values()))
    return {
        tag: {word_class: score_head(upos_by_tag.get(tag, tag), word_class) for word_class in word_classes}
        for tag in [*WORDNET_CLASSES, *upos_by_tag]
    }


def get_linked_senses(source: Sequence[Token], links: tuple[int, ...]) -> list[str]:
    """Return the sense labels of the words of `source` whose ids are in `links`."""
    return [word.sense for word in source if word.id in links and word.sense and not word.is_name]


def assign_heads(words: Sequence[TargetWord], source: Sequence[Token]) -> dict[int, str]:
    """Return the source sense that each head receives, by token id.

    Among the words linked to a source word, its sense goes to the one that a user gave it to, else to the one that
    it was projected on, else to the best of those whose links were changed.
    """
    heads: dict[int, str] = {}
    unassigned = [word for word in source if word.sense and not word.is_name]
    for select_heads in (_select_judged, _select_projected, _select_relinked):
        for source_word in list(unassigned):
            linked = [word for word in words if source_word.id in word.links and word.token.id not in heads]
            if selected := select_heads(linked, source_word.sense):
                heads |= {word.token.id: source_word.sense for word in selected}
                unassigned.remove(source_word)
    return heads


def _select_judged(linked: list[TargetWord], sense: str) -> list[TargetWord]:
    return [word for word in linked if word.judged_sense == sense]


def _select_projected(linked: list[TargetWord], sense: str) -> list[TargetWord]:
    return [word for word in linked if word.token.sense == sense]


def _select_relinked(linked: list[TargetWord], sense: str) -> list[TargetWord]:
    relinked = [word for word in linked if set(word.links) != set(word.token.links)]
    return sorted(relinked, key=lambda word: -score_head(word.upos, sense[-1]))[:1]
