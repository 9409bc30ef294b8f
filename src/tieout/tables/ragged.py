"""Checks lines of text with more or fewer fields than the header, whose values may be in the wrong column."""

import re
from collections.abc import Sequence

from tieout.core.notes import Note
from tieout.core.problems import Problems
from tieout.core.words import count, listed
from tieout.tables.sheet import Row, Sheet, filled, quoted, text_at
from tieout.tables.split_numbers import find_split_numbers, joined_number
from tieout.tables.table import Header


def check_fields(
    sheet: Sheet, header: Header, indexes: Sequence[int], problems: Problems
) -> tuple[set[int], list[Note]]:
    """Report and return the rows that cannot be trusted. Also return notes on odd rows that probably can be."""
    if sheet.dialect is None or not indexes:
        return set(), []
    rows, separator = sheet.rows, sheet.dialect.separator
    separator_name = {",": "a comma", ";": "a semicolon", "\t": "a tab"}.get(separator, f"'{separator}'")
    width = max(position for position, name in enumerate(header.names) if name) + 1
    uneven = [index for index in indexes if len(rows[index]) != width]
    long = _too_long(sheet, header, [i for i in uneven if len(rows[i]) > width], width, len(indexes))
    for index in long:
        fix = f"Put quotes around any value that contains {separator_name}, or remove the extra field."
        if index == len(rows) - 1 and sheet.unterminated:
            fix = f"If the file was cut short, export it again. {fix}"
        problems.add(
            _field_count_cause(rows[index], separator, width), fix, sheet.location(index), code="too_many_fields"
        )

    short = [index for index in uneven if len(rows[index]) < width]
    # Some programs leave off every empty field at the end of a line.
    trimmed = len(short) > 1 and not sheet.dialect.framed and all(text_at(rows[i], len(rows[i]) - 1) for i in indexes)
    needed = max((p for p, column in header.columns().items() if column.required or column.kind != "text"), default=0)
    last = len(rows) - 1 if sheet.unterminated else None
    cut = [] if trimmed else [i for i in short if len(rows[i]) <= needed or i == last or sheet.dialect.framed]
    for index in cut:
        fix = "The file may be cut short: export it again." if index == len(rows) - 1 else ""
        fix = fix or f"Add the missing value, or {separator_name} in the place of an empty one."
        problems.add(
            _field_count_cause(rows[index], separator, width), fix, sheet.location(index), code="too_few_fields"
        )

    faulty, notes = {*long, *cut}, list[Note]()
    if separator == ",":
        split, notes = _split_numbers(sheet, header, [i for i in indexes if i not in faulty], problems)
        faulty |= split
    if padded := sorted(set(short) - set(cut)):
        numbers = listed((str(sheet.row_numbers[index]) for index in padded), most=5)
        text = f"the last columns are read as blank in {count(len(padded), 'row')} with fewer fields than the header"
        notes.append(Note("short_rows", f"{sheet.location()}: {text} ({numbers})."))
    if indexes[-1] == last and not cut and _last_number_looks_cut(sheet, header, indexes):
        text = f"the file ends in {quoted(rows[-1][-1])}, with fewer decimals than every row above and no line end."
        notes.append(Note("may_be_cut", f"{sheet.location(last)}: {text} Check that it was not cut short.", "warning"))
    return faulty, notes


def _too_long(sheet: Sheet, header: Header, longer: list[int], width: int, total: int) -> list[int]:
    """Empty fields beyond the header are harmless only if nearly every line has them, and no number was split."""
    rows, allowed = sheet.rows, len(header.names)
    usual = sorted(len(rows[i]) for i in longer)[len(longer) // 2] if len(longer) > total / 2 else width
    amounts = header.columns("number", "share")
    splits_numbers = sheet.dialect is not None and sheet.dialect.separator == ","

    def is_shifted(row: Row) -> bool:
        if len(row) > max(allowed, usual) or filled(row[allowed:]):
            return True
        overflows = len(row) > allowed or filled(row[width:])
        return splits_numbers and bool(overflows) and any(joined_number(row, position) for position in amounts)

    return [index for index in longer if is_shifted(rows[index])]


def _split_numbers(sheet: Sheet, header: Header, indexes: list[int], problems: Problems) -> tuple[set[int], list[Note]]:
    suspects = list(find_split_numbers(sheet, header, indexes))
    for suspect in (suspect for suspect in suspects if suspect.proven):
        cause = f"{quoted(suspect.joined)} looks like one number that has split at its comma and pushed the row along."
        fix = f'Write it in quotes: "{suspect.joined}". If these are two values, give the first its decimals.'
        problems.add(cause, fix, sheet.location(suspect.index, header.names[suspect.position]), code="split_number")
    notes = []
    if doubtful := [f"{quoted(s.joined)} (row {sheet.row_numbers[s.index]})" for s in suspects if not s.proven]:
        text = f"{sheet.location()}: read as two fields: {listed(doubtful, 5)}. If one number, put it in quotes."
        notes.append(Note("may_be_split_number", text, "warning"))
    return {suspect.index for suspect in suspects if suspect.proven}, notes


def _last_number_looks_cut(sheet: Sheet, header: Header, indexes: Sequence[int]) -> bool:
    position = len(sheet.rows[-1]) - 1
    if position not in header.columns("number") or len(indexes) < 4:
        return False
    has_cents = [bool(re.search(r"[.,]\d\d\D*$", text_at(sheet.rows[index], position))) for index in indexes[-50:]]
    return all(has_cents[:-1]) and not has_cents[-1]


def _field_count_cause(row: Row, separator: str, width: int) -> str:
    line = separator.join(map(str, row))
    return f"The row has {count(len(row), 'field')}, but the header has {width}: {quoted(line)}."
