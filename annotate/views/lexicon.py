"""The pages and the download of a corpus's gold lexicon. Its counts and corrections lead to the concordance."""

from typing import Literal, NamedTuple
from urllib.parse import urlencode

import msgspec
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from annotate.permissions import get_corpus
from annotate.request_parsing import parse_query
from corpora.core.layers import LAYERS
from corpora.core.metadata import get_metadata_label
from corpora.db.snapshot import read_snapshot
from corpora.exports.exporter import get_file_stem
from corpora.models import Role
from corpora.reports import gold_lexicon
from corpora.reports.gold_lexicon import EntryKey, Variant, VariantCounts

PAGE_SIZE = 50
# The list shows this many values in each cell. An entry's own page has them all.
MAX_LISTED_VALUES = 5


class ListQuery(msgspec.Struct):
    text: str = msgspec.field(name="q", default="")
    order: Literal["lemma", "frequency"] = "lemma"


class EntryQuery(msgspec.Struct):
    lemma: str = ""
    tag: str = ""


class CountedValue(NamedTuple):
    """A value, its number of occurrences, and the parameters of the concordance that lists them."""

    value: str
    occurrence_count: int
    parameters: dict[str, str]

    @property
    def query_string(self) -> str:
        return urlencode(self.parameters)


def _build_concordance_parameters(key: EntryKey, field_name: str = "lemma", value: str = "") -> dict[str, str]:
    """Return the query for the occurrences of the entry `key` or, with `value`, for those that have it in a field."""
    lemma, tag = key
    gold_values = {"lemma": lemma, "tag": tag}
    parameters = {"lemma": lemma, "layer": field_name if field_name in LAYERS else "lemma"}
    if value and field_name in LAYERS:
        gold_values[field_name] = value
    elif value:
        parameters[field_name] = value
    return parameters | {"gold": msgspec.json.encode(gold_values).decode()}


def _list_values(key: EntryKey, variant_counts: VariantCounts, field_name: str) -> list[CountedValue]:
    return [
        CountedValue(value, count, _build_concordance_parameters(key, field_name, value))
        for value, count in gold_lexicon.count_field_values(variant_counts, field_name)
    ]


def _get_field_label(field_name: str) -> str:
    if field_name in LAYERS:
        return str(capfirst(LAYERS[field_name].get_label()))
    return _("Form") if field_name == "form" else get_metadata_label(field_name)


@require_safe
def list_entries(request: HttpRequest, pk: int) -> HttpResponse:
    corpus, viewer = get_corpus(request, pk)
    query = parse_query(request.GET, ListQuery)
    lexicon = gold_lexicon.build_gold_lexicon(corpus, viewer)
    keys = gold_lexicon.search_lexicon(lexicon, query.text.strip())
    if query.order == "frequency":
        keys.sort(key=lambda key: sum(lexicon[key].values()), reverse=True)
    page = Paginator(keys, PAGE_SIZE).get_page(request.GET.get("page"))
    # A field that no entry of this page has gets no column.
    columns = {name: [_list_values(key, lexicon[key], name) for key in page] for name in Variant._fields}
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = [
        (key, CountedValue("", sum(lexicon[key].values()), _build_concordance_parameters(key)), cells)
        for key, *cells in zip(page, *columns.values(), strict=True)
    ]
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "query": query,
        "entry_count": len(lexicon),
        "page": page,
        "column_labels": [_get_field_label(name) for name in columns],
        "rows": rows,
        "max_values": MAX_LISTED_VALUES,
    }
    return render(request, "lexicon/list.html", context)


@require_safe
def show_entry(request: HttpRequest, pk: int) -> HttpResponse:
    """Render every value of one entry. A layer's value has a form that proposes another on its occurrences."""
    corpus, viewer = get_corpus(request, pk)
    query = parse_query(request.GET, EntryQuery)
    key = (query.lemma, query.tag)
    variant_counts = gold_lexicon.build_gold_lexicon(corpus, viewer).get(key)
    if variant_counts is None:
        # The last of its occurrences may have just been corrected.
        return redirect("lexicon", pk)
    total = sum(variant_counts.values())
    values_by_field = {
        "lemma": [CountedValue(query.lemma, total, _build_concordance_parameters(key, "lemma"))],
        "tag": [CountedValue(query.tag, total, _build_concordance_parameters(key, "tag"))],
    }
    # The layers come first, since they can be corrected and a verb has dozens of forms.
    field_names = sorted(Variant._fields, key=lambda name: name not in LAYERS)
    values_by_field |= {name: _list_values(key, variant_counts, name) for name in field_names}
    can_correct = Role.ANNOTATOR.is_held_by(viewer)
    context = {
        "corpus": corpus,
        "viewer": viewer,
        "entry": query,
        "sections": [
            (_get_field_label(name), can_correct and name in LAYERS, values) for name, values in values_by_field.items()
        ],
    }
    return render(request, "lexicon/entry.html", context)


@require_safe
def export_lexicon(request: HttpRequest, pk: int) -> HttpResponse:
    with read_snapshot():
        corpus, viewer = get_corpus(request, pk)
        lexicon = gold_lexicon.build_gold_lexicon(corpus, viewer)
    disposition = content_disposition_header(as_attachment=True, filename=f"{get_file_stem(corpus)}-lexicon.csv")
    content = gold_lexicon.write_lexicon_csv(lexicon, corpus.tag_column)
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


urlpatterns = [
    path("corpora/<int:pk>/lexicon/", list_entries, name="lexicon"),
    path("corpora/<int:pk>/lexicon/entry/", show_entry, name="lexicon-entry"),
    path("corpora/<int:pk>/lexicon/lexicon.csv", export_lexicon, name="lexicon-export"),
]
