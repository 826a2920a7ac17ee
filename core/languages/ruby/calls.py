"""Ruby's calls, with their arguments and blocks."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Parameter
from codemoor.core.languages.ruby.constants import instance_of
from codemoor.core.languages.ruby.control import ControlWalker
from codemoor.core.languages.ruby.expressions import ARRAY, HASH, ITEM, Place, slot_of
from codemoor.core.languages.ruby.inflow import FILLERS
from codemoor.core.languages.walker import children

# Keyword parameters that stand for a method's block, and for the `self` that it runs with.
BLOCK: Final = "&"
BLOCK_SELF: Final = "&self"

_PROC: Final = x.builtin("Proc", None)
_NEVER_RETURN: Final = {"raise", "fail", "throw", "exit", "exit!", "abort"}
_GIVE_RECEIVER: Final = {"dup", "clone", "freeze", "itself", "tap", "presence"}
_CONVERSIONS: Final = {
    **dict.fromkeys(("to_s", "to_sym", "inspect"), x.builtin("String")),
    **dict.fromkeys(("to_i", "to_f"), x.builtin("Numeric")),
}
_YIELD_RECEIVER: Final = {"tap", "then", "yield_self"}
_SENDERS: Final = {"send", "__send__", "public_send", "try", "try!"}
_NAME_METHODS: Final = _SENDERS | {"method", "public_method", "instance_method"}
_EVALUATORS: Final = {"instance_eval", "instance_exec"}
_IMPLICIT: Final = re.compile(rb"\b(?:_[1-9]|it)\b")
_PARAMETERS: Final[dict[str, tuple[int, Expr]]] = {
    "optional_parameter": (f.OPTIONAL, None),
    "splat_parameter": (f.REST, ARRAY),
    "forward_parameter": (f.REST, None),
    # A call's keywords count as one argument, as they may as well fill a plain parameter.
    "keyword_parameter": (f.OPTIONAL | f.KEYWORD_ONLY, None),
    "hash_splat_parameter": (f.OPTIONAL | f.KEYWORD_ONLY, HASH),
}


class Call(NamedTuple):
    """A call as it is written."""

    node: Node
    name: str
    token: Node
    receiver: Node | None
    arguments: list[Node]
    block: Node | None


class Word(NamedTuple):
    """A name that is written as a symbol or a plain string."""

    text: str
    line: int
    col: int


class CallWalker(ControlWalker):
    def special(self, call: Call) -> Callable[[Call], Expr] | None:
        """The handler of a call that defines something, or that gives its block another `self`."""
        return None

    def on_call(self, node: Node) -> Expr:
        call = self.parts(node)
        if call.token.type == "super":
            return self._super(call)
        handler = self.special(call)
        return handler(call) if handler else self.narrowed(node, self.plain(call))

    def parts(self, node: Node) -> Call:
        field = node.child_by_field_name
        method, listed = field("method"), field("arguments")
        name = self.source[method.start_byte : method.end_byte].decode() if method else "call"
        token = method or listed or node
        return Call(node, name, token, field("receiver"), children(listed), field("block"))

    def bare_call(self, node: Node, name: str) -> Expr:
        call = Call(node, name, node, None, [], None)
        return (self.special(call) or self.plain)(call)

    def plain(self, call: Call, block_place: Place | None = None, counted: bool = True) -> Expr:
        """`block_place` is where the call's block and lambdas run, if that is known."""
        name, place = call.name, self.place
        if call.receiver is None:
            owner, callee = place.me, self.own_method(slot_of(name))
        else:
            owner = self.visit(call.receiver)
            callee = (x.MEMBER, owner, slot_of(name))
        operator = x.CALL
        if name == "new" and owner and not self._is_own_module(owner):
            operator, callee = x.NEW, (x.FIRST, (callee, (x.CAST, owner, None)))
        arguments = self._arguments(call.arguments, block_place) if counted else ((x.SPREAD, None),)
        made = (operator, callee, arguments, ())
        self.refer(call.token, made, f.CALL, name)
        if owner is place.me:
            self.private_calls.called(name, arguments)
        elif name in FILLERS:
            self.containers.called(owner, self.field_key(call.receiver), name, arguments)
        value: Expr = made
        if call.block or (call.arguments and call.arguments[-1].type == "block_argument"):
            value = self._with_block(call, made, owner, block_place)
        elif operator == x.NEW:
            value = (*made[:3], (("", None),))  # an outside object may be filled later
        if name in _NAME_METHODS and call.arguments and (word := self.word(call.arguments[0])):
            target = instance_of(owner) if name == "instance_method" else owner
            named = self.refer_word(word, target)
            return x.call(named) if name in _SENDERS else None
        if name == "class":
            return owner and (x.STATIC, owner)
        if call.receiver is None and name in _NEVER_RETURN:
            self.ended = True
            return x.NOTHING
        return owner if name in _GIVE_RECEIVER else _CONVERSIONS.get(name, value)

    def _is_own_module(self, owner: Expr) -> bool:
        """In a module, `self.class` is some class that includes it."""
        holder = self.place.holder
        return bool(holder and holder.kind == "module") and owner == (x.STATIC, self.place.instance)

    def on_super(self, node: Node) -> Expr:
        return self._super(Call(node, "super", node, None, [], None))

    def _super(self, call: Call) -> Expr:
        place = self.place
        name = place.method.name if place.method else ""
        # What follows a module among the ancestors depends on the class that includes it.
        holder = place.holder
        includes = holder and any(relation == f.CONFORMS for relation, _ in holder.bases)
        known = holder and (holder.kind != "module" or includes)
        owner = (x.STATIC, place.instance) if place.side & f.STATIC else place.instance
        callee = (x.MEMBER, (x.SUPER, owner) if known else None, slot_of(name)) if name else None
        written = call.node.child_by_field_name("arguments")
        arguments = self._arguments(call.arguments, None) if written else ((x.SPREAD, None),)
        made = (x.CALL, callee, arguments, ())
        self.refer(call.token, made, f.CALL, "super")
        self.private_calls.called(name)
        value = self._with_block(call, made, None, None)
        return place.instance if name == "new" and place.side & f.STATIC else value

    def on_yield(self, node: Node) -> Expr:
        given = [self._arguments(children(listed), None) for listed in children(node)]
        if self.body:
            self.body.yields.append(given[0] if given else ())
        return None

    def _arguments(self, nodes: list[Node], block_place: Place | None) -> tuple[Expr, ...]:
        values: list[Expr] = []
        fields: list[tuple[str | None, Expr, int, int]] = []
        for node in nodes:
            kind = node.type
            if self.source.startswith(b"&", node.start_byte):
                continue
            if block_place and kind in ("lambda", "pair"):
                with self.at(block_place if b"->" in self._bytes(node) else self.place):
                    value = self.visit(node)
            else:
                value = self.visit(node)
            if kind == "pair":
                key, (row, col) = self.word(node.children[0]), node.start_point
                fields.append((key.text if key else "", value, row + 1, col))
            elif kind == "hash_splat_argument":
                values.append((x.SPREAD, None))
            else:
                values.append(value)
                if kind in ("identifier", "instance_variable"):  # the callee may fill it
                    self.containers.put(value, self.field_key(node), None)
        return (*values, (x.RECORD, tuple(fields))) if fields else tuple(values)

    def _bytes(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    # Names in symbols

    def word(self, node: Node | None) -> Word | None:
        if node is None:
            return None
        kind, (row, col) = node.type, node.start_point
        if kind == "simple_symbol":
            return Word(self.text(node)[1:], row + 1, col + 1)
        if kind in ("hash_key_symbol", "string_content"):
            text = self.masked[node.start_byte : node.end_byte].decode(errors="ignore")
            return Word(text, row + 1, col) if re.fullmatch(r"[\w:@./-]+[?!=]?", text) else None
        quoted = kind in ("string", "delimited_symbol", "bare_symbol", "bare_string")
        return self.word(node.named_child(0)) if quoted and node.named_child_count == 1 else None

    def words(self, nodes: Sequence[Node]) -> list[Word]:
        """Also those in arrays."""
        found: list[Word] = []
        for node in nodes:
            if node.type.endswith("array") or node.type == "splat_argument":
                found += self.words(children(node))
            elif word := self.word(node):
                found.append(word)
        return found

    def refer_word(self, word: Word, owner: Expr) -> Expr:
        member = (x.MEMBER, owner, slot_of(word.text))
        self.private_calls.called(word.text)
        self.facts.references.append((member, word.line, word.col, f.READ, self.user, word.text))
        return member

    # Blocks

    def _with_block(
        self, call: Call, made: Sequence[Any], owner: Expr, place: Place | None
    ) -> Expr:
        name, block = call.name, call.block
        expected: Expr = (x.ARGUMENT, made, BLOCK)
        if name in _YIELD_RECEIVER or name in _EVALUATORS:
            expected = block_type([(owner,)])
        elif owner is None and call.receiver:
            expected = None
        if block:
            if name in _EVALUATORS and call.receiver:
                place = Place(me=owner)
            elif place is None and expected and not block.child_by_field_name("parameters"):
                me = (x.CAST, (x.ARGUMENT, made, BLOCK_SELF), self.place.me)
                # Without a `self` to fall back on, a class's code counts as outside the class.
                place = self.place._replace(me=me) if self.place.me else Place(me=me)
            result = self.block(block, expected, place or self.place, name == "lambda")
        elif call.arguments and call.arguments[-1].type == "block_argument":
            result = self._passed_block(call, expected, owner)
        else:
            return made
        if name in ("then", "yield_self"):
            return result
        if name in ("lambda", "proc") and call.receiver is None:
            return x.builtin("Proc", result)
        return (*made[:3], ((BLOCK, (x.FUNCTION, (), result)),))

    def _passed_block(self, call: Call, expected: Expr, owner: Expr) -> Expr:
        passed = call.arguments[-1].named_child(0) if call.arguments[-1].named_child_count else None
        if word := self.word(passed):
            return x.call(self.refer_word(word, _block_argument(expected, 0, False)))
        value = self.visit(passed)
        method = self.place.method
        if method and owner and call.name in _EVALUATORS and (value is _PROC or passed is None):
            method.parameters += ((BLOCK_SELF, owner, f.OPTIONAL | f.KEYWORD_ONLY),)
        return None

    def block(self, node: Node, expected: Expr, place: Place, returns: bool = False) -> Expr:
        """Walk it, and give its result. With `returns`, a `return` leaves only the block."""
        listed = node.child_by_field_name("parameters")
        if node.type == "lambda":
            node = node.child_by_field_name("body") or node
        before = self.block_results, self.place, self.ended
        self.block_results, self.place, self.ended = [], place, False
        results = self.block_results
        with self.function_body(None) if returns else self.optional() as body:
            self.locals.open()
            if listed:
                self._block_parameters(listed, expected)
            else:
                self._implicit_parameters(node, expected)
            value: Expr = x.NOTHING
            for part in node.named_children:
                if part != listed:
                    found = self.visit(part)
                    value = value if part.is_extra else found
            results += [] if self.ended else [value]
            results += body.returns if body else []
            self.locals.close()
        self.block_results, self.place, self.ended = before
        return x.either(results)

    def _implicit_parameters(self, node: Node, expected: Expr) -> None:
        if node.end_byte - node.start_byte < 400:
            names = _IMPLICIT.findall(self.source, node.start_byte, node.end_byte)
            for name in names:
                position = 0 if name == b"it" else int(name[1:]) - 1
                if name != b"it" or not self.locals.values.get("it"):
                    value = _block_argument(expected, position, b"_2" in names)
                    self.locals.declare(name.decode(), value)

    def _block_parameters(self, listed: Node, expected: Expr) -> None:
        nodes = children(listed)
        for position, node in enumerate(nodes):
            if node.type in ("identifier", "destructured_parameter"):
                self.bind(node, _block_argument(expected, position, len(nodes) > 1), listed)
            else:
                self.parameter(node, None)
                expected = None

    def parameter(self, node: Node, declared: Expr) -> Parameter | None:
        """Declare it. A block's parameter takes no argument, and gives None."""
        if node.type in ("identifier", "destructured_parameter"):
            self.bind(node, declared, node)
            return (self.text(node), declared, 0)
        name = self.text(node.child_by_field_name("name"))
        self.visit(node.child_by_field_name("value"))
        flags, fixed = _PARAMETERS.get(node.type, (0, _PROC))
        if name:
            self.locals.declare(name, fixed or declared)
        return (name, None if fixed else declared, flags) if flags else None

    def on_lambda(self, node: Node) -> Expr:
        return x.builtin("Proc", self.block(node, None, self.place, returns=True))


def block_type(yields: Sequence[Sequence[Expr]], result: Expr = None) -> Expr:
    """The type of a block that is given one of these lists of values.

    Its first parameter is what a lone block parameter gets, its second what several take apart.
    """
    lone = x.either(given[0] if given else x.NOTHING for given in yields)
    whole = x.either(given[0] if len(given) == 1 else (x.TUPLE, tuple(given)) for given in yields)
    return (x.FUNCTION, (lone, whole), result)


def _block_argument(block: Expr, position: int, several: bool) -> Expr:
    if block and several:
        return (x.ITEM, (x.PARAMETER, block, 1), position, ITEM)
    return block and (x.PARAMETER, block, 0)
