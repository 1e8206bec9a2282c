"""Import the corrections in an exported spreadsheet as their author's judgements."""

import hashlib
from collections.abc import Iterator
from itertools import repeat, zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from corpora import formats
from corpora.archives import unpack_paths
from corpora.core.annotations import Annotation
from corpora.core.document import Sentence, remap_token_ids
from corpora.core.layers import LAYERS, LayerSpec
from corpora.core.normalization import normalize_text
from corpora.core.tagsets import UPOS
from corpora.exceptions import UserError, VersionConflictError
from corpora.formats import InputFile
from corpora.formats.tabular.headers import COLUMN_ROLES
from corpora.formats.xml_common import normalize_value
from corpora.localization import format_number
from corpora.models import Change, Corpus, SentenceRow
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.review.validation import validate_value
from corpora.spreadsheets import snapshots
from corpora.spreadsheets.snapshots import READ_ONLY_KEY, ExportSnapshot

# Error messages list so many sentences, and quote so many characters of each.
_MAX_LISTED_SENTENCES = 10
_QUOTED_TEXT_LENGTH = 40
# An import's idempotency key is 56 hexadecimal digits of the spreadsheet's digest, then 8 for the number of earlier
# imports of it that were undone. The pattern distinguishes these keys from those that browsers send.
_KEY_DIGEST_LENGTH = 56
_KEY_PATTERN = r"^[0-9a-f]{64}$"


class _SheetSentence(NamedTuple):
    """One sentence of a corrected spreadsheet."""

    # As the spreadsheet has it now, with tokens numbered from 1.
    content: Sentence
    snapshot: ExportSnapshot
    # The stored sentence, with its judgements.
    row: SentenceRow
    # Identifies the sentence in messages.
    label: str
    # The spreadsheet row of each token, or 0 if it is not known.
    row_numbers: list[int]


def is_exported_spreadsheet(path: Path, corpus: Corpus, encoding: str = "") -> bool:
    """Return whether the file at `path` is a spreadsheet that was exported from `corpus`."""
    input_file = _open_spreadsheet(path, corpus, encoding)
    if formats.detect_format(input_file) not in snapshots.SPREADSHEET_FORMATS:
        return False
    first_document = next(formats.read_input_file(input_file))
    return snapshots.is_exported_from(first_document.sentences[0], corpus)


def import_corrections(path: Path, *, corpus: Corpus, author: User, confirm: bool = False, encoding: str = "") -> str:
    """Record each changed cell of the spreadsheet at `path` as a judgement by `author`, and return a summary.

    With `confirm`, the unchanged cells of the layers under review are recorded too. Nothing is saved on an error:
    VersionConflictError if the spreadsheet is outdated, or UserError if it is invalid.
    """
    input_file = _open_spreadsheet(path, corpus, encoding)
    digest = hashlib.sha256(msgspec.json.encode(confirm))
    submissions = []
    conflict_labels = []
    for sentence in _read_sheet_sentences(input_file, corpus):
        digest.update(msgspec.json.encode([sentence.snapshot, sentence.content.tokens]))
        annotations = _get_new_annotations(input_file, sentence, author.pk, confirm)
        if annotations is None:
            conflict_labels.append(
                _("row %(row)s: %(sentence)s") % {"row": sentence.row_numbers[0], "sentence": sentence.label}
            )
        elif annotations:
            row = sentence.row
            submissions.append(Submission(row.pk, row.text_version, row.get_judgement_version(author.pk), annotations))
    idempotency_key = _build_idempotency_key(digest.hexdigest(), author)
    if idempotency_key is None:
        message = _("The corrections in %(file)s have been imported already. Nothing was changed.")
        return message % {"file": input_file.name}
    if conflict_labels:
        message = _(
            "%(file)s is outdated: %(count)s of its sentences have changed on the site since its export (%(names)s). "
            "Nothing was saved. Delete their rows and import the rest, or correct a new export."
        )
        labels = "; ".join(conflict_labels[:_MAX_LISTED_SENTENCES])
        details = {"file": input_file.name, "count": format_number(len(conflict_labels)), "names": labels}
        raise VersionConflictError(message % details)
    if submissions:
        record_judgements(author=author, corpus=corpus, submissions=submissions, idempotency_key=idempotency_key)
    return "\n".join([_format_summary(submissions), *input_file.warnings])


def _open_spreadsheet(path: Path, corpus: Corpus, encoding: str) -> InputFile:
    # An XLSX file is a zip, so `unpack_paths` checks its size limits.
    with unpack_paths([path]):
        return InputFile(path, lang=corpus.language, encoding=encoding)


def _read_sheet_sentences(input_file: InputFile, corpus: Corpus) -> Iterator[_SheetSentence]:
    """Yield the sentences of `input_file`. Raise UserError for one that is repeated or is not from `corpus`."""
    seen_ids = set()
    document_names = dict(corpus.documents.values_list("pk", "name"))
    for document in formats.read_input_file(input_file):
        document_snapshots = [snapshots.read_snapshot(sentence) for sentence in document.sentences]
        sentence_ids = [snapshot.sentence_id for snapshot in document_snapshots if snapshot]
        stored_rows = corpus.sentences.filter(pk__in=sentence_ids)
        rows = {row.pk: row for chunk in stored_rows.iter_chunks() for row in chunk}
        removed_ids = set(stored_rows.filter(document__is_published=False).values_list("pk", flat=True))
        for sentence, snapshot in zip(document.sentences, document_snapshots, strict=True):
            label = f"{document.name}, “{sentence.text[:_QUOTED_TEXT_LENGTH]}”"
            row_numbers = (
                input_file.token_row_numbers.popleft() if input_file.token_row_numbers else [0] * len(sentence.tokens)
            )
            if not (snapshot and snapshots.is_exported_from(sentence, corpus) and snapshot.sentence_id in rows):
                message = _("%(sentence)s was not exported from this corpus, or its last two columns were changed.")
                raise input_file.build_error(row_numbers[0], message, _("Correct a new export."), sentence=label)
            if snapshot.sentence_id in removed_ids:
                message = _("%(sentence)s has been removed from the corpus or replaced. Delete its rows.")
                raise input_file.build_error(row_numbers[0], message, sentence=label)
            if snapshot.sentence_id in seen_ids:
                raise input_file.build_error(
                    row_numbers[0], _("%(sentence)s is there twice. Delete one."), sentence=label
                )
            seen_ids.add(snapshot.sentence_id)
            row = rows[snapshot.sentence_id]
            if "document" in (input_file.columns or ()) and document.name != normalize_value(
                document_names[row.document_id]
            ):
                _report_unread_edit(input_file, "document", row_numbers[0])
            yield _SheetSentence(sentence, snapshot, row, label, row_numbers)


def _get_new_annotations(
    input_file: InputFile, sentence: _SheetSentence, author_id: int, confirm: bool
) -> list[AnnotationInput] | None:
    """Return the annotations to store for `sentence`, or None if they conflict with a change made since the export."""
    row = sentence.row
    if row.is_superseded or row.text_version != sentence.snapshot.text_version:
        is_corrected = snapshots.get_sentence_values(sentence.content, row.corpus) != sentence.snapshot.exported_values
        return None if confirm or is_corrected else []
    _check_forms(input_file, sentence)
    annotations = _read_annotations(input_file, sentence, confirm)
    if _omits_stored_correction(annotations, sentence, author_id):
        input_file.add_warning(_("corrections that you saved earlier were kept, although the sheet has the old values"))
    return _merge_annotations(annotations, sentence, author_id)


def _check_forms(input_file: InputFile, sentence: _SheetSentence) -> None:
    """Raise UserError unless the spreadsheet and the snapshot have the same tokens as the stored sentence."""
    stored_forms = list(map(normalize_text, sentence.row.content.forms))
    has_same_length = all(len(values) == len(stored_forms) for values in sentence.snapshot.exported_values.values())
    sheet_forms = list(map(normalize_text, sentence.content.forms))
    if not has_same_length or sheet_forms != stored_forms:
        rows = zip(sentence.row_numbers, sheet_forms, stored_forms, strict=False)
        row_number = next((number for number, form, stored in rows if form != stored), sentence.row_numbers[-1])
        message = _("the words of %(sentence)s were changed. Put them back: words are changed on the review screen.")
        raise input_file.build_error(row_number, message, sentence=sentence.label)


def _read_annotations(input_file: InputFile, sentence: _SheetSentence, confirm: bool) -> list[AnnotationInput]:
    """Return an annotation for each changed cell and, with `confirm`, for each unchanged one that is under review."""
    corpus = sentence.row.corpus
    stored_ids = {position: token.id for position, token in enumerate(sentence.row.content.tokens, 1)}
    tokens = [remap_token_ids(token, stored_ids) for token in sentence.content.tokens]
    sheet_values = snapshots.get_sentence_values(Sentence(tokens), corpus)
    exported_values = sentence.snapshot.exported_values
    _report_unread_edits(input_file, sentence, sheet_values.get(READ_ONLY_KEY, []))
    # A layer whose column has been deleted is neither corrected nor confirmed.
    layers = [layer for layer in LAYERS.values() if _get_column_role(layer, corpus) in (input_file.columns or [])]
    confirmed_layers = set(corpus.layers).difference(sentence.snapshot.omitted_layers) if confirm else set()
    empty_values = [""] * len(tokens)
    annotations = []
    for index, token in enumerate(tokens):
        for layer in layers:
            value = sheet_values.get(layer.name, empty_values)[index]
            exported_value = exported_values.get(layer.name, empty_values)[index]
            if normalize_text(value) != normalize_text(exported_value):
                _check_value(input_file, sentence, index, layer, value)
                annotations.append(AnnotationInput(token.id, layer.name, value, exported_value))
            # An empty tag means that the token has not been checked, whereas an empty sense can be correct.
            elif layer.name in confirmed_layers and (exported_value or layer.allows_empty):
                annotations.append(AnnotationInput(token.id, layer.name, exported_value, exported_value))
    return annotations


def _get_column_role(layer: LayerSpec, corpus: Corpus) -> str:
    """Return the role of the spreadsheet column that holds `layer`."""
    if layer.name == "tag":
        return corpus.tag_column
    if layer.token_field and layer.name in COLUMN_ROLES:
        return layer.name
    return "misc"


def _report_unread_edit(input_file: InputFile, column: str, row_number: int) -> None:
    input_file.add_warning(_("edits in the column “%(name)s” were not saved") % {"name": column}, row_number)


def _find_changed_rows(sentence: _SheetSentence, values: list[str], exported_values: list[str]) -> Iterator[int]:
    """Yield the number of each row whose value differs. An empty list stands for empty values."""
    for row_number, value, exported_value in zip_longest(sentence.row_numbers, values, exported_values, fillvalue=""):
        if value != exported_value and normalize_text(value) != normalize_text(exported_value):
            yield int(row_number or 0)


def _report_unread_edits(input_file: InputFile, sentence: _SheetSentence, read_only_values: list[str]) -> None:
    """Add a warning for each edit in a column that a correction does not save."""
    snapshot = sentence.snapshot
    for row_number in _find_changed_rows(sentence, read_only_values, snapshot.exported_values.get(READ_ONLY_KEY, [])):
        warning = _("changes to dependencies, and to the tag column that is not under review, were not saved")
        input_file.add_warning(warning, row_number)
    if snapshot.unread_cells is None:
        return
    cells = snapshots.get_unread_cells(sentence.content)
    # The reader keeps the cells of an added column in MISC.
    headers = [
        header for header, role in zip(input_file.header, input_file.columns or (), strict=False) if role == "other"
    ]
    for column in sorted((cells.keys() | snapshot.unread_cells.keys()) & set(input_file.columns or ())):
        name = " / ".join([column, *headers]) if column == "misc" else column
        for row_number in _find_changed_rows(sentence, cells.get(column, []), snapshot.unread_cells.get(column, [])):
            _report_unread_edit(input_file, name, row_number)


def _check_value(input_file: InputFile, sentence: _SheetSentence, index: int, layer: LayerSpec, value: str) -> None:
    """Raise UserError, with the row, if `value` is not valid in `layer` for the token at `index`."""
    corpus = sentence.row.corpus
    stored = sentence.row.content
    row_number = sentence.row_numbers[index]
    valid_tags = list(UPOS) if corpus.tag_column == "upos" else []
    valid_tags += [tag.name for tag in corpus.tagset]
    if layer.name == "tag" and value and valid_tags and value not in valid_tags:
        message = _("“%(tag)s”, on “%(form)s” in %(sentence)s, is not in the tagset. Choose from: %(tags)s.")
        details = {
            "tag": value,
            "form": stored.tokens[index].form,
            "sentence": sentence.label,
            "tags": " ".join(valid_tags),
        }
        raise input_file.build_error(row_number, message % details)
    try:
        validate_value(
            layer.name, value, "", stored.tokens[index], sentence.row.get_annotations(), corpus.get_feature_inventory()
        )
    except UserError as error:
        raise input_file.build_error(row_number, str(error)) from None


def _omits_stored_correction(annotations: list[AnnotationInput], sentence: _SheetSentence, author_id: int) -> bool:
    """Return whether the author has a stored correction for a cell that the spreadsheet leaves as it was exported.

    Such a cell changes nothing: one that was reset after an import cannot be told from the cell of a second copy.
    """
    row = sentence.row
    if author_id not in row.judgements_by_user:
        return False
    stored_annotations = row.get_annotations()
    annotated_cells = {(annotation.token_id, annotation.layer) for annotation in annotations}
    for layer in LAYERS:
        exported_values = sentence.snapshot.exported_values.get(layer, repeat(""))
        for token, exported_value in zip(row.content.tokens, exported_values, strict=False):
            if (token.id, layer) in annotated_cells:
                continue
            stored = stored_annotations.get_annotation(author_id, token, layer)
            if stored and stored.displayed_value == exported_value and stored.value != exported_value:
                return True
    return False


def _merge_annotations(
    annotations: list[AnnotationInput], sentence: _SheetSentence, author_id: int
) -> list[AnnotationInput] | None:
    """Return the `annotations` that are not stored yet, or None if one would overwrite an unexported answer."""
    row = sentence.row
    snapshot = sentence.snapshot
    if snapshot.user_id == author_id and snapshot.judgement_version == row.get_judgement_version(author_id):
        return annotations
    stored_annotations = row.get_annotations()
    tokens_by_id = {token.id: token for token in row.content.tokens}
    new_annotations = []
    for annotation in annotations:
        stored = stored_annotations.get_annotation(author_id, tokens_by_id[annotation.token_id], annotation.layer)
        if stored:
            if stored.value == annotation.value and stored.displayed_value == annotation.displayed_value:
                continue
            is_conflict = stored.value not in (annotation.value, annotation.displayed_value)
            if is_conflict and not _replaces_imported_correction(annotation, stored, row, author_id):
                return None
        new_annotations.append(annotation)
    return new_annotations


def _replaces_imported_correction(
    annotation: AnnotationInput, stored: Annotation, row: SentenceRow, author_id: int
) -> bool:
    """Return whether `annotation` corrects again the cell whose correction an earlier import saved as `stored`."""
    if annotation.value == annotation.displayed_value or stored.displayed_value != annotation.displayed_value:
        return False
    revisions = row.revisions.filter(change__author=author_id, change__idempotency_key__regex=_KEY_PATTERN)
    return any(
        state.annotations.get(annotation.layer, {}).get(annotation.token_id) == stored
        for state in revisions.values_list("after", flat=True)
    )


def _build_idempotency_key(digest: str, author: User) -> str | None:
    """Return the key for `author` to import the spreadsheet with `digest`, or None if it is imported and not undone."""
    prefix = digest[:_KEY_DIGEST_LENGTH]
    earlier_imports = Change.objects.filter(author=author, idempotency_key__startswith=prefix)
    undone_flags = list(earlier_imports.values_list("is_undone", flat=True))
    if not all(undone_flags):
        return None
    return f"{prefix}{len(undone_flags):08x}"


def _format_summary(submissions: list[Submission]) -> str:
    annotations = [annotation for submission in submissions for annotation in submission.annotations]
    correction_count = sum(annotation.value != annotation.displayed_value for annotation in annotations)
    message = _("Saved. Corrections: %(corrected)s. Confirmations: %(confirmed)s. Sentences: %(count)s.")
    return message % {
        "corrected": format_number(correction_count),
        "confirmed": format_number(len(annotations) - correction_count),
        "count": format_number(len(submissions)),
    }
