"""Small ledgers for the tests, whose every figure can be counted by hand."""

from datetime import date, timedelta
from decimal import Decimal

import tieout

HEADER = "Document,Posting Date,Entry Date,Entry Time,User,Approver,Type,Account,Amount,Currency,Text,WBS"


def entry(number, amount, debit="6100", credit="2100", *, day="2026-01-14", wbs=("", ""), short=0, **more):
    """Two lines. By default ANN entered them that day at ten, and BOB approved them."""
    fields = {
        "entered": day,
        "time": "100000",
        "user": "ANN",
        "approver": "BOB",
        "kind": "KR",
        "text": "Freight",
    } | more
    head = f"{number},{day},{fields['entered']},{fields['time']},{fields['user']},{fields['approver']},{fields['kind']}"
    sides = (debit, Decimal(amount), wbs[0]), (credit, short - Decimal(amount), wbs[1])
    return [
        f"{head},{account},{size},{fields.get('currency', 'USD')},{fields['text']},{on}" for account, size, on in sides
    ]


def routine(first=1, count=200):
    """On the weekdays from 5 January to 27 February 2026, ANN books freight and CAT receipts, of 101.01, 102.01..."""
    days = [day for n in range(54) if (day := date(2026, 1, 5) + timedelta(n)).weekday() < 5]
    lines = []
    for n in range(count):
        receipt = {"debit": "1000", "credit": "1200", "user": "CAT", "kind": "DZ", "text": "Receipt"}
        lines += entry(first + n, f"{101 + n}.01", day=days[n * len(days) // count], **(receipt if n % 2 else {}))
    return lines


def save(folder, *parts, name="ledger.csv", header=HEADER, policy=None):
    (folder / name).write_text("\n".join([header, *(line for part in parts for line in part), ""]), encoding="utf-8")
    if policy is not None:
        (folder / "tieout.toml").write_text(f"[journals]\n{policy}\n", encoding="utf-8")
    return folder


def review(*paths, **parameters):
    return tieout.journals(*paths, **parameters).to_json()


def reasons(result, document):
    [found] = [one for one in result["ranked"] if one["document"] == str(document)]
    return {reason["test"]: reason["text"] for reason in found["reasons"]}


def sums(result):
    return {one["currency"]: (one["debits"], one["credits"]) for one in result["population"]["currencies"]}


def codes(result):
    return {note["code"] for note in result["coded_notes"]}


def planted():
    """The routine, and after it one entry for each test, with the policy and the master that some need."""
    late = {"day": "2026-02-27"}
    parts = [
        routine(),
        entry(301, "150.55", short=Decimal("0.05"), **late),
        entry(303, "151.55", time="53000", **late),
        entry(305, "152.55", day="2026-02-27", entered="2026-02-28"),
        entry(307, "153.55", day="2026-02-16"),
        entry(309, "7000", "6200", **late),
        entry(311, "154.55", user="ZED", **late),
        entry(313, "155.55", user="CAT", **late),
        entry(315, "156.55", "1000", "2100", **late),
        entry(317, "24321.55", **late),
        entry(319, "157.55", day="2026-02-24"),
        entry(321, "157.55", **late),
        entry(323, "158.55", day="2026-01-30", entered="2026-02-27"),
        entry(325, "159.55", approver="ann", **late),
        entry(327, "4990.50", "6300", **late),
        entry(329, "160.55", text="Plug for the quarter", **late),
        entry(331, "161.55", text="", **late),
        entry(333, "2600.10", "6400", day="2026-02-26"),
        entry(335, "2700.10", "6400", day="2026-02-26"),
        entry(401, "900.10", "1400", wbs=("W-1", "")),
        entry(403, "300.10", "1400", "1400", day="2026-01-20", wbs=("W-2", "W-1.01")),
        entry(405, "400.10", "1400", "6100", day="2026-01-30", wbs=("W-2", "")),
        entry(407, "500.10", "1400", wbs=("W-3", "")),
        entry(409, "600.10", "6500", "2300", text="Accrual for rent"),
        entry(411, "700.10", "6500", "2300", text="Accrual for power"),
        entry(413, "700.10", "2300", "6500", text="Accrual for power", day="2026-02-02"),
    ]
    master = ["W-1,One,Permian,800,0.5,Active", "W-2,Two,Permian,9000,0.5,Active", "W-3,Three,Permian,9000,0.5,Closed"]
    return parts, master


def taxed(number, total, tax):
    [cost, owed], [taxes, _] = entry(number, total, "6150", text="Parts"), entry(number, tax, "1900", text="Parts")
    return [cost.replace(f",6150,{total},", f",6150,{total - tax},"), taxes, owed]


def patterns():
    """Entries to add to the routine, some of which are odd only beside the others."""
    days = [f"2026-0{month}-{day}" for month in (1, 2) for day in ("05", "13", "21")]

    def six(first, text, usual, last):
        amounts = [(f"{150 + n}.20", *usual)[-3:] for n in range(5)]
        return [entry(first + n, *own, day=days[n], text=text) for n, own in enumerate([*amounts, last])]

    run = (("975.10", "2026-02-02"), ("990.20", "2026-02-03"), ("960.30", "2026-02-05"))
    copies = (("177.77", "2026-01-27"), ("178.78", "2026-02-05"), ("179.00", "2026-01-27"))
    return [
        *six(300, "Power", ("6200", "2200"), ("155.20", "1500", "2200")),
        *six(310, "Water", ("6300", "2300"), ("155.20", "2300", "6300")),
        *six(320, "Lease", ("90.00", "6400", "2400"), ("130.00", "6400", "2400")),
        *(taxed(400 + n, 110 + n, Decimal(110 + n) / 10) for n in range(40)),
        taxed(450, 200, 60),
        *(entry(500 + n, amount, "6500", "2500", day=day) for n, (amount, day) in enumerate(run)),
        *(entry(600 + 2 * n, amount, day="2026-01-05") for n, (amount, _) in enumerate(copies)),
        *(entry(601 + 2 * n, amount, day=day) for n, (amount, day) in enumerate(copies)),
        *(entry(650 + n, f"{4700 + 90 * n}.10", "6550", "2550") for n in range(3)),
        *(entry(660 + n, amount, day=days[n], text="Altis fee") for n, amount in enumerate((850, 920))),
        *(entry(670 + n, amount, day=days[n], text="Bolton fee") for n, amount in enumerate((860, 925))),
        entry(710, "8800.80", "1700", "2700", day="2026-02-09"),
        entry(711, "8800.80", "2700", "1700", day="2026-02-18"),
    ]


def save_planted(folder):
    parts, master = planted()
    save(
        folder, master, name="wbs_master.csv", header="wbs_element,well_name,business_unit,budget_amount,wi_pct,status"
    )
    return save(folder, *parts, policy="holidays = [2026-02-16]\napproval_limits = [5000]")
