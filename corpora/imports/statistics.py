"""Count what an import has read, and derive a new corpus's layers, tag column and tagset from the counts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from corpora.core.document import Document
from corpora.core.layers import TagColumn
from corpora.core.tagsets import UPOS, Tag, map_to_upos


@dataclass
class ImportStatistics:
    """Running totals over the documents passed to `add_document`."""

    document_count: int = 0
    sentence_count: int = 0
    token_count: int = 0
    # Tokens with a sense or a sense key, and those among them that have a sense.
    sense_count: int = 0
    resolved_sense_count: int = 0
    # Tokens that are aligned to a source token.
    linked_token_count: int = 0
    # Tagged tokens, by (UPOS, XPOS). Either may be empty.
    tag_pair_counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add_document(self, document: Document) -> None:
        tokens = [token for sentence in document.sentences for token in sentence.tokens]
        senses = [token.sense for token in tokens if token.sense_keys or token.sense]
        self.document_count += 1
        self.sentence_count += len(document.sentences)
        self.token_count += len(tokens)
        self.sense_count += len(senses)
        self.resolved_sense_count += len(senses) - senses.count("")
        self.linked_token_count += len([token for token in tokens if token.links])
        self.tag_pair_counts.update([(token.upos, token.xpos) for token in tokens if token.upos or token.xpos])

    @property
    def tagged_token_count(self) -> int:
        return self.tag_pair_counts.total()

    def infer_layers(self) -> list[str]:
        """Return the layers that a new corpus reviews by default. Unannotated text is reviewed for tags."""
        layers = []
        if self.tag_pair_counts or not (self.sense_count or self.linked_token_count):
            layers.append("tag")
        if self.sense_count:
            layers.append("sense")
        if self.linked_token_count:
            layers.append("links")
        return layers

    def infer_tag_column(self) -> TagColumn:
        """Return "xpos" if most tokens have an XPOS and no UPOS, and otherwise "upos"."""
        xpos_only_count = sum(count for (upos, _xpos), count in self.tag_pair_counts.items() if not upos)
        return "xpos" if 2 * xpos_only_count > self.token_count else "upos"

    def count_non_upos_tags(self) -> Counter[str]:
        """Count the tags of the tagged tokens that have no valid UPOS."""
        tag_counts: Counter[str] = Counter()
        for (upos, xpos), count in self.tag_pair_counts.items():
            if upos not in UPOS:
                tag_counts[upos or xpos] += count
        return tag_counts

    def count_xpos_tags(self) -> Counter[str]:
        tag_counts: Counter[str] = Counter()
        for (_upos, xpos), count in self.tag_pair_counts.items():
            if xpos:
                tag_counts[xpos] += count
        return tag_counts

    def build_tagset(self, tag_map: Mapping[str, str]) -> list[Tag]:
        """Return a Tag for each XPOS, sorted by name, with the UPOS from `tag_map` or else its most frequent UPOS."""
        upos_by_xpos: dict[str, str] = {}
        for (upos, xpos), _count in self.tag_pair_counts.most_common():
            if xpos:
                upos_by_xpos.setdefault(xpos, upos)
        return [
            Tag(xpos, tag_map.get(xpos) or map_to_upos(upos or xpos)) for xpos, upos in sorted(upos_by_xpos.items())
        ]
