"""A faulty connection between the browser and the server."""

import re
from urllib.parse import parse_qs

WRITE_URL = re.compile(r"/(judgements|edits|undo|redo)/$|/corpora/\d+/words/")


class FaultyNetwork:
    """Drops the `dropped_part` of each POST, its "request" or its "response", until `restore_connection` is called."""

    def __init__(self, page, dropped_part):
        self.page = page
        self.dropped_part = dropped_part
        self.idempotency_keys = []
        page.route(WRITE_URL, self._handle_route)

    def restore_connection(self):
        self.dropped_part = None

    def _handle_route(self, route):
        if route.request.method != "POST":
            return route.fallback()
        self.idempotency_keys.append(_get_idempotency_key(route.request))
        if self.dropped_part is None:
            return route.fallback()
        if self.dropped_part == "response":
            assert route.fetch().ok
        return route.abort()

    def assert_retried_with_one_key(self):
        assert len(self.idempotency_keys) >= 2
        assert len(set(self.idempotency_keys)) == 1
        assert self.idempotency_keys[0]


def _get_idempotency_key(request):
    if "json" in request.headers["content-type"]:
        return request.post_data_json["request"]
    [key] = parse_qs(request.post_data)["request"]
    return key
