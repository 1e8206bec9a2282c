"""The callback through which long-running functions report their progress, and its division into phases."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from corpora.i18n import gettext as _
from corpora.localization import format_number

# Called with the number of completed units, their total (0 if unknown) and the name of the step. It may raise an
# exception to cancel the operation.
Progress = Callable[[int, int, str], None]

# The `total` that phases report, which is displayed as a percentage. It is not round, so that no count equals it.
FRACTION_TOTAL = 1_000_003


def ignore_progress(done: int, total: int, step: str) -> None:
    """The default `Progress`, which does nothing."""


def split_progress(progress: Progress, weights: Sequence[float]) -> list[Progress]:
    """Return a callback for each consecutive phase of a work, whose `weights` are their relative durations.

    Each counts its own units from zero, and `progress` receives the fraction of the whole. A phase may be split again.
    """
    total_weight = sum(weights) or 1
    bounds = [weight / total_weight for weight in accumulate(weights, initial=0)]
    return [_Phase(progress, start, end) for start, end in pairwise(bounds)]


class _Phase:
    """A `Progress` that advances `progress` from the fraction `start` to `end`, and never moves it back."""

    def __init__(self, progress: Progress, start: float, end: float) -> None:
        self.progress = progress
        self.start = start
        self.end = end
        self.fraction = 0.0

    def __call__(self, done: int, total: int, step: str) -> None:
        if total:
            self.fraction = max(self.fraction, min(done / total, 1))
        whole_fraction = self.start + self.fraction * (self.end - self.start)
        step = step if total == FRACTION_TOTAL else describe_step(done, total, step)
        self.progress(round(whole_fraction * FRACTION_TOTAL), FRACTION_TOTAL, step)


def describe_step(done: int, total: int, step: str) -> str:
    """Return `step` with its counts, such as "Translating: 10 of 40"."""
    if total:
        values = {"step": step, "done": format_number(done), "total": format_number(total)}
        return _("%(step)s: %(done)s of %(total)s") % values
    if done:
        return _("%(step)s: %(done)s") % {"step": step, "done": format_number(done)}
    return str(step)
