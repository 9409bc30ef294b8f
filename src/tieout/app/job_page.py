"""The page of any job: its parameters as a small form, and then its work, as its report gives it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from tieout.app.draw.markup import literal, notice, put, tag
from tieout.app.faults import told
from tieout.app.month_page import show_which_month
from tieout.app.month_page_work import show_work
from tieout.app.plain_words import rephrased
from tieout.app.session import Session
from tieout.app.signing_frame import Frame, waiting
from tieout.app.signing_view import View
from tieout.core.problems import InputError
from tieout.kernel.job import Job
from tieout.kernel.month_parameters import FormField, form_fields, form_values, needs_period
from tieout.kernel.month_state import files_in, saved_parameters


def show_job(job: Job[Any, Any], session: Session) -> None:
    """It runs when it is asked to, or by itself once the books have a run of this month or these files."""
    desk, workspace, period = session.desk, session.desk.workspace, session.desk.month
    by_month = needs_period(job.parameters)
    about = period.label if period and by_month else ""
    put(tag("div.title", tag("h2", job.heading), tag("span.quiet", about)))
    if by_month and period is None:
        show_which_month(session)
        return
    frame, bench = Frame(session, f"{job.name}-{desk.key}-{period}"), desk.bench(job)
    files = waiting("Reading the files", lambda: files_in(job, workspace))
    saved = waiting("Reading the books", lambda: saved_parameters(job, workspace, period))
    if bench.chosen is None and saved is not None:
        with suppress(InputError):
            bench.chosen = form_values(job.parameters, saved)
    if bench.chosen is None:
        start = st.empty()
        with start.container(key="step-run"):
            put(
                tag(
                    "div.next",
                    tag("div.label", "Next step"),
                    tag("h3", job.summary),
                    tag("p.quiet", rephrased(job.needs)),
                )
            )
            bench.chosen = _show_form(job, {}, f"first-{frame.page}")
        if bench.chosen is None:
            return
        start.empty()
    if form_fields(job.parameters):
        given = [
            f"{f.label}: {_text(bench.chosen[f.name], ', ')}"
            for f in form_fields(job.parameters)
            if bench.chosen[f.name] != f.default
        ]
        with st.expander(literal(" · ".join(["Choices", *given])), key=f"choices-{frame.page}", icon=":material/tune:"):
            if (chosen := _show_form(job, bench.chosen, frame.page)) not in (None, bench.chosen):
                bench.chosen = chosen
                st.rerun()
    values = {**bench.chosen, **({"period": str(period)} if by_month else {})}
    show_work(View.of(frame, job, values), files)
    frame.finish()


def _show_form(job: Job[Any, Any], values: Mapping[str, Any], key: str) -> dict[str, Any] | None:
    """The values, if the form has just been sent and they will do."""
    fields = form_fields(job.parameters)
    with st.form(f"parameters-{key}", border=False):
        columns = [column for _ in fields[::3] for column in st.columns(3)]
        typed = {}
        for index, field in enumerate(fields):
            with columns[index]:
                typed[field.name] = _show_field(field, values.get(field.name, field.default), f"{field.name}-{key}")
                put(tag("p.quiet.small", field.help))
        if st.form_submit_button(literal(f"Run {job.title}"), type="secondary" if values else "primary"):
            try:
                return form_values(job.parameters, typed)
            except InputError as error:
                put(notice("error", told(error)))
    return None


def _show_field(field: FormField, value: Any, key: str) -> Any:
    label = literal(field.label + " (optional)" * (field.default is None and not field.required))
    if field.choices:
        index = field.choices.index(value) if value in field.choices else None
        return st.selectbox(label, field.choices, index, _choice_label, key)
    if field.listed:
        return st.text_area(label, _text(value, "\n"), height=68, key=key)
    return st.text_input(label, _text(value), key=key)


def _choice_label(choice: object) -> str:
    return ("Yes" if choice else "No") if isinstance(choice, bool) else str(choice).replace("_", " ").capitalize()


def _text(value: Any, between: str = "") -> str:
    return between.join(map(str, value)) if isinstance(value, list | tuple) else "" if value is None else str(value)
