"""The viewsets that import, project and export corpora."""

from http import HTTPStatus

import msgspec
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.permissions import IsCorpusManager
from annotate.api.serializers.import_export import ExportQuerySerializer, ImportSerializer, ProjectionSerializer
from annotate.api.serializers.jobs import JobSerializer
from annotate.api.viewsets import CorpusResourceViewSet, ResourceViewSet
from annotate.export_response import build_export_response
from annotate.tasks.imports import start_import
from annotate.tasks.projection import start_projection
from corpora.exports.exporter import ExportSelection
from corpora.imports.options import ImportOptions


class ImportViewSet(ResourceViewSet):
    """`/api/import/`. `start_import` checks the permissions, which depend on the target corpus."""

    serializer_class = ImportSerializer

    @extend_schema(
        operation_id="import_files", request={"multipart/form-data": ImportSerializer}, responses={202: JobSerializer}
    )
    def create(self, request: Request) -> Response:
        """For admins and managers: import files or zips into a corpus, which is created if it does not exist."""
        fields = self.validate_body()
        files = fields.pop("files")
        job = start_import(user=self.user, options=msgspec.convert(fields, ImportOptions), files=files)
        return Response(JobSerializer(job).data, HTTPStatus.ACCEPTED)


class ProjectionViewSet(CorpusResourceViewSet):
    """`/api/corpora/<pk>/project/`"""

    permission_classes = [IsCorpusManager]
    serializer_class = ProjectionSerializer

    @extend_schema(
        operation_id="project_corpus",
        request={"multipart/form-data": ProjectionSerializer},
        responses={202: JobSerializer},
    )
    def create(self, request: Request, pk: int) -> Response:
        """For managers: translate this corpus into a new one, and project its senses and tags onto the translation."""
        fields = self.validate_body()
        job = start_projection(
            user=self.user,
            source=self.corpus,
            name=fields["name"],
            language=fields["language"],
            translator=fields["translator"],
            translations=fields["translations"][-1] if fields["translations"] else None,
            documents=fields["documents"],
            aligner=fields["aligner"],
            layers=fields["layers"],
        )
        return Response(JobSerializer(job).data, HTTPStatus.ACCEPTED)


class ExportViewSet(CorpusResourceViewSet):
    """`/api/corpora/<pk>/export/`"""

    query_serializer_class = ExportQuerySerializer

    @extend_schema(
        operation_id="export_corpus", parameters=[ExportQuerySerializer], responses={(200, "*/*"): OpenApiTypes.BINARY}
    )
    def retrieve(self, request: Request, pk: int) -> StreamingHttpResponse:
        """Download the corpus: by default its gold, as CoNLL-U. `X-Orpail-Left-Out` counts the other sentences."""
        fields = dict(self.query)
        format_name = fields.pop("format")
        return build_export_response(self.corpus, self.viewer, format_name, msgspec.convert(fields, ExportSelection))
