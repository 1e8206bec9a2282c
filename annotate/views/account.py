"""The signed-in user's account page: their password and their API tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.confirmation import is_confirmed, render_confirmation
from annotate.forms.account import TokenForm
from annotate.models import ApiToken
from annotate.permissions import get_request_user


@never_cache
def show_account(request: HttpRequest) -> HttpResponse:
    """List the user's API tokens. A POST creates one, and only its response displays the secret."""
    user = get_request_user(request)
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        secret = ApiToken.objects.create_secret(user=user, name=form.cleaned_data["name"])
        form = TokenForm()
    tokens = ApiToken.objects.filter(user=user).order_by("pk")
    return render(request, "accounts/account.html", {"form": form, "secret": secret, "tokens": tokens})


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk, user=request.user)
    if not is_confirmed(request):
        return render_confirmation(
            request,
            question=_("Revoke the token “%(name)s”?") % {"name": token.name},
            consequences=[_("Scripts that use this token will lose their access. It cannot be restored.")],
            action=_("Revoke"),
        )
    token.delete()
    return redirect("account")


def change_password(request: HttpRequest) -> HttpResponse:
    form = PasswordChangeForm(get_request_user(request), request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password has been changed."))
        return redirect("account")
    context = {"form": form, "title": _("Change your password"), "submit_label": _("Save")}
    return render(request, "accounts/form.html", context)


urlpatterns = [
    path("account/", show_account, name="account"),
    path("account/password/", change_password, name="password"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="token-revoke"),
]
