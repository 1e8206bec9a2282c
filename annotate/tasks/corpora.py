"""The tasks that process a whole corpus: recomputing its gold, checking its gold against the models, and erasing it."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from annotate import jobs
from annotate.jobs.registry import TaskResult, bind_task, register_task
from annotate.models import Job
from annotate.tasks.encoding import start_encoding
from corpora.models import Corpus
from corpora.progress import Progress
from corpora.services import deletion
from corpora.services.derived_fields import count_forms, recompute_derived_fields
from corpora.services.sentences import update_absent_layers
from models.services.components import list_pipeline
from models.services.suggestions import compare_gold_with_models, refresh_corpus_suggestions

# The fields of `Corpus` that determine which annotations are gold.
GOLD_RULE_FIELDS = ("layers", "tag_column", "quorum", "quorum_percent")


def start_recount(*, user: User, corpus: Corpus, stale_layers: Sequence[str] = ()) -> Job:
    """Queue `run_recount`. Call this in the transaction that changes `GOLD_RULE_FIELDS`, so that no crash skips it."""
    title = _("Apply the new rules for gold to %(corpus)s") % {"corpus": corpus}
    call = bind_task(run_recount, corpus_id=corpus.pk, stale_layers=list(stale_layers))
    return jobs.start_job(user=user, title=title, call=call, corpus=corpus)


@register_task("recount-corpus")
def run_recount(progress: Progress, corpus_id: int, stale_layers: Sequence[str] = ()) -> TaskResult:
    """Recompute the derived fields of every sentence of a corpus, and then its suggestions in `stale_layers`."""
    result = _recount_until_current(progress, corpus_id, applied_rules=None)
    if stale_layers:
        corpus = Corpus.objects.get(pk=corpus_id)
        for component in list_pipeline():
            if not set(component.assigns).isdisjoint(stale_layers):
                refresh_corpus_suggestions(component, corpus, progress)
        start_encoding(corpus.language, corpus.sample)
    return result


@register_task("recount-after-upgrade")
def run_upgrade_recount(progress: Progress, corpus_id: int) -> TaskResult:
    """Recompute the derived fields that an earlier release stored, and the form frequencies. A migration queues it."""
    corpus = Corpus.objects.filter(pk=corpus_id).first()
    if corpus is None:
        return TaskResult(_("The corpus has been erased."))
    applied_rules = _get_gold_rules(corpus)
    update_absent_layers(corpus)
    unfinished_sentences = corpus.sentences.included().filter(is_gold=False).values_list("content", flat=True)
    recompute_derived_fields(corpus, progress, count_forms(unfinished_sentences.iterator()))
    return _recount_until_current(progress, corpus_id, applied_rules)


def _recount_until_current(progress: Progress, corpus_id: int, applied_rules: list[object] | None) -> TaskResult:
    """Recount a corpus until its rules equal `applied_rules`, which are those of the last recount.

    Rules that change while this job runs start no second job, so this one must check them again after each recount.
    """
    while True:
        corpus = Corpus.objects.get(pk=corpus_id)
        current_rules = _get_gold_rules(corpus)
        if current_rules == applied_rules:
            return TaskResult(_("The new rules hold for every sentence."), corpus.get_absolute_url())
        applied_rules = current_rules
        recompute_derived_fields(corpus, progress)


def _get_gold_rules(corpus: Corpus) -> list[object]:
    return [getattr(corpus, name) for name in GOLD_RULE_FIELDS]


@register_task("check-gold")
def run_gold_check(progress: Progress, corpus_id: int) -> TaskResult:
    """Run the active models on a corpus, gold sentences included, so that their disagreements can be listed."""
    corpus = Corpus.objects.get(pk=corpus_id)
    compare_gold_with_models(corpus, progress)
    return TaskResult(_("The gold has been compared with the model."), reverse("consistency", args=[corpus_id]))


@register_task("erase-corpus")
def run_corpus_erasure(progress: Progress, corpus_id: int) -> TaskResult:
    """Permanently delete the rows of a corpus that has been marked as deleted."""
    deletion.purge_corpus(corpus_id)
    return TaskResult(_("The corpus has been erased."), reverse("deleted-corpora"))
