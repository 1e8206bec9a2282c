"""The phrase-based translators, and training one from parallel text."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from annotate.error_display import display_user_errors
from annotate.forms.translators import TranslatorForm
from annotate.permissions import get_request_user, require_admin
from annotate.tasks.projection import start_translator_training
from models.models import ModelVersion
from models.services.translation.component import TRANSLATOR


@require_http_methods(["GET", "HEAD", "POST"])
def manage_translators(request: HttpRequest) -> HttpResponse:
    """List the trained translators, and on POST start a job that trains one."""
    require_admin(request)
    form = TranslatorForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with display_user_errors(form):
            job = start_translator_training(
                user=get_request_user(request),
                language=form.cleaned_data["language"],
                source_language=form.cleaned_data["source_language"],
                parallel=request.FILES.getlist("parallel"),
                monolingual=request.FILES.getlist("monolingual"),
            )
            return redirect(job)
    context = {"form": form, "versions": ModelVersion.objects.filter(kind=TRANSLATOR.name)}
    return render(request, "projection/translators.html", context)


urlpatterns = [path("translators/", manage_translators, name="translators")]
