"""The calls by which Ruby itself shapes a class: mixins, accessors, aliases and their kin."""

from collections.abc import Callable
from typing import ClassVar, TypeAlias

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.ruby.calls import Call, Word
from codemoor.core.languages.ruby.constants import Nesting, instance_of
from codemoor.core.languages.ruby.definitions import DefinitionWalker
from codemoor.core.languages.ruby.expressions import Place, slot_of
from codemoor.core.languages.walker import children

Macro: TypeAlias = Callable[[Call], Expr]
_RELATIONS = {"include": f.CONFORMS, "extend": f.MIXES_STATIC, "prepend": f.PREPENDS}
_HOOKS = {"included", "prepended"}


def table(**names: str) -> dict[str, str]:
    """From handlers and the calls that each takes, to calls and their handlers."""
    return {name: handler for handler, listed in names.items() for name in listed.split()}


class MacroWalker(DefinitionWalker):
    # Calls without a receiver in a class's body, and calls that count wherever they are.
    IN_BODY: ClassVar = table(
        _accessors="attr attr_reader attr_writer attr_accessor",
        _alias_method="alias_method",
        _module_function="module_function",
        _visibility="private public protected",
        _define_method="define_method define_singleton_method",
        _delegators="def_delegator def_delegators def_instance_delegator def_instance_delegators",
    )
    ANYWHERE: ClassVar = table(
        _mix_in="include extend prepend",
        _require="require require_relative",
        _class_eval="class_eval module_eval class_exec module_exec refine",
        unnamed_class="new define",
    )

    def special(self, call: Call) -> Macro | None:
        handler = self.ANYWHERE.get(call.name)
        if handler is None and call.receiver is None:
            if self.place.in_body:
                handler = self.IN_BODY.get(call.name)
            if handler is None and (call.block or call.arguments) and not self.place.method:
                handler = "declaration"
        macro: Macro | None = getattr(self, handler) if handler else None
        return macro

    def declaration(self, call: Call) -> Expr:
        """Any other call outside methods. Its blocks may be kept, and run with another `self`."""
        keeps = self.place.in_body and call.name not in ("lambda", "proc", "loop")
        return self.plain(call, Place() if keeps else None)

    def noted(self, call: Call) -> None:
        """Record the call itself, where a handler walks its parts."""
        self.plain(call._replace(arguments=[], block=None), counted=False)

    def options(self, call: Call) -> dict[str, Node]:
        pairs = [children(node) for node in call.arguments if node.type == "pair"]
        return {key.text: pair[-1] for pair in pairs if pair and (key := self.word(pair[0]))}

    def _require(self, call: Call) -> Expr:
        if call.receiver is None and call.arguments and (word := self.word(call.arguments[0])):
            relative = call.name == "require_relative"
            target = self.imported("./" * relative + word.text)
            self.facts.references.append(
                (target, word.line, word.col, f.IMPORT, self.user, word.text)
            )
            self.bind_import(f.STAR, target)
        return self.plain(call)

    def _mix_in(self, call: Call) -> Expr:
        place, relation = self.place, _RELATIONS[call.name]
        path = self.constant_path(call.receiver)
        holder: Definition | None = None
        if call.receiver is None or call.receiver.type == "self":
            holder = place.holder if place.in_body else None
            relation = f.MIXES_STATIC if place.defines & f.STATIC else relation
        elif self._is_host(call.receiver):
            holder = place.holder
        elif path and call.arguments and not place.method:
            holder = self.reopened(path)
        at_top = call.receiver is None and place.me is None and relation == f.CONFORMS
        if holder is None and not at_top:
            return self.plain(call)
        self.noted(call)
        # The class's ancestors are what is being worked out, so only its superclass is searched.
        parents = [base for how, base in (holder.bases if holder else ()) if how == f.EXTENDS]
        nesting = self.nesting
        self.nesting = Nesting(nesting.names, (x.STATIC, parents[0]) if parents else None)
        bases = [self.base(node) for node in call.arguments]
        self.nesting = nesting
        if holder is None:
            for base in bases:
                self.bind_import(f.STAR, base)
            return None
        for base, node in zip(bases[::-1], call.arguments[::-1], strict=True):
            self.add_base(self.body_of(holder), relation, base, self.text(node))
        if any(node.type == "self" for node in call.arguments) and place.in_body:
            self.place = place._replace(defines=f.BOTH_SIDES)
        return None

    def _is_host(self, receiver: Node | None) -> bool:
        """Whether it is `base` of `def self.included(base)`; the module stands in for that."""
        hook = self.place.method
        if hook is None or hook.name not in _HOOKS or not hook.flags & f.STATIC:
            return False
        return bool(hook.parameters) and hook.parameters[0][0] == self.text(receiver)

    def _class_eval(self, call: Call) -> Expr:
        if call.block is None:
            return self.plain(call)
        subject = call.arguments[0] if call.name == "refine" and call.arguments else call.receiver
        holder = None
        if call.name != "refine" and (path := self.constant_path(subject)):
            holder = self.reopened(path)
        elif self._is_host(subject) or (subject is None and self.place.side & f.STATIC):
            holder = self.place.holder
        if holder:
            with self.inside(holder):
                return self.plain(call, self.body_of(holder))
        # Its methods belong to a class that is not known, or apply only where they are asked for.
        owner = (
            instance_of(self.nesting.constant(path))
            if (path := self.constant_path(subject))
            else None
        )
        return self.plain(call, Place(instance=owner or x.NOTHING))

    def _accessors(self, call: Call) -> Expr:
        return self.accessors(call, call.name, 0)

    def accessors(self, call: Call, form: str, flags: int) -> Expr:
        tags = self.tags(call.node)
        reads, writes = not form.endswith("writer"), not form.endswith(("reader", "attr"))
        for word in self.words(call.arguments):
            self.attribute(word, call.node, tags, reads, writes, flags)
        return self.plain(call)

    def _alias_method(self, call: Call) -> Expr:
        if len(words := self.words(call.arguments)) == 2:
            self.alias(call.node, *words)
        return self.plain(call)

    def _visibility(self, call: Call) -> Expr:
        place = self.place
        defines = place.defines if self._extends_itself() else place.defines & f.STATIC
        self.place = place._replace(defines=defines, private=call.name == "private")
        self.plain(call)
        if call.arguments:
            self.place = place
        return None

    def _extends_itself(self) -> bool:
        bases = self.place.holder.bases if self.place.holder else ()
        return (f.MIXES_STATIC, instance_of(self.place.me)) in bases

    def _module_function(self, call: Call) -> Expr:
        place = self.place
        slots = {slot_of(word.text) for word in self.words(call.arguments)}
        owner = place.holder and place.holder.key
        for made in self.facts.definitions if slots else ():
            if made.slot in slots and made.owner == owner and made.kind == "method":
                made.flags |= f.BOTH_SIDES
        self.place = place._replace(defines=f.BOTH_SIDES)
        self.plain(call)
        if call.arguments:
            self.place = place
        return None

    def _define_method(self, call: Call) -> Expr:
        place = self.place._replace(defines=f.STATIC) if "singleton" in call.name else self.place
        word = self.word(call.arguments[0]) if call.arguments else None
        if word is None or call.block is None:
            return self.plain(call, place.of_instance())
        self.noted(call)
        with self.at(place):
            self.method_from_block(word, call.node, call.block)
        return None

    def method_from_block(self, word: Word, node: Node, block: Node) -> Definition:
        listed = block.child_by_field_name("parameters")
        made = self.method(word, node)
        made.body_start = block.start_byte
        written = self.signature(listed.start_byte, listed).strip("|()") if listed else ""
        made.signature = f"{word.text}({written})" if written else word.text
        with self.method_body(made, listed, []) as body:
            content = block.child_by_field_name("body")
            if content and block.type == "lambda":
                content = content.child_by_field_name("body")
            body.returns.append(self.visit(content))
        return made

    def _delegators(self, call: Call) -> Expr:
        words = self.words(call.arguments)
        target = self.delegate_target(words[0]) if words and self.word(call.arguments[0]) else None
        names = self.words(call.arguments[1:])
        if call.name.endswith("s"):
            for word in names:
                self.forward(call.node, word, word, target)
        elif names:
            self.forward(call.node, names[-1], names[0], target)
        return self.plain(call)

    def delegate_target(self, word: Word) -> Expr:
        me = self.place.of_instance().me
        if word.text in ("class", "self.class"):
            return (x.STATIC, me)
        if word.text[:1].isupper():
            return self.nesting.constant(tuple(word.text.split("::")))
        member = self.refer_word(word, me)
        return member if word.text.startswith("@") else x.call(member)
