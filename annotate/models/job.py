"""The `Job` table, which is the job queue and also holds each job's progress and result."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from corpora.models import Corpus, Role
from corpora.progress import FRACTION_TOTAL


class JobState(models.TextChoices):
    """The states of a job. `annotate.jobs.queue` has the transitions."""

    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    CANCELLED = "cancelled", _("Cancelled")


ACTIVE_STATES = (JobState.QUEUED, JobState.RUNNING)
RETRYABLE_STATES = (JobState.FAILED, JobState.CANCELLED)


class JobQuerySet(models.QuerySet["Job"]):
    """Filters on the state and the visibility of jobs."""

    def active(self) -> JobQuerySet:
        return self.filter(state__in=ACTIVE_STATES)

    def queued(self) -> JobQuerySet:
        return self.filter(state=JobState.QUEUED)

    def running(self) -> JobQuerySet:
        return self.filter(state=JobState.RUNNING)

    def get_next_id(self, accepts_subtasks: bool) -> int | None:
        """Return the id of the oldest queued job.

        Subtasks come after the other jobs, and paused jobs after them, so that a long job does not delay the others.
        """
        jobs = self.queued()
        if not accepts_subtasks:
            jobs = jobs.filter(parent=None)
        ordering = [models.F(name).asc(nulls_first=True) for name in ("started_at", "parent")]
        return jobs.order_by(*ordering, "pk").values_list("pk", flat=True).first()

    def visible_to(self, user: User) -> JobQuerySet:
        """Select the top-level jobs that `user` started or whose corpus `user` manages. An admin sees all of them."""
        jobs = self.filter(parent=None)
        if user.is_superuser:
            return jobs
        managed_corpora = user.memberships.filter(role=Role.MANAGER).values("corpus")
        return jobs.filter(models.Q(user=user) | models.Q(corpus__in=managed_corpora))


class Job(models.Model):
    """One call of a background task."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="jobs")
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="jobs")
    title = models.TextField()
    # A name in `annotate.jobs.registry`, and the task's keyword arguments.
    task = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    # The interface language of `user`, in which `step` and `result` are written.
    language = models.CharField(max_length=10)
    # Set on a subtask.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="subtasks")

    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    # "host:pid" of the runner process, and when it was last known to be alive. Both are empty while subtasks run.
    runner = models.CharField(max_length=100, blank=True)
    heartbeat = models.DateTimeField(null=True)
    crash_count = models.PositiveSmallIntegerField(default=0)
    is_cancelling = models.BooleanField(default=False)

    # The arguments of the task's latest `progress` call, and the estimated end of the job.
    step = models.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    step_ends_at = models.DateTimeField(null=True)
    # The message and URL of the `TaskResult`. For a failed job, `result` is the error message.
    result = models.TextField(blank=True)
    result_url = models.TextField(blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def can_retry(self) -> bool:
        return self.state in RETRYABLE_STATES

    @property
    def time_left(self) -> timedelta | None:
        """The estimate, or None if there is none or it has been exceeded."""
        now = timezone.now()
        if self.state != JobState.RUNNING or self.step_ends_at is None or self.step_ends_at < now:
            return None
        return _compute_duration(now, self.step_ends_at)

    @property
    def percent_done(self) -> float | None:
        """The progress as a percentage, if it is a fraction of the whole job and not a count."""
        return 100 * self.done / self.total if self.total == FRACTION_TOTAL else None

    @property
    def duration(self) -> timedelta | None:
        return _compute_duration(self.started_at, self.finished_at)


def _compute_duration(start: datetime | None, end: datetime | None) -> timedelta | None:
    """Return `end - start` in whole seconds, and at least one second. Return None if either is unknown."""
    if start is None or end is None:
        return None
    return timedelta(seconds=max(1, round((end - start).total_seconds())))
