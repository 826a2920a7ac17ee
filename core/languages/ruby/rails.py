"""The macros of Rails: concerns, associations, scopes, delegation, callbacks, mailers and jobs."""

import re
from typing import ClassVar

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.ruby.calls import Call, Word
from codemoor.core.languages.ruby.constants import Nesting, instance_of, name_of, path_of
from codemoor.core.languages.ruby.expressions import Place
from codemoor.core.languages.ruby.macros import MacroWalker, table
from codemoor.core.languages.walker import children

_CALLBACK = re.compile(
    r"(?:(?:skip|prepend|append)_)?(?:before|after|around)_\w+|validates?(?:_\w+)?"
    r"|helper_method|rescue_from|layout|setup|teardown|test"
)
_NAMES_METHODS = re.compile(r"(?!validates|test$)")
_CONDITIONS = {"if", "unless", "with"}
_ENUM_RENAMING = {"prefix", "suffix", "scopes", "instance_methods"}
_PLURALS = (
    ("people", "person"),
    ("children", "child"),
    ("men", "man"),
    ("ies", "y"),
    ("ves", "fe"),
    ("ves", "f"),
    ("ices", "ex"),
    ("s", ""),
    ("es", ""),
    ("es", "is"),
    ("a", "um"),
    ("", ""),
)
# Something outside the project that may hand the project's values back.
_UNSEEN_MODEL = x.call((x.OUTSIDE, "association"), None)


class RailsWalker(MacroWalker):
    IN_BODY: ClassVar = MacroWalker.IN_BODY | table(
        _in_host="included prepended with_options",
        _class_methods="class_methods",
        _association="belongs_to has_one has_many has_and_belongs_to_many",
        _scope="scope",
        _enum="enum",
        _delegate="delegate",
        _shared_accessors="class_attribute cattr_accessor cattr_reader cattr_writer mattr_accessor"
        " mattr_reader mattr_writer thread_mattr_accessor thread_cattr_accessor",
        _attribute="attribute",
    )

    ANYWHERE: ClassVar = MacroWalker.ANYWHERE | table(
        _enqueue="perform_later perform_now perform_async perform_in perform_at"
    )

    def add_base(self, heir: Place, relation: int, base: Expr, written: str) -> None:
        super().add_base(heir, relation, base, written)
        if heir.holder and relation == f.EXTENDS and written.endswith(("Mailer", "Mailer::Base")):
            heir.holder.bases += ((f.EXTENDS_STATIC, heir.instance),)  # its class takes the calls

    def _enqueue(self, call: Call) -> Expr:
        if path := self.constant_path(call.receiver):
            row, col = call.token.start_point
            self.refer_word(Word("perform", row + 1, col), instance_of(self.nesting.constant(path)))
        return self.plain(call)

    def on_module(self, node: Node) -> Expr:
        before = len(self.facts.definitions)
        self.on_class(node)
        name = self.text(node.child_by_field_name("name"))
        if name == "ClassMethods" and self._has_base("ActiveSupport.Concern"):
            # Classes inherit the class methods of the modules that they include.
            module = instance_of((x.DEFINED, self.facts.definitions[before].key))
            self.add_base(self.place, f.MIXES_STATIC, module, name)
        return None

    def _has_base(self, name: str) -> bool:
        bases = self.place.holder.bases if self.place.holder else ()
        return any(base and base[0] == x.TYPE and name_of(base[1]) == name for _, base in bases)

    def _in_host(self, call: Call) -> Expr:
        return self.plain(call, self.place)

    def _class_methods(self, call: Call) -> Expr:
        return self.plain(call, self.place._replace(defines=f.STATIC))

    def declaration(self, call: Call) -> Expr:
        if not (self.place.in_body and _CALLBACK.fullmatch(call.name)):
            return super().declaration(call)
        inner = self.place.of_instance()
        named = [node for node in call.arguments if node.type == "simple_symbol"]
        named = named if _NAMES_METHODS.match(call.name) else []
        for key, node in self.options(call).items():
            if key in _CONDITIONS or (key in ("only", "except") and call.name.endswith("_action")):
                named.append(node)
        for word in self.words(named):
            self.refer_word(word, inner.me)
        return self.plain(call, inner)

    def _shared_accessors(self, call: Call) -> Expr:
        return self.accessors(call, call.name, f.BOTH_SIDES)

    def _attribute(self, call: Call) -> Expr:
        if self._has_base("ActiveSupport.CurrentAttributes"):
            return self._shared_accessors(call)
        return super().declaration(call)

    def _scope(self, call: Call) -> Expr:
        word = self.word(call.arguments[0]) if call.arguments else None
        if word is None or len(call.arguments) != 2:
            return super().declaration(call)
        self.noted(call)
        body, place = call.arguments[1], self.place._replace(defines=f.STATIC)
        if body.type == "call" and (block := body.child_by_field_name("block")):
            body = block
        with self.at(place):
            if body.type in ("lambda", "block", "do_block"):
                made = self.method_from_block(word, call.node, body)
            else:
                self.visit(body)
                made = self.method(word, call.node)
                made.parameters, made.signature = (("arguments", None, f.REST),), word.text
        made.type, made.signature = x.builtin("Relation", place.instance), f"scope {made.signature}"
        if call.block:
            self.block(call.block, None, Place(instance=made.type))
        return None

    def _enum(self, call: Call) -> Expr:
        """Each value gives a scope, a test and a setter."""
        options = self.options(call)
        listed = [node for node in call.arguments if node.type.endswith(("array", "hash"))]
        if call.arguments and call.arguments[0].type == "pair":
            listed = [node for key, node in options.items() if not key.startswith("_")]
        renamed = any(key.lstrip("_") in _ENUM_RENAMING for key in options)
        for node in () if renamed else listed:
            keys = [pair.children[0] for pair in children(node) if pair.type == "pair"]
            for word in self.words(keys or [node]):
                for mark, flags in (("", f.STATIC), ("?", 0), ("!", 0)):
                    made = self.method(word._replace(text=word.text + mark), call.node, flags)
                    made.signature = f"enum {made.name}"
                    made.type = x.builtin("Relation", self.place.instance) if flags else None
        return self.plain(call)

    def _delegate(self, call: Call) -> Expr:
        options = self.options(call)
        if (to := options.get("to")) is None:
            return self.plain(call)
        word, path = self.word(to), self.constant_path(to)
        target = self.delegate_target(word) if word else path and self.nesting.constant(path)
        prefix = options.get("prefix")
        lead = word if self.text(prefix) == "true" else self.word(prefix)
        for name in self.words(call.arguments):
            new = name._replace(text=f"{lead.text}_{name.text}") if lead else name
            self.forward(call.node, new, name, target or None)
        return self.plain(call)

    def _association(self, call: Call) -> Expr:
        word = self.word(call.arguments[0]) if call.arguments else None
        if word is None:
            return super().declaration(call)
        options, many = self.options(call), call.name.endswith("many")
        model = None
        if "polymorphic" not in options:
            named = self.word(options.get("class_name") or options.get("source_type"))
            source = self.word(options.get("source")) or word
            guessed = _singulars(source.text) if many else [source.text]
            model = self._model([named.text] if named else list(map(_camelized, guessed)))
        held = x.builtin("Relation", instance_of(model)) if many else instance_of(model)
        made = self.method(word, call.node)
        made.type, made.signature = held, f"{call.name} :{word.text}"
        self.attribute(word, call.node, [], False, True)
        if model:
            use = (model, word.line, word.col, f.TYPE, self._index[made.key], word.text)
            self.facts.references.append(use)
        with self.crediting(made):
            for node in call.arguments:
                # A scope runs on the other model, and an option's lambda on this one's instance.
                on_model = Place(me=x.builtin("Relation", instance_of(model)))
                with self.at(on_model if node.type == "lambda" else self.place.of_instance()):
                    self.visit(node)
        self.noted(call)
        if call.block:
            extension = self.define(
                "(extension)", "module", call.block, owner=made, slot=f.UNLISTED
            )
            extension.bases, extension.signature = ((f.CONFORMS, held),), "do"
            made.type = instance_of((x.DEFINED, extension.key))
            with self.inside(extension):
                self.block(call.block, None, self.body_of(extension))
        return None

    def _model(self, names: list[str]) -> Expr:
        """Active Record looks in every namespace of the class's name, however that is written."""
        parts = self.nesting.names[0].split(".") if self.nesting.names else []
        nesting = Nesting([".".join(parts[:end]) for end in range(len(parts), 0, -1)])
        return (x.FIRST, (_UNSEEN_MODEL, *[nesting.constant(path_of(name)) for name in names]))


def _singulars(plural: str) -> list[str]:
    return [plural.removesuffix(end) + new for end, new in _PLURALS if plural.endswith(end)]


def _camelized(name: str) -> str:
    return "".join(part.capitalize() for part in name.split("_"))
