"""Redirecting a GET of a form's action URL to the page that has the form.

A page that was the response to a POST has such a URL. The language switch, a confirmation's Cancel link and the
sign-in page's `next` parameter all lead back to it with a GET.
"""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import PurePosixPath

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import is_valid_path
from django.utils.encoding import escape_uri_path

API_PREFIX = "/api/"


class ParentPageMiddleware:
    """Replace the HTTP 405 response to a GET with a redirect to the nearest parent URL. The API is exempt."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        is_page_request = request.method == "GET" and not request.path.startswith(API_PREFIX)
        if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED or not is_page_request:
            return response
        parent_path = escape_uri_path(_find_parent_path(request.path))
        query = request.GET.urlencode()
        return HttpResponseRedirect(f"{parent_path}?{query}" if query else parent_path)


def _find_parent_path(path: str) -> str:
    """Return the nearest ancestor of `path` that has a view."""
    ancestors = (f"{parent}/" for parent in PurePosixPath(path).parents)
    return next(filter(is_valid_path, ancestors), "/")
