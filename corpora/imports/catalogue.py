"""The catalogue of public corpora and wordnets, and their download. Only the URLs in this module are requested."""

import http.client
import re
import urllib.request
import zipfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from corpora import disk, tempdirs
from corpora.archives import check_file_size
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.imports.detection import UNKNOWN_LANGUAGE
from corpora.imports.importer import ImportReport, import_paths
from corpora.imports.options import ImportOptions
from corpora.lexicons.queries import get_active_lexicons, is_wordnet_installed
from corpora.models import Corpus
from corpora.models.lexicon import LexiconKind
from corpora.progress import Progress, ignore_progress

# Every URL names a release or a commit, so that a download's content and licence do not change.
UD_RELEASE = "r2.17"
NLTK_COMMIT = "5db857e6f7df11eabb5e5665836db9ec8df07e28"
NOAH_COMMIT = "7e182cb3945b5d6c7257c6697aede0e1542b12c2"
_NLTK_URL = f"https://raw.githubusercontent.com/nltk/nltk_data/{NLTK_COMMIT}/packages/corpora/"
# The other host that each host may redirect to. GitHub serves a repository's zip from a second host.
_REDIRECT_HOSTS = {"github.com": "codeload.github.com"}
_TIMEOUT_SECONDS = 60
_DOWNLOAD_BLOCK_BYTES = 2**18


@dataclass(frozen=True, kw_only=True)
class CatalogueEntry:
    """A zip that can be downloaded and imported."""

    # The argument of `orpail fetch`, and the name of the resulting corpus.
    name: str
    title: str
    # Empty for a multilingual wordnet.
    language: str
    url: str
    licence: str
    credit: str
    # A regular expression that selects the files to import from the zip. See `ImportOptions.only`.
    file_pattern: str = ""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_multilingual(self) -> bool:
        return not self.language

    @property
    def is_corpus(self) -> bool:
        return not self.is_multilingual and self.name != "wordnet"


def _build_ud_entry(name: str, repository: str, language: str, licence: str, credit: str) -> CatalogueEntry:
    return CatalogueEntry(
        name=name,
        title=repository,
        language=language,
        url=f"https://github.com/UniversalDependencies/{repository}/archive/refs/tags/{UD_RELEASE}.zip",
        licence=licence,
        credit=credit,
        file_pattern=rf"/{repository}-[^/]*/[^/]*-ud-[^/]*\.conllu$",
    )


def _build_restaure_entry(name: str, language: str, zenodo_path: str, file_pattern: str = "") -> CatalogueEntry:
    return CatalogueEntry(
        name=f"restaure-{name}",
        title=f"RESTAURE {name.title()}",
        language=language,
        url=f"https://zenodo.org/record/{zenodo_path}",
        licence="CC BY-SA 4.0",
        credit="The RESTAURE project",
        file_pattern=file_pattern,
    )


_ENTRIES = [
    CatalogueEntry(
        name="wordnet",
        title="WordNet 3.0",
        language="en",
        url=f"{_NLTK_URL}wordnet.zip",
        licence="WordNet 3.0 licence",
        credit="Princeton University",
    ),
    CatalogueEntry(
        name="semcor",
        title="SemCor 3.0",
        language="en",
        url=f"{_NLTK_URL}semcor.zip",
        licence="Princeton's SemCor licence",
        credit="Princeton University; mapped to WordNet 3.0 by R. Mihalcea",
    ),
    CatalogueEntry(
        name="omw",
        title="Open Multilingual Wordnet 1.4",
        language="",
        url=f"{_NLTK_URL}omw-1.4.zip",
        licence="Each wordnet has its own",
        credit="F. Bond and the makers of each wordnet; the French one is WOLF, by B. Sagot and D. Fišer",
    ),
    CatalogueEntry(
        name="omw-extended",
        title="Extended Open Multilingual Wordnet",
        language="",
        url=f"{_NLTK_URL}extended_omw.zip",
        licence="CC BY-SA (Wiktionary), Unicode licence (CLDR)",
        credit="F. Bond and R. Foster",
    ),
    _build_restaure_entry("alsatian", "gsw", "2536041/files/Corpus_Release2_090119.zip", "/ud/"),
    _build_restaure_entry("picard", "pcd", "1485988/files/corpus_picard_restaure.zip", "/picud/"),
    _build_restaure_entry("occitan", "oc", "1182949/files/CorpusRestaureOccitan.zip"),
    _build_ud_entry("ud-occitan", "UD_Occitan-TTB", "oc", "CC BY-NC-SA 4.0", "A. Miletić, M. Bras and others"),
    _build_ud_entry("ud-alsatian", "UD_Alemannic-DIVITAL", "gsw", "CC BY-SA 4.0", "N. Beiner, B. Hoff and D. Bernhard"),
    _build_ud_entry("ud-german", "UD_German-GSD", "de", "CC BY-SA 4.0", "S. Petrov, W. Seeker, R. McDonald and others"),
    _build_ud_entry(
        "ud-french", "UD_French-Sequoia", "fr", "LGPL-LR", "M. Candito, D. Seddah, G. Perrier and B. Guillaume"
    ),
    _build_ud_entry(
        "ud-catalan", "UD_Catalan-AnCora", "ca", "CC BY 4.0", "H. Martínez Alonso, E. Pascual and D. Zeman"
    ),
    CatalogueEntry(
        name="noah",
        title="NOAH's Corpus",
        language="gsw-CH",
        url=f"https://github.com/noe-eva/NOAH-Corpus/archive/{NOAH_COMMIT}.zip",
        licence="CC BY 4.0 (annotations)",
        credit="N. Hollenstein and N. Aepli",
        file_pattern=r"/test_GSW_UPOS\.txt$",
    ),
]
CATALOGUE = {entry.name: entry for entry in _ENTRIES}
# The entries needed to project senses into a new language.
_SENSE_ENTRY_NAMES = ("wordnet", "semcor", "omw", "omw-extended")
# Languages whose OMW files are imported by default although the catalogue has no corpus for them.
_EXTRA_OMW_LANGUAGES = ("bn",)


def get_catalogue_entry(name: str) -> CatalogueEntry:
    """Return the entry called `name`, ignoring case, or raise UserError."""
    if name.lower() not in CATALOGUE:
        message = _("The catalogue has no “%(name)s”. It has: %(names)s.")
        raise UserError(message % {"name": name, "names": ", ".join(CATALOGUE)})
    return CATALOGUE[name.lower()]


def list_tagging_entries(language: str) -> list[CatalogueEntry]:
    """Return the gold corpora in `language`, followed by those in related languages."""
    codes = [language, *languages.get_related_languages(language)]
    return [entry for code in codes for entry in CATALOGUE.values() if entry.language == code and entry.is_corpus]


def list_sense_entries(language: str) -> list[CatalogueEntry]:
    """Return the entries needed for sense annotation in `language`. English needs no multilingual wordnet."""
    entries = [CATALOGUE[name] for name in _SENSE_ENTRY_NAMES]
    if language == "en":
        return [entry for entry in entries if not entry.is_multilingual]
    return entries


def get_installed_names(language: str = "") -> set[str]:
    """Return the names of the imported entries. A multilingual one must include `language`, if that is given."""
    corpus_names = set(Corpus.objects.published().values_list("name", flat=True))
    # An OMW lexicon is named after its file, so only its credit identifies the entry that it came from.
    omw_credits = {lexicon.credit for lexicon in get_active_lexicons(LexiconKind.OMW, language=language)}
    names = {entry.name for entry in CATALOGUE.values() if entry.name in corpus_names or entry.credit in omw_credits}
    if is_wordnet_installed():
        names.add("wordnet")
    return names


def fetch_catalogue_entry(
    entry: CatalogueEntry,
    *,
    language: str = "",
    file: Path | None = None,
    owner: User | None = None,
    progress: Progress = ignore_progress,
) -> ImportReport:
    """Download `entry`, unless `file` is a local copy of it, and import it as gold.

    `language` selects the files of a multilingual entry.
    """
    file_pattern = _build_omw_file_pattern(language) if entry.is_multilingual else entry.file_pattern
    options = ImportOptions(
        corpus=entry.name,
        language=entry.language,
        status="gold",
        only=file_pattern,
        licence=entry.licence,
        credit=entry.credit,
    )
    with tempdirs.create_temporary_directory() as directory:
        if file is None:
            file = directory / entry.url.rpartition("/")[2]
            _download_entry(entry, file, progress)
        if entry.is_multilingual and not _has_matching_member(file, file_pattern):
            return ImportReport(notes=[_("%(title)s has nothing in this language.") % {"title": entry.title}])
        return import_paths([file], options, owner=owner, progress=progress)


def _has_matching_member(zip_path: Path, file_pattern: str) -> bool:
    """Return whether a member matches `file_pattern`. True for a file that is not a zip, which the import reports."""
    try:
        with zipfile.ZipFile(zip_path) as archive:
            return any(re.search(file_pattern, f"/{name}") for name in archive.namelist())
    except zipfile.BadZipFile:
        return True


def _build_omw_file_pattern(language: str) -> str:
    """Return a regular expression for the OMW files of `language`.

    OMW has hundreds of languages, so an empty `language` selects only those of the site's corpora and the catalogue.
    """
    if language:
        codes = {languages.normalize_language_code(language)}
    else:
        codes = set(Corpus.objects.published().values_list("language", flat=True))
        codes.update(_EXTRA_OMW_LANGUAGES, (entry.language for entry in CATALOGUE.values()))
    codes -= {"", UNKNOWN_LANGUAGE}
    file_codes = {file_code for code in codes for file_code in languages.get_equivalent_codes(code)}
    # English senses come from WordNet itself.
    file_codes.discard("eng")
    return rf"/wn-(data|wikt|cldr)-({'|'.join(sorted(file_codes))})\.tab$"


class _SameHostRedirectHandler(urllib.request.HTTPRedirectHandler):
    """Follows a redirect only with the same scheme, and to the same host or its entry in `_REDIRECT_HOSTS`."""

    def redirect_request(
        self,
        request: urllib.request.Request,
        response: IO[bytes],
        code: int,
        message: str,
        headers: http.client.HTTPMessage,
        new_url: str,
    ) -> urllib.request.Request | None:
        origin = urlsplit(request.full_url)
        target = urlsplit(new_url)
        if target.scheme != origin.scheme or target.netloc not in (origin.netloc, _REDIRECT_HOSTS.get(origin.netloc)):
            raise OSError(_("it now points to another site"))
        return super().redirect_request(request, response, code, message, headers, new_url)


def _download_entry(entry: CatalogueEntry, destination: Path, progress: Progress) -> None:
    """Save the zip of `entry` to `destination`, or raise a UserError that explains how to fetch it manually."""
    try:
        _download_zip(entry.url, destination, _("Downloading %(title)s") % {"title": entry.title}, progress)
    except (OSError, http.client.HTTPException) as error:
        if disk.is_disk_full_error(error):
            raise
        message = _(
            "%(title)s could not be downloaded: %(cause)s. Fetch %(url)s by hand, then give the file to the Get data "
            "page or to `orpail fetch %(name)s --file FILE`."
        )
        cause = getattr(error, "reason", error)
        details = {"title": entry.title, "cause": cause, "url": entry.url, "name": entry.name}
        raise UserError(message % details) from None


def _download_zip(url: str, destination: Path, step_label: str, progress: Progress) -> None:
    """Save `url` to `destination`. Raise OSError if the response is truncated or is not a zip."""
    progress(0, 0, step_label)
    opener = urllib.request.build_opener(_SameHostRedirectHandler)
    # Some hosts reject urllib's default User-Agent.
    opener.addheaders = [("User-Agent", f"Orpail/{version('orpail')}")]
    with opener.open(url, timeout=_TIMEOUT_SECONDS) as response, destination.open("wb") as file:
        expected_bytes = response.length or 0
        while block := response.read(_DOWNLOAD_BLOCK_BYTES):
            file.write(block)
            check_file_size(destination.name, max(expected_bytes, file.tell()))
            progress(file.tell(), expected_bytes, step_label)
        if file.tell() < expected_bytes:
            raise OSError(_("the connection was cut"))
    with destination.open("rb") as saved_file:
        if saved_file.read(2) != b"PK":
            raise OSError(_("the answer is not a zip"))
