"""Declarations without code: `declare global`, `declare module`, and types in doc comments."""

import re
from functools import cached_property

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.typescript.assignments import AssignmentWalker
from codemoor.core.languages.typescript.functions import unlisted
from codemoor.core.languages.typescript.library import EXTENSIBLE, is_builtin

GLOBAL_OBJECT = "globalThis"  # globals are published as its members
_DOC_IMPORT = re.compile(rb"""@import\s+([^'"@]+?)\s+from\s+['"]([^'"\n]+)['"]""")
_DOC_IMPORTED = re.compile(rb"[{}]|([\w$*]+)(?:\s+as\s+([\w$]+))?")


class AmbientWalker(AssignmentWalker):
    _package = ""  # the one being declared

    @cached_property
    def is_module(self) -> bool:
        """An ES module, as opposed to a script or a CommonJS module."""
        kinds = ("import_statement", "export_statement")
        return any(statement.type in kinds for statement in self.root.named_children)

    def declared_since(self, count: int, with_imports: bool = False) -> list[Definition]:
        """The definitions that the current scope has gained."""
        return [
            made
            for made in self.facts.definitions[count:]
            if made.owner == self.scope
            and not made.slot.startswith(f.UNLISTED)
            and (made.kind not in f.HIDDEN_KINDS or (with_imports and made.kind == "import"))
        ]

    def export(self, slot: str, target: Expr) -> None:
        """The first export of a name counts. A namespace needs none: all in it can be reached."""
        if self._package and slot in ("default", f.WHOLE):
            self.bind_import("default", target).published = f"{self._package}.default"
        elif not self.scope and (slot == f.STAR or not self.binding(f.EXPORTS, slot)):
            self.bind_import(slot, target, f.EXPORTS)

    def on_ambient_declaration(self, node: Node) -> Expr:
        content = node.children[-1]
        if content.type != "statement_block":
            return self.visit_children(node)
        count = len(self.facts.definitions)
        self.statements(content)
        self.publish_globals(count)
        return None

    def publish_globals(self, count: int) -> None:
        for made in self.declared_since(count):
            if made.name in EXTENSIBLE:
                self._augment(made, (x.BUILTIN, made.name))
            elif not is_builtin(made.name):
                made.published = f"{GLOBAL_OBJECT}.{made.name}"
            elif made.name == "Window":
                for member in self.facts.definitions[count:]:
                    if member.owner == made.key and member.kind not in f.HIDDEN_KINDS:
                        member.published = f"window.{member.name}"
            if made.kind == "interface" and not made.published:
                unlisted(made)

    def on_module(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None or name.type != "string":
            return self.on_internal_module(node)
        specifier = self.key_of(name)
        holder = unlisted(self.define(specifier, "module", node, body=body, flags=f.SCOPE))
        count = len(self.facts.definitions)
        self._package = "" if self.is_module else specifier
        with self.inside(holder):
            self.statements(body)
            for made in self.declared_since(count):
                if self._package:
                    made.published = f"{specifier}.{made.name}"
                elif made.kind == "interface":
                    self._augment(made, (x.TYPE, (x.MEMBER, (x.IMPORT, specifier), made.name)))
        self._package = ""
        return None

    def _augment(self, interface: Definition, head: tuple[object, ...]) -> None:
        """Give a type from elsewhere the interface's members. `head` lacks only type arguments."""
        args = tuple([(x.TYPEVAR, name, None) for name in interface.type_parameters])
        extension = self.extension(interface.name, (*head, args))
        extension.bases = ((f.CONFORMS, (x.TYPE, (x.DEFINED, interface.key), args)),)

    # Doc comments that define or import types

    def on_comment(self, node: Node) -> Expr:
        super().on_comment(node)
        start, end = node.start_byte, node.end_byte
        if self.is_typescript or not self.source.startswith(b"/**", start):
            return None
        text = self.source[start:end]
        for found in _DOC_IMPORT.finditer(text) if b"@import" in text else ():
            self._import_types(found[1], self.imported(found[2].decode()))
        if b"@typedef" in text or b"@callback" in text:
            self._define_types(node)
        return None

    def _import_types(self, clause: bytes, module: Expr) -> None:
        in_braces = False
        for found in _DOC_IMPORTED.finditer(clause):
            if found[1] is None:
                in_braces = found[0] == b"{"
                continue
            name = found[1].decode()
            target = (x.MEMBER, module, name if in_braces else "default")
            self.bind_import((found[2] or found[1]).decode(), module if name == "*" else target)

    def _define_types(self, comment: Node) -> None:
        tags = self.tags(comment.start_byte, comment.end_byte)
        starts = [at for at, tag in enumerate(tags) if tag.kind in ("typedef", "callback")]
        for at, end in zip(starts, [*starts[1:], len(tags)], strict=False):
            if not (tag := tags[at]).name or not self.at_top:
                continue
            made = self.define(tag.name, "type", comment)
            row, made.col = self.point(tag.name_start)
            made.line, made.signature = row + 1, f"@{tag.kind} {tag.name}"
            with self.crediting(made), self.block():
                made.type_parameters = self.templates(tags)
                made.type = self.defined_type(tag, tags[at + 1 : end])
            self.export(tag.name, (x.DEFINED, made.key))
