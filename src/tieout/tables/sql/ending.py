"""What becomes of queries when Python's main thread has ended: an abandoned one stops quietly, and any other goes on.

The app and the chat work on daemon threads, which may be anywhere in a query when the program is told to stop.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Thread, current_thread, main_thread
from typing import Any, TypeVar

MOMENT, _GRACE = 0.1, 5  # These are in seconds.

T = TypeVar("T")


class Pool(ThreadPoolExecutor):
    """Python's own pool refuses all work once the main thread has ended."""

    def submit(self, task: Callable[..., T], /, *args: Any, **named: Any) -> Future[T]:
        try:
            return super().submit(task, *args, **named)
        except RuntimeError as error:
            _end_if_abandoned(error)
        done = Future[T]()
        done.set_result(task(*args, **named))
        return done


@contextmanager
def delaying_exit() -> Iterator[None]:
    """Give a daemon thread a few seconds to leave the block. Python aborts if it ends with one inside DuckDB."""
    left = Event()

    def delay() -> None:
        while main_thread().is_alive() and not left.wait(MOMENT):
            pass
        left.wait(_GRACE)

    if current_thread().daemon:
        try:
            Thread(target=delay, daemon=False).start()
        except RuntimeError as error:
            _end_if_abandoned(error)
        if not main_thread().is_alive():
            left.set()
            raise SystemExit
    try:
        yield
    finally:
        left.set()


def _end_if_abandoned(error: RuntimeError) -> None:
    if "interpreter shutdown" not in str(error):
        raise error
    if current_thread().daemon:
        raise SystemExit from None  # This ends only the thread, without a word.
