"""A model field that stores typed data as JSON text."""

from typing import Any

import msgspec
from django.db import models


class StructField(models.Field):
    """A text column that msgspec decodes as `value_type`, several times faster than `JSONField` decodes plain dicts.

    Migrations do not record `value_type`, and decoding ignores unknown keys. So a renamed field of a stored `Struct`
    must keep its key, with `msgspec.field(name=...)`.
    """

    def __init__(self, value_type: Any = Any, **options: Any) -> None:
        self.decoder = msgspec.json.Decoder(value_type)
        super().__init__(**options)

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *context: object) -> Any:
        return None if value is None else self.decoder.decode(value)

    def to_python(self, value: Any) -> Any:
        return self.decoder.decode(value) if isinstance(value, str) else value

    def get_prep_value(self, value: object) -> str:
        return msgspec.json.encode(value).decode()

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))
