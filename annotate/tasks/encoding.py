"""The job that runs a language's encoders on its corpora. It can take hours, so it pauses for other jobs."""

import time

from django.urls import reverse
from django.utils.translation import gettext as _

from annotate import jobs
from annotate.jobs.registry import Pause, TaskResult, bind_task, register_task
from annotate.models.job import Job
from corpora.core import languages
from corpora.progress import Progress
from models.common.devices import get_core_count, limit_threads
from models.services.encoding import has_encoder_version, iter_encoded_batches

# How long it runs before it pauses for a queued job. To resume takes a second or two in a large corpus.
MIN_RUN_SECONDS = 15
# The cores that it leaves to the web server, if the machine has more.
RESERVED_CORE_COUNT = 1


def start_encoding(language: str, sample: bool) -> Job | None:
    """Queue `run_encoding` if `language` has an active encoder version. The job has no user, so there is only one."""
    if not has_encoder_version(language, sample):
        return None
    title = _("Run the encoder on the %(language)s corpora") % {"language": languages.get_language_name(language)}
    return jobs.start_job(user=None, title=title, call=bind_task(run_encoding, language=language, sample=sample))


@register_task("encode-sentences")
def run_encoding(progress: Progress, language: str, sample: bool) -> TaskResult | Pause:
    earliest_pause = time.monotonic() + MIN_RUN_SECONDS
    with limit_threads(get_core_count() - RESERVED_CORE_COUNT):
        for _sentence_count in iter_encoded_batches(language, sample, progress):
            if time.monotonic() >= earliest_pause and Job.objects.queued().exists():
                return Pause()
    return TaskResult(_("Every unfinished sentence has the encoder's suggestions."), reverse("languages"))
