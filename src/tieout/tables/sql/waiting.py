"""Runs queries in threads of their own. A thread that waits inside DuckDB may not hear Ctrl-C until the query ends."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import TypeVar

from tieout.tables.sql.ending import MOMENT, Pool

T = TypeVar("T")


def results_of(tasks: Sequence[Callable[[], T]], threads: int, stop: Callable[[], None]) -> list[T]:
    """After an error or Ctrl-C no further task is begun, and `stop` is called until those that have begun are over."""
    pool, futures = Pool(threads), list[Future[T]]()
    try:
        futures.extend(map(pool.submit, tasks))
        left = set(futures)
        while left:
            done, left = wait(left, MOMENT, FIRST_EXCEPTION)
            for future in done:
                future.result()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while running := [future for future in futures if not future.done()]:
            stop()
            wait(running, MOMENT)
        pool.shutdown()
