"""Responses for a full disk and for requests that Django rejects: JSON under `/api/`, and a page elsewhere."""

import sys
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

from corpora import disk
from corpora.localization import format_number

API_PREFIX = "/api/"


def render_disk_full(request: HttpRequest) -> HttpResponse:
    return _render_error(request, disk.get_disk_full_message(), HTTPStatus.INSUFFICIENT_STORAGE)


def handle_server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. It also receives what middleware raises, such as a failure to spool an upload."""
    if disk.is_disk_full_error(sys.exception()):
        return render_disk_full(request)
    return defaults.server_error(request)


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's `handler400`."""
    if disk.is_disk_full_error(exception):
        # The session middleware reports any failure to save a session as a bad request.
        return render_disk_full(request)
    if message := _describe_exceeded_limit(exception):
        return _render_error(request, message, HTTPStatus.CONTENT_TOO_LARGE)
    if isinstance(exception, DisallowedHost):
        message = _("If you run this site under another name or behind a proxy, set ORPAIL_URL to its address.")
    else:
        message = _("The request's address or body is malformed.")
    return _render_error(request, message, HTTPStatus.BAD_REQUEST, "400.html")


def _describe_exceeded_limit(exception: Exception) -> str:
    match exception:
        case RequestDataTooBig():
            message = _("The request's body is larger than %(limit)s bytes. Send the data in several parts.")
            return message % {"limit": format_number(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)}
        case TooManyFilesSent():
            message = _("The request has more than %(limit)s files. Send them as one zip.")
            return message % {"limit": format_number(settings.DATA_UPLOAD_MAX_NUMBER_FILES)}
        case TooManyFieldsSent():
            message = _("The request has more than %(limit)s fields. Send the data in several parts.")
            return message % {"limit": format_number(settings.DATA_UPLOAD_MAX_NUMBER_FIELDS)}
    return ""


def _render_error(
    request: HttpRequest, message: str, status: HTTPStatus, template_name: str = "request_failed.html"
) -> HttpResponse:
    if request.path.startswith(API_PREFIX):
        return JsonResponse({"detail": message}, status=status)
    # Rendered without `request`, so that the page needs neither the session nor the database.
    return HttpResponse(render_to_string(template_name, {"message": message}), status=status)
