"""The viewsets that list the sentences of a corpus, their annotations, and concordance hits."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.pagination import HitPagination
from annotate.api.serializers.base import PageQuerySerializer
from annotate.api.serializers.sentences import (
    HitSerializer,
    SearchQuerySerializer,
    SentenceAnswersSerializer,
    SentenceQuerySerializer,
    SentenceSerializer,
    VisibleSentence,
)
from annotate.api.viewsets import CorpusResourceViewSet
from annotate.request_parsing import parse_fields
from corpora.models import Judgement, SentenceRow
from corpora.review import queues
from corpora.search import concordance


class SentencePageViewSet(CorpusResourceViewSet):
    """The base of the viewsets that paginate sentences in reading order, and serialize each as a `VisibleSentence`."""

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        sentence_ids = super().paginate_queryset(queryset.in_reading_order().values_list("pk", flat=True))
        rows = SentenceRow.objects.filter(pk__in=sentence_ids or [])
        return [VisibleSentence(row, view) for row, view in rows.iter_views(self.viewer)]


class SentenceViewSet(SentencePageViewSet):
    """`/api/corpora/<pk>/sentences/`"""

    serializer_class = SentenceSerializer
    query_serializer_class = SentenceQuerySerializer

    @extend_schema(operation_id="list_sentences", parameters=[SentenceQuerySerializer])
    def list(self, request: Request, pk: int) -> Response:
        """List the sentences of a review queue, in reading order."""
        queue = queues.Queue(self.query["queue"], self.query["document"])
        return self.render_page(queues.get_queue_sentences(self.corpus, self.viewer, queue))


class AnswerViewSet(SentencePageViewSet):
    """`/api/corpora/<pk>/answers/`"""

    serializer_class = SentenceAnswersSerializer

    @extend_schema(operation_id="list_judgements", parameters=[PageQuerySerializer])
    def list(self, request: Request, pk: int) -> Response:
        """List the annotations, flags and comments that you may see, by sentence."""
        judgements = Judgement.objects.filter(sentence__corpus=self.corpus)
        if queues.is_blind(self.corpus, self.viewer):
            judgements = judgements.filter(author=self.user)
        rows = self.corpus.sentences.published().filter(pk__in=judgements.values("sentence"))
        return self.render_page(rows, usernames=dict(User.objects.values_list("pk", "username")))


class SearchViewSet(CorpusResourceViewSet):
    """`/api/corpora/<pk>/search/`"""

    serializer_class = HitSerializer
    query_serializer_class = SearchQuerySerializer
    pagination_class = HitPagination

    @extend_schema(operation_id="search_words", parameters=[SearchQuerySerializer])
    def list(self, request: Request, pk: int) -> Response:
        """Search the concordance for the words that match every given field. Follow `next` for more."""
        query = parse_fields(self.query, concordance.ConcordanceQuery)
        cursor = HitPagination.parse_cursor(self.query["after"])
        return self.render_page(concordance.find_hits(self.corpus, self.viewer, query, after=cursor))
