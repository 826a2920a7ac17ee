"""Rust's `mod`, `use` and `extern crate`.

A file cannot see which module declares it. So `mod name;` publishes the declaring module under the
place of the file that it loads, and that file looks its `super` up there, and `crate` through it.
"""

import re
from typing import Any, NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import FileFacts
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.rust.definitions import DefinitionWalker
from codemoor.core.languages.rust.imports import FOLDER_OWNERS, place_of
from codemoor.core.languages.rust.slots import macro_slot, value_slot
from codemoor.core.languages.walker import children
from codemoor.core.source.paths import join, parent

_PATH = re.compile(r'\bpath\s*=\s*"([^"\n]*)"')


class Use(NamedTuple):
    target: Expr
    conditional: bool  # under a `cfg`


class ModuleWalker(DefinitionWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self._inline = ""  # the folders that the inline modules around here stand for
        self._has_file_modules = False
        self._conditional = False
        # By scope and slot. They are bound at the end, when all of the scope's names are known.
        self._uses: dict[tuple[str, str], list[Use]] = {}
        self._file_modules: dict[tuple[str, str], list[Expr]] = {}
        self._glob_heads: list[list[Any]] = []  # the NAMEs that start the globs in functions

    def run(self) -> FileFacts:
        if self.path:
            place = place_of(self.path)
            declarer = (x.FIRST, ((x.GLOBAL, f"mod {place}"), (x.GLOBAL, f"beside {place}")))
            self.bind_import("super", (x.FIRST, (declarer, (x.IMPORT, "super"))))
            root = (x.MEMBER, declarer, "crate")
            self.bind_import("crate", (x.FIRST, (root, (x.IMPORT, "crate"))))
            self.file.flags |= f.TEST * (place.rpartition("/")[2] in ("tests", "test"))
        facts = super().run()
        self.file.doc = self.file.doc or self.opening_comment(self.root)
        self._bind_names()
        # Modules below this one see its private items.
        for made in () if self._has_file_modules or not self.path else self.restricted:
            made.flags |= f.PRIVATE
        return facts

    def _bind_names(self) -> None:
        own = {(d.owner, d.slot): d for d in self.facts.definitions if d.kind != "extension"}
        for (scope, name), targets in self._file_modules.items():
            if twin := own.get((scope, name)):
                twin.slot = f.UNLISTED + name
                targets.append((x.DEFINED, twin.key))
            own[scope, name] = self.bind_import(name, x.either(targets), scope)
        for head in self._glob_heads:
            # Looking it up must not lead through its own glob.
            if (head[2], head[1]) not in own and (head[2], head[1]) not in self._uses:
                head[2] = self._scope_around(head[2])
        for (scope, slot), uses in self._uses.items():
            if slot == f.STAR or slot.startswith(f.USED):
                for use in uses:
                    self.bind_import(slot, use.target, scope).flags |= (
                        f.CONDITIONAL * use.conditional
                    )
                continue
            # A `use` is bound in every namespace, but can share none with an item of its scope.
            if holder := own.get((scope, slot)):
                uses = [
                    u for u in uses if u.conditional and holder.kind not in ("module", "import")
                ]
            targets = [use.target for use in uses]
            if len(uses) > 1 and not any(use.conditional for use in uses) and not scope:
                targets = [(x.FIRST, tuple(targets))]
            if targets:
                self.bind_import(slot, x.either(targets), scope)

    def _note(self, slot: str, target: Expr, scope: str) -> None:
        self._uses.setdefault((scope, slot), []).append(Use(target, self._conditional))

    def _scope_around(self, key: str) -> str:
        holder = self.defined(key)
        while holder and holder.key and (holder.key == key or not holder.flags & f.SCOPE):
            holder = self.defined(holder.owner)
        return holder.key if holder else ""

    def on_mod_item(self, node: Node) -> Expr:
        token, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        name = self.name_of(token)
        if body is None:
            self._file_module(token or node, name, self.attributes(node).text)
            return None
        made = self.item(node, "module", body, f.SCOPE | f.SEALED)
        folder = _PATH.search(self.source[made.span[0] : node.start_byte].decode())
        before = self.module, self._inline
        self.bind_import("super", self.module, made.key)
        self.bind_import("crate", self.locals.free("crate", ""), made.key)
        self.module = (x.DEFINED, made.key)
        self._inline = join(self._inline, folder[1] if folder else name)
        with self.inside(made):
            self.visit(body)
        self.module, self._inline = before
        return None

    def _file_module(self, token: Node, name: str, attributes: str) -> None:
        self._has_file_modules = True
        paths = _PATH.findall(attributes)
        # Several conditional paths cover all builds between them; one leaves the usual place.
        if len(paths) < 1 + ("cfg_attr" in attributes):
            paths.append(name)
        folder, targets = parent(self.path), []
        for path in paths:
            relative = join(self._inline, path)
            below = place_of(self.path) if self._inline or path == name else folder
            if self.path.rpartition("/")[2] in FOLDER_OWNERS:
                below = folder
            # A crate's root keeps its modules beside it, and any file may be a root.
            places = {"mod": join(below, relative), "beside": join(folder, relative)}
            for how, place in places.items():
                if how == "mod" or below != folder:
                    self.bind_import(f.UNLISTED, self.module).published = f"{how} {place_of(place)}"
            targets.append((x.IMPORT, "\n".join(["mod", *places.values()])))
        for target in targets:
            self.refer(token, target, f.IMPORT, name)
        self._file_modules.setdefault((self.scope, name), []).extend(targets)

    def on_extern_crate_declaration(self, node: Node) -> Expr:
        name = self.name_of(node.child_by_field_name("name"))
        target = self.locals.free("crate", "") if name == "self" else self.imported(name)
        self.bind_import(self.name_of(node.child_by_field_name("alias")) or name, target)
        return None

    def on_use_declaration(self, node: Node) -> Expr:
        self._conditional = self.in_macro or "cfg" in self.attributes(node).text
        self._use(node.child_by_field_name("argument"), [])
        return None

    def _use(self, node: Node | None, above: list[Node]) -> None:
        if node is None:
            return
        kind, field = node.type, node.child_by_field_name
        if kind == "use_list":
            for part in children(node):
                self._use(part, above)
        elif kind == "scoped_use_list":
            self._use(field("list"), above + _segments(field("path")))
        elif kind == "use_wildcard":
            path = above + [one for part in children(node) for one in _segments(part)]
            if path:
                module = self._module_at(path)
                if self.owner.kind in f.FUNCTION_KINDS and path[0].type != "self":
                    first, *rest = map(self.name_of, path)
                    head = [x.NAME, first, self.scope]
                    self._glob_heads.append(head)
                    module = x.dotted((x.FIRST, (head, self.imported(first))), rest)
                self.refer(path[-1], module, f.IMPORT, self.name_of(path[-1]))
                self._note(f.STAR, module, self.scope)
        elif kind == "use_as_clause":
            self._import(above + _segments(field("path")), self.name_of(field("alias")))
        else:
            self._import(above + _segments(node), "")

    def _module_at(self, path: list[Node]) -> Expr:
        first, *rest = map(self.name_of, path)
        is_absolute = self.source.endswith(b"::", 0, path[0].start_byte)
        return x.dotted(self.imported(first) if is_absolute else self.first_segment(first), rest)

    def _import(self, path: list[Node], alias: str) -> None:
        only_module = len(path) > 1 and path[-1].type == "self"
        path = path[:-1] if only_module else path
        if not path:
            return
        name = self.name_of(path[-1])
        alias = alias or name
        targets: dict[str, Expr] = {}
        if len(path) == 1:
            targets[alias] = self.imported(name) if alias == name else self.first_segment(name)
        else:
            module = self._module_at(path[:-1])
            # In `use glob::glob`, the name goes on meaning the crate wherever it starts a path.
            if alias != self.name_of(path[0]):
                targets[alias] = (x.MEMBER, module, name)
            if not only_module and value_slot(alias) != alias != "_":
                targets[value_slot(alias)] = (x.MEMBER, module, value_slot(name))
                if macro_slot(alias).encode() in self.source:
                    targets[macro_slot(alias)] = (x.MEMBER, module, macro_slot(name))
        self.refer(path[-1], (x.FIRST, tuple(targets.values())[::-1] or (None,)), f.IMPORT, name)
        for slot, target in targets.items():
            if alias != "_":
                self._note(slot, target, self.scope)
            if slot == alias and name[:1].isupper() and (self.scope or alias != name):
                self._note(f.USED + name, target, "")


def _segments(node: Node | None) -> list[Node]:
    if node is None or node.type != "scoped_identifier":
        return [] if node is None else [node]
    return _segments(node.child_by_field_name("path")) + _segments(node.child_by_field_name("name"))
