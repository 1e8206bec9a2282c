"""Store the dataclasses of a sense classifier in `ModelData`.

A field is stored under "PREFIX.KEY", where PREFIX is its class's `ARCHIVE_PREFIX` and KEY is the `ArchiveKey` in its
annotation. Saved models depend on those two strings, so never change them. Classes and fields can be renamed freely.
"""

from collections.abc import Iterator
from dataclasses import MISSING, Field, fields
from typing import Any, ClassVar, NamedTuple, Protocol, get_args

import msgspec
from scipy.sparse import csr_array

from models.common.arrays import BoolArray, FloatArray, IntArray
from models.common.serialization import ModelData

_ARRAY_TYPES = (BoolArray, FloatArray, IntArray)
# A sparse matrix is stored as these three arrays, with its shape as a JSON value.
_CSR_ATTRIBUTES = ("data", "indices", "indptr")


class ArchiveKey(NamedTuple):
    """The stored name of a field, as in `weights: Annotated[FloatArray, ArchiveKey("weights")]`."""

    name: str


class Archivable(Protocol):
    """A dataclass whose fields each have an `ArchiveKey`, and are arrays, sparse matrices or JSON values."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    ARCHIVE_PREFIX: ClassVar[str]


def store_fields(source: Archivable, data: ModelData) -> None:
    """Add the fields of `source` to `data`."""
    for field_name, field_type, key in _iter_stored_fields(type(source)):
        value = getattr(source, field_name)
        if field_type in _ARRAY_TYPES:
            data.arrays[key] = value
        elif field_type is csr_array:
            data.values[key] = [int(size) for size in value.shape]
            for attribute in _CSR_ATTRIBUTES:
                data.arrays[f"{key}.{attribute}"] = getattr(value, attribute)
        else:
            data.values[key] = msgspec.to_builtins(value) if isinstance(value, msgspec.Struct) else value


def load_fields[T: Archivable](cls: type[T], data: ModelData) -> T:
    """Return the instance of `cls` that `store_fields` added to `data`. A field with a default may be absent."""
    values: dict[str, object] = {}
    optional_names = {
        field.name for field in fields(cls) if field.default is not MISSING or field.default_factory is not MISSING
    }
    for field_name, field_type, key in _iter_stored_fields(cls):
        if field_name in optional_names and key not in data.values and key not in data.arrays:
            continue
        if field_type in _ARRAY_TYPES:
            values[field_name] = data.arrays[key]
        elif field_type is csr_array:
            arrays = tuple(data.arrays[f"{key}.{attribute}"] for attribute in _CSR_ATTRIBUTES)
            matrix = csr_array(arrays, shape=tuple(data.values[key]))
            # SciPy does not check indices when it uses them, and those of an uploaded file may be out of bounds.
            matrix.check_format()
            values[field_name] = matrix
        else:
            values[field_name] = msgspec.convert(data.values[key], field_type)
    return cls(**values)


def _iter_stored_fields(cls: type[Archivable]) -> Iterator[tuple[str, Any, str]]:
    """Yield (field name, field type, full key) for each field of `cls`."""
    for field in fields(cls):
        field_type, key = get_args(field.type)
        yield field.name, field_type, f"{cls.ARCHIVE_PREFIX}.{key.name}"
