"""Record the template variables that fail to resolve, which Django otherwise treats as empty without an error.

The setting `string_if_invalid` would not be enough: `{% if %}` and `{% for %}` ignore it.
"""

from collections.abc import Mapping
from pathlib import Path

from django.conf import settings
from django.template.base import Node, Variable, VariableDoesNotExist
from django.template.context import BaseContext


class TemplateLookupRecorder:
    """Collects the lookups of the project's templates, each as a string such as "home.html: corpus.name"."""

    def __init__(self, monkeypatch):
        self.template_directory = Path(settings.TEMPLATES[0]["DIRS"][0])
        self.resolved = set()
        # An object lacks the attribute. That is always a bug, typically one that a rename has left behind.
        self.missing_attributes = set()
        # The context or a dict lacks the key. That is legitimate for an optional value.
        self.missing_keys = set()
        render_node = Node.render_annotated
        resolve_lookup = Variable._resolve_lookup

        def render_with_origin(node, context):
            # Within a block, `context.template` is not the file that has the node. Only the node's origin is.
            parent_origin = getattr(context, "node_origin", None)
            context.node_origin = node.origin
            try:
                return render_node(node, context)
            finally:
                context.node_origin = parent_origin

        def resolve_and_record(variable, context):
            try:
                value = resolve_lookup(variable, context)
            except VariableDoesNotExist as error:
                _name, container = error.params
                if isinstance(container, BaseContext | Mapping):
                    self._add_lookup(self.missing_keys, variable, context)
                elif container is not None and container != "":
                    self._add_lookup(self.missing_attributes, variable, context)
                raise
            self._add_lookup(self.resolved, variable, context)
            return value

        monkeypatch.setattr(Node, "render_annotated", render_with_origin)
        monkeypatch.setattr(Variable, "_resolve_lookup", resolve_and_record)

    def _add_lookup(self, lookups, variable, context):
        origin = context.node_origin
        if origin.name.startswith(str(self.template_directory)):
            lookups.add(f"{origin.template_name}: {variable.var}")

    def list_unresolved_keys(self):
        """Return the lookups whose key was missing every time that they ran."""
        return sorted(self.missing_keys - self.resolved)
