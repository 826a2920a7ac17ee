"""The words in which a language says what a syntax node counts as.

A rewrite takes a node and its parent, and returns the parts that stand for the node: other nodes,
literal tokens, and the three groupings below. Rewrites also meet broken code, so none may assume
that a child is there.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tree_sitter import Node


@dataclass(frozen=True, slots=True)
class Annotation:
    """Parts that only a type checker reads."""

    parts: Sequence["Part"]


@dataclass(frozen=True, slots=True)
class Declaration:
    """Parts that declare a type, so that the annotations among them are code."""

    parts: Sequence["Part"]


@dataclass(frozen=True, slots=True)
class Unordered:
    """Entries whose order means nothing, such as imports."""

    entries: Sequence[Sequence["Part"]]


Part: TypeAlias = Node | bytes | Annotation | Declaration | Unordered
Rewrite: TypeAlias = Callable[[Node, Node], Sequence[Part]]

# Starts each statement, whether the source has a semicolon there or a line end.
STATEMENT = b";"
# A comma that means something even when it comes last, as in a tuple of one.
LONE_COMMA = b",,"


def text(node: Node) -> bytes:
    return node.text or b""


def between(node: Node, start: int, end: int) -> bytes:
    """The text of `node` between two offsets of the file."""
    return text(node)[start - node.start_byte : end - node.start_byte]


def children(node: Node) -> list[Node]:
    """The children without comments and line continuations."""
    return [
        child
        for child in node.children
        if not (child.is_extra and ("comment" in child.type or child.type == "line_continuation"))
    ]


def operands(node: Node) -> list[Node]:
    """The children without comments, keywords and punctuation."""
    return [child for child in children(node) if child.is_named]


def nothing(node: Node, parent: Node) -> Sequence[Part]:
    return ()


def verbatim(node: Node, parent: Node) -> Sequence[Part]:
    return (text(node),)


def annotation(node: Node, parent: Node) -> Sequence[Part]:
    return (Annotation(node.children or (text(node),)),)


def without(*punctuation: str) -> Rewrite:
    return lambda node, parent: [
        child for child in node.children if child.is_named or child.type not in punctuation
    ]


def without_last_comma(node: Node, parent: Node) -> Sequence[Part]:
    """For a list that no bracket closes; the walk itself drops a comma before a bracket."""
    parts = children(node)
    return parts[:-1] if parts and parts[-1].type == "," else parts


def listed(items: Iterable[Part]) -> list[Part]:
    return [part for item in items for part in (b",", item)][1:]


def statements(
    nodes: Iterable[Node],
    imports: Callable[[Node], Sequence[Sequence[Part]] | None] = lambda node: None,
) -> list[Part]:
    """Marks where each statement starts, and frees each run of imports from its order.

    `imports` gives the entries of a statement that may be sorted, and None for any other.
    """
    parts: list[Part] = []
    run: list[Sequence[Part]] | None = None
    for node in nodes:
        entries = imports(node) if node.is_named else None
        if entries is None:
            run = None
            parts += (STATEMENT, node) if node.is_named else (node,)
            continue
        if run is None:
            run = []
            parts.append(Unordered(run))
        run += entries
    return parts
