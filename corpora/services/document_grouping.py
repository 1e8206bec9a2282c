"""Grouping sentences into documents by a pattern in `sent_id`, for treebanks that have no `newdoc` comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex
from django.db import transaction
from django.db.models import F, Max
from django.utils.translation import gettext as _

from corpora.core.metadata import normalize_metadata
from corpora.db import bulk
from corpora.db.locks import lock_corpus, lock_sentence_rows
from corpora.exceptions import UserError
from corpora.localization import format_number
from corpora.models import Corpus, DocumentRow, SentenceRow
from corpora.models.sentence import SentenceQuerySet
from corpora.regex_limits import compile_bounded

EXAMPLE_PATTERN = "{document}_{dialect}.conllu.s*"
# The `order_by` arguments for the order of import, which differs from reading order once documents are regrouped.
FILE_ORDER = (F("file_order").asc(nulls_last=True), "document_id", "position")
# For one id. A pattern with many wildcards can backtrack exponentially.
MATCH_TIMEOUT_SECONDS = 0.5
# Numbers are padded to this many digits for sorting.
SORT_KEY_DIGITS = 20


class SentenceIdPattern:
    """A user's pattern for `sent_id`, which captures the document's name and any metadata.

    `text` is either a template, in which `{name}` captures and `*` skips any text, or a regular expression with named
    groups. `UserError` is raised if it is invalid or does not capture "document".
    """

    def __init__(self, text: str) -> None:
        try:
            self.expression = compile_bounded(text if "(?P<" in text else "".join(_translate_template(text)))
        except (regex.error, OverflowError, RecursionError, ValueError, KeyError) as error:
            raise UserError(_("The pattern cannot be read: %(cause)s.") % {"cause": error}) from None
        if "document" not in self.expression.groupindex:
            message = _("The pattern must say where the document's name is, as in %(example)s")
            raise UserError(message % {"example": EXAMPLE_PATTERN})

    def read(self, sent_id: str) -> dict[str, str]:
        """Return the non-empty groups that the pattern captures in `sent_id`, or {} if "document" is not among them."""
        try:
            match = self.expression.match(sent_id, timeout=MATCH_TIMEOUT_SECONDS)
        except TimeoutError:
            raise UserError(_("The pattern takes too long to match. Use fewer wildcards.")) from None
        if not (match and match["document"]):
            return {}
        return normalize_metadata({key: value for key, value in match.groupdict().items() if value})


def _translate_template(template: str) -> Iterator[str]:
    """Yield the parts of the regular expression that is equivalent to `template`."""
    for index, part in enumerate(re.split(r"(\{\w+\}|\*)", template)):
        is_literal = index % 2 == 0
        if is_literal:
            yield regex.escape(part)
        elif part == "*":
            yield ".*"
        else:
            yield f"(?P<{part[1:-1]}>.+)"
    yield "$"


@dataclass
class DocumentGroup:
    """The sentences that will form one document."""

    metadata: dict[str, str]
    # The `sent_id` of each sentence, by row id.
    sentences: dict[int, str] = field(default_factory=dict)
    # The documents that now contain them.
    origin_ids: set[int] = field(default_factory=set)


@dataclass
class GroupingPlan:
    """The result of `plan_groups`, which is previewed and then passed to `apply_grouping`."""

    # By document name.
    groups: dict[str, DocumentGroup] = field(default_factory=dict)
    # The `sent_id` values that do not match the pattern. Their sentences stay in their documents.
    unmatched_ids: list[str] = field(default_factory=list)

    def format_summary(self) -> str:
        """Return a translated message with the numbers of documents and of unmatched sentences."""
        lines = [_("Documents that the pattern gives: %s.") % format_number(len(self.groups))]
        if self.unmatched_ids:
            message = _("Sentences that do not fit it, and stay where they are: %(count)s, such as “%(id)s”.")
            lines.append(message % {"count": format_number(len(self.unmatched_ids)), "id": self.unmatched_ids[0]})
        return " ".join(lines)


def plan_groups(sentences: SentenceQuerySet, pattern: SentenceIdPattern) -> GroupingPlan:
    """Group `sentences` by the document that `pattern` captures, without writing. Raise `UserError` if none matches."""
    plan = GroupingPlan()
    for pk, document_id, content in sentences.values_list("pk", "document", "content").iterator():
        sent_id = content.get_comment("sent_id")
        if captured := pattern.read(sent_id):
            document_name = captured.pop("document")
            group = plan.groups.setdefault(document_name, DocumentGroup(metadata=captured))
            group.sentences[pk] = sent_id
            group.origin_ids.add(document_id)
        else:
            plan.unmatched_ids.append(sent_id)
    if not plan.groups:
        message = _("No sentence's id fits the pattern. The first one is “%(id)s”.")
        raise UserError(message % {"id": next(iter(plan.unmatched_ids), "")})
    return plan


@transaction.atomic
def apply_grouping(corpus: Corpus, plan: GroupingPlan) -> None:
    """Move sentences into the documents of `plan`, and delete the documents that this empties.

    Judgements, splits and the order of exports do not change.
    """
    if corpus.source_id or corpus.projections.filter(deleted_at=None).exists():
        raise UserError(_("The documents of a projection and of its source must stay as they are."))
    lock_corpus(corpus)
    lock_sentence_rows(corpus.sentences.filter(document__is_published=True))
    _save_file_order(corpus)
    documents_by_id = corpus.documents.filter(is_published=True).prefetch_related("assignees").in_bulk()
    documents_by_name = {document.name: document for document in documents_by_id.values()}
    # Query these before any sentence leaves its document, so that no number is reused.
    next_numbers = {
        name: documents_by_name[name].get_next_sentence_number()
        for name in documents_by_name.keys() & plan.groups.keys()
    }
    for name in sorted(plan.groups, key=_get_natural_sort_key):
        group = plan.groups[name]
        document = documents_by_name.get(name) or corpus.documents.create(name=name, is_published=True)
        _merge_document_fields(document, [documents_by_id[pk] for pk in sorted(group.origin_ids)], group.metadata)
        _move_sentences(document, group, next_numbers.get(name, 1))
    corpus.documents.filter(is_published=True, sentences=None).delete()


def _move_sentences(document: DocumentRow, group: DocumentGroup, first_number: int) -> None:
    """Add the sentences of `group` to `document`, numbered from `first_number`, and sort it by `sent_id`."""
    existing_sent_ids = {
        pk: content.get_comment("sent_id") for pk, content in document.sentences.values_list("pk", "content")
    }
    sent_ids = existing_sent_ids | group.sentences
    row_ids = sorted(sent_ids, key=lambda pk: (_get_natural_sort_key(sent_ids[pk]), pk))
    rows = [SentenceRow(pk=pk, document=document, position=position) for position, pk in enumerate(row_ids)]
    bulk.update_rows(rows, ["document", "position"])
    # A sentence that stays in its document keeps its number. The others also lose their `conllu_number`.
    moved_ids = [pk for pk in row_ids if pk not in existing_sent_ids]
    moved_rows = [SentenceRow(pk=pk, number=number) for number, pk in enumerate(moved_ids, first_number)]
    bulk.update_rows(moved_rows, ["number", "conllu_number"])


def _save_file_order(corpus: Corpus) -> None:
    """Set `file_order` on the published sentences that have none, from their current reading order."""
    rows = corpus.sentences.filter(document__is_published=True)
    first_rank = rows.aggregate(last=Max("file_order", default=0))["last"] + 1
    ids = rows.filter(file_order=None).order_by(*FILE_ORDER).values_list("pk", flat=True)
    bulk.update_rows([SentenceRow(pk=pk, file_order=rank) for rank, pk in enumerate(ids, first_rank)], ["file_order"])


def _merge_document_fields(document: DocumentRow, origins: list[DocumentRow], metadata: dict[str, str]) -> None:
    """Give `document` the metadata, digests, assignees and file names of `origins`. `metadata` takes precedence."""
    for origin in origins:
        document.metadata = origin.metadata | document.metadata
        document.digests |= origin.digests
        document.is_verbatim |= origin.is_verbatim
        document.assignees.add(*origin.assignees.all())
    file_names = (name for source in (document, *origins) for name in source.file_name.split("\n") if name)
    document.file_name = "\n".join(dict.fromkeys(file_names))
    document.metadata |= metadata
    document.save()


def _get_natural_sort_key(text: str) -> list[str]:
    """Return a key that compares the numbers in `text` by value, so that "s9" precedes "s10"."""
    parts = re.split(r"(\d+)", text)
    return [part.zfill(SORT_KEY_DIGITS) if index % 2 else part for index, part in enumerate(parts)]
