"""A task for real workers, which signals that it has started and blocks until a test releases it."""

import os
from pathlib import Path

from annotate.jobs.registry import TaskResult, register_task
from harness.servers import wait_until


@register_task("test-block")
def block_until_released(progress, signal_directory, reports_progress=True):
    """Create `started-<pid>` in `signal_directory`, then block until a file named `release` exists there."""
    Path(signal_directory, f"started-{os.getpid()}").touch()

    def is_released():
        if reports_progress:
            progress(1, 2, "Waiting")
        return Path(signal_directory, "release").exists()

    wait_until(is_released)
    return TaskResult("Released.")
