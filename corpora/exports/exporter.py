"""Export a corpus as a stream of bytes, from one database snapshot, with only what one viewer may see."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from django.db.models import Count, Q
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec import Struct
from msgspec.structs import replace

from corpora import formats
from corpora.core.annotations import FLAG
from corpora.core.document import Document, Sentence, get_comment_key, renumber_tokens
from corpora.core.layers import LAYERS, TagColumn
from corpora.core.metadata import normalize_metadata
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView, Viewer
from corpora.db.snapshot import stream_snapshot
from corpora.exceptions import UserError
from corpora.exports.senses import SenseFormatter
from corpora.formats import conllu
from corpora.localization import format_number
from corpora.models import Corpus, DocumentRow, Role, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from corpora.progress import Progress, ignore_progress
from corpora.review.validation import check_layer_choice
from corpora.services.document_grouping import FILE_ORDER
from corpora.spreadsheets import snapshots

ExportStatus = Literal["gold", "all", "unfinished", "disputed", "flagged"]
# The filter on derived fields that finds the candidate rows for a status.
_STATUS_FILTERS: dict[ExportStatus, Q] = {
    "disputed": Q(is_disputed=True),
    "flagged": Q(is_flagged=True),
}
# The fields of `SentenceRow` that an export never reads. Deferring them makes loading the rows faster.
_UNUSED_FIELDS = (
    "annotator_count",
    "cache_token",
    "gold_token_count",
    "has_model_disagreement",
    "is_disputed",
    "is_excluded",
    "is_flagged",
    "is_gold",
    "is_superseded",
    "max_token_id",
    "open_layers",
    "priority",
    "unfinished_layers",
)
# The number of sentences between progress reports.
_PROGRESS_INTERVAL = 500
# The keys of the CoNLL-U comments that give a document's name and metadata, and of all those that start a document.
_METADATA_COMMENT_PREFIXES = ("newdoc", "meta::")
_HEADER_COMMENT_PREFIXES = (*_METADATA_COMMENT_PREFIXES, "global.columns")


class ExportSelection(Struct, forbid_unknown_fields=True):
    """Which sentences to export. Every status but "gold" includes suggestions, each marked as such."""

    status: ExportStatus = "gold"
    # Document names. Empty means all.
    documents: list[str] = []
    # The metadata values that a document must have, such as {"dialect": "gascon"}, ignoring case.
    metadata: dict[str, str] = {}
    split: Literal["", "train", "dev", "test"] = ""
    # The layers under review to write, and in which a sentence must be gold. Empty means all.
    layers: list[str] = []
    # Whether to write senses as BabelNet ids, where the imported table has them.
    babelnet: bool = False


class SentenceCounts(NamedTuple):
    """The number of sentences in the selected documents and split, whatever the selected status."""

    total: int
    # Those that the viewer sees as entirely gold.
    gold: int
    # Those that no export includes: see `SentenceRow.is_excluded`.
    excluded: int

    @property
    def left_out(self) -> int:
        """The number of sentences that a gold export omits."""
        return self.total - self.gold


class Export:
    """One exported file. Iterate over it once for its bytes, then call `format_summary`.

    The constructor raises UserError for an invalid `format` or `selection`, and reads no sentence.
    """

    def __init__(
        self,
        corpus: Corpus,
        format: str = "conllu",
        selection: ExportSelection | None = None,
        viewer: Viewer = SYSTEM_VIEWER,
        progress: Progress = ignore_progress,
    ) -> None:
        self.corpus = corpus
        self.format = format
        self.selection = selection or ExportSelection()
        self.viewer = viewer
        self.progress = progress
        self.written_count = 0
        self._load_documents()
        for layer in self.selection.layers:
            check_layer_choice(layer, corpus.layers)
        self._sense_formatter = SenseFormatter(
            corpus, format, is_gold_only=self.selection.status == "gold", use_babelnet=self.selection.babelnet
        )
        # This validates `format` now. The generator reads no sentence until `__iter__` has opened the snapshot.
        self._chunks = formats.write_documents(format, self._generate_parts(), corpus.language)

    def __iter__(self) -> Iterator[bytes]:
        return stream_snapshot(self._generate_file())

    @property
    def file_name(self) -> str:
        return f"{get_file_stem(self.corpus)}{formats.FORMATS[self.format].extension}"

    @property
    def content_type(self) -> str:
        return formats.FORMATS[self.format].mime_type

    @property
    def layers(self) -> list[str]:
        """The layers under review that are exported."""
        return [layer for layer in self.corpus.layers if layer in self.selection.layers] or self.corpus.layers

    @property
    def _omitted_layers(self) -> list[str]:
        """The other layers under review. A sense is reviewed with its lemma, so it is exported with it too."""
        kept_layers = [*self.layers, "lemma"] if "sense" in self.layers else self.layers
        return [layer for layer in self.corpus.layers if layer not in kept_layers]

    @cached_property
    def counts(self) -> SentenceCounts:
        """The current counts or, once iteration has begun, those of the exported snapshot."""
        return self._count_sentences()

    def format_summary(self) -> str:
        """Return a message with the numbers of exported and omitted sentences, and what the format cannot hold."""
        message = ngettext("Exported %s sentence.", "Exported %s sentences.", self.written_count)
        messages = [message % format_number(self.written_count)]
        if self.selection.status == "gold":
            non_gold_count = self.counts.total - self.counts.excluded - self.written_count
            messages.append(_("Left out %(count)s, as not wholly gold.") % {"count": format_number(non_gold_count)})
            if non_gold_count:
                messages.append(_("--all gives them too, with each suggestion marked."))
        if self.counts.excluded:
            messages.append(_("Left out %(count)s, as set aside.") % {"count": format_number(self.counts.excluded)})
        if warning := formats.FORMATS[self.format].export_warning:
            messages.append(warning)
        return " ".join(messages)

    def _generate_file(self) -> Iterator[bytes]:
        # The constructor ran outside the snapshot, so everything that it read is read again.
        self.corpus = Corpus.objects.get(pk=self.corpus.pk)
        self._load_documents()
        self.counts = self._count_sentences()
        yield from self._generate_content()

    def _generate_content(self) -> Iterator[bytes]:
        """Return the bytes of the file, inside the snapshot. A gold release overrides this to build its zip."""
        return self._chunks

    def _load_documents(self) -> None:
        self.documents = _select_documents(self.corpus, self.selection)
        # Unselected documents and those that a projection has yet to fill are numbered too, so that ids do not shift.
        document_ids = self.corpus.documents.order_by("pk").values_list("pk", flat=True)
        self._document_numbers = {pk: number for number, pk in enumerate(document_ids, 1)}
        # The documents whose header comments are generated from their row, rather than copied from their file.
        self._generated_header_ids = {pk for pk, document in self.documents.items() if not document.is_verbatim}

    def _get_selected_rows(self) -> SentenceQuerySet:
        """Return the rows of the selected documents and split, of any status."""
        rows = self.corpus.sentences.published()
        if self.selection.documents or self.selection.metadata:
            rows = rows.filter(document__in=self.documents)
        if self.selection.split:
            rows = rows.filter(split=self.selection.split)
        return rows

    def _get_regrouped_rows(self) -> SentenceQuerySet:
        """Return the rows that the corpus had when `document_grouping.apply_grouping` last ran, if it ever did."""
        return self.corpus.sentences.exclude(file_order=None).order_by()

    def _count_sentences(self) -> SentenceCounts:
        rows = self._get_selected_rows()
        gold_rows = rows.included().gold_in(self.layers)
        if self.viewer.role == Role.ANNOTATOR:
            # An annotator must not learn whether blind judgements agree.
            blind_rows = gold_rows.filter(quorum__gt=1, judgements__isnull=False)
            gold_rows = gold_rows.exclude(pk__in=blind_rows.values("pk"))
        totals = rows.aggregate(total=Count("pk"), excluded=Count("pk", filter=Q(is_excluded=True)))
        return SentenceCounts(gold=gold_rows.count(), **totals)

    def _should_keep_file_order(self) -> bool:
        """Return whether regrouped sentences are written in their files' order, rather than by document.

        Only CoNLL-U keeps that order, and only while all their documents are verbatim. An edited document needs a
        generated header, which applies only to consecutive sentences.
        """
        return self.format == "conllu" and not self._get_regrouped_rows().filter(document__is_verbatim=False).exists()

    def _iterate_matching_views(self, rows: SentenceQuerySet) -> Iterator[tuple[SentenceRow, SentenceView]]:
        """Yield the `rows` that have the selected status for this viewer. Derived fields also count hidden work."""
        layers = self.layers
        for row, view in rows.iter_views(self.viewer, _UNUSED_FIELDS):
            if _has_status(view, self.selection.status, layers):
                yield row, view

    def _generate_parts(self) -> Iterator[Document]:
        """Yield each exported sentence as a single-sentence `Document`, which is what the format writers take."""
        rows = self._get_selected_rows().included().filter(_STATUS_FILTERS.get(self.selection.status, Q()))
        if self.selection.status == "gold":
            rows = rows.gold_in(self.layers)
        if self._should_keep_file_order():
            rows = rows.order_by(*FILE_ORDER)
        else:
            self._generated_header_ids.update(self._get_regrouped_rows().values_list("document", flat=True).distinct())
        row_count = rows.count()
        # In file order, one document's sentences can form several groups.
        started_document_ids = set()
        for document_id, views in groupby(self._iterate_matching_views(rows), key=lambda pair: pair[0].document_id):
            document = self.documents[document_id]
            parts = self._generate_document_parts(
                document, views, row_count, is_first=document_id not in started_document_ids
            )
            if self.format == "conllu" and document_id in self._generated_header_ids:
                parts = conllu.add_required_comments(parts)
            yield from parts
            started_document_ids.add(document_id)

    def _generate_document_parts(
        self, document: DocumentRow, views: Iterator[tuple[SentenceRow, SentenceView]], row_count: int, is_first: bool
    ) -> Iterator[Document]:
        """Yield consecutive sentences of `document`. `is_first` means that none of its sentences has been written."""
        document_number = self._document_numbers[document.pk]
        has_generated_header = document.pk in self._generated_header_ids
        is_conllu = self.format == "conllu"
        for row, view in views:
            sentence = self._build_sentence(row, view, is_verbatim=is_conllu and document.is_verbatim)
            if has_generated_header:
                sentence = _remove_metadata_comments(sentence, is_first)
                if is_conllu:
                    sentence = conllu.ensure_sentence_id(sentence, document.name, row.conllu_number or row.number)
            elif is_first and row.file_order is None:
                sentence = _copy_header_comments(sentence, row, document)
            is_first = False
            self.written_count += 1
            if self.written_count % _PROGRESS_INTERVAL == 0:
                self.progress(self.written_count, row_count, _("Exporting"))
            yield Document(document.name, [sentence], document.metadata, document_number, row.number)

    def _build_sentence(self, row: SentenceRow, view: SentenceView, is_verbatim: bool) -> Sentence:
        sentence = view.get_gold_sentence() if self.selection.status == "gold" else view.get_displayed_sentence()
        sentence = self._sense_formatter.format_sentence(sentence, view, is_verbatim)
        omitted_layers = self._omitted_layers if self.selection.layers else []
        if omitted_layers:
            sentence = _clear_layers(sentence, omitted_layers, view.annotations.tag_column)
        if self.format in snapshots.SPREADSHEET_FORMATS:
            # Not the database snapshot: this records the exported values, so that an import can detect corrections.
            sentence = snapshots.add_snapshot(sentence, row, self.viewer, omitted_layers)
        return renumber_tokens(sentence)


def get_file_stem(corpus: Corpus) -> str:
    """Return the name of an exported file of `corpus`, without its extension."""
    return slugify(corpus.name, allow_unicode=True) or "corpus"


def _clear_layers(sentence: Sentence, layers: list[str], tag_column: TagColumn) -> Sentence:
    """Return `sentence` without its values in `layers` and in the layers that depend on them."""
    cleared_layers = [name for name, spec in LAYERS.items() if name in layers or spec.parent_layer in layers]
    tokens = []
    for token in sentence.tokens:
        for layer in cleared_layers:
            token = token.replace_value(layer, "", tag_column)
        confidence = {layer: value for layer, value in (token.confidence or {}).items() if layer not in cleared_layers}
        tokens.append(replace(token, confidence=confidence or None))
    return replace(sentence, tokens=tokens)


def _has_status(view: SentenceView, status: ExportStatus, layers: list[str]) -> bool:
    match status:
        case "gold":
            return view.is_gold_in(layers)
        case "all":
            return True
        case "unfinished":
            return not view.is_gold_in(layers)
        case "disputed":
            values = (view.get_layer_value(token, layer) for token in view.tokens for layer in LAYERS)
            return any(value.state == "disputed" for value in values)
        case "flagged":
            flags = (flag for token in view.tokens for flag in view.get_user_annotations(token, FLAG))
            return any(flag.annotation.value for flag in flags)


def _select_documents(corpus: Corpus, selection: ExportSelection) -> dict[int, DocumentRow]:
    """Return the documents that match `selection`, by id. Raise UserError for a name or value that none has."""
    documents = list(corpus.documents.filter(is_published=True))
    if unknown_names := set(selection.documents) - {document.name for document in documents}:
        raise UserError(_("This corpus has no document “%(name)s”.") % {"name": min(unknown_names)})
    selected = [document for document in documents if not selection.documents or document.name in selection.documents]
    for key, value in normalize_metadata(selection.metadata).items():
        existing_values = {document.metadata[key] for document in documents if key in document.metadata}
        if value.casefold() not in map(str.casefold, existing_values):
            message = _("No document has the %(key)s “%(value)s”. Those in use are: %(values)s.")
            raise UserError(message % {"key": key, "value": value, "values": ", ".join(sorted(existing_values)) or "—"})
        selected = [document for document in selected if document.metadata.get(key, "").casefold() == value.casefold()]
    return {document.pk: document for document in selected}


def _remove_metadata_comments(sentence: Sentence, is_first: bool) -> Sentence:
    """Return `sentence` without its file's comments for the document's name and metadata, which may be outdated."""
    if not (is_first or any("newdoc" in line for line in sentence.comments)):
        return sentence
    comments = [line for line in sentence.comments if not get_comment_key(line).startswith(_METADATA_COMMENT_PREFIXES)]
    return replace(sentence, comments=comments)


def _copy_header_comments(sentence: Sentence, row: SentenceRow, document: DocumentRow) -> Sentence:
    """Return the first exported `sentence` of `document`, with the header comments of its first stored sentence."""
    if row.position == 0 or any(map(_is_header_comment, sentence.comments)):
        return sentence
    first_sentence = document.sentences.published().order_by("position").values_list("content", flat=True)[0]
    return replace(sentence, comments=[*filter(_is_header_comment, first_sentence.comments), *sentence.comments])


def _is_header_comment(line: str) -> bool:
    return get_comment_key(line).startswith(_HEADER_COMMENT_PREFIXES)
