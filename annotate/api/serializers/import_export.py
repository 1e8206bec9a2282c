"""The options of an import, a projection and an export."""

from typing import get_args

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotate.api.schema import JSON_PARAMETER_SCHEMA
from annotate.api.serializers.base import InputSerializer, LayerField, TextField, UploadField
from corpora.core.layers import TagColumn
from corpora.exports.exporter import ExportStatus
from corpora.imports.options import ExistingDocumentAction, ImportStatus
from models.alignment.names import ALIGNER_NAMES

SPLITS = ("train", "dev", "test")
MAX_DOCUMENT_COUNT = 10**9


# drf-spectacular would omit a default of None.
@extend_schema_field({"type": "array", "items": {"type": "string"}, "default": None})
class ColumnRolesField(serializers.ListField):
    """The role of each column of a table. Null, the default, infers the roles."""

    child = TextField()


@extend_schema_field(JSON_PARAMETER_SCHEMA)
class MappingParameterField(serializers.DictField):
    """A query parameter whose value is a JSON object of strings."""

    child = TextField()


class ImportSerializer(InputSerializer):
    """The files to import, and the options. An option that is left empty is inferred from the files."""

    files = serializers.ListField(child=UploadField(), default=list)
    corpus = TextField(default="")
    language = TextField(default="")
    status = serializers.ChoiceField(get_args(ImportStatus), default="suggested")
    format = TextField(default="")
    encoding = TextField(default="")
    split = serializers.ChoiceField(SPLITS, allow_blank=True, default="")
    columns = ColumnRolesField(allow_null=True, default=None)
    column = serializers.ChoiceField(get_args(TagColumn), allow_blank=True, default="")
    tag_map = serializers.DictField(child=TextField(), default=dict)
    pattern = TextField(default="")
    existing = serializers.ChoiceField(get_args(ExistingDocumentAction), allow_blank=True, default="")
    keep_contractions = serializers.BooleanField(default=False)
    licence = TextField(default="")
    credit = TextField(default="")


class ProjectionSerializer(InputSerializer):
    """Name a `translator`, or send a file of `translations`. `documents`, unless 0, limits the number projected."""

    name = TextField()
    language = TextField()
    translator = TextField(default="")
    translations = serializers.ListField(child=UploadField(), default=list)
    documents = serializers.IntegerField(min_value=0, max_value=MAX_DOCUMENT_COUNT, default=0)
    aligner = serializers.ChoiceField(ALIGNER_NAMES, allow_blank=True, default="")
    layers = serializers.ListField(child=LayerField(), default=list)


class ExportQuerySerializer(InputSerializer):
    """The file format, and the fields of an `ExportSelection`."""

    format = TextField(default="conllu")
    status = serializers.ChoiceField(get_args(ExportStatus), default="gold")
    documents = serializers.ListField(child=TextField(), default=list)
    metadata = MappingParameterField(default=dict)
    split = serializers.ChoiceField(SPLITS, allow_blank=True, default="")
    layers = serializers.ListField(child=LayerField(), default=list)
    babelnet = serializers.BooleanField(default=False)
