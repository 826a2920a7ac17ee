"""Rust's `mod`, `use` and `extern crate`.

A file cannot see which module declares it. So `mod name;` publishes the declaring module under the
place of the file that it loads, and that file looks its `super` up there, and `crate` through it.
"""

import re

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


class ModuleWalker(DefinitionWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self._inline = ""  # the folders that the inline modules around here stand for
        self._has_file_modules = False
        self._own: set[tuple[str, str]] = set()  # the scopes and slots of `mod name;`
        self._used: list[tuple[str, str, Expr]] = []  # scope, slot, target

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
        # A `use` is bound in every namespace. Where the scope has its own item, that one is meant.
        own = self._own | {(made.owner, made.slot) for made in facts.definitions}
        for scope, slot, target in self._used:
            if slot == f.STAR or (scope, slot) not in own:
                self.bind_import(slot, target, scope)
        # Modules below this one see its private items.
        for made in () if self._has_file_modules or not self.path else self.restricted:
            made.flags |= f.PRIVATE
        return facts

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
        self._own.add((self.scope, name))
        paths = _PATH.findall(attributes)
        if not paths or "cfg_attr" in attributes:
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
        self.bind_import(name, (x.FIRST, tuple(targets)) if len(targets) > 1 else targets[0])

    def on_extern_crate_declaration(self, node: Node) -> Expr:
        name = self.name_of(node.child_by_field_name("name"))
        target = self.locals.free("crate", "") if name == "self" else self.imported(name)
        self.bind_import(self.name_of(node.child_by_field_name("alias")) or name, target)
        return None

    def on_use_declaration(self, node: Node) -> Expr:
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
                self.refer(path[-1], module, f.IMPORT, self.name_of(path[-1]))
                self._used.append((self.scope, f.STAR, module))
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
            if not only_module and value_slot(alias) != alias:
                targets[value_slot(alias)] = (x.MEMBER, module, value_slot(name))
                if macro_slot(alias).encode() in self.source:
                    targets[macro_slot(alias)] = (x.MEMBER, module, macro_slot(name))
        self.refer(path[-1], (x.FIRST, tuple(targets.values())[::-1] or (None,)), f.IMPORT, name)
        if alias != "_":
            self._used += [(self.scope, slot, target) for slot, target in targets.items()]


def _segments(node: Node | None) -> list[Node]:
    if node is None or node.type != "scoped_identifier":
        return [] if node is None else [node]
    return _segments(node.child_by_field_name("path")) + _segments(node.child_by_field_name("name"))
