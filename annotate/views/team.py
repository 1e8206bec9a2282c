"""A corpus's team page, the actions of its forms, and the page on which a user accepts an invitation."""

from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotate.confirmation import is_confirmed, render_confirmation
from annotate.error_display import display_user_errors
from annotate.forms.team import InvitationForm, MemberForm, QuorumForm
from annotate.models import Invitation
from annotate.permissions import get_corpus, get_request_user, has_role
from annotate.services import teams
from corpora.core.layers import LAYERS
from corpora.core.visibility import Viewer
from corpora.localization import format_number
from corpora.models import Corpus, Role

# Both forms have a field named "role", so their elements need different ids.
INVITATION_ID_FORMAT = "invite_%s"
MEMBER_ID_FORMAT = "add_%s"


@require_safe
def show_team(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    return _render_team_page(request, corpus, viewer)


def _render_team_page(request: HttpRequest, corpus: Corpus, viewer: Viewer, **overrides: object) -> HttpResponse:
    """Render the team page. `overrides` replaces context entries, such as an unbound form with an invalid one."""
    context: dict[str, object] = {
        "corpus": corpus,
        "viewer": viewer,
        "members": teams.list_members(corpus, viewer),
        "roles": Role.choices,
        "layers": [LAYERS[layer] for layer in corpus.layers],
        "invitations": Invitation.objects.filter(corpus=corpus, expires_at__gt=timezone.now()).order_by("pk"),
        "invitation_url": "",
        "invitation_days": teams.INVITATION_DAYS,
        "invitation_form": InvitationForm(auto_id=INVITATION_ID_FORMAT),
        "member_form": MemberForm(auto_id=MEMBER_ID_FORMAT),
        "quorum_form": QuorumForm(initial={name: getattr(corpus, name) for name in QuorumForm.base_fields}),
    }
    return render(request, "team/team.html", context | overrides)


@require_POST
@never_cache
def create_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    """Render the team page with a new invitation's URL. Only its digest is stored, so there is no redirect."""
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    form = InvitationForm(request.POST, auto_id=INVITATION_ID_FORMAT)
    if not form.is_valid():
        return _render_team_page(request, corpus, viewer, invitation_form=form)
    invitation_path = teams.create_invitation(author=get_request_user(request), corpus=corpus, **form.cleaned_data)
    return _render_team_page(request, corpus, viewer, invitation_url=request.build_absolute_uri(invitation_path))


@require_POST
def withdraw_invitation(request: HttpRequest, pk: int, invitation_id: int) -> HttpResponse:
    corpus, _viewer = get_corpus(request, pk, Role.MANAGER)
    invitation = get_object_or_404(Invitation, corpus=corpus, pk=invitation_id)
    if not is_confirmed(request):
        consequence = _("The link for “%(name)s” will stop working, and cannot be restored.")
        return render_confirmation(
            request,
            question=_("Withdraw this invitation?"),
            consequences=[consequence % {"name": invitation.note or invitation.get_role_display()}],
            action=_("Withdraw"),
        )
    invitation.delete()
    return redirect("team", pk)


@require_POST
def update_member(request: HttpRequest, pk: int) -> HttpResponse:
    """Change a member's role and layers, or remove them with the "remove" button. Losing documents is confirmed."""
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    form = MemberForm(request.POST, auto_id=MEMBER_ID_FORMAT)
    if not form.is_valid():
        return _render_team_page(request, corpus, viewer, member_form=form)
    with display_user_errors(request):
        member = teams.find_user(form.cleaned_data["username"])
        role = None if "remove" in request.POST else form.cleaned_data["role"]
        if role in teams.ROLES_WITHOUT_ASSIGNMENTS and not is_confirmed(request):
            document_count = member.assigned_documents.filter(corpus=corpus).count()
            if role is None or document_count:
                return _confirm_role_change(request, member, role, document_count)
        with transaction.atomic():
            teams.set_role(corpus, member, role)
            teams.assign_layers(corpus, member, request.POST.getlist("layers"))
        messages.success(request, _("The team has been changed."))
    # A manager who has just given up that role can no longer open the team page.
    if not has_role(get_request_user(request), corpus, Role.MANAGER):
        return redirect("home")
    return redirect("team", pk)


def _confirm_role_change(request: HttpRequest, member: User, role: str | None, document_count: int) -> HttpResponse:
    if role is None:
        question = _("Remove %(name)s from the team?")
        action = _("Remove")
    else:
        question = _("Make %(name)s a reader?")
        action = _("Save")
    consequence = _("They will lose their role and their assigned documents (%(count)s). Their work stays.")
    return render_confirmation(
        request,
        question=question % {"name": member.username},
        consequences=[consequence % {"count": format_number(document_count)}],
        action=action,
    )


@require_POST
def add_member(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    form = MemberForm(request.POST, auto_id=MEMBER_ID_FORMAT)
    if not form.is_valid():
        return _render_team_page(request, corpus, viewer, member_form=form)
    with display_user_errors(request):
        teams.add_member(corpus, teams.find_user(form.cleaned_data["username"]), form.cleaned_data["role"])
        messages.success(request, _("The team has been changed."))
    return redirect("team", pk)


@require_POST
def set_quorum(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    form = QuorumForm(request.POST)
    if not form.is_valid():
        return _render_team_page(request, corpus, viewer, quorum_form=form)
    recount_job = teams.set_quorum(user=get_request_user(request), corpus=corpus, **form.cleaned_data)
    return redirect(recount_job)


@login_not_required
@never_cache
def accept_invitation(request: HttpRequest, secret: str) -> HttpResponse:
    """Display an invitation, and accept it on POST. An anonymous visitor also creates an account."""
    invitation = teams.find_valid_invitation(secret)
    if invitation is None:
        return render(request, "accounts/invalid_link.html", status=HTTPStatus.NOT_FOUND)
    account_form: UserCreationForm | None = None
    if not request.user.is_authenticated:
        account_form = UserCreationForm(request.POST or None)
    if request.method == "POST" and (account_form is None or account_form.is_valid()):
        user = get_request_user(request) if account_form is None else account_form.save(commit=False)
        with display_user_errors(request):
            teams.accept_invitation(invitation, user)
            if account_form is not None:
                login(request, user)
            return redirect(invitation.corpus)
    return render(request, "team/join.html", {"invitation": invitation, "account_form": account_form})


urlpatterns = [
    path("corpora/<int:pk>/team/", show_team, name="team"),
    path("corpora/<int:pk>/team/members/", update_member, name="team-member"),
    path("corpora/<int:pk>/team/add/", add_member, name="team-add"),
    path("corpora/<int:pk>/team/quorum/", set_quorum, name="team-quorum"),
    path("corpora/<int:pk>/team/invitations/", create_invitation, name="invite"),
    path(
        "corpora/<int:pk>/team/invitations/<int:invitation_id>/withdraw/", withdraw_invitation, name="invite-withdraw"
    ),
    path("join/<secret>/", accept_invitation, name="join"),
]
