"""The root URL configuration. Each view module declares its own patterns, beside its views."""

from django.urls import include, path

from annotate import error_responses

handler400 = error_responses.handle_bad_request
handler500 = error_responses.handle_server_error

urlpatterns = [
    path("", include("annotate.api.urls")),
    path("", include("annotate.api.review")),
    path("", include("annotate.api.review_lookups")),
    path("", include("annotate.views.account")),
    path("", include("annotate.views.agreement")),
    path("", include("annotate.views.assignments")),
    path("", include("annotate.views.backups")),
    path("", include("annotate.views.batch_splits")),
    path("", include("annotate.views.catalogue")),
    path("", include("annotate.views.concordance")),
    path("", include("annotate.views.consistency")),
    path("", include("annotate.views.corpus_settings")),
    path("", include("annotate.views.deletion")),
    path("", include("annotate.views.demo")),
    path("", include("annotate.views.documents")),
    path("", include("annotate.views.exports")),
    path("", include("annotate.views.health")),
    path("", include("annotate.views.jobs")),
    path("", include("annotate.views.lexicon")),
    path("", include("annotate.views.model_versions")),
    path("", include("annotate.views.overview")),
    path("", include("annotate.views.projection")),
    path("", include("annotate.views.review")),
    path("", include("annotate.views.signin")),
    path("", include("annotate.views.tagger_report")),
    path("", include("annotate.views.team")),
    path("", include("annotate.views.tokenizer_rules")),
    path("", include("annotate.views.training")),
    path("", include("annotate.views.translators")),
    path("", include("annotate.views.uploads")),
    path("", include("annotate.views.users")),
    path("", include("annotate.views.word_lists")),
    path("", include("annotate.views.wordnets")),
]
