"""A corpus's team: invitations, roles, document assignments, and the quorum of judgements that gold requires."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.models import Invitation, Job
from annotate.permissions import has_role
from annotate.tasks.corpora import start_recount
from corpora.core.visibility import Viewer
from corpora.exceptions import UserError
from corpora.models import Corpus, DocumentRow, Membership, Role
from corpora.reports import progress
from corpora.review.validation import check_layer_choice

INVITATION_DAYS = 14
# None stands for a user who is not on the team.
ROLES_WITHOUT_ASSIGNMENTS = (None, Role.READER)
# The many-to-many table of documents and their assignees. Django generates the class, so it has no static type.
Assignment: Any = DocumentRow.assignees.through


class MemberSummary(NamedTuple):
    """One row of the team page."""

    user: User
    role: str
    # Empty if the member reviews every layer.
    assigned_layers: list[str]
    assigned_document_count: int
    finished_sentence_count: int


def create_invitation(*, author: User, corpus: Corpus, role: str, note: str = "") -> str:
    """Create a single-use invitation to join `corpus` with `role`, and return its URL path."""
    expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    secret = Invitation.objects.create_secret(author=author, corpus=corpus, role=role, note=note, expires_at=expires_at)
    return reverse("join", args=[secret])


def find_valid_invitation(secret: str) -> Invitation | None:
    """Return the invitation that has `secret`, unless it has expired or its author no longer manages its corpus."""
    invitations = Invitation.objects.filter(expires_at__gt=timezone.now(), corpus__deleted_at=None)
    invitation = invitations.with_secret(secret).first()
    if invitation is None or not has_role(invitation.author, invitation.corpus, Role.MANAGER):
        return None
    return invitation


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Delete `invitation` and give `user` its role, unless they have a higher one. An unsaved `user` is saved."""
    deleted_count, _counts_by_model = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted_count:
        raise UserError(_("This invitation has just been used. Ask a manager for a new one."))
    if user.pk is None:
        user.save()
    if not has_role(user, invitation.corpus, Role(invitation.role)):
        set_role(invitation.corpus, user, invitation.role)


def find_user(username: str) -> User:
    """Return the user named `username`, ignoring case. Raise UserError if there is none."""
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        raise UserError(_("There is no account named “%(name)s”. Send a newcomer an invitation.") % {"name": username})
    return user


def list_members(corpus: Corpus, viewer: Viewer) -> list[MemberSummary]:
    """Return the members of `corpus`, active ones first, with the sentence counts that `viewer` may see."""
    statistics = progress.list_annotator_statistics(corpus, viewer)
    sentence_counts = {annotator.user_id: annotator.sentence_count for annotator in statistics}
    assignments = Assignment.objects.filter(documentrow__corpus=corpus)
    document_counts = dict(assignments.values_list("user").annotate(Count("pk")))
    return [
        MemberSummary(
            user=membership.user,
            role=membership.role,
            assigned_layers=[layer for layer in corpus.layers if layer in membership.layers],
            assigned_document_count=document_counts.get(membership.user_id, 0),
            finished_sentence_count=sentence_counts.get(membership.user_id, 0),
        )
        for membership in corpus.memberships.select_related("user").order_by("-user__is_active", "user__username")
    ]


def _get_active_managers(corpus: Corpus) -> QuerySet[Membership]:
    return corpus.memberships.filter(role=Role.MANAGER, user__is_active=True)


def list_solely_managed_corpora(user: User) -> list[Corpus]:
    """Return the corpora in which `user` is the only active manager."""
    corpora = Corpus.objects.published().filter(memberships__user=user, memberships__role=Role.MANAGER).order_by("name")
    return [corpus for corpus in corpora if not _get_active_managers(corpus).exclude(user=user).exists()]


def add_member(corpus: Corpus, user: User, role: str) -> None:
    """Add `user` to the team. The role of an existing member is changed only by `set_role`."""
    membership, is_new = corpus.memberships.get_or_create(user=user, defaults={"role": role})
    if not is_new:
        message = _("%(name)s is already on the team, as %(role)s. To change a role, use the list of members.")
        raise UserError(message % {"name": user, "role": membership.get_role_display().lower()})


@transaction.atomic
def set_role(corpus: Corpus, user: User, role: str | None) -> None:
    """Give `user` the role `role` in `corpus`, or remove them from the team if it is None. Their judgements are kept.

    Raise UserError if that would demote the only active manager, unless that user is an admin.
    """
    managers = _get_active_managers(corpus).select_for_update(of=["self"]).order_by("pk")
    if role != Role.MANAGER and not user.is_superuser and [manager.user_id for manager in managers] == [user.pk]:
        message = _("A corpus needs a manager, and %(name)s is the only one. Make another member a manager first.")
        raise UserError(message % {"name": user})
    if role:
        corpus.memberships.update_or_create(user=user, defaults={"role": role})
    else:
        corpus.memberships.filter(user=user).delete()
    if role in ROLES_WITHOUT_ASSIGNMENTS:
        Assignment.objects.filter(user=user, documentrow__corpus=corpus).delete()


def assign_layers(corpus: Corpus, user: User, layers: Sequence[str]) -> None:
    """Restrict the queues and passes of `user`, a member of `corpus`, to `layers`. None or all of them lifts that."""
    for layer in layers:
        check_layer_choice(layer, corpus.layers)
    is_restricted = not set(layers).issuperset(corpus.layers)
    corpus.memberships.filter(user=user).update(layers=list(layers) if is_restricted else [])


def count_assignments(documents: Sequence[DocumentRow]) -> dict[str, int]:
    """Return how many of `documents` are assigned to each user who has any, by username in alphabetical order."""
    assignees = User.objects.filter(assigned_documents__in=documents)
    return dict(assignees.values_list("username").annotate(Count("pk")).order_by("username"))


def check_assignee_count(users: Sequence[User], required_count: int) -> None:
    """Raise UserError if there are fewer than `required_count` `users`."""
    if len(users) < required_count:
        message = _("Each document needs %(required)s people, and you ticked %(count)s. Tick more people.")
        raise UserError(message % {"required": required_count, "count": len(users)})


@transaction.atomic
def assign_documents(
    documents: Sequence[DocumentRow], users: Sequence[User], *, assignee_count: int | None = None
) -> None:
    """Replace the assignees of each of `documents` with `assignee_count` of `users`, chosen round-robin.

    By default, every document is assigned to all of `users`.
    """
    if assignee_count is None:
        assignee_count = len(users)
    check_assignee_count(users, assignee_count)
    Assignment.objects.filter(documentrow__in=documents).delete()
    Assignment.objects.bulk_create(
        Assignment(documentrow=document, user=users[(document_index * assignee_count + offset) % len(users)])
        for document_index, document in enumerate(documents)
        for offset in range(assignee_count)
    )


@transaction.atomic
def set_quorum(*, user: User, corpus: Corpus, quorum: int, quorum_percent: int, control_percent: int) -> Job:
    """Update these three fields of `corpus`, and return the job that recomputes its gold."""
    Corpus.objects.filter(pk=corpus.pk).update(
        quorum=quorum, quorum_percent=quorum_percent, control_percent=control_percent
    )
    return start_recount(user=user, corpus=corpus)
