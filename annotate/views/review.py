"""The review screen, the redirects that open a queue on it, and the history of a sentence."""

from collections.abc import Iterable
from urllib.parse import urlencode

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET

from annotate.permissions import get_corpus, get_sentence
from annotate.request_parsing import parse_query
from annotate.review import labels
from annotate.review.pivot_language import get_pivot_language, list_pivot_languages
from annotate.review.screen_setup import build_screen_setup
from annotate.review.shortcuts import Command, assign_tag_shortcuts, list_commands, list_text_layers
from corpora.core import languages
from corpora.core.annotations import FLAG
from corpora.core.layers import LAYERS, get_layer
from corpora.core.visibility import Viewer
from corpora.models import Corpus
from corpora.review.history import list_history_entries
from corpora.review.passes import get_assigned_layers, get_pass_layers
from corpora.review.queues import Queue, get_next_sentence_id, get_resume_sentence_id
from corpora.review.validation import MAX_VALUE_LENGTH
from models.services.pipeline import preload_pipeline

# The rows of the "More" menu, after that of the text layers: the sense, the token, the sentence and the view.
MENU_COMMANDS = (
    ("bad-translation", "wrong-source", "new-sense", "span", "link", "unlink"),
    ("tag", "flag", "comment", "occurrences"),
    ("edit", "history", "redo"),
    ("table", "transposition", "details"),
)
# The commands that have a text input, besides those of the text layers.
INPUT_COMMANDS = ("comment", "tag", "new-sense")


@require_GET
@ensure_csrf_cookie
def show_review_screen(request: HttpRequest, pk: int) -> HttpResponse:
    """Render the screen on the sentence `pk`. The query string names the queue that supplies the next sentences."""
    row, viewer = get_sentence(request, pk)
    corpus = row.corpus
    queue = _add_remembered_pass(request, corpus, parse_query(request.GET, Queue))
    pass_layers = get_pass_layers(corpus, viewer, queue.layers)
    tags = assign_tag_shortcuts(corpus)
    # Links can be corrected in any translation, even if they are not under review.
    layers = [*pass_layers, "links"] if row.content.source else pass_layers
    commands = [command for command in list_commands() if command.required_layer in ("", *layers)]
    setup = build_screen_setup(row, viewer, queue, pass_layers, tags, commands)
    commands_by_name = {command.name: command for command in commands}
    if not setup.permissions.edit:
        del commands_by_name["edit"]

    def select_commands(names: Iterable[str]) -> list[Command]:
        return [commands_by_name[name] for name in names if name in commands_by_name]

    text_layers = [spec.name for spec in list_text_layers()]
    input_commands = select_commands([*text_layers, *INPUT_COMMANDS])
    context = {
        "corpus": corpus,
        "setup": msgspec.to_builtins(setup),
        "may": setup.permissions,
        "queue": queue,
        "queues": labels.QUEUE_LABELS,
        "tags": tags,
        "commands": commands_by_name,
        "command_groups": [select_commands(names) for names in (text_layers, *MENU_COMMANDS)],
        "pivot_language": get_pivot_language(viewer.user_id),
        "pivot_languages": [(code, languages.get_language_name(code)) for code in list_pivot_languages(corpus.sample)],
        "under_review": _list_validated_layers(pass_layers),
        "pass_choices": [(LAYERS[layer], layer in pass_layers) for layer in get_assigned_layers(corpus, viewer)],
        "fields": [(command, _get_input_pattern(command)) for command in input_commands],
        "max_value": MAX_VALUE_LENGTH,
        "characters": languages.get_special_characters(corpus.language),
        "direction": "rtl" if languages.is_right_to_left(corpus.language) else "ltr",
    }
    preload_pipeline(row)
    return render(request, "review/screen.html", context)


def _get_input_pattern(command: Command) -> str:
    return LAYERS[command.name].pattern if command.name in LAYERS else ""


def _list_validated_layers(layers: list[str]) -> list[str]:
    """Return the labels of the layers that Enter validates."""
    return [_("sense with its lemma") if layer == "sense" else LAYERS[layer].get_label() for layer in layers]


def _add_remembered_pass(request: HttpRequest, corpus: Corpus, queue: Queue) -> Queue:
    """Return `queue` with the pass that was last chosen in this browser, unless it names one."""
    # The screen's JavaScript sets this cookie.
    remembered_layers = request.COOKIES.get(f"pass-{corpus.pk}", "").split(".")
    layers = ",".join(layer for layer in corpus.layers if layer in remembered_layers)
    return msgspec.structs.replace(queue, layers=queue.layers or layers)


@require_GET
def start_queue(request: HttpRequest, pk: int) -> HttpResponse:
    """Open the first sentence of the queue that the query string names."""
    corpus, viewer = get_corpus(request, pk)
    queue = _add_remembered_pass(request, corpus, parse_query(request.GET, Queue))
    return _open_sentence(request, corpus, viewer, queue, get_next_sentence_id(corpus, viewer, queue))


@require_GET
def resume_queue(request: HttpRequest, pk: int) -> HttpResponse:
    """Open the sentence at which the user stopped, in the queue that they used last."""
    corpus, viewer = get_corpus(request, pk)
    # The screen's JavaScript sets this cookie.
    queue = Queue("order" if request.COOKIES.get(f"queue-{pk}") == "order" else "doubt")
    queue = _add_remembered_pass(request, corpus, queue)
    return _open_sentence(request, corpus, viewer, queue, get_resume_sentence_id(corpus, viewer, queue))


def _open_sentence(
    request: HttpRequest, corpus: Corpus, viewer: Viewer, queue: Queue, sentence_id: int | None
) -> HttpResponse:
    """Redirect to the screen for `sentence_id` in `queue`. If it is None, render the page of an empty queue."""
    if sentence_id is None:
        pass_layers = get_pass_layers(corpus, viewer, queue.layers)
        context = {
            "corpus": corpus,
            "viewer": viewer,
            "queue": labels.QUEUE_LABELS[queue.name],
            "pass_labels": [LAYERS[layer].get_label() for layer in pass_layers],
            "all_layers": ",".join(corpus.layers),
            "has_other_layers": pass_layers != get_assigned_layers(corpus, viewer),
        }
        return render(request, "review/empty_queue.html", context)
    return redirect(f"{reverse('review', args=[sentence_id])}?{urlencode(msgspec.to_builtins(queue))}")


@require_GET
def show_history(request: HttpRequest, pk: int) -> HttpResponse:
    """Render the fragment for the history dialog of the sentence `pk`."""
    row, viewer = get_sentence(request, pk)
    entries = list_history_entries(row, viewer)
    layer_values = [
        (correction.layer, value)
        for entry in entries
        for correction in entry.corrections
        for value in (correction.before, correction.after)
    ]
    format_label = labels.build_value_formatter(layer_values, row.corpus.sample)

    def format_value(layer: str, value: str) -> str:
        if get_layer(layer).has_source_ids:
            return labels.format_links(value, row.content)
        return "⚑" if layer == FLAG and value else format_label(layer, value)

    lines = []
    for entry in entries:
        corrections = [
            (
                correction,
                get_layer(correction.layer).get_label(),
                format_value(correction.layer, correction.before),
                format_value(correction.layer, correction.after),
            )
            for correction in entry.corrections
        ]
        lines.append((entry, labels.CHANGE_LABELS[entry.change.kind], corrections))
    return render(request, "review/history.html", {"lines": lines})


urlpatterns = [
    path("sentences/<int:pk>/", show_review_screen, name="review"),
    path("sentences/<int:pk>/history/", show_history, name="history"),
    path("corpora/<int:pk>/queue/", start_queue, name="queue"),
    path("corpora/<int:pk>/continue/", resume_queue, name="continue"),
]
