"""Choosing the target tokens that take each source sense, and the confidence of that choice.

An index is the 0-based position of a target token. An id is a `Token.id`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.layers import EXPRESSION_LEMMA
from corpora.core.sense_evidence import SenseEvidence
from corpora.core.senses import get_synset_ids
from corpora.core.tagsets import WORDNET_CLASSES
from corpora.formats.tokenized_text import split_token_forms
from models.alignment.data import SURE_LINK_THRESHOLD
from models.lemmatization.dictionary import WordnetIndex, is_dictionary_word, normalize_lemma
from models.projection import expressions
from models.projection.corrections import Corrections
from models.projection.evidence import SenseFrequencies, compute_confidence, group_synsets_by_lemma
from models.projection.missing_senses import compare_spelling
from models.projection.pos_tags import PUNCTUATION_TAGS, TagPrediction
from models.translation.quality_checks import MISSING_CHARACTERS, WARNING_COMMENT_KEY

# Stored confidences are clipped to this range, and they and the evidence are rounded to this many digits.
MIN_CONFIDENCE = 0.01
MAX_CONFIDENCE = 0.99
STORED_DIGITS = 2
# The confidence of a link that the aligner missed and the wordnet supplies.
WORDNET_LINK_CONFIDENCE = 0.3
# The confidence of an expression's lemma that the wordnet lists, and of one that is composed from its words.
LISTED_EXPRESSION_CONFIDENCE = 0.95
COMPOSED_EXPRESSION_CONFIDENCE = 0.7
# A shorter word is often spelt alike in two languages by chance, as "a" and "on" are.
MIN_COPIED_WORD_LENGTH = 4
# By the synset's word class, the tags with which a usual function word can take its sense: "be" and "have" are
# correctly translated by auxiliaries, and adverbs such as "not" by particles. A rare short noun looks like one too.
FUNCTION_WORD_TAGS = {"v": ("AUX", "VERB"), "r": ("ADV", "PART"), "n": ("NOUN",), "a": ("ADJ",)}

# The confidence of one source token's link to each target index.
type LinkWeights = dict[int, float]


class SenseCandidate(NamedTuple):
    """A sense that is proposed for some target tokens."""

    sense: str
    head_index: int
    other_indices: tuple[int, ...]
    # The lemma of the expression, if there are `other_indices`.
    lemma: str
    evidence: SenseEvidence
    confidence: float


class SenseProjector:
    """Projects senses into `language`. `wordnet` is that language's."""

    def __init__(
        self, language: str, wordnet: WordnetIndex, frequencies: SenseFrequencies, corrections: Corrections
    ) -> None:
        self.language = language
        self.wordnet = wordnet
        self.frequencies = frequencies
        self.corrections = corrections
        self._synsets_by_lemma = group_synsets_by_lemma(wordnet)

    def project_senses(
        self,
        sources: Sequence[Token],
        target: Sentence,
        tags: Sequence[TagPrediction],
        weights_by_source_id: dict[int, LinkWeights],
    ) -> None:
        """Set the senses of `target`, which has tags and lemmas, in place. Add the links that they imply."""
        has_links = any(weights_by_source_id.values())
        candidates = []
        for source in filter(has_projectable_sense, sources):
            if has_links and not weights_by_source_id[source.id]:
                weights_by_source_id[source.id] = self._find_link_in_wordnet(source, target, weights_by_source_id)
            weights: LinkWeights = {}
            for source_id in (*source.span, source.id):
                weights |= weights_by_source_id.get(source_id, {})
            if weights and (candidate := self._propose_sense(source, weights, target, tags)):
                candidates.append(candidate)
                # Link the source token to the rest of the expression too.
                indices = (candidate.head_index, *candidate.other_indices)
                span_weights = dict.fromkeys(indices, 1 - candidate.evidence.link_uncertainty)
                weights_by_source_id[source.id] = span_weights | weights_by_source_id[source.id]
        _assign_senses(candidates, target.tokens)

    def get_synset_lemmas(self, sense: str) -> set[str]:
        """Return the target-language lemmas that the wordnet lists for `sense`."""
        lemmas_by_synset = self.wordnet.lemmas_by_synset
        return {lemma for synset_id in get_synset_ids(sense) for lemma in lemmas_by_synset.get(synset_id, ())}

    def _find_link_in_wordnet(
        self, source: Token, target: Sentence, weights_by_source_id: dict[int, LinkWeights]
    ) -> LinkWeights:
        """Link `source` to the unlinked token whose lemma the wordnet lists for its sense, if there is exactly one."""
        synset_lemmas = self.get_synset_lemmas(source.sense)
        matching_indices = {
            index
            for index, token in enumerate(target.tokens)
            if token.upos != "AUX" and normalize_lemma(token.lemma) in synset_lemmas
        }
        unlinked_indices = matching_indices.difference(*weights_by_source_id.values())
        if len(unlinked_indices) != 1:
            return {}
        return dict.fromkeys(unlinked_indices, WORDNET_LINK_CONFIDENCE)

    def _propose_sense(
        self, source: Token, weights: LinkWeights, target: Sentence, tags: Sequence[TagPrediction]
    ) -> SenseCandidate | None:
        """Choose the tokens that take the sense of `source`, and its confidence. Return None if no token can."""
        tokens = target.tokens
        word_class = _get_word_class(source)
        synset_lemmas = self.get_synset_lemmas(source.sense)
        indices, lemma = expressions.find_listed_expression(synset_lemmas, list(weights), target)
        indices = indices or _select_linked_tokens(source, weights, target, tags, synset_lemmas)
        if not indices:
            return None

        def get_head_sort_key(index: int) -> tuple[bool, bool, int]:
            # French heads come first and English ones last, so the tag takes precedence over the order.
            return WORDNET_CLASSES.get(tokens[index].upos) != word_class, tags[index].is_function_word, index

        head_index = min(indices, key=get_head_sort_key)
        other_indices = tuple(index for index in indices if index != head_index)
        head = tokens[head_index]
        if not other_indices:
            lemma = head.lemma
        elif not lemma:
            lemma = expressions.compose_lemma(target, indices, head_index, word_class, self.language)
        sense, log_review_odds = self.corrections.choose_sense(normalize_lemma(lemma), source.sense)
        link_confidence = max(weights.get(index, 0) for index in indices)
        evidence = SenseEvidence(
            link_uncertainty=round(1 - link_confidence, STORED_DIGITS),
            is_secondary_sense=int(self.frequencies.is_secondary_sense(source)),
            spelling_similarity=round(compare_spelling(source.form, head.form), STORED_DIGITS),
            has_pos_mismatch=int(WORDNET_CLASSES.get(head.upos) != sense[-1] and not other_indices),
            is_partial_expression=int(_is_expression(source) and not other_indices),
            is_copied=int(source.form.islower() and is_copied_word(source.form, head.form, self.language)),
            # A missing character affects one word, but any other warning affects the whole translation.
            has_warning=int(target.get_comment(WARNING_COMMENT_KEY) not in ("", MISSING_CHARACTERS)),
            log_review_odds=round(log_review_odds, STORED_DIGITS),
        )
        evidence = self._add_wordnet_evidence(evidence, source, sense, [lemma, head.lemma])
        confidence = compute_confidence(evidence) * (source.confidence or {}).get("sense", 1)
        return SenseCandidate(sense, head_index, other_indices, lemma, evidence, confidence)

    def _add_wordnet_evidence(
        self, evidence: SenseEvidence, source: Token, sense: str, lemmas: Sequence[str]
    ) -> SenseEvidence:
        """Return `evidence` with what the wordnet says of `sense` on the first of `lemmas` that it has."""
        synset_ids = set(get_synset_ids(sense))
        lookups = (self._synsets_by_lemma.get((normalize_lemma(lemma), sense[-1])) for lemma in lemmas)
        lemma_synset_ids = set(next(filter(None, lookups), ()))
        shares_synset = not lemma_synset_ids.isdisjoint(self.frequencies.get_source_synsets(source))
        is_listed = not synset_ids.isdisjoint(lemma_synset_ids)
        log_share = self.frequencies.compute_log_share(synset_ids, lemma_synset_ids)
        return replace(
            evidence,
            is_listed=int(is_listed),
            has_other_lemmas=int(not is_listed and bool(self.get_synset_lemmas(sense))),
            has_other_senses=int(not is_listed and bool(lemma_synset_ids)),
            is_known_translation=int(not is_listed and shares_synset),
            log_frequency_share=round(log_share, STORED_DIGITS),
        )


def has_projectable_sense(token: Token) -> bool:
    """Return whether `token` has a synset to project. A name's generic sense, such as "person", is not projected."""
    return bool(get_synset_ids(token.sense)) and not token.is_name


def is_copied_word(source_word: str, form: str, language: str) -> bool:
    """Return whether `form`, which is linked to `source_word`, is that word and not one of `language`."""
    return form == source_word and len(form) >= MIN_COPIED_WORD_LENGTH and not is_dictionary_word(form, language)


def set_confidence(token: Token, layer: str, confidence: float) -> None:
    clipped = min(max(confidence, MIN_CONFIDENCE), MAX_CONFIDENCE)
    token.confidence = {**(token.confidence or {}), layer: round(clipped, STORED_DIGITS)}


def _get_word_class(token: Token) -> str:
    """Return the WordNet word class of the first synset of `token`: "n" for "02084071-n"."""
    return get_synset_ids(token.sense)[0][-1]


def _is_expression(source: Token) -> bool:
    source_words, _token_ids = split_token_forms([source])
    return bool(source.span) or len(source_words) > 1


def _select_linked_tokens(
    source: Token, weights: LinkWeights, target: Sentence, tags: Sequence[TagPrediction], synset_lemmas: set[str]
) -> list[int]:
    """Return the indices of the tokens that translate `source`, without the articles and auxiliaries linked to it."""
    tokens = target.tokens
    word_class = _get_word_class(source)

    def is_listed(index: int) -> bool:
        return normalize_lemma(tokens[index].lemma) in synset_lemmas

    # The best is last.
    ranked_indices = sorted(weights, key=lambda index: (is_listed(index), weights[index]))
    content_indices = [
        index
        for index in ranked_indices
        if not tags[index].is_function_word and tokens[index].upos not in PUNCTUATION_TAGS
    ]
    if not content_indices:
        allowed_indices = [
            index
            for index in ranked_indices
            if weights[index] >= SURE_LINK_THRESHOLD
            and (tokens[index].upos in FUNCTION_WORD_TAGS[word_class] or (word_class == "n" and is_listed(index)))
        ]
        return allowed_indices[-1:]
    best_index = content_indices[-1]
    if not _is_expression(source):
        return [best_index]
    indices = sorted(index for index in content_indices if index == best_index or weights[index] >= SURE_LINK_THRESHOLD)
    return expressions.fill_gaps(indices, target)


def _assign_senses(candidates: list[SenseCandidate], tokens: list[Token]) -> None:
    """Set the senses of `tokens` in place. Of overlapping `candidates`, the best attested one gets the token."""
    assigned_indices: set[int] = set()
    head_indices = {candidate.head_index for candidate in candidates}
    for candidate in sorted(candidates, key=lambda item: (-item.evidence.is_listed, item.evidence.link_uncertainty)):
        if candidate.head_index in assigned_indices:
            continue
        other_indices = tuple(
            index for index in candidate.other_indices if index not in assigned_indices and index not in head_indices
        )
        assigned_indices.update([candidate.head_index, *other_indices])
        head = tokens[candidate.head_index]
        head.sense = candidate.sense
        head.span = tuple(tokens[index].id for index in other_indices)
        head.sense_evidence = candidate.evidence
        set_confidence(head, "sense", candidate.confidence)
        if other_indices and other_indices == candidate.other_indices:
            head.expression_lemma = candidate.lemma
            is_listed = candidate.evidence.is_listed
            confidence = LISTED_EXPRESSION_CONFIDENCE if is_listed else COMPOSED_EXPRESSION_CONFIDENCE
            set_confidence(head, EXPRESSION_LEMMA, confidence)
