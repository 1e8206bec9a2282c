"""Recording a user's annotations, with one transaction and one `Change` for each request."""

import time
from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from msgspec import Struct, field
from msgspec.structs import replace

from corpora.core.annotations import Annotation, SentenceAnnotations
from corpora.core.document import DatabaseId, Token
from corpora.core.features import FeatureInventory
from corpora.core.layers import LAYERS, strip_span
from corpora.core.visibility import SentenceView, Viewer
from corpora.db.locks import lock_sentences
from corpora.exceptions import UserError
from corpora.models import Change, Corpus, Judgement, Revision, Role, SentenceRow
from corpora.models.history import RevisionSnapshot
from corpora.review.changes import begin_change, check_versions
from corpora.review.validation import get_token, validate_value
from corpora.services.derived_fields import has_model_disagreement, save_derived_fields


class AnnotationInput(Struct, forbid_unknown_fields=True):
    """A value for one layer of one token, with the value displayed before it. In a confirmation the two are equal."""

    token_id: int = field(name="token")
    layer: str
    value: str
    displayed_value: str = field(name="shown", default="")


class Submission(Struct, forbid_unknown_fields=True):
    """Annotations on one sentence, with the versions of its text and of the author's judgement that were loaded."""

    sentence_id: DatabaseId = field(name="sentence")
    text_version: int
    version: int
    annotations: list[AnnotationInput] = field(name="replies")
    # Whether the annotations are a curator's decision.
    is_adjudicated: bool = field(name="final", default=False)


@transaction.atomic
def record_judgements(
    *,
    author: User,
    corpus: Corpus,
    submissions: Sequence[Submission],
    idempotency_key: str = "",
    confirm_gold: bool = False,
) -> Change:
    """Record all of `submissions` as annotations by `author`, or raise UserError and record none.

    An input that repeats its author's annotation is ignored, unless the model disagrees with that gold or
    `confirm_gold` is set. Then it is recorded as a confirmation, which removes the item from the consistency report.
    """
    role = Role.CURATOR if any(submission.is_adjudicated for submission in submissions) else Role.ANNOTATOR
    change, is_new = begin_change(
        author=author, corpus=corpus, kind="judge", idempotency_key=idempotency_key, role=role
    )
    if not is_new:
        return change
    rows = {row.pk: row for row in lock_sentences(corpus, [submission.sentence_id for submission in submissions])}
    # The view depends on the author's real role only in blind work. Otherwise that query is saved.
    viewer = corpus.get_viewer(author) if corpus.quorum > 1 else Viewer(author.pk, role)
    assert viewer
    timestamp = time.time()
    inventory = corpus.get_feature_inventory()
    revisions = []
    for submission in submissions:
        row = rows.get(submission.sentence_id)
        if row is None:
            message = _("There is no sentence %(id)s in this corpus. Reload the page.")
            raise UserError(message % {"id": submission.sentence_id})
        check_versions(row, author.pk, submission.text_version, submission.version)
        after = _build_snapshot(row.get_view(viewer), submission, timestamp, confirm_gold, inventory)
        before = write_annotations(row, author.pk, after)
        revisions.append(Revision(change=change, sentence=row, before=before, after=after))
    Revision.objects.bulk_create(revisions)
    if not any(revision.after.annotations for revision in revisions):
        # Every input repeated an existing annotation. Undo skips a change of this kind.
        change.kind = "repeat"
        change.save(update_fields=["kind"])
    save_derived_fields(list(rows.values()))
    return change


def write_annotations(row: SentenceRow, user_id: int, snapshot: RevisionSnapshot) -> RevisionSnapshot:
    """Write the annotations of `snapshot` to a user's judgement on the locked `row`, and return those they replace.

    In both snapshots, None means that the item has no annotation.
    """
    judgement = row.judgements_by_user.setdefault(user_id, Judgement(sentence=row, author_id=user_id))
    before = RevisionSnapshot()
    for layer, new_annotations in snapshot.annotations.items():
        current = judgement.annotations.get(layer, {})
        before.annotations[layer] = {token_id: current.get(token_id) for token_id in new_annotations}
        merged = current | new_annotations
        judgement.annotations[layer] = {token_id: annotation for token_id, annotation in merged.items() if annotation}
    judgement.version += 1
    judgement.save()
    return before


def _build_snapshot(
    view: SentenceView, submission: Submission, timestamp: float, confirm_gold: bool, inventory: FeatureInventory
) -> RevisionSnapshot:
    """Validate `submission`, and return those of its annotations that differ from the viewer's stored ones."""
    annotations = view.annotations
    tokens_by_id = {token.id: token for token in view.tokens}
    snapshot = RevisionSnapshot()
    for item in submission.annotations:
        token = get_token(tokens_by_id, item.token_id)
        value = validate_value(item.layer, item.value, item.displayed_value, token, annotations, inventory)
        previous = annotations.get_annotation(view.viewer.user_id, token, item.layer)
        # A curator who changes their own decision is still adjudicating.
        is_adjudicated = submission.is_adjudicated or bool(previous and previous.is_adjudicated)
        if previous and previous.value == value == item.displayed_value and previous.is_adjudicated == is_adjudicated:
            if not (confirm_gold or has_model_disagreement(annotations, token, item.layer)):
                continue
            annotation = previous
        else:
            initial_value = previous.initial_value if previous else item.displayed_value
            annotation = Annotation(value, item.displayed_value, initial_value, timestamp, is_adjudicated)
        if _was_displayed_as_gold(view, token, item):
            annotation = _mark_gold_review(annotation, annotations, token, item, timestamp)
        if annotation != previous:
            snapshot.annotations.setdefault(item.layer, {})[item.token_id] = annotation
    return snapshot


def _was_displayed_as_gold(view: SentenceView, token: Token, item: AnnotationInput) -> bool:
    """Return whether `item.displayed_value` is the gold, and the viewer could see that it is.

    This is False for a blind annotator, whose effect on the consistency report would reveal their annotation to others.
    """
    if item.layer not in LAYERS or not item.displayed_value:
        return False
    if view.annotations.get_gold(token, item.layer) != item.displayed_value:
        return False
    if view.annotations.quorum == 1:
        return True
    return Role.CURATOR.is_held_by(view.viewer) and view.get_gold(token, item.layer) is not None


def _mark_gold_review(
    annotation: Annotation, annotations: SentenceAnnotations, token: Token, item: AnnotationInput, timestamp: float
) -> Annotation:
    """Return `annotation` with `confirmed_at` if it keeps the displayed gold, and the prediction that it rejects."""
    if annotation.value == item.displayed_value:
        annotation = replace(annotation, confirmed_at=timestamp)
    prediction = annotations.get_model_suggestion(token, item.layer)
    if prediction and prediction.value != annotation.value:
        annotation = replace(annotation, rejected_prediction=strip_span(item.layer, prediction.value))
    return annotation
