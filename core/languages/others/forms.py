"""The words in which a table says which nodes of a grammar are definitions.

A path such as `a/b|c` leads from a node to some of its descendants. Each step is a field or a node
type, and `|` parts whole paths, of which the first that leads anywhere is taken.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Final, NamedTuple, TypeAlias

from tree_sitter import Node

# What a node may be besides a definition.
GROUP: Final = "group"  # its members belong to the definition around it, as a namespace's do
WRAPPER: Final = "wrapper"  # the same, and what it has before a member is that member's start
LEAD: Final = "lead"  # the start of the definition after it
TAIL: Final = "tail"  # the end of the definition before it
DOC: Final = "doc"  # documents the definition after it
OWNER_DOC: Final = "owner's doc"


class Found(NamedTuple):
    kind: str
    at: Node  # the name
    name: str = ""  # where it is not the text of `at`
    body: Node | None = None  # the signature ends before it
    members: Node | None = None
    holder: str = ""  # what it is a member of, where it is written outside that
    flags: int = 0
    doc: Node | None = None
    signature: str = ""  # where it is not the text before the body


Form: TypeAlias = Callable[[Node], Iterable[Found]]
Table: TypeAlias = Mapping[str, Form]


def written(node: Node | None) -> str:
    return "" if node is None else (node.text or b"").decode(errors="ignore")


def every(node: Node, paths: str) -> list[Node]:
    for path in paths.split("|"):
        found = [node]
        for step in path.split("/"):
            found = [child for parent in found for child in _step(parent, step)]
        if found:
            return found
    return []


def first(node: Node | None, paths: str) -> Node | None:
    found = every(node, paths) if node else None
    return found[0] if found else None


def _step(node: Node, step: str) -> list[Node]:
    return node.children_by_field_name(step) or [c for c in node.children if c.type == step]


def form(
    kind: str,
    name: str = "name",
    body: str = "body",
    *,
    called: str = "",
    flags: int = 0,
    keywords: Mapping[str, str] | None = None,
    doc: str = "",
) -> Form:
    """One definition. `keywords` gives the kinds that the node's own tokens call for."""

    def read(node: Node) -> Iterable[Found]:
        if at := first(node, name):
            told = (
                [keywords[c.type] for c in node.children if c.type in keywords] if keywords else []
            )
            found = Found(told[0] if told else kind, at, called, first(node, body), flags=flags)
            yield found._replace(doc=first(node, doc)) if doc else found

    return read


def holder(
    kind: str,
    name: str = "name",
    body: str = "body",
    *,
    members: str = "",
    called: str = "",
    keywords: Mapping[str, str] | None = None,
    doc: str = "",
) -> Form:
    """A definition with members. They are its children, or those of its body or of `members`."""
    head = form(kind, name, body, called=called, keywords=keywords, doc=doc)

    def read(node: Node) -> Iterable[Found]:
        for found in head(node):
            inner = first(node, members) if members else found.body
            yield found._replace(members=inner if inner and inner.child_count else node)

    return read


def each(kind: str, names: str, value: str = "=") -> Form:
    """A definition for every name that one declaration lists."""

    def read(node: Node) -> Iterable[Found]:
        body = first(node, value)
        return [Found(kind, at, body=body) for at in every(node, names) if at.is_named]

    return read


def marked(role: str, node_types: str) -> Table:
    return dict.fromkeys(node_types.split(), lambda node: (Found(role, node, members=node),))
