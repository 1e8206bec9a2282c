"""The checks that an import, its preview and its job share, made before any file is read."""

from collections.abc import Sequence
from pathlib import Path

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.archives import sanitize_os_string
from corpora.core import languages
from corpora.core.normalization import normalize_text
from corpora.core.tagsets import UPOS
from corpora.exceptions import UserError
from corpora.formats.encodings import normalize_encoding_name
from corpora.formats.tabular.headers import COLUMN_ROLES
from corpora.imports.detection import UNKNOWN_LANGUAGE, get_default_corpus_name, get_readable_formats
from corpora.imports.options import MAX_CORPUS_NAME_LENGTH, MAX_LICENCE_LENGTH, ImportOptions
from corpora.models import Corpus, Role
from corpora.services.document_grouping import SentenceIdPattern


def validate_import_options(options: ImportOptions, paths: Sequence[Path]) -> ImportOptions:
    """Return `options` with normalized text and language code, or raise UserError.

    If `options.corpus` is empty, the corpus is named after the first of `paths`.
    """
    name = _normalize_option(options.corpus.strip() or get_default_corpus_name(paths))
    licence = _normalize_option(options.licence)
    if not 0 < len(name) <= MAX_CORPUS_NAME_LENGTH:
        message = _("The corpus name has %(length)s characters. Choose a name of 1 to %(limit)s characters.")
        raise UserError(message % {"length": len(name), "limit": MAX_CORPUS_NAME_LENGTH})
    if len(licence) > MAX_LICENCE_LENGTH:
        message = _("The licence has %(length)s characters. Shorten it to %(limit)s characters at most.")
        raise UserError(message % {"length": len(licence), "limit": MAX_LICENCE_LENGTH})
    if invalid_roles := set(options.columns or ()) - {"", *COLUMN_ROLES}:
        message = _("“%(role)s” is not a column role. Choose from: %(roles)s.")
        raise UserError(message % {"role": min(invalid_roles), "roles": " ".join(COLUMN_ROLES)})
    if invalid_tags := set(options.tag_map.values()) - set(UPOS):
        message = _("“%(tag)s” is not a UPOS. Choose from: %(tags)s.")
        raise UserError(message % {"tag": min(invalid_tags), "tags": " ".join(UPOS)})
    if options.format and options.format not in get_readable_formats():
        message = _("Orpail does not read “%(format)s”. Choose one of: %(formats)s.")
        raise UserError(message % {"format": options.format, "formats": ", ".join(get_readable_formats())})
    if options.pattern:
        # The constructor raises UserError for an invalid pattern.
        SentenceIdPattern(options.pattern)
    language = languages.normalize_language_code(options.language) if options.language else ""
    encoding = normalize_encoding_name(options.encoding) if options.encoding else ""
    credit = _normalize_option(options.credit)
    is_name_inferred = options.is_name_inferred or not options.corpus.strip()
    return replace(
        options,
        corpus=name,
        is_name_inferred=is_name_inferred,
        language=language,
        encoding=encoding,
        licence=licence,
        credit=credit,
    )


def _normalize_option(text: str) -> str:
    return normalize_text(sanitize_os_string(text))


def get_target_corpus(options: ImportOptions, owner: User | None) -> Corpus | None:
    """Return the corpus named `options.corpus`, or None if there is none.

    Raise UserError if it cannot take this import, or if `owner` is given and does not manage it.
    """
    corpus = Corpus.objects.filter(name=options.corpus, deleted_at=None).first()
    if corpus is None:
        return None
    details = {"name": corpus.name, "language": corpus.language}
    if owner:
        viewer = corpus.get_viewer(owner)
        if viewer is None or not Role.MANAGER.is_held_by(viewer):
            message = _("The name “%(name)s” is taken, and only its managers can add to it. Choose another.")
            raise UserError(message % details)
    if corpus.source_id or corpus.sample != options.sample:
        raise UserError(_("“%(name)s” is a projection or a sample. Import into another corpus.") % details)
    if options.language and corpus.language not in (options.language, UNKNOWN_LANGUAGE):
        raise UserError(_("“%(name)s” is in the language %(language)s. Import into another corpus.") % details)
    return corpus
