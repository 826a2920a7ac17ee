"""Writes to columns that their table lacks."""

from typing import Any, NamedTuple

from codemoor.core.answers.codemap import CodeMap, Finding
from codemoor.core.graph.sites import symbol_id


class Drift(NamedTuple):
    table: str
    column: str
    path: str
    line: int
    col: int
    schema_path: str
    schema_line: int
    schema_col: int
    suggestion: str  # the table's nearest key, or ""

    @property
    def message(self) -> str:
        advice = f" Did you mean {self.suggestion}?" if self.suggestion else ""
        return f"Table {self.table} has no column {self.column}.{advice}"


class Unchecked(NamedTuple):
    path: str
    line: int
    reason: str


class DriftCheck(NamedTuple):
    findings: list[Drift]
    checked: int
    skipped: list[Unchecked]
    tables: int


def tables(codemap: CodeMap) -> dict[int, Finding]:
    """By the id of the symbol that defines each."""
    found = [finding for finding in codemap.findings if finding.kind == "table"]
    return {symbol_id(table.path, table.data["symbol"]): table for table in found}


def check_drift(codemap: CodeMap) -> DriftCheck:
    return codemap.kept("drift", lambda: _check(codemap))


def _check(codemap: CodeMap) -> DriftCheck:
    known = tables(codemap)
    findings: list[Drift] = []
    skipped: list[Unchecked] = []
    checked = 0
    for path, kind, write in codemap.findings if known else ():
        if kind != "write":
            continue
        table = known.get(write["table"])
        reason = write.get("skipped") or ("its table is not known" if table is None else "")
        if table and not reason and (unread := table.data.get("skipped")):
            reason = f"its table's columns cannot be read: {unread}"
        if reason or table is None:
            skipped.append(Unchecked(path, write["line"], reason))
            continue
        checked += 1
        columns, schema = table.data["columns"], (table.data["line"], table.data["col"])
        keys = {column["key"] for column in columns}
        for key, line, col in write["columns"]:
            if key not in keys:
                place = (line, col) if line else (write["line"], write["col"])
                nearest = _nearest(key, columns)
                findings.append(
                    Drift(table.data["name"], key, path, *place, table.path, *schema, nearest)
                )
    ordered = sorted(
        set(findings), key=lambda one: (one.path, one.line, one.col, one.column, one.table)
    )
    return DriftCheck(ordered, checked, skipped, len(known))


def _nearest(key: str, columns: list[dict[str, Any]]) -> str:
    from rapidfuzz import fuzz, process

    keys: list[str] = [column["key"] for column in columns]
    by_sql_name = [one for one, column in zip(keys, columns, strict=True) if column["name"] == key]
    near = process.extractOne(key, keys, scorer=fuzz.ratio, processor=str.lower, score_cutoff=75)
    return by_sql_name[0] if by_sql_name else near[0] if near else ""
