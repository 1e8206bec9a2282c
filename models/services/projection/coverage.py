"""Coverage statistics: how much of the source's annotation a projection has transferred."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import field

from corpora.core.document import Sentence
from corpora.localization import format_number, format_percent
from corpora.models import Corpus
from models.translation import quality_checks
lazy from models.projection.senses import has_projectable_sense

WARNING_LABELS = {
    quality_checks.EMPTY: gettext_lazy("empty"),
    quality_checks.TRUNCATED: gettext_lazy("truncated"),
    quality_checks.REPETITION: gettext_lazy("repetitive"),
    quality_checks.UNTRANSLATED: gettext_lazy("left untranslated"),
    quality_checks.MISSING_CHARACTERS: gettext_lazy("missing characters"),
}


class Coverage(msgspec.Struct):
    """Counts for one or more documents. `DocumentRow.coverage` stores them, so the JSON keys must not change."""

    documents: int = 0
    sentences: int = 0
    # The target's tokens, and those of them that have a link.
    words: int = 0
    linked: int = 0
    # The source's senses, excluding names, and the target's senses.
    senses: int = 0
    projected_senses: int = field(name="carried", default=0)
    sentences_with_warnings: int = field(name="faulty", default=0)
    # The number of sentences with each warning code.
    warnings: dict[str, int] = {}

    @property
    def projected_percent(self) -> float:
        return 100 * self.projected_senses / max(self.senses, 1)

    @property
    def linked_percent(self) -> float:
        return 100 * self.linked / max(self.words, 1)

    @property
    def warning_summary(self) -> str:
        """The warnings as text, such as "empty (2), truncated (1)"."""
        return ", ".join(
            f"{label} ({format_number(self.warnings[code])})"
            for code, label in WARNING_LABELS.items()
            if code in self.warnings
        )

    def __str__(self) -> str:
        lines = [
            _("Documents: %(documents)s. Sentences: %(sentences)s. Words: %(words)s (%(linked)s linked)."),
            _("Senses projected: %(projected)s of %(senses)s (%(percent)s), excluding names."),
        ]
        if self.sentences_with_warnings:
            lines.append(_("Translations with warnings, which come first in review: %(count)s. Warnings: %(summary)s."))
        return "\n".join(lines) % {
            "documents": format_number(self.documents),
            "sentences": format_number(self.sentences),
            "words": format_number(self.words),
            "linked": format_percent(self.linked_percent),
            "projected": format_number(self.projected_senses),
            "senses": format_number(self.senses),
            "percent": format_percent(self.projected_percent),
            "count": format_number(self.sentences_with_warnings),
            "summary": self.warning_summary,
        }


class DocumentCoverage(NamedTuple):
    """The stored coverage of one projected document."""

    document_id: int
    name: str
    coverage: Coverage


def measure_coverage(sentences: Sequence[Sentence]) -> Coverage:
    """Return the coverage of the projected `sentences` of one document."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    source_tokens = (token for sentence in sentences for token in sentence.source)
    code_lists = [sentence.get_comment(quality_checks.WARNING_COMMENT_KEY).split() for sentence in sentences]
    return Coverage(
        documents=1,
        sentences=len(sentences),
        words=len(tokens),
        linked=sum(bool(token.links) for token in tokens),
        senses=sum(has_projectable_sense(token) for token in source_tokens),
        projected_senses=sum(bool(token.sense) for token in tokens),
        sentences_with_warnings=sum(map(bool, code_lists)),
        warnings=dict(Counter(code for codes in code_lists for code in codes)),
    )


def sum_coverage(documents: Iterable[DocumentCoverage]) -> Coverage:
    """Return the total of each count over `documents`."""
    counts: Counter[str] = Counter()
    warning_counts: Counter[str] = Counter()
    for document in documents:
        fields = msgspec.structs.asdict(document.coverage)
        warning_counts.update(fields.pop("warnings"))
        counts.update(fields)
    return Coverage(**counts, warnings=dict(warning_counts))


def list_document_coverage(corpus: Corpus) -> list[DocumentCoverage]:
    """Return the coverage of each document of `corpus` that has been projected."""
    rows = corpus.documents.filter(is_published=True).order_by("pk").values_list("pk", "name", "coverage")
    return [DocumentCoverage(pk, name, msgspec.convert(stored, Coverage)) for pk, name, stored in rows if stored]


def get_corpus_coverage(corpus: Corpus) -> Coverage:
    return sum_coverage(list_document_coverage(corpus))
