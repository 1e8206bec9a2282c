"""The pages that list a corpus's documents, edit, remove or restore one, and regroup sentences by their ids."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotate.confirmation import is_confirmed, render_confirmation
from annotate.error_display import display_user_errors
from annotate.forms.documents import DocumentForm, PatternForm
from annotate.permissions import get_corpus
from corpora.models import Corpus, Role
from corpora.services.document_grouping import GroupingPlan, SentenceIdPattern, apply_grouping, plan_groups
from corpora.services.documents import parse_metadata, remove_document, restore_document, update_document

PAGE_SIZE = 100
# How many sentence ids the regrouping page shows, as examples for writing a pattern.
EXAMPLE_ID_COUNT = 5


@require_safe
def list_documents(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk)
    documents = corpus.documents.filter(is_published=True).order_by("pk")
    page = Paginator(documents, PAGE_SIZE).get_page(request.GET.get("page"))
    sentences = corpus.sentences.filter(document__in=list(page), is_superseded=False)
    count_rows = sentences.values("document").annotate(sentence_count=Count("*"), total_token_count=Sum("token_count"))
    counts_by_document = {row["document"]: row for row in count_rows}
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "page": page,
        "rows": [(document, counts_by_document.get(document.pk)) for document in page],
        "removed_documents": corpus.documents.exclude(removed_at=None).order_by("-removed_at")[:PAGE_SIZE],
        "can_edit": Role.MANAGER.is_held_by(viewer),
    }
    return render(request, "data/documents.html", context)


def edit_document(request: HttpRequest, pk: int, document_id: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    document = get_object_or_404(corpus.documents, pk=document_id, is_published=True)
    metadata_text = "\n".join(f"{key} = {value}" for key, value in document.metadata.items())
    form = DocumentForm(request.POST or None, initial={"name": document.name, "metadata": metadata_text})
    if form.is_valid():
        with display_user_errors(form):
            update_document(document, form.cleaned_data["name"], parse_metadata(form.cleaned_data["metadata"]))
            messages.success(request, _("The document has been saved."))
            return redirect("documents", pk)
    context = {"corpus": corpus, "viewer": viewer, "document": document, "form": form}
    return render(request, "data/document.html", context)


@require_POST
def handle_removal(request: HttpRequest, pk: int, document_id: int) -> HttpResponse:
    corpus, _viewer = get_corpus(request, pk, Role.MANAGER)
    document = get_object_or_404(corpus.documents, pk=document_id)
    remove_document(document)
    messages.success(request, _("“%(name)s” has been removed. It can be restored below.") % {"name": document.name})
    return redirect("documents", pk)


@require_POST
def handle_restoration(request: HttpRequest, pk: int, document_id: int) -> HttpResponse:
    corpus, _viewer = get_corpus(request, pk, Role.MANAGER)
    document = get_object_or_404(corpus.documents, pk=document_id)
    if document.removed_at:
        with display_user_errors(request):
            restore_document(document)
            messages.success(request, _("“%(name)s” has been restored.") % {"name": document.name})
    return redirect("documents", pk)


def regroup_documents(request: HttpRequest, pk: int) -> HttpResponse:
    """Preview the documents that a pattern extracts from `sent_id`. The "apply" button creates them."""
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    form = PatternForm(request.POST or None)
    sentences = corpus.sentences.published().in_reading_order().values_list("content", flat=True)
    context: dict[str, Any] = {
        "corpus": corpus,
        "viewer": viewer,
        "form": form,
        "example_ids": [sentence.get_comment("sent_id") for sentence in sentences[:EXAMPLE_ID_COUNT]],
        "plan": None,
    }
    if form.is_valid():
        with display_user_errors(form):
            pattern = SentenceIdPattern(form.cleaned_data["pattern"])
            plan = plan_groups(corpus.sentences.filter(document__is_published=True), pattern)
            if "apply" in request.POST:
                return _apply_plan(request, corpus, plan)
            context["plan"] = plan
            context["groups"] = sorted(plan.groups.items())[:PAGE_SIZE]
    return render(request, "data/regroup.html", context)


def _apply_plan(request: HttpRequest, corpus: Corpus, plan: GroupingPlan) -> HttpResponse:
    if not is_confirmed(request):
        consequence = _("The current division into documents cannot be restored. Emptied documents will be deleted.")
        return render_confirmation(
            request,
            question=_("Move the sentences into these documents?"),
            consequences=[plan.format_summary(), consequence],
            action=_("Make these documents"),
        )
    apply_grouping(corpus, plan)
    messages.success(request, plan.format_summary())
    return redirect("documents", corpus.pk)


urlpatterns = [
    path("corpora/<int:pk>/documents/", list_documents, name="documents"),
    path("corpora/<int:pk>/documents/regroup/", regroup_documents, name="documents-regroup"),
    path("corpora/<int:pk>/documents/<int:document_id>/", edit_document, name="document-edit"),
    path("corpora/<int:pk>/documents/remove/<int:document_id>/", handle_removal, name="document-remove"),
    path("corpora/<int:pk>/documents/restore/<int:document_id>/", handle_restoration, name="document-restore"),
]
