"""Finding the words that translate a source token, and the dictionary form of an expression.

An index is the 0-based position of a target token.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from corpora.core.document import Sentence
from models.lemmatization.dictionary import is_dictionary_word, lemmatize_form, normalize_lemma

# The most tokens in a multiword lemma that is looked up in the wordnet.
MAX_EXPRESSION_LENGTH = 5
# The most function words that are absorbed into an expression, as "de la" is into "salle de la mairie".
MAX_GAP_LENGTH = 2
# The tags of the words that can agree with a noun. A participle is VERB, and a link from a noun often makes it NOUN.
AGREEING_TAGS = ("ADJ", "VERB", "NOUN")
# A plural ends in at most this many characters more than its singular.
MAX_PLURAL_SUFFIX_LENGTH = 2

_FIRST_WORD_PATTERN = re.compile("[ ']")


def join_words(sentence: Sentence, words_by_index: Mapping[int, str]) -> str:
    """Join the words that stand for some tokens of `sentence`. A whole contraction is written as one: "du"."""
    words = dict(words_by_index)
    for multiword in sentence.multiwords:
        first_index, *other_indices = range(multiword.first - 1, multiword.last)
        if words.keys() >= {first_index, *other_indices}:
            words[first_index] = multiword.form.lower()
            for index in other_indices:
                del words[index]
    text = " ".join(words[index] for index in sorted(words))
    return text.replace("' ", "'").replace("’ ", "’").replace(" -", "-").replace("- ", "-")


def find_listed_expression(
    synset_lemmas: set[str], linked_indices: Sequence[int], sentence: Sentence
) -> tuple[list[int], str]:
    """Return the longest run of tokens that contains a linked one and is in `synset_lemmas`, with that lemma."""
    expressions = {lemma for lemma in synset_lemmas if " " in lemma or "'" in lemma}
    if not expressions:
        return [], ""
    tokens = sentence.tokens
    first_words = {_FIRST_WORD_PATTERN.split(expression, maxsplit=1)[0] for expression in expressions}
    contraction_forms = {multiword.first - 1: multiword.form for multiword in sentence.multiwords}
    starts = []
    for start in range(max(min(linked_indices) - MAX_EXPRESSION_LENGTH + 1, 0), max(linked_indices) + 1):
        spellings = (tokens[start].form, tokens[start].lemma, contraction_forms.get(start, ""))
        if not first_words.isdisjoint(normalize_lemma(spelling).rstrip("'") for spelling in spellings):
            starts.append(start)
    for length in range(MAX_EXPRESSION_LENGTH, 1, -1):
        for start in starts:
            indices = range(start, start + length)
            is_linked = indices.stop <= len(tokens) and any(index in indices for index in linked_indices)
            if is_linked and (lemma := _match_expression(expressions, indices, sentence)):
                return list(indices), lemma
    return [], ""


def _match_expression(expressions: set[str], indices: range, sentence: Sentence) -> str:
    """Return the tokens at `indices` as one of `expressions`, or "". The first may be inflected: "pommes de terre"."""
    tokens = sentence.tokens
    for lemma_count in (0, 1, 2, len(indices)):
        words = {index: tokens[index].form for index in indices}
        words |= {index: tokens[index].lemma for index in indices[:lemma_count]}
        lemma = join_words(sentence, words)
        if normalize_lemma(lemma) in expressions:
            # A capital that starts the sentence is no part of the lemma.
            return lemma.lower() if all(tokens[index].lemma.islower() for index in indices) else lemma
    return ""


def fill_gaps(indices: list[int], sentence: Sentence) -> list[int]:
    """Return the sorted `indices`, with the prepositions and articles that lie between two of them."""
    gap_indices: list[int] = []
    for left, right in pairwise(indices):
        gap = range(left + 1, right)
        if len(gap) <= MAX_GAP_LENGTH and all(sentence.tokens[index].upos in ("ADP", "DET") for index in gap):
            gap_indices += gap
    return sorted(indices + gap_indices)


def compose_lemma(sentence: Sentence, indices: list[int], head_index: int, word_class: str, language: str) -> str:
    """Return the dictionary form of the expression at `indices`, whose sense has `word_class`.

    A noun is made singular with the adjectives that agree with it ("élections primaires"), and a verb infinitive.
    Any other expression is fixed, and keeps its forms ("compte tenu").
    """
    tokens = sentence.tokens
    head = tokens[head_index]
    words = {index: tokens[index].form for index in indices}
    for index in indices:
        if tokens[index].upos != "PROPN" and tokens[index].lemma.islower():
            words[index] = words[index].lower()
    if word_class == "v" and head.upos in ("VERB", "AUX"):
        words[head_index] = head.lemma
    elif word_class == "n" and head.upos == "NOUN" and head.lemma.lower() != head.form.lower():
        words[head_index] = head.lemma
        for index in indices:
            # An adjective after a preposition agrees with another noun: "taux d'intérêts élevés".
            if index > head_index and tokens[index].upos == "ADP":
                break
            if index != head_index and tokens[index].upos in AGREEING_TAGS:
                words[index] = _make_singular(words[index], tokens[index].lemma, language)
    return join_words(sentence, words).replace("|", "/")


def _make_singular(form: str, lemma: str, language: str) -> str:
    """Return the singular of the plural adjective `form`. Unlike `lemma`, it keeps its gender."""
    if is_dictionary_word(form, language):
        # `lemma` may be that of a wrong tag.
        lemma = lemmatize_form(form, language)
    if form == lemma:
        return form
    for suffix_length in range(1, MAX_PLURAL_SUFFIX_LENGTH + 1):
        singular = form[:-suffix_length]
        # "sociaux" is no extension of "social", and "présidentielles" is one of "présidentiel".
        if singular == lemma or (len(singular) >= len(lemma) - 1 and is_dictionary_word(singular, language)):
            return singular
    return form[:-1] if form[:-1].startswith(lemma) else lemma
