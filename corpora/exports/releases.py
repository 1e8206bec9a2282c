"""Export a gold release: one zip with the whole corpus, its three splits, a data card and a manifest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import get_args

import msgspec
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core import languages
from corpora.core.layers import LAYERS
from corpora.core.metadata import STANDARD_KEY_LABELS, get_metadata_label
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView, Viewer
from corpora.exceptions import UserError
from corpora.exports.exporter import Export, ExportSelection, get_file_stem
from corpora.exports.release_statistics import GoldOrigin, ReleaseStatistics
from corpora.formats.release_layout import (
    CARD_NAME,
    FULL_CORPUS_SUFFIX,
    MANIFEST_NAME,
    ReleaseManifest,
    get_split_file_name,
)
from corpora.formats.zip_stream import stream_zip
from corpora.localization import format_number, format_percent
from corpora.models import Corpus, Role, SentenceRow
from corpora.models.sentence import SPLITS, SentenceQuerySet
from corpora.progress import Progress, ignore_progress

RELEASE_FORMAT = "release"


def open_export(
    corpus: Corpus,
    format: str,
    selection: ExportSelection,
    viewer: Viewer = SYSTEM_VIEWER,
    progress: Progress = ignore_progress,
) -> Export:
    """Return a `Release` if `format` is `RELEASE_FORMAT`, and otherwise an `Export` in that file format."""
    if format != RELEASE_FORMAT:
        return Export(corpus, format, selection, viewer, progress)
    if not Role.CURATOR.is_held_by(viewer):
        raise UserError(_("A release names its contributors, so only curators and managers can make one."))
    return Release(corpus, selection, viewer, progress)


class _ReleaseFile(Export):
    """A CoNLL-U file that states every document's name and metadata, even where the imported file did not."""

    def _load_documents(self) -> None:
        super()._load_documents()
        first_sentences = self.corpus.sentences.published().filter(position=0).values_list("document", "content")
        declared_names = {pk: sentence.get_comment("newdoc id") for pk, sentence in first_sentences}
        for pk, document in self.documents.items():
            if declared_names.get(pk) != document.name:
                self._generated_header_ids.add(pk)

    def _should_keep_file_order(self) -> bool:
        return False


class Release(_ReleaseFile):
    """A release's zip. Its first member is the whole corpus, whose export fills `statistics` for the data card."""

    content_type = "application/zip"

    def __init__(
        self,
        corpus: Corpus,
        selection: ExportSelection | None = None,
        viewer: Viewer = SYSTEM_VIEWER,
        progress: Progress = ignore_progress,
    ) -> None:
        super().__init__(corpus, "conllu", selection, viewer, progress)
        if self.selection.status != "gold" or self.selection.split:
            raise UserError(_("A release holds the gold sentences of all three splits, and no others."))
        if not self.counts.gold:
            raise UserError(_("No sentence is wholly gold yet, so there is nothing to release."))
        self.statistics = ReleaseStatistics()
        # A streaming response is consumed after its view has returned, when another language may be active.
        self._card_language = translation.get_language()

    @property
    def file_name(self) -> str:
        return f"{get_file_stem(self.corpus)}-{timezone.localdate()}.zip"

    @property
    def _member_stem(self) -> str:
        """LANGUAGE_NAME, as in Universal Dependencies, so that an import infers the language and splits from it."""
        prefix = f"{self.corpus.language}_"
        return prefix + get_file_stem(self.corpus).replace("-", "_").removeprefix(prefix)

    def _iterate_matching_views(self, rows: SentenceQuerySet) -> Iterator[tuple[SentenceRow, SentenceView]]:
        for row, view in super()._iterate_matching_views(rows):
            self.statistics.add_sentence(row, view, self.layers)
            yield row, view

    def _generate_content(self) -> Iterator[bytes]:
        # The members are lazy, and are consumed in this order.
        members: dict[str, Iterable[bytes] | Iterable[str]] = {}
        members[self._member_stem + FULL_CORPUS_SUFFIX] = super()._generate_content()
        for split in SPLITS:
            members[get_split_file_name(self._member_stem, split)] = self._open_split(split)
        members[CARD_NAME] = self._generate_card()
        manifest = ReleaseManifest(self.corpus.licence, self.corpus.credit)
        members[MANIFEST_NAME] = [msgspec.json.format(msgspec.json.encode(manifest))]
        return stream_zip(members)

    def _open_split(self, split: str) -> Export:
        return _ReleaseFile(self.corpus, "conllu", replace(self.selection, split=split), self.viewer, self.progress)

    def _generate_card(self) -> Iterator[str]:
        with translation.override(self._card_language):
            context = {
                "corpus": self.corpus,
                "language": languages.get_language_name(self.corpus.language),
                "date": timezone.localdate().isoformat(),
                "file_counts": self._list_file_counts(),
                "document_count": len(self.statistics.sentences_by_document),
                "omitted_count": self.counts.total - self.written_count,
                "metadata_counts": self._count_metadata_values(),
                "layer_labels": [LAYERS[layer].get_label() for layer in self.layers],
                "blind_percent": format_percent(self.corpus.quorum_percent, 0),
                "origin_rows": self._format_origin_rows(),
                "source_files": self._list_source_files(),
                "contributors": self._list_contributors(),
            }
            card = render_to_string("data/card.txt", context)
        yield card.rstrip() + "\n"

    def _list_file_counts(self) -> list[tuple[str, int, int]]:
        """Return (file name, sentence count, token count) for each split, then for the whole corpus."""
        sentence_counts = self.statistics.sentences_by_split
        token_counts = self.statistics.tokens_by_split
        rows = [
            (get_split_file_name(self._member_stem, split), sentence_counts[split], token_counts[split])
            for split in SPLITS
        ]
        rows.append((self._member_stem + FULL_CORPUS_SUFFIX, sentence_counts.total(), token_counts.total()))
        return rows

    def _count_metadata_values(self) -> dict[str, list[tuple[str, int]]]:
        """Return (value, sentence count) pairs for each standard metadata key, by its label."""
        counts_by_key: dict[str, Counter[str]] = defaultdict(Counter)
        for document_id, sentence_count in self.statistics.sentences_by_document.items():
            for key, value in self.documents[document_id].metadata.items():
                if key in STANDARD_KEY_LABELS:
                    counts_by_key[key][value] += sentence_count
        return {get_metadata_label(key): counts.most_common() for key, counts in sorted(counts_by_key.items())}

    def _format_origin_rows(self) -> list[list[str]]:
        """Return a table row for each layer: its label, then the count and percentage of each `GoldOrigin`."""
        rows = []
        for layer, counts in self.statistics.origins_by_layer.items():
            row = [LAYERS[layer].get_label()]
            for origin in get_args(GoldOrigin):
                row.append(f"{format_number(counts[origin])} ({format_percent(100 * counts[origin] / counts.total())})")
            rows.append(row)
        return rows

    def _list_source_files(self) -> list[str]:
        """Return the distinct files, zips or directories that the released documents were imported from."""
        names = []
        for document_id in self.statistics.sentences_by_document:
            # A regrouped document lists several files, one on each line.
            paths = self.documents[document_id].file_name.split("\n")
            names += [path.partition("/")[0] for path in paths if path]
        return list(dict.fromkeys(names))

    def _list_contributors(self) -> list[tuple[str, int]]:
        """Return (name, number of judged sentences) for each contributor, by descending number."""
        sentence_counts = self.statistics.sentences_by_user
        users = User.objects.in_bulk(sentence_counts)
        return [(users[pk].get_full_name() or users[pk].username, count) for pk, count in sentence_counts.most_common()]
