"""Groups of examples, as RSpec and Minitest's specs write them."""

from typing import Any

from codemoor.core.languages.expr import Expr
from codemoor.core.languages.ruby.calls import Call
from codemoor.core.languages.ruby.constants import instance_of
from codemoor.core.languages.ruby.expressions import Place, slot_of
from codemoor.core.languages.ruby.inflow import cell
from codemoor.core.languages.ruby.macros import table
from codemoor.core.languages.ruby.rails import RailsWalker
from codemoor.core.languages.walker import children

_MEMOISED = {"let", "let!", "subject", "subject!"}


class RubyWalker(RailsWalker):
    """`nearby` holds a group's methods by slot, and the values of its `let`s under `name=`."""

    ANYWHERE = RailsWalker.ANYWHERE | table(
        _group="describe context feature shared_examples shared_examples_for shared_context",
        _let=" ".join(_MEMOISED),
    )

    def _group(self, call: Call) -> Expr:
        if call.block is None or self.place.method:
            return self.plain(call)
        outer, self.nearby = self.nearby, dict(self.nearby)
        if call.arguments and (path := self.constant_path(call.arguments[0])):
            described = self.nearby["described_class="] = self.nesting.constant(path)
            self.nearby["subject="] = instance_of(described)
        # They can be used above their definitions, so each starts as a blank to be filled in.
        for node in children(call.block.child_by_field_name("body")):
            if node.type == "method":
                self.nearby[slot_of(self.text(node.child_by_field_name("name")))] = cell()
            elif node.type == "call":
                for name in self._memoised(self.parts(node)):
                    self.nearby[name] = cell()
        self.plain(call, Place())
        self.nearby = outer
        return None

    def _memoised(self, call: Call) -> list[str]:
        if call.name not in _MEMOISED or call.receiver or call.block is None:
            return []
        names = [word.text for word in self.words(call.arguments)]
        return [f"{name}=" for name in names + ["subject"] * call.name.startswith("subject")]

    def _let(self, call: Call) -> Expr:
        blanks: list[Any] = [self.nearby.get(name) for name in self._memoised(call)]
        if call.block is None or not blanks or not all(isinstance(b, list) for b in blanks):
            return self.plain(call)
        self.noted(call)
        value = self.block(call.block, None, self.place)
        for blank in blanks:
            blank[1] = value
        return None
