"""The page on which an admin lists the site's users, changes their status and creates sign-in links."""

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotate.confirmation import is_confirmed, render_confirmation
from annotate.error_display import display_user_errors
from annotate.permissions import require_admin
from annotate.services import accounts, teams
from corpora.localization import format_number

ACCOUNT_STATUSES = ("admin", "active", "deactivated")


@require_safe
def list_users(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    return _render_users_page(request)


def _render_users_page(request: HttpRequest, sign_in_url: str = "", sign_in_username: str = "") -> HttpResponse:
    context = {
        # Not "users": the template's loop variable would hide `user`, which is the signed-in one.
        "accounts": User.objects.prefetch_related("memberships__corpus").order_by("-is_active", "username"),
        "sign_in_url": sign_in_url,
        "sign_in_username": sign_in_username,
    }
    return render(request, "accounts/users.html", context)


@require_POST
def set_account_status(request: HttpRequest, pk: int) -> HttpResponse:
    """Apply the POST field "status", one of `ACCOUNT_STATUSES`, to the user `pk`."""
    require_admin(request)
    user = get_object_or_404(User, pk=pk)
    status = request.POST.get("status")
    if status not in ACCOUNT_STATUSES:
        raise BadRequest
    if status == "deactivated" and not is_confirmed(request):
        return _confirm_deactivation(request, user)
    with display_user_errors(request):
        accounts.set_account_status(user, is_active=status != "deactivated", is_admin=status == "admin")
    # An admin who changes their own status may no longer be allowed to open the list.
    return redirect("home" if user == request.user else "people")


def _confirm_deactivation(request: HttpRequest, user: User) -> HttpResponse:
    consequence = _(
        "They will lose their sign-ins, sign-in links, API tokens (%(tokens)s), unused invitations (%(invitations)s) "
        "and assigned documents (%(documents)s). Reactivating the account restores none of these. Their work stays."
    )
    counts = {
        "tokens": user.api_tokens.count(),
        "invitations": user.invitations.count(),
        "documents": format_number(user.assigned_documents.count()),
    }
    consequences = [consequence % counts]
    for corpus in teams.list_solely_managed_corpora(user):
        consequences.append(_("“%(name)s” will have no manager until an admin chooses one.") % {"name": corpus.name})
    question = _("Deactivate %(name)s?") % {"name": user.username}
    return render_confirmation(request, question=question, consequences=consequences, action=_("Deactivate"))


@require_POST
@never_cache
def create_sign_in_link(request: HttpRequest, pk: int) -> HttpResponse:
    require_admin(request)
    user = get_object_or_404(User, pk=pk)
    with display_user_errors(request):
        sign_in_url = request.build_absolute_uri(accounts.build_sign_in_path(user))
        return _render_users_page(request, sign_in_url, user.username)
    return redirect("people")


urlpatterns = [
    path("people/", list_users, name="people"),
    path("people/<int:pk>/standing/", set_account_status, name="person-standing"),
    path("people/<int:pk>/sign-in-link/", create_sign_in_link, name="person-link"),
]
