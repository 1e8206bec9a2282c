"""The tasks that train, activate and measure models. A model serves a whole language, so only admins train one."""

from collections.abc import Sequence

import msgspec
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _
from msgspec.structs import replace

from annotate import jobs
from annotate.jobs.registry import TaskResult, bind_task, register_task
from annotate.models.job import Job
from annotate.permissions import require_admin_user
from annotate.tasks.encoding import start_encoding
from annotate.tasks.projection import start_reprojection
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.localization import format_number
from corpora.models import Corpus
from corpora.progress import Progress
from models.models import ENCODER_RECIPE, LIGHT_RECIPE, ModelVersion
from models.services.companions import train_with_companions
from models.services.components import COMPONENTS, AnyComponent, TrainingOptions, get_pipeline_component, list_pipeline
from models.services.downloads import describe_download
from models.services.light_first import explain_failed_upgrade, needs_light_version
from models.services.pos.component import TAGGER
from models.services.retraining import claim_due_retraining
from models.services.rollback import replace_model_output
from models.services.suggestions import refresh_corpus_suggestions
from models.services.training import rescore_version, train_component
lazy from models.services.pos.report import create_tagger_report


def start_training(
    *,
    user: User,
    language: str,
    kind: str,
    sample: bool = False,
    corpora: Sequence[Corpus] = (),
    promote_untested: bool = False,
    **options: object,
) -> Job:
    """Queue the training of the component `kind`. `options` are JSON values for the fields of its `options_class`."""
    require_admin_user(user)
    component = get_pipeline_component(kind)
    language = languages.normalize_language_code(language)
    call = bind_task(
        run_training,
        kind=kind,
        language=language,
        sample=sample,
        corpus_ids=[corpus.pk for corpus in corpora],
        options=options,
        promote_untested=promote_untested,
    )
    return jobs.start_job(user=user, title=_get_training_title(component, language), call=call)


def retrain_if_due(corpus: Corpus) -> list[Job]:
    """Queue the automatic retrainings that are due in the language of `corpus`. Call it after saving judgements.

    Each one repeats the options and the corpora of its component's active version.
    """
    policy = claim_due_retraining(corpus.language, corpus.sample)
    if policy is None:
        return []
    started_jobs = []
    for component in list_pipeline():
        if not component.retrains_automatically:
            continue
        version = component.get_active_version(corpus.language, corpus.sample)
        options = replace(component.get_version_options(version), recipe=version.recipe) if version else {}
        call = bind_task(
            run_training,
            kind=component.name,
            language=corpus.language,
            sample=corpus.sample,
            corpus_ids=version.options.get("corpora", []) if version else [],
            options=msgspec.to_builtins(options),
            automatic=True,
        )
        title = _get_training_title(component, corpus.language)
        started_jobs.append(jobs.start_job(user=policy.retrain_as, title=title, call=call))
    if corpus.source_id:
        started_jobs.append(start_reprojection(user=None, corpus=corpus))
    return started_jobs


def _get_training_title(component: AnyComponent, language: str) -> str:
    values = {"language": languages.get_language_name(language), "component": str(component.label).lower()}
    return _("Train the %(language)s %(component)s") % values


@register_task("train-model")
def run_training(
    progress: Progress,
    kind: str,
    language: str,
    sample: bool,
    corpus_ids: list[int],
    options: dict[str, object],
    promote_untested: bool = False,
    automatic: bool = False,
) -> TaskResult:
    """Run `train_with_companions`, with the light recipe if `needs_light_version`. Unknown `options` are ignored."""
    component = get_pipeline_component(kind)
    corpora = _get_chosen_corpora(corpus_ids)
    requested_options = msgspec.convert(options, component.options_class)
    is_interim = needs_light_version(component, language, requested_options, sample)
    version, *companion_versions = train_with_companions(
        component,
        language,
        replace(requested_options, recipe=LIGHT_RECIPE) if is_interim else requested_options,
        sample=sample,
        corpora=corpora,
        promote_untested=promote_untested,
        is_automatic=automatic,
        progress=progress,
    )
    lines = [trained.summary for trained in (version, *companion_versions)]
    if is_interim:
        lines += [_("The encoder version follows as a job."), describe_download(component.list_encoders())]
        start_encoder_training(version, requested_options, corpora)
    start_encoding(language, sample)
    return TaskResult("\n".join(filter(None, lines)), version.get_absolute_url())


def _get_chosen_corpora(corpus_ids: Sequence[int]) -> list[Corpus]:
    corpora = list(Corpus.objects.published().filter(pk__in=corpus_ids))
    # An empty list would select every corpus.
    if corpus_ids and not corpora:
        raise UserError(_("The corpora that were chosen for this training have been deleted. Choose others."))
    return corpora


def start_encoder_training(
    light_version: ModelVersion, options: TrainingOptions, corpora: Sequence[Corpus], *, refresh: bool = True
) -> Job:
    """Queue the training of the encoder version that follows `light_version`. It has no user, so there is only one."""
    call = bind_task(
        run_encoder_training,
        kind=light_version.kind,
        language=light_version.language,
        sample=light_version.sample,
        corpus_ids=[corpus.pk for corpus in corpora],
        options=msgspec.to_builtins(replace(options, recipe=ENCODER_RECIPE)),
        promote_untested=light_version.is_active,
        refresh=refresh,
    )
    title = _get_training_title(COMPONENTS[light_version.kind], light_version.language)
    return jobs.start_job(user=None, title=_("%(title)s with the encoder") % {"title": title}, call=call)


@register_task("train-encoder-version")
def run_encoder_training(
    progress: Progress,
    kind: str,
    language: str,
    sample: bool,
    corpus_ids: list[int],
    options: dict[str, object],
    promote_untested: bool,
    refresh: bool,
) -> TaskResult:
    """Train the version that follows a light one. `promote_untested` tells whether that one was activated."""
    component = get_pipeline_component(kind)
    with explain_failed_upgrade(component, language, sample):
        version = train_component(
            component,
            language,
            msgspec.convert(options, component.options_class),
            sample=sample,
            corpora=_get_chosen_corpora(corpus_ids),
            promote_untested=promote_untested,
            refresh=refresh,
            progress=progress,
        )
    if refresh:
        start_encoding(language, sample)
    return TaskResult(version.summary, version.get_absolute_url())


@register_task("refresh-suggestions")
def refresh_model_output(progress: Progress, kind: str, language: str, sample: bool) -> TaskResult:
    """Replace the suggestions of other versions, after an admin has activated a version of `kind`."""
    replace_model_output(COMPONENTS[kind], language, sample, progress)
    start_encoding(language, sample)
    return TaskResult(_("The suggestions now come from this version."), get_training_url(language, sample))


@register_task("rescore-versions")
def rescore_versions(progress: Progress, ids: list[int], link: str) -> TaskResult:
    """Score the versions `ids` on the current test sentences. The job's result links to the URL `link`."""
    lines = [f"{version}: {rescore_version(version, progress)}" for version in ModelVersion.objects.filter(pk__in=ids)]
    return TaskResult("\n".join(lines), link)


@register_task("suggest-tags")
def suggest_corpus_tags(progress: Progress, corpus_id: int) -> TaskResult:
    corpus = Corpus.objects.get(pk=corpus_id)
    sentence_count = refresh_corpus_suggestions(TAGGER, corpus, progress)
    start_encoding(corpus.language, corpus.sample)
    message = _("Sentences tagged: %(count)s.") % {"count": format_number(sentence_count)}
    return TaskResult(message, corpus.get_absolute_url())


@register_task("measure-tagger")
def measure_tagger(progress: Progress, corpus_id: int) -> TaskResult:
    create_tagger_report(Corpus.objects.get(pk=corpus_id), progress)
    return TaskResult(_("The report is ready."), reverse("tagger-report", args=[corpus_id]))


def get_training_url(language: str, sample: bool, page: str = "training") -> str:
    """Return the URL of a language's training page, or of its other page with the URL name `page`."""
    return reverse(page, args=[language], query={"sample": 1} if sample else None)
