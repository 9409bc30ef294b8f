"""Reads the accrued liability out of trial balances. No cell of another account is an error."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from tieout.core.money import ZERO, format_money, rounded, total
from tieout.core.period import Period
from tieout.core.problems import Problems
from tieout.core.questions import Option, Question
from tieout.core.words import count, listed
from tieout.jobs.close.inputs.cells import Intake, place_of
from tieout.jobs.close.inputs.gl_layout import ACCOUNT, dated_headers, gl_tables, has_segment, is_account, month_of
from tieout.jobs.close.inputs.ledger import LEADING_LEDGER
from tieout.jobs.close.inputs.scales import scales_of
from tieout.jobs.close.inputs.sources import Sources
from tieout.jobs.close.parameters import COPIES
from tieout.jobs.close.rules.companies import company_key
from tieout.jobs.close.rules.model import GlBalance, GlBalances
from tieout.jobs.close.rules.policy import Policy
from tieout.tables import ReadOptions, Sheet, Table, cell_text, header_key
from tieout.tables.currencies import code_or_sign
from tieout.tables.headers import is_value
from tieout.tables.keys import whole_code
from tieout.tables.sheet import filled, text_at
from tieout.tables.totals import Label, label_of

_COMPANY_TITLE = re.compile(r"(?:company(?: code)?|co\.? ?code|cocd|buchungskreis|entity)\W+(\w*\d\w*)\b.*", re.I)
_MOVEMENT = re.compile("period|ptd|activity|reportper")
# These tables hold only the year's movements, to which a balance brought forward would have to be added.
_BROUGHT_FORWARD = re.compile("carryforward|carriedforward|prevperiod|vortrag")


@dataclass(slots=True)
class _Found:
    """What one table has of the liability. `why_not` says why it cannot be compared."""

    table: Table
    rows: list[GlBalance] = field(default_factory=list)
    companies: list[str] = field(default_factory=list)
    month: Period | None = None
    why_not: str | None = None

    @property
    def name(self) -> str:
        return str(place_of(self.table))


@dataclass(frozen=True, slots=True)
class GlReader:
    sources: Sources
    period: Period
    policy: Policy
    options: ReadOptions
    currency: str
    intake: Intake

    def read(self) -> GlBalances | None:
        """The tables that are used join those of `sources`, and the others are set aside."""
        sheets = [sheet for sheet in self.sources.balances if not sheet.hidden] or self.sources.balances
        for sheet in (sheet for sheet in self.sources.balances if sheet not in sheets):
            self.sources.near_misses[sheet.location()] = "it is hidden, and a visible sheet gives the GL balances"
        if not sheets:
            return None
        found = [one for sheet in sheets for one in self._read_sheet(sheet)]
        self.intake.problems.raise_if_any()
        if any(one.month != self.period - 1 and not one.why_not for one in found):
            for one in (one for one in found if one.month == self.period - 1):
                one.why_not = f"it is for {one.month}, and there is a later table"
        self._settle_overlaps([one for one in found if not one.why_not])
        used = [one for one in found if not one.why_not]
        for one in found:
            if one.why_not and one.name not in (other.name for other in used):
                self.intake.set_aside[place_of(one.table)] = one.why_not
        if not used:
            return GlBalances(unusable="; ".join(f"{one.name} is not used, since {one.why_not}" for one in found))
        self.sources.tables += [one.table for one in used]
        for one in used:
            rows_used = f"{len(one.rows):,} of its {count(len(one.table), 'row')}"
            scope = f"account {self.policy.accounts.liability}{f' for {one.month}' if one.month else ''}"
            self.intake.assumed.append(f"Of {one.name}, only the accrued liability is used: {scope}, {rows_used}.")
        rows = tuple(row for one in used for row in one.rows)
        companies = {company_key(code): code for one in used for code in one.companies}
        return GlBalances(rows, tuple(companies.values()) if all(one.companies for one in used) else ())

    def _read_sheet(self, sheet: Sheet) -> list[_Found]:
        dated = dated_headers(sheet)
        wanted = sorted(dated, key=lambda header: (dated[header] != self.period, dated[header] != self.period - 1))
        # Totals are not looked into: a trial balance nests them, and only the rows of one account are used.
        tables = gl_tables(sheet, self.policy, self.options, Problems(), tuple(wanted))
        self._require_whole_rows(sheet, tables)
        found = []
        for table in tables:
            table.notes[:] = [note for note in table.notes if note.code in ("may_be_cut", "may_be_split_number")]
            table.read_at(tuple(scales_of(table, [t for t in tables if t is not table], self.sources, self.intake)))
            found.append(self._read_table(_Found(table, month=dated.get(table.header("gl_balance")))))
        return found

    def _read_table(self, found: _Found) -> _Found:
        table, liability = found.table, self.policy.accounts.liability
        accounts, companies = _accounts(table), _companies(table)
        live = self._of_the_month(found, _in_leading_ledger(table), accounts)
        if found.month and found.month not in self._months:
            return replace(found, why_not=f"it is for {found.month}, and the close is for {self.period}")
        own = [index for index in live if is_account(accounts[index], liability)]
        if not own and (own := [index for index in live if has_segment(accounts[index], liability)]):
            codes = listed(dict.fromkeys(accounts[index] for index in own), 5)
            self.intake.assumed.append(f"In {found.name}, {codes} is taken to be account {liability}.")
        if not own and not any(is_account(text, a) for text in set(accounts) for a in self.policy.accounts.names):
            return replace(found, why_not=_lacks_account(table, accounts, liability))
        if (terms := _terms(table)) is None:
            return replace(found, why_not="it has the period's debits and credits, but no closing balance")
        if other := self._other_currency(table, own, next(iter(terms))):
            return replace(found, why_not=f"it has amounts in {other}, and the close is in {self.currency}")
        amounts = self._amounts(table, own, terms)
        own = _without_subtotals(table, own, amounts)
        column = next(iter(terms)) if len(terms) == 1 else None
        found.rows = [GlBalance(companies[index], amounts[index], table.location(index, column)) for index in own]
        if all(row.company_code for row in found.rows):
            found.companies = list(dict.fromkeys(filter(None, (companies[index] for index in live))))
        return found

    @property
    def _months(self) -> list[Period]:
        """Last month's closing balance is this month's opening one, unless the accrual has reversed in between."""
        return [self.period, *[self.period - 1] * (self.policy.journal != "reversing")]

    def _of_the_month(self, found: _Found, live: list[int], accounts: Sequence[str]) -> list[int]:
        """Where the rows name their month, those of the period, or else of the latest month before it."""
        table = found.table
        written = {index: (_texts(table, "period", index), _texts(table, "fiscal_year", index)) for index in live}
        months = {pair: self._month(*pair) for pair in set(written.values()) if pair[0]}
        own = {index: written[index] for index in live if is_account(accounts[index], self.policy.accounts.liability)}
        if len(set(own.values())) > 1 and (
            unread := [index for index, pair in own.items() if pair[0] and not months[pair]]
        ):
            cause = f"The account has rows for several periods, and '{own[unread[0]][0]}' does not tell the month."
            fix = f"Write it as {self.period}, or export that month alone."
            self.intake.problems.add(cause, fix, table.location(unread[0], "period"), code="bad_period")
        if not (known := {month for month in months.values() if month}):
            return live
        found.month = max((month for month in known if month <= self.period), default=min(known))
        return [index for index in live if months.get(written[index]) == found.month]

    def _month(self, text: str, year: str) -> Period | None:
        if not re.fullmatch(r"0*(1[0-6]|[1-9])", text):
            return month_of(text)
        own_year, own_month = self.period.fiscal(self.policy.fiscal_year_start)
        years = int(year) - own_year if re.fullmatch(r"(19|20)\d\d", year) else 0
        # Without a year, period 12 in the year's first month is the one that has just ended.
        months = min(int(text), 12) - own_month
        return self.period + (-1 if not year and months == 11 else 12 * years + months)

    def _require_whole_rows(self, sheet: Sheet, tables: Sequence[Table]) -> None:
        """A row that does not fit its header is in no table. That matters only if it is the liability's."""
        liability, first = self.policy.accounts.liability, tables[0]
        read = {index for table in tables for index in (*table.indexes, *table.total_indexes)}
        for index in (i for i in range(first.header_indexes[-1] + 1, len(sheet.rows)) if i not in read):
            row, position = sheet.rows[index], first.position(ACCOUNT.name) or 0
            text, has_amount = text_at(row, position), any(map(is_value, row[position + 1 :]))
            if has_amount and (is_account(text, liability) or has_segment(text, liability)):
                cause = f"This row of account {liability} does not fit the header in row {first.header_row}."
                fix = "Give it a field for each column, and put quotes around a value that has a comma."
                self.intake.problems.add(cause, fix, sheet.location(index), code="row_does_not_fit")

    def _other_currency(self, table: Table, own: Sequence[int], column: str) -> str | None:
        if not (self.policy.currency or self.intake.currencies or self.intake.ledger_currency):
            return None  # The close's currency is only assumed.
        written = (table.currency(column), *(_texts(table, "currency", index) for index in own))
        codes = {code_or_sign(text) for text in written if text}
        return listed(sorted(code for code in codes if re.fullmatch("[A-Z]{3}", code) and code != self.currency))

    def _amounts(self, table: Table, own: Sequence[int], terms: dict[str, int]) -> dict[int, Decimal]:
        """The balance of each of these rows. The whole table tells how its numbers and its credits are written."""
        amounts = dict.fromkeys(own, ZERO)
        for name, sign in terms.items():
            written = [number for number in table.numbers(name, mixed_currencies=True) if number]
            sign = 1 if written and all(number < 0 for number in written) else sign
            part = table.only(own, name, self.intake.problems)
            for index, number in zip(own, part.numbers(name), strict=True):
                amounts[index] += sign * rounded(number or ZERO)
        return amounts

    def _settle_overlaps(self, found: Sequence[_Found]) -> None:
        """Two tables for one company may be copies, two moments of the month, or two parts of the balance."""
        kept: list[_Found] = []
        for one in found:
            own = set(map(company_key, one.companies))
            rivals = [k for k in kept if not own or not k.companies or own & set(map(company_key, k.companies))]
            for other in rivals:
                if loser := self._loser(other, one):
                    loser.why_not = f"{(one if loser is other else other).name} gives the same account"
                if loser is one:
                    break
            kept = [k for k in (*kept, one) if not k.why_not]

    def _loser(self, first: _Found, second: _Found) -> _Found | None:
        if not (first.rows and second.rows):
            return None
        if _by_company(first) == _by_company(second):
            return second
        if first.name == second.name:
            return None
        names = first.name, second.name
        options = (*(Option(name, f"Use {name}") for name in names), Option("add", "Add them: each has a part of it"))
        facts = tuple(
            f"{one.name} has {format_money(total(row.amount for row in one.rows), self.currency)}."
            for one in (first, second)
        )
        text = f"{listed(names)} both give the GL balance of {self.policy.accounts.liability}. Which counts?"
        answer = self.intake.ask(Question(COPIES.key, text, options, facts, listed(names)))
        return {first.name: second, second.name: first}.get(answer)


def _by_company(found: _Found) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for row in found.rows:
        sums[company_key(row.company_code)] += row.amount
    return sums


def _texts(table: Table, name: str, index: int) -> str:
    return cell_text(table.cells(name)[index]) if table.has(name) else ""


def _terms(table: Table) -> dict[str, int] | None:
    """The columns that add up to the closing balance, each with its sign. None if they give only a movement."""
    for name in ("gl_balance", "gl_amount"):
        if table.has(name):
            return {name: 1}
    if table.has("gl_closing_debit") and table.has("gl_closing_credit"):
        return {"gl_closing_debit": 1, "gl_closing_credit": -1}
    openings = {"gl_opening_balance": 1, "gl_opening_debit": 1, "gl_opening_credit": -1}
    opening = {name: sign for name, sign in openings.items() if table.has(name)}
    opening = {"gl_opening_balance": 1} if "gl_opening_balance" in opening else opening
    is_movement = _MOVEMENT.search(header_key(table.header("gl_debit"))) and not opening
    if is_movement or any(_BROUGHT_FORWARD.search(header_key(header)) for header in table.headers):
        return None
    return {"gl_debit": 1, "gl_credit": -1} | opening


def _accounts(table: Table) -> list[str]:
    """Each row's account. A pivot table names it only on the first row of its companies."""
    accounts: list[str] = []
    for index in range(len(table)):
        text, company = whole_code(_texts(table, ACCOUNT.name, index)), _texts(table, "company_code", index)
        follows = index and table.indexes[index - 1] + 1 == table.indexes[index]
        continues = follows and company and company != _texts(table, "company_code", index - 1)
        accounts.append(text or (accounts[-1] if continues and not _is_labelled_total(table, index) else ""))
    return accounts


def _is_labelled_total(table: Table, index: int) -> bool:
    return any(label_of(text) not in (None, Label.POSSIBLE) for text in filled(table.source.rows[table.indexes[index]]))


def _companies(table: Table) -> list[str | None]:
    """Each row's company: its own cell's, else that of the row or the title above it."""
    own = {row: _texts(table, "company_code", index) for index, row in enumerate(table.indexes)}
    current, companies = None, {}
    for row, cells in enumerate(table.source.rows):
        if own.get(row):
            # A code may be followed by the company's name.
            current = whole_code(re.sub(r"^(\w*\d\w*)\s.*", r"\1", own[row]))
        elif len(texts := filled(cells)) <= 3 and (title := _COMPANY_TITLE.fullmatch(" ".join(texts))):
            current = title[1]
        companies[row] = current
    return [companies[row] for row in table.indexes]


def _in_leading_ledger(table: Table) -> list[int]:
    ledgers = [_texts(table, "ledger", index).upper() for index in range(len(table))]
    has_leading = LEADING_LEDGER in ledgers
    return [index for index, one in enumerate(ledgers) if one == LEADING_LEDGER or not has_leading]


def _without_subtotals(table: Table, own: list[int], amounts: dict[int, Decimal]) -> list[int]:
    """Leave out a row that is the sum of the account's others, and is called a total or lacks what they all have."""
    rows = {index: table.source.rows[table.indexes[index]] for index in own}
    numeric = {table.position(column.name) for column in table.layout.columns if column.kind == "number"}
    named = {i: {p for p, cell in enumerate(row) if p not in numeric and cell_text(cell)} for i, row in rows.items()}
    if len(lines := [index for index in own if not _is_labelled_total(table, index)]) < 2:
        return lines or own[-1:]
    whole = total(amounts[index] for index in lines)
    for index in (lines[-1], lines[0]):
        if 2 * amounts[index] == whole and set.intersection(*(named[i] for i in lines if i != index)) - named[index]:
            return [other for other in lines if other != index]
    return lines


def _lacks_account(table: Table, accounts: Sequence[str], liability: str) -> str:
    described = (f"{account} {_texts(table, 'account_name', index)}".strip() for index, account in enumerate(accounts))
    likely = listed(dict.fromkeys(text for text in described if "accru" in text.lower()), 3, "or")
    hint = f", perhaps {likely}" if likely else ""
    return f"it has no account {liability}. Name the accrued liability under [accounts] in tieout.toml{hint}"
