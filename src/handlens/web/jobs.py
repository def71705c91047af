"""Long work, one job at a time and off the threads that answer requests."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from handlens.support.errors import HandlensError
from handlens.support.faults import computer_fault
from handlens.support.progress import watched

_TURN = threading.Lock()
_MOST_NOTES = 20


@dataclass
class Job:
    """`done` of `total` are finished in this `stage`; a `total` of 0 means that it is not known."""

    running: bool = True
    stage: str = "Waiting"
    done: int = 0
    total: int = 0
    error: str | None = None
    notes: list[str] = field(default_factory=list)


class _Notes(logging.Handler):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job, self.thread = job, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread != self.thread:
            return
        if record.levelno < logging.WARNING:
            self.job.stage, self.job.total = record.getMessage(), 0
        elif len(self.job.notes) < _MOST_NOTES:
            self.job.notes.append(record.getMessage())


def start(work: Callable[[], None]) -> Job:
    """Every file is written atomically, so a job may be cut off when the server stops."""
    job, log = Job(), logging.getLogger("handlens")

    def report(stage: str, done: int, total: int) -> None:
        job.stage, job.done, job.total = (stage, done, total) if done < total else ("Working", 0, 0)

    def run() -> None:
        with _TURN, watched(report):
            log.addHandler(notes := _Notes(job))
            try:
                job.stage = "Starting"
                work()
            except (HandlensError, OSError) as error:
                job.error = computer_fault(error) or str(error)
            except Exception as error:
                log.exception("A job failed.")
                job.error = computer_fault(error) or (
                    "something went wrong inside handlens; its window has the details"
                )
            finally:
                log.removeHandler(notes)
                job.running = False

    threading.Thread(target=run, daemon=True).start()
    return job


class Deferred:
    """Work that is done once: when it is needed, or else after a pause, unless it is dropped."""

    def __init__(self, work: Callable[[], None], seconds: float) -> None:
        self._work: Callable[[], None] | None = work
        self._lock, self._timer = threading.Lock(), threading.Timer(seconds, self._unasked)
        self._timer.daemon = True
        self._timer.start()

    def finish(self) -> None:
        with self._lock:
            if self._work:
                self._work()
                self._work = None

    def drop(self) -> None:
        with self._lock:
            self._work = None

    def _unasked(self) -> None:
        # It is tried again when it is needed, and whoever needs it is then told why it fails.
        with _TURN, suppress(HandlensError, OSError):
            self.finish()
