"""Rule 9: a language's models never train on its test sentences. Every learner selects its data through this module."""

from collections.abc import Iterator
from functools import cached_property

from corpora.core.document import Sentence
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView
from corpora.models import Corpus, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from models.common.sentence_keys import compute_sentence_keys

TEST_SPLIT = "test"


class TrainingFilter:
    """Excludes the test sentences of all corpora in `language`, and their copies in any corpus and any split."""

    def __init__(self, language: str, sample: bool = False) -> None:
        self.language = language
        self.sample = sample

    @property
    def test_rows(self) -> SentenceQuerySet:
        """The language's test sentences. Excluded ones count too, because they can be restored."""
        corpora = Corpus.objects.published().filter(language=self.language, sample=self.sample)
        return SentenceRow.objects.filter(corpus__in=list(corpora), split=TEST_SPLIT).published()

    @cached_property
    def test_keys(self) -> set[str]:
        """The tokenization-independent keys of `test_rows`. They are read once."""
        sentences = self.test_rows.values_list("content", flat=True).iterator()
        return {key for sentence in sentences for key in compute_sentence_keys(sentence, self.language)}

    def allows_sentence(self, sentence: Sentence) -> bool:
        """Return whether `sentence` is neither a test sentence of the language nor a copy of one."""
        return not self.test_keys or self.test_keys.isdisjoint(compute_sentence_keys(sentence, self.language))

    def allows_row(self, row: SentenceRow) -> bool:
        """`allows_sentence` for a row of the language, which may have been imported after `test_keys` was read."""
        return row.split != TEST_SPLIT and self.allows_sentence(row.content)

    def exclude_test_split(self, rows: SentenceQuerySet) -> SentenceQuerySet:
        """Narrow `rows` in SQL, before sampling. Copies remain, so check each result with `allows_sentence`."""
        return rows.exclude(split=TEST_SPLIT)

    def read_rows(self, rows: SentenceQuerySet) -> Iterator[tuple[SentenceRow, SentenceView]]:
        """Yield those of the language's `rows` that may be trained on, each with its view."""
        for row, view in self.exclude_test_split(rows).iter_views(SYSTEM_VIEWER):
            if self.allows_row(row):
                yield row, view
