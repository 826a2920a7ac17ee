"""Python's type annotations, and the imports that say which names are `typing`'s."""

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.flow import FlowWalker
from codemoor.core.languages.parsing import Parsed, parse
from codemoor.core.languages.walker import children

_TYPING = ("typing", "typing_extensions", "collections.abc", "abc", "dataclasses")
_WRAPPERS = {"Optional", "Union", "Final", "ClassVar", "Required", "NotRequired", "InitVar"}
_UNMISTAKABLE = {"Self", "Annotated", "TypeGuard", "TypeIs", "TypeAlias", "Protocol", "overload"}
_BUILT_IN_FORMS = {"type": "Type", "tuple": "Tuple"}


class AnnotationWalker(FlowWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.origins: dict[str, str] = {}  # an imported name -> its dotted source
        self.all_of_typing = not parsed.path  # the prelude uses it without imports
        self.cls: Expr = None  # the class whose body or method is being walked
        # A class body's names, which its methods cannot see.
        self.class_names: dict[str, Expr] | None = None

    def typing_name(self, node: Node | None) -> str:
        """The name in `typing` that this node stands for, or ""."""
        first, dot, rest = self.text(node).partition(".")
        module, _, name = (self.origins.get(first, first) + dot + rest).rpartition(".")
        if module in _TYPING or name in _UNMISTAKABLE:
            return name
        if module or (self.defined(name) and self.path):
            return ""
        return _BUILT_IN_FORMS.get(name, name if self.all_of_typing else "")

    def name(self, node: Node, kind: int) -> Expr:
        """A name or a dotted name, as a reference of this kind."""
        if node.type == "identifier":
            if self.class_names and (own := self.class_names.get(self.text(node))):
                self.refer(node, own, kind, self.text(node))
                return own
            return self.mention(node, kind)
        if node.type not in ("attribute", "member_type"):
            return self.visit(node)
        owner, *_, member = children(node)
        owner = children(owner)[0] if owner.type == "type" else owner
        named = (x.MEMBER, self.name(owner, f.READ), self.text(member))
        self.refer(member, named, kind, named[2])
        return named

    def annotation(self, node: Node | None, kind: int = f.TYPE) -> Expr:
        if node is None:
            return None
        match node.type:
            case "type" | "parenthesized_expression" | "expression_statement" | "module":
                inner = children(node)
                return self.annotation(inner[0], kind) if inner else None
            case "none":
                return x.NOTHING
            case "identifier" | "attribute" | "member_type":
                return self._named_type(node, kind)
            case "union_type" | "binary_operator" | "tuple":
                return x.either([self.annotation(part) for part in children(node)])
            case "generic_type":
                head, arguments = children(node)[:2]
                return self._generic(head, children(arguments), kind)
            case "subscript":
                head, *rest = children(node)
                return self._generic(head, rest, kind)
            case "string":
                content = [part for part in node.children if part.type == "string_content"]
                tree = parse("python", self.source, content[0].range) if content else None
                if tree is None or tree.root_node.has_error:
                    return None
                return self.annotation(tree.root_node)
        value = self.visit(node)
        return value and (x.TYPE, value, ())

    def _named_type(self, node: Node, kind: int) -> Expr:
        form = self.typing_name(node)
        if form == "Self":
            return self.cls and (x.SELF, self.cls)
        if form in ("Any", "Callable", "Type") or form in _WRAPPERS or self.text(node) == "object":
            return None
        return self.locals.values.get("<" + self.text(node)) or (x.TYPE, self.name(node, kind), ())

    def _generic(self, head: Node, arguments: list[Node], kind: int) -> Expr:
        form = self.typing_name(head)
        arguments = [
            a.named_children[0] if a.type == "type" and a.children else a for a in arguments
        ]
        if not arguments:
            return None
        if form == "Literal":
            return self.visit(arguments[0])
        if form == "Annotated":
            for extra in arguments[1:]:
                self.visit(extra)
            return self.annotation(arguments[0])
        if form == "Callable":
            taken = children(arguments[0]) if arguments[0].type == "list" else []
            return (x.FUNCTION, tuple(map(self.annotation, taken)), self.annotation(arguments[-1]))
        types = tuple([self.annotation(argument) for argument in arguments])
        if form in _WRAPPERS:
            return x.either(types)
        if form == "Type":
            return (x.STATIC, types[0])
        if form in ("TypeGuard", "TypeIs"):
            return (x.PREDICATE, types[0])
        if form == "Tuple":
            open_ended = arguments[-1].type == "ellipsis"
            return x.builtin("tuple", types[0]) if open_ended else (x.TUPLE, types)
        return (x.TYPE, self.name(head, kind), types)

    def type_parameters(self, node: Node | None) -> tuple[str, ...]:
        """Declare those of `class A[T: Bound]` in the current block."""
        names = []
        for parameter in children(node):
            inner = (children(parameter) or [parameter])[0]
            name, *bound = children(inner) if inner.type == "constrained_type" else [inner]
            names.append(self.text(name))
            variable = (x.TYPEVAR, names[-1], self.annotation(bound[0]) if bound else None)
            self.locals.declare("<" + names[-1], variable)
        return tuple(names)
