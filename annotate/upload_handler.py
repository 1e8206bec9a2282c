"""Receiving any number of uploaded files with one file descriptor.

Django's own handler keeps a temporary file open for each upload, and macOS allows a process 256 by default.
"""

import io
import os
import tempfile
from functools import cached_property
from typing import IO, Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class SharedFileUploadHandler(FileUploadHandler):
    """Append all the files of one request to one temporary file."""

    start_offset = 0

    @cached_property
    def shared_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.start_offset = self.shared_file.tell()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.shared_file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        reader = io.BufferedReader(FileSlice(self.shared_file, self.start_offset, file_size))
        return UploadedFile(reader, self.file_name, self.content_type, file_size, self.charset, self.content_type_extra)


class FileSlice(io.RawIOBase):
    """A read-only view of `size` bytes of `file` from `start_offset`.

    Closing it closes `file`, so an upload must be left for Django to close at the end of the request.
    """

    def __init__(self, file: IO[bytes], start_offset: int, size: int) -> None:
        self.file = file
        self.start_offset = start_offset
        self.size = size
        self.position = 0

    def close(self) -> None:
        self.file.close()
        super().close()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.size}
        self.position = max(0, origins[whence] + offset)
        return self.position

    def readinto(self, buffer: Any) -> int:
        remaining_size = max(0, self.size - self.position)
        self.file.seek(self.start_offset + self.position)
        data = self.file.read(min(len(buffer), remaining_size))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)
