"""Keeps the parentheses and braces that change meaning, and no others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tree_sitter import Node

from codemoor.core.languages.token_parts import (
    STATEMENT,
    Annotation,
    Part,
    Rewrite,
    children,
    operands,
    text,
)


@dataclass(frozen=True)
class Precedence:
    """A language's operators, as a rewrite that drops the parentheses which the language implies.

    What is left is the code as written with the fewest parentheses, so it does not depend on how
    a grammar nests operators that have none.
    """

    # From loosest to tightest: how a row groups, then its node types and binary operators.
    # A row is "left", "right" (also prefix operators), "any" (`a && (b && c)` equals
    # `a && b && c`) or "none" (a chain such as `a < b < c` means something of its own).
    rows: Sequence[str]
    # Node types that are ranked by their operator.
    binary: frozenset[str] = frozenset(("binary_expression",))
    groups: frozenset[str] = frozenset(("parenthesized_expression",))
    # Node types that only add a type to their operand, and that operand's place in them.
    casts: dict[str, int] = field(default_factory=dict)
    # Given an operand and its parent, says that parentheses count whatever the rows say.
    insists: Callable[[Node, Node], bool] = lambda operand, parent: False

    @cached_property
    def _ranks(self) -> dict[str, tuple[int, str]]:
        rows = [row.split() for row in self.rows]
        return {key: (level, row[0]) for level, row in enumerate(rows) for key in row[1:]}

    def rewrites(self) -> dict[str, Rewrite]:
        return dict.fromkeys((*self.groups, *self.casts), self.regroup)

    def regroup(self, node: Node, parent: Node) -> Sequence[Part]:
        core, written = node, False
        types: list[Part] = []
        while core.type in self.groups or core.type in self.casts:
            inner = operands(core)
            if core.type in self.casts and inner:
                operand = inner[self.casts[core.type]]
                types.append(Annotation([part for part in core.children if part != operand]))
            elif len(inner) == 1:
                operand, written = inner[0], True
            else:
                break
            core = operand
        if core is node:
            return node.children
        if written and (self.insists(core, parent) or self._needs_group(core, node, parent)):
            return (b"(", core, b")", *reversed(types))
        return (core, *reversed(types))

    def group_unasked(self, node: Node, parent: Node) -> Sequence[Part]:
        """For assignment where the language reads `a && b = c` as `a && (b = c)`."""
        grouped = self._needs_group(node, node, parent)
        return (b"(", *node.children, b")") if grouped else node.children

    def is_operator(self, node: Node) -> bool:
        return self._key(node) in self._ranks

    def _needs_group(self, operand: Node, place: Node, parent: Node) -> bool:
        """Whether `operand` would fall apart if it stood bare at `place` in `parent`."""
        inner, outer = self._ranks.get(self._key(operand)), self._ranks.get(self._key(parent))
        if inner is None or outer is None:
            return False
        level, grouping = outer
        if grouping == "none":
            return inner[0] <= level
        if place.start_byte == parent.start_byte:
            return inner[0] < level + (grouping == "right")
        if place == children(parent)[-1]:
            return inner[0] < level + (grouping == "left")
        return False

    def _key(self, node: Node) -> str:
        if node.type in self.binary and (operator := node.child_by_field_name("operator")):
            return text(operator).decode(errors="replace").lower()
        return node.type


def braced(*blocks: str) -> Rewrite:
    """For `if` and loops in the C family, whose single statement may or may not have braces."""

    def rewrite(node: Node, parent: Node) -> Sequence[Part]:
        parts: list[Part] = []
        after_else = False
        bodies = [node.child_by_field_name(name) for name in ("consequence", "body")]
        for child in children(node):
            is_body = child in bodies or (after_else and child.type != "if_statement")
            if not is_body or child.type in blocks:
                parts.append(child)
            elif child.type in ("empty_statement", ";"):
                parts += (b"{", STATEMENT, b"}")
            else:
                parts += (b"{", STATEMENT, child, b"}")
            after_else = child.type == "else"
        return parts

    return rewrite
