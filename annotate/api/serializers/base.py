"""The base class and the fields of the serializers that validate input."""

from collections.abc import Callable
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotate.api.form_data import convert_form_data
from corpora.core.layers import LAYERS, LayerSpec

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 500
# Keeps a page's offset within a database integer.
MAX_PAGE_NUMBER = 10**9
MAX_DATABASE_ID = 2**62


class InputSerializer(serializers.Serializer):
    """Validates a query string, a form or a JSON body, and rejects the fields that it does not declare."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, QueryDict):
            list_fields = self._get_field_names(serializers.ListField)
            mapping_fields = self._get_field_names(serializers.DictField)
            data = convert_form_data(data, list_fields, mapping_fields)
        if isinstance(data, dict) and (unknown_names := sorted(data.keys() - self.fields.keys())):
            message = _("Unknown field. The valid fields are: %(names)s.") % {"names": ", ".join(self.fields)}
            raise serializers.ValidationError({unknown_names[0]: message})
        return super().to_internal_value(data)

    def _get_field_names(self, field_class: type) -> set[str]:
        return {name for name, field in self.fields.items() if isinstance(field, field_class)}


class TextField(serializers.CharField):
    """A string that may be empty, and that keeps its surrounding whitespace."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)

    def to_internal_value(self, data: object) -> str:
        # `CharField` would convert a JSON number to a string.
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class LayerField(serializers.ChoiceField):
    """The name of a layer that has no parent layer and, if `condition` is given, whose spec satisfies it."""

    def __init__(self, condition: Callable[[LayerSpec], bool] = lambda spec: True, **options: Any) -> None:
        # DRF constructs the fields again for each serializer instance, so this reads the current registry.
        names = [spec.name for spec in LAYERS.values() if not spec.parent_layer and condition(spec)]
        super().__init__(names, **options)


@extend_schema_field(OpenApiTypes.BINARY)
class UploadField(serializers.FileField):
    """An uploaded file. An empty one is accepted here, and reported by the task that reads it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)


class PageSizeQuerySerializer(InputSerializer):
    """The query parameter that every list has."""

    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=DEFAULT_PAGE_SIZE)


class PageQuerySerializer(PageSizeQuerySerializer):
    """The query parameters of `PagePagination`."""

    page = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_NUMBER, default=1)
