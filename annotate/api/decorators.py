"""Function endpoints with msgspec input and output, for the review screen's calls and the calls on models.

Resources are served by viewsets instead: see `annotate.api.viewsets`.
"""

from collections.abc import Callable
from functools import cache, wraps
from http import HTTPStatus
from typing import get_type_hints

import msgspec
from django.http import HttpResponse, HttpResponseBase, QueryDict
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from annotate.api.form_data import convert_form_data
from annotate.api.parsers import RawJSONParser
from annotate.api.schema import EndpointSchema, get_struct_schema
from annotate.request_parsing import decode_json, parse_fields

type View = Callable[..., HttpResponseBase]


def endpoint(method: str, *, operation_id: str, status: int = HTTPStatus.OK) -> Callable[[Callable[..., object]], View]:
    """Make a DRF view of a function. Its type hints define the validation of its input, and its OpenAPI schema.

    A `query` parameter receives the query string, and a `body` parameter the JSON or form body, each as its annotated
    struct. The function returns a serializer, or a value that msgspec can encode. `operation_id` is public.
    """

    def decorate_function(function: Callable[..., object]) -> View:
        type_hints = get_type_hints(function)

        @parser_classes([RawJSONParser, FormParser, MultiPartParser])
        @wraps(function)
        def handle_request(request: Request, **arguments: object) -> HttpResponseBase:
            if "query" in type_hints:
                arguments["query"] = _parse_input(request.query_params, type_hints["query"])
            if "body" in type_hints:
                arguments["body"] = _parse_input(request.data, type_hints["body"])
            result = function(request, **arguments)
            if isinstance(result, BaseSerializer):
                result = result.data
            return HttpResponse(msgspec.json.encode(result), "application/json", status)

        schema = EndpointSchema(operation_id, type_hints, status)
        handle_request.schema = schema  # type: ignore[attr-defined]
        return api_view([method])(handle_request)

    return decorate_function


def _parse_input(data: object, struct_type: type) -> object:
    """Convert `data` to `struct_type`. DRF gives bytes for JSON, a `QueryDict` for a form, and {} for no body."""
    if isinstance(data, bytes):
        return decode_json(data, struct_type)
    fields = {}
    if isinstance(data, QueryDict):
        list_fields = _get_field_names(struct_type, "array")
        mapping_fields = _get_field_names(struct_type, "object")
        fields = convert_form_data(data, list_fields, mapping_fields)
    return parse_fields(fields, struct_type)


@cache
def _get_field_names(struct_type: type, json_type: str) -> frozenset[str]:
    """Return the names of the fields of `struct_type` whose JSON type is `json_type`, nullable or not."""
    properties = get_struct_schema(struct_type)["properties"]
    return frozenset(
        name for name, schema in properties.items() if schema.get("anyOf", [schema])[0].get("type") == json_type
    )
