"""The progress of a whole projection, in sentences, whichever process or run has published its documents."""

from collections.abc import Mapping

from corpora.models import Corpus
from corpora.progress import Progress, split_progress

# The share of a sentence's time that storing it and suggesting on it take.
PUBLICATION_SHARE = 0.15


class ProjectionProgress:
    """Gives each step of the projection into `corpus` its part of `progress`. A document is named by its source id."""

    def __init__(self, progress: Progress, corpus: Corpus, sentence_counts: Mapping[int, int]) -> None:
        self.progress = progress
        self.sizes: dict[int, int] = {}
        self.done = 0.0
        for source_id, is_published in corpus.documents.filter(removed_at=None).values_list("source", "is_published"):
            self.sizes[source_id] = sentence_counts.get(source_id, 0)
            if is_published:
                self.done += self.sizes[source_id]
        self.total = sum(self.sizes.values())

    def start_projecting(self, source_id: int) -> Progress:
        return self._start_step((1 - PUBLICATION_SHARE) * self.sizes[source_id])

    def start_publishing(self, source_id: int) -> Progress:
        return self._start_step(PUBLICATION_SHARE * self.sizes[source_id])

    def _start_step(self, size: float) -> Progress:
        remainder = max(self.total - self.done - size, 0)
        _before, step_progress, _after = split_progress(self.progress, [self.done, size, remainder])
        self.done += size
        return step_progress
