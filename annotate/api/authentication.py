"""Authenticating API requests with personal tokens."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions

from annotate.models import ApiToken


class TokenAuthentication(authentication.TokenAuthentication):
    """Accepts the header `Authorization: Bearer SECRET`, where SECRET is that of an active user's `ApiToken`."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = ApiToken.objects.with_secret(key).filter(user__is_active=True).select_related("user").first()
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is unknown, or was revoked."))
        return token.user, token
