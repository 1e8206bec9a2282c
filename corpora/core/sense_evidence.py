"""The evidence for a projected sense, which is stored with its token so that its confidence can be refitted."""

from msgspec import Struct


class SenseEvidence(Struct, array_like=True, frozen=True, gc=False):
    """Numeric features, of which those named `is_` or `has_` are 0 or 1. Stored as an array: only append fields."""

    # 1 minus the probability of the link.
    link_uncertainty: float = 0
    # The target wordnet lists the lemma for the sense.
    is_listed: int = 0
    # It does not, but it has other lemmas for the sense, or other senses for the lemma.
    has_other_lemmas: int = 0
    has_other_senses: int = 0
    # The natural logarithm of the sense's share of the English frequency of all the lemma's senses.
    log_frequency_share: float = 0
    # WordNet has a more frequent sense for the source word. A translator tends to translate that one.
    is_secondary_sense: int = 0
    # How much the two words resemble cognates, from 0 to 1.
    spelling_similarity: float = 0
    has_pos_mismatch: int = 0
    # One word translates an expression, so a part of the expression may be translated elsewhere.
    is_partial_expression: int = 0
    # The translator left the word untranslated.
    is_copied: int = 0
    # The translation has a warning that concerns all of it.
    has_warning: int = 0
    # ln((1 + confirmations) / (1 + rejections)) of this sense on this lemma, in reviewed sentences.
    log_review_odds: float = 0
    # The wordnet lists the lemma only for other senses of the source word, so the two are known translations.
    is_known_translation: int = 0
