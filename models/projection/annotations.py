"""Projecting tags, lemmas and senses along word links, from annotated sentences to their translations.

An index is the 0-based position of a target token. An id is a `Token.id`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.misc import get_misc_value, replace_misc_value
from corpora.formats.tokenized_text import split_token_forms
from models.alignment.data import SURE_LINK_THRESHOLD, Link
from models.lemmatization.dictionary import WordnetIndex, is_dictionary_word, lemmatize_form
from models.projection.corrections import Corrections
from models.projection.evidence import SenseFrequencies
from models.projection.pos_tags import TagPrediction, TagProjector, TagVote
from models.projection.senses import LinkWeights, SenseProjector, is_copied_word, set_confidence

# Factors on a link's tag vote. The tag of "in_front_of" says little about "front", and a one-way link often ends on
# an article.
MULTIWORD_VOTE_FACTOR = 0.3
ONE_WAY_VOTE_FACTOR = 0.3
# English treebanks tag these words PART and PRON, but their translations are nearly always ADP and DET.
TAG_OVERRIDES = {(form, "PART"): "ADP" for form in ("to", "'s", "’s")} | {
    (form, "PRON"): "DET" for form in ("my", "your", "his", "its", "our", "their")
}

# The confidence of a lemma that comes from gold, from the dictionary (or has an uninflected tag), or from neither.
GOLD_LEMMA_CONFIDENCE = 0.97
DICTIONARY_LEMMA_CONFIDENCE = 0.95
GUESSED_LEMMA_CONFIDENCE = 0.6
UNINFLECTED_TAGS = ("PUNCT", "SYM", "NUM", "PROPN")

# The confidence of the tag of a word that the translator copied, which is its source's.
COPIED_TAG_CONFIDENCE = 0.9

# By tag, then by form: the most frequent gold lemma. Some languages have no other source of lemmas.
type GoldLemmas = dict[str, dict[str, str]]


class AlignedPair(NamedTuple):
    """A sentence, its translation, and their links.

    `Link.source` counts words as `export --format lines` writes them, so "interest_rate" is two. `Link.target` counts
    tokens.
    """

    source: Sentence
    target: Sentence
    links: list[Link]


class AnnotationProjector:
    """Annotates translations into `language`, whose `wordnet` it consults. Its tag counts accumulate across calls."""

    def __init__(
        self,
        language: str,
        wordnet: WordnetIndex,
        frequencies: SenseFrequencies | None = None,
        corrections: Corrections | None = None,
        gold_lemmas: GoldLemmas | None = None,
    ) -> None:
        self.language = language
        self.wordnet = wordnet
        self.corrections = corrections or Corrections()
        self.tag_projector = TagProjector(language, wordnet)
        self.sense_projector = SenseProjector(language, wordnet, frequencies or SenseFrequencies(), self.corrections)
        self._gold_lemmas = gold_lemmas or {}
        # By (form, tag).
        self._lemma_cache: dict[tuple[str, str], tuple[str, float]] = {}

    def predict_lemma(self, form: str, tag: str) -> tuple[str, float]:
        """Return (lemma, confidence), from gold if it has `form` with `tag`, and otherwise from the lemmatizer."""
        lemmas_by_form = self._gold_lemmas.get(tag, {})
        if gold_lemma := lemmas_by_form.get(form) or lemmas_by_form.get(form.lower()):
            return gold_lemma, GOLD_LEMMA_CONFIDENCE
        lemma = lemmatize_form(form, self.language, tag, self.wordnet)
        if tag in UNINFLECTED_TAGS or is_dictionary_word(form, self.language):
            return lemma, DICTIONARY_LEMMA_CONFIDENCE
        return lemma, GUESSED_LEMMA_CONFIDENCE

    def project_pairs(self, pairs: Sequence[AlignedPair]) -> list[Sentence]:
        """Return each target with its links, tags, lemmas and senses, and a snapshot of its source tokens."""
        pairs = [pair._replace(links=self.corrections.correct_links(*pair)) for pair in pairs]
        source_tokens = [_get_token_of_each_word(pair.source) for pair in pairs]
        votes = [list(_generate_votes(tokens, pair.links)) for tokens, pair in zip(source_tokens, pairs, strict=True)]
        tags = self.tag_projector.predict_tags([pair.target.forms for pair in pairs], votes)
        return list(map(self._project_pair, pairs, source_tokens, tags, strict=True))

    def _project_pair(self, pair: AlignedPair, source_tokens: list[Token], tags: list[TagPrediction]) -> Sentence:
        """Return the annotated target. `source_tokens` is indexed by `Link.source`."""
        tags = self._apply_copied_tags(pair, source_tokens, tags)
        tokens = [self._annotate_token(token, tag) for token, tag in zip(pair.target.tokens, tags, strict=True)]
        weights_by_source_id: dict[int, LinkWeights] = {token.id: {} for token in pair.source.tokens}
        # If several words of a source token link to one target, the most confident link is written last.
        for link in sorted(pair.links, key=lambda link: link.confidence):
            weights_by_source_id[source_tokens[link.source].id][link.target] = link.confidence
        target = replace(pair.target, tokens=tokens, source=[_build_snapshot(token) for token in pair.source.tokens])
        self.sense_projector.project_senses(pair.source.tokens, target, tags, weights_by_source_id)
        _set_links(tokens, weights_by_source_id)
        return target

    def _apply_copied_tags(
        self, pair: AlignedPair, source_tokens: list[Token], tags: list[TagPrediction]
    ) -> list[TagPrediction]:
        """Return `tags` with its source's tag for each copied word, whose ending says nothing in this language."""
        tags = list(tags)
        for link in pair.links:
            source = source_tokens[link.source]
            form = pair.target.tokens[link.target].form
            if source.upos and form.islower() and is_copied_word(source.form, form, self.language):
                tags[link.target] = TagPrediction(source.upos, COPIED_TAG_CONFIDENCE, is_function_word=False)
        return tags

    def _annotate_token(self, token: Token, prediction: TagPrediction) -> Token:
        """Return a copy of `token` with the predicted tag and its lemma."""
        key = (token.form, prediction.tag)
        if key not in self._lemma_cache:
            self._lemma_cache[key] = self.predict_lemma(*key)
        lemma, lemma_confidence = self._lemma_cache[key]
        token = replace(token, upos=prediction.tag, lemma=lemma, confidence={"lemma": lemma_confidence})
        if prediction.tag:
            set_confidence(token, "tag", prediction.confidence)
        return token


def _get_token_of_each_word(source: Sentence) -> list[Token]:
    """Return the token that contains each word of `source`. A multiword token is repeated."""
    tokens_by_id = {token.id: token for token in source.tokens}
    _words, token_ids = split_token_forms(source.tokens)
    return [tokens_by_id[token_id] for token_id in token_ids]


def _generate_votes(source_tokens: list[Token], links: list[Link]) -> Iterator[TagVote]:
    """Yield each link's vote for its source token's tag. `source_tokens` is indexed by `Link.source`."""
    word_counts = Counter(token.id for token in source_tokens)
    for link in links:
        source = source_tokens[link.source]
        weight = link.confidence
        if word_counts[source.id] > 1:
            weight *= MULTIWORD_VOTE_FACTOR
        if link.confidence < SURE_LINK_THRESHOLD:
            weight *= ONE_WAY_VOTE_FACTOR
        tag = TAG_OVERRIDES.get((source.form.lower(), source.upos), source.upos)
        yield TagVote(link.target, tag, weight)


def _set_links(tokens: list[Token], weights_by_source_id: dict[int, LinkWeights]) -> None:
    """Set the links of `tokens` in place. A token's link confidence is that of its best link."""
    for source_id, weights in weights_by_source_id.items():
        for index, weight in weights.items():
            token = tokens[index]
            token.links = tuple(sorted((*token.links, source_id)))
            previous_confidence = (token.confidence or {}).get("links", 0)
            set_confidence(token, "links", max(weight, previous_confidence))


def _build_snapshot(token: Token) -> Token:
    """Return the fields of a source token that are stored with its translation. MISC's "pn" marks a SemCor name."""
    misc = replace_misc_value("", "pn", get_misc_value(token.misc, "pn"))
    confidence = {"sense": token.confidence["sense"]} if token.confidence and "sense" in token.confidence else None
    return Token(
        token.id,
        token.form,
        token.lemma,
        token.upos,
        misc=misc,
        sense=token.sense,
        span=token.span,
        confidence=confidence,
    )
