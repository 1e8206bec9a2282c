"""The model archive: a zip file of JSON and `.npy` arrays, which NumPy can open as `.npz`. Nothing is ever pickled."""

import zipfile
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np

from corpora.exceptions import UserError
from corpora.i18n import gettext as _

# Limits the memory that an uploaded archive can take.
MAX_UNCOMPRESSED_BYTES = 4 * 2**30
# Increase it when a release that reads the current version would misread new archives.
FORMAT_VERSION = 1

METADATA_MEMBER = "version.json"
VALUES_MEMBER = "model.json"
ARRAY_SUFFIX = ".npy"


class ModelData(NamedTuple):
    """A serialized model. `values` holds anything that msgspec encodes as JSON, and `arrays` holds arrays by name."""

    values: dict[str, Any]
    arrays: dict[str, np.ndarray]


def serialize_struct(model: msgspec.Struct) -> ModelData:
    """Return `model` with each array replaced by its key in `ModelData.arrays`. A shared array is stored once."""
    arrays: dict[str, np.ndarray] = {}
    keys_by_identity: dict[int, str] = {}

    def store_array(array: np.ndarray) -> str:
        key = keys_by_identity.setdefault(id(array), str(len(arrays)))
        arrays[key] = array
        return key

    return ModelData(msgspec.to_builtins(model, enc_hook=store_array), arrays)


def deserialize_struct[Model](data: ModelData, model_class: type[Model]) -> Model:
    """Reverse `serialize_struct`. If `data` is damaged, the error of msgspec propagates."""
    return msgspec.convert(data.values, model_class, dec_hook=lambda _array_type, key: data.arrays[key])


def write_model_archive(file: IO[bytes], metadata: msgspec.Struct | dict[str, Any], data: ModelData) -> None:
    """Write `data` to `file`, with `metadata` and the format version."""
    versioned_metadata = {"format_version": FORMAT_VERSION} | msgspec.to_builtins(metadata)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(METADATA_MEMBER, msgspec.json.format(msgspec.json.encode(versioned_metadata)))
        archive.writestr(VALUES_MEMBER, msgspec.json.encode(data.values))
        for name, array in data.arrays.items():
            with archive.open(name + ARRAY_SUFFIX, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_model_archive(file: IO[bytes]) -> tuple[dict[str, Any], ModelData]:
    """Return (metadata, data). Raise `UserError` if `file` is not a model archive, or has a later format version."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
                raise ValueError("it unpacks to more than 4 GB")
            metadata = msgspec.json.decode(archive.read(METADATA_MEMBER), type=dict)
            _check_format_version(metadata)
            values = msgspec.json.decode(archive.read(VALUES_MEMBER))
            arrays = {
                name.removesuffix(ARRAY_SUFFIX): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(ARRAY_SUFFIX)
            }
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, MemoryError, msgspec.DecodeError) as error:
        raise UserError(_("This is not a model that Orpail saved: %(cause)s.") % {"cause": error}) from error
    return metadata, ModelData(values, arrays)


def _check_format_version(metadata: dict[str, Any]) -> None:
    # Archives of release 0.1.0 have version 1, and do not state it.
    format_version = msgspec.convert(metadata.get("format_version", 1), int)
    if format_version > FORMAT_VERSION:
        message = _("This model has format version %(found)s, and this Orpail reads up to %(latest)s. Upgrade Orpail.")
        raise UserError(message % {"found": format_version, "latest": FORMAT_VERSION})
