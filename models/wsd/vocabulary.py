"""The tags and function words of the training text, with which a classifier can process untagged text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from models.lemmatization.dictionary import WordnetIndex, lemmatize_form
from models.wsd.data import WORD_CLASS_BY_UPOS, DocumentChunk, normalize_word
from models.wsd.serialization import ArchiveKey

# A word that occurs at least this often, and has a sense in less than this share of its occurrences, is a function
# word such as the adverb `not`.
MIN_FUNCTION_WORD_COUNT = 30
MAX_FUNCTION_WORD_SENSE_SHARE = 0.08


@dataclass
class Vocabulary:
    """Fills in missing tags and lemmas, and decides which tokens can have a sense."""

    ARCHIVE_PREFIX: ClassVar[str] = "Vocabulary"

    language: Annotated[str, ArchiveKey("language")]
    # The most frequent UPOS of each form.
    tags_by_form: Annotated[dict[str, str], ArchiveKey("tags")]
    # In the format of `_build_token_key`.
    function_words: Annotated[set[str], ArchiveKey("function_words")]

    def fill_tags_and_lemmas(self, chunk: DocumentChunk, wordnet: WordnetIndex) -> DocumentChunk:
        """Return `chunk` with a lemma on every token, and a UPOS on each token for which one can be guessed."""
        return replace(chunk, sentences=[self._fill_sentence(sentence, wordnet) for sentence in chunk.sentences])

    def can_have_sense(self, token: Token) -> bool:
        """Whether `token` is untagged or has a content word's tag, and is not a function word."""
        if token.upos and token.upos not in WORD_CLASS_BY_UPOS:
            return False
        return _build_token_key(token) not in self.function_words

    def _fill_sentence(self, sentence: Sentence, wordnet: WordnetIndex) -> Sentence:
        if all(token.lemma and token.upos for token in sentence.tokens):
            return sentence
        tokens = [self._fill_token(token, index, wordnet) for index, token in enumerate(sentence.tokens)]
        return replace(sentence, tokens=tokens)

    def _fill_token(self, token: Token, index: int, wordnet: WordnetIndex) -> Token:
        if token.lemma and token.upos:
            return token
        upos = token.upos or self.tags_by_form.get(token.form) or self._guess_tag(token.form, index)
        lemma = token.lemma or lemmatize_form(token.form, self.language, upos, wordnet)
        return replace(token, upos=upos, lemma=lemma)

    def _guess_tag(self, form: str, index: int) -> str:
        """Return a UPOS, or "", for an unseen `form` at `index` in its sentence."""
        if not any(map(str.isalpha, form)):
            return "NUM" if any(map(str.isdigit, form)) else "PUNCT"
        lowercase_tag = self.tags_by_form.get(form.lower().replace("’", "'"), "")
        # A common noun that is capitalized inside a sentence is a name, such as Baker.
        if lowercase_tag == "NOUN" and index > 0 and form.istitle():
            return "PROPN"
        return lowercase_tag


def fit_vocabulary(chunks: Sequence[DocumentChunk], language: str) -> Vocabulary:
    """Return the vocabulary of the training `chunks`."""
    tokens = (token for chunk in chunks for sentence in chunk.sentences for token in sentence.tokens)
    pair_counts = Counter((token.form, token.upos) for token in tokens if token.upos)
    # In ascending order of frequency, so that each form's most frequent tag is assigned last.
    tags_by_form = dict(pair for pair, _count in reversed(pair_counts.most_common()))
    return Vocabulary(language, tags_by_form, _find_function_words(chunks))


def _find_function_words(chunks: Sequence[DocumentChunk]) -> set[str]:
    occurrence_counts: Counter[str] = Counter()
    sense_counts: Counter[str] = Counter()
    for chunk in chunks:
        sense_counts.update(_build_token_key(chunk.get_head_token(instance)) for instance in chunk.instances)
        # If no token with some tag has a sense, the sentence was not annotated for that tag, as in a part of SemCor.
        annotated = {(instance.sentence_index, chunk.get_head_token(instance).upos) for instance in chunk.instances}
        for index, sentence in enumerate(chunk.sentences):
            occurrence_counts.update(
                _build_token_key(token) for token in sentence.tokens if (index, token.upos) in annotated
            )
    return {
        key
        for key, count in occurrence_counts.items()
        if count >= MIN_FUNCTION_WORD_COUNT and sense_counts[key] < MAX_FUNCTION_WORD_SENSE_SHARE * count
    }


def _build_token_key(token: Token) -> str:
    """Return a key such as "not#ADV". Saved models contain these keys."""
    return f"{normalize_word(token.form)}#{token.upos}"
