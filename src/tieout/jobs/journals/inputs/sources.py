"""Which files are the review's, and which column of each table is read as what."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from operator import mul, sub
from pathlib import Path

from tieout.core.account import ColumnRead
from tieout.core.problems import InputError, Problems
from tieout.core.source import Location
from tieout.core.words import listed
from tieout.jobs.journals.inputs.columns import (
    BALANCES,
    COLUMNS,
    HEADERS,
    LEDGER_CURRENCIES,
    LINES,
    OF_A_HEADER,
    ORIGINAL_AMOUNTS,
    RAW_SAP_AMOUNTS,
    SAP_STATUSES,
    VALUATIONS,
    layouts,
)
from tieout.jobs.journals.policy import Policy
from tieout.kernel.job import FileRole
from tieout.kernel.policy import job_policy
from tieout.kernel.workspace import Workspace
from tieout.tables import Table, cell_text, find_tables, header_key, read_sheets
from tieout.tables.headers import positions_of
from tieout.tables.numbers import sign_of
from tieout.tables.sql import Scan

_CLAIMED_FROM_ROWS = 200
# A bank or a payment vendor has these too, so a table that is known only by one gives way to any other job.
_LOOSE_NAMES = {
    "transactionid",
    "transactionnumber",
    "transactionno",
    "txnid",
    "txnno",
    "entry",
    "num",
    "value",
    "accountname",
}
_FEC_NAME = re.compile(r"(\d{9})FEC(\d{4})\d{4}", re.IGNORECASE)


def claim(workspace: Workspace, name: str, path: Path) -> FileRole | None:
    own_names: Mapping[str, str] = {}
    with suppress(InputError):  # A faulty policy is reported when the job runs.
        own_names = workspace.loaded.get("journals policy", lambda: job_policy(workspace, "journals", Policy)).columns
    tables: list[Table] = []
    with suppress(InputError):
        sheets, known = read_sheets(path, name=name, max_rows=_CLAIMED_FROM_ROWS), layouts(own_names)
        tables = [t for sheet in sheets for t in find_tables(sheet, known, workspace.given_options, Problems())]
    if not (tables := list(filter(is_usable, tables))):
        return None
    kinds = list(dict.fromkeys(table.layout.name for table in tables))
    names = {header_key(t.header(c.name)) for t in tables for c in t.layout.columns if c.required}
    is_sure = (LINES in kinds and not names & _LOOSE_NAMES) or (HEADERS in kinds and "belnr" in names)
    return FileRole(name, path, "journals", LINES if LINES in kinds else kinds[0], listed(kinds), tentative=not is_sure)


def is_usable(table: Table) -> bool:
    """A table of headers has neither accounts nor amounts. With one of the two, it is a ledger that lacks the other."""
    return table.layout.name != HEADERS or not (table.has("gl_account") or table.has("amount"))


@dataclass(frozen=True, slots=True)
class Source:
    """One table of lines or of headers. `positions` has the column that is read for each name in SQL.

    `local_currency` is the currency of SAP's local amounts, and `currency` any other.
    """

    path: Path | None
    scan: Scan
    positions: Mapping[str, int]

    @property
    def head(self) -> Table:
        return self.scan.head

    @property
    def place(self) -> Location:
        return Location(self.head.file, self.head.sheet)

    def header(self, name: str) -> str:
        return self.head.header(self.positions[name]) if name in self.positions else ""

    def examples(self, name: str) -> list[str]:
        """The filled cells among the column's first rows."""
        cells = self.head.cells(self.positions[name])[:2_000] if name in self.positions else []
        return [text for text in map(cell_text, cells) if text]

    @property
    def is_fec(self) -> bool:
        return "ecriturenum" in map(header_key, self.head.headers)

    @property
    def is_raw(self) -> bool:
        """Whether the amounts stand under the name of a field of SAP's tables."""
        return header_key(self.header("amount")) in RAW_SAP_AMOUNTS

    @property
    def has_valuation(self) -> bool:
        """Whether the amounts are converted ones, of which a document's own currency says nothing."""
        return any(_has_key(names, self.header("amount")) for names in VALUATIONS) or _is_converted(self.head)

    @property
    def has_saps_statuses(self) -> bool:
        """Whether a letter in the status means what it does in SAP. Elsewhere a C may stand for cleared."""
        return "status" not in self.positions or _has_key(SAP_STATUSES, self.header("status"))

    @property
    def named_in_file(self) -> tuple[str | None, str | None]:
        """The company and the year, which the name of a FEC gives."""
        found = _FEC_NAME.search(Path(self.head.file).name) if self.is_fec else None
        return (found[1], found[2]) if found else (None, None)

    def columns_read(self) -> tuple[ColumnRead, ...]:
        names = {p: COLUMNS[n].name if n in COLUMNS else "currency" for n, p in reversed(list(self.positions.items()))}
        return tuple(ColumnRead(header, names.get(p)) for p, header in enumerate(self.head.headers) if header)


def source_of(path: Path | None, scan: Scan) -> Source:
    head = scan.head
    assert head.layout.name != BALANCES
    _refuse_repeated_columns(head)
    is_header = head.layout.name == HEADERS
    wanted = ("document", "company", "fiscal_year", *OF_A_HEADER) if is_header else COLUMNS
    positions = {name: p for name in wanted if (p := head.position(COLUMNS[name].name)) is not None}
    if positions.get("journal") == positions["document"]:
        del positions["journal"]
    if "debit" in positions:
        positions.pop("side", None)
    elif not is_header and "side" not in positions:
        positions |= dict(zip(["side"], _columns_of_sides(head, positions), strict=False))
    if not is_header:
        positions["document"] = _finest_document(head, positions)
    amount = "HSL" if is_header else head.header("amount")
    own = [name for amounts, names in VALUATIONS.items() if _has_key(amounts, amount) for name in names.split(", ")]
    own += LEDGER_CURRENCIES.split(", ") if _is_converted(head) else []
    keys = list(map(header_key, head.headers))
    if (local := next((keys.index(key) for key in map(header_key, own) if key in keys), None)) is not None:
        positions["local_currency"] = local
        if not is_header:
            positions.pop("currency", None)
    return Source(path, scan, positions)


def _has_key(names: str, header: str) -> bool:
    return header_key(header) in map(header_key, names.split(", "))


def _is_converted(head: Table) -> bool:
    """Whether the amount that is read is the ledger's own, and not the one in the document's currency."""
    read = head.header("debit" if head.has("debit") else "amount")
    has_original = any(_has_key(ORIGINAL_AMOUNTS, header) for header in head.headers)
    return header_key(read).startswith("accounted") or (has_original and not _has_key(ORIGINAL_AMOUNTS, read))


def _finest_document(head: Table, positions: Mapping[str, int]) -> int:
    """Dynamics numbers a batch and each voucher in it. The entry is the smallest numbered part that balances."""
    known = next(column for column in head.layout.columns if column.name == COLUMNS["document"].name)
    names, finest, quiet = set(map(header_key, known.aliases)), positions["document"], head.reporting_to(Problems())
    others = [p for p, header in enumerate(head.headers) if header_key(header) in names and p not in positions.values()]
    if not others:
        return finest

    def amounts(name: str) -> list[Decimal]:
        return [amount or Decimal(0) for amount in quiet.numbers(positions[name])]

    nets = list(map(sub, amounts("debit"), amounts("credit"))) if "debit" in positions else amounts("amount")
    if "side" in positions and min(nets, default=0) >= 0:
        sides = (sign_of(cell_text(cell)) or 1 for cell in head.cells(positions["side"]))
        nets = list(map(mul, nets, sides))
    for position in others:
        wholes, parts = (list(map(cell_text, head.cells(p))) for p in (finest, position))
        sums = defaultdict[str, Decimal](Decimal)
        for part, net in zip(parts, nets, strict=True):
            sums[part] += net
        is_within = all(parts) and len(set(zip(wholes, parts, strict=True))) == len(sums) > len(set(wholes))
        if is_within and sum(not net for net in sums.values()) * 10 >= len(sums) * 9:
            finest = position
    return finest


def _columns_of_sides(head: Table, read: Mapping[str, int]) -> Iterator[int]:
    """The columns that hold nothing but marks of debit and credit, whatever they are called."""
    for position in range(len(head.headers)):
        marks = {sign_of(text) for text in set(map(cell_text, head.cells(position)[:2_000])) if text}
        if position not in read.values() and marks == {1, -1}:
            yield position


def _refuse_repeated_columns(head: Table) -> None:
    found = positions_of(head.headers, head.layout)
    for column in head.layout.columns:
        if column.required and len(places := found.get(column.name, ())) > 1:
            columns = listed(f"{place + 1} ('{head.headers[place]}')" for place in places)
            cause, place = f"Columns {columns} could each be {column.name}.", Location(head.file, head.sheet)
            raise InputError.of(cause, "Rename or delete all but one.", place, "duplicate_column")
