"""Tokenization and sentence segmentation by rules. `SpaceAfter=No` records spacing, so the text can be rebuilt.

`models.tokenization` subclasses `Tokenizer` with what it learns from gold, and `corpora.services.tokenizers` loads the
tokenizer that a language has on this site.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from corpora.core import sentence_ends
from corpora.core.document import MAX_SENTENCE_TOKENS, Multiword, Sentence, Token
from corpora.core.token_patterns import SpacedForm, TokenFinder
from corpora.core.tokenizer_rules import (
    TokenizerRules,
    get_entry_form,
    get_entry_pieces,
    load_builtin_rules,
    normalize_form,
)

# The number of rule sets whose patterns each process keeps compiled.
COMPILED_RULES_CACHE_SIZE = 32

compile_rules = lru_cache(COMPILED_RULES_CACHE_SIZE)(TokenFinder)


class Tokenizer:
    """Applies `rules`. With `keeps_contractions`, it makes no multiword."""

    def __init__(self, rules: TokenizerRules, *, keeps_contractions: bool = False) -> None:
        self.rules = rules
        self.keeps_contractions = keeps_contractions
        # The words of each form that may be a contraction, by `normalize_form`.
        self.expansions = {get_entry_form(entry): get_entry_pieces(entry) for entry in rules.contractions}
        self._token_finder = compile_rules(rules)

    def tokenize(self, line: str) -> Sentence:
        """Tokenize `line` as one sentence."""
        return self.expand_contractions(self.find_written_tokens(line))

    def find_written_tokens(self, line: str) -> Sentence:
        """Tokenize `line` as one sentence, and leave its contractions whole."""
        return _build_sentence(self._token_finder.find_tokens(line))

    def split_sentences(self, text: str) -> list[Sentence]:
        """Tokenize `text` and segment it into sentences. A line break always ends a sentence."""
        sentences = []
        for line in text.split("\n"):
            spaced_forms = self._token_finder.find_tokens(line)
            ends = sentence_ends.limit_sentence_lengths(self.find_sentence_starts(spaced_forms), len(spaced_forms))
            for start, end in pairwise([0, *ends]):
                sentences.append(self.expand_contractions(_build_sentence(spaced_forms[start:end])))
        return sentences

    def find_sentence_starts(self, spaced_forms: Sequence[SpacedForm]) -> Iterable[int]:
        """Return the index of the first token of each sentence but the first, in ascending order."""
        return sentence_ends.iter_punctuated_ends(spaced_forms, "".join(self.rules.terminators))

    def is_contraction(self, forms: Sequence[str], index: int) -> bool:
        """Return whether `forms[index]`, a key of `expansions`, is a contraction there. For a rule, it always is."""
        return True

    def expand_contractions(self, sentence: Sentence) -> Sentence:
        """Make each contraction a multiword (`del` -> `de lo`). `sentence` has none yet, and its tokens get new ids."""
        if self.keeps_contractions or not self.expansions:
            return sentence
        forms = [normalize_form(token.form) for token in sentence.tokens]
        indices = {
            index for index, form in enumerate(forms) if form in self.expansions and self.is_contraction(forms, index)
        }
        if not indices:
            return sentence
        tokens: list[Token] = []
        multiwords = []
        for index, token in enumerate(sentence.tokens):
            next_id = len(tokens) + 1
            if index not in indices:
                tokens.append(replace(token, id=next_id))
                continue
            words = copy_case(token.form, self.expansions[forms[index]])
            tokens += [Token(token_id, word) for token_id, word in enumerate(words, next_id)]
            multiwords.append(Multiword(next_id, len(tokens), token.form, token.misc))
        if len(tokens) > MAX_SENTENCE_TOKENS:
            return sentence
        return replace(sentence, tokens=tokens, multiwords=multiwords)


def copy_case(form: str, words: Sequence[str]) -> list[str]:
    """Return `words`, which the contraction `form` stands for, with its capitals."""
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    if form[:1].isupper():
        return [words[0].capitalize(), *words[1:]]
    return list(words)


def _build_sentence(spaced_forms: list[SpacedForm]) -> Sentence:
    tokens = [
        Token(position, form, misc="" if space_after else "SpaceAfter=No")
        for position, (form, space_after) in enumerate(spaced_forms, 1)
    ]
    return Sentence(tokens)


@lru_cache
def get_builtin_tokenizer(language: str, *, keeps_contractions: bool = False) -> Tokenizer:
    """Return the tokenizer of the rules that Orpail ships for `language`."""
    return Tokenizer(load_builtin_rules(language), keeps_contractions=keeps_contractions)


def tokenize(line: str, lang: str) -> Sentence:
    """Return the written tokens of `line` by the built-in rules, for text that is never annotated."""
    return get_builtin_tokenizer(lang).find_written_tokens(line)


def split_sentences(text: str, lang: str) -> list[Sentence]:
    """Segment `text` into sentences of written tokens, as `tokenize` gives them."""
    return get_builtin_tokenizer(lang, keeps_contractions=True).split_sentences(text)
