"""The pages and downloads of each language's gold wordnet: its reviewed pairs of a lemma and a sense."""

from collections import defaultdict

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from annotate import jobs
from annotate.jobs.registry import bind_task
from annotate.permissions import get_request_user, require_admin
from annotate.review.labels import describe_senses
from annotate.services import wordnets
from annotate.tasks.imports import run_wordnet_examples_import
from corpora.core import languages
from corpora.core.visibility import Viewer
from corpora.db.snapshot import read_snapshot
from corpora.models import Corpus
from corpora.reports.gold_wordnet import build_gold_wordnet

PAGE_SIZE = 50
MAX_QUERY_LENGTH = 100
CONTENT_TYPES = {"tab": "text/tab-separated-values; charset=utf-8", "xml": "application/xml"}


@require_safe
def list_wordnets(request: HttpRequest) -> HttpResponse:
    """List one wordnet for each language other than English. The sample's are listed separately."""
    corpora_by_wordnet = defaultdict(list)
    for corpus in wordnets.list_sense_corpora(get_request_user(request)):
        if languages.get_primary_subtag(corpus.language) != "en":
            language_name = languages.get_language_name(corpus.language)
            corpora_by_wordnet[language_name, corpus.language, corpus.sample].append(corpus)
    rows = [(*key, corpora_by_wordnet[key]) for key in sorted(corpora_by_wordnet)]
    return render(request, "senses/wordnets.html", {"wordnets": rows})


@require_safe
def show_wordnet(request: HttpRequest, language: str) -> HttpResponse:
    sample = "sample" in request.GET
    viewers = _get_viewers_or_404(request, language, sample)
    wordnet = build_gold_wordnet(viewers.items())
    query = request.GET.get("q", "").replace("\x00", "").strip()[:MAX_QUERY_LENGTH]
    matches = wordnets.search_wordnet(wordnet, query, sample)
    page = Paginator(list(matches), PAGE_SIZE).get_page(request.GET.get("page"))
    sense_descriptions = describe_senses((entry.sense for entry in page), sample)
    context = {
        "language": language,
        "language_name": languages.get_language_name(language),
        "sample": sample,
        "query": query,
        "page": page,
        "rows": [(entry, sense_descriptions[entry.sense], matches[entry]) for entry in page],
        "lemma_count": len({entry.lemma for entry in wordnet}),
        "sense_count": len({entry.sense for entry in wordnet}),
        "entry_count": len(wordnet),
        "unreviewed_counts": wordnets.count_unreviewed_lemmas(viewers),
    }
    return render(request, "senses/wordnet.html", context)


@require_safe
def export_wordnet(request: HttpRequest, language: str, extension: wordnets.WordnetExtension) -> HttpResponse:
    sample = "sample" in request.GET
    with read_snapshot():
        viewers = _get_viewers_or_404(request, language, sample)
        wordnet = build_gold_wordnet(viewers.items())
    content = wordnets.serialize_wordnet(wordnet, viewers.keys(), language=language, sample=sample, extension=extension)
    disposition = content_disposition_header(as_attachment=True, filename=f"wn-orpail-{language}.{extension}")
    return HttpResponse(content, content_type=CONTENT_TYPES[extension], headers={"Content-Disposition": disposition})


def _get_viewers_or_404(request: HttpRequest, language: str, sample: bool) -> dict[Corpus, Viewer]:
    viewers = wordnets.get_corpus_viewers(get_request_user(request), language, sample)
    if not viewers:
        raise Http404
    return viewers


@require_POST
def import_wordnet_examples(request: HttpRequest) -> HttpResponse:
    """Start the job that makes an English corpus of WordNet's example sentences."""
    require_admin(request)
    user = get_request_user(request)
    title = _("Making a corpus of WordNet's examples")
    call = bind_task(run_wordnet_examples_import, user_id=user.pk)
    return redirect(jobs.start_job(user=user, title=title, call=call))


urlpatterns = [
    path("wordnet-examples/", import_wordnet_examples, name="wordnet-examples"),
    path("wordnets/", list_wordnets, name="wordnets"),
    path("wordnets/<slug:language>/", show_wordnet, name="wordnet"),
    path("wordnets/<slug:language>/omw.tab", export_wordnet, {"extension": "tab"}, name="wordnet-omw"),
    path("wordnets/<slug:language>/lmf.xml", export_wordnet, {"extension": "xml"}, name="wordnet-lmf"),
]
