"""Locks between the processes of one machine. The operating system releases the locks of a process that is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import locks


@contextmanager
def acquire_file_lock(path: Path, *, shared: bool = False, blocking: bool = True) -> Iterator[bool]:
    """Lock the file at `path` for the duration of the block, creating it if needed. Yield whether it was acquired.

    Any number of processes can hold a `shared` lock at once. With `blocking=False`, a lock that another process holds
    is not waited for, and the block runs without it.
    """
    flags = locks.LOCK_SH if shared else locks.LOCK_EX
    if not blocking:
        flags |= locks.LOCK_NB
    with path.open("ab") as file:
        yield locks.lock(file, flags)
