"""PHP's types: those that are declared, and those that a docblock's tags give."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Parameter
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.php.doc_types import KEYWORDS, TypeReader
from codemoor.core.languages.php.names import CLASS, NAMES, NameWalker
from codemoor.core.languages.walker import children

_TAG = re.compile(
    r"(?<=[\s*])@(phpstan-|psalm-)?(?:template-(?=extends|implements|use))?([a-z-]+)[ \t]+"
)
_VARIABLE = re.compile(r"[ \t]*&?(?:\.\.\.)?(\$\w+)")
_METHOD_NAME = re.compile(r"[ \t]*&?(\w+)(?:<[^>\n]*>)?[ \t]*\(")
_METHOD_PARAMETER = re.compile(r"(\.\.\.)?\$(\w+)(\s*=)?")
_ONLY_COMMENTS = re.compile(rb"\s*(?:(?://|#)[^\n]*\n\s*)*")
_TYPE_TAGS = {"return", "throws", "extends", "implements", "use", "mixin"}
_VARIABLE_TAGS = {"param", "var", "property", "property-read", "property-write"}


class Magic(NamedTuple):
    """A member that only a class's docblock declares."""

    name: str
    kind: str
    type: Expr
    line: int
    col: int
    flags: int = 0
    parameters: tuple[Parameter, ...] = ()
    span: tuple[int, int] = (0, 0)


@dataclass(slots=True)
class Doc:
    variables: dict[str, Expr] = field(default_factory=dict)  # "" is a `@var` without a name
    types: dict[str, list[Expr]] = field(default_factory=dict)  # by tag
    templates: list[str] = field(default_factory=list)
    members: list[Magic] = field(default_factory=list)

    @property
    def result(self) -> Expr:
        return self.types.get("return", [None])[-1]


def combined(declared: Expr, documented: Expr) -> Expr:
    """A docblock may sharpen a declared type, but one that contradicts it is out of date."""
    if documented is None or documented is x.NOTHING:
        return declared
    if declared and declared[0] == documented[0] == x.TYPE and not documented[2]:
        return (x.NARROW, documented, declared)
    return documented


class TypeWalker(NameWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.doc_names: dict[str, Expr] = {}  # templates and type aliases in force
        self.hints: dict[str, Expr] = {}  # what a `@var` says about the next statement
        self._docblock: Node | None = None

    def declared_type(self, node: Node | None) -> Expr:
        if node is None:
            return None
        kind = node.type
        if kind in NAMES or kind == "primitive_type" or kind == "bottom_type":
            word = self.text(node).lower()
            return KEYWORDS[word] if word in KEYWORDS else self.instance_of(node)
        parts = [self.declared_type(part) for part in children(node)]
        return (x.ALL, tuple(parts)) if kind == "intersection_type" else x.either(parts or [None])

    def on_comment(self, node: Node) -> Expr:
        start, end = node.start_byte, node.end_byte
        if self.source.startswith(b"/*", start):
            self._docblock = node
            in_code = self.body is not None or self.cls is None
            if in_code and self.source.find(b"var ", start, end) > 0:
                self._hint(self.tags(node))
        return super().on_comment(node)

    def _hint(self, doc: Doc) -> None:
        for name, type_ in doc.variables.items():
            if type_ is not None:
                self.hints[name] = type_
                if name:
                    self.locals.assign(name, type_)

    def doc_of(self, node: Node) -> Doc:
        """The tags of a declaration's docblock, which may also come after its attributes."""
        block = self._docblock
        if block and not _ONLY_COMMENTS.fullmatch(self.source, block.end_byte, node.start_byte):
            block = None
        if self.source.startswith(b"#[", node.start_byte):
            inner = (part for part in node.children if part.is_extra)
            block = next((part for part in inner if self.text(part).startswith("/**")), block)
        return self.tags(block) if block else Doc()

    def tags(self, comment: Node) -> Doc:
        """Read a docblock. The classes that it names become references."""
        doc, text = Doc(), self.text(comment)
        found = list(_TAG.finditer(text))
        if not found:
            return doc
        row, first_col = comment.start_point

        def place(at: int) -> tuple[int, int]:
            line_start = text.rfind("\n", 0, at) + 1
            col = len(text[line_start:at].encode()) + (0 if line_start else first_col)
            return row + 1 + text.count("\n", 0, at), col

        def named(name: str, at: int) -> Expr:
            if name in self.doc_names:
                return self.doc_names[name]
            if own := self.own_class(name):
                return own[0]
            value, last = self.meaning(CLASS, name), name.rpartition("\\")[2]
            line, col = place(at + len(name) - len(last))
            self.facts.references.append((value, line, col, f.TYPE, self.user, last))
            return (x.TYPE, value, ())

        ends = [tag.start() for tag in found[1:]] + [len(text) - 2]
        # Names are introduced first, and a checker's own tag has the last word.
        for tag, end in sorted(zip(found, ends, strict=True), key=lambda pair: _rank(pair[0])):
            reader = TypeReader(text[:end], tag.end(), named)
            if member := self._tag(tag[2], reader, doc):
                line, col = place(member.col)
                start = comment.start_byte + len(text[: tag.start()].encode())
                span = start, start + len(text[tag.start() : end].partition("\n")[0].encode())
                doc.members.append(member._replace(line=line, col=col, span=span))
        return doc

    def _tag(self, tag: str, reader: TypeReader, doc: Doc) -> Magic | None:
        """A member's `col` is still its offset in the docblock."""
        if tag in _TYPE_TAGS:
            doc.types.setdefault(tag, []).append(reader.type())
        elif tag in _VARIABLE_TAGS:
            variable = _VARIABLE.match(reader.text, reader.at)
            if variable and variable[1] != "$this" and tag == "var":  # the name may come first
                reader.at = variable.end()
                type_ = reader.type()
            else:
                type_ = None if variable and variable[1] != "$this" else reader.type()
                variable = _VARIABLE.match(reader.text, reader.at)
            if variable and tag.startswith("property"):
                return Magic(variable[1][1:], "property", type_, 0, variable.start(1) + 1)
            if variable or tag == "var":
                doc.variables[variable[1] if variable else ""] = type_
        elif tag == "method":
            return _method(reader)
        elif tag.startswith("template"):
            name = reader.take()
            bound = reader.type() if reader.accept("of") or reader.accept("as") else None
            self.doc_names = self.doc_names | {name: (x.TYPEVAR, name, bound)}
            doc.templates += [name] * (name not in doc.templates)
        elif tag == "type":
            name = reader.take()
            reader.accept("=")
            self.doc_names = self.doc_names | {name: reader.type()}
        elif tag == "import-type":
            name = reader.take()
            if reader.accept("from"):
                reader.type()
            self.doc_names = self.doc_names | {reader.take() if reader.accept("as") else name: None}
        return None


def _rank(tag: re.Match[str]) -> tuple[bool, bool]:
    return not (tag[2].startswith("template") or tag[2].endswith("type")), bool(tag[1])


def _method(reader: TypeReader) -> Magic | None:
    """`@method [static] [result] name(parameters)`; a lone `static` is the result."""
    start, result, flags = reader.at, None, 0
    if reader.accept("static"):
        after = reader.text[reader.at :]
        if _METHOD_NAME.match(after) or not after[:1].isspace():
            reader.at = start
        else:
            flags = f.STATIC
    if not _METHOD_NAME.match(reader.text, reader.at):
        result = reader.type()
    name = _METHOD_NAME.match(reader.text, reader.at)
    if name is None:
        return None
    listed = reader.text[name.end() :].partition("\n")[0]
    parameters = tuple(
        (word, None, f.REST * bool(rest) | f.OPTIONAL * bool(default))
        for rest, word, default in _METHOD_PARAMETER.findall(listed[: listed.rfind(")") + 1])
    )
    return Magic(name[1], "method", result, 0, name.start(1), flags, parameters)
