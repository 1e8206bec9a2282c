"""The SVG coordinates of an accuracy chart's points and ticks. `templates/models/plot.html` draws them."""

import math
from collections.abc import Mapping, Sequence
from typing import TypedDict

from corpora.localization import format_number

# The edges of the plot area, in the units of the template's viewBox.
PLOT_LEFT = 50
PLOT_RIGHT = 510
PLOT_TOP = 12
PLOT_BOTTOM = 250
# The gap between each side of the plot area and the nearest x tick.
X_PADDING = 15
# SVG paths of a circle, a square and a triangle, so that series differ in shape as well as in colour.
MARKER_PATHS = ("m-4,0a4,4 0 1 0 8,0a4,4 0 1 0-8,0", "m-4,-4h8v8h-8z", "m0,-5l5,9h-10z")
# A percentage axis takes the smallest of these steps that covers its values in MAX_TICK_INTERVALS steps.
TICK_STEPS = (2, 5, 10, 20)
MAX_TICK_INTERVALS = 5

# (x value, accuracy in percent, label).
ChartPoint = tuple[float, float, str]


class ChartSeries(TypedDict):
    """One series, ready to draw. Each point is (SVG x, SVG y, tooltip)."""

    name: str
    marker_path: str
    points: list[tuple[int, int, str]]


class Chart(TypedDict):
    """The template's context for one chart. Each tick is (SVG coordinate, value)."""

    series: list[ChartSeries]
    is_curve: bool
    x_ticks: list[tuple[int, int]]
    y_ticks: list[tuple[int, int]]


def build_chart(series: Mapping[str, Sequence[ChartPoint]], *, is_curve: bool) -> Chart | None:
    """Lay out `series`, which maps each name to its points. Return None if there is no point.

    With `is_curve`, the points are joined by lines and the x axis is logarithmic. Otherwise the chart is a scatter
    plot whose axes are both percentages.
    """
    all_points = [point for points in series.values() for point in points]
    if not all_points:
        return None
    x_values = [x for x, _y, _label in all_points]
    x_ticks = sorted({int(x) for x in x_values}) if is_curve else _compute_percent_ticks(x_values)
    y_ticks = _compute_percent_ticks([y for _x, y, _label in all_points])
    transform_x = math.log if is_curve else float

    def scale_x(value: float) -> int:
        origin = transform_x(x_ticks[0])
        axis_range = transform_x(x_ticks[-1]) - origin
        fraction = (transform_x(value) - origin) / axis_range if axis_range else 0.5
        return round(PLOT_LEFT + X_PADDING + (PLOT_RIGHT - PLOT_LEFT - 2 * X_PADDING) * fraction)

    def scale_y(value: float) -> int:
        return round(PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * (value - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]))

    scaled_series = []
    for (name, points), marker_path in zip(series.items(), MARKER_PATHS, strict=False):
        scaled_points = [(scale_x(x), scale_y(y), f"{label}: {format_number(y, 1)}") for x, y, label in points]
        scaled_series.append(ChartSeries(name=name, marker_path=marker_path, points=scaled_points))
    return Chart(
        series=scaled_series,
        is_curve=is_curve,
        x_ticks=[(scale_x(x), x) for x in x_ticks],
        y_ticks=[(scale_y(y), y) for y in y_ticks],
    )


def _compute_percent_ticks(values: Sequence[float]) -> list[int]:
    """Return two or more evenly spaced round percentages that enclose `values`."""
    value_range = max(values) - min(values)
    step = next((step for step in TICK_STEPS if value_range <= MAX_TICK_INTERVALS * step), TICK_STEPS[-1])
    first_tick = min(math.floor(min(values) / step) * step, 100 - step)
    last_tick = max(math.ceil(max(values) / step) * step, first_tick + step)
    return list(range(first_tick, last_tick + 1, step))
