"""`orpail signin-link`: recovering an account whose password is lost."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from annotate.data_directory import SITE_URL_FILE
from annotate.management import base
from annotate.services import accounts
from corpora.exceptions import UserError

DEFAULT_SITE_URL = "http://127.0.0.1:8000"


class Command(base.Command):
    help = "Print a one-time link with which a user chooses a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")

    def handle(self, *, username: str, **options: Any) -> None:
        user = User.objects.filter(username__iexact=username).first()
        if user is None:
            admin_names = ", ".join(User.objects.filter(is_superuser=True).values_list("username", flat=True))
            hint = f"Admins: {admin_names}." if admin_names else "`orpail serve` prints a link for creating the admin."
            raise UserError(f"There is no account named “{username}”. {hint}")
        self.stdout.write(_get_site_url() + accounts.build_sign_in_path(user))


def _get_site_url() -> str:
    """Return `ORPAIL_URL`, or else the URL at which `orpail serve` last ran."""
    if settings.SITE_URL:
        return settings.SITE_URL
    path = settings.HOME / SITE_URL_FILE
    return path.read_text() if path.exists() else DEFAULT_SITE_URL
