"""The API's URLs, its OpenAPI schema, and the Swagger UI page. `annotate.api.review` has the review screen's URLs."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularAPIView

from annotate.api.corpora import AgreementViewSet, CorpusListViewSet, CorpusViewSet, DocumentViewSet
from annotate.api.import_export import ExportViewSet, ImportViewSet, ProjectionViewSet
from annotate.api.inference import disambiguate_text, tag_text
from annotate.api.jobs import JobViewSet
from annotate.api.sentences import AnswerViewSet, SearchViewSet, SentenceViewSet
from annotate.api.training import train_model


# Swagger UI's stylesheet embeds its icons as data URLs.
@csp_override(settings.SECURE_CSP | {"img-src": [CSP.SELF, "data:"]})
@require_safe
def browse_api(request: HttpRequest) -> HttpResponse:
    return render(request, "api.html")


urlpatterns = [
    path("api/", browse_api, name="api-docs"),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/corpora/", CorpusListViewSet.as_view({"get": "list"}), name="api-corpora"),
    path("api/corpora/<int:pk>/", CorpusViewSet.as_view({"get": "retrieve"}), name="api-corpus"),
    path("api/corpora/<int:pk>/documents/", DocumentViewSet.as_view({"get": "list"}), name="api-documents"),
    path("api/corpora/<int:pk>/sentences/", SentenceViewSet.as_view({"get": "list"}), name="api-sentences"),
    path("api/corpora/<int:pk>/answers/", AnswerViewSet.as_view({"get": "list"}), name="api-answers"),
    path("api/corpora/<int:pk>/search/", SearchViewSet.as_view({"get": "list"}), name="api-search"),
    path("api/corpora/<int:pk>/agreement/", AgreementViewSet.as_view({"get": "retrieve"}), name="api-agreement"),
    path("api/corpora/<int:pk>/export/", ExportViewSet.as_view({"get": "retrieve"}), name="api-export"),
    path("api/corpora/<int:pk>/project/", ProjectionViewSet.as_view({"post": "create"}), name="api-project"),
    path("api/import/", ImportViewSet.as_view({"post": "create"}), name="api-import"),
    path("api/train/", train_model, name="api-train"),
    path("api/tag/", tag_text, name="api-tag"),
    path("api/disambiguate/", disambiguate_text, name="api-disambiguate"),
    path("api/jobs/", JobViewSet.as_view({"get": "list"}), name="api-jobs"),
    path("api/jobs/<int:pk>/", JobViewSet.as_view({"get": "retrieve"}), name="api-job"),
    path("api/jobs/<int:pk>/cancel/", JobViewSet.as_view({"post": "cancel_job"}), name="api-job-cancel"),
    path("api/jobs/<int:pk>/retry/", JobViewSet.as_view({"post": "retry_job"}), name="api-job-retry"),
]
