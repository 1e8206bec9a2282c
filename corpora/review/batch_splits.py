"""Repeating one split on the other occurrences of a word in a corpus, as one change and therefore one undo."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, count, islice, pairwise
from typing import Literal, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from msgspec import Struct, field
from msgspec.structs import replace

from corpora.core.annotations import SentenceAnnotations
from corpora.core.document import DatabaseId, Sentence, Token
from corpora.core.inheritance import get_inheritable_tokens
from corpora.core.layers import LAYERS, NOTE_LAYERS
from corpora.core.normalization import normalize_text
from corpora.core.retokenization import MAX_FORM_LENGTH, Retokenizer, find_multiword
from corpora.core.tokenizer_rules import normalize_form
from corpora.core.tokenizers import copy_case
from corpora.core.visibility import Viewer
from corpora.db.locks import lock_sentences
from corpora.exceptions import UserError, VersionConflictError
from corpora.models import Change, Corpus, Revision, SentenceRow
from corpora.review.changes import begin_change
from corpora.review.text_edits import (
    Reprojector,
    check_token_count,
    get_editing_role,
    get_text_snapshot,
    write_text_snapshots,
)
from corpora.search.concordance import ConcordanceQuery, find_hits

# Stored in `Change.kind`.
BATCH_SPLIT_KIND = "split-all"
# One batch holds the write lock for about a second at this size.
MAX_BATCH_SIZE = 500
MAX_WORD_COUNT = 10


class SplitPattern(Struct, forbid_unknown_fields=True):
    """The edit `kind` that turned the word `form` into the words `typed`, which are separated by spaces."""

    kind: Literal["split", "multiword"]
    form: str
    typed_text: str = field(name="typed")

    @property
    def words(self) -> list[str]:
        return normalize_text(self.typed_text).split()

    def validate(self) -> None:
        """Raise `UserError` unless the pattern is that of a possible edit."""
        has_same_letters = "".join(self.words) == self.form
        has_valid_size = 2 <= len(self.words) <= MAX_WORD_COUNT and len(self.typed_text) <= MAX_FORM_LENGTH
        if not (self.form and has_valid_size and (has_same_letters or self.kind == "multiword")):
            message = _("“%(form)s” cannot be split into “%(words)s” everywhere.")
            raise UserError(message % {"form": self.form[:MAX_FORM_LENGTH], "words": self.typed_text[:MAX_FORM_LENGTH]})

    def matches_token(self, sentence: Sentence, index: int) -> bool:
        """Return whether the token at `index` is `form`, in any case, and is not inside a multiword."""
        form = sentence.tokens[index].form
        is_same_form = len(form) == len(self.form) and normalize_form(form) == normalize_form(self.form)
        return is_same_form and not find_multiword(sentence, index)

    def build_words(self, form: str) -> list[str]:
        """Return the words for the matching `form`, with its own capitals."""
        if self.kind == "split":
            return [form[start:end] for start, end in pairwise(accumulate(map(len, self.words), initial=0))]
        if form == self.form:
            return self.words
        return copy_case(form, [word.lower() for word in self.words])


class SplitItem(Struct, forbid_unknown_fields=True):
    """A word to split, as a preview displayed it. `reviewed` is whether it had gold or anyone's annotation then."""

    sentence_id: DatabaseId = field(name="sentence")
    text_version: int
    token_id: int = field(name="token")
    is_reviewed: bool = field(name="reviewed", default=False)


class Occurrence(NamedTuple):
    """A token that a pattern matches: `sentence.tokens[token_index]`."""

    item: SplitItem
    sentence: Sentence
    token_index: int


def _is_reviewed(annotations: SentenceAnnotations, token: Token) -> bool:
    layers = (*LAYERS, *NOTE_LAYERS)
    return annotations.is_imported_gold or any(annotations.get_user_annotations(token, layer) for layer in layers)


def find_occurrences(corpus: Corpus, viewer: Viewer, pattern: SplitPattern) -> list[Occurrence]:
    """Return the first `MAX_BATCH_SIZE` tokens of `corpus` that `pattern` matches, with the reviewed ones last."""
    pattern.validate()
    hits = find_hits(corpus, viewer, ConcordanceQuery(form=pattern.form.lower()))
    matching_hits = (hit for hit in hits if pattern.matches_token(hit.row.content, hit.token_index))
    occurrences = []
    for hit in islice(matching_hits, MAX_BATCH_SIZE):
        token = hit.row.content.tokens[hit.token_index]
        item = SplitItem(hit.row.pk, hit.row.text_version, token.id, _is_reviewed(hit.view.annotations, token))
        occurrences.append(Occurrence(item, hit.row.content, hit.token_index))
    return sorted(occurrences, key=lambda occurrence: occurrence.item.is_reviewed)


def apply_batch_split(
    *,
    author: User,
    corpus: Corpus,
    pattern: SplitPattern,
    items: Sequence[SplitItem],
    idempotency_key: str = "",
    reproject: Reprojector | None = None,
) -> Change:
    """Split all of `items`, or none. Raise `VersionConflictError` if one was edited or reviewed since its preview."""
    pattern.validate()
    items_by_sentence = defaultdict(list)
    for item in items:
        items_by_sentence[item.sentence_id].append(item)
    with transaction.atomic():
        role = get_editing_role(corpus)
        change, is_new = begin_change(
            author=author, corpus=corpus, kind=BATCH_SPLIT_KIND, idempotency_key=idempotency_key, role=role
        )
        if not is_new:
            return change
        rows = lock_sentences(corpus, items_by_sentence)
        if len(rows) != len(items_by_sentence):
            raise _build_conflict_error()
        snapshots = {}
        for row in rows:
            content = _split_tokens(row, pattern, items_by_sentence[row.pk], reproject)
            snapshots[row] = replace(get_text_snapshot(row), content=content)
        Revision.objects.bulk_create(
            Revision(change=change, sentence=row, before=get_text_snapshot(row), after=snapshot)
            for row, snapshot in snapshots.items()
        )
        write_text_snapshots(snapshots)
    return change


def _split_tokens(
    row: SentenceRow, pattern: SplitPattern, items: Sequence[SplitItem], reproject: Reprojector | None
) -> Sentence:
    """Return the content of the locked `row` with each of its `items` split."""
    annotations = row.get_annotations()
    indices_by_id = {token.id: index for index, token in enumerate(row.content.tokens)}
    for item in items:
        index = indices_by_id.get(item.token_id)
        is_current = item.text_version == row.text_version and not row.is_superseded
        if index is None or not is_current or not pattern.matches_token(row.content, index):
            raise _build_conflict_error()
        if not item.is_reviewed and _is_reviewed(annotations, row.content.tokens[index]):
            raise _build_conflict_error()

    old_tokens = get_inheritable_tokens(annotations)
    new_ids = count(row.max_token_id + 1)
    sentence = row.content
    # From the last to the first, so that the indices of the others stay valid.
    for index in sorted({indices_by_id[item.token_id] for item in items}, reverse=True):
        retokenizer = Retokenizer(sentence, old_tokens, new_ids)
        split = retokenizer.split_token if pattern.kind == "split" else retokenizer.make_multiword
        sentence = split(index, pattern.build_words(sentence.tokens[index].form))
    check_token_count(sentence)
    return reproject(sentence, old_tokens) if reproject and sentence.source else sentence


def _build_conflict_error() -> VersionConflictError:
    return VersionConflictError(_("One of these words has been changed or reviewed meanwhile. Check the list again."))
