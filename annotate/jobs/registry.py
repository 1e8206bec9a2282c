"""Tasks: the functions that jobs run. A job stores its task's name, which stays the same when the function moves.

@register_task("count-tokens")
def run_token_count(progress: Progress, corpus_id: int) -> TaskResult: ...

start_job(user=user, title=title, call=bind_task(run_token_count, corpus_id=corpus.pk))
"""

import inspect
import json
from annotationlib import Format
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Concatenate

from django.conf import settings

from corpora.progress import Progress


@dataclass(frozen=True)
class TaskResult:
    """What the page of a finished job shows: a message, and a link to `url` if there is one."""

    message: str = ""
    url: str = ""


@dataclass(frozen=True)
class TaskCall:
    """The name of a registered task and its keyword arguments, as a `Job` row stores them. See `bind_task`."""

    task_name: str
    arguments: dict[str, object]


@dataclass(frozen=True)
class SubtaskPlan:
    """Returned by a task to divide its work among runners. The job ends with `result` once all `calls` are done.

    Each call reports the progress of the whole job.
    """

    calls: Sequence[TaskCall]
    result: TaskResult


@dataclass(frozen=True)
class Pause:
    """Returned by a task that can resume, to let the queued jobs run first. It is then called again."""


type TaskOutcome = TaskResult | SubtaskPlan | Pause
type Task[**P] = Callable[Concatenate[Progress, P], TaskOutcome]

_TASKS: dict[str, Task[...]] = {}


def register_task[F: Task[...]](name: str) -> Callable[[F], F]:
    """Register the decorated function as `name`. Queued jobs store `name` and the parameter names: rename neither.

    A task is called again if its runner crashes, so it must be idempotent.
    """

    def register_function(function: F) -> F:
        _TASKS[name] = function
        return function

    return register_function


def bind_task[**P](task: Task[P], /, *args: P.args, **kwargs: P.kwargs) -> TaskCall:
    """Return a call of `task` with the given arguments, which mypy checks against the parameters after `progress`.

    Raises `TypeError` unless they are keyword arguments that fit the signature and can be encoded as JSON. The task
    receives them as JSON decodes them: a tuple arrives as a list.
    """
    task_name = get_task_name(task)
    if args:
        raise TypeError(f"Task {task_name} takes keyword arguments only, but got the positional arguments {args}.")
    # Evaluating the annotations would resolve the lazy imports of the task's module.
    inspect.signature(task, annotation_format=Format.STRING).bind(None, **kwargs)
    return TaskCall(task_name, json.loads(json.dumps(kwargs)))


def get_task_name(task: Task[...]) -> str:
    """Return the name under which `task` is registered."""
    return {function: name for name, function in _TASKS.items()}[task]


def load_task(name: str) -> Task[...]:
    """Import `settings.TASK_MODULES`, and return the task that is registered as `name`."""
    for module_name in settings.TASK_MODULES:
        import_module(module_name)
    return _TASKS[name]
