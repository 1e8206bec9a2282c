"""Recognizing that a staged document is a changed version of a stored one, and updating that one in its place."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import batched, count
from pathlib import PurePosixPath
from typing import NamedTuple

from django.utils.translation import gettext as _
from rapidfuzz.distance import Indel

from corpora.core.document import Sentence
from corpora.db import bulk
from corpora.exceptions import UserError
from corpora.imports.options import ImportOptions
from corpora.localization import format_number
from corpora.models import DocumentRow, Judgement, SentenceRow
from corpora.models.sentence import CHUNK_SIZE
from corpora.services.derived_fields import save_derived_fields
from corpora.services.document_versions import SentenceGroup, activate_version, load_sentence_groups

# Two documents are versions of one text if they share this fraction of the shorter one's sentences, or of their words.
MIN_SIMILARITY = 0.5
# A version with less than this fraction of the stored text may be an excerpt, so the user must confirm it.
MIN_SIZE_RATIO = 0.7
# What a sentence keeps when the file changes its annotations but not its words.
_INHERITED_FIELDS = ("number", "conllu_number", "split", "sample_bucket", "is_excluded", "suggestions", "max_token_id")


class StagedDocument(NamedTuple):
    """A new document of an import."""

    row: DocumentRow
    # Its name in the file, without the number that makes `row.name` unique.
    name: str
    # Whether its tokens come from the file. If not, only the text of its sentences can be compared.
    is_tokenized: bool


class DocumentUpdate(NamedTuple):
    """A stored document and its new version."""

    stored: DocumentRow
    staged: StagedDocument


class _Text(NamedTuple):
    """The sentences of a document without their whitespace, and its words."""

    sentences: set[str]
    words: list[str]


def _strip_whitespace(sentence: Sentence) -> str:
    return "".join(sentence.text.split())


def _load_text(document: DocumentRow) -> _Text:
    rows = document.sentences.filter(is_superseded=False).order_by("position")
    sentences = list(rows.values_list("content", flat=True))
    words = [word for sentence in sentences for word in sentence.forms]
    return _Text(set(map(_strip_whitespace, sentences)), words)


def _get_file_names(document: DocumentRow) -> set[str]:
    return {PurePosixPath(path).name for path in document.file_name.splitlines()}


def _measure_similarity(first: _Text, second: _Text, has_same_name: bool) -> float:
    shortest_count = max(min(len(first.sentences), len(second.sentences)), 1)
    similarity = len(first.sentences & second.sentences) / shortest_count
    if has_same_name and similarity < MIN_SIMILARITY:
        return Indel.normalized_similarity(first.words, second.words)
    return similarity


def plan_updates(
    staged_documents: Sequence[StagedDocument], candidates: Sequence[DocumentRow], options: ImportOptions
) -> list[DocumentUpdate]:
    """Pair each of `staged_documents` with the one of `candidates` that it is a version of, if any.

    A version has the same name or file name, and a similar text. With the option "replace", the name is enough.
    Raise UserError if the user must choose between replacing and adding.
    """
    candidates_by_name: dict[str, list[DocumentRow]] = defaultdict(list)
    for document in candidates if options.existing != "add" else ():
        for name in {document.name, *_get_file_names(document)}:
            candidates_by_name[name].append(document)
    texts: dict[DocumentRow, _Text] = {}
    updates: dict[DocumentRow, DocumentUpdate] = {}
    for staged in staged_documents:
        names = [staged.name, *_get_file_names(staged.row)]
        documents = [document for name in names for document in candidates_by_name[name] if document not in updates]
        if not documents:
            continue
        text = _load_text(staged.row)
        texts |= {document: _load_text(document) for document in documents if document not in texts}
        similarities = {
            document: _measure_similarity(text, texts[document], document.name == staged.name) for document in documents
        }
        stored = max(similarities, key=similarities.__getitem__)
        if similarities[stored] < MIN_SIMILARITY:
            stored = documents[0]
            if options.existing != "replace" or stored.name != staged.name:
                continue
        _check_update(stored, staged, len(text.words) / max(len(texts[stored].words), 1), options)
        updates[stored] = DocumentUpdate(stored, staged)
    return list(updates.values())


def _check_update(stored: DocumentRow, staged: StagedDocument, size_ratio: float, options: ImportOptions) -> None:
    details = {"file": staged.row.file_name, "document": stored.name}
    if options.pattern or stored.sentences.exclude(file_order=None).exists():
        message = _(
            "%(file)s is a changed version of “%(document)s”, but documents that are grouped by sent_id cannot be "
            "updated. Remove the file's documents first, or keep both versions with --existing add."
        )
        raise UserError(message % details)
    if size_ratio < MIN_SIZE_RATIO and options.existing != "replace":
        message = _(
            "%(file)s has only a part of the document “%(document)s”. Replace the document with --existing replace, "
            "or keep both with --existing add."
        )
        raise UserError(message % details)


def apply_update(update: DocumentUpdate) -> str:
    """Make the staged document the active version of the stored one, and return a message that counts the changes.

    The caller locks the corpus and the sentences. The staged row becomes the previous version.
    """
    stored, staged = update
    stored.refresh_from_db()
    old_groups = load_sentence_groups(stored)
    new_rows = [row for group in load_sentence_groups(staged.row) for row in group.rows]
    unmatched_groups: dict[str, list[SentenceGroup]] = defaultdict(list)
    for group in old_groups:
        unmatched_groups[_strip_whitespace(next(iter(group.originals.values())))].append(group)
    numbers = count(stored.get_next_sentence_number())
    sentence_ids: list[int] = []
    counts: Counter[str] = Counter()
    while (index := len(sentence_ids)) < len(new_rows):
        row = new_rows[index]
        groups = unmatched_groups[_strip_whitespace(row.content)]
        if groups and _is_unchanged(groups[0], new_rows[index : index + len(groups[0].originals)], staged.is_tokenized):
            group = groups.pop(0)
            sentence_ids += group.originals
            counts["kept"] += len(group.originals)
            continue
        if groups and _has_same_tokens(groups[0], row):
            _inherit_work(groups.pop(0).rows[0], row)
            counts["kept"] += 1
        else:
            row.number = next(numbers)
            counts["new"] += 1
        sentence_ids.append(row.pk)
    bulk.update_rows(new_rows, ["number"])
    used_ids = set(sentence_ids)
    for row_ids in batched((row.pk for row in new_rows if row.pk not in used_ids), CHUNK_SIZE, strict=False):
        SentenceRow.objects.filter(pk__in=row_ids).delete()
    _link_version(staged.row, stored, sentence_ids)
    activate_version(staged.row)
    dropped_rows = [row for groups in unmatched_groups.values() for group in groups for row in group.rows]
    return _format_summary(stored, counts, [row for row in dropped_rows if not row.is_superseded])


def _is_unchanged(group: SentenceGroup, rows: list[SentenceRow], is_tokenized: bool) -> bool:
    """Return whether the file has in `rows` what `group` was imported from, so that its rows can stay as they are."""
    if rows[0].is_imported_gold and not group.rows[0].is_imported_gold:
        return False
    old_sentences = list(group.originals.values())
    new_sentences = [row.content for row in rows]
    if is_tokenized:
        return old_sentences == new_sentences
    return list(map(_strip_whitespace, old_sentences)) == list(map(_strip_whitespace, new_sentences))


def _has_same_tokens(group: SentenceGroup, row: SentenceRow) -> bool:
    """Return whether the annotations of `group` apply to `row` as they are: token ids and source words are equal."""
    old_sentence = group.rows[0].content
    return (
        len(group.rows) == 1
        and [(token.id, token.form) for token in old_sentence.tokens]
        == [(token.id, token.form) for token in row.content.tokens]
        and Sentence(old_sentence.source).forms == Sentence(row.content.source).forms
    )


def _inherit_work(old_row: SentenceRow, row: SentenceRow) -> None:
    """Give `row`, which has the words of `old_row` with other values from the file, its judgements and identity."""
    for name in _INHERITED_FIELDS:
        setattr(row, name, getattr(old_row, name))
    for user_id, judgement in old_row.judgements_by_user.items():
        row.judgements_by_user[user_id] = Judgement.objects.create(
            sentence=row, author_id=user_id, version=judgement.version, annotations=judgement.annotations
        )
    save_derived_fields([row], *_INHERITED_FIELDS)


def _link_version(version: DocumentRow, document: DocumentRow, sentence_ids: list[int]) -> None:
    version.version_of = document
    version.name = document.name
    version.sentence_ids = sentence_ids
    version.staging_id = ""
    # What a manager has typed stays, unless the file gives the same key.
    version.metadata = document.metadata | version.metadata
    version.is_verbatim = version.is_verbatim and document.is_verbatim
    version.save()


def _format_summary(document: DocumentRow, counts: Counter[str], dropped_rows: list[SentenceRow]) -> str:
    message = _(
        "Updated “%(document)s”. Sentences kept with their judgements: %(kept)s. New or changed: %(new)s. "
        "Removed or changed: %(dropped)s, of which %(judged)s had judgements. "
        "The Documents tab can restore the previous version."
    )
    return message % {
        "document": document.name,
        "kept": format_number(counts["kept"]),
        "new": format_number(counts["new"]),
        "dropped": format_number(len(dropped_rows)),
        "judged": format_number(sum(bool(row.judgements_by_user) for row in dropped_rows)),
    }
