"""Control flow, for languages whose variables change type: branches, tests and function bodies."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages.bindings import Changes
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.walker import Walker


class Test(NamedTuple):
    """A condition's value, and what is known where it is true and where it is false."""

    value: Expr
    yes: Changes
    no: Changes

    def negated(self) -> "Test":
        return Test(None, self.no, self.yes)


class Body:
    """What the function being walked gives back."""

    __slots__ = ("declared", "depth", "returns", "yields")

    def __init__(self, declared: Expr, depth: int) -> None:
        self.declared = declared
        self.depth = depth  # of its outermost block
        self.returns: list[Expr] = []
        self.yields: list[Expr] = []


class FlowWalker(Walker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.body: Body | None = None
        self.ended = False  # by a return, a throw or a jump

    def test(self, node: Node | None) -> Test:
        """Visit a condition. A language overrides this to recognise its type tests."""
        return Test(self.visit(node), {}, {})

    def type_test(self, subject: Node, value: Expr, tested: Expr) -> Test:
        text = self.text(subject)
        yes = self.locals.narrowing(text, (x.NARROW, value, tested))
        return Test(None, yes, self.locals.narrowing(text, (x.EXCLUDE, value, tested)))

    def logical(self, left: Node | None, right: Node | None, both: bool) -> Test:
        """`left and right`, or `left or right`."""
        first = self.test(left)
        mark = self.locals.mark()
        self.locals.apply(first.yes if both else first.no)
        second = self.test(right)
        reached = self.locals.rewind(mark)
        if both:
            return Test(second.value, reached | second.yes, {})
        shared = first.yes.keys() & second.yes.keys()
        yes = {name: x.either((first.yes[name], second.yes[name])) for name in sorted(shared)}
        return Test(x.either((first.value, second.value)), yes, reached | second.no)

    def branches(self, arms: Iterable[tuple[Changes, Callable[[], Expr]]]) -> Expr:
        """Walk alternatives, one of which runs, and give the union of their values."""
        outcomes: list[Changes] = []
        values: list[Expr] = []
        for known, walk in arms:
            mark = self.locals.mark()
            self.locals.apply(known)
            self.ended = False
            value = walk()
            changes = self.locals.rewind(mark)
            if not self.ended:
                outcomes.append(changes)
                values.append(value)
        self.ended = not outcomes
        if any(outcomes):
            self.locals.merge(outcomes)
        return x.either(values)

    def conditional(self, condition: Node | None, then: Node | None, other: Node | None) -> Expr:
        _, yes, no = self.test(condition)
        return self.branches(((yes, lambda: self.visit(then)), (no, lambda: self.visit(other))))

    def if_chain(self, node: Node, visit_body: Callable[[Node], Expr]) -> Expr:
        """An `if` whose further clauses stand side by side, as its alternatives."""
        clauses = iter([node, *node.children_by_field_name("alternative")])
        return self._clauses(clauses, visit_body)

    def _clauses(self, clauses: Iterator[Node], visit_body: Callable[[Node], Expr]) -> Expr:
        clause = next(clauses, None)
        if clause is None or clause.type == "else_clause":
            return self.visit(clause)
        _, yes, no = self.test(clause.child_by_field_name("condition"))
        rest = partial(self._clauses, clauses, visit_body)
        return self.branches(((yes, partial(visit_body, clause)), (no, rest)))

    @contextmanager
    def optional(self, known: Changes | None = None) -> Iterator[None]:
        """Code that may be skipped or left midway, such as a loop's body."""
        mark = self.locals.mark()
        self.locals.apply(known or {})
        yield
        self.ended = False
        if changes := self.locals.rewind(mark):
            self.locals.merge([changes, {}])

    @contextmanager
    def function_body(self, declared: Expr) -> Iterator[Body]:
        """What it assigns to the variables around it may or may not have happened afterwards."""
        bindings = self.locals
        before = self.body, self.ended, bindings.has_paths
        mark = bindings.mark()
        bindings.open()
        self.body = body = Body(declared, bindings.depth)
        yield body
        changes = bindings.close_and_rewind(mark)
        if outer := {name: changes[name] for name in changes if name in bindings.values}:
            bindings.merge([outer, {}])
        self.body, self.ended, bindings.has_paths = before

    def returned(self, value: Expr) -> Expr:
        if self.body:
            self.body.returns.append(value)
        self.ended = True
        return None

    def jump(self, node: Node) -> Expr:
        self.visit_children(node)
        self.ended = True
        return None
