"""Accuracy, with its sample size and confidence interval."""

import math

from msgspec import Struct

from corpora.i18n import gettext as _
from corpora.localization import format_number

# The quantile of the standard normal distribution for a two-sided 95% interval.
Z_95 = 1.96


class Score(Struct, frozen=True):
    """The number of correct predictions out of `total`. The field names are stored JSON keys."""

    correct: int = 0
    total: int = 0

    def __add__(self, other: Score) -> Score:
        return Score(self.correct + other.correct, self.total + other.total)

    def __str__(self) -> str:
        if not self.total:
            return _("not measured")
        percent = format_number(self.percent, 2)
        margin = format_number(self.margin_of_error, 2)
        return f"{percent} ± {margin} (n = {format_number(self.total)})"

    @property
    def percent(self) -> float:
        return 100 * self.correct / self.total if self.total else 0.0

    @property
    def margin_of_error(self) -> float:
        """Half the width of the 95% Wilson interval, in percentage points. Unlike Wald's, it is not zero at 100%."""
        if not self.total:
            return 100.0
        proportion = self.correct / self.total
        z_squared = Z_95 * Z_95
        variance = proportion * (1 - proportion) * self.total
        return 100 * Z_95 * math.sqrt(variance + z_squared / 4) / (self.total + z_squared)
