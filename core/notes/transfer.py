"""Notes as JSON Lines. An import is checked whole before its first note is written."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from codemoor.core.errors import Refusal
from codemoor.core.notes.format import NAME, Unreadable, Version, from_fields, to_fields
from codemoor.core.notes.memory import Shelf
from codemoor.core.notes.upkeep import Upkeep

_ID = re.compile(r"[\w-]{1,64}")


class Imported(NamedTuple):
    ids: list[str]  # of the notes that were written, in the file's order
    known: int  # rows that were there already


def export_rows(shelf: Shelf) -> Iterator[dict[str, Any]]:
    for note in sorted(note for note in shelf.notes.values() if not note.is_org):
        for version in note.versions:
            row = {"id": note.id, "version": version.number, "name": version.name}
            at = [anchor.at for anchor in version.anchors]
            yield row | {"text": version.text, "at": at} | to_fields(version)


def import_rows(upkeep: Upkeep, data: bytes) -> Imported:
    try:
        lines = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    except UnicodeDecodeError as error:
        raise Refusal(f"nothing was imported: the file is not UTF-8 (byte {error.start})") from None
    rows: list[tuple[int, dict[str, Any]]] = []
    versions: dict[int, Version] = {}
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            rows += [(number, _row(line))] if line.strip() else []
        # File by file, so that each is parsed once.
        for number, row in sorted(rows, key=lambda pair: pair[1]["at"]):
            versions[number] = _version(upkeep, row)
    except (Refusal, Unreadable) as cause:
        raise Refusal(f"nothing was imported: line {number}: {cause}") from None
    notes = upkeep.view.memory.shelf.notes.values()
    files = {(version.note, version.name) for note in notes for version in note.versions}
    sayings = {_saying(note.current) for note in notes}
    written: dict[str, None] = {}
    known = 0
    for number, row in rows:
        version = versions[number]
        if (version.note, version.name) in files or (
            "name" not in row and _saying(version) in sayings
        ):
            known += 1
            continue
        upkeep.stores.add(version, False)
        files.add((version.note, version.name))
        sayings.add(_saying(version))
        written[version.note] = None
    return Imported(list(written), known)


def _saying(version: Version) -> tuple[str, frozenset[str]]:
    return version.text, frozenset(anchor.at for anchor in version.anchors)


def _row(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is not one JSON object ({getattr(error, 'msg', 'too deep')})") from None
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise Refusal('a row needs "text", as in {"text": "...", "at": ["path:Name"]}')
    if len(row) > 1 and row.keys().isdisjoint(("at", "anchors")):
        raise Refusal(f'it has no "at", and {min(row.keys() - {"text"})!r} means nothing here')
    at = row.get("at") or ([] if "format" in row else row.get("anchors")) or []
    at = [at] if isinstance(at, str) else at
    if not isinstance(at, list) or not all(isinstance(one, str) for one in at):
        raise Refusal('"at" must be a list of addresses')
    if "format" not in row:
        return {"text": row["text"], "at": at}
    return row | {"at": at}


def _version(upkeep: Upkeep, row: dict[str, Any]) -> Version:
    text = upkeep.checked_text(row["text"])
    if "format" not in row:
        return upkeep.first_version(text, upkeep.anchors(row["at"]))
    note, name = str(row.get("id")), str(row.get("name"))
    if not _ID.fullmatch(note) or not NAME.fullmatch(name):
        raise Refusal('an exported row needs its "id" and "name"')
    fields = {
        key: value
        for key, value in row.items()
        if key not in ("id", "version", "name", "text", "at")
    }
    return from_fields(note, name, text, fields)
