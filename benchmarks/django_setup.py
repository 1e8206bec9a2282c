"""Run Orpail in the benchmark's own process."""

import os
import sys

import django
from django.core.management import call_command


def setup_django(data_directory: str) -> None:
    """Load Django with a SQLite database in `data_directory`. Modules that import models need this first."""
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(ORPAIL_HOME=data_directory, DJANGO_SETTINGS_MODULE="annotate.settings")
    django.setup()


def run_command(*arguments: object) -> None:
    """Run an Orpail command. Its output goes to standard error, apart from the benchmark's results."""
    call_command(*map(str, arguments), stdout=sys.stderr)
