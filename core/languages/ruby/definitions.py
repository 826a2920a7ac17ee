"""Ruby's classes, modules, methods and constants."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.bindings import Bindings
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition, Parameter
from codemoor.core.languages.flow import Body
from codemoor.core.languages.prose import first_sentence
from codemoor.core.languages.ruby import library
from codemoor.core.languages.ruby.calls import BLOCK, Call, CallWalker, Word, block_type
from codemoor.core.languages.ruby.constants import Path, instance_of
from codemoor.core.languages.ruby.expressions import Place, slot_of
from codemoor.core.languages.ruby.yard import Tag
from codemoor.core.languages.walker import children

_MAKERS = {
    "Struct.new": "struct",
    "Data.define": "struct",
    "Class.new": "class",
    "Module.new": "module",
}
_SHOWN_VALUES = {"integer", "float", "true", "false", "nil", "constant", "scope_resolution"}
_HIDDEN_DEFAULT = re.compile(r"""["'`%/?]|<<|->|\{.*\w""", re.S)
_WRAPPED = {"class", "module"}


class DefinitionWalker(CallWalker):
    def on_program(self, node: Node) -> Expr:
        self.file.doc = self._file_doc(node)
        self.visit_children(node)
        self.private_calls.finish()
        return None

    def _file_doc(self, root: Node) -> str:
        """The first opening comment that stands alone and is no magic comment."""
        start = 0
        for node, following in pairwise([*root.named_children, None]):
            if node is None or not node.is_extra:
                break
            if following is None or following.start_point[0] > node.end_point[0] + 1:
                if doc := first_sentence(self.masked[start : node.end_byte]):
                    return doc
                start = node.end_byte
        return ""

    @contextmanager
    def _apart(self) -> Iterator[None]:
        """The body of a class or method sees none of the variables around it."""
        before = self.locals, self.body, self.ended, self.block_results, self.generics
        self.locals, self.body, self.ended, self.block_results = Bindings(), None, False, None
        yield
        self.locals, self.body, self.ended, self.block_results, self.generics = before

    def _content(self, node: Node, header: Node) -> Expr:
        """Comments may come before the body's node."""
        value: Expr = x.NOTHING
        for part in node.named_children:
            if part.start_byte >= header.end_byte:
                found = self.visit(part)
                value = value if part.is_extra else found
        return value

    def _start_body(self, made: Definition, node: Node, header: Node) -> None:
        body = node.child_by_field_name("body")
        made.body_start = body.start_byte if body else header.end_byte

    # Classes and modules

    def _define_at(self, path: Path, name: Node, kind: str, node: Node) -> Definition:
        token = name.child_by_field_name("name") or name
        self.visit(name.child_by_field_name("scope"))
        made = self.define(".".join(path).lstrip("."), kind, node, slot=path[-1])
        made.name, made.published = path[-1], self.nesting.full_name(path)
        made.line, made.col = token.start_point[0] + 1, token.start_point[1]
        # `A::B` is no member of the class that it is written in, and is found by its full name.
        made.flags |= f.STATIC * (len(path) == 1)
        return made

    def body_of(self, holder: Definition) -> Place:
        instance = (x.SELF, _class_of(holder))
        return Place(holder, instance, (x.STATIC, instance), f.STATIC, in_body=True)

    def reopened(self, path: Path) -> Definition:
        """A holder for members that are added to a class from outside its own definition."""
        slot = library.SLOTS.get(".".join(path).lstrip("."), path[-1])
        holder = self.extension(path[-1], instance_of(self.nesting.constant(path)))
        holder.slot = slot
        return holder

    def on_class(self, node: Node) -> Expr:
        name, superclass = node.child_by_field_name("name"), node.child_by_field_name("superclass")
        path = self.constant_path(name)
        if name is None or not path:
            return self.visit_children(node)
        full_name = self.nesting.full_name(path)
        if self.path and full_name in library.SLOTS and "." not in full_name and not superclass:
            made = self.reopened(path)
        else:
            made = self._define_at(path, name, node.type, node)
        header, body = superclass or name, node.child_by_field_name("body")
        self._start_body(made, node, header)
        tags = self.tags(node)
        with self._apart(), self.inside(made):
            self.generics = made.type_parameters = _generics(tags)
            parents = children(superclass)
            for parent in parents:
                self._inherit(made, parent)
            shown = header if all(map(self.constant_path, parents)) else name
            made.signature = self.shown(node.start_byte, shown.end_byte)
            if not self.path and (mixed_in := self.tagged(tags, "type")):
                made.bases += ((f.CONFORMS, mixed_in),)
            if not parents and body and all(part.type in _WRAPPED for part in children(body)):
                made.flags |= f.IMPLIED  # only a namespace here; it is defined in earnest elsewhere
            if not self.path and made.kind == "module":
                made.flags |= f.COMPLETE
            place = self.body_of(made)
            before = self.nesting, self.nearby
            self.nesting, self.nearby = self.nesting.within(full_name, _class_of(made)), {}
            with self.at(place):
                self._content(node, header)
            self.nesting, self.nearby = before
        return None

    on_module = on_class

    def _inherit(self, cls: Definition, parent: Node) -> None:
        if self._made_by(parent):
            self._shape(cls, self.parts(parent))
        else:
            self.add_base(self.body_of(cls), f.EXTENDS, self.base(parent), self.text(parent))

    def add_base(self, heir: Place, relation: int, base: Expr, written: str) -> None:
        """The last one added is searched first."""
        if heir.holder:
            heir.holder.bases = ((relation, base), *heir.holder.bases)
        if (name := written.rpartition("::")[2]).isidentifier() and name != "self":
            me = (x.STATIC, heir.instance) if relation == f.MIXES_STATIC else heir.instance
            link = self.bind_import(f.UNLISTED, (x.TUPLE, (base, me)))
            link.published = f.HEIR + name

    def _made_by(self, node: Node) -> str | None:
        """The kind of class that a call such as `Struct.new` makes."""
        receiver = node.child_by_field_name("receiver") if node.type == "call" else None
        if receiver is None or not (path := self.constant_path(receiver)) or any(path[:-1]):
            return None
        return _MAKERS.get(f"{path[-1]}.{self.text(node.child_by_field_name('method'))}")

    def _shape(self, cls: Definition, call: Call) -> None:
        """Give it the base, fields and methods that such a call does."""
        place = self.body_of(cls)
        maker = self.constant_path(call.receiver)[-1]
        with self.inside(cls):
            if maker in ("Struct", "Data"):
                cls.bases += ((f.EXTENDS, (x.OUTSIDE, maker)),)
                names = [node for node in call.arguments if node.type != "string"]
                with self.at(place):
                    for word in self.words(names):
                        self.attribute(word, call.node, [], True, maker == "Struct")
                for node in call.arguments:
                    self.visit(node)
            elif call.arguments:
                self._inherit(cls, call.arguments[0])
            if call.block:
                self.block(call.block, None, place)

    def unnamed_class(self, call: Call) -> Expr:
        kind = self._made_by(call.node)
        if kind is None or not (call.block or call.arguments):
            return self.plain(call)
        made = self.define("(anonymous)", kind, call.node, slot=f.UNLISTED, flags=f.LOCAL)
        made.signature, made.doc = f"{self.text(call.receiver)}.{call.name}", ""
        made.body_start = call.token.end_byte
        self._shape(made, call)
        return (x.STATIC, instance_of((x.DEFINED, made.key)))

    def on_singleton_class(self, node: Node) -> Expr:
        subject = node.child_by_field_name("value") or node.children[0]
        place = self._singleton_of(subject)
        with self._apart(), self.at(place), self.inside(place.holder or self.owner):
            self._content(node, subject)
        return None

    def _singleton_of(self, subject: Node) -> Place:
        """Where methods go that only this one object has."""
        place, path = self.place, self.constant_path(subject)
        value = self.visit(subject)
        if subject.type == "self":
            own = bool(place.side & f.STATIC)
        else:
            own = bool(place.holder and path[-1:] == (place.holder.slot,))
        holder = place.holder if own else self.reopened(path) if path else None
        return self.body_of(holder)._replace(defines=f.STATIC) if holder else Place(None, value)

    # Constants

    def assign_constant(self, node: Node, left: Node, right: Node) -> Expr:
        if kind := self._made_by(right):
            call = self.parts(right)
            made = self._define_at(self.constant_path(left), left, kind, node)
            made.signature = self.shown(node.start_byte, call.token.end_byte)
            made.body_start = (call.block or right).start_byte
            self._shape(made, call)
        else:
            declared = self.tagged(self.tags(node), "type")
            made = self.define_constant(node, left, right)
            with self.crediting(made):
                value = self.visit(right)
            made.type = declared or value
            made.flags |= f.TYPED * bool(declared)
        return (x.DEFINED, made.key)

    def define_constant(self, node: Node, left: Node, right: Node | None) -> Definition:
        made = self._define_at(self.constant_path(left), left, "constant", node)
        shown = right if right and right.type in _SHOWN_VALUES else left
        made.signature = self.shown(left.start_byte, shown.end_byte)
        made.body_start = right.start_byte if right else None
        return made

    # Methods

    def method(self, word: Word, node: Node, flags: int = 0) -> Definition:
        """A method of the current class. It replaces an earlier one that a macro made."""
        place = self.place
        kind = "method" if place.holder or place.instance else "function"
        slot = slot_of(word.text)
        seen_in_block = self.nearby.get(slot) if place.holder is None else None
        hidden = place.holder is None and (seen_in_block or place.instance)
        made = self.define(
            word.text,
            kind,
            node,
            flags=flags or place.defines,
            slot=f.UNLISTED + slot if hidden else slot,
            owner=place.holder,
        )
        made.line, made.col = word.line, word.col
        if isinstance(seen_in_block, list):
            seen_in_block[1] = (x.DEFINED, made.key)
        if place.holder:
            key = (made.owner, slot, made.flags & f.STATIC)
            if (earlier := self._replaceable.pop(key, None)) is not None:
                earlier.slot = f.UNLISTED + slot
            if node.type == "call":
                self._replaceable[key] = made
        return made

    def attribute(
        self, word: Word, node: Node, tags: list[Tag], reads: bool, writes: bool, flags: int = 0
    ) -> None:
        me = self.place.of_instance().me
        with self.at(self.place._replace(me=me)):
            declared = self.tagged(tags, "return") or self.tagged(tags, "type")
        if reads:
            made = self.method(word, node, flags)
            made.type = declared or ((x.MEMBER, me, "@" + word.text) if self.path else None)
            made.flags |= f.TYPED * bool(declared)
            made.signature = word.text
            self._takes_block(made, tags, [])
        if writes:
            made = self.method(word._replace(text=word.text + "="), node, flags)
            made.parameters, made.signature = (("value", declared, 0),), f"{word.text}=(value)"

    def on_method(self, node: Node) -> Expr:
        name, listed = node.child_by_field_name("name"), node.child_by_field_name("parameters")
        if name is None:
            return self.visit_children(node)
        row, col = name.start_point
        tags = self.tags(node)
        made = self.method(Word(self.text(name), row + 1, col), node)
        self._start_body(made, node, listed or name)
        made.signature = self.signature(node.start_byte, listed or name)
        if self.source.startswith(b"raise NotImplementedError", made.body_start):
            made.flags |= f.ABSTRACT
        with self._apart(), self.method_body(made, listed, tags) as body:
            body.returns.append(self._content(node, listed or name))
        return (x.STRING, None)

    def on_singleton_method(self, node: Node) -> Expr:
        with self.at(self._singleton_of(node.child_by_field_name("object") or node.children[0])):
            return self.on_method(node)

    def signature(self, start: int, header: Node) -> str:
        """Without the defaults that hold text or code."""
        pieces = []
        for parameter in children(header):
            default = parameter.child_by_field_name("value")
            if default and _HIDDEN_DEFAULT.search(self.text(default)):
                pieces.append(self.shown(start, default.start_byte) + " …")
                start = default.end_byte
        comments = [part for part in header.named_children if part.is_extra]
        text = "".join([*pieces, self.shown(start, header.end_byte)])
        for comment in comments:
            text = text.replace(self.shown(comment.start_byte, comment.end_byte) + " ", "")
        return text

    @contextmanager
    def method_body(self, made: Definition, listed: Node | None, tags: list[Tag]) -> Iterator[Body]:
        """The caller walks the body and adds its value to the returns."""
        place = self.place.of_instance()._replace(method=made)
        # A module's private methods are there for the classes that include it.
        private = self.place.private and place.holder and place.holder.kind != "module"
        made.type_parameters = _generics(tags)
        self.generics += made.type_parameters
        with self.inside(made), self.at(place), self.function_body(None) as body:
            parameters = [self._parameter(node, tags) for node in children(listed)]
            made.parameters = tuple(filter(None, parameters))
            for position, (name, declared, flags) in enumerate(made.parameters if private else ()):
                if flags:
                    break
                if declared is None:
                    self.locals.declare(name, self.private_calls.parameter(made.name, position))
            self.ended = False
            yield body
            if self.ended and body.returns:
                body.returns.pop()  # the end of the body is not reached
            self._takes_block(made, tags, body.yields)
            declared = self.tagged(tags, "return")
        made.type = declared or x.either(body.returns)
        made.flags |= f.TYPED * bool(declared)

    def _takes_block(self, made: Definition, tags: list[Tag], yields: list[Any]) -> None:
        declared = [self.yard_type(tag.types) for tag in tags if tag.name == "yieldparam"]
        if declared or yields:
            block = block_type([declared] if declared else yields, self.tagged(tags, "yieldreturn"))
            made.parameters += ((BLOCK, block, f.OPTIONAL | f.KEYWORD_ONLY),)

    def _parameter(self, node: Node, tags: list[Tag]) -> Parameter | None:
        name = self.text(node.child_by_field_name("name") or node) if tags else ""
        return self.parameter(node, self.tagged(tags, "param", name) if tags else None)

    def on_alias(self, node: Node) -> Expr:
        words = [
            self.word(part) or Word(self.text(part), part.start_point[0] + 1, part.start_point[1])
            for part in children(node)
            if part.type not in ("global_variable", "delimited_symbol")
        ]
        if len(words) == 2:
            self.alias(node, *words)
        return None

    def alias(self, node: Node, new: Word, old: Word) -> None:
        self.forward(
            node, new, old, self.place.of_instance().me
        ).signature = f"alias {new.text} {old.text}"

    def forward(self, node: Node, new: Word, old: Word, target: Expr) -> Definition:
        """A method that hands its call on to a method of `target`."""
        made = self.method(new, node)
        with self.crediting(made):
            made.type = x.call(self.refer_word(old, target), (x.SPREAD, None))
        made.parameters, made.signature = (("arguments", None, f.REST),), f"{new.text}(...)"
        return made

    def on_undef(self, node: Node) -> Expr:
        return None


def _class_of(holder: Definition) -> Expr:
    extended: Expr = holder.type[1] if holder.kind == "extension" and holder.type else None
    return extended or (x.DEFINED, holder.key)


def _generics(tags: list[Tag]) -> tuple[str, ...]:
    return tuple(tag.subject for tag in tags if tag.name == "generic")
