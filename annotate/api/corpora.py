"""The viewsets that list corpora, and describe a corpus, its documents and its agreement."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.permissions import IsCorpusCurator
from annotate.api.serializers.base import PageQuerySerializer
from annotate.api.serializers.corpora import (
    AgreementQuerySerializer,
    AgreementSerializer,
    CorpusDetailSerializer,
    CorpusSerializer,
    DocumentSerializer,
)
from annotate.api.viewsets import CorpusResourceViewSet, ResourceViewSet
from corpora.models import Corpus
from corpora.reports import agreement, progress


class CorpusListViewSet(ResourceViewSet):
    """`/api/corpora/`"""

    serializer_class = CorpusSerializer

    @extend_schema(operation_id="list_corpora", parameters=[PageQuerySerializer])
    def list(self, request: Request) -> Response:
        """List the corpora of which you are a member."""
        return self.render_page(Corpus.objects.visible_to(self.user).order_by("pk"))


class CorpusViewSet(CorpusResourceViewSet):
    """`/api/corpora/<pk>/`"""

    serializer_class = CorpusDetailSerializer

    @extend_schema(operation_id="show_corpus")
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get a corpus, your role in it, and its review progress."""
        context = {"viewer": self.viewer, "counts_by_document": progress.count_by_document(self.corpus, self.viewer)}
        return Response(self.get_serializer(self.corpus, context=context).data)


class DocumentViewSet(CorpusResourceViewSet):
    """`/api/corpora/<pk>/documents/`"""

    serializer_class = DocumentSerializer

    @extend_schema(operation_id="list_documents", parameters=[PageQuerySerializer])
    def list(self, request: Request, pk: int) -> Response:
        """List the documents of a corpus, in reading order."""
        documents = self.corpus.documents.filter(is_published=True).order_by("pk")
        return self.render_page(documents, counts_by_document=progress.count_by_document(self.corpus, self.viewer))


class AgreementViewSet(CorpusResourceViewSet):
    """`/api/corpora/<pk>/agreement/`"""

    permission_classes = [IsCorpusCurator]
    serializer_class = AgreementSerializer
    query_serializer_class = AgreementQuerySerializer

    @extend_schema(operation_id="show_agreement", parameters=[AgreementQuerySerializer])
    def retrieve(self, request: Request, pk: int) -> Response:
        """For curators: get Krippendorff's alpha, overall and by label, and Cohen's kappa for each pair of users."""
        report = agreement.measure_agreement(self.corpus, self.viewer, self.query["layer"])
        return Response(self.get_serializer(report).data)
