"""A language's word list. Every member of a corpus in that language can read it, and annotators can change it."""

from collections.abc import Sequence
from itertools import starmap

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotate.error_display import display_user_errors
from annotate.language_scope import ModelScope, get_model_scope
from annotate.permissions import can_edit_word_list, get_request_user, has_role, require_word_list_editor
from annotate.services import word_lists
from annotate.services.word_lists import PairDecision, WordListRow
from corpora.formats.tabular import delimited
from corpora.localization import format_number
from corpora.models import Corpus, Role
from models.services.pos.word_lists import delete_gloss_pairs, derive_language_gloss_pairs
lazy from models.services.pos.induced_pairs import list_induced_pairs

PAGE_SIZE = 60


def edit_word_list(request: HttpRequest, language: str) -> HttpResponse:
    """Display the word list. A POST saves the table's valid rows, and displays the invalid ones again as typed."""
    if request.method != "POST":
        return _render_word_list(request, get_model_scope(request, language))
    scope = _get_editable_scope(request, language)
    columns = [request.POST.getlist(name) for name in WordListRow._fields]
    changed_count, rejected_rows = word_lists.save_rows(scope, starmap(WordListRow, zip(*columns, strict=False)))
    if changed_count or not rejected_rows:
        messages.success(request, _format_changed_count(changed_count))
    if rejected_rows:
        return _render_word_list(request, scope, rejected_rows)
    return _redirect_to_word_list(request, scope)


@require_POST
def decide_induced_pairs(request: HttpRequest, language: str) -> HttpResponse:
    """Save the table of induced pairs. Row i has its choice in the field "decision-i"."""
    scope = _get_editable_scope(request, language)
    columns = [request.POST.getlist(name) for name in ("form", "close_form", "proposed_close_form")]
    decisions = [
        PairDecision(form, close_form, request.POST.get(f"decision-{index}", ""), proposed_close_form)
        for index, (form, close_form, proposed_close_form) in enumerate(zip(*columns, strict=False))
    ]
    with display_user_errors(request):
        messages.success(request, _format_changed_count(word_lists.save_decisions(scope, decisions)))
    return _redirect_to_word_list(request, scope)


@require_POST
def import_word_list(request: HttpRequest, language: str) -> HttpResponse:
    scope = _get_editable_scope(request, language)
    if uploads := request.FILES.getlist("file"):
        with display_user_errors(request):
            messages.success(request, _format_changed_count(word_lists.import_word_list(scope, uploads[-1])))
    else:
        messages.error(request, _("Choose a file."))
    return _redirect_to_word_list(request, scope)


@require_POST
def update_gloss_pairs(request: HttpRequest, language: str) -> HttpResponse:
    """Derive pairs from the glosses of the corpus in the POST field "corpus". The "remove" button deletes them."""
    scope = _get_editable_scope(request, language)
    if "corpus" not in request.POST:
        raise BadRequest
    corpora_by_id = {str(corpus.pk): corpus for corpus in _list_annotatable_corpora(request, scope)}
    corpus = corpora_by_id.get(request.POST["corpus"])
    if corpus is None:
        raise PermissionDenied
    if "remove" in request.POST:
        delete_gloss_pairs(corpus)
        messages.success(request, _("The pairs from this corpus's glosses were taken out."))
    else:
        with display_user_errors(request):
            pair_count = derive_language_gloss_pairs(scope.language, scope.sample, [corpus])
            messages.success(request, _("Pairs from glosses: %(count)s.") % {"count": format_number(pair_count)})
    return _redirect_to_word_list(request, scope)


@require_GET
def export_word_list(request: HttpRequest, language: str) -> HttpResponse:
    entries = word_lists.search_entries(get_request_user(request), get_model_scope(request, language))
    lines = delimited.write_rows([form, entry.close_form] for form, entry in entries)
    headers = {"Content-Disposition": f'attachment; filename="word-list.{language}.csv"'}
    return HttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def _get_editable_scope(request: HttpRequest, language: str) -> ModelScope:
    scope = get_model_scope(request, language)
    user = get_request_user(request)
    require_word_list_editor(user, scope.get_visible_corpora(user))
    return scope


def _list_annotatable_corpora(request: HttpRequest, scope: ModelScope) -> list[Corpus]:
    user = get_request_user(request)
    corpora = scope.get_visible_corpora(user).order_by("name")
    return [corpus for corpus in corpora if has_role(user, corpus, Role.ANNOTATOR)]


def _render_word_list(
    request: HttpRequest, scope: ModelScope, rejected_rows: Sequence[tuple[WordListRow, str]] = ()
) -> HttpResponse:
    user = get_request_user(request)
    query = request.GET.get("q", "").strip()
    corpora = _list_annotatable_corpora(request, scope)
    can_edit = can_edit_word_list(user, corpora)
    is_first_page = not query and request.GET.get("page", "1") == "1"
    context = {
        "induced_pairs": list_induced_pairs(scope.language, scope.sample, corpora)
        if can_edit and is_first_page
        else [],
        "scope": scope,
        "query": query,
        "page": Paginator(word_lists.search_entries(user, scope, query), PAGE_SIZE).get_page(request.GET.get("page")),
        "can_edit": can_edit,
        "corpora": corpora,
        "rejected_rows": rejected_rows,
    }
    return render(request, "models/word_list.html", context)


def _redirect_to_word_list(request: HttpRequest, scope: ModelScope) -> HttpResponse:
    """Redirect with the query string of `request`, which has the search, the page number and the sample flag."""
    return redirect(reverse("word-list", args=[scope.language], query=request.GET))


def _format_changed_count(changed_count: int) -> str:
    message = _("Pairs changed: %(count)s. Taggers use them from their next training.")
    return message % {"count": format_number(changed_count)}


urlpatterns = [
    path("models/languages/<slug:language>/words/", edit_word_list, name="word-list"),
    path("models/languages/<slug:language>/words/induced/", decide_induced_pairs, name="word-list-induced"),
    path("models/languages/<slug:language>/words/import/", import_word_list, name="word-list-import"),
    path("models/languages/<slug:language>/words/glosses/", update_gloss_pairs, name="word-list-glosses"),
    path("models/languages/<slug:language>/words/export/", export_word_list, name="word-list-export"),
]
