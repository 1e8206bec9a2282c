"""The base classes of the resource endpoints."""

from functools import cached_property
from typing import Any

from django.contrib.auth.models import User
from rest_framework.pagination import BasePagination
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from annotate.api.pagination import PagePagination
from annotate.api.permissions import IsCorpusMember
from annotate.api.serializers.base import InputSerializer, PageQuerySerializer
from annotate.permissions import get_corpus, get_request_user
from corpora.core.visibility import Viewer
from corpora.models import Corpus


class ResourceViewSet(GenericViewSet):
    """A viewset whose query string is validated by `query_serializer_class`."""

    http_method_names = ["get", "post", "options"]
    pagination_class: type[BasePagination] = PagePagination
    query_serializer_class: type[InputSerializer] = PageQuerySerializer

    @property
    def user(self) -> User:
        return get_request_user(self.request)

    @cached_property
    def query(self) -> dict[str, Any]:
        """The validated query parameters, with their defaults. An unknown or invalid one gives a 400 response."""
        serializer = self.query_serializer_class(data=self.request.query_params)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def validate_body(self) -> dict[str, Any]:
        """Return the fields of the request's body, as validated by `serializer_class`."""
        serializer = self.get_serializer(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def render_page(self, items: Any, **context: object) -> Response:
        """Respond with the requested page of `items`, serialized by `serializer_class` with `context`."""
        serializer = self.get_serializer(self.paginate_queryset(items), many=True, context=context)
        return self.get_paginated_response(serializer.data)


class CorpusResourceViewSet(ResourceViewSet):
    """A viewset under `/api/corpora/<pk>/`. `corpus` and `viewer` raise `Http404` unless the user is a member."""

    permission_classes = [IsCorpusMember]

    @cached_property
    def _corpus_and_viewer(self) -> tuple[Corpus, Viewer]:
        return get_corpus(self.request, self.kwargs["pk"])

    @property
    def corpus(self) -> Corpus:
        return self._corpus_and_viewer[0]

    @property
    def viewer(self) -> Viewer:
        return self._corpus_and_viewer[1]
