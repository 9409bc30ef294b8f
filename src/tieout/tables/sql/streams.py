"""Presents a source that is too big for memory as a query over its raw cells."""

import csv
import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tieout.core.problems import InputError
from tieout.core.progress import working
from tieout.core.source import Location
from tieout.tables import sheet
from tieout.tables.delimited import framed_records, records
from tieout.tables.encoding import BLOCK_SIZE, is_wide, text_blocks
from tieout.tables.formats import reading
from tieout.tables.spreadsheet import to_cell
from tieout.tables.sql.backend import Backend, Delimited, OddText, Raw, ResultRow
from tieout.tables.table import Table

_TAIL_BYTES = 2**14


@dataclass(frozen=True, slots=True)
class Cells:
    """A query with columns `c0`, `c1`, ... in the header's order. `fetch` selects what `Stream.row` needs. The
    condition `even` holds for a row with the usual number of fields, and `rule` for a line of dashes."""

    sql: str
    types: tuple[str, ...]
    fetch: str
    even: str = "true"
    rule: str = "false"


class Stream(ABC):
    numbered = True
    columnar = False

    @abstractmethod
    def cells(self, *, numbered: bool) -> Cells: ...

    @abstractmethod
    def row(self, fetched: ResultRow) -> sheet.Row:
        """Turn a fetched row into what the in-memory reader would have read."""

    def recover_from(self, error: OddText) -> None:
        """Make the source readable after `error`, or raise."""
        fix = "Export it again."
        raise InputError.of(f"The table cannot be read ({str(error)[:200]}).", fix, code="file_damaged") from error

    def tail(self) -> tuple[list[sheet.Row], bool]:
        """Return the last few rows if they are cheap to get, and whether the text ends without a line end."""
        return [], False


class TypedStream(Stream):
    """Parquet or a Spark table, whose columns have types."""

    columnar = True

    def __init__(self, raw: Callable[[bool], Raw], *, numbered: bool) -> None:
        self._raw, self.numbered = raw, numbered

    def cells(self, *, numbered: bool) -> Cells:
        raw = self._raw(numbered)
        return Cells(raw.sql, raw.types, ", ".join(_fetchable(f"c{n}", kind) for n, kind in enumerate(raw.types)))

    def row(self, fetched: ResultRow) -> sheet.Row:
        return [to_cell(value) if value == value else "" for value in fetched]  # Only NaN differs from itself.


def _fetchable(column: str, kind: str) -> str:
    if kind == "FLOAT":
        return f"CAST(CAST({column} AS VARCHAR) AS DOUBLE)"
    return f"CAST(CAST({column} AS TIMESTAMP) AS VARCHAR)" if kind.startswith("TIMESTAMP") else column


class TextStream(Stream):
    """Delimited text, which the engine reads in place if it can. Failing that, it reads a copy in UTF-8 with plain line
    ends, and failing that, a copy that the in-memory reader has split. In each, line numbers equal row numbers."""

    def __init__(self, backend: Backend, path: Path, head: Table, copy: Path) -> None:
        assert head.source.dialect is not None
        self._backend, self._original, self._copy, self._name = backend, path, copy, head.file
        self._dialect, self._skip = head.source.dialect, head.header_row
        # These count the header's fields up to its last name, and the fields of a usual line.
        self._named = max(position for position, name in enumerate(head.headers) if name) + 1
        lengths = Counter(len(row) for row in head.source.rows[self._skip :] if len(row) >= self._named)
        self._usual = lengths.most_common(1)[0][0] if lengths else self._named
        self._width = max(self._usual, len(head.headers))
        self._path, self._is_strict, self._has_line_numbers, self._prepared = path, False, False, False

    def cells(self, *, numbered: bool) -> Cells:
        with reading(Location(self._name)):
            self._prepare(numbered)
        return self.cells_in(self._path, self._skip, numbered=numbered)

    def even_text(self) -> Delimited | None:
        """The text that the engine reads, with the width of a usual line. None unless it is ordinary CSV."""
        self.cells(numbered=False)
        separator = self._dialect.separator
        is_ordinary = not (self._dialect.framed or self._is_strict) and separator.isascii() and separator != " "
        return Delimited(self._path, separator, True, self._usual, self._skip) if is_ordinary else None

    def cells_in(self, path: Path, skip: int = 0, *, numbered: bool = False) -> Cells:
        """The cells of a file that has some of this text's lines, below `skip` others."""
        framed, width = self._dialect.framed and not self._is_strict, self._width
        separator = "," if self._is_strict else self._dialect.separator
        extra = 2 if framed else int(self._is_strict)
        text = Delimited(path, separator, not framed, width + extra, skip)
        sql = self._backend.delimited(text, numbered=numbered).sql
        names = [f"c{position}" for position in range(width)]
        even = [f"c{self._usual - 1} IS NOT NULL", *(f"trim({name}) = ''" for name in names[self._named : self._usual])]
        even += [f"{name} IS NULL" for name in names[self._usual :]]
        if framed:
            shifted = ", ".join(f"c{position + 1} AS c{position}" for position in range(width))
            sql = f"SELECT c0 AS margin, {shifted}, c{width + 1} AS rest, row_no FROM ({sql})"
            rule = "c2 IS NULL AND regexp_matches(concat(margin, c0, c1), '^[-+= ]*$')" if width > 2 else "false"
            even += ["trim(margin) = ''", "trim(rest) = ''"]
            return Cells(sql, ("VARCHAR",) * width, ", ".join(["margin", *names, "rest"]), " AND ".join(even), rule)
        if self._is_strict:
            names.append(f"c{width}")
            even.append(f"c{width} IS NULL")
        rule = "c0 = '' AND c1 IS NULL" if width > 1 else "false"
        return Cells(sql, ("VARCHAR",) * width, ", ".join(names), " AND ".join(even), rule)

    def row(self, fetched: ResultRow) -> sheet.Row:
        fields = [field for field in fetched if field is not None]
        if self._is_strict:
            return list(json.loads(fields[-1]) if len(fields) > self._width else fields)
        if any("\ufeff" in field or (not self._dialect.framed and field.lstrip().startswith('"')) for field in fields):
            raise OddText("The engine and the in-memory reader may not split this line alike.")
        if self._dialect.framed:
            return list(next(framed_records(["|".join(fields)])))
        return [field.lstrip(" ") for field in fields]

    def recover_from(self, error: OddText) -> None:
        if self._is_strict:
            super().recover_from(error)
        with reading(Location(self._name)):
            self._copy_as_utf8() if self._path == self._original else self._copy_as_strict_csv()

    def tail(self) -> tuple[list[sheet.Row], bool]:
        encoding = self._dialect.encoding
        with self._original.open("rb") as file:
            mark = file.read(4)
            file.seek(max(0, file.seek(0, 2) - _TAIL_BYTES))
            data = file.read()
        if encoding in ("utf-16", "utf-32"):
            data = mark[: 2 if encoding == "utf-16" else 4] + data
        elif not is_wide(encoding):
            data = data.lstrip(bytes(range(0x80, 0xC0)))  # The cut may fall inside a UTF-8 character.
        self._copy.with_suffix(".tail").write_bytes(data)
        rows = [list(row) for _, row in records(self._copy.with_suffix(".tail"), self._dialect, self._name)]
        ends = data.decode(encoding, "replace").rstrip("\x1a\0").endswith(("\n", "\r"))
        return [list(row) for row in rows[1:][-60:]], not ends and not self._dialect.framed

    @property
    def is_framed(self) -> bool:
        return self._dialect.framed

    def line_count(self) -> int:
        """The lines of the text that the engine reads, of which the last may have no line end."""
        lines, last = 0, b"\n"
        with reading(Location(self._name)), self._path.open("rb") as file:
            while block := file.read(BLOCK_SIZE):
                lines, last = lines + block.count(b"\n"), block[-1:]
        return lines + (last != b"\n")

    def _prepare(self, numbered: bool) -> None:
        if not self._prepared:
            self._prepared = True
            if not self._has_no_stray_quote_on_top():
                self._copy_as_strict_csv()
            elif is_wide(self._dialect.encoding) or re.search("^[_.]|:", self._original.name):
                self._copy_as_utf8()  # Spark passes over such names, or takes them for an address.
        if numbered and not self._has_line_numbers:
            self._has_line_numbers = True
            if self._has_blank_lines():  # DuckDB does not count them.
                self._copy_as_utf8()

    def _has_no_stray_quote_on_top(self) -> bool:
        """A stray quote in a title would make DuckDB skip rows of the table along with it."""
        with self._original.open(encoding=self._dialect.encoding, errors="replace") as file:
            lines = [line for line in islice(file, self._skip) if not self._dialect.framed and '"' in line]
        gap = re.escape(self._dialect.separator)
        field = f'(?:"(?:[^"]|"")*+"|[^"{gap}]*+)'
        return all(re.fullmatch(f"{field}(?:{gap}{field})*", line.strip("\ufeff\n")) for line in lines)

    def _has_blank_lines(self) -> bool:
        with self._original.open("rb") as file:
            edge = b""
            while block := file.read(BLOCK_SIZE):
                data = edge + block
                if re.search(b"\n[\n\r]", data) or (b"\r" in data and re.search(b"\r\r", data)):
                    return True
                edge = block[-1:]
        return False

    def _copy_as_utf8(self) -> None:
        with working(f"Preparing {self._name}"), self._copy.open("w", encoding="utf-8", newline="") as copy:
            for block in text_blocks(self._original, self._dialect.encoding, Location(self._name), newline=None):
                copy.write(("\n" + block).replace("\n\n", "\n \n").replace("\n\n", "\n \n")[1:])
        self._path, self._has_line_numbers = self._copy, True

    def _copy_as_strict_csv(self) -> None:
        """A row that one line of plain CSV cannot hold is kept whole, as JSON, in an extra column."""
        self._path = self._copy.with_suffix(".split")  # The name is new, since Spark remembers a file's length.
        with working(f"Preparing {self._name}"), self._path.open("w", encoding="utf-8", newline="") as copy:
            writer = csv.writer(copy, lineterminator="\n", quoting=csv.QUOTE_ALL)
            for _, row in records(self._original, self._dialect, self._name):
                if len(row) > self._width or not "".join(row).replace("\t", "").isprintable():
                    row = [*[""] * self._width, json.dumps(row)]
                writer.writerow(row or [""])
        self._copy.unlink(missing_ok=True)
        self._is_strict = self._has_line_numbers = True
