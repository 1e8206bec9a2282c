"""Background jobs. A task is a registered function, and a job is a `Job` row that records one call of a task.

A worker (`worker`) supervises runner processes (`process`), which claim jobs (`queue`) and run them (`executor`).
"""

# Lazy, because a runner imports `annotate.jobs.process` before Django is set up.
lazy from annotate.jobs.queue import cancel_job, retry_job, start_job

__all__ = ["cancel_job", "retry_job", "start_job"]
