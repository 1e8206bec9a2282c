"""Find the words and multiword expressions of a sentence that should get a sense."""

from collections.abc import Collection, Iterator

from corpora.core.document import Sentence, Token
from models.wsd.data import WORD_CLASS_BY_UPOS, Instance, normalize_word
from models.wsd.inventory import ENGLISH_PREFIX, NO_ROW, Inventory, build_word_key, iter_citation_forms
from models.wsd.vocabulary import Vocabulary

# In tokens.
MAX_EXPRESSION_LENGTH = 4
# In characters, for a model that has seen no tagged text.
MIN_UNTAGGED_WORD_LENGTH = 3


def detect_instances(
    sentence: Sentence,
    sentence_index: int,
    vocabulary: Vocabulary,
    inventory: Inventory,
    excluded_indices: Collection[int] = (),
    *,
    include_unknown: bool = False,
) -> Iterator[Instance]:
    """Yield the content words and expressions that are in `inventory`, from left to right, longest match first.

    Instances do not overlap, and cover none of the tokens at `excluded_indices`. With `include_unknown`, a tagged
    content word need not be in `inventory`.
    """
    index = 0
    while index < len(sentence.tokens):
        if expression := _find_longest_expression(sentence, sentence_index, index, inventory, excluded_indices):
            yield expression
            index += 1 + len(expression.span_indices)
            continue
        token = sentence.tokens[index]
        is_allowed = index not in excluded_indices and vocabulary.can_have_sense(token)
        if is_allowed and _has_candidates(token, vocabulary, inventory, include_unknown):
            yield Instance(sentence_index, index)
        index += 1


def _has_candidates(token: Token, vocabulary: Vocabulary, inventory: Inventory, include_unknown: bool) -> bool:
    """Whether `inventory` has `token`. A proper noun must be listed as a name: `Paris` is, and `Baker` is not."""
    row = inventory.find_token_row(token)
    if token.is_name:
        return False
    if row == NO_ROW:
        return include_unknown and token.upos not in ("", "PROPN") and any(map(str.isalpha, token.form))
    if not token.upos and not vocabulary.tags_by_form:
        # No tag identifies the function words, which are short or match an English word, as `las` and `con` do.
        return len(token.form) >= MIN_UNTAGGED_WORD_LENGTH and not inventory.word_keys[row].startswith(ENGLISH_PREFIX)
    return token.upos != "PROPN" or inventory.is_name(row)


def _find_longest_expression(
    sentence: Sentence, sentence_index: int, start: int, inventory: Inventory, excluded_indices: Collection[int]
) -> Instance | None:
    """Return the longest expression of at least two tokens that begins at `start`, if there is one."""
    first = sentence.tokens[start]
    first_words = (normalize_word(first.form), normalize_word(first.lemma))
    if first.upos == "PUNCT" or inventory.expression_prefixes.isdisjoint(first_words):
        return None
    max_end = min(start + MAX_EXPRESSION_LENGTH, len(sentence.tokens))
    max_end = next((index for index in range(start, max_end) if index in excluded_indices), max_end)
    for end in range(max_end, start + 1, -1):
        if expression := _match_expression(sentence, sentence_index, range(start, end), inventory):
            return expression
    return None


def _match_expression(sentence: Sentence, sentence_index: int, indices: range, inventory: Inventory) -> Instance | None:
    """Return the instance that covers exactly `indices`, if `inventory` lists it under some choice of head."""
    tokens = [sentence.tokens[index] for index in indices]
    if tokens[-1].upos == "PUNCT":
        return None
    # The head of an English compound comes last. For verbs, and in the other languages at hand, it comes first.
    is_head_final = inventory.language == "en" and tokens[0].upos != "VERB"
    head_indices = indices[::-1] if is_head_final else indices
    for head_index in head_indices:
        word_class = WORD_CLASS_BY_UPOS.get(sentence.tokens[head_index].upos or "NOUN")
        if not word_class:
            continue
        instance = Instance(sentence_index, head_index, tuple(index for index in indices if index != head_index))
        for word in iter_citation_forms(sentence, instance, inventory.language):
            row = inventory.rows.get(build_word_key(word, word_class))
            if row is not None and _is_plausible_expression(row, tokens, inventory):
                return instance
    return None


def _is_plausible_expression(row: int, tokens: list[Token], inventory: Inventory) -> bool:
    """Whether `tokens` are a noun with several content words, or another word class with training examples.

    Dictionaries also list `the city` and `be on`, which are nearly always separate words.
    """
    if inventory.get_word_class(row) == "n":
        content_word_count = sum(token.upos in WORD_CLASS_BY_UPOS or not token.upos for token in tokens)
        return content_word_count > 1
    return inventory.is_attested(row)
