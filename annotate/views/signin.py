"""Authentication: signing in and out, creating the first admin, and setting a password from a sign-in link."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.i18n import set_language

from annotate.error_display import display_user_errors
from annotate.forms.signin import SignInForm
from annotate.services import accounts


class SignInView(auth_views.LoginView):
    """Django's login view, with throttling, and with a notice if the site has no admin yet."""

    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, has_admin=accounts.has_admin())


@login_not_required
def create_admin(request: HttpRequest, token: str) -> HttpResponse:
    """Create the first admin and sign them in. `token` comes from `accounts.build_setup_path`."""
    if not accounts.is_valid_setup_token(token):
        return render(request, "accounts/invalid_link.html", status=HTTPStatus.NOT_FOUND)
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if form.is_valid():
        with display_user_errors(form):
            login(request, accounts.create_first_admin(form.save(commit=False)))
            return redirect("home")
    context = {"form": form, "title": _("Create the admin's account"), "submit_label": _("Create the account")}
    return render(request, "accounts/form.html", context)


class SignInLinkView(auth_views.PasswordResetConfirmView):
    """The page of a link from `accounts.build_sign_in_path`. It sets a new password, and signs the user in."""

    token_generator = accounts.sign_in_tokens
    post_reset_login = True
    success_url = "/"

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        if not self.validlink:
            return render(self.request, "accounts/invalid_link.html", status=HTTPStatus.NOT_FOUND)
        title = _("Choose a new password for %(name)s") % {"name": self.user}
        return render(self.request, "accounts/form.html", context | {"title": title, "submit_label": _("Sign in")})


urlpatterns = [
    path("sign-in/", SignInView.as_view(), name="sign-in"),
    path("sign-out/", login_not_required(auth_views.LogoutView.as_view()), name="sign-out"),
    path("sign-in/<uidb64>/<token>/", SignInLinkView.as_view(), name="sign-in-link"),
    path("setup/<token>/", create_admin, name="setup"),
    path("language/", login_not_required(set_language), name="set_language"),
]
