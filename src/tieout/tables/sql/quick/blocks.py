"""Cuts delimited text into blocks of whole lines, and splits a block into cells if there is no doubt how."""

from typing import BinaryIO

import polars as pl

from tieout.tables.sql.backend import Delimited

_LONGEST_LINE = 2_000_000
_SAMPLE_BYTES, _BYTES_BETWEEN_SAMPLES = 2_000, 500_000


class NotQuick(Exception):
    """The file is better left to SQL."""


class Blocks:
    """The lines below the header, which should all end as it does. `spans` has where each block starts and ends."""

    def __init__(self, text: Delimited, block_bytes: int) -> None:
        self._text, self.width, self.size = text, text.width, text.path.stat().st_size
        with text.path.open("rb") as file:
            top = [_line(file) for _ in range(text.skip)]
            if not top or any(b"\r" in line[:-2] for line in top):
                raise NotQuick
            self.spans = []
            while (start := file.tell()) < self.size:
                file.seek(min(start + block_bytes, self.size))
                _line(file)
                self.spans.append((start, file.tell()))
        if not self.spans:
            raise NotQuick
        self._line_end = "\r\n" if top[-1].endswith(b"\r\n") else "\n"
        self._schema = {f"c{position}": pl.String for position in range(text.width)}
        gap = f"\\x{ord(text.separator):02x}"
        field = f'(?:"(?:[^"\\r\\n]|"")*"|[^"\\r\\n{gap}]*)'
        self._opens_a_quote = f'[\\n{gap}] *"'
        self._is_strict = f"^\n(?:{field}(?:{gap}{field}){{{text.width - 1}}}{self._line_end})*$"

    def read(self, span: tuple[int, int]) -> bytes:
        """A block begins with the line break before it, since Polars takes text that begins `x^` to be compressed."""
        with self._text.path.open("rb") as file:
            file.seek(span[0] - 1)
            block = file.read(span[1] - span[0] + 1)
        return block if block.endswith(b"\n") else block + self._line_end.encode()

    def sample(self) -> bytes:
        """A block of a few lines from each of many places in the file."""
        start, lines = self.spans[0][0], [b"\n"]
        with self._text.path.open("rb") as file:
            for place in range(start, self.size, _BYTES_BETWEEN_SAMPLES):
                file.seek(place)
                lines.append(file.read(_SAMPLE_BYTES).partition(b"\n")[2].rpartition(b"\n")[0] + b"\n")
        return b"".join(lines)

    def written(self, cells: pl.DataFrame) -> bytes:
        lines = cells.write_csv(include_header=False, separator=self._text.separator, line_terminator=self._line_end)
        return lines.encode()

    def cells(self, block: bytes) -> pl.DataFrame | None:
        """The columns `c0`, `c1`, ... as text. None unless every line is strict CSV with just that many fields."""
        try:
            if b'"' in block and (whole := pl.Series([block]).cast(pl.String)).str.contains(self._opens_a_quote)[0]:
                return self._split(block, '"') if whole.str.contains(self._is_strict)[0] else None
            cells = self._split(block, None)
        except pl.exceptions.PolarsError:
            return None
        if self._line_end == "\n":
            if b"\r" in block:
                return None
            # Polars refuses a line with too many fields, but fills up one with too few.
            if not (cells[:, -1] == "").any():
                return cells
        elif block.count(b"\r") != cells.height:
            return None
        between = cells.height * (cells.width - 1 + len(self._line_end))
        within = sum(int(column.str.len_bytes().sum()) for column in cells)
        return cells if 1 + between + within == len(block) else None

    def _split(self, block: bytes, quote: str | None) -> pl.DataFrame:
        return pl.read_csv(
            block,
            has_header=False,
            skip_lines=1,
            schema=self._schema,
            separator=self._text.separator,
            quote_char=quote,
            empty_string_is_null=False,
        )


def _line(file: BinaryIO) -> bytes:
    line = file.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise NotQuick
    return line
