"""Telling users the size of the encoders' download before it starts."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from corpora.localization import format_number
from models.common.encoder_store import get_download_size

BYTES_PER_MEGABYTE = 10**6


def describe_download(encoders: Iterable[str]) -> str:
    """Return a sentence that states the size of the download that `encoders` need, or "" if they need none."""
    byte_count = get_download_size(encoders)
    if not byte_count:
        return ""
    size = format_number(byte_count / BYTES_PER_MEGABYTE)
    return _("The encoder needs a download of %(size)s MB, once.") % {"size": size}
