"""The pagination of the API's lists. Views validate the parameters, together with their filters."""

from itertools import islice
from typing import Any

from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from corpora.search.concordance import Hit

NEXT_URL_SCHEMA = {"type": ["string", "null"]}


class PagePagination(BasePagination):
    """Pagination by `page` and `page_size`. Unlike in DRF's own class, a page past the end is empty and not a 404."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        page_number = view.query["page"]
        page_size = view.query["page_size"]
        end_index = page_number * page_size
        self.count = queryset.count()
        self.next_url = None
        if end_index < self.count:
            self.next_url = replace_query_param(request.build_absolute_uri(), "page", page_number + 1)
        return list(queryset[end_index - page_size : end_index])

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"count": self.count, "next": self.next_url, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"count": {"type": "integer"}, "next": NEXT_URL_SCHEMA, "results": schema}
        return {"type": "object", "properties": properties, "required": list(properties)}


class HitPagination(BasePagination):
    """Cursor pagination of concordance hits, which are found lazily and not counted.

    The cursor, `after`, is "SENTENCE_ID.TOKEN_INDEX" of the previous page's last hit.
    """

    @staticmethod
    def parse_cursor(cursor: str) -> tuple[int, int]:
        sentence_id, token_index = cursor.split(".")
        return int(sentence_id), int(token_index)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        page_size = view.query["page_size"]
        # One extra hit shows whether there is a next page.
        hits: list[Hit] = list(islice(queryset, page_size + 1))
        self.next_url = None
        if len(hits) > page_size:
            hits.pop()
            cursor = f"{hits[-1].row.pk}.{hits[-1].token_index}"
            self.next_url = replace_query_param(request.build_absolute_uri(), "after", cursor)
        return hits

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next_url, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"next": NEXT_URL_SCHEMA, "results": schema}
        return {"type": "object", "properties": properties, "required": list(properties)}
