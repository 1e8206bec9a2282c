"""The product's settings for real worker processes, with an additional task module."""

from annotate.settings import *  # noqa: F403
from annotate.settings import TASK_MODULES

TASK_MODULES = [*TASK_MODULES, "tests.support.blocking_task"]
