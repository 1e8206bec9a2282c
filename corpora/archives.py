"""List the files under a set of paths, unpacking zips within size, count and nesting limits."""

import lzma
import re
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from corpora import disk, tempdirs
from corpora.exceptions import UserError
from corpora.localization import format_number

MEGABYTE = 2**20
# For scale, ten copies of SemCor are 42 MB zipped, 370 MB unpacked, and 3,600 files.
MAX_FILE_BYTES = 1024 * MEGABYTE
MAX_UNPACKED_BYTES = 4096 * MEGABYTE
MAX_FILES = 50_000
MAX_NESTING = 3
# Corpora compress about tenfold. A member that exceeds both this ratio and this size is treated as a zip bomb.
MAX_COMPRESSION_RATIO = 200
_RATIO_CHECK_MIN_BYTES = 20 * MEGABYTE
_MAX_PATH_DEPTH = 50
# Error messages truncate a member's name to this length.
_MAX_DISPLAYED_NAME_LENGTH = 200

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# gzip, bzip2, xz, 7z and RAR.
_UNSUPPORTED_SIGNATURES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a")
_SIGNATURE_LENGTH = 6
_UTF8_NAME_FLAG = 0x800
# Members that identify a zip as an XLSX or OpenDocument file.
_SPREADSHEET_MEMBERS = {"[Content_Types].xml", "mimetype"}
_SYSTEM_FILES = re.compile(r"__MACOSX|\..+|Thumbs\.db|desktop\.ini|~\$.*", re.IGNORECASE)
_DOCUMENTATION_FILES = re.compile(
    r"(README|LICEN[CS]E|LISEZMOI|COPYING|INSTALL|CONTRIBUTING|CHANGELOG|_about)([._-].*)?"
    r"|orpail-release\.json|stats\.xml|eval\.log|.*\.(md|bib|dtd|pdf|senses)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ImportFile:
    """A file or directory on the local disk, with the name that messages use for it."""

    path: Path
    # The path as the user knows it, such as "corpus.zip/train.conllu".
    name: str
    # Whether the user gave this path, rather than a directory or zip that contains it. It is then never skipped.
    is_explicit: bool = False


@dataclass
class UnpackedFiles:
    """The result of `unpack_paths`."""

    # Where zips are extracted.
    temporary_directory: Path
    files: list[ImportFile] = field(default_factory=list)
    # The reason for each skipped file, by file name.
    skipped: dict[str, str] = field(default_factory=dict)
    # Totals over all the zips, for the limits.
    unpacked_bytes: int = 0
    member_count: int = 0


@contextmanager
def unpack_paths(paths: Sequence[Path]) -> Iterator[UnpackedFiles]:
    """Yield the files under `paths`, in the order of `paths` and then by name. Extracted files are deleted on exit.

    Raise UserError if a path is unreadable or exceeds a limit.
    """
    with tempdirs.create_temporary_directory() as directory:
        unpacked = UnpackedFiles(directory)
        for path in paths:
            name = sanitize_os_string(path.resolve().name if path.is_dir() else path.name)
            try:
                _add_path(unpacked, ImportFile(path, name, is_explicit=True), zip_depth=0)
            except OSError as error:
                if disk.is_disk_full_error(error):
                    raise
                message = _("%(file)s cannot be read: %(cause)s.")
                raise UserError(message % {"file": sanitize_os_string(str(path)), "cause": error.strerror}) from None
        yield unpacked


def sanitize_os_string(text: str) -> str:
    """Return a file name or command argument in NFC, without the surrogates that stand for non-UTF-8 bytes."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def check_file_size(name: str, byte_count: int) -> None:
    """Raise UserError about the file `name` if `byte_count` exceeds `MAX_FILE_BYTES`."""
    if byte_count > MAX_FILE_BYTES:
        message = _("%(file)s is larger than %(limit)s MB. Import it in several parts.")
        raise UserError(message % {"file": name, "limit": format_number(MAX_FILE_BYTES // MEGABYTE)})


def _add_path(unpacked: UnpackedFiles, file: ImportFile, zip_depth: int) -> None:
    """Add `file` to `unpacked`, or its contents if it is a directory or a zip. It is inside `zip_depth` zips."""
    if file.path.is_dir():
        _add_directory(unpacked, file, zip_depth)
        return
    check_file_size(file.name, file.path.stat().st_size)
    if not file.path.is_file():
        raise UserError(_("%(file)s is a pipe or a device. Save it as a file first.") % {"file": file.name})
    with file.path.open("rb") as stream:
        signature = stream.read(_SIGNATURE_LENGTH)
    if file.is_explicit and signature.startswith(_UNSUPPORTED_SIGNATURES):
        message = _("%(file)s is an archive, but not a zip. Unpack it first, or zip its files.")
        raise UserError(message % {"file": file.name})
    if signature.startswith(_ZIP_SIGNATURES) and (directories := _extract_zip(unpacked, file, zip_depth)):
        for directory in directories:
            _add_directory(unpacked, ImportFile(directory, file.name), zip_depth + 1)
    else:
        unpacked.files.append(file)
        _check_file_count(file.name, len(unpacked.files))


def _add_directory(unpacked: UnpackedFiles, directory: ImportFile, zip_depth: int) -> None:
    for path in sorted(directory.path.iterdir(), key=lambda path: path.name):
        name = f"{directory.name}/{sanitize_os_string(path.name)}"
        if _SYSTEM_FILES.fullmatch(path.name):
            unpacked.skipped[name] = _("hidden or system file")
        elif path.is_file() and _DOCUMENTATION_FILES.fullmatch(path.name):
            unpacked.skipped[name] = _("documentation")
        elif not path.is_file() and (path.is_symlink() or not path.is_dir()):
            unpacked.skipped[name] = _("not an ordinary file or folder")
        else:
            _add_path(unpacked, ImportFile(path, name), zip_depth)


def _extract_zip(unpacked: UnpackedFiles, file: ImportFile, zip_depth: int) -> list[Path]:
    """Extract `file` into new directories and return them. For a spreadsheet, only check the limits and return []."""
    try:
        with zipfile.ZipFile(file.path) as archive:
            for member in archive.infolist():
                member.filename = _decode_member_name(member)
            _check_members(unpacked, file.name, archive.infolist())
            if not _SPREADSHEET_MEMBERS.isdisjoint(archive.namelist()):
                return []
            if zip_depth >= MAX_NESTING:
                message = _("%(file)s: zips can be nested %(limit)s deep at most. Unpack it and import its files.")
                raise UserError(message % {"file": file.name, "limit": MAX_NESTING})
            return _extract_members(archive, unpacked.temporary_directory)
    # zipfile reports a password as RuntimeError, and an unknown compression as its subclass NotImplementedError.
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError) as error:
        if disk.is_disk_full_error(error):
            raise
        message = _("%(file)s is a damaged or protected zip (%(cause)s). Download or make it again, with no password.")
        raise UserError(message % {"file": file.name, "cause": getattr(error, "strerror", None) or error}) from None


def _decode_member_name(member: zipfile.ZipInfo) -> str:
    """Return the name of `member`. macOS writes it in UTF-8 without the flag that says so, and zipfile reads CP437."""
    if member.flag_bits & _UTF8_NAME_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _extract_members(archive: zipfile.ZipFile, parent_directory: Path) -> list[Path]:
    """Extract `archive` into a new directory of `parent_directory`, and return that with any others that were needed.

    On macOS and Windows, names that differ only in case are one file, so each repeat of a name goes to another.
    """
    directories = [Path(tempfile.mkdtemp(dir=parent_directory))]
    for member in archive.infolist():
        if member.is_dir():
            continue
        directory = next((path for path in directories if not (path / member.filename).exists()), None)
        if directory is None:
            directory = Path(tempfile.mkdtemp(dir=parent_directory))
            directories.append(directory)
        archive.extract(member, directory)
    return directories


def _check_members(unpacked: UnpackedFiles, zip_name: str, members: list[zipfile.ZipInfo]) -> None:
    """Add `members` to the totals of `unpacked`, and raise UserError for an exceeded limit or an unsafe path.

    This runs before extraction, on the declared sizes. That is safe, because zipfile never reads past them.
    """
    unpacked.member_count += len(members)
    unpacked.unpacked_bytes += sum(member.file_size for member in members)
    _check_file_count(zip_name, unpacked.member_count)
    if unpacked.unpacked_bytes > MAX_UNPACKED_BYTES:
        message = _("%(file)s unpacks to more than %(limit)s MB. Import it in several parts.")
        raise UserError(message % {"file": zip_name, "limit": format_number(MAX_UNPACKED_BYTES // MEGABYTE)})
    seen_paths = set()
    for member in members:
        path = PurePosixPath(member.filename.replace("\\", "/"))
        details = {"file": zip_name, "member": member.filename[:_MAX_DISPLAYED_NAME_LENGTH]}
        check_file_size(f"{zip_name}/{member.filename}", member.file_size)
        if member.file_size > max(_RATIO_CHECK_MIN_BYTES, MAX_COMPRESSION_RATIO * member.compress_size):
            message = _("%(file)s: %(member)s unpacks to more than %(limit)s times its size.")
            raise UserError(message % {**details, "limit": MAX_COMPRESSION_RATIO})
        if path.is_absolute() or ".." in path.parts or len(path.parts) > _MAX_PATH_DEPTH:
            raise UserError(_("%(file)s: the path %(member)s does not stay inside the zip. Zip it again.") % details)
        if path in seen_paths and not member.is_dir():
            raise UserError(_("%(file)s holds two files named %(member)s. Zip it again.") % details)
        seen_paths.add(path)


def _check_file_count(name: str, file_count: int) -> None:
    if file_count > MAX_FILES:
        message = _("%(file)s: one import can hold %(limit)s files at most. Import them in several parts.")
        raise UserError(message % {"file": name, "limit": format_number(MAX_FILES)})
