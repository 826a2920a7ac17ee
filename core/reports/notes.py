"""Notes as text and as JSON."""

from collections.abc import Iterable, Sequence
from typing import Any

from codemoor.core.notes import state as s
from codemoor.core.notes.format import Version
from codemoor.core.notes.memory import Checked
from codemoor.core.notes.recall import recall
from codemoor.core.notes.transfer import Imported
from codemoor.core.notes.trust import trust_of
from codemoor.core.notes.upkeep import Written
from codemoor.core.reports.page import Answer, Form, Page, count, shortened
from codemoor.core.view import View

_DEFAULT_RECALLED = 10
_LISTED_TEXT = 700  # characters of a note in a list
MORE_NOTES = "`recall` with that place as `at` lists them"


def note_data(view: View, checked: Checked) -> dict[str, Any]:
    current, trust = checked.current, trust_of(view, checked)
    return {
        "id": checked.id,
        "version": current.number,
        "text": current.text,
        "anchors": [mooring.address for mooring in checked.moorings],
        "state": checked.state,
        "trust": trust.score,
        "trust_reasons": trust.reasons,
        "status": current.status,
        "reasons": [mooring.reason for mooring in checked.moorings if mooring.reason],
        "created": current.created,
        "author": current.author,
    }


def notes_data(view: View, notes: Iterable[Checked]) -> list[dict[str, Any]]:
    return [note_data(view, checked) for checked in notes]


def note_text(checked: Checked, where: bool = True, most: int = _LISTED_TEXT) -> str:
    """Its later lines are indented, so that no text can pass for another note or a heading."""
    status = "" if checked.is_active else f", {checked.current.status}"
    fork = ", forked" * (len(checked.note.heads) > 1)
    text = shortened(checked.current.text, most).replace("\n", "\n      ")
    lines = [f"  [{checked.state}{status}{fork}] {text} (note {checked.id})"]
    for mooring in checked.moorings:
        if where or (mooring.reason and len(checked.moorings) > 1):
            lines.append(f"    at {mooring.address}{mooring.reason and ': '}{mooring.reason}")
        elif mooring.reason:
            lines.append(f"    {mooring.reason}")
    return "\n".join(lines)


def add_notes(
    page: Page, title: str, notes: Sequence[Checked], where: bool, share: float = 0.4
) -> None:
    if notes:
        page.section(f"{title} ({len(notes)}):")
        page.rows((note_text(one, where) for one in notes), len(notes), MORE_NOTES, share)
        if any(one.state in (s.STALE, s.ORPHANED) for one in notes):
            page.add("  Check a stale note against the code, then confirm, revise or retire it.")


def distinct(notes: Iterable[Checked]) -> list[Checked]:
    return list({one.id: one for one in notes}.values())


def _problems(view: View) -> list[dict[str, str]]:
    return [
        {"path": f".codemoor/notes/{note}/{name}".rstrip("/"), "reason": cause}
        for note, files in sorted(view.memory.shelf.problems.items())
        for name, cause in sorted(files.items())
    ]


def _listing(view: View, form: Form, notes: Sequence[Checked], total: int, none: str) -> Answer:
    problems = _problems(view)
    if form.json:
        return {"notes": notes_data(view, notes), "total": total, "unreadable": problems}
    page = Page(form)
    if problems:
        page.add(f"{count(len(problems), 'note file')} cannot be read:")
        page.rows((f"  {one['path']}: {one['reason']}" for one in problems), len(problems), "", 0.3)
    page.section(f"{count(total, 'note')}:" if total else none)
    page.rows(map(note_text, notes), total, "ask more narrowly, or raise the limit")
    return page.text()


def recalled(view: View, form: Form, query: str, at: Sequence[str]) -> Answer:
    notes, total = recall(view, query, at, form.limit or _DEFAULT_RECALLED)
    stored = len(view.memory.shelf.active)
    none = f"None of {count(stored, 'note')} matches." if stored else "There are no notes yet."
    return _listing(view, form, notes, total, none)


def listed(view: View, form: Form, states: Sequence[str], retired_too: bool) -> Answer:
    shelf = view.memory.shelf
    others = sorted(note for note in shelf.notes.values() if note.current.status != "active")
    notes = view.memory.check_all([*shelf.active, *(others if retired_too else ())])
    notes = [one for one in notes if not states or one.state in states]
    notes.sort(key=lambda one: (not one.is_active, s.WORST_FIRST.index(one.state)))
    none = f"No note is {' or '.join(states)}." if states else "There are no notes yet."
    return _listing(view, form, notes[: form.limit], len(notes), none)


def shown(view: View, form: Form, note: str) -> Answer:
    checked = view.memory.get(note)
    if form.json:
        return note_data(view, checked)
    page = Page(form)
    page.add(
        note_text(checked, most=6000),
        f"    {_made(checked.current)}; trust {trust_of(view, checked).score}",
    )
    return page.text()


def written(view: View, form: Form, done: Written) -> Answer:
    checked = view.memory.get(done.note)
    if form.json:
        return note_data(view, checked) | {"remarks": list(done.remarks)}
    page = Page(form)
    page.add(f"{done.action} note {checked.id}.", note_text(checked, most=200), *done.remarks)
    if checked.state == s.UNVERIFIED:
        page.add("The note is kept. To anchor it, move it to the right address.")
    return page.text()


def imported(view: View, form: Form, done: Imported) -> Answer:
    notes = view.memory.check_all(view.memory.shelf.notes[note] for note in done.ids)
    if form.json:
        return {"imported": len(notes), "known": done.known, "notes": notes_data(view, notes)}
    page = Page(form)
    page.add(
        f"Imported {count(len(notes), 'note')}"
        + (f"; {done.known:,} known already." if done.known else ".")
    )
    add_notes(page, "Not anchored", [one for one in notes if one.state == s.UNVERIFIED], True, 1)
    return page.text()


def _made(version: Version) -> str:
    facts = (version.action, version.created[:10], version.author and f"by {version.author}")
    return f"version {version.number}: {', '.join(filter(None, facts)) or 'written by hand'}"


def history(view: View, form: Form, note: str) -> Answer:
    versions = view.memory.get(note).note.versions
    if form.json:
        fields = ("name", "text", "action", "status", "created", "author", "commit", "parents")
        rows = [
            {"version": one.number, "anchors": [anchor.at for anchor in one.anchors]}
            | {name: getattr(one, name) for name in fields}
            for one in versions
        ]
        return {"versions": rows}
    page = Page(form)
    texts = [shortened(one.text, _LISTED_TEXT).replace("\n", "\n    ") for one in versions]
    rows_of_text = [
        f"{_made(one)} ({one.name})\n    {text}" for one, text in zip(versions, texts, strict=True)
    ]
    page.rows(reversed(rows_of_text), len(versions), "--json lists all")
    return page.text()
