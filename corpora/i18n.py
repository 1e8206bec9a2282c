"""`gettext` for the packages that must not import Django."""

from collections.abc import Callable

# `CorporaConfig.ready` sets this to Django's `gettext`. Until then, messages stay in English.
translator: Callable[[str], str] = str


def gettext(message: str) -> str:
    """Return `message` in the active language."""
    return translator(message)


def gettext_noop(message: str) -> str:
    """Mark `message` for the translation catalogue, and return it untranslated."""
    return message
