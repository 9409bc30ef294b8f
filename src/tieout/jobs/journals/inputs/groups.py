"""What is counted and summed of a table's like lines."""

from decimal import Decimal
from typing import NamedTuple


class Group(NamedTuple):
    """Lines that are alike. `sign` is that of the amount, or of the credit where there are two columns.

    `is_dated` tells a line from a subtotal, and is looked at only in a table where some line lacks a number or account.
    """

    ledger: str
    status: str
    side: str
    currency: str
    local_currency: str
    lacks_document: bool
    lacks_account: bool
    is_dated: bool
    sign: int | None
    lines: int
    amount: Decimal | None
    bad_times: int
    fractions: int
    largest: Decimal | None
