"""What is shown before there is work to show: sign-in, a workspace's first month, and a month that has no files."""

from datetime import date

import streamlit as st

from tieout.app.access_view import show_access
from tieout.app.draw.markup import literal, notice, put, table_html, tag
from tieout.app.navigation import ASK, go_to
from tieout.app.person import LONGEST_NAME, Person
from tieout.app.plain_words import rephrased
from tieout.app.session import Session
from tieout.core.period import Period
from tieout.core.problems import TieoutError
from tieout.core.words import capitalised

_MONTHS_OFFERED = 60


def show_sign_in(person: Person) -> None:
    """All that someone who may not see is ever sent."""
    with st.container(key="door"):
        put(tag("div.brand", "tie", tag("em", "out")))
        if person.authenticated:
            put(tag("h2", "You do not have access"), tag("p.lede", person.why_not("see")))
            st.button("Sign out", on_click=st.logout)
        elif person.must_sign_in:
            put(tag("h2", "Sign in to continue"), tag("p.lede", "Use your company's account."))
            st.button("Sign in", type="primary", on_click=st.login)
        else:
            put(tag("h2", "This workspace needs sign-in"), tag("p.lede", "Ask whoever runs tieout to connect it."))


def show_first_month(session: Session) -> None:
    steps = (
        ("1. Start a month", "Each month keeps its own files and answers."),
        ("2. Add its files", "As they come from your ERP and your engineers."),
        ("3. Prepare and approve", "One person prepares, and another approves."),
    )
    with st.container(key="welcome-workspace"):
        put(
            tag("h1", "Welcome to your ", tag("em", "workspace"), "."),
            tag("p.lede", "All that you do here is saved as you go, and is here when you come back."),
            tag("div.promises", *(tag("div", tag("b", head), tag("span", text)) for head, text in steps)),
        )
        if session.person.may("prepare"):
            show_month_form(session, "first")
        elif session.person.may("administer"):
            put(notice("info", "First say who may prepare and approve. To start a month yourself, list yourself too."))
        else:
            put(notice("info", f"No month has been started yet. {session.why_not('prepare')}"))
        if session.person.may("administer"):
            show_access(session)


def show_month_form(session: Session, key: str) -> None:
    """The likeliest month is the one after the latest or, if there is none, the last that has ended."""
    started, today = session.months(), Period.of(date.today())
    given = Period.parse(session.setup.period) if session.setup.period else today - 1
    likeliest = started[0] + 1 if started else given
    months = {likeliest, *(today + 1 - back for back in range(_MONTHS_OFFERED))} - set(started)
    offered = sorted(months, reverse=True)
    needs_name = bool(session.setup.folder) and not session.person.name
    form = st.form(f"month-form-{key}-{likeliest}", border=False)
    with form, st.container(horizontal=key == "first", vertical_alignment="bottom"):
        name = st.text_input("Your name", max_chars=LONGEST_NAME) if needs_name else ""
        month = st.selectbox("Month to start", offered, offered.index(likeliest), format_func=lambda p: p.label)
        pressed = st.form_submit_button("Start the month", type="primary")
    if pressed and needs_name and not name.strip():
        put(notice("warning", "Give your name first. It is recorded with what you do."))
    elif pressed:
        try:
            if needs_name:
                session.give_name(name)
            session.choose_month(month)
        except TieoutError as error:
            put(notice("error", str(error)))
        else:
            go_to(ASK)


def show_name_form(session: Session, key: str) -> None:
    with st.form(f"name-form-{key}-{session.batch}", border=False):
        name = st.text_input("Your name", session.person.name or "", max_chars=LONGEST_NAME)
        put(tag("p.quiet.small", "It is recorded with what you do, and the books say that it was not authenticated."))
        if st.form_submit_button("Use this name", type="primary"):
            session.give_name(name)
            st.rerun()


def show_who_are_you(session: Session) -> None:
    with st.container(key="welcome-name"):
        put(tag("h1", "Who is working?"), tag("p.lede", "Give your name to pick up your conversation."))
        with st.container(width=480):
            show_name_form(session, "page")


def show_empty_month(session: Session, month: Period) -> None:
    desk = session.desk
    put(tag("h1", tag("em", month.label), " has no files yet."))
    if session.setup.folder and not session.person.may("prepare"):
        put(notice("info", f"A preparer will add them. {session.why_not('prepare')}"))
        return
    put(tag("p.lede", "Add this month's files, as they are. Each is listed with what it was taken for."))
    with st.container(key="first-files"):
        show_uploader(session, f"Add the files of {month.label}", "first")
    show_carry_over(session)
    jobs = [(capitalised(job.title), rephrased(job.needs)) for job in desk.workspace.jobs.values() if job.needs]
    put(table_html((), jobs, title="What each job needs"))


def show_carry_over(session: Session) -> None:
    """A contract or a master list may hold for many months, but only a person can say that it does."""
    desk, folder = session.desk, session.setup.folder
    earlier = [month for month in session.months() if desk.month and month < desk.month]
    if not (folder and earlier and session.person.may("prepare")):
        return
    source = folder.month(earlier[0]).files
    files = sorted(path for path in source.iterdir() if path.is_file() and not path.name.startswith("."))
    files = [path for path in files if path.name not in desk.work.entered_files]  # Those hold for one month only.
    if not (names := [path.name for path in files if not (desk.folder / path.name).exists()]):
        return
    with st.expander(literal(f"Bring over files of {earlier[0].label} that have not changed, such as contracts")):
        chosen = st.multiselect("Files to bring over", names, key=f"carry-{session.batch}", placeholder="Choose files")
        if st.button("Bring them over", disabled=not chosen):
            session.add_files(session.batch, [(name, (source / name).read_bytes()) for name in chosen])
            st.rerun()


def show_uploader(session: Session, label: str, place: str) -> None:
    """Its key changes with each upload, which empties it."""
    batch = session.batch
    key = f"upload-{place}-{batch}"

    def upload() -> None:
        if files := st.session_state.get(key):
            session.add_files(batch, [(file.name, file.getvalue()) for file in files])

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=upload)
