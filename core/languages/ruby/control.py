"""Ruby's branches, loops, type tests, patterns and operators."""

from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.bindings import Changes
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.flow import Test
from codemoor.core.languages.ruby.constants import instance_of
from codemoor.core.languages.ruby.expressions import ARRAY, HASH, ExpressionWalker, element
from codemoor.core.languages.walker import children

Arm = tuple[Changes, Callable[[], Expr]]
_LOGICAL = {"&&": True, "and": True, "||": False, "or": False}
_TYPE_TESTS = {"is_a?", "kind_of?", "instance_of?"}
_COMPARISONS = {"==", "!=", "===", "=~", "!~", "<", "<=", ">", ">="}
_CLAUSES = {"rescue", "else", "ensure"}


class ControlWalker(ExpressionWalker):
    block_results: list[Expr] | None = None  # what `next` hands back from the block being walked

    def on_then(self, node: Node) -> Expr:
        value: Expr = x.NOTHING
        for child in node.named_children:
            found = self.visit(child)
            if not child.is_extra:
                value = found
        return value

    on_else = on_do = on_block_body = on_parenthesized_statements = on_then

    def on_body_statement(self, node: Node) -> Expr:
        parts = node.named_children
        last = next((part for part in reversed(parts) if not part.is_extra), None)
        if last is None or last.type not in _CLAUSES:
            return self.on_then(node)
        ensures = [part for part in parts if part.type == "ensure"]
        rescues = [part for part in parts if part.type == "rescue"]
        mark = self.locals.mark()
        value: Expr = x.NOTHING
        for part in parts:
            if part.type not in ("rescue", "ensure"):
                found = self.visit(part)
                value = value if part.is_extra else found
        ended, done = self.ended, self.locals.rewind(mark)
        self.locals.merge([done, {}])  # an exception may come at any point
        arms: list[Arm] = [] if ended else [(done, lambda: value)]
        result = self.branches(arms + [({}, partial(self.visit, part)) for part in rescues])
        ended = self.ended
        for part in ensures:
            self.visit(part)
        self.ended = ended
        return result

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> Expr:
        listed = children(node.child_by_field_name("exceptions"))
        caught = [self._class_tested(one, self.visit(one)) for one in listed]
        for target in children(node.child_by_field_name("variable")):
            self.bind(target, x.either(caught) if caught else None, node)
        body = node.child_by_field_name("body")
        return self.visit(body) if body else x.NOTHING

    def on_rescue_modifier(self, node: Node) -> Expr:
        return self.branches([({}, partial(self.visit, part)) for part in children(node)])

    def _either_way(self, node: Node, then: str, other: str, negated: bool) -> Expr:
        test = self.test(node.child_by_field_name("condition"))
        known = (test.no, test.yes) if negated else (test.yes, test.no)
        arms = (node.child_by_field_name(then), node.child_by_field_name(other))
        if node.type != "conditional":
            for comment in node.named_children[1:]:
                if not comment.is_extra:
                    break
                self.visit(comment)
        return self.branches(zip(known, [partial(self._arm, arm) for arm in arms], strict=True))

    def _arm(self, node: Node | None) -> Expr:
        return self.visit(node) if node else x.NOTHING

    def on_if(self, node: Node) -> Expr:
        return self._either_way(node, "consequence", "alternative", node.type == "unless")

    on_elsif = on_unless = on_conditional = on_if

    def on_if_modifier(self, node: Node) -> Expr:
        return self._either_way(node, "body", "alternative", node.type == "unless_modifier")

    on_unless_modifier = on_if_modifier

    def on_while(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        if body and body.type == "begin":  # it runs first, and may assign what the test reads
            with self.optional():
                self.visit(body)
            body = None
        test = self.test(node.child_by_field_name("condition"))
        with self.optional(test.yes if node.type.startswith("while") else test.no):
            self.visit(body)
        return None

    on_until = on_while_modifier = on_until_modifier = on_while

    def on_in(self, node: Node) -> Expr:
        return self.visit_children(node)

    def on_for(self, node: Node) -> Expr:
        item = element(self.visit(node.child_by_field_name("value")))
        with self.optional():
            self.bind(node.child_by_field_name("pattern"), item, node)
            self.visit(node.child_by_field_name("body"))
        return None

    def _handed(self, node: Node) -> Expr:
        for listed in children(node):
            several = len(children(listed)) > 1
            value = self.on_array(listed) if several else self.on_then(listed)
            return ARRAY if value and value[0] == x.SPREAD else value
        return x.NOTHING

    def on_return(self, node: Node) -> Expr:
        return self.returned(self._handed(node))

    def on_next(self, node: Node) -> Expr:
        value = self._handed(node)
        if self.block_results is not None:
            self.block_results.append(value)
        self.ended = True
        return None

    def on_break(self, node: Node) -> Expr:
        return self.jump(node)

    on_redo = on_retry = on_break

    # Tests and operators

    def test(self, node: Node | None) -> Test:
        kind = node.type if node else ""
        if node is None:
            return Test(None, {}, {})
        if kind == "binary":
            return self._binary(node)
        if kind == "unary" and self.text(node.child(0)) in ("!", "not"):
            return self.test(node.child_by_field_name("operand")).negated()
        if kind == "parenthesized_statements" and node.named_child_count == 1:
            return self.test(node.named_child(0))
        value = self.visit(node)
        if kind == "call" and self.text(node.child_by_field_name("method")) in _TYPE_TESTS:
            subject = node.child_by_field_name("receiver")
            tested = children(node.child_by_field_name("arguments"))
            if subject and len(tested) == 1 and value and value[0] == x.CALL and value[2]:
                cls = self._class_tested(tested[0], value[2][0])
                if cls and value[1][0] == x.MEMBER:
                    return self.type_test(subject, value[1][1], cls)
        return Test(value, {}, {})

    def _class_tested(self, node: Node, value: Expr) -> Expr:
        """An instance of the class that it names. A constant in capitals is seldom a class."""
        path = self.constant_path(node)
        if node.type == "self" or self.text(node) == "self.class":
            return instance_of(value)
        if not path or (path[-1].isupper() and len(path[-1]) > 4):
            return None
        return self.yard_type("::".join(path))

    def on_binary(self, node: Node) -> Expr:
        return self._binary(node).value

    def _binary(self, node: Node) -> Test:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        token = node.child_by_field_name("operator") or node
        operator = self.text(token)
        if operator in _LOGICAL:
            return self._logical(left, right, _LOGICAL[operator])
        owner, given = self.visit(left), self.visit(right)
        call = x.call((x.MEMBER, owner, operator), given)
        if operator == "<<":
            self.containers.put(owner, self.field_key(left), given)
        if owner and owner[0] not in (x.STRING, x.BUILTIN):
            self.refer(token, call, f.CALL, operator)
        if operator == "===" and left and right and (cls := self._class_tested(left, owner)):
            return self.type_test(right, given, cls)
        if operator == "=~" and left and left.type == "regex":
            self._name_groups(left)
        return Test(x.NOTHING if operator in _COMPARISONS else owner and call, {}, {})

    def _logical(self, left: Node | None, right: Node | None, both: bool) -> Test:
        first = self.test(left)
        reaching, leaving = (first.yes, first.no) if both else (first.no, first.yes)
        ended, mark = self.ended, self.locals.mark()
        self.locals.apply(reaching)
        self.ended = False
        second = self.test(right)
        reached = self.locals.rewind(mark)
        jumped, self.ended = self.ended, ended
        if jumped:  # `test or return`
            self.locals.apply(leaving)
            return Test(x.NOTHING if both else first.value, {}, {})
        self.locals.merge([reached, {}])
        if both:
            return Test(second.value, reached | second.yes, {})
        shared = sorted(first.yes.keys() & second.yes.keys())
        yes = {name: x.either((first.yes[name], second.yes[name])) for name in shared}
        return Test(x.either((first.value, second.value)), yes, reached | second.no)

    def _name_groups(self, regex: Node) -> None:
        for group in self.text(regex).split("(?<")[1:]:
            if (name := group.partition(">")[0]).isidentifier():
                self.bind_name(name, (x.STRING, None))

    def on_unary(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("operand"))
        operator = self.text(node.child(0))
        return value and x.call((x.MEMBER, value, operator + "@")) if operator in "+-" else None

    def on_element_reference(self, node: Node) -> Expr:
        parts = children(node)
        owner, *indexes = [self.visit(part) for part in parts]
        call = x.call((x.MEMBER, owner, "[]"), *indexes)
        self.refer(node.child(1) or node, call, f.CALL, "[]")
        if len(indexes) > 1 or (indexes and indexes[0] and indexes[0][:2] == (x.BUILTIN, "Range")):
            call = x.call((x.MEMBER, owner, "slice"), *indexes)
        elif self.text(parts[-1]).isdecimal() and parts[-1].end_byte < parts[-1].start_byte + 3:
            call = (x.ITEM, owner, int(self.text(parts[-1])), "[]")
        return self.narrowed(node, owner and call)

    # Cases and patterns

    def on_case(self, node: Node) -> Expr:
        subject = node.child_by_field_name("value")
        value = self.visit(subject)
        arms: list[Arm] = []
        otherwise = None
        for clause in node.named_children:
            if clause.type == "when":
                known = self._when(clause, subject, value)
                arms.append((known, partial(self._arm, clause.child_by_field_name("body"))))
            elif clause.type == "in_clause":
                arms.append(({}, partial(self._in_clause, clause, subject, value)))
            elif clause.type == "else":
                otherwise = clause
            elif clause.is_extra:
                self.visit(clause)
        return self.branches([*arms, ({}, partial(self._arm, otherwise))])

    on_case_match = on_case

    def _when(self, clause: Node, subject: Node | None, value: Expr) -> Changes:
        patterns = [p for one in clause.children_by_field_name("pattern") for p in children(one)]
        if subject is None:
            tests = [self.test(pattern) for pattern in patterns]
            return tests[0].yes if len(tests) == 1 else {}
        classes = [self._class_tested(pattern, self.visit(pattern)) for pattern in patterns]
        if not classes or None in classes:
            return {}
        if subject.type == "assignment":
            subject = subject.children[0]
        return self.type_test(subject, value, x.either(classes)).yes

    def _in_clause(self, clause: Node, subject: Node | None, value: Expr) -> Expr:
        cls = self._pattern(clause.child_by_field_name("pattern"), value)
        if cls and subject:
            self.locals.apply(self.type_test(subject, value, cls).yes)
        self.visit(clause.child_by_field_name("guard"))
        return self._arm(clause.child_by_field_name("body"))

    def on_match_pattern(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("value"))
        self._pattern(node.child_by_field_name("pattern"), value)
        return x.NOTHING

    on_test_pattern = on_match_pattern

    def _pattern(self, node: Node | None, value: Expr) -> Expr:
        """Bind its variables, and give the type that it proves, if any."""
        if node is None:
            return None
        kind, parts = node.type, children(node)
        if kind == "identifier":
            self.bind_name(self.text(node), value)
        elif kind == "as_pattern":
            cls = self._pattern(parts[0], value)
            self._pattern(parts[-1], (x.NARROW, value, cls) if cls else value)
            return cls
        elif kind in ("alternative_pattern", "parenthesized_pattern"):
            classes = [self._pattern(part, value) for part in parts]
            return None if None in classes else x.either(classes)
        elif kind in ("array_pattern", "find_pattern", "hash_pattern"):
            classes = [self._pattern(part, None) for part in parts]
            return classes[0] if node.child_by_field_name("class") else None
        elif kind == "keyword_pattern":
            if len(parts) == 1:
                self.bind_name(self.text(parts[0]).strip("'\""), None)
            else:
                self._pattern(node.child_by_field_name("value"), None)
        elif kind.endswith("splat_parameter"):
            self._pattern(node.child_by_field_name("name"), HASH if "hash" in kind else ARRAY)
        else:
            return self._class_tested(node, self.visit(node))
        return None
