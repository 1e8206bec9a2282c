"""Display a `UserError` as a form error or as a Django message."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

from corpora.exceptions import UserError


@contextmanager
def display_user_errors(target: BaseForm | HttpRequest) -> Iterator[None]:
    """Catch a `UserError` that the block raises, and continue after the block.

    If `target` is a form, the error becomes one of its non-field errors. If it is a request, the error becomes a
    message on the next page that is rendered.
    """
    try:
        yield
    except UserError as error:
        if isinstance(target, BaseForm):
            target.add_error(None, str(error))
        else:
            messages.error(target, str(error))
