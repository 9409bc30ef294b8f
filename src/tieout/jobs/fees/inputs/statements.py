"""Opening statements: find the tables of transactions in some files and choose how to read each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tieout.core.notes import Note
from tieout.core.problems import InputError, Problems
from tieout.core.questions import DecisionNeeded
from tieout.core.source import Location
from tieout.jobs.fees.statements import StatementOptions, Statements
from tieout.jobs.fees.statements.column_words import AMOUNT, NET
from tieout.jobs.fees.statements.deductions import likely_fee, only_deductions
from tieout.jobs.fees.statements.invoices import (
    FeeInvoice,
    invoice_in,
    is_named_as_an_invoice,
    lists_sales_without_fees,
    may_be_an_invoice,
    refuse_a_faulty_invoice,
)
from tieout.jobs.fees.statements.reading import TableReading, choose_reading, invoice_reading
from tieout.jobs.fees.statements.sample import FirstRows, columns_found
from tieout.jobs.fees.statements.sections import (
    bills_in_bulk,
    headers_in,
    layouts_for,
    may_bill_in_bulk,
    may_deduct_a_fee,
    names_money,
    names_transactions,
    transactions_among,
)
from tieout.jobs.fees.statements.store import StatementTable
from tieout.tables import NotATable, find_files, find_tables, is_pdf, likely_header, read_sheets
from tieout.tables.currencies import code_of
from tieout.tables.sql import Engine, Scan, Source, open_engine

_HEAD_ROWS = 200
ROWS_TO_A_BILL = 50_000
_FEWEST_PDF_ROWS = 2
_FEWEST_PDF_ROWS_UNHEADED = 8


def is_statement(path: Path, options: StatementOptions | None = None) -> bool:
    """Whether a file lists transactions with their fees: as a table of any format, or as one in a text PDF."""
    try:
        return _lists_fees(path, options or StatementOptions())
    except InputError:
        return False


def is_pdf_statement(path: Path, options: StatementOptions | None = None) -> bool:
    """Whether a file is a PDF that lists dated transactions with their fees. A contract's table of prices has no dates.

    One that lists transactions but cannot be read counts too, so that opening it reports the fault.
    """
    try:
        if not is_pdf(path):
            return False
    except InputError:
        return False
    from tieout.tables.pdf import dated_lines, read_pdf

    if (lines := dated_lines(path)) < _FEWEST_PDF_ROWS:
        return False
    options = options or StatementOptions()
    try:
        headers = headers_in(read_pdf(path, path.name), options)
    except InputError:
        return True
    if not headers:
        return lines >= _FEWEST_PDF_ROWS_UNHEADED
    return any(names_money(names, options) and names_transactions(names) for names in headers)


def _lists_fees(path: Path, options: StatementOptions) -> bool:
    if is_pdf(path):
        return is_pdf_statement(path, options)
    options = options.for_file(path.name)
    sheets = read_sheets(path, max_rows=_HEAD_ROWS)
    headers = [names for sheet in sheets for names in headers_in(sheet, options)]
    if any(names_money(names, options) for names in headers):
        return True
    if any(map(may_deduct_a_fee, headers)) and any(map(_deducts_a_fee, first_rows_in(path, options))):
        return True
    if not any(map(may_bill_in_bulk, headers)):
        return False
    sheets = read_sheets(path, max_rows=ROWS_TO_A_BILL) if any(sheet.partial for sheet in sheets) else sheets
    return any(bills_in_bulk(sheet, names) for sheet in sheets for names in headers if may_bill_in_bulk(names))


def _deducts_a_fee(sample: FirstRows) -> bool:
    amounts, nets = (list(filter(sample.has_figures, sample.having(role))) for role in (AMOUNT, NET))
    return likely_fee(sample, only_deductions(sample, amounts, nets)) is not None


def first_rows_in(path: Path, options: StatementOptions, max_rows: int = _HEAD_ROWS) -> list[FirstRows]:
    """The head of each table of a file. A PDF is read only if it is named as an invoice."""
    if is_pdf(path):
        from tieout.tables.pdf import read_pdf

        sheets = [read_pdf(path, path.name)] if is_named_as_an_invoice(path.stem) else []
    else:
        sheets = read_sheets(path, max_rows=max_rows)
    options = options.for_file(path.name)
    layouts = layouts_for(sheets, options)
    return [FirstRows(table) for sheet in sheets for table in find_tables(sheet, layouts, options.read, Problems())]


def has_invoice(path: Path, options: StatementOptions) -> bool:
    try:
        return any(map(may_be_an_invoice, first_rows_in(path, options)))
    except InputError:
        return False


@contextmanager
def open_statements(sources: Sequence[Source | str], options: StatementOptions | None = None) -> Iterator[Statements]:
    """Files and folders (on Spark, also catalog tables and DataFrames) as one relation.

    A file that is named must be a statement. In a folder, one that is not is passed over, with a note.
    """
    options = options or StatementOptions()
    paths = [Path(source) for source in sources if isinstance(source, str | Path)]
    files = find_files(paths)
    named = {path.resolve() for path in paths}
    parts: list[StatementTable] = []
    notes: list[Note] = []
    problems = Problems()

    @contextmanager
    def reporting(source: Source) -> Iterator[None]:
        try:
            yield
        except (InputError, DecisionNeeded) as error:
            if isinstance(source, Path) and source.resolve() not in named and _is_bystander(source, error, options):
                notes.append(Note("file_unused", f"{_name(source, files)} is not a statement and was not used."))
            elif isinstance(error, InputError):
                problems.extend(error)
            else:
                raise

    with open_engine(options.engine) as engine:
        scanned: list[tuple[Source, dict[FirstRows, Scan]]] = []
        for source in [*files, *(source for source in sources if not isinstance(source, str | Path))]:
            with reporting(source):
                scanned.append((source, _scans(engine, source, _name(source, files), options)))
        invoices, invoiced = _billed_apart([sample for _, scans in scanned for sample in scans])
        for source, scans in scanned:
            with reporting(source):
                parts += _parts(source, scans, options, notes, invoices, invoiced)
        if not parts and not problems.count:
            fix = "Give a CSV, Excel or Parquet file with an amount column and a fee column."
            problems.add(" ".join(["No statement was found.", *notes]), fix, code="no_statement")
        problems.raise_if_any()
        statements = Statements(engine, _in_one_currency(parts), notes)
        statements.require_fees()
        yield statements


def _name(source: Source, files: Sequence[Path]) -> str | None:
    """A file's name, with its folder where the name alone would not say which file is meant."""
    if not isinstance(source, Path):
        return None
    twins = sum(file.name == source.name for file in files) > 1
    return f"{source.resolve().parent.name}/{source.name}" if twins else source.name


def _is_bystander(path: Path, error: InputError | DecisionNeeded, options: StatementOptions) -> bool:
    """A file that cannot be read may be a statement, so it is never passed over."""
    try:
        return isinstance(error, NotATable) or not _lists_fees(path, options)
    except InputError:
        return False


def _billed_apart(samples: Sequence[FirstRows]) -> tuple[dict[FirstRows, FeeInvoice], list[FirstRows]]:
    """The invoices and the tables of sales that they bill, if there are both."""
    invoices = {sample: invoice for sample in samples if len(samples) > 1 and (invoice := invoice_in(sample))}
    sales = [sample for sample in samples if len(samples) > 1 and lists_sales_without_fees(sample)]
    for sample in samples:
        if any(other is not sample for other in sales):
            refuse_a_faulty_invoice(sample)
    return (invoices, sales) if invoices and sales else ({}, [])


def _in_one_currency(parts: Sequence[StatementTable]) -> list[StatementTable]:
    """An invoice or its sales that name no currency are in that of the other, if that has only one."""
    paired = [part.reading for part in parts if part.reading.invoice or part.reading.is_invoiced]
    codes = {code_of(text) for one in paired for at in one.units.columns[:1] for text in one.sample.texts(at)}
    codes = (codes | {one.units.code or "" for one in paired}) - {""}

    def with_code(reading: TableReading) -> TableReading:
        is_open = len(codes) == 1 and not reading.units.columns and any(reading is one for one in paired)
        return replace(reading, units=replace(reading.units, code=min(codes))) if is_open else reading

    return [replace(part, reading=with_code(part.reading)) for part in parts]


def _is_pdf_table(path: Path, options: StatementOptions) -> bool:
    return is_pdf_statement(path, options) or (is_pdf(path) and has_invoice(path, options))


def _scans(engine: Engine, source: Source, name: str | None, options: StatementOptions) -> dict[FirstRows, Scan]:
    sheets = engine.head(source, name, pdf=isinstance(source, Path) and _is_pdf_table(source, options))
    options = options.for_file(source.name) if isinstance(source, Path) else options
    layouts = layouts_for(sheets, options)
    read = replace(options.read, own_cents=True)
    scans = {FirstRows(scan.head): scan for scan in engine.scan(source, layouts, read, name)} if layouts else {}
    if not scans:
        found = columns_found(max(map(likely_header, sheets), key=len, default=[]))
        place = Location(sheets[0].file if sheets else name or "The table")
        raise InputError.of(
            f"No amount and fee columns were found. {found}",
            "Name them with --amount and --fee.",
            place,
            "no_money_columns",
        )
    return scans


def _parts(
    source: Source,
    scans: Mapping[FirstRows, Scan],
    options: StatementOptions,
    notes: list[Note],
    invoices: Mapping[FirstRows, FeeInvoice],
    invoiced: Sequence[FirstRows],
) -> list[StatementTable]:
    options = options.for_file(source.name) if isinstance(source, Path) else options

    def reading(sample: FirstRows) -> TableReading:
        if sample in invoices:
            return invoice_reading(sample, invoices[sample], options)
        return choose_reading(sample, options, is_invoiced=sample in invoiced)

    chosen = [sample for sample in scans if sample in invoices or sample in invoiced]
    others = [
        sample for sample in scans if sample not in chosen and (not chosen or names_money(sample.headers, options))
    ]
    chosen += transactions_among(others, options)
    for sample in scans:
        if sample not in chosen and len(sample) and names_money(sample.headers, options):
            text = f"{sample.location}: this table is a summary or a copy of another, and was not used."
            notes.append(Note("summary_table", text))
    return [
        StatementTable(source if isinstance(source, Path) else None, scans[sample], reading(sample))
        for sample in chosen
    ]
