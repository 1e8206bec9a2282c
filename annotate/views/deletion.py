"""The pages that soft-delete a corpus, restore it, or erase it permanently."""

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotate import jobs
from annotate.confirmation import is_confirmed, render_confirmation
from annotate.jobs.registry import bind_task
from annotate.permissions import get_corpus, get_request_user
from annotate.tasks.corpora import run_corpus_erasure
from corpora.localization import format_number
from corpora.models import Change, Corpus, Role
from corpora.services import deletion


def delete_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    if request.method == "POST":
        deletion.delete_corpus(corpus)
        messages.success(request, _("“%(name)s” has been deleted. You can restore it here.") % {"name": corpus.name})
        return redirect("deleted-corpora")
    return render(request, "data/delete.html", {"corpus": corpus, "viewer": viewer})


@require_safe
def list_deleted_corpora(request: HttpRequest) -> HttpResponse:
    corpora = deletion.get_restorable_corpora(get_request_user(request))
    corpora = corpora.annotate(has_changes=Exists(Change.objects.filter(corpus=OuterRef("pk"))))
    return render(request, "data/deleted.html", {"corpora": corpora})


@require_POST
def restore_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = _get_restorable_corpus(request, pk)
    deletion.restore_corpus(corpus)
    messages.success(request, _("“%(name)s” is back, with all its work.") % {"name": corpus.name})
    return redirect(corpus)


@require_POST
def erase_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = _get_restorable_corpus(request, pk)
    if not is_confirmed(request):
        consequence = _("Its documents (%(documents)s) and sentences (%(sentences)s) will be erased, with no way back.")
        counts = {
            "documents": format_number(corpus.documents.count()),
            "sentences": format_number(corpus.sentences.count()),
        }
        return render_confirmation(
            request,
            question=_("Erase “%(name)s”?") % {"name": corpus.name},
            consequences=[consequence % counts],
            action=_("Erase for good"),
        )
    title = _("Erase %(name)s") % {"name": corpus.name}
    call = bind_task(run_corpus_erasure, corpus_id=corpus.pk)
    return redirect(jobs.start_job(user=get_request_user(request), title=title, call=call))


def _get_restorable_corpus(request: HttpRequest, pk: int) -> Corpus:
    return get_object_or_404(deletion.get_restorable_corpora(get_request_user(request)), pk=pk)


urlpatterns = [
    path("corpora/<int:pk>/delete/", delete_corpus, name="delete-corpus"),
    path("deleted/", list_deleted_corpora, name="deleted-corpora"),
    path("deleted/<int:pk>/restore/", restore_corpus, name="restore-corpus"),
    path("deleted/<int:pk>/erase/", erase_corpus, name="erase-corpus"),
]
