"""Python's statements: assignments, imports and control flow."""

from functools import partial

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.bindings import Changes
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.python.expressions import ExpressionWalker, awaited, element
from codemoor.core.languages.walker import children, has_token

_PATTERNS = {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
_WRAPPED = {"as_pattern_target", "parenthesized_expression"}
_SHOWN_VALUES = {"integer", "float", "true", "false", "none"}
_GENERIC_BUILT_INS = {"list", "dict", "set", "frozenset"}


class StatementWalker(ExpressionWalker):
    in_enum = False

    def bind_name(self, name: str, value: Expr, declared: Expr = None) -> None:
        """A local variable. In Python it is one from the function's first line."""
        bindings = self.locals
        if "<global " + name in bindings.values:
            if (known := self.defined(name)) and known.kind in f.VALUE_KINDS:
                _widen(known, value)
        elif declared is None and (
            bindings.declared_here(name) or "<nonlocal " + name in bindings.values
        ):
            bindings.assign(name, value)
        else:
            bindings.declare(name, value, declared)
            bindings.hoist(name, value, self.scope)
            bindings.forget(name)

    @property
    def binds_locals(self) -> bool:
        return self.body is not None

    def bind(self, target: Node | None, value: Expr, statement: Node) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            if self.binds_locals:
                self.bind_name(self.text(target), value)
            elif variable := self._variable(target, statement, None):
                _widen(variable, value)
        elif kind == "attribute":
            self._bind_member(target, value, statement, None)
        elif kind in _PATTERNS:
            parts = children(target)
            for position, part in enumerate(parts):
                if part.type in ("list_splat_pattern", "list_splat"):
                    for inner in children(part):
                        self.bind(inner, x.builtin("list", element(value)), statement)
                    value = None
                else:
                    self.bind(part, value and (x.ITEM, value, position, "__getitem__"), statement)
        elif kind in _WRAPPED:
            for inner in children(target):
                self.bind(inner, value, statement)
        else:
            self.visit(target)

    def _variable(self, name: Node, statement: Node, value: Node | None) -> Definition | None:
        """The module's or class's variable, or None where the name is something else already."""
        text = self.text(name)
        known = self.defined(f"{self.owner.key}.{text}" if self.owner.key else text)
        if known and known.owner == self.owner.key and not known.flags & f.IMPLIED:
            return known if known.kind in f.VALUE_KINDS else None
        if not self.owner.key and self.defined("<" + text) and value and value.type == "none":
            return None  # the stand-in for an optional import
        kind = "constant" if text.isupper() else "field" if self.owner.key else "variable"
        made = self.define(name, kind, statement, body=value)
        made.type = x.NOTHING
        if value is None:
            made.signature = self.shown(*made.span) if statement.type == "assignment" else text
        elif value.type in _SHOWN_VALUES:
            made.signature = self.shown(*made.span)
        return made

    def _bind_member(self, target: Node, value: Expr, statement: Node, declared: Expr) -> None:
        parts = target.children
        owner, name = self.visit(parts[0]), self.text(parts[-1])
        self.refer(parts[-1], (x.MEMBER, owner, name), f.WRITE, name)
        self.locals.forget(self.text(target))
        if not (owner and owner[0] == x.SELF and (cls := self.defined(owner[1][1]))):
            return
        field = self.defined(f"{cls.key}.{name}")
        if field is None:
            field = self.define(parts[-1], "field", statement, flags=f.IMPLIED, owner=cls)
            field.type, field.signature, field.doc = x.NOTHING, name, ""
        if declared is not None and field.flags & f.IMPLIED:
            field.type, field.flags = declared, field.flags | f.TYPED
        elif field.kind in f.VALUE_KINDS - {"property"}:
            _widen(field, value)

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if left is None:
            return self.visit(right)
        if left.type == "identifier" and not self.binds_locals:
            return self._assign_variable(node, left, right, annotation)
        value = self.visit(right)
        declared = annotation and self.annotation(annotation)
        if declared and left.type == "identifier":
            held = (x.ASSIGNED, declared, value) if right else declared
            self.bind_name(self.text(left), held, declared)
        elif declared and left.type == "attribute":
            self._bind_member(left, value, node, declared)
        else:
            self.bind(left, value, node)
        return value

    def _assign_variable(
        self, node: Node, left: Node, right: Node | None, annotation: Node | None
    ) -> Expr:
        count = len(self.facts.definitions)
        variable = self._variable(left, node, right)
        if variable is None:
            return self.visit(right)
        is_new = len(self.facts.definitions) > count
        with self.crediting(variable):
            if is_new and right and (alias := self._alias(variable.name, right, annotation)):
                variable.kind, variable.type = "type", alias
                return None
            declared, value = self.annotation(annotation), self.visit(right)
        if self.in_enum and right and not variable.name.startswith("_"):
            declared = (x.TYPE, self.cls, ())
        if declared:
            variable.type, variable.flags = declared, variable.flags | f.TYPED
        else:
            _widen(variable, value)
        if self.class_names is not None:
            self.class_names[variable.name] = (x.DEFINED, variable.key)
        return value

    def _alias(self, name: str, right: Node, annotation: Node | None) -> Expr:
        """The type that an assignment defines, if it does define one."""
        if annotation:
            return self.annotation(right) if self.typing_name(annotation) == "TypeAlias" else None
        if right.type == "subscript":
            head = right.children[0]
            generic = self.typing_name(head) or self.text(head) in _GENERIC_BUILT_INS
            return self.annotation(right) if generic else None
        if right.type == "call" and not self.owner.key:
            form = self.typing_name(right.children[0])
            given = children(right.children[-1])[1:] if form else []
            if form == "NewType" and given:
                return self.annotation(given[0])
            if form == "TypeVar":
                bounds = [
                    argument.children[-1] if argument.type == "keyword_argument" else argument
                    for argument in given
                    if argument.type != "keyword_argument"
                    or self.text(argument).startswith("bound")
                ]
                return (x.TYPEVAR, name, x.either(map(self.annotation, bounds)) if bounds else None)
        return None

    def on_type_alias_statement(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        written = children(left)[0]
        name, *parameters = children(written) or [written]
        alias = self.define(name, "type", node, body=right)
        self.locals.open()
        with self.crediting(alias):
            alias.type_parameters = self.type_parameters(parameters[0] if parameters else None)
            alias.type = self.annotation(right)
        self.locals.close()
        return None

    def on_global_statement(self, node: Node) -> Expr:
        for name in children(node) if self.binds_locals else ():
            self.locals.declare(f"<{node.children[0].type} {self.text(name)}", None)
        return None

    on_nonlocal_statement = on_global_statement

    # Imports

    def _bind_imported(self, name: str, target: Expr, origin: str) -> None:
        self.origins[name] = origin
        if self.binds_locals:
            self.bind_name(name, [x.SAME, target])
        else:
            self.bind_import(name, target, self.owner.key)

    def on_import_statement(self, node: Node) -> Expr:
        for item in node.children_by_field_name("name"):
            alias = item.child_by_field_name("alias")
            path = item.child_by_field_name("name") or item
            module = self.text(path)
            self.refer(path, self.imported(module), f.IMPORT, module)
            module = module if alias else module.partition(".")[0]
            self._bind_imported(self.text(alias) or module, (x.IMPORT, module), module)
        return None

    def on_import_from_statement(self, node: Node) -> Expr:
        path = node.child_by_field_name("module_name")
        if path is None:
            return None
        module = self.text(path).replace(" ", "")
        source = self.imported(module)
        self.refer(path, source, f.IMPORT, module)
        for item in node.children_by_field_name("name"):
            token = item.child_by_field_name("name") or item
            name = self.text(token)
            target = (x.MEMBER, source, name)
            self.refer(token, target, f.IMPORT, name)
            alias = self.text(item.child_by_field_name("alias")) or name
            self._bind_imported(alias, target, f"{module}.{name}")
        if has_token(node, "wildcard_import"):
            self.all_of_typing |= module == "typing"
            self.bind_import(f.STAR, source, "")
        return None

    def on_future_import_statement(self, node: Node) -> Expr:
        return None

    # Control flow

    def on_return_statement(self, node: Node) -> Expr:
        return self.returned(self.visit_children(node) if node.named_child_count else x.NOTHING)

    on_raise_statement = on_continue_statement = on_break_statement = ExpressionWalker.jump

    def on_assert_statement(self, node: Node) -> Expr:
        condition, *message = children(node) or [None]
        self.locals.apply(self.test(condition).yes)
        for part in message:
            self.visit(part)
        return None

    def on_if_statement(self, node: Node) -> Expr:
        return self._clauses([node, *node.children_by_field_name("alternative")], 0)

    def _clauses(self, clauses: list[Node], at: int) -> Expr:
        if at == len(clauses):
            return None
        clause = clauses[at]
        if clause.type == "else_clause":
            return self.visit(clause)
        _, yes, no = self.test(clause.child_by_field_name("condition"))
        then = partial(self._block_of, clause)
        return self.branches(((yes, then), (no, partial(self._clauses, clauses, at + 1))))

    def _block_of(self, clause: Node) -> Expr:
        for part in clause.named_children:
            if part.type == "block" or part.is_extra or part.is_error:
                self.visit(part)
        return None

    def on_while_statement(self, node: Node) -> Expr:
        with self.optional(self.test(node.child_by_field_name("condition")).yes):
            self._block_of(node)
        return self._loop_else(node)

    def on_for_statement(self, node: Node) -> Expr:
        items = self.visit(node.child_by_field_name("right"))
        left = node.child_by_field_name("left")
        self.bind(left, element(items, node.children[0].type == "async"), left or node)
        with self.optional():
            self._block_of(node)
        return self._loop_else(node)

    def _loop_else(self, node: Node) -> Expr:
        if otherwise := node.child_by_field_name("alternative"):
            with self.optional():
                self.visit(otherwise)
        return None

    def on_try_statement(self, node: Node) -> Expr:
        clauses = children(node)
        handlers = [clause for clause in clauses if clause.type.startswith("except")]
        last = [clause for clause in clauses if clause.type == "finally_clause"]
        self.ended = False
        self._block_of(node)
        body_ended = self.ended

        def unharmed() -> Expr:
            self.ended = body_ended
            for clause in clauses:
                if clause.type == "else_clause":
                    self.visit(clause)
            return None

        self.branches([*[({}, partial(self._handler, h)) for h in handlers], ({}, unharmed)])
        for clause in last:
            self.visit(clause)
        return None

    def _handler(self, clause: Node) -> Expr:
        for part in clause.named_children:
            if part.type == "as_pattern":
                caught, *_, alias = children(part)
                self.bind(alias, self.annotation(caught), part)
            else:
                self.visit(part)
        return None

    def on_with_statement(self, node: Node) -> Expr:
        asynchronous = node.children[0].type == "async"
        for clause in node.named_children:
            for item in children(clause) if clause.type == "with_clause" else ():
                self._with_item((children(item) or [item])[0], asynchronous)
        self._block_of(node)
        self.ended = False  # a context manager can swallow what was raised
        return None

    def _with_item(self, item: Node, asynchronous: bool) -> None:
        if item.type in ("parenthesized_expression", "tuple"):
            for inner in children(item):
                self._with_item(inner, asynchronous)
        elif item.type == "as_pattern":
            manager, *_, alias = children(item)
            entered = x.call((x.MEMBER, self.visit(manager), f"__{'a' * asynchronous}enter__"))
            self.bind(alias, awaited(entered) if asynchronous else entered, item)
        else:
            self.visit(item)

    def on_match_statement(self, node: Node) -> Expr:
        subject = node.child_by_field_name("subject")
        value = self.visit(subject)
        cases = children(node.child_by_field_name("body"))
        arms = [({}, partial(self._case, case, subject, value)) for case in cases]
        nothing: Changes = {}
        return self.branches([*arms, (nothing, partial(self.visit, None))])

    def _case(self, case: Node, subject: Node | None, value: Expr) -> Expr:
        for part in case.named_children:
            if part.type != "case_pattern":
                self.visit(part)
            elif (matched := self._pattern(part, value)) and subject:
                self.locals.apply(self.type_test(subject, value, matched).yes)
        return None

    def _pattern(self, node: Node, value: Expr) -> Expr:
        """Bind what it captures, and give the type that it matches, if it names one."""
        parts = children(node)
        if node.type == "dotted_name" and len(parts) == 1:
            self.bind(parts[0], value, node)
        elif node.type == "identifier":
            self.bind(node, value, node)
        elif node.type == "dotted_name":
            self._dotted(parts, f.READ)
        elif node.type == "class_pattern":
            matched = (x.TYPE, self._dotted(children(parts[0]), f.TYPE), ())
            for part in parts[1:]:
                self._pattern(part, matched)
            return matched
        elif node.type == "keyword_pattern":
            for part in parts[1:]:
                self._pattern(part, (x.MEMBER, value, self.text(parts[0])))
        elif node.type == "as_pattern":
            matched_type = self._pattern(parts[0], value)
            self.bind(parts[-1], matched_type or value, node)
            return matched_type
        elif node.type in ("case_pattern", "union_pattern"):
            keyed = any(part.type == "keyword_pattern" for part in parts)
            inner = (
                value if keyed or (node.parent and node.parent.type != "class_pattern") else None
            )
            return x.either([self._pattern(part, inner) for part in parts] or [None])
        else:
            for part in parts:
                self._pattern(part, None)
        return None

    def _dotted(self, names: list[Node], kind: int) -> Expr:
        value = self.mention(names[0], kind)
        for name in names[1:]:
            value = (x.MEMBER, value, self.text(name))
            self.refer(name, value, kind, self.text(name))
        return value


def _widen(variable: Definition, value: Expr) -> None:
    if not variable.flags & f.TYPED:
        variable.type = x.either((variable.type, value))
