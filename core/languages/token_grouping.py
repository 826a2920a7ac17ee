"""Keeps the parentheses and braces that change meaning, and no others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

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
    # Node types that are ranked by their operator. The rows spell a prefix as `-@`.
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
        *wrappers, core = self._layers(node)
        if not wrappers:
            return node.children
        types = [
            Annotation([part for part in wrapper.children if part != inner])
            for wrapper, inner in pairwise((*wrappers, core))
            if wrapper.type in self.casts
        ][::-1]
        written = len(types) < len(wrappers)
        if written and (self.insists(core, parent) or self._needs_group(core, node, parent)):
            return (b"(", core, b")", *types)
        return (core, *types)

    def unwrap(self, node: Node) -> Node:
        """The expression inside any parentheses and casts."""
        return self._layers(node)[-1]

    def _layers(self, node: Node) -> list[Node]:
        layers = [node]
        while node.type in self.groups or node.type in self.casts:
            inner = operands(node)
            if not inner or (node.type in self.groups and len(inner) > 1):
                break
            node = inner[self.casts.get(node.type, 0)]
            layers.append(node)
        return layers

    def group_unasked(self, node: Node, parent: Node) -> Sequence[Part]:
        """For what may end a tighter operator, as in `a && b = c`, which is `a && (b = c)`."""
        grouped = node.start_byte > parent.start_byte and self._needs_group(node, node, parent)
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
            prefix = "@" if operator.start_byte == node.start_byte else ""
            return text(operator).decode(errors="replace").lower() + prefix
        return node.type


def braced(*blocks: str) -> Rewrite:
    """For `if` and loops in the C family, whose single statement may or may not have braces."""

    def rewrite(node: Node, parent: Node) -> Sequence[Part]:
        parts: list[Part] = []
        after_else = False
        bodies = [node.child_by_field_name(name) for name in ("consequence", "body")]
        for child in children(node):
            is_body = child.type != "if_statement" if after_else else child in bodies
            if not is_body or child.type in blocks:
                parts.append(child)
            elif child.type in ("empty_statement", ";"):
                parts += (b"{", STATEMENT, b"}")
            else:
                parts += (b"{", STATEMENT, child, b"}")
            after_else = child.type == "else"
        return parts

    return rewrite
