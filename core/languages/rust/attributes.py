"""What stands before a Rust item: attributes and doc comments."""

import re
from typing import NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Base, Definition
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.prose import first_sentence
from codemoor.core.languages.rust.macros import MacroWalker
from codemoor.core.languages.rust.slots import value_slot

_BETWEEN = re.compile(rb"(?:\s|//[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*")
_DOC = re.compile(rb"(?:^[ \t]*///.*\n)+", re.M)
_INNER_DOC = re.compile(rb"(?:^[ \t]*//!.*\n?)+|^/\*!(?s:.*?)\*/", re.M)
# `#[test]`, `#[tokio::test]`, and a `cfg` that holds only under test.
_TEST = re.compile(
    r"#!?\[\s*(?:(?:\w+::)*(?:test|bench|rstest|test_case|\w+_test)\s*[\](]"
    r"|cfg\(\s*(?:all\(\s*(?:[^()]*,\s*)?)?test\s*[,)])"
)
_DERIVE = re.compile(r"#\[\s*(?:derive|cfg_attr)\b")
_BUILT_IN = frozenset(
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"]
)


class Attributes(NamedTuple):
    nodes: list[Node]
    text: str

    @property
    def flags(self) -> int:
        return f.TEST if _TEST.search(self.text) else 0


class AttributeWalker(MacroWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self._waiting: list[Node] = []
        self.restricted: list[Definition] = []  # those without `pub`

    def on_attribute_item(self, node: Node) -> Expr:
        self._waiting = [*self._before(node), node]
        return None

    def on_inner_attribute_item(self, node: Node) -> Expr:
        self.owner.flags |= Attributes([node], self.text(node)).flags
        return None

    def on_line_comment(self, node: Node) -> Expr:
        start = node.start_byte
        if self.source[start + 2 : start + 3] != b"!":
            return self.on_comment(node)
        if not self.owner.doc and (
            doc := _INNER_DOC.search(self.masked, start - node.start_point[1])
        ):
            self.owner.doc = first_sentence(doc[0]).lstrip("# ")
        return None

    on_block_comment = on_line_comment

    def _before(self, node: Node) -> list[Node]:
        waiting = self._waiting
        if not waiting or waiting[-1].end_byte > node.start_byte:
            return []
        adjacent = _BETWEEN.fullmatch(self.source, waiting[-1].end_byte, node.start_byte)
        return waiting if adjacent else []

    def attributes(self, item: Node) -> Attributes:
        nodes, self._waiting = self._before(item), []
        return Attributes(nodes, "".join(map(self.text, nodes)))

    def item(
        self, node: Node, kind: str, body: Node | None, flags: int = 0, slot: str = ""
    ) -> Definition:
        """Define a named item. Without a body, all of it is its signature."""
        attributes = self.attributes(node)
        first = attributes.nodes[0] if attributes.nodes else None
        token = node.child_by_field_name("name")
        flags |= attributes.flags
        made = self.define(self.name_of(token), kind, node, body=body, first=first, flags=flags)
        row, made.col = (token or node).start_point
        made.line = row + 1
        made.slot = slot or (made.name if kind in f.TYPE_KINDS else value_slot(made.name))
        if body is None:
            made.signature = self.shown(node.start_byte, node.end_byte).rstrip(";")
        if first and (doc := _DOC.search(self.masked, first.end_byte, node.start_byte)):
            made.doc = made.doc or first_sentence(doc[0])
        if not self.source.startswith(b"pub", node.start_byte):
            self.restricted.append(made)
        for attribute in attributes.nodes:
            if kind in f.TYPE_KINDS and _DERIVE.match(self.text(attribute)):
                with self.crediting(made):
                    made.bases += tuple(self._derived(attribute, False))
        return made

    def _derived(self, node: Node, listed: bool) -> list[Base]:
        """A derive macro is named after the trait that it implements."""
        bases: list[Base] = []
        path: Expr = None
        parts = node.children
        for before, part, after in zip([node, *parts], parts, [*parts[1:], node], strict=False):
            if part.child_count:
                bases += self._derived(part, before is not node and self.text(before) == "derive")
            elif listed and part.type in ("identifier", "crate"):
                name = self.text(part)
                path = (x.MEMBER, path, name) if before.type == "::" else self.first_segment(name)
                if after.type != "::" and name not in _BUILT_IN:
                    self.refer(part, path, f.DECORATE, name)
                    bases.append((f.CONFORMS, (x.TYPE, path, ())))
        return bases
