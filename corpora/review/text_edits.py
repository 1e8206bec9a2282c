"""Edits to the text of a sentence, which all users share, with one transaction and one `Change` for each edit.

The edits themselves are pure functions in `corpora.core`. This module locks the rows and stores the results.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Literal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _
from msgspec import Struct, field
from msgspec.structs import replace

from corpora.core.document import MAX_SENTENCE_TOKENS, Sentence, Token
from corpora.core.inheritance import get_inheritable_tokens
from corpora.core.normalization import normalize_text
from corpora.core.retokenization import Retokenizer
from corpora.core.sentence_segmentation import merge_sentences, split_sentence
from corpora.db.locks import lock_documents, lock_sentences
from corpora.exceptions import UserError
from corpora.localization import format_number
from corpora.models import Change, Corpus, Revision, Role, SentenceRow
from corpora.models.history import RevisionSnapshot
from corpora.models.sentence import SPLITS
from corpora.review.changes import begin_change, check_versions
from corpora.review.token_transfer import copy_annotations
from corpora.review.validation import get_token
from corpora.services.derived_fields import save_derived_fields
from corpora.services.tokenizers import load_corpus_tokenizer

# These names are stored in `Change.kind` and are in the API. "respell" sets one token's form, "retype" replaces the
# sentence's text, and "set-aside" and "bring-back" set and clear `SentenceRow.is_excluded`.
EditKind = Literal[
    "respell", "split", "merge", "multiword", "retype", "split-sentence", "merge-sentences", "set-aside", "bring-back"
]
# The edits that move tokens from one sentence to another.
TOKEN_MOVING_EDITS = ("split-sentence", "merge-sentences")
# Ten characters for each token of the longest sentence.
MAX_TYPED_LENGTH = 10 * MAX_SENTENCE_TOKENS
# The columns that an edit can change and its undo restores. `RevisionSnapshot` has fields of the same names.
EDITABLE_FIELDS = ("content", "is_excluded", "is_superseded", "split", "sample_bucket")
# The columns that the second half of a split sentence copies from the first.
_INHERITED_FIELDS = (
    "corpus",
    "document_id",
    "file_order",
    "split",
    "sample_bucket",
    "is_imported_gold",
    "absent_layers",
    "is_excluded",
    "max_token_id",
    "token_count",
    "content",
)

# Returns an edited translation with suggestions on its new tokens, given the old ones from `get_inheritable_tokens`.
Reprojector = Callable[[Sentence, Sequence[Token]], Sentence]
SnapshotsByRow = dict[SentenceRow, RevisionSnapshot]


class Edit(Struct, forbid_unknown_fields=True):
    """An edit of one sentence, with the versions of its text and of the author's judgement that were loaded."""

    kind: EditKind
    text_version: int
    version: int
    # The token that it acts on. "split-sentence" starts the second sentence with it.
    token_id: int = field(name="token", default=0)
    # The new form, the new forms separated by spaces, or the new text of the sentence.
    typed_text: str = field(name="typed", default="")


def get_editing_role(corpus: Corpus) -> Role:
    """Return the lowest role that may edit the text of `corpus`: in blind work, only curators may."""
    return Role.CURATOR if corpus.quorum > 1 else Role.ANNOTATOR


def apply_edit(
    *,
    author: User,
    corpus: Corpus,
    sentence_id: int,
    edit: Edit,
    idempotency_key: str = "",
    reproject: Reprojector | None = None,
) -> Change:
    """Apply `edit` to the sentence `sentence_id`. In a translation, `reproject` annotates the new tokens."""
    if len(edit.typed_text) > MAX_TYPED_LENGTH:
        message = _(
            "The typed text has %(length)s characters, and can be %(limit)s characters long at most. Shorten it."
        )
        raise UserError(
            message % {"length": format_number(len(edit.typed_text)), "limit": format_number(MAX_TYPED_LENGTH)}
        )
    retyped_sentence = Sentence([])
    if edit.kind == "retype":
        retyped_sentence = load_corpus_tokenizer(corpus).tokenize(normalize_text(edit.typed_text))
    check_token_count(retyped_sentence)
    with transaction.atomic():
        change, is_new = begin_change(
            author=author, corpus=corpus, kind=edit.kind, idempotency_key=idempotency_key, role=get_editing_role(corpus)
        )
        if not is_new:
            return change
        if edit.kind in TOKEN_MOVING_EDITS:
            lock_documents(corpus, [sentence_id])
        [row] = lock_sentences(corpus, [sentence_id])
        check_versions(row, author.pk, edit.text_version, edit.version)
        snapshots = _build_snapshots(row, edit, retyped_sentence)
        new_content = snapshots[row].content
        assert new_content
        check_token_count(new_content)
        if reproject and new_content.source and edit.kind not in TOKEN_MOVING_EDITS:
            snapshots[row].content = reproject(new_content, get_inheritable_tokens(row.get_annotations()))
        Revision.objects.bulk_create(
            Revision(change=change, sentence=edited_row, before=get_text_snapshot(edited_row), after=snapshot)
            for edited_row, snapshot in snapshots.items()
        )
        write_text_snapshots(snapshots)
    return change


def check_token_count(sentence: Sentence) -> None:
    if len(sentence.tokens) > MAX_SENTENCE_TOKENS:
        message = _("The sentence would have %(count)s words, and can have %(limit)s words at most. Split it first.")
        raise UserError(
            message % {"count": format_number(len(sentence.tokens)), "limit": format_number(MAX_SENTENCE_TOKENS)}
        )


def get_text_snapshot(row: SentenceRow) -> RevisionSnapshot:
    """Return the current values of the `EDITABLE_FIELDS` of `row`."""
    return RevisionSnapshot(**{name: getattr(row, name) for name in EDITABLE_FIELDS})


def write_text_snapshots(snapshots: SnapshotsByRow) -> None:
    """Write each snapshot to its locked row. Tokens that move to another row keep their annotations and suggestions."""
    rows_by_id = {row.pk: row for row in snapshots}
    # Copying needs the old content of both rows, so it comes before any row changes.
    for row, snapshot in snapshots.items():
        if snapshot.moved_tokens:
            origin_id, token_ids = snapshot.moved_tokens
            copy_annotations(rows_by_id[origin_id], row, token_ids)
    for row, snapshot in snapshots.items():
        for name in EDITABLE_FIELDS:
            setattr(row, name, getattr(snapshot, name))
        row.max_token_id = max(row.max_token_id, *(token.id for token in row.content.tokens))
        row.text_version += 1
    save_derived_fields(list(snapshots), *EDITABLE_FIELDS, "suggestions", "max_token_id", "text_version")


def _build_snapshots(row: SentenceRow, edit: Edit, retyped_sentence: Sentence) -> SnapshotsByRow:
    """Return the state after `edit` of `row` and, for the `TOKEN_MOVING_EDITS`, of the other row involved."""
    if edit.kind in ("set-aside", "bring-back"):
        return {row: replace(get_text_snapshot(row), is_excluded=edit.kind == "set-aside")}
    if edit.kind == "merge-sentences":
        return _build_merge_snapshots(row)
    if edit.kind == "split-sentence":
        return _build_split_snapshots(row, _get_token_index(row.content, edit.token_id))
    return {row: replace(get_text_snapshot(row), content=_retokenize_sentence(row, edit, retyped_sentence))}


def _get_token_index(sentence: Sentence, token_id: int) -> int:
    return sentence.tokens.index(get_token({token.id: token for token in sentence.tokens}, token_id))


def _retokenize_sentence(row: SentenceRow, edit: Edit, retyped_sentence: Sentence) -> Sentence:
    """Return the content of `row` after an `edit` that changes tokens within the sentence."""
    retokenizer = Retokenizer(row.content, get_inheritable_tokens(row.get_annotations()), count(row.max_token_id + 1))
    if edit.kind == "retype":
        return retokenizer.replace_text(retyped_sentence)
    index = _get_token_index(row.content, edit.token_id)
    typed_text = normalize_text(edit.typed_text)
    if edit.kind == "respell":
        return retokenizer.set_form(index, typed_text)
    if edit.kind == "split":
        return retokenizer.split_token(index, typed_text.split())
    if edit.kind == "multiword":
        return retokenizer.make_multiword(index, typed_text.split())
    return retokenizer.merge_tokens(index)


def _build_split_snapshots(row: SentenceRow, token_index: int) -> SnapshotsByRow:
    """Create a row after `row`, and return the snapshots that move the tokens from `token_index` on into it."""
    row.document.sentences.filter(position__gt=row.position).update(position=F("position") + 1)
    # The new row starts as superseded, because that is the state to which an undo returns it.
    new_row = SentenceRow.objects.create(
        position=row.position + 1,
        number=row.document.get_next_sentence_number(),
        is_superseded=True,
        **{name: getattr(row, name) for name in _INHERITED_FIELDS},
    )
    new_row.judgements_by_user = {}
    first, second = split_sentence(row.content, token_index, f"+{new_row.pk}")
    token_ids = {token.id: token.id for token in second.tokens}
    snapshot = get_text_snapshot(row)
    return {
        row: replace(snapshot, content=first),
        new_row: replace(snapshot, content=second, moved_tokens=(row.pk, token_ids)),
    }


def _build_merge_snapshots(row: SentenceRow) -> SnapshotsByRow:
    """Lock the row after `row`, and return the snapshots that move its tokens into `row`."""
    later_rows = row.document.sentences.published().filter(position__gt=row.position).order_by("position")
    locked_rows = lock_sentences(row.corpus, list(later_rows.values_list("pk", flat=True)[:1]))
    if not locked_rows or locked_rows[0].is_superseded:
        raise UserError(_("This is the last sentence of its document, so there is no next sentence to merge it with."))
    [next_row] = locked_rows
    content, token_ids = merge_sentences(row.content, next_row.content, count(row.max_token_id + 1))
    merged = replace(
        get_text_snapshot(row),
        content=content,
        # Test tokens must never become training data, so "test" prevails over "dev", and "dev" over "train".
        split=max(row.split, next_row.split, key=SPLITS.index),
        # Blind annotations must stay blind. The lower bucket is in the blind sample whenever the higher one is.
        sample_bucket=min(row.sample_bucket, next_row.sample_bucket),
        moved_tokens=(next_row.pk, token_ids),
    )
    return {row: merged, next_row: replace(get_text_snapshot(next_row), is_superseded=True)}
