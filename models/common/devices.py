"""Where CTranslate2 runs a model: on a GPU if that works, and otherwise on the CPU's cores."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

lazy import ctranslate2

from corpora.i18n import gettext as _

# The fastest arithmetic that the device has, which on a CPU is 8-bit.
COMPUTE_TYPE = "auto"

logger = logging.getLogger(__name__)
_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def get_core_count() -> int:
    """Return the number of cores that this process may use, or OMP_NUM_THREADS if that is lower."""
    core_count = os.process_cpu_count() or 1
    requested_count = os.environ.get("OMP_NUM_THREADS", "")
    if requested_count.isdecimal() and int(requested_count) > 0:
        return min(core_count, int(requested_count))
    return core_count


def get_thread_count() -> int:
    """Return the number of batches to compute at once: one for each core, except within `limit_threads`."""
    core_count = get_core_count()
    return min(core_count, _thread_limit.get() or core_count)


@contextmanager
def limit_threads(thread_count: int) -> Iterator[None]:
    """Make the models that the calling thread runs use at most `thread_count` cores, and at least one."""
    token = _thread_limit.set(max(thread_count, 1))
    try:
        yield
    finally:
        _thread_limit.reset(token)


def load_engine[Engine](
    engine_class: Callable[..., Engine], directory: Path, run_probe: Callable[[Engine], object]
) -> Engine:
    """Load the CTranslate2 model in `directory` on a GPU if `run_probe` succeeds there, else on the CPU.

    A driver is enough for a GPU to be counted. The CUDA libraries are loaded by the first computation.
    """
    if ctranslate2.get_cuda_device_count() > 0:
        try:
            engine = engine_class(str(directory), device="cuda", compute_type=COMPUTE_TYPE)
            run_probe(engine)
        except (RuntimeError, ValueError) as error:
            logger.warning(_("The GPU cannot be used, so the model runs on the CPU: %(error)s"), {"error": error})
        else:
            return engine
    # One batch for each core is faster than all the cores on each batch. The workers share the weights.
    return engine_class(
        str(directory), device="cpu", compute_type=COMPUTE_TYPE, inter_threads=get_core_count(), intra_threads=1
    )
