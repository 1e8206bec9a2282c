"""The converted encoders, in a cache directory that all of a user's data directories and processes share.

An encoder is named by its Hugging Face id or by a local directory. Its source files are taken from the directory that
ORPAIL_ENCODERS gives for it, else from the Hugging Face cache, else from a download. Only a download is deleted after
conversion. Importing this module imports neither NumPy nor CTranslate2.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

import msgspec
import platformdirs
lazy import filelock
lazy import huggingface_hub
lazy from huggingface_hub import constants as hub_constants
lazy from huggingface_hub import errors as hub_errors

from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from corpora.progress import Progress, ignore_progress
from models.common import encoder_conversion

MBERT = "google-bert/bert-base-multilingual-cased"
XLMR = "FacebookAI/xlm-roberta-base"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
# The total bytes of each model's source files.
DOWNLOAD_SIZES = {MBERT: 716_253_135, XLMR: 1_124_664_985, MINILM: 479_723_763, MPNET: 1_121_283_529}

# Increase it when `encoder_conversion` writes different files or values.
CONVERSION_VERSION = 2
# The hexadecimal digits that distinguish entries whose models have the same base name.
ENTRY_KEY_LENGTH = 12
# How often a process that waits for another's download reports progress, which lets its job be cancelled.
LOCK_POLL_SECONDS = 1


def get_store_directory() -> Path:
    cache_directory = os.environ.get("ORPAIL_CACHE") or platformdirs.user_cache_dir("orpail")
    return Path(cache_directory).expanduser() / "encoders"


def is_encoder_available(model: str) -> bool:
    """Return whether `model` can be used without a download."""
    return _get_entry_directory(model).is_dir() or _find_source_directory(model) is not None


def get_download_size(models: Iterable[str]) -> int:
    """Return the bytes to download for `models`, without using the network. Only DOWNLOAD_SIZES are counted."""
    return sum(DOWNLOAD_SIZES.get(model, 0) for model in set(models) if not is_encoder_available(model))


def download_encoders(models: Iterable[str], progress: Progress = ignore_progress) -> None:
    """Download and convert those `models` that need it. `progress` counts the bytes of all the downloads together.

    Raise `UserError` if one cannot be downloaded or converted.
    """
    models = list(dict.fromkeys(models))
    reporter = _DownloadProgress(progress, get_download_size(models))
    for model in models:
        _create_entry(model, reporter)


def get_or_convert_encoder(model: str, progress: Progress = ignore_progress) -> Path:
    """Return the directory that has the tokenizer, the metadata and the quantized variables of `model`."""
    directory = _get_entry_directory(model)
    if not directory.is_dir():
        download_encoders([model], progress)
    return directory


def get_or_write_model(entry_directory: Path, depth: int) -> Path:
    """Return the directory of the CTranslate2 model of the first `depth` layers of a converted encoder."""
    directory = entry_directory / f"depth-{depth}"
    if not directory.is_dir():
        with filelock.FileLock(entry_directory / "depth.lock"):
            if not directory.is_dir():
                with _create_atomically(directory) as temporary_directory:
                    encoder_conversion.write_model(entry_directory, depth, temporary_directory)
    return directory


class _DownloadProgress:
    """Adapts a `Progress` to the part of tqdm's interface that `hf_hub_download` uses."""

    def __init__(self, progress: Progress, total_bytes: int) -> None:
        self.progress = progress
        self.total_bytes = total_bytes
        self.done_bytes = 0

    def start_file(self, initial: int = 0, **options: object) -> Self:
        """Replace tqdm's constructor. `initial` is the size of a partial download that is being resumed."""
        self.update(initial)
        return self

    def update(self, byte_count: int) -> None:
        self.done_bytes += byte_count
        self.progress(min(self.done_bytes, self.total_bytes), self.total_bytes, _("Downloading the encoder"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass


def _get_local_directory(model: str) -> Path | None:
    """Return the directory that ORPAIL_ENCODERS gives for `model`, or that `model` is, or None for a hub model."""
    directories = msgspec.json.decode(os.environ.get("ORPAIL_ENCODERS") or "{}", type=dict[str, str])
    if model in directories:
        return Path(directories[model]).expanduser().resolve()
    return Path(model).resolve() if Path(model).is_dir() else None


def _find_source_directory(model: str) -> Path | None:
    """Return the directory that has the source files of `model`, or None if they must be downloaded."""
    if directory := _get_local_directory(model):
        return directory
    with suppress(hub_errors.HFValidationError):
        paths = [huggingface_hub.try_to_load_from_cache(model, name) for name in encoder_conversion.SOURCE_FILES]
        if all(isinstance(path, str) for path in paths):
            return Path(paths[0]).parent
    return None


def _get_entry_directory(model: str) -> Path:
    identity: list[object] = [CONVERSION_VERSION, model]
    if directory := _get_local_directory(model):
        # A local model may be replaced under the same name.
        paths = [directory / name for name in encoder_conversion.SOURCE_FILES]
        identity += [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
    key = hashlib.sha256(repr(identity).encode()).hexdigest()
    return get_store_directory() / f"{Path(model).name}-{key[:ENTRY_KEY_LENGTH]}"


def _create_entry(model: str, reporter: _DownloadProgress) -> None:
    directory = _get_entry_directory(model)
    if directory.is_dir():
        return
    download_directory = directory.with_name(f"{directory.name}.download")
    with _lock_entry(directory, reporter):
        if directory.is_dir():
            return
        source_directory = _find_source_directory(model) or _download_sources(model, download_directory, reporter)
        try:
            with _create_atomically(directory) as temporary_directory:
                encoder_conversion.convert_encoder(source_directory, temporary_directory)
        except (OSError, ValueError) as error:
            message = _(
                "The encoder %(model)s could not be converted. It must be a BERT or XLM-R model with the files "
                "%(files)s. The light recipe needs no encoder.\n%(error)s"
            )
            file_names = ", ".join(encoder_conversion.SOURCE_FILES)
            raise UserError(message % {"model": model, "files": file_names, "error": error}) from error
        finally:
            shutil.rmtree(download_directory, ignore_errors=True)


def _download_sources(model: str, output_directory: Path, reporter: _DownloadProgress) -> Path:
    # The Xet client reports progress from its own threads, where an exception cannot cancel the download.
    hub_constants.HF_HUB_DISABLE_XET = True
    download_file = partial(huggingface_hub.hf_hub_download, model, local_dir=output_directory)
    try:
        for name in encoder_conversion.SOURCE_FILES:
            download_file(name, tqdm_class=reporter.start_file)
    except (OSError, ValueError, huggingface_hub.utils.httpx.HTTPError) as error:
        message = _("The encoder %(model)s could not be downloaded. The light recipe needs none.\n%(error)s")
        raise UserError(message % {"model": model, "error": error}) from error
    return output_directory


@contextmanager
def _lock_entry(directory: Path, reporter: _DownloadProgress) -> Iterator[None]:
    """Keep other threads and processes from creating the entry `directory`."""
    lock = filelock.FileLock(directory.with_name(f"{directory.name}.lock"), timeout=LOCK_POLL_SECONDS)
    while not lock.is_locked:
        try:
            lock.acquire()
        except filelock.Timeout:
            reporter.update(0)
        except OSError as error:
            message = _("Encoders cannot be stored in %(directory)s. Set ORPAIL_CACHE to another directory.\n%(error)s")
            raise UserError(message % {"directory": directory.parent, "error": error}) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _create_atomically(directory: Path) -> Iterator[Path]:
    """Yield an empty directory, and rename it to `directory` if the block succeeds. The caller holds a lock."""
    temporary_directory = directory.with_name(f"{directory.name}.incomplete")
    # A process that was killed may have left it.
    shutil.rmtree(temporary_directory, ignore_errors=True)
    temporary_directory.mkdir()
    try:
        yield temporary_directory
        temporary_directory.rename(directory)
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)
