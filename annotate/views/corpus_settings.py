"""The page on which a manager edits a corpus's name, language, layers under review, tagset and guidelines."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from annotate.forms.corpus_settings import SettingsForm, build_tag_formset
from annotate.permissions import get_corpus, get_request_user
from annotate.services.corpus_settings import save_settings
from corpora.models import Corpus, Role


@require_http_methods(["GET", "POST"])
def edit_settings(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.MANAGER)
    user = get_request_user(request)
    data = request.POST if request.method == "POST" else None
    # Validation modifies the form's instance. It gets a copy, so that the page's heading shows the saved name.
    form = SettingsForm(data, Corpus.objects.get(pk=pk), user)
    tag_formset = build_tag_formset(data, corpus)
    if form.is_valid() and tag_formset.is_valid():
        recount_job = save_settings(
            user=user,
            corpus=form.instance,
            fields=SettingsForm.Meta.fields,
            changed_fields=form.changed_data,
            tagset=tag_formset.get_tags(),
            is_tagset_edited=tag_formset.has_changed(),
            add_imported_features=form.cleaned_data["add_imported_features"],
        )
        if recount_job:
            return redirect(recount_job)
        messages.success(request, _("The settings are saved."))
        return redirect("corpus-settings", pk)
    context = {"corpus": corpus, "viewer": viewer, "form": form, "tag_formset": tag_formset}
    return render(request, "corpus_settings.html", context)


urlpatterns = [path("corpora/<int:pk>/settings/", edit_settings, name="corpus-settings")]
