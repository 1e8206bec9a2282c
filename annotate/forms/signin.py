"""The sign-in form."""

from typing import Any

from django.contrib.auth.forms import AuthenticationForm

from annotate.error_display import display_user_errors
from annotate.services import accounts


class SignInForm(AuthenticationForm):
    """Django's authentication form, with a limit on failed attempts."""

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        with display_user_errors(self):
            attempt = accounts.record_sign_in_attempt(self.cleaned_data["username"], self.request.META["REMOTE_ADDR"])
            # A wrong password raises ValidationError here, so that its attempt stays recorded.
            super().clean()
            accounts.clear_sign_in_attempts(attempt)
        return self.cleaned_data
