"""The Try it page, which runs a language's active models on a typed text."""

from collections.abc import Mapping
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_http_methods

from annotate.error_display import display_user_errors
from annotate.forms.demo import DemoForm
from annotate.permissions import get_request_user
from annotate.review.labels import describe_senses
from corpora.core.document import Sentence, Token
from models.services.inference import analyse_text


class SenseRow(NamedTuple):
    """A row of a sentence's table of senses. `text` is that of the tokens that the sense covers."""

    text: str
    synset_id: str
    description: Mapping[str, str]
    confidence_percent: float


class AnalysedSentence(NamedTuple):
    """A sentence's tokens, each with the 1-based number of the row in `sense_rows` that covers it, if any."""

    tokens: list[tuple[Token, int | None]]
    sense_rows: list[SenseRow]


@require_http_methods(["GET", "HEAD", "POST"])
def show_demo(request: HttpRequest) -> HttpResponse:
    form = DemoForm(get_request_user(request), request.POST or None, request.GET.get("language"))
    context: dict[str, object] = {"form": form, "has_models": bool(form.scopes_by_choice), "sentences": []}
    if form.is_valid():
        scope = form.get_scope()
        with display_user_errors(form):
            sentences = analyse_text(form.cleaned_data["text"], scope.language, scope.sample)
            senses = (token.sense for sentence in sentences for token in sentence.tokens)
            descriptions = describe_senses(senses, scope.sample)
            context["language"] = scope.language
            context["sentences"] = [_build_analysed_sentence(sentence, descriptions) for sentence in sentences]
    return render(request, "senses/try_it.html", context)


def _build_analysed_sentence(sentence: Sentence, descriptions: Mapping[str, Mapping[str, str]]) -> AnalysedSentence:
    heads = [token for token in sentence.tokens if token.sense]
    row_numbers = {token_id: number for number, head in enumerate(heads, 1) for token_id in (head.id, *head.span)}
    sense_rows = []
    for number, head in enumerate(heads, 1):
        covered_tokens = [token for token in sentence.tokens if row_numbers.get(token.id) == number]
        confidence = (head.confidence or {})["sense"]
        sense_rows.append(
            SenseRow(Sentence(covered_tokens).text, head.sense, descriptions[head.sense], 100 * confidence)
        )
    return AnalysedSentence([(token, row_numbers.get(token.id)) for token in sentence.tokens], sense_rows)


urlpatterns = [path("try/", show_demo, name="try-it")]
