"""Measuring on a Dask cluster. Photos are sent as they are needed, so no folder need be shared."""

import io
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any, Protocol

from PIL import Image

import handlens
from handlens.extraction.workers import Reading
from handlens.support.errors import HandlensError, missing_extra

#: Seconds to wait for a scheduler, and for a worker where there is none.
PATIENCE = 30


class Caller(Protocol):
    def __call__[Result](self, function: Callable[..., Result], /, *arguments: Any) -> Result: ...


@contextmanager
def computing(reading: Reading) -> Iterator[tuple[Caller, Reading]]:
    """Yield what calls a function where the work is done, and a reading that keeps it busy."""
    if reading.scheduler is None:
        yield (lambda function, *arguments: function(*arguments)), reading
        return
    import asyncio

    try:
        import distributed
    except ImportError:
        raise HandlensError(missing_extra("--scheduler", "dask")) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")  # a photo is meant to be sent
    try:
        client = distributed.Client(reading.scheduler, timeout=PATIENCE / 3, set_as_default=False)
    except OSError, ValueError:
        raise HandlensError(f"no Dask scheduler answers at {reading.scheduler}") from None

    def call[Result](function: Callable[..., Result], /, *arguments: Any) -> Result:
        try:
            task = client.submit(_checked, handlens.__version__, function, arguments, pure=False)
            # Dask fetches results together, and a wait of its own that runs out cancels them all.
            fetching = client.gather(task, asynchronous=True)
            fetched = asyncio.run_coroutine_threadsafe(fetching, client.loop.asyncio_loop)
            last_seen = time.monotonic()
            while time.monotonic() < last_seen + PATIENCE:
                try:
                    result: Result = fetched.result(timeout=2)
                    return result
                except TimeoutError:
                    last_seen = time.monotonic() if client.nthreads() else last_seen
        except HandlensError:
            raise
        except Exception as error:  # Dask has many ways to say that it lost a worker or scheduler
            raise HandlensError(
                f"the cluster failed ({type(error).__name__}): run this again, and it resumes"
            ) from error
        raise HandlensError(f"the scheduler at {reading.scheduler} has no workers: start one")

    with client:
        threads = sum(client.nthreads().values())
        yield call, replace(reading, jobs=reading.jobs or min(max(2 * threads, 8), 256))


def portable(content: IO[bytes] | Image.Image, reading: Reading) -> IO[bytes] | Image.Image:
    """Return what a photo was opened as, in a form that can be sent if need be."""
    if reading.scheduler is None or isinstance(content, Image.Image):
        return content
    content.seek(0)
    return io.BytesIO(content.read())


def _checked[Result](
    version: str, function: Callable[..., Result], arguments: tuple[Any, ...]
) -> Result:
    if version != handlens.__version__:
        raise HandlensError(
            f"a worker has handlens {handlens.__version__}, not {version}: install the same"
        )
    return function(*arguments)
