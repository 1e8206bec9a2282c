"""`orpail worker`: a worker with no web server."""

import signal
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from django.conf import settings

from annotate.jobs.worker import Worker
from annotate.management import base
from corpora.exceptions import UserError


def create_worker() -> Worker:
    """Return a worker for this process, and make SIGTERM raise `KeyboardInterrupt` as Ctrl+C does."""
    if settings.REDIS_URL and not find_spec("rq"):
        raise UserError("ORPAIL_REDIS_URL is set, but RQ is missing. Install Orpail with its `redis` extra.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return Worker()


class Command(base.Command):
    help = "Run an additional worker for import, projection and training jobs."

    def handle(self, **options: Any) -> None:
        worker = create_worker()
        self.write_notice("The worker is waiting for jobs. Stop it with Ctrl+C.")
        with suppress(KeyboardInterrupt):
            worker.run_loop()
