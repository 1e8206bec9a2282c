"""The document metadata keys that filters, reports and taggers use."""

from corpora.core.normalization import fold_case_and_accents
from corpora.i18n import gettext as _
from corpora.i18n import gettext_noop

STANDARD_KEY_LABELS = {"dialect": gettext_noop("Dialect"), "genre": gettext_noop("Genre")}
# The standard key for each folded English, French or German name.
_STANDARD_KEYS = {"dialect": "dialect", "dialecte": "dialect", "dialekt": "dialect", "genre": "genre"}


def normalize_metadata_key(key: str) -> str:
    """Return the standard key that `key` names, such as `dialect` for `Dialecte`, or else `key`."""
    return _STANDARD_KEYS.get(fold_case_and_accents(key), key)


def normalize_metadata(metadata: dict[str, str]) -> dict[str, str]:
    """Return `metadata` with standard keys. A synonym of a key that is already present keeps its own name."""
    normalized: dict[str, str] = {}
    for key, value in metadata.items():
        standard_key = normalize_metadata_key(key)
        is_taken = standard_key in metadata or standard_key in normalized
        normalized[key if is_taken else standard_key] = value
    return normalized


def get_metadata_label(key: str) -> str:
    """Return the translated label of a standard key, or else `key`."""
    return _(STANDARD_KEY_LABELS[key]) if key in STANDARD_KEY_LABELS else key
