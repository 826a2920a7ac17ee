"""Python's functions and classes."""

import re

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Base, Definition, Parameter
from codemoor.core.languages.flow import Body
from codemoor.core.languages.prose import first_sentence
from codemoor.core.languages.python.expressions import element
from codemoor.core.languages.python.statements import StatementWalker
from codemoor.core.languages.walker import children

_CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}
_ACCESSORS = ("property", "setter", "getter", "deleter")
_ENUM = re.compile(r"(?:Enum|Flag|Choices)\b")


class PythonWalker(StatementWalker):
    def on_module(self, node: Node) -> Expr:
        self.file.doc = self._docstring(node)
        return self.visit_children(node)

    def on_decorated_definition(self, node: Node) -> Expr:
        definition = node.child_by_field_name("definition")
        if definition is None:
            return self.visit_children(node)
        decorators = [c for d in children(node) if d.type == "decorator" for c in children(d)]
        if definition.type == "class_definition":
            return self.on_class_definition(definition, node, decorators)
        return self.on_function_definition(definition, node, decorators)

    def _start(
        self, node: Node, kind: str, flags: int, first: Node | None, decorators: list[Node]
    ) -> Definition:
        name, body = node.child_by_field_name("name") or "", node.child_by_field_name("body")
        # Comments between the colon and the first statement are no part of the signature.
        colon = next((part for part in reversed(node.children) if part.type == ":"), None)
        made = self.define(name, kind, node, body=body, first=first, flags=flags)
        if colon and colon.end_point[0] + 1 < (body or colon).start_point[0]:
            made.signature = self.shown(node.start_byte, colon.start_byte)
        made.doc = self._docstring(body) or made.doc
        with self.crediting(made):
            for decorator in decorators:
                self.name(decorator, f.DECORATE)
        if self.class_names is not None:
            self.class_names[made.name] = (x.DEFINED, made.key)
        elif self.binds_locals:
            self.bind_name(made.name, (x.DEFINED, made.key))
        return made

    def _docstring(self, block: Node | None) -> str:
        first = block.named_child(0) if block and block.named_child_count else None
        while first and first.is_extra:
            first = first.next_named_sibling
        if first and first.type == "expression_statement":
            first = first.children[0]
        if first is None or first.type != "string" or first.child_count < 3:
            return ""
        return first_sentence(
            self.masked[first.children[0].end_byte : first.children[-1].start_byte]
        )

    def on_function_definition(
        self, node: Node, first: Node | None = None, decorators: list[Node] | None = None
    ) -> Expr:
        marks = [self.text(d).partition("(")[0].rpartition(".")[2] for d in decorators or ()]
        is_member = self.class_names is not None
        name = self.text(node.child_by_field_name("name"))
        kind, flags = "method" if is_member else "function", 0
        on_class = name in _CLASS_METHODS
        for mark in marks:
            on_class |= mark in ("classmethod", "classproperty")
            flags |= f.STATIC * (mark == "staticmethod") | f.SIGNATURE * (mark == "overload")
            kind = "property" if is_member and mark.endswith(_ACCESSORS) else kind
        takes_receiver = is_member and not flags & f.STATIC
        made = self._start(node, kind, flags | f.STATIC * on_class, first, decorators or [])
        with self.inside(made), self.function_body(None) as body:
            made.type_parameters = self.type_parameters(node.child_by_field_name("type_parameters"))
            parameters = self.parameters(node.child_by_field_name("parameters"))
            declared = self.annotation(node.child_by_field_name("return_type"))
            self.locals.open()  # a default or an annotation never means a variable of the body
            body.depth += 1
            if takes_receiver and parameters and not parameters[0][2] & f.REST:
                receiver: Expr = (x.SELF, self.cls)
                receiver = (x.STATIC, receiver) if on_class else receiver
                self.locals.declare(parameters.pop(0)[0], receiver)
                self.locals.declare("<super", receiver)
            for parameter in parameters:
                self._declare(parameter)
            names, self.class_names = self.class_names, None
            self.visit(node.child_by_field_name("body"))
            self.class_names = names
            self.locals.close()
        made.parameters = tuple(parameters)
        made.flags |= f.TYPED * bool(declared)
        made.type = _result(declared, body, node.children[0].type == "async", marks)
        return None

    def _declare(self, parameter: Parameter) -> None:
        name, type_, flags = parameter
        if not flags & f.REST:
            self.locals.declare(name, type_, type_)
        elif flags & f.KEYWORD_ONLY:
            self.locals.declare(name, x.builtin("dict", x.builtin("str"), type_))
        else:
            self.locals.declare(name, x.builtin("tuple", type_))

    def parameters(self, node: Node | None) -> list[Parameter]:
        found: list[Parameter] = []
        after_star = 0
        for parameter in node.named_children if node else ():
            kind = parameter.type
            if kind == "identifier":
                found.append((self.text(parameter), None, after_star))
                continue
            if kind == "keyword_separator":
                after_star = f.KEYWORD_ONLY
            if not kind.endswith(("parameter", "splat_pattern")):
                continue
            written = self.text(parameter.children[0] if kind.endswith("parameter") else parameter)
            flags = after_star | f.OPTIONAL * ("default" in kind)
            if written.startswith("*"):
                flags = f.REST | f.KEYWORD_ONLY * written.startswith("**")
                after_star = f.KEYWORD_ONLY
            self.visit(parameter.child_by_field_name("value"))
            type_ = self.annotation(parameter.child_by_field_name("type"))
            found.append((written.lstrip("* "), type_, flags))
        return found

    def on_class_definition(
        self, node: Node, first: Node | None = None, decorators: list[Node] | None = None
    ) -> Expr:
        made = self._start(node, "class", 0, first, decorators or [])
        bases = node.child_by_field_name("superclasses")
        before = self.cls, self.class_names, self.body, self.in_enum
        self.locals.open()
        with self.inside(made):
            made.type_parameters = self.type_parameters(node.child_by_field_name("type_parameters"))
            made.bases = tuple(filter(None, [self._base(made, base) for base in children(bases)]))
            self.cls, self.class_names, self.body = (x.DEFINED, made.key), {}, None
            self.in_enum = bool(bases and _ENUM.search(self.text(bases)))
            self.visit_children(node.child_by_field_name("body") or node.children[0])
        self.locals.close()
        self.cls, self.class_names, self.body, self.in_enum = before
        return None

    def _base(self, cls: Definition, node: Node) -> Base | None:
        if node.type == "keyword_argument":
            value = node.child_by_field_name("value")
            if self.text(node.children[0]) == "metaclass" and value:
                metaclass = self.annotation(value)
                return None if self.typing_name(value) else (f.EXTENDS_STATIC, metaclass)
            self.visit(value)
            return None
        head, *arguments = children(node) if node.type == "subscript" else [node]
        form = self.typing_name(head)
        if form == "Protocol":
            cls.kind = "interface"
        if form in ("Generic", "Protocol", "ABC") or self.text(head) == "object":
            cls.type_parameters = tuple(map(self.text, arguments)) or cls.type_parameters
            return None
        if form in ("Type", "Tuple"):
            return (f.EXTENDS, x.builtin(form.lower()))
        return (f.EXTENDS, self.annotation(node, f.INHERIT))


def _result(declared: Expr, body: Body, asynchronous: bool, marks: list[str]) -> Expr:
    result = declared
    if declared is None and body.yields:
        result = x.builtin("AsyncIterator" if asynchronous else "Generator", x.either(body.yields))
    elif declared is None and body.returns:
        result = x.either(body.returns)
    if "contextmanager" in marks or "asynccontextmanager" in marks:
        return x.builtin("ContextManager", element(result, asynchronous))
    return x.builtin("Awaitable", result) if asynchronous and not body.yields else result
