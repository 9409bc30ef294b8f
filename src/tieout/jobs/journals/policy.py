"""The `[journals]` section of the policy file: the thresholds of the tests."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt

from tieout.core.period import Period
from tieout.core.validation import must_be
from tieout.core.words import listed
from tieout.jobs.journals.inputs.columns import POLICY_NAMES
from tieout.jobs.journals.rules.names import TESTS

# These are matched at the start of a word, in any case. French ledgers often have no accents.
TELLING_WORDS = (
    "plug", "fudge", "dummy", "fictitious", "fake", "override", "suspense", "write off", "write-off", "writeoff",
    "do not", "don't", "as instructed", "as discussed", "per cfo", "per ceo", "per management", "to balance", "error",
    "mistake", "adjust", "correction", "reclass", "true-up", "true up", "top-side", "topside", "cushion", "smooth",
    "urgent", "confidential", "gift", "korrektur", "umbuchung", "fehler", "erreur", "régul", "ajustement",
    "à voir", "pour équilibrer", "à la demande",
    "regul ", "regularisation", "a voir", "pour equilibrer", "a la demande",
)  # fmt: skip
ACCRUAL_WORDS = ("accrual", "accrue", "abgrenzung", "fnp", "charge à payer", "charges à payer")


def _month(text: str) -> str:
    if (period := Period.match(text)) is None:
        raise ValueError(text)
    return str(period)


def _among(names: tuple[str, ...]) -> tuple[object, ...]:
    return Field(pattern=f"^({'|'.join(names)})$"), must_be(f"one of {listed(names, 40, 'or')}")


Count = Annotated[StrictInt, Field(ge=0, le=10**9), must_be("a whole number, 0 or more")]
Hour = Annotated[StrictInt, Field(ge=0, le=24), must_be("an hour, 0 to 24")]
Amount = Annotated[Decimal, Field(gt=0, lt=10**13, decimal_places=2), must_be("an amount above 0")]
Share = Annotated[Decimal, Field(gt=0, le=Decimal("0.5")), must_be("a share above 0, up to 0.5")]
Weight = Annotated[Decimal, Field(ge=0, le=10), must_be("a number from 0 to 10")]
Word = Annotated[str, Field(min_length=1), must_be("text in quotes")]
Month = Annotated[str, AfterValidator(_month), must_be('a month, such as "2026-01"')]
TestName = Annotated[str, *_among(tuple(TESTS))]
ColumnName = Annotated[str, *_among(tuple(POLICY_NAMES))]
Weekday = Annotated[StrictInt, Field(ge=1, le=7), must_be("a day of the week, from 1 for Monday to 7")]


class Policy(BaseModel):
    """The thresholds by which an entry is called unusual."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    night_from: Hour = Field(default=20, title="Night begins at", description="An hour from 0 to 24.")
    night_until: Hour = Field(
        default=6, title="Night ends at", description="An entry at this hour is no longer at night."
    )
    weekend_days: tuple[Weekday, ...] = Field(
        default=(6, 7), title="Days of the weekend", description="From 1 for Monday to 7 for Sunday."
    )
    holidays: tuple[date, ...] = Field(
        default=(), title="Holidays", description="Dates such as 2026-01-01, which are tested as weekends are."
    )
    round_amount: Amount = Field(
        default=Decimal(1000),
        title="A round amount is a multiple of",
        description="A line of such an amount is tested as round.",
    )
    rare_user_lines: Count = Field(
        default=10, title="A rare user has at most", description="A number of lines in the whole ledger."
    )
    rare_account_lines: Count = Field(
        default=3, title="A rare account has at most", description="A number of lines in the whole ledger."
    )
    rare_share: Share = Field(
        default=Decimal("0.03"),
        title="Share that counts as rare",
        description="Of a user's or an account's entries: 0.03 is 3%.",
    )
    least_history: Count = Field(
        default=20,
        title="Entries before anything is usual",
        description="With fewer, nothing is called unusual for a user or an account.",
    )
    least_routine: Count = Field(
        default=5,
        title="Entries that make a routine",
        description="Among this many with one first word of text, the only one that differs is called unusual.",
    )
    unusual_amount_spreads: Annotated[Decimal, Field(ge=1, le=100), must_be("a number from 1 to 100")] = Field(
        default=Decimal(2),
        title="Spreads to an unusual amount",
        description="How far from the usual it must lie. More flags fewer.",
    )
    duplicate_days: Count = Field(
        default=14,
        title="Days between duplicates",
        description="The most days between two like entries for one to be a duplicate.",
    )
    lone_duplicate_days: Count = Field(
        default=45,
        title="Days between the only two of an amount",
        description="The same, for an amount with cents that no third like entry has. 27 to 34 days count as monthly.",
    )
    recurring_months: Count = Field(
        default=3,
        title="Months that make an entry recurring",
        description="Like entries in this many months are no duplicates.",
    )
    close_days: Count = Field(
        default=10,
        title="Days to close a month",
        description="Counted from its end, for a month with no date of its own below.",
    )
    closed_on: dict[Month, date] = Field(
        default={},
        title="The day each month closed",
        description="A month such as 2026-01, and a date such as 2026-02-06.",
    )
    approval_limits: tuple[Amount, ...] = Field(
        default=(), title="Approval limits", description="Without any, common limits from 5,000 up are tried."
    )
    under_limit_share: Share = Field(
        default=Decimal("0.02"), title="Just under a limit is within", description="A share of the limit: 0.02 is 2%."
    )
    telling_words: tuple[Word, ...] = Field(
        default=TELLING_WORDS,
        title="Telling words",
        description="An entry is flagged if a word of its text begins with one of these.",
    )
    accrual_words: tuple[Word, ...] = Field(
        default=ACCRUAL_WORDS,
        title="Words for an accrual",
        description="An entry with one of these is expected to be reversed.",
    )
    period_end_days: Count = Field(
        default=3,
        title="Days that are the month's end",
        description="For large entries of a rare kind, and expense that is moved to a WBS.",
    )
    expense_accounts: tuple[Word, ...] = Field(
        default=(), title="Expense accounts begin with", description="Their first digits, such as 6."
    )
    closed_wbs: tuple[Word, ...] = Field(
        default=(), title="Closed WBS elements", description="For those that no WBS master shows as closed."
    )
    weights: dict[TestName, Weight] = Field(
        default={},
        title="Weights of the tests",
        description="A test, such as night, and its weight from 0 to 10. The usual weight is 1.",
    )
    columns: dict[ColumnName, Word] = Field(
        default={},
        title="Headers of any ledger",
        description="A column, such as user, and your header for it. The Files page is easier.",
    )
