"""Training the recipe "encoder" in two steps, so that nobody waits: a light version, then the encoder version."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from corpora.exceptions import UserError
from models.models import ENCODER_RECIPE, LIGHT_RECIPE
from models.services.components import AnyComponent, TrainingOptions


def needs_light_version(component: AnyComponent, language: str, options: TrainingOptions, sample: bool) -> bool:
    """Return whether `options` request an encoder version, and the language has no version yet or a light one."""
    if LIGHT_RECIPE not in component.recipes or component.resolve_recipe(options, sample) != ENCODER_RECIPE:
        return False
    version = component.get_active_version(language, sample)
    return version is None or version.recipe == LIGHT_RECIPE


@contextmanager
def explain_failed_upgrade(component: AnyComponent, language: str, sample: bool) -> Iterator[None]:
    """If the block raises `UserError`, record on the active light version why it stays, and say so in the error."""
    try:
        yield
    except UserError as error:
        version = component.get_active_version(language, sample)
        if version is None or version.recipe != LIGHT_RECIPE:
            raise
        reason, _separator, _details = str(error).partition("\n")
        version.metrics |= {ENCODER_RECIPE: reason}
        version.save(update_fields=["metrics"])
        raise UserError(_("%(version)s stays active. %(error)s") % {"version": version, "error": error}) from error
