"""Formatting numbers for the active locale. In a template, `floatformat:"0g"` does the same as `format_number`."""

from collections.abc import Callable

from corpora.i18n import gettext as _

# Adds the locale's separators to a number such as "1492.5". `CorporaConfig.ready` sets it, so that formats and
# learners need not import Django.
localize_digits: Callable[[str], str] = str


def format_number(value: float, decimal_places: int = 0) -> str:
    """Return `value` rounded to `decimal_places`, with the locale's separators: 1,492.5 or 1 492,5."""
    return localize_digits(f"{value:.{decimal_places}f}")


def format_percent(percent: float, decimal_places: int = 1) -> str:
    """Return `percent`, which is on a scale of 0 to 100, with the locale's percent sign: 12.5% or 12,5 %."""
    return _("%(number)s%%") % {"number": format_number(percent, decimal_places)}
