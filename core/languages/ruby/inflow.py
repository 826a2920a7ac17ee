"""Types that are known only once the whole file is walked.

A container that starts empty holds what the file puts into it, and a private method's parameters
are what the file passes to it. Both are cells: expressions that are filled in after they are used.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, Final, TypeAlias

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr

Cell: TypeAlias = list[Any]
_ADD: Final = {"<<", "push", "append", "unshift", "prepend", "add"}
_CHANGE_ARRAY: Final = {"concat", "insert", "replace", "fill", "map!", "collect!", "flatten!"}
_CHANGE_HASH: Final = {"store", "merge!", "update", "transform_values!", "reverse_merge!"}
FILLERS: Final = _ADD | _CHANGE_ARRAY | _CHANGE_HASH


def cell(value: Expr = None) -> Cell:
    return [x.SAME, value]


class Containers:
    def __init__(self) -> None:
        self._of_field: dict[Hashable, Cell] = defaultdict(lambda: cell(x.NOTHING))

    def empty(self, kind: str, field: Hashable = None) -> Expr:
        """An Array or a Hash. All that one field is given share their content."""
        held = self._of_field[field] if field else cell(x.NOTHING)
        return x.builtin(kind, None, held) if kind == "Hash" else x.builtin(kind, held)

    def put(self, container: Expr, field: Hashable, value: Expr) -> None:
        if field:
            held = self._of_field[field]
        elif container and container[0] == x.BUILTIN and container[2]:
            held = container[2][-1]
        else:
            for option in container[1] if container and container[0] == x.UNION else ():
                self.put(option, None, value)
            return
        if isinstance(held, list):
            held[1] = x.either((held[1], value))

    def called(self, container: Expr, field: Hashable, name: str, given: Sequence[Expr]) -> None:
        for value in given if name in _ADD else [None]:
            self.put(container, field, value)


class PrivateCalls:
    def __init__(self) -> None:
        self._parameters: list[tuple[str, int, Cell]] = []
        self._calls: dict[str, list[Sequence[Expr]]] = defaultdict(list)

    def parameter(self, method: str, position: int) -> Expr:
        self._parameters.append((method, position, cell()))
        return self._parameters[-1][2]

    def called(self, method: str, arguments: Sequence[Expr] = ()) -> None:
        """Without arguments, it is called in a way that does not show them."""
        self._calls[method].append(arguments)

    def finish(self) -> None:
        for method, position, parameter in self._parameters:
            if calls := self._calls.get(method):
                parameter[1] = x.either(_argument(given, position) for given in calls)


def _argument(given: Sequence[Expr], position: int) -> Expr:
    unplaced = any(one and one[0] in (x.SPREAD, x.RECORD) for one in given[: position + 1])
    return None if unplaced or position >= len(given) else given[position]
