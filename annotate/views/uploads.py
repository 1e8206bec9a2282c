"""The upload page, and the preview page from which an upload is imported."""

from contextlib import suppress

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from annotate.choices import COLUMN_ROLE_LABELS
from annotate.error_display import display_user_errors
from annotate.forms.uploads import ImportOptionsForm, apply_chosen_reading
from annotate.permissions import can_import_files, get_corpus, get_request_user
from annotate.tasks.imports import preview_import, start_import
from annotate.uploads import list_upload_files, save_upload
from corpora import archives
from corpora.core import languages
from corpora.core.document import MAX_SENTENCE_TOKENS
from corpora.core.tagsets import UPOS
from corpora.exceptions import UserError
from corpora.imports.detection import get_readable_formats
from corpora.imports.options import ImportOptions
from corpora.imports.preview import QUICK_TOKEN_LIMIT, THOROUGH_TOKEN_LIMIT, ImportPreview
from corpora.models import Corpus, Role

# The maximum length of each list on the preview page.
MAX_LISTED_FILES = 12
MAX_LISTED_TAGS = 200
MAX_LISTED_GROUPS = 8
MAX_LISTED_TABLE_ROWS = 5
# A longer id could overflow the database's 64-bit integers.
_MAX_ID_DIGITS = 17


def upload_files(request: HttpRequest) -> HttpResponse:
    """Show the upload form. On POST, store the files and redirect to their preview."""
    corpus = _get_requested_corpus(request)
    if request.method == "POST":
        with display_user_errors(request):
            upload_id = save_upload(get_request_user(request), request.FILES.getlist("files"))
            values = {"corpus": str(corpus.pk) if corpus else "", "language": request.POST.get("language", "").strip()}
            query = {key: value[: languages.MAX_CODE_LENGTH] for key, value in values.items() if value}
            return redirect(reverse("upload-preview", args=[upload_id], query=query))
    limits = {
        "upload_megabytes": archives.MAX_FILE_BYTES // archives.MEGABYTE,
        "unpacked_megabytes": archives.MAX_UNPACKED_BYTES // archives.MEGABYTE,
        "file_count": archives.MAX_FILES,
        "zip_depth": archives.MAX_NESTING,
        "sentence_length": MAX_SENTENCE_TOKENS,
    }
    context = {
        "target_corpus": corpus,
        "limits": limits,
        "format_labels": get_readable_formats().values(),
        "languages": _list_languages(),
    }
    return render(request, "data/upload.html", context)


def show_preview(request: HttpRequest, name: str) -> HttpResponse:
    """Preview the upload whose id is `name`. A POST previews it with other options, or starts the import."""
    user = get_request_user(request)
    if not list_upload_files(user.pk, name):
        raise Http404
    corpus = _get_requested_corpus(request)
    form = ImportOptionsForm(apply_chosen_reading(request.POST) if request.POST else None)
    initial_options = ImportOptions(corpus=corpus.name if corpus else "", language=request.GET.get("language", ""))
    options = form.get_options() if form.is_valid() else initial_options
    if form.is_valid() and "import" in request.POST:
        # The preview below finds the same error, and displays it.
        with suppress(UserError):
            return redirect(start_import(user=user, options=options, upload_id=name))
    token_limit = THOROUGH_TOKEN_LIMIT if "thorough" in request.POST else QUICK_TOKEN_LIMIT
    preview = preview_import(user=user, upload_id=name, options=options, token_limit=token_limit)
    form.apply_preview(preview)
    context = {
        "form": form,
        "preview": preview,
        "files": preview.files[:MAX_LISTED_FILES],
        "unlisted_file_count": max(0, len(preview.files) - MAX_LISTED_FILES),
        "skipped_files": list(preview.skipped.items())[:MAX_LISTED_FILES],
        "unlisted_skipped_count": max(0, len(preview.skipped) - MAX_LISTED_FILES),
        "groups": list(preview.groups.items())[:MAX_LISTED_GROUPS],
        "is_xpos": preview.tag_column == "xpos",
        "tags": preview.list_tag_mappings()[:MAX_LISTED_TAGS],
        "upos_tags": UPOS,
        "languages": _list_languages(),
        "corpora": Corpus.objects.visible_to(user).filter(sample=False, source=None).order_by("name"),
    }
    return render(request, "data/preview.html", context | _build_table_context(form, preview))


def _list_languages() -> list[tuple[str, str]]:
    return [(code, languages.get_language_name(code)) for code in languages.LANGUAGES]


def _get_requested_corpus(request: HttpRequest) -> Corpus | None:
    """Check that the user may import, and return the corpus in the query's `corpus`, which they must manage."""
    if not can_import_files(request.user):
        raise PermissionDenied
    corpus_id = request.GET.get("corpus", "")
    if not corpus_id.isdecimal() or len(corpus_id) > _MAX_ID_DIGITS:
        return None
    corpus, _viewer = get_corpus(request, int(corpus_id), Role.MANAGER)
    return corpus


def _build_table_context(form: ImportOptionsForm, preview: ImportPreview) -> dict[str, object]:
    """Return the context for choosing the column roles of `preview.table`. `table` is None if there is none."""
    table = preview.table
    if table is None:
        return {"table": None}
    roles = table.columns or []
    rows = [row[: len(roles)] for row in table.preview_rows[:MAX_LISTED_TABLE_ROWS]]
    # The detected roles. Once the user has chosen others, detection no longer runs, so they are carried over.
    detected_roles = form.data.get("found_roles", "") if preview.options.columns else ",".join(roles)
    return {
        "table": {"header": table.header[: len(roles)], "rows": rows},
        "roles": roles,
        "role_labels": COLUMN_ROLE_LABELS,
        "found_roles": detected_roles,
    }


urlpatterns = [
    path("upload/", upload_files, name="upload"),
    path("upload/<slug:name>/", show_preview, name="upload-preview"),
]
