"""The list of languages that have corpora or models, and the page on which a language's models are trained."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotate.forms.training import RetrainingPolicyForm, TrainingForm, build_training_form
from annotate.language_scope import ModelScope, get_model_scope, list_model_scopes
from annotate.permissions import get_request_user, require_admin
from annotate.tasks.training import get_training_url, start_training
from corpora.models import SentenceRow
from models.models import ModelVersion, RetrainingPolicy
from models.services import versions
from models.services.components import COMPONENTS, AnyComponent, list_companions, list_pipeline
from models.services.retraining import set_retraining_policy


class ComponentSection(NamedTuple):
    """A component's part of the training page. A companion, or one outside the pipeline, has no form."""

    component: AnyComponent
    versions: list[ModelVersion]
    form: TrainingForm | None
    # Whether a corpus of the language reviews a layer that the component assigns.
    is_reviewed: bool


@require_GET
def list_languages(request: HttpRequest) -> HttpResponse:
    components = list_pipeline()
    rows = []
    for scope in list_model_scopes(get_request_user(request)):
        active_versions = scope.get_active_versions()
        rows.append((scope, [active_versions.get(component.name) for component in components]))
    return render(request, "models/languages.html", {"components": components, "rows": rows})


def show_training_page(request: HttpRequest, code: str) -> HttpResponse:
    """Display the versions and training forms of language `code`. A POST starts the training that its `kind` names."""
    scope = get_model_scope(request, code)
    user = get_request_user(request)
    components = [component for component in list_pipeline() if not component.trained_with]
    forms = {component.name: build_training_form(component, scope) for component in components}
    if request.method == "POST":
        require_admin(request)
        kind = request.POST.get("kind", "")
        if kind not in forms:
            kind = next(iter(forms))
        form = build_training_form(COMPONENTS[kind], scope, request.POST)
        if form.is_valid():
            job = start_training(
                user=user,
                language=scope.language,
                kind=kind,
                sample=scope.sample,
                corpora=form.get_corpora(),
                promote_untested=False,
                **form.get_options(),
            )
            return redirect(job)
        forms[kind] = form

    corpora = list(scope.get_visible_corpora(user).order_by("name"))
    rows = SentenceRow.objects.included().filter(corpus__in=corpora)
    gold_token_counts = dict(rows.values_list("corpus").annotate(Sum("gold_token_count")))
    policy = RetrainingPolicy.objects.filter(language=scope.language, sample=scope.sample, retrain_every__gt=0).first()
    context = {
        "scope": scope,
        "corpora": [(corpus, gold_token_counts.get(corpus.pk, 0)) for corpus in corpora],
        "sections": _build_sections(scope, forms, {layer for corpus in corpora for layer in corpus.layers}),
        "policy_form": RetrainingPolicyForm(initial={"every": policy.retrain_every if policy else None}),
    }
    return render(request, "models/training.html", context)


def _build_sections(
    scope: ModelScope, forms: Mapping[str, TrainingForm], reviewed_layers: Collection[str]
) -> list[ComponentSection]:
    """Return a section for each component that has a form or a version, followed by those of its companions.

    Those whose layers are reviewed come first, and of these, the last in the pipeline, which is the goal of the work.
    """
    reviewed_sections: list[ComponentSection] = []
    other_sections = []
    for kind in dict.fromkeys([*forms, *COMPONENTS]):
        if COMPONENTS[kind].trained_with:
            continue
        components = [COMPONENTS[kind], *list_companions(COMPONENTS[kind])]
        is_reviewed = any(layer in reviewed_layers for component in components for layer in component.assigns)
        sections = []
        for component in components:
            component_versions = list(versions.list_versions(component.name, scope.language, scope.sample))
            if component_versions or component.name in forms:
                sections.append(ComponentSection(component, component_versions, forms.get(component.name), is_reviewed))
        if is_reviewed:
            reviewed_sections = sections + reviewed_sections
        else:
            other_sections += sections
    return reviewed_sections + other_sections


@require_POST
def save_retraining_policy(request: HttpRequest, code: str) -> HttpResponse:
    scope = get_model_scope(request, code)
    require_admin(request)
    form = RetrainingPolicyForm(request.POST)
    if form.is_valid():
        set_retraining_policy(
            language=scope.language,
            sample=scope.sample,
            sentence_interval=form.cleaned_data["every"] or 0,
            user=get_request_user(request),
        )
        messages.success(request, _("Saved."))
    else:
        messages.error(request, str(form.errors["every"][0]))
    return redirect(get_training_url(scope.language, scope.sample))


urlpatterns = [
    path("models/", list_languages, name="languages"),
    path("models/languages/<slug:code>/", show_training_page, name="training"),
    path("models/languages/<slug:code>/rule/", save_retraining_policy, name="training-rule"),
]
