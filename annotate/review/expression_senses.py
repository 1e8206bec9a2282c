"""The senses that the lexicons have for runs of words, such as "gaz à effet de serre", as candidates for review."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpora.core.document import Sentence, Token
from corpora.core.senses import join_sense
from corpora.lexicons.queries import get_senses_by_lemma
from corpora.models import Corpus

MAX_EXPRESSION_WORDS = 5
# The runs that start with a function word are mostly accidents, such as "de la".
HEAD_UPOS = ("NOUN", "PROPN", "VERB", "ADJ")


def find_expression_senses(sentence: Sentence, corpus: Corpus) -> dict[int, list[str]]:
    """Return, by the id of an expression's first token, its sense values with their spans. The longest come first.

    `sentence` has the displayed tags and lemmas.
    """
    runs = [(tokens, text) for tokens in _iter_runs(sentence.tokens) for text in _list_spellings(tokens)]
    senses_by_text = get_senses_by_lemma((text for _tokens, text in runs), corpus.language, corpus.sample)
    values_by_id: dict[int, list[str]] = defaultdict(list)
    for (head, *other_tokens), text in runs:
        span = tuple(token.id for token in other_tokens)
        values_by_id[head.id] += [join_sense(synset_id, span) for synset_id in senses_by_text[text]]
    return values_by_id


def _iter_runs(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    for start, head in enumerate(tokens):
        if head.upos in HEAD_UPOS:
            for end in range(min(start + MAX_EXPRESSION_WORDS, len(tokens)), start + 1, -1):
                yield tokens[start:end]


def _list_spellings(tokens: Sequence[Token]) -> list[str]:
    """Return the text of `tokens` as it is written, with the first word's lemma, and with every word's."""
    forms = [token.form for token in tokens]
    lemmas = [token.lemma or token.form for token in tokens]
    texts = (" ".join(words).replace("' ", "'") for words in (forms, [lemmas[0], *forms[1:]], lemmas))
    return list(dict.fromkeys(texts))
