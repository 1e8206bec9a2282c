"""What a projection learns and saves, so that any process gives a document the same links, tags and senses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import batched

import msgspec

from corpora.core.document import Sentence, Token
from corpora.formats.tokenized_text import split_token_forms
from models.alignment.counts import AlignmentCounts
from models.alignment.data import Link, SentencePair
from models.common.serialization import ModelData
from models.projection.annotations import GoldLemmas
from models.projection.corrections import Corrections
from models.projection.pos_tags import TagCounts

# The sentences that are counted at once, which bounds the memory.
BATCH_SIZE = 1000


@dataclass
class ProjectionModel:
    """Counts that grow with each `add_` call. An aligner or a tag projector works on a copy of them."""

    source_language: str
    alignment_counts: AlignmentCounts = field(default_factory=AlignmentCounts)
    tag_counts: TagCounts = field(default_factory=TagCounts)
    gold_lemmas: GoldLemmas = field(default_factory=dict)
    corrections: Corrections = field(default_factory=Corrections)

    def add_translations(self, sentences: Iterable[Sentence]) -> int:
        """Count the links and tags of the projected `sentences`, weighted by their confidences. Return their number."""
        sentence_count = 0
        for batch in batched(sentences, BATCH_SIZE, strict=False):
            self.alignment_counts.add_links(extract_sentence_pairs(batch), list(map(extract_links, batch)))
            self.tag_counts.add_tags(batch)
            sentence_count += len(batch)
        return sentence_count

    def remove_rare_counts(self) -> None:
        """Forget what was seen only once, so that a training sentence is not projected from its own first result."""
        self.alignment_counts.remove_rare_links()
        self.tag_counts.remove_rare_keys()

    def to_data(self) -> ModelData:
        alignment_data = self.alignment_counts.to_data()
        tag_data = self.tag_counts.to_data()
        values = {"from": self.source_language, "gold_lemmas": self.gold_lemmas, "corrections": self.corrections}
        return ModelData(values | alignment_data.values | tag_data.values, alignment_data.arrays | tag_data.arrays)

    @classmethod
    def from_data(cls, data: ModelData) -> ProjectionModel:
        return cls(
            source_language=data.values["from"],
            alignment_counts=AlignmentCounts.from_data(data),
            tag_counts=TagCounts.from_data(data),
            gold_lemmas=msgspec.convert(data.values["gold_lemmas"], GoldLemmas),
            corrections=msgspec.convert(data.values["corrections"], Corrections),
        )


def find_gold_lemmas(sentences: Sequence[Sentence]) -> GoldLemmas:
    tokens = (token for sentence in sentences for token in sentence.tokens)
    counts = Counter((token.upos, token.form, token.lemma) for token in tokens if token.lemma)
    lemmas: GoldLemmas = {}
    for (tag, form, lemma), _count in counts.most_common():
        lemmas.setdefault(tag, {}).setdefault(form, lemma)
    return lemmas


def extract_sentence_pairs(sentences: Iterable[Sentence]) -> list[SentencePair]:
    """Return the source words and the forms of each of the projected `sentences`."""
    return [(split_token_forms(sentence.source)[0], sentence.forms) for sentence in sentences]


def extract_links(sentence: Sentence) -> list[Link]:
    """Return the links of the projected `sentence`, by word.

    Tokens do not record which word of "interest_rate" they translate, so such words are taken in their order.
    """
    _words, token_ids = split_token_forms(sentence.source)
    unused_indices: dict[int, list[int]] = {}
    for word_index, token_id in enumerate(token_ids):
        unused_indices.setdefault(token_id, []).append(word_index)
    links = []
    for target_index, token in enumerate(sentence.tokens):
        for source_id in token.links:
            if indices := unused_indices.get(source_id):
                word_index = indices.pop(0) if len(indices) > 1 else indices[0]
                links.append(Link(word_index, target_index, _get_link_confidence(token)))
    return links


def _get_link_confidence(token: Token) -> float:
    return token.confidence.get("links", 1) if token.confidence else 1
