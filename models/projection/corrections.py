"""What reviewers confirmed and corrected in projected sentences, counted by word so that it applies to others."""

import math
from collections.abc import Iterator, Sequence

from msgspec import Struct

from corpora.core.document import Sentence, Token
from corpora.core.senses import get_synset_ids, split_sense
from corpora.formats.tokenized_text import split_token_forms
from models.alignment.data import Link
from models.lemmatization.dictionary import normalize_lemma

# A sense replaces the projected one on a lemma if it did in most of the reviews, and in at least this many.
MIN_REPLACEMENT_COUNT = 2
# The confidence of a link that reviewers have added between the same two words elsewhere.
ADDED_LINK_CONFIDENCE = 0.9


class LinkCounts(Struct, array_like=True):
    """The number of reviewed sentences that have two given words, by what became of a link between them."""

    added: int = 0
    removed: int = 0
    kept: int = 0


class Corrections(Struct):
    """Model archives store it, so keep the field names."""

    # By lemma, then by source sense, then by the reviewed sense, which is empty if the word got none.
    sense_counts: dict[str, dict[str, dict[str, int]]] = {}
    # By the lower-case forms of a source token, then of a target token.
    link_counts: dict[str, dict[str, LinkCounts]] = {}
    # The validated synset ids of each lemma.
    synsets_by_lemma: dict[str, set[str]] = {}

    def add_reviewed_sense(self, projected: Token, reviewed: Token, source: Sequence[Token]) -> None:
        """Count the gold sense of `reviewed`, which is `projected` after review, in a translation of `source`."""
        if synset_ids := get_synset_ids(reviewed.sense):
            lemma = reviewed.expression_lemma if reviewed.span else reviewed.lemma
            if lemma:
                self.synsets_by_lemma.setdefault(normalize_lemma(lemma), set()).update(synset_ids)
        source_senses = [token.sense for token in source if token.id in projected.links and token.sense]
        if not (projected.sense and source_senses):
            return
        source_sense = projected.sense if projected.sense in source_senses else source_senses[0]
        lemma = normalize_lemma(projected.expression_lemma or projected.lemma)
        counts = self.sense_counts.setdefault(lemma, {}).setdefault(source_sense, {})
        label, _span = split_sense(reviewed.sense)
        counts[label] = counts.get(label, 0) + 1

    def add_reviewed_links(self, projected: Token, reviewed: Token, source: Sequence[Token]) -> None:
        """Count the differences between the links of `projected` and the gold links of `reviewed`."""
        for source_token in source:
            was_linked = source_token.id in projected.links
            is_linked = source_token.id in reviewed.links
            if was_linked or is_linked:
                counts_by_target = self.link_counts.setdefault(source_token.form.lower(), {})
                counts = counts_by_target.setdefault(projected.form.lower(), LinkCounts())
                counts.added += is_linked and not was_linked
                counts.removed += was_linked and not is_linked
                counts.kept += was_linked and is_linked

    def list_validated_senses(self) -> list[tuple[str, str]]:
        """Return (lemma, synset id) pairs, as a wordnet has."""
        return [(lemma, synset_id) for lemma, synset_ids in self.synsets_by_lemma.items() for synset_id in synset_ids]

    def choose_sense(self, lemma: str, source_sense: str) -> tuple[str, float]:
        """Return the sense for a translation of `source_sense` by `lemma`, and `SenseEvidence.log_review_odds`."""
        counts = self.sense_counts.get(lemma, {}).get(source_sense)
        if not counts:
            return source_sense, 0
        total = sum(counts.values())
        sense = max(counts, key=counts.__getitem__)
        if not get_synset_ids(sense) or counts[sense] < MIN_REPLACEMENT_COUNT or 2 * counts[sense] <= total:
            sense = source_sense
        confirmed_count = counts.get(sense, 0)
        return sense, math.log((1 + confirmed_count) / (1 + total - confirmed_count))

    def correct_links(self, source: Sentence, target: Sentence, links: list[Link]) -> list[Link]:
        """Return `links` without those that reviewers mostly remove, and with those that they mostly add."""
        if not self.link_counts:
            return links
        _words, token_ids = split_token_forms(source.tokens)
        forms_by_id = {token.id: token.form.lower() for token in source.tokens}
        target_forms = [form.lower() for form in target.forms]
        kept_links = []
        for link in links:
            counts = self.link_counts.get(forms_by_id[token_ids[link.source]], {}).get(target_forms[link.target])
            if counts is None or counts.removed <= counts.kept + counts.added:
                kept_links.append(link)
        linked_pairs = {(token_ids[link.source], link.target) for link in kept_links}
        for source_id, target_index in self._find_added_links(forms_by_id, target_forms):
            if (source_id, target_index) not in linked_pairs:
                kept_links.append(Link(token_ids.index(source_id), target_index, ADDED_LINK_CONFIDENCE))
        return kept_links

    def _find_added_links(self, forms_by_id: dict[int, str], target_forms: list[str]) -> Iterator[tuple[int, int]]:
        """Yield (source token id, target index). A form that is repeated is ambiguous, and gets no link."""
        source_forms = list(forms_by_id.values())
        for source_id, source_form in forms_by_id.items():
            counts_by_target = self.link_counts.get(source_form, {})
            for target_index, target_form in enumerate(target_forms):
                counts = counts_by_target.get(target_form)
                # A pair that the aligner usually gets right needs no help, and may be a chance meeting here.
                is_added = counts and counts.added > counts.removed + counts.kept
                if is_added and source_forms.count(source_form) == target_forms.count(target_form) == 1:
                    yield source_id, target_index
