"""Runs through a file's blocks on every core, and copies the rows that are not sure to the file of the rest."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import polars as pl

from tieout.core.progress import working
from tieout.tables.sql.ending import Pool
from tieout.tables.sql.quick.blocks import Blocks, NotQuick

# The pass is given up once the rest is more than this, and more than a third of what has been read.
_BYTES_OF_A_LARGE_REST = 8_000_000

Given = TypeVar("Given")
Made = TypeVar("Made")


def sure_parts(
    blocks: Blocks, read: Callable[[pl.DataFrame], tuple[Made, pl.Series]], rest: Path, threads: int, label: str
) -> Iterator[tuple[int, Made]]:
    """`read` takes a block's cells, and gives what it makes of the sure rows, and whether each row is one.

    Yield what it makes, after the number of lines between the header and the block.
    """

    def one(span: tuple[int, int]) -> tuple[Made | None, bytes, int]:
        block = blocks.read(span)
        cells = blocks.cells(block)
        if cells is None:
            return None, block[1:], block.count(b"\n", 1)
        made, is_sure = read(cells)
        return made, b"" if is_sure.all() else blocks.written(cells.filter(~is_sure)), cells.height

    done = above = 0
    parts = _in_order(one, blocks.spans, threads + 1)  # One more keeps the cores busy while another waits for Python.
    with rest.open("wb") as left, closing(parts), working(label, lambda: done / blocks.size):
        for (_, done), (made, unsure, lines) in zip(blocks.spans, parts, strict=True):
            left.write(unsure)
            if left.tell() > max(_BYTES_OF_A_LARGE_REST, done // 3):
                raise NotQuick
            if made is not None:
                yield above, made
            above += lines


def _in_order(work: Callable[[Given], Made], inputs: Iterable[Given], threads: int) -> Generator[Made, None, None]:
    """No thread runs far ahead, so only a few blocks are in memory."""
    with Pool(threads) as pool:
        waiting: deque[Future[Made]] = deque()
        for given in inputs:
            waiting.append(pool.submit(work, given))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
