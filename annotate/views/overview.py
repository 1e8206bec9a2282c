"""The home page, which lists the user's corpora, and the overview of one corpus's progress."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from annotate.permissions import can_import_files, get_corpus, get_request_user, require_admin
from annotate.tasks.training import get_training_url
from corpora.core import languages
from corpora.core.layers import get_layer
from corpora.models import Corpus, Role
from corpora.reports import progress
from corpora.review import queues
from corpora.sample import load_sample
from corpora.services.deletion import get_restorable_corpora

PAGE_SIZE = 50


class CorpusCard(NamedTuple):
    """One corpus on the home page. `is_blind` means that the user sees only their own judgements in it."""

    corpus: Corpus
    language_name: str
    counts: progress.ProgressCounts
    is_blind: bool


@require_GET
def list_corpora(request: HttpRequest) -> HttpResponse:
    user = get_request_user(request)
    cards = []
    for corpus in Corpus.objects.visible_to(user).order_by("sample", "name"):
        if viewer := corpus.get_viewer(user):
            counts = progress.sum_progress_counts(progress.count_by_document(corpus, viewer).values())
            language_name = languages.get_language_name(corpus.language)
            cards.append(CorpusCard(corpus, language_name, counts, queues.is_blind(corpus, viewer)))
    context = {
        "cards": cards,
        "has_sample": any(card.corpus.sample for card in cards),
        "has_deleted_corpora": get_restorable_corpora(user).exists(),
        "can_import": can_import_files(user),
    }
    return render(request, "home.html", context)


@require_POST
def add_sample(request: HttpRequest) -> HttpResponse:
    """Import the built-in sample corpora."""
    require_admin(request)
    load_sample(get_request_user(request))
    return redirect("home")


@require_GET
def show_overview(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk)
    counts_by_document = progress.count_by_document(corpus, viewer)
    counts_by_layer = progress.count_by_layer(corpus, viewer) if len(corpus.layers) > 1 else {}
    documents = corpus.documents.filter(is_published=True).order_by("pk").values_list("pk", "name")
    page = Paginator(documents, PAGE_SIZE).get_page(request.GET.get("page"))
    document_rows = [
        (document_id, name, counts_by_document[document_id])
        for document_id, name in page
        if document_id in counts_by_document
    ]
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "can_manage": Role.MANAGER.is_held_by(viewer),
        "language_name": languages.get_language_name(corpus.language),
        "layer_labels": [get_layer(layer).get_label() for layer in corpus.layers],
        "is_blind": queues.is_blind(corpus, viewer),
        "counts": progress.sum_progress_counts(counts_by_document.values()),
        "layer_rows": [(get_layer(layer), counts) for layer, counts in counts_by_layer.items()],
        # The template sets these for each row of the tables of documents and of layers.
        "document_id": None,
        "layer": None,
        "page": page,
        "document_rows": document_rows,
        "training_url": get_training_url(corpus.language, corpus.sample),
        "annotators": progress.list_annotator_statistics(corpus, viewer),
    }
    return render(request, "overview.html", context)


urlpatterns = [
    path("", list_corpora, name="home"),
    path("sample/", add_sample, name="add-sample"),
    path("corpora/<int:pk>/", show_overview, name="corpus"),
]
