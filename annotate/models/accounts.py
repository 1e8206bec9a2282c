"""API tokens, invitations and sign-in records. Secrets are stored as digests, so a database leak grants no access."""

import hashlib
import secrets
from typing import Self

from django.conf import settings
from django.db import models

from corpora.models import Corpus, Role

SECRET_BYTES = 32


def _hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class SecretQuerySet[Row: models.Model](models.QuerySet[Row]):
    """For models whose `digest` field holds the SHA-256 of a random secret."""

    def create_secret(self, **fields: object) -> str:
        """Create a row with `fields` and a new secret. Return the secret, which cannot be recovered later."""
        secret = secrets.token_urlsafe(SECRET_BYTES)
        self.create(digest=_hash_secret(secret), **fields)
        return secret

    def with_secret(self, secret: str) -> Self:
        return self.filter(digest=_hash_secret(secret))


class ApiToken(models.Model):
    """A personal token that authenticates API requests as `user`."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = SecretQuerySet.as_manager()


class Invitation(models.Model):
    """A link with which one user joins a corpus. It is deleted when it is used."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    # Free text that identifies the intended recipient.
    note = models.CharField(max_length=100, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    objects = SecretQuerySet.as_manager()


class SignInAttempt(models.Model):
    """A recent sign-in attempt that has not succeeded, for rate limiting by `username` and by IP `address`."""

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)


class SignInRevocation(models.Model):
    """When a user's sign-in links were last revoked. A link's signature covers `revoked_at`."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    revoked_at = models.DateTimeField()
