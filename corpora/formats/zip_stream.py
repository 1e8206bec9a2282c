"""Write a zip archive as a stream, without a temporary file."""

import io
import zipfile
from collections.abc import Buffer, Iterable, Iterator, Mapping


class _UnseekableBuffer(io.RawIOBase):
    """An in-memory file without `seek`, so that `zipfile` writes each byte once and in order."""

    def __init__(self) -> None:
        self.pending_bytes = bytearray()

    def write(self, data: Buffer) -> int:
        view = memoryview(data)
        self.pending_bytes += view
        return view.nbytes

    def pop_bytes(self) -> bytes:
        """Return the bytes written since the last call, and discard them."""
        data = bytes(self.pending_bytes)
        self.pending_bytes.clear()
        return data


def stream_zip(files: Mapping[str, Iterable[str | bytes]]) -> Iterator[bytes]:
    """Yield the bytes of a zip archive of `files`, which maps each member name to the chunks of its content.

    The members are consumed in order, so a generator may depend on the side effects of an earlier one.
    """
    buffer = _UnseekableBuffer()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in files.items():
            with archive.open(name, "w") as member:
                for chunk in chunks:
                    member.write(chunk.encode() if isinstance(chunk, str) else chunk)
                    if buffer.pending_bytes:
                        yield buffer.pop_bytes()
    yield buffer.pop_bytes()
