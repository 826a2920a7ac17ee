"""Vue and Svelte files: their scripts are the code, and their markup uses what those define."""

import re
from functools import cached_property

from tree_sitter import Node, Range

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.parsing import Parsed, parse
from codemoor.core.languages.typescript.modules import ModuleWalker
from codemoor.core.languages.typescript.repairs import BLANK
from codemoor.core.languages.typescript.types import Field, awaited, item_of

_ATTRIBUTES = rb"""((?:"[^"]*"|'[^']*'|[^<>"'])*)"""
_NOT_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])" + _ATTRIBUTES + rb"(?<!/)>(.*?)(?:</\1\s*>|\Z)",
    re.S,
)
_DATA_SCRIPT = re.compile(rb"""type=["'](?!module|text/(?:java|type)script)""")
_NAME = re.compile(rb"[A-Za-z_$][\w$]*")

_VUE_PART = re.compile(rb"<(/?)([A-Za-z][\w.:-]*)" + _ATTRIBUTES + rb">|\{\{(.*?)\}\}", re.S)
_VUE_DIRECTIVE = re.compile(rb"""(?<=\s)((?:v-|[:@#])[^\s=]*)\s*=\s*(["'])(.*?)\2""", re.S)
_VUE_LOOP = re.compile(rb"(.*?)\s(?:in|of)\s", re.S)
_VUE_MEMBERS = ("default.methods", "default.computed")

_SVELTE_PART = re.compile(
    rb"<([A-Z][\w$]*(?:\.[\w$]+)*)|\s(?:use|transition|in|out|animate):([\w$]+)|\slet:([\w$]+)|\{"
)
_SVELTE_NESTING = re.compile(rb"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_SVELTE_KEYWORD = re.compile(rb"\s*(:else if|[#:/@]\w+|\.\.\.|)")
# What parts a block's expression from the names that it binds.
_SVELTE_BINDER = re.compile(rb"\s(?:as(?! const\b)|then|catch)(?=\s)")
_RUNES = frozenset({"$state", "$derived", "$effect", "$props", "$bindable", "$inspect", "$host"})


def is_component(path: str) -> bool:
    return path.endswith((".vue", ".svelte"))


def code_of(path: str, source: bytes) -> bytes:
    if not is_component(path):
        return source
    code = bytearray(source.translate(BLANK))
    for block in _NOT_MARKUP.finditer(source):
        if block[1] == b"script" and not _DATA_SCRIPT.search(block[2]):
            code[block.start(3) : block.end(3)] = block[3]
    return bytes(code)


class ComponentWalker(ModuleWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self._is_vue = self.path.endswith(".vue")
        self._markup = _NOT_MARKUP.sub(lambda block: block[0].translate(BLANK), self.source)
        self._unwraps_refs = False  # as Vue's markup does
        self._scratch = bytearray(self._markup)
        self._options: list[Field] = []  # the methods and computed values of Vue's options object

    @cached_property
    def is_module(self) -> bool:
        return True

    @cached_property
    def is_typescript(self) -> bool:
        return re.search(rb"""<script[^>]* lang=["']?ts""", self.source) is not None

    def opening_comment(self, root: Node) -> str:
        return ""

    def on_program(self, node: Node) -> Expr:
        self.export("default", (x.FILE, self.path))
        super().on_program(node)
        self.locals.open()
        for holder in filter(None, map(self.defined, _VUE_MEMBERS)):
            self._options += holder.type[1] if holder.type and holder.type[0] == x.RECORD else ()
        for name, value, _, _ in self._options:
            self.locals.declare(name or "", value and [x.SAME, value])
        if self._is_vue:
            self._vue_markup()
        else:
            self._svelte_markup()
        return None

    def receiver_of(self, record: Expr, expected: Expr) -> Expr:
        in_options = self.owner.key == "default" or self.owner.owner == "default"
        if self._is_vue and in_options and self.body is None:
            return (x.RECORD, self._options)
        return super().receiver_of(record, expected)

    def on_identifier(self, node: Node) -> Expr:
        if self._unwraps_refs:
            return (x.UNWRAP, self.mention(node), "$unref")
        name = self.text(node)
        if self._is_vue or name[:1] != "$" or name in _RUNES or name in self.locals.values:
            return self.mention(node)
        self.mention(node, slot=name[1:])  # `$count` reads the store `count`
        return None

    def _expression(self, start: int, end: int, brackets: bytes = b"()") -> Expr:
        """The bytes on both sides of it stand in for the brackets."""
        start, code = start - 1, self._scratch
        code[start], code[end] = brackets
        within = Range(self.point(start), self.point(end + 1), start, end + 1)
        root = parse("typescript", bytes(code[: end + 1]), within).root_node
        statement = root.child(0) or root
        is_value = statement.type == "expression_statement"
        return self.visit(statement.child(0) if is_value else statement)

    def _bind(self, pattern: bytes, value: Expr = None) -> None:
        """Every name in it hides the script's. Only a plain first one takes the value."""
        if pattern.lstrip(b"( \n").startswith((b"{", b"[")):
            value = None
        for name in _NAME.findall(pattern):
            self.locals.declare(name.decode(), value)
            value = None

    def _render(self, offset: int, written: str) -> None:
        first, *rest = written.split(".")
        name = "".join(word[:1].upper() + word[1:] for word in first.split("-"))
        component = x.dotted(self.lookup(name), rest)
        shown = rest[-1] if rest else written
        self.refer_at(offset + len(written) - len(shown), component, f.RENDER, shown)

    def _vue_markup(self) -> None:
        self._unwraps_refs = True
        elements: list[bytes] = []
        for part in _VUE_PART.finditer(self._markup):
            closes, tag, attributes, _ = part.groups()
            if tag is None:
                self._expression(*part.span(4))
                continue
            if not closes:
                elements.append(tag)
                self.locals.open()
                if not tag.islower() or b"-" in tag:
                    self._render(part.start(2), tag.decode())
                self._vue_directives(*part.span(3))
            if (closes and tag in elements) or (not closes and attributes.endswith(b"/")):
                while elements.pop() != tag:
                    self.locals.close()
                self.locals.close()

    def _vue_directives(self, start: int, end: int) -> None:
        directives = _VUE_DIRECTIVE.finditer(self._markup, start, end)
        for directive in sorted(directives, key=lambda found: found[1] != b"v-for"):
            name, _, content = directive.groups()
            if name.startswith((b"#", b"v-slot")):
                self._bind(content)
            elif name == b"v-for" and (loop := _VUE_LOOP.match(content)):
                items = self._expression(directive.start(3) + loop.end(), directive.end(3))
                self._bind(loop[1], item_of(items))
            else:
                is_handler = name.startswith((b"@", b"v-on:"))
                self._expression(*directive.span(3), b"{}" if is_handler else b"()")

    def _svelte_markup(self) -> None:
        at = 0
        while part := _SVELTE_PART.search(self._markup, at):
            at = part.end()
            if part[1]:
                self._render(part.start(1), part[1].decode())
            elif part[2]:
                action = part[2].decode()
                self.refer_at(part.start(2), self.lookup(action), f.READ, action)
            elif part[3]:
                self._bind(part[3])
            elif (end := self._closing_brace(at)) is not None:
                self._svelte_tag(at, end)
                at = end
            else:
                return

    def _closing_brace(self, start: int) -> int | None:
        depth = 1
        for found in _SVELTE_NESTING.finditer(self._markup, start):
            depth += (found[0] == b"{") - (found[0] == b"}")
            if depth == 0:
                return found.start()
        return None

    def _svelte_tag(self, start: int, end: int) -> None:
        markup = self._markup
        found = _SVELTE_KEYWORD.match(markup, start, end)
        keyword, start = (found[1], found.end()) if found else (b"", start)
        if keyword.startswith(b"#"):
            self.locals.open()
        if keyword.startswith(b"/"):
            if self.locals.depth > 1:
                self.locals.close()
        elif keyword in (b":then", b":catch", b"#snippet"):
            self._bind(markup[start:end])
        elif keyword == b"@const" and (equals := markup.find(b"=", start, end)) >= 0:
            self._bind(markup[start:equals], self._expression(equals + 1, end))
        elif keyword in (b"#each", b"#await") and (
            binder := _SVELTE_BINDER.search(markup, start, end)
        ):
            value = self._expression(start, binder.start())
            given = {b"as": item_of(value), b"then": awaited(value)}.get(binder[0].strip())
            self._bind(markup[binder.end() : end].partition(b"(")[0], given)
        elif start < end:
            self._expression(start, end)
