"""The page on which a manager assigns a corpus's documents to its annotators."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from annotate.confirmation import is_confirmed, render_confirmation
from annotate.error_display import display_user_errors
from annotate.forms.assignments import AssignmentForm
from annotate.permissions import get_corpus
from annotate.services import teams
from corpora.models import Role

PAGE_SIZE = 100


def assign_documents(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    form = AssignmentForm(corpus, request.POST or None)
    if form.is_valid():
        with display_user_errors(form):
            return _apply_assignments(request, form)
    page = Paginator(form.all_documents.prefetch_related("assignees"), PAGE_SIZE).get_page(request.GET.get("page"))
    sentences = corpus.sentences.filter(document__in=list(page), is_superseded=False, is_excluded=False)
    count_rows = sentences.values("document").annotate(
        sentence_count=Count("pk"), gold_count=Count("pk", filter=Q(is_gold=True))
    )
    counts_by_document = {row["document"]: row for row in count_rows}
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "form": form,
        "page": page,
        "rows": [(document, counts_by_document.get(document.pk)) for document in page],
        "selected_ids": request.POST.getlist("documents"),
    }
    return render(request, "team/assignments.html", context)


def _apply_assignments(request: HttpRequest, form: AssignmentForm) -> HttpResponse:
    """Apply the valid `form`, or first ask for confirmation if it replaces existing assignments."""
    documents = form.cleaned_data["documents"]
    assignees = form.cleaned_data["assignees"]
    assignee_count = form.cleaned_data["assignee_count"]
    # Checked here too, so that nobody is asked to confirm a request that will be rejected.
    teams.check_assignee_count(assignees, assignee_count)
    current_counts = teams.count_assignments(documents)
    if current_counts and not is_confirmed(request):
        counts = ", ".join(f"{username} ({count})" for username, count in current_counts.items())
        return render_confirmation(
            request,
            question=_("Replace the current assignments?"),
            consequences=[_("These people's assignments will be discarded: %(counts)s.") % {"counts": counts}],
            action=_("Replace"),
        )
    teams.assign_documents(documents, assignees, assignee_count=assignee_count)
    messages.success(request, _("The assignments have been changed."))
    return redirect(request.get_full_path())


urlpatterns = [path("corpora/<int:pk>/team/assignments/", assign_documents, name="assignments")]
