"""The confirmation page that precedes every irreversible action."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.idempotency import CSRF_FIELD, KEY_FIELD

CONFIRMATION_FIELD = "confirmed"


def is_confirmed(request: HttpRequest) -> bool:
    return CONFIRMATION_FIELD in request.POST


def render_confirmation(request: HttpRequest, *, question: str, consequences: list[str], action: str) -> HttpResponse:
    """Render a form that sends the fields of `request` again, with `CONFIRMATION_FIELD`.

    `consequences` are sentences that name what will be lost, and `action` is the label of the button.
    """
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name not in (CSRF_FIELD, KEY_FIELD)
    ]
    context = {
        "question": question,
        "consequences": consequences,
        "action": action,
        "fields": fields,
        "confirmation_field": CONFIRMATION_FIELD,
    }
    return render(request, "confirmation.html", context)
