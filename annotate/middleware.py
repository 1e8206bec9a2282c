"""Middleware that requires a signed-in user, rejects NUL characters and renders the pages of expected errors."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from annotate.error_responses import render_disk_full
from corpora import disk
from corpora.exceptions import UserError, VersionConflictError

RequestHandler = Callable[[HttpRequest], HttpResponse]


class HtmxRequest(HttpRequest):
    """For type annotations: a request to which django-htmx's middleware has added `htmx`."""

    htmx: HtmxDetails


def reject_null_characters(get_response: RequestHandler) -> RequestHandler:
    """Respond with HTTP 400 to a URL that contains NUL, which PostgreSQL rejects even as a query parameter."""

    def handle_request(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path():
            raise BadRequest
        return get_response(request)

    return handle_request


class UserErrorMiddleware(MiddlewareMixin):
    """Render an error page that states the cause, for a full disk or for a `UserError` that the view did not catch."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if disk.is_disk_full_error(error):
            return render_disk_full(request)
        if isinstance(error, UserError):
            status = HTTPStatus.CONFLICT if isinstance(error, VersionConflictError) else HTTPStatus.BAD_REQUEST
            return render(request, "user_error.html", {"error": error}, status=status)
        return None


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Redirect anonymous requests to the sign-in page. The API's views are exempt, and respond with HTTP 401."""

    def handle_no_permission(self, request: Any, view_func: Any) -> Any:
        if request.htmx:
            # htmx would follow a redirect, and swap the sign-in page into the current one.
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)
