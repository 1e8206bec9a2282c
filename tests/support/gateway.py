"""A gateway in front of the live server, which drops a POST request or its response."""

from http import HTTPStatus

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpResponse
from playwright.sync_api import Error

ERROR_PAGE_TITLE = "502 Bad Gateway"


class Gateway:
    """Intercepts every POST that the live server receives. What it drops is replaced by an HTTP 502 response."""

    def __init__(self, monkeypatch):
        # "request" or "response": what is dropped of the next POST.
        self.drop_next = None
        # If true, the 502 response has an HTML page, as a reverse proxy's does. If false, it is empty, and Chromium
        # displays its own error page, as it does for a lost connection. That is slower: it starts a renderer process
        # for the error page, and another for the next page of the site.
        self.has_error_page = False
        # The path and the application's response, for each POST that reached it.
        self.exchanges = []
        get_response = WSGIHandler.get_response

        def forward_request(handler, request):
            if request.method != "POST":
                return get_response(handler, request)
            dropped_part = self.drop_next
            self.drop_next = None
            if dropped_part == "request":
                return self._build_error_response()
            response = get_response(handler, request)
            self.exchanges.append((request.path, response))
            return self._build_error_response() if dropped_part == "response" else response

        monkeypatch.setattr(WSGIHandler, "get_response", forward_request)

    def _build_error_response(self):
        if not self.has_error_page:
            return HttpResponse(status=HTTPStatus.BAD_GATEWAY)
        # With an opener policy that differs from the site's, Chromium would start a renderer process here too.
        headers = {"Cross-Origin-Opener-Policy": "same-origin"}
        content = f"<!DOCTYPE html><title>{ERROR_PAGE_TITLE}</title>"
        return HttpResponse(content, status=HTTPStatus.BAD_GATEWAY, headers=headers)

    def wait_for_error_page(self, page, action):
        """Call `action`, and wait until `page` displays the error page of the resulting 502 response."""
        with page.expect_event("load"):
            try:
                action()
            except Error as error:
                if "ERR_HTTP_RESPONSE_CODE_FAILURE" not in str(error):
                    raise
        if self.has_error_page:
            assert page.title() == ERROR_PAGE_TITLE
        else:
            assert page.url.startswith("chrome-error:")
