"""The progress of a whole job, and its time left."""

from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from annotate import eta
from corpora.progress import FRACTION_TOTAL, split_progress

REPORTS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=5)


@given(st.lists(st.tuples(st.integers(0, 9), REPORTS), max_size=4))
def test_the_whole_never_moves_back_whatever_its_phases_report(phases):
    positions = []
    callbacks = split_progress(lambda done, total, step: positions.append(done), [weight for weight, _ in phases])
    for callback, (_weight, reports) in zip(callbacks, phases, strict=True):
        for nested_callback in split_progress(callback, [1, 2]):
            for done, total in reports:
                nested_callback(done, total, "Step")
    assert positions == sorted(positions)
    assert all(0 <= position <= FRACTION_TOTAL for position in positions)


def test_a_phase_keeps_its_own_counts_in_the_step():
    reports = []
    _first, second = split_progress(lambda done, total, step: reports.append((round(done / total, 2), step)), [1, 1])
    second(10, 20, "Translating")
    assert reports == [(0.75, "Translating: 10 of 20")]


def test_a_step_without_a_count_does_not_distort_the_time_left(monkeypatch):
    estimator = eta.EtaEstimator()
    for second, done in [(0, 0), (10, 199), (20, 200)]:
        monkeypatch.setattr(eta.time, "monotonic", lambda second=second: second)
        estimate = estimator.estimate_time_left(done, 1000)
    assert estimate == timedelta(seconds=80)


def test_a_slow_start_does_not_distort_the_time_left(monkeypatch):
    estimator = eta.EtaEstimator()
    estimates = {}
    for second in range(200):
        monkeypatch.setattr(eta.time, "monotonic", lambda second=second: second)
        # After a minute of loading, one unit a second.
        estimates[second] = estimator.estimate_time_left(max(second - 60, 0), 3000)
    assert estimates[70] is None
    assert estimates[120] == timedelta(minutes=49)
