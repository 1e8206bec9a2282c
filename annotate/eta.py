"""Estimating the time left in a job or a command."""

import time
from collections import deque
from datetime import timedelta
from typing import NamedTuple

# An estimate from a shorter measurement, or from a smaller fraction of the work, would be mostly noise.
MIN_ELAPSED_SECONDS = 5
MIN_MEASURED_FRACTION = 0.02
SAMPLE_INTERVAL_SECONDS = 1
# A longer estimate is rounded to minutes.
MAX_EXACT_SECONDS = 180


class _Sample(NamedTuple):
    time: float
    done: int


class EtaEstimator:
    """Extrapolates the faster of two rates: over all the elapsed time, and over its latter half.

    A slow start distorts the first, and a step that reports no count the second.
    It starts again if `total` changes or `done` decreases, which `corpora.progress.split_progress` prevents.
    """

    def __init__(self) -> None:
        self.total = 0
        self.first_sample = _Sample(0, 0)
        self.samples: deque[_Sample] = deque()

    def estimate_time_left(self, done: int, total: int) -> timedelta | None:
        """Return the time needed to get from `done` to `total`, or None if it cannot be estimated yet."""
        now = time.monotonic()
        self._add_sample(_Sample(now, done), total)
        has_enough_time = now - self.first_sample.time >= MIN_ELAPSED_SECONDS
        has_enough_work = done - self.first_sample.done >= MIN_MEASURED_FRACTION * total
        references = [self.first_sample, self.samples[0]]
        if not (has_enough_time and has_enough_work and self.samples[0].done < done < total):
            return None
        seconds = (total - done) / max((done - sample.done) / (now - sample.time) for sample in references)
        if seconds > MAX_EXACT_SECONDS:
            return timedelta(minutes=round(seconds / 60))
        return timedelta(seconds=round(seconds))

    def _add_sample(self, sample: _Sample, total: int) -> None:
        if not self.samples or total != self.total or sample.done < self.samples[-1].done:
            self.total = total
            self.first_sample = sample
            self.samples = deque([sample])
        elif sample.time - self.samples[-1].time >= SAMPLE_INTERVAL_SECONDS:
            self.samples.append(sample)
        midpoint = (self.first_sample.time + sample.time) / 2
        while len(self.samples) > 1 and self.samples[1].time <= midpoint:
            self.samples.popleft()
