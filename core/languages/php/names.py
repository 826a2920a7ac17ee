"""PHP's namespaces and `use` declarations, which make every written name a project-wide one.

Published names keep their backslashes, so that a member of the class `A\\B` is never taken for a
class in the namespace `A\\B`.
"""

from typing import Any, Final

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition, FileFacts
from codemoor.core.languages.flow import FlowWalker
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.walker import children

NAMES: Final = frozenset({"name", "qualified_name", "relative_name"})
CLASS, FUNCTION, CONSTANT = "", "function", "const"  # as `use` spells them


def slot_of(sort: str, name: str) -> str:
    """The three sorts of name are kept apart, and only a constant's last part has a case."""
    if sort == CONSTANT:
        namespace, separator, last = name.rpartition("\\")
        return f"{namespace.lower()}{separator}#{last}"
    return name.lower() + "()" * (sort == FUNCTION)


def last_part(name: Node) -> Node:
    return name if name.type == "name" else name.children[-1]


class ClassScope:
    """The class whose members are being walked."""

    def __init__(self, definition: Definition, method_names: set[str]) -> None:
        self.definition = definition
        self.method_names = method_names  # in lower case
        self.fields: dict[str, Definition] = {}  # by slot
        self.assigned: dict[str, list[Expr]] = {}  # by slot
        self.first_writes: dict[str, Node] = {}
        self.named: Expr = (x.DEFINED, definition.key)
        self.this: Expr = (x.SELF, self.named)
        self.parent: Expr = None


class NameWalker(FlowWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.namespace = ""  # with its closing backslash
        self.cls: ClassScope | None = None
        self._aliases: dict[str, str] = {}  # slot -> full name
        self._globals: dict[str, list[Any]] = {}
        self._published: dict[str, list[str]] = {}

    def run(self) -> FileFacts:
        facts = super().run()
        # Scripts repeat each other's names, and each means its own.
        for slot, keys in self._published.items():
            if len(keys) == 1 and slot in self._globals:
                self._globals[slot][:] = (x.DEFINED, keys[0])
        return facts

    def publish(self, definition: Definition, sort: str, full_name: str = "") -> None:
        slot = slot_of(sort, full_name or self.namespace + definition.name)
        definition.slot = definition.published = slot
        self._published.setdefault(slot, []).append(definition.key)

    def absolute(self, sort: str, full_name: str) -> Expr:
        slot = slot_of(sort, full_name.lstrip("\\"))
        return self._globals.setdefault(slot, [x.GLOBAL, slot])

    def meaning(self, sort: str, name: str) -> Expr:
        """What a name stands for, as written at this point of the file."""
        head, separator, rest = name.partition("\\")
        if separator:
            if head.lower() == "namespace":
                name = self.namespace + rest
            elif head:
                name = f"{self._aliases.get(head.lower(), self.namespace + head)}\\{rest}"
            return self.absolute(sort, name)
        if imported := self._aliases.get(slot_of(sort, name)):
            return self.absolute(sort, imported)
        near = self.absolute(sort, self.namespace + name)
        if sort == CLASS or not self.namespace:
            return near
        return (x.FIRST, (near, self.absolute(sort, name)))

    def mentioned(self, node: Node, sort: str, kind: int) -> Expr:
        """The meaning of a name node, which becomes a reference."""
        written = self.text(node)
        value = self.meaning(sort, written)
        self.refer(last_part(node), value, kind, written.rpartition("\\")[2])
        return value

    def own_class(self, name: str) -> tuple[Expr] | None:
        """The instance that `self`, `static` or `parent` stands for; None for any other name."""
        word, cls = name.lower(), self.cls
        if word == "parent":
            return (cls.parent if cls else None,)
        if word not in ("self", "static", "$this"):
            return None
        if cls and word == "self" and cls.definition.kind != "trait":
            return ((x.TYPE, cls.named, ()),)
        return (cls.this if cls else None,)

    def instance_of(self, node: Node, kind: int = f.TYPE) -> Expr:
        """An instance of the class that a name node names."""
        if own := self.own_class(self.text(node)):
            return own[0]
        return (x.TYPE, self.mentioned(node, CLASS, kind), ())

    def on_namespace_definition(self, node: Node) -> Expr:
        name = self.text(node.child_by_field_name("name"))
        self.namespace, self._aliases = name and name + "\\", {}
        return self.visit(node.child_by_field_name("body"))

    def on_namespace_use_declaration(self, node: Node) -> Expr:
        group = node.child_by_field_name("body")
        prefix = self.text(children(node)[0]) + "\\" if group else ""
        shared = self.text(node.child_by_field_name("type"))
        for clause in children(group or node):
            parts = children(clause)
            if clause.type != "namespace_use_clause" or not parts or parts[0].type not in NAMES:
                continue
            sort = (self.text(clause.child_by_field_name("type")) or shared).lower()
            # In `use function a, b;` the grammar gives the keyword to the first name alone.
            shared = shared if group else sort
            full_name = (prefix + self.text(parts[0])).lstrip("\\")
            token = last_part(parts[0])
            alias = self.text(clause.child_by_field_name("alias") or token)
            self._aliases[slot_of(sort, alias)] = full_name
            self.facts.imported.add(full_name)
            self.refer(token, self.absolute(sort, full_name), f.IMPORT, self.text(token))
        return None
