"""The forms that an answer takes, and the budget of one that is text."""

import re
from collections.abc import Iterable
from typing import Any, Final, NamedTuple, TypeAlias

BUDGET: Final = 8000  # characters
Answer: TypeAlias = str | dict[str, Any]
# Control codes, and the marks that reorder text.
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_RESERVE = 160  # for the line that says what was left out


class Form(NamedTuple):
    json: bool = False
    limit: int | None = None  # of rows in each list; text then has no other budget


TEXT: Final = Form()
JSON: Final = Form(json=True)


def inert(text: str) -> str:
    """Safe for a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


class Page:
    """Lines, of which the lists are cut to fit."""

    def __init__(self, form: Form = TEXT, budget: int = BUDGET) -> None:
        self._lines: list[str] = []
        self._limit = form.limit
        self._left = budget if form.limit is None else 1 << 60

    def add(self, *lines: str) -> None:
        for line in lines:
            if len(line) < self._left:
                self._lines.append(line)
                self._left -= len(line) + 1

    def section(self, title: str) -> None:
        self.add(*[""] * bool(self._lines), title)

    def rows(
        self, rows: Iterable[str | tuple[str, int]], total: int, more: str, share: float = 1
    ) -> None:
        """Fill at most that share of the room that is left. A row may stand for several things."""
        room = int(self._left * share) - _RESERVE
        shown = 0
        for row in rows:
            text, things = (row, 1) if isinstance(row, str) else row
            room -= len(text) + 1
            if room < 0 or (self._limit is not None and shown >= self._limit):
                break
            self.add(text)
            shown += things
        if shown < total:
            self.add(f"  … {total - shown:,} more{more and '; '}{more}")

    def text(self) -> str:
        return inert("\n".join(self._lines))
