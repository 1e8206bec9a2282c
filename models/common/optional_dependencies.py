"""Detect the `neural` extra, which converts translation models, without importing it."""

from importlib.util import find_spec

from corpora.exceptions import UserError
from corpora.i18n import gettext as _


def has_neural_extra() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def require_neural_extra(feature_name: str) -> None:
    """Raise `UserError` if the extra is missing. `feature_name` is translated, and is the subject of the message."""
    if not has_neural_extra():
        message = _("%(purpose)s needs the neural extra. In Orpail's directory, run: make neural")
        raise UserError(message % {"purpose": feature_name})
