"""drf-spectacular classes that generate the OpenAPI schema of the viewsets and of the msgspec endpoints."""

from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent, is_serializer
from drf_spectacular.utils import Direction, OpenApiParameter

type JsonSchema = dict[str, Any]

# A query parameter whose value is a JSON object.
JSON_PARAMETER_SCHEMA = {"type": "string", "contentMediaType": "application/json"}


class Problem(msgspec.Struct):
    """The body of an error response."""

    detail: str


class TokenScheme(OpenApiAuthenticationExtension):
    """Describes `TokenAuthentication`."""

    target_class = "annotate.api.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A personal token, made on your account page."}


class InputSerializerExtension(OpenApiSerializerExtension):
    """States that an `InputSerializer` rejects unknown fields."""

    target_class = "annotate.api.serializers.base.InputSerializer"
    match_subclasses = True

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> JsonSchema:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        return schema | {"additionalProperties": False}


def get_struct_schema(struct_type: type) -> JsonSchema:
    """Return the JSON Schema of `struct_type` itself, where msgspec returns a reference to it."""
    schema = msgspec.json.schema(struct_type)
    return schema["$defs"][schema["$ref"].rpartition("/")[2]]


class ApiSchema(AutoSchema):
    """DRF's `DEFAULT_SCHEMA_CLASS`. Takes the summary from a docstring's first line, and adds the error response."""

    def get_summary(self) -> str:
        return super().get_description().partition("\n")[0]

    def get_description(self) -> str:  # type: ignore[override]
        return super().get_description().partition("\n")[2].strip()

    def get_operation(self, *args: Any, **kwargs: Any) -> JsonSchema | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            # Clients generated from the schema of release 0.1.0 take every body as an optional argument.
            operation.get("requestBody", {}).pop("required", None)
            operation["responses"]["4XX"] = {
                "content": {"application/json": {"schema": self.register_type(Problem)}},
                "description": "The request was rejected. `detail` gives the reason.",
            }
        return operation

    def register_type(self, annotation: object) -> JsonSchema:
        """Add the structs in the type `annotation` to the components, and return a schema that refers to them."""
        (schema,), components = msgspec.json.schema_components([annotation], ref_template="#/components/schemas/{name}")
        for name, component in components.items():
            # The last argument identifies the component: the registry warns if two different ones share a name.
            self.registry.register_on_missing(
                ResolvedComponent(name, ResolvedComponent.SCHEMA, component, str(component))
            )
        return schema


class EndpointSchema(ApiSchema):
    """Describes an `endpoint` function from its `type_hints`."""

    def __init__(self, operation_id: str, type_hints: dict[str, Any], status: int) -> None:
        super().__init__()
        self.operation_id = operation_id
        self.type_hints = type_hints
        self.status = int(status)

    def get_operation_id(self) -> str:
        return self.operation_id

    def get_override_parameters(self) -> list[Any]:
        if "query" not in self.type_hints:
            return []
        query_schema = get_struct_schema(self.type_hints["query"])
        parameters = []
        for name, schema in query_schema["properties"].items():
            parameter_schema = JSON_PARAMETER_SCHEMA if schema.get("type") == "object" else schema
            parameters.append(OpenApiParameter(name, parameter_schema, required=name in query_schema["required"]))
        return parameters

    # drf-spectacular also accepts dicts from these two methods, although its annotations do not say so.
    def get_request_serializer(self) -> JsonSchema | None:  # type: ignore[override]
        if "body" not in self.type_hints:
            return None
        return {"application/json": self.register_type(self.type_hints["body"])}

    def get_response_serializers(self) -> dict[int, object]:  # type: ignore[override]
        return_type = self.type_hints["return"]
        return {self.status: return_type if is_serializer(return_type) else self.register_type(return_type)}
