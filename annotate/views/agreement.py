"""Pages for curators: inter-annotator agreement, the disagreements behind each figure, and anchoring bias."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotate.forms.agreement import DisagreementFilterForm
from annotate.permissions import get_corpus
from annotate.review.concordance_lines import format_context
from annotate.review.labels import describe_senses
from corpora.core.document import Token
from corpora.core.layers import LAYERS, strip_span
from corpora.models import Corpus, Role, SentenceRow
from corpora.reports.agreement import MultiplyAnnotatedItem, find_disagreements, measure_agreement
from corpora.reports.anchoring_bias import measure_anchoring_bias

PAGE_SIZE = 50
# The number of tokens displayed on each side of a disagreement.
CONTEXT_TOKEN_COUNT = 8


class DisagreementLine(NamedTuple):
    """A token on which users disagree, in its context."""

    row: SentenceRow
    token: Token
    left_context: str
    right_context: str
    # Each is (username, display text of the label).
    user_labels: list[tuple[str, str]]


@require_safe
def show_agreement(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.CURATOR)
    layer, layer_labels = _select_layer(request, corpus.layers)
    agreement = measure_agreement(corpus, viewer, layer)
    label_agreements = agreement.labels[:PAGE_SIZE]
    confusions = agreement.confusions[:PAGE_SIZE]
    usernames = _load_usernames(user_id for pair in agreement.pairs for user_id in (pair.first, pair.second))
    labels = [item.label for item in label_agreements]
    labels += [label for confusion in confusions for label in (confusion.first, confusion.second)]
    label_texts = _format_labels(corpus, layer, labels)
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "layer": layer,
        "layer_labels": layer_labels,
        "agreement": agreement,
        "pairs": [(pair, usernames[pair.first], usernames[pair.second]) for pair in agreement.pairs],
        "label_agreements": [(item, label_texts[item.label]) for item in label_agreements],
        "confusions": [(item, label_texts[item.first], label_texts[item.second]) for item in confusions],
    }
    return render(request, "team/agreement.html", context)


@require_safe
def list_disagreements(request: HttpRequest, pk: int) -> HttpResponse:
    """List the disagreements, optionally only those between two users or those that involve each `label` parameter."""
    corpus, viewer = get_corpus(request, pk, Role.CURATOR)
    layer, _layer_labels = _select_layer(request, corpus.layers)
    form = DisagreementFilterForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    user_ids = [user_id for user_id in (form.cleaned_data["first"], form.cleaned_data["second"]) if user_id]
    offset = form.cleaned_data["skip"] or 0
    all_items = find_disagreements(corpus, viewer, layer, user_ids=user_ids, labels=request.GET.getlist("label"))
    # One extra item tells whether there is a next page.
    items = list(islice(all_items, offset, offset + PAGE_SIZE + 1))
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "layer": layer,
        "lines": _build_lines(corpus, layer, items[:PAGE_SIZE]),
        "next_offset": offset + PAGE_SIZE if len(items) > PAGE_SIZE else None,
    }
    return render(request, "team/disagreements.html", context)


@require_safe
def show_anchoring_bias(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk, Role.CURATOR)
    hidden_layers = [name for name in corpus.layers if LAYERS[name].is_hidden_in_control]
    layer, layer_labels = _select_layer(request, hidden_layers)
    bias = measure_anchoring_bias(corpus, viewer, layer)
    groups = [(_("Suggestion shown"), bias.shown), (_("Suggestion hidden"), bias.hidden)]
    bias_points = None
    if bias.difference is not None and bias.margin is not None:
        bias_points = {"points": 100 * bias.difference, "margin": 100 * bias.margin}
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "layer": layer,
        "layer_labels": layer_labels,
        "groups": [(name, proportion, 100 * proportion.value if proportion else None) for name, proportion in groups],
        "bias": bias_points,
    }
    return render(request, "team/anchoring_bias.html", context)


def _select_layer(request: HttpRequest, layers: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Return the requested one of `layers`, or else the first, and the label of each. With none, use the tag layer."""
    layers = layers or ["tag"]
    requested_layer = request.GET.get("layer", "")
    layer = requested_layer if requested_layer in layers else layers[0]
    return layer, {name: LAYERS[name].get_label() for name in layers}


def _load_usernames(user_ids: Iterable[int]) -> dict[int, str]:
    return dict(User.objects.filter(pk__in=set(user_ids)).values_list("pk", "username"))


def _format_labels(corpus: Corpus, layer: str, labels: Sequence[str]) -> dict[str, str]:
    """Return the display text of each of `labels`, which are values of `layer`."""
    if layer != "sense":
        return {label: label or _("none") for label in labels}
    senses = describe_senses(labels, corpus.sample)
    return {label: f"{senses[strip_span(layer, label)]['name']} {label}" for label in labels}


def _build_lines(corpus: Corpus, layer: str, items: Sequence[MultiplyAnnotatedItem]) -> list[DisagreementLine]:
    usernames = _load_usernames(user_id for item in items for user_id, _label in item.user_labels)
    label_texts = _format_labels(corpus, layer, [label for item in items for _user_id, label in item.user_labels])
    lines = []
    for row, token, user_labels in items:
        token_index = row.content.tokens.index(token)
        left_context, right_context = format_context(row.content.forms, token_index, CONTEXT_TOKEN_COUNT)
        formatted_labels = [(usernames[user_id], label_texts[label]) for user_id, label in user_labels]
        lines.append(DisagreementLine(row, token, left_context, right_context, formatted_labels))
    return lines


urlpatterns = [
    path("corpora/<int:pk>/agreement/", show_agreement, name="agreement"),
    path("corpora/<int:pk>/agreement/cases/", list_disagreements, name="agreement-cases"),
    path("corpora/<int:pk>/agreement/sway/", show_anchoring_bias, name="sway"),
]
