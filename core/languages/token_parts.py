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
    """Entries whose order and repetition mean nothing, such as imports."""

    entries: Sequence[Sequence["Part"]]


Part: TypeAlias = Node | bytes | Annotation | Declaration | Unordered
Rewrite: TypeAlias = Callable[[Node, Node], Sequence[Part]]

# Starts each statement, whether the source has a semicolon there or a line end.
STATEMENT = b";"
# A comma that means something even when it comes last, as in a tuple of one.
LONE_COMMA = b",,"

_FLOATING = ("line_continuation", "heredoc_body")


def text(node: Node) -> bytes:
    return node.text or b""


def between(node: Node, start: int, end: int) -> bytes:
    """The text of `node` between two offsets of the file."""
    return text(node)[start - node.start_byte : end - node.start_byte]


def children(node: Node) -> list[Node]:
    """The children without comments and the like, which may turn up anywhere."""
    return [
        child
        for child in node.children
        if not (child.is_extra and ("comment" in child.type or child.type in _FLOATING))
    ]


def operands(node: Node) -> list[Node]:
    """The children without comments, keywords and punctuation."""
    return [child for child in children(node) if child.is_named]


def nothing(node: Node, parent: Node) -> Sequence[Part]:
    return ()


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


def without_leading(*operators: str) -> Rewrite:
    """For alternatives, where the first may have a `|` before it like the others."""

    def rewrite(node: Node, parent: Node) -> Sequence[Part]:
        parts = children(node)
        return parts[1:] if parts and parts[0].type in operators else parts

    return rewrite


def with_semicolons(parts: Iterable[Part]) -> list[Part]:
    """For a loop's header, where semicolons are not optional."""
    return [STATEMENT if isinstance(part, Node) and part.type == ";" else part for part in parts]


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


def block(node: Node, parent: Node) -> Sequence[Part]:
    """Statements in braces. An empty block keeps a mark, which tells it from an empty object."""
    inner = [child for child in operands(node) if child.type != "empty_statement"]
    return (b"{", *(statements(inner) or (STATEMENT,)), b"}")


def with_hidden_text(node: Node, parent: Node) -> list[Node | bytes]:
    """The children, and any text between them for which the grammar makes no node."""
    written, offset = text(node), node.start_byte
    parts: list[Node | bytes] = []
    done = 0
    for child in node.children:
        parts += (written[done : child.start_byte - offset].strip(b" \t\n\f;\\"), child)
        done = child.end_byte - offset
    parts.append(written[done:].strip(b" \t\n\f;\\") if parts else written.strip())
    return [part for part in parts if part != b""]
