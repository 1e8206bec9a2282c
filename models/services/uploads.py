"""Adding a model version from an archive that was downloaded from this site or another."""

from typing import IO

import msgspec
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core import languages
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from models.models import ModelVersion, PromotionStatus
from models.services.components import COMPONENTS
from models.services.versions import ModelMetadata, store_archive
lazy from models.common import serialization

# The `max_length` of `ModelVersion.recipe`.
MAX_RECIPE_LENGTH = 50


def import_version(file: IO[bytes]) -> ModelVersion:
    """Store `file` as an inactive version. Raise `UserError` unless its component can load it."""
    raw_metadata, data = serialization.read_model_archive(file)
    try:
        metadata = msgspec.convert(raw_metadata, ModelMetadata)
        if metadata.kind not in COMPONENTS:
            message = _("There is no kind of model “%(kind)s”. Choose one of: %(kinds)s.")
            raise UserError(message % {"kind": metadata.kind, "kinds": ", ".join(COMPONENTS)})
        component = COMPONENTS[metadata.kind]
        component.check_format_version(metadata.component_format_version)
        component.from_data(data, metadata.component_format_version)
    except (msgspec.ValidationError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise UserError(_("This model's file is damaged: %(cause)s.") % {"cause": error}) from error
    version = metadata.build_version()
    version.language = languages.normalize_language_code(metadata.language)
    version.recipe = normalize_text(metadata.recipe)[:MAX_RECIPE_LENGTH]
    # The corpus ids may be those of another site.
    version.sources = [replace(source, corpus=None) for source in metadata.sources]
    version.promotion_status = PromotionStatus.UPLOADED
    store_archive(version, file)
    return version
