"""The Get data page: the catalogue of public data, the entries for one language, and the installed lexicons."""

from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotate.confirmation import is_confirmed, render_confirmation
from annotate.error_display import display_user_errors
from annotate.permissions import can_import_files, get_request_user, require_admin
from annotate.tasks.imports import start_fetch
from corpora.core import languages
from corpora.imports import catalogue
from corpora.imports.catalogue import CatalogueEntry
from corpora.localization import format_number
from corpora.models import Lexicon
from corpora.models.lexicon import LexiconKind

# An invalid language code is quoted in an error message, so it is truncated to this length.
_MAX_LANGUAGE_LENGTH = 100


@require_safe
def show_catalogue(request: HttpRequest) -> HttpResponse:
    """List the catalogue. With `language` in the query, also list the entries that it needs, by purpose."""
    context: dict[str, object] = {
        "can_import": can_import_files(request.user),
        "entries": _mark_installed_entries(catalogue.CATALOGUE.values()),
        "languages": [(code, languages.get_language_name(code)) for code in languages.LANGUAGES],
        "lexicons": Lexicon.objects.filter(is_published=True, sample=False).order_by("language", "pk"),
        "language_code": "",
        "needs": [],
    }
    if requested_language := request.GET.get("language"):
        with display_user_errors(request):
            language = languages.normalize_language_code(requested_language[:_MAX_LANGUAGE_LENGTH])
            tagging_entries = _mark_installed_entries(catalogue.list_tagging_entries(language), language)
            sense_entries = _mark_installed_entries(catalogue.list_sense_entries(language), language)
            context["language_code"] = language
            context["language_name"] = languages.get_language_name(language)
            context["needs"] = [
                (_("To suggest parts of speech"), tagging_entries),
                (_("To project senses from English"), sense_entries),
            ]
    return render(request, "data/catalogue.html", context)


def _mark_installed_entries(entries: Iterable[CatalogueEntry], language: str = "") -> list[tuple[CatalogueEntry, bool]]:
    """Return (entry, whether it is installed for `language`) for each of `entries`."""
    installed_names = catalogue.get_installed_names(language)
    return [(entry, entry.name in installed_names) for entry in entries]


@require_POST
def fetch_entries(request: HttpRequest) -> HttpResponse:
    """Start a job that downloads and imports the selected entries, and redirect to it."""
    require_admin(request)
    with display_user_errors(request):
        language = request.POST.get("language", "")
        job = start_fetch(
            user=get_request_user(request),
            names=request.POST.getlist("name"),
            language=languages.normalize_language_code(language) if language else "",
            file=next(iter(request.FILES.getlist("file")), None),
        )
        return redirect(job)
    return redirect("catalogue")


@require_POST
def remove_lexicon(request: HttpRequest, pk: int) -> HttpResponse:
    """Delete any lexicon but WordNet, after confirmation."""
    require_admin(request)
    lexicon = get_object_or_404(Lexicon.objects.exclude(kind=LexiconKind.WORDNET), pk=pk, is_published=True)
    if not is_confirmed(request):
        consequence = _("Its entries (%(count)s) will be erased for every corpus. Only a new import brings them back.")
        return render_confirmation(
            request,
            question=_("Remove “%(name)s”?") % {"name": lexicon.name},
            consequences=[consequence % {"count": format_number(lexicon.size)}],
            action=_("Remove"),
        )
    lexicon.delete()
    messages.success(request, _("“%(name)s” has been removed.") % {"name": lexicon.name})
    return redirect("catalogue")


urlpatterns = [
    path("data/", show_catalogue, name="catalogue"),
    path("data/fetch/", fetch_entries, name="catalogue-fetch"),
    path("data/lexicons/<int:pk>/remove/", remove_lexicon, name="lexicon-remove"),
]
