"""Running models for a web request in a thread, so that a model that is still loading cannot stall the request."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import close_old_connections, connection

from corpora.exceptions import UserError

logger = logging.getLogger(__name__)

# As many as the requests that usually run at once. The threads start on first use.
THREAD_COUNT = 4

_executor = ThreadPoolExecutor(THREAD_COUNT, thread_name_prefix="orpail-models")


def call_with_timeout[Result](function: Callable[[], Result], timeout_seconds: float) -> Result | None:
    """Return the result of `function`, or None if it fails or takes longer than `timeout_seconds`.

    After a timeout, `function` still runs to its end. In a transaction, whose writes another thread could not read, and
    with `JOBS_EAGER`, it runs in this thread with no timeout.
    """
    if settings.JOBS_EAGER or connection.in_atomic_block:
        return _call_logging_errors(function)
    future = _executor.submit(_call_in_thread, function)
    try:
        return future.result(timeout_seconds)
    except TimeoutError:
        return None


def _call_in_thread[Result](function: Callable[[], Result]) -> Result | None:
    # Django does this around each request, but not for other threads.
    close_old_connections()
    try:
        return _call_logging_errors(function)
    finally:
        close_old_connections()


def _call_logging_errors[Result](function: Callable[[], Result]) -> Result | None:
    try:
        return function()
    except UserError as error:
        logger.warning("No suggestions were computed: %s", error)
    except Exception:
        logger.exception("No suggestions were computed")
    return None
