"""Turning exceptions into API responses. The body of every error response is `{"detail": message}`."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from annotate.request_parsing import MalformedRequestError
from corpora import disk
from corpora.exceptions import UserError, VersionConflictError


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """DRF's `EXCEPTION_HANDLER`. Returns None for an unexpected `error`, which then propagates."""
    if disk.is_disk_full_error(error):
        return Response({"detail": disk.get_disk_full_message()}, status=HTTPStatus.INSUFFICIENT_STORAGE)
    if isinstance(error, ValidationError):
        error = MalformedRequestError(" ".join(_format_field_errors(error.detail)))
    if isinstance(error, VersionConflictError):
        return Response({"detail": str(error)}, status=HTTPStatus.CONFLICT)
    if isinstance(error, UserError):
        return Response({"detail": str(error)}, status=HTTPStatus.BAD_REQUEST)
    return exception_handler(error, context)


def _format_field_errors(detail: object, field_path: tuple[str, ...] = ()) -> Iterator[str]:
    """Flatten the nested `detail` of a `ValidationError` into messages such as "`layers.0`: Not a valid choice."."""
    if isinstance(detail, dict):
        for name, field_detail in detail.items():
            suffix = () if name == api_settings.NON_FIELD_ERRORS_KEY else (str(name),)
            yield from _format_field_errors(field_detail, field_path + suffix)
    elif isinstance(detail, list):
        for item in detail:
            yield from _format_field_errors(item, field_path)
    elif field_path:
        yield f"`{'.'.join(field_path)}`: {detail}"
    else:
        yield str(detail)
