"""Parsers of JSON request bodies. They extend `JSONParser`, to which DRF applies Django's limit on the body's size."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers

from annotate.request_parsing import decode_json


class StrictJSONParser(parsers.JSONParser):
    """Also rejects the strings that a database cannot store. See `decode_json`."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return decode_json(stream.read(), object)


class RawJSONParser(parsers.JSONParser):
    """Leaves the body as bytes, so that `endpoint` decodes it only once, directly into its declared type."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return stream.read()
