"""User accounts: creating the first admin, sign-in links, throttling of sign-in attempts, and deactivation."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.models import Session
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from annotate.models import SignInAttempt, SignInRevocation
from corpora.exceptions import UserError
from corpora.file_locks import acquire_file_lock

SETUP_TOKEN_SALT = "setup"
SETUP_TOKEN_LIFETIME = timedelta(days=1)
THROTTLE_MINUTES = 15
# How many failed attempts within THROTTLE_MINUTES may share these fields. The low limit is on the username and the IP
# address together, so that nobody can lock a colleague out from a single machine.
ATTEMPT_LIMITS = {("username", "address"): 5, ("username",): 50, ("address",): 50}
# The `max_length` of `SignInAttempt.address`.
MAX_IP_ADDRESS_LENGTH = 64


class SignInTokenGenerator(PasswordResetTokenGenerator):
    """Tokens for sign-in links. One is valid only while its user is active, and until `revoke_sign_ins`."""

    def check_token(self, user: Any, token: str | None) -> bool:
        return super().check_token(user, token) and user.is_active

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        revocation = SignInRevocation.objects.filter(user=user).first()
        revoked_at = revocation.revoked_at.isoformat() if revocation else ""
        return super()._make_hash_value(user, timestamp) + revoked_at


sign_in_tokens = SignInTokenGenerator()


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def build_setup_path() -> str:
    """Return the URL path of the page that creates the first admin. It is invalid once an admin exists."""
    return reverse("setup", args=[signing.dumps("", salt=SETUP_TOKEN_SALT)])


def is_valid_setup_token(token: str) -> bool:
    """Return whether `token` comes from `build_setup_path`, has not expired, and the site still has no admin."""
    try:
        signing.loads(token, salt=SETUP_TOKEN_SALT, max_age=SETUP_TOKEN_LIFETIME)
    except signing.BadSignature:
        return False
    return not has_admin()


def create_first_admin(user: User) -> User:
    """Save `user` as an admin, and return it. Raise UserError if the site already has one."""
    with acquire_file_lock(settings.HOME / "setup.lock"):
        if has_admin():
            raise UserError(_("This site already has an admin. Ask them for an invitation."))
        user.is_superuser = True
        user.save()
    return user


def build_sign_in_path(user: User) -> str:
    """Return the URL path of a single-use link with which `user` sets a new password and signs in."""
    if not user.is_active:
        message = _("The account of %(name)s is deactivated. Reactivate it on the Users page first.")
        raise UserError(message % {"name": user})
    return reverse("sign-in-link", args=[urlsafe_base64_encode(b"%d" % user.pk), sign_in_tokens.make_token(user)])


def record_sign_in_attempt(username: str, ip_address: str) -> SignInAttempt:
    """Store and return an attempt, or raise UserError if it exceeds one of `ATTEMPT_LIMITS`.

    Call it before the password is checked, so that concurrent attempts are counted too.
    """
    SignInAttempt.objects.filter(created_at__lt=timezone.now() - timedelta(minutes=THROTTLE_MINUTES)).delete()
    attempt = SignInAttempt.objects.create(username=username, address=ip_address[:MAX_IP_ADDRESS_LENGTH])
    for fields, limit in ATTEMPT_LIMITS.items():
        similar_attempts = SignInAttempt.objects.filter(**{field: getattr(attempt, field) for field in fields})
        if similar_attempts.count() > limit:
            attempt.delete()
            message = _("Too many failed attempts. Try again in %(minutes)s minutes.")
            raise UserError(message % {"minutes": THROTTLE_MINUTES})
    return attempt


def clear_sign_in_attempts(successful_attempt: SignInAttempt) -> None:
    """Delete the attempts that have the username and the IP address of `successful_attempt`."""
    SignInAttempt.objects.filter(username=successful_attempt.username, address=successful_attempt.address).delete()


@transaction.atomic
def set_account_status(user: User, *, is_active: bool, is_admin: bool) -> None:
    """Activate or deactivate `user`, and grant or remove admin rights. The last active admin cannot lose them.

    Deactivation deletes the user's sessions, API tokens, invitations and assignments. Their judgements are kept.
    """
    admins = list(User.objects.select_for_update(no_key=True).filter(is_superuser=True, is_active=True).order_by("pk"))
    if admins == [user] and not (is_active and is_admin):
        message = _("The site needs an admin, and %(name)s is the only one. Make another user an admin first.")
        raise UserError(message % {"name": user})
    was_active = User.objects.filter(pk=user.pk, is_active=True).exists()
    User.objects.filter(pk=user.pk).update(is_active=is_active, is_superuser=is_admin)
    # Reactivation revokes too: a sign-in can race with the deactivation, and release 0.1.0 revoked nothing.
    if is_active != was_active:
        revoke_sign_ins(user)
    if not is_active:
        user.api_tokens.all().delete()
        user.invitations.all().delete()
        user.assigned_documents.clear()


def revoke_sign_ins(user: User) -> None:
    """Delete every session of `user`, and invalidate the sign-in links that were made for them."""
    SignInRevocation.objects.update_or_create(user=user, defaults={"revoked_at": timezone.now()})
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    session_keys = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=session_keys).delete()
