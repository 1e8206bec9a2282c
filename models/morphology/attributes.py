"""The classifier's input: strings that describe a token in its sentence.

They are called attributes, as in CRFsuite, because "feature" means a morphological one here. Archives store them, so
changing one needs a new format version. Adding one does not: a classifier ignores those that it was not trained on.
"""

from collections.abc import Sequence
from typing import NamedTuple

from models.lemmatization.rewrite_rules import get_rule
from models.morphology.word_table import WordTable, find_usual_features

MAX_SUFFIX_LENGTH = 5
PREFIX_LENGTH = 3
# The shortest suffixes are also shared between tags.
MAX_UNTAGGED_SUFFIX_LENGTH = 3
# A noun's gender shows in the end of its lemma.
LEMMA_SUFFIX_LENGTHS = (2, 3, 4)
# Words of up to this length are often abbreviations or symbols.
SHORT_WORD_LENGTH = 4
# How many tokens away a subject, a head noun or an auxiliary is looked for.
MAX_SEARCH_DISTANCE = 8
NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
VERBAL_TAGS = ("VERB", "AUX")
NOUN_PHRASE_TAGS = ("NOUN", "PROPN", "ADJ", "DET")
# The tags that may stand between a determiner or a preposition and its noun.
MODIFIER_TAGS = ("ADJ", "ADV", "NUM")
# The tags that may stand between an auxiliary and its participle, or between a subject and its verb.
CLITIC_TAGS = ("ADV", "PRON", "PART")


class Word(NamedTuple):
    """A token as the classifier sees it. `text` and `lemma` are in lower case."""

    text: str
    upos: str
    lemma: str
    is_capitalized: bool = False
    # In training, the token's gold bundle if it has one.
    bundle: str | None = None
    # What simplemma's dictionary says of its inflection, if the language has one.
    dictionary_descriptions: Sequence[str] = ()


_BOUNDARY = Word("<s>", "<s>", "<s>")


class SentenceDescriber:
    """Describes the `words` of one sentence, with the help of the bundles that `table` has for them."""

    def __init__(self, words: Sequence[Word], table: WordTable, lemma_table: WordTable) -> None:
        self.words = words
        self.table = table
        self.lemma_table = lemma_table
        self.guesses = [table.guess_features(word.upos, word.text, word.bundle) for word in words]

    def list_attributes(self, index: int) -> list[str]:
        return [
            *self._describe_word(index),
            *self._describe_paradigm(index),
            *self._describe_occurrences(index),
            *self._describe_neighbours(index),
            *self._describe_links(index),
            *self._describe_determiner(index),
            *self._describe_modifier(index),
        ]

    def _get_word(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else _BOUNDARY

    def _describe_word(self, index: int) -> list[str]:
        word = self.words[index]
        text = word.text
        upos = word.upos
        removed, appended = get_rule(text, word.lemma)
        attributes = [
            f"rule {upos} {removed}>{appended}",
            f"ending {upos} {removed[-3:]}",
            f"ending {removed}",
        ]
        for length in range(1, min(MAX_SUFFIX_LENGTH, len(text) - 1) + 1):
            attributes.append(f"suffix {upos} {text[-length:]}")
            if length <= MAX_UNTAGGED_SUFFIX_LENGTH:
                attributes.append(f"suffix {text[-length:]}")
        if upos not in VERBAL_TAGS:
            attributes += [f"lemma suffix {upos} {word.lemma[-length:]}" for length in LEMMA_SUFFIX_LENGTHS]
        digit = f"digit {upos} {text[:1].isdigit()}"
        shape = f"shape {upos} {word.is_capitalized} {text[:1].isdigit()} {min(len(text), SHORT_WORD_LENGTH)}"
        # The ending says more than the context, which has more attributes, so each of its attributes counts twice.
        return [f"tag {upos}", shape, digit, f"prefix {upos} {text[:PREFIX_LENGTH]}", *attributes, *attributes]

    def _describe_paradigm(self, index: int) -> list[str]:
        word = self.words[index]
        attributes = []
        for number, description in enumerate(word.dictionary_descriptions):
            attributes += [f"dictionary {number} {description}", f"dictionary {number} {word.upos} {description}"]
        return attributes

    def _describe_occurrences(self, index: int) -> list[str]:
        """Describe the word by its other occurrences in the gold.

        A training word that has none gets no attribute of its own, which would leave its suffixes nothing to explain.
        """
        word = self.words[index]
        counts = self.table.get_bundle_counts(word.upos, word.text, word.bundle)
        lemma_counts = self.lemma_table.get_bundle_counts(word.upos, word.lemma, word.bundle)
        attributes = [f"lemma {word.upos} {word.lemma}"] if lemma_counts else []
        if not counts:
            attributes.append(f"unknown {word.upos}")
            attributes += [f"lemma has {word.upos} {feature}" for feature in find_usual_features(lemma_counts)]
            return attributes + [f"suffix has {word.upos} {feature}" for feature in self.guesses[index]]
        previous = self._get_word(index - 1)
        following = self._get_word(index + 1)
        return [
            *attributes,
            *(f"seen {bundle}" for bundle in counts),
            *(f"usual {feature}" for feature in find_usual_features(counts)),
            f"word {word.text}",
            f"word {word.upos} {word.text}",
            f"word, tag before {word.text} {previous.upos}",
            f"word, tag after {word.text} {following.upos}",
            f"word, word before {word.text} {previous.text}",
            f"word, word after {word.text} {following.text}",
            f"word, words after {word.text} {following.text} {self._get_word(index + 2).text}",
        ]

    def _describe_neighbours(self, index: int) -> list[str]:
        upos = self.words[index].upos
        previous = self._get_word(index - 1)
        following = self._get_word(index + 1)
        second_previous = self._get_word(index - 2)
        second_following = self._get_word(index + 2)
        attributes = [
            f"-1 {previous.text}",
            f"-1 {upos} {previous.text}",
            f"+1 {upos} {following.text}",
            f"-2 {upos} {second_previous.text}",
            f"+2 {upos} {second_following.text}",
            f"-1 suffix {upos} {previous.upos} {previous.text[-2:]}",
            f"+1 suffix {upos} {following.upos} {following.text[-2:]}",
            f"tags before {second_previous.upos} {previous.upos} {upos}",
            f"capitals {upos} {previous.is_capitalized} {following.is_capitalized} {index == 0}",
            f"tags after {upos} {following.upos} {second_following.upos}",
        ]
        for offset in (-1, 1):
            if 0 <= index + offset < len(self.words):
                prefix = f"{offset} has {upos} {self.words[index + offset].upos}"
                attributes += [f"{prefix} {feature}" for feature in self.guesses[index + offset]]
        return attributes

    def _describe_links(self, index: int) -> list[str]:
        """Describe the words with which the word at `index` probably agrees, or that govern it."""
        upos = self.words[index].upos
        if upos in VERBAL_TAGS:
            links = {
                "governor": self._find_other(index, -1, CLITIC_TAGS),
                "verb before": self._find_any(index, -1, VERBAL_TAGS),
                "nominal before": self._find_any(index, -1, NOMINAL_TAGS),
                "conjunction before": self._find_any(index, -1, ("SCONJ",)),
                "complement": self._find_other(index, 1, ("ADV",)),
            }
        elif upos in ("NOUN", "PROPN", "ADJ", "DET", "PRON", "NUM"):
            links = {
                "governor": self._find_other(index, -1, MODIFIER_TAGS),
                "head": self._find_other(index, 1, MODIFIER_TAGS),
            }
            if upos in ("ADJ", "PRON"):
                links["nominal before"] = self._find_any(index, -1, NOMINAL_TAGS)
                links["verb before"] = self._find_any(index, -1, VERBAL_TAGS)
        else:
            return []
        attributes = []
        for name, other_index in links.items():
            if other_index is None:
                attributes.append(f"no {name} {upos}")
                continue
            other = self.words[other_index]
            attributes.append(f"{name} {upos} {other.text}")
            attributes.append(f"{name} lemma {upos} {other.lemma}")
            attributes += [f"{name} has {upos} {other.upos} {feature}" for feature in self.guesses[other_index]]
        return attributes

    def _describe_determiner(self, index: int) -> list[str]:
        """Describe the determiner before the word at `index`, with attributes that all `NOUN_PHRASE_TAGS` share."""
        if self.words[index].upos not in NOUN_PHRASE_TAGS:
            return []
        other_index = self._find_other(index, -1, MODIFIER_TAGS)
        if other_index is None or self.words[other_index].upos != "DET":
            return []
        attributes = [f"determiner has {feature}" for feature in self.guesses[other_index]]
        # Each counts twice, as those of the word's ending do, so that agreement can override a misleading suffix.
        return [*attributes, *attributes, f"determiner {self.words[other_index].text}"]

    def _describe_modifier(self, index: int) -> list[str]:
        """Describe the inflection of the adjective or verb after the word at `index`, if that word is a noun."""
        if self.words[index].upos != "NOUN":
            return []
        other_index = self._find_other(index, 1, ("ADV",))
        if other_index is None or self.words[other_index].upos not in ("ADJ", "VERB"):
            return []
        other = self.words[other_index]
        removed, appended = get_rule(other.text, other.lemma)
        attributes = [f"modifier has {feature}" for feature in self.guesses[other_index]]
        return [*attributes, f"modifier rule {other.upos} {removed}>{appended}"]

    def _list_indices(self, index: int, step: int) -> range:
        end = max(index - MAX_SEARCH_DISTANCE, -1) if step < 0 else min(index + MAX_SEARCH_DISTANCE, len(self.words))
        return range(index + step, end, step)

    def _find_any(self, index: int, step: int, tags: Sequence[str]) -> int | None:
        """Return the index of the nearest word in the direction `step` that has one of `tags`."""
        return next((other for other in self._list_indices(index, step) if self.words[other].upos in tags), None)

    def _find_other(self, index: int, step: int, tags: Sequence[str]) -> int | None:
        """Return the index of the nearest word in the direction `step` that has none of `tags`."""
        return next((other for other in self._list_indices(index, step) if self.words[other].upos not in tags), None)
