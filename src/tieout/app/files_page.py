"""The Files page: each file with what it was taken for, and beside the list the file that is picked."""

from collections.abc import Sequence

import streamlit as st

from tieout.app.draw.downloads import show_downloads
from tieout.app.draw.markup import Html, chip, for_the_page, literal, notice, put, table_html, tag
from tieout.app.faults import told
from tieout.app.file_states import READ, WAITING, examined, standing_in_words, state_of, what_it_is
from tieout.app.files_page_file import show_file
from tieout.app.navigation import go_to
from tieout.app.plain_words import rephrased
from tieout.app.session import Session
from tieout.app.welcome import show_uploader
from tieout.core.problems import TieoutError
from tieout.core.report import Download
from tieout.core.words import capitalised
from tieout.jobs import JOBS
from tieout.kernel.job import FileRole
from tieout.kernel.templates import templates_of

_COLOURS = {"bad": "red", "warn": "orange", "muted": "blue", "good": "green"}
_LONGEST_CAPTION = 44


def files_needed() -> str:
    return rephrased(" ".join(job.needs for job in JOBS).strip())


def files_html(files: Sequence[FileRole]) -> Html:
    def row(file: FileRole) -> tuple[str, str, str]:
        words = tag("span.fault", for_the_page(file.error)) if file.error else for_the_page(what_it_is(file))
        return chip(state_of(file).word, state_of(file).tone), file.name, words

    rows = [row(file) for file in sorted(files, key=lambda file: state_of(file).rank)]
    return (
        table_html(("", "File", "Taken for"), rows, kind="files")
        if rows
        else tag("p.quiet", f"No files. {files_needed()}")
    )


def lacking_html(lacking: Sequence[str]) -> Html | None:
    return notice("warning", "\n".join(lacking)) if lacking else None


def show_files(session: Session) -> None:
    desk = session.desk
    with st.container(key="files-head", horizontal=True, vertical_alignment="center"):
        with st.empty():
            if not desk.busy and st.session_state.get("files-checked") != (desk.key, desk.workspace.version):
                put(tag("div.titled", tag("h2", "Files"), tag("span.quiet.reading", "Checking each one")))
            files = _files_in_hand(session)
            put(tag("div.titled", tag("h2", "Files"), tag("span.quiet", standing_in_words(files)) if files else None))
        _show_blanks(session)
        is_ready = all(state_of(file) in (READ, WAITING) or file.kind == "aside" for file in files)
        if files and is_ready and not desk.lacking and st.button("Go on to the month", type="primary"):
            go_to("month")
    if outcome := st.session_state.pop("files-outcome", None) if not desk.busy else None:
        put(notice("info", outcome))
    # The list below says what each file was taken for, so only the first line of what is lacking is told.
    put(notice("error", desk.fault) if desk.fault else lacking_html([one.partition("\n")[0] for one in desk.lacking]))
    if not files:
        put(tag("p.reading", "Reading the files") if desk.busy else tag("p", files_needed()))
        _show_uploader(session)
        return
    left, right = st.columns([4, 9], gap="medium")
    with left:
        picked = _pick(session, files)
        _show_uploader(session)
    with right, st.container(key="file"):
        show_file(session, picked, files)


def _files_in_hand(session: Session) -> list[FileRole]:
    """While the desk is reading, the page keeps the list that it had."""
    desk, (key, earlier) = session.desk, st.session_state.get("files-listed", (None, []))
    if desk.busy:
        return earlier if key == desk.key else []
    files = examined(desk.workspace, desk.files)
    st.session_state.update({"files-listed": (desk.key, files), "files-checked": (desk.key, desk.workspace.version)})
    return files


def _pick(session: Session, files: Sequence[FileRole]) -> FileRole:
    def caption(file: FileRole) -> str:
        state, words = state_of(file), what_it_is(file) if file.used and not file.error else ""
        words = words if len(words) <= _LONGEST_CAPTION else f"{words[: _LONGEST_CAPTION - 1]}…"
        return f":{_COLOURS[state.tone]}[**{capitalised(state.word)}**]" + f" · {literal(words)}" * bool(words)

    named = {file.name: file for file in files}
    # After an upload, the file that most needs a person is picked.
    key = f"pick-file-{session.batch}-{hash(frozenset(named))}"
    with st.container(key="file-list"):
        captions = list(map(caption, files))
        name = st.radio(
            "File",
            named,
            format_func=literal,
            captions=captions,
            key=key,
            label_visibility="collapsed",
            width="stretch",
        )
    return named.get(name or "", files[0])


def _show_uploader(session: Session) -> None:
    if not session.setup.folder or session.why_not("prepare") is None:
        show_uploader(
            session, "Use your own files" if session.desk.workspace.sample else "Add or replace files", "files"
        )


@st.fragment
def _show_blanks(session: Session) -> None:
    popover = st.popover("Templates and requests", icon=":material/download:", key="blanks", on_change="rerun")
    if not popover.open:
        return
    desk = session.desk
    with popover, st.container(key="blank-files"):
        for job in desk.workspace.jobs.values():
            try:
                own: Sequence[Download] = job.downloads_for_inputs(desk.conversation.caller.context())
            except TieoutError as error:
                first = told(error).partition("\n")[0]
                own = ()
                put(notice("info", f"The requests cannot be made yet. {first}"))
            groups = (("To send out", own), (f"Blank templates for {job.title}", templates_of(list(job.file_uses()))))
            for index, (title, downloads) in enumerate(group for group in groups if group[1]):
                put(tag("div.label", title))
                with st.container(horizontal=True):
                    show_downloads(downloads, f"blank-{job.name}-{index}", leading=downloads is own)
