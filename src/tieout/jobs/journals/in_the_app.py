"""What a person may say that a file is to the review, and what the app says in place of each flag and key."""

from dataclasses import replace

from tieout.jobs.journals.inputs.columns import BALANCES, HEADERS, LINES, layouts
from tieout.kernel.file_uses import FileUse
from tieout.tables import Layout

_LABELS = {
    "amount": "Amount, with its sign or side",
    "debit_or_credit": "Side: debit or credit",
    "entry_date": "Date entered",
    "entry_time": "Time entered",
    "user": "Entered by",
    "reversal": "Reversal, or its document",
}
_HINTS = {
    "document_number": "ref reference batch",
    "gl_account": "nominal code",
    "user": "who clerk operator",
    "line_text": "details comment",
}


def _use(name: str, label: str, template: str) -> FileUse:
    # The headers' layouts know an account and an amount only so as to refuse a table that has one.
    barred = ("gl_account", "amount") if name == HEADERS else ()
    own: list[Layout] = [
        replace(layout, columns=tuple(column for column in layout.columns if column.name not in barred))
        for layout in layouts({})
        if layout.name == name
    ]
    return FileUse(name, label, tuple(own), labels=_LABELS, hints=_HINTS, template=tuple(template.split()))


USES = (
    _use(
        LINES,
        "Journal lines to review",
        "document_number posting_date gl_account debit credit line_text document_type user entry_date entry_time",
    ),
    _use(HEADERS, "Journal headers to review", ""),
    _use(BALANCES, "Trial balance for the journal review", "gl_account opening_balance closing_balance"),
)

PHRASES = {
    "Give --top a number": "Give a number",
    "so leave out --period.": "so review all of it.",
    "Other names for these can be given under [journals.columns] in tieout.toml.": (
        "Columns with other names can be chosen on the Files page."
    ),
    "name it under [journals.columns] in tieout.toml.": "choose it on the Files page.",
    "Name the right one under [journals.columns] in tieout.toml.": "Choose the right one on the Files page.",
    "name it as document_number under [journals.columns] in tieout.toml.": "choose it on the Files page.",
    "name it as journal_code under [journals.columns] in tieout.toml.": ("choose it as the journal on the Files page."),
    "or closed_wbs in the policy": "or the closed WBS elements in Settings",
}
