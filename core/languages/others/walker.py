"""The walk that turns a tree into definitions by a table. It enters no function's body."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from codemoor.core.languages import facts as f
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.others import forms, headers
from codemoor.core.languages.others.forms import Found, Table
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.walker import Walker

_NAME = re.compile(r'[^"\n;{}]{1,200}')
_LONGEST_PREFIX = 300
_NO_MODIFIER = re.compile(rb"\w*\([^()]*\)|//.*|[\[\]]")  # such as `private(set)`
_MODIFIERS = {
    b"private": f.PRIVATE,
    b"fileprivate": f.PRIVATE,
    b"local": f.PRIVATE,
    b"static": f.STATIC,
    b"abstract": f.ABSTRACT,
}
_CONSTANT = frozenset((b"const", b"constexpr", b"constant"))
_AS_MEMBER = {"function": "method", "variable": "field"}


@dataclass(frozen=True)
class Outline:
    forms: Table
    # Found in the text of a test, or of a class of tests, before its body.
    test: re.Pattern[bytes] | None = None
    # Adjacent functions of one name are the clauses of one function.
    has_clauses: bool = False
    # A variable is defined where it is first assigned, and may be assigned again.
    reassigns: bool = False


class OutlineWalker(Walker):
    def __init__(self, parsed: Parsed, outline: Outline) -> None:
        super().__init__(parsed)
        self._outline = outline
        self._holders: dict[tuple[str, str], Definition] = {}
        self._last: Definition | None = None  # if nothing has come since

    def visit(self, node: Node | None) -> None:
        if node is not None:
            self._members(node)
            self.file.doc = self.file.doc or self._file_doc()

    def _members(self, parent: Node, leads: Sequence[Node] = (), wraps: bool = False) -> None:
        doc = None
        for node in parent.children:
            form = self._outline.forms.get(node.type)
            if node.is_error:
                self._members(node)
            elif form is None and node.is_extra:
                continue
            listed = list(form(node)) if form else []
            role = listed[0].kind if listed else ""
            if role == forms.LEAD or (wraps and not role):
                leads = (*leads, node)
                continue
            if role == forms.DOC:
                doc = listed[0].at
                continue
            if role == forms.OWNER_DOC:
                self.owner.doc = self._docstring(listed[0].at)
            elif role == forms.TAIL:
                self._extend(node, node)
            elif role in (forms.GROUP, forms.WRAPPER):
                self._members(listed[0].members or node, leads, role == forms.WRAPPER)
            elif role:
                for found in listed:
                    self._take(found._replace(doc=doc) if doc else found, (*leads, node))
            elif node.is_named:
                self._last = None
            leads, doc = (), None

    def _take(self, found: Found, nodes: Sequence[Node]) -> None:
        name = found.name or self.shown(found.at.start_byte, found.at.end_byte).strip("`")
        # In broken code, a whole stretch of the file may stand where a name should.
        if name in ("", "_") or not _NAME.fullmatch(found.holder + name):
            return
        last = self._last
        is_clause = self._outline.has_clauses and found.kind == "function"
        if is_clause and last and last.name == name and last.kind in f.FUNCTION_KINDS:
            self._extend(nodes[-1], found.body)
            return
        if found.kind == "extension":
            made = self._holder(name)
        elif self._is_assigned_again(found, name):
            return
        else:
            made = self._define(found, name, nodes)
        if found.members:
            self._last = None
            with self.inside(made):
                self._members(found.members)
        self._last = None if found.kind == "extension" else made

    def _is_assigned_again(self, found: Found, name: str) -> bool:
        return self._outline.reassigns and found.kind == "variable" and bool(self.defined(name))

    def _holder(self, name: str) -> Definition:
        place = (self.owner.key, name)
        if place not in self._holders:
            self._holders[place] = self.extension(name, None)
        return self._holders[place]

    def _define(self, found: Found, name: str, nodes: Sequence[Node]) -> Definition:
        node, opening = nodes[-1], _opening(nodes[0])
        start = opening.start_byte
        header_end = found.body.start_byte if found.body else node.end_byte
        # Attributes and specifications that stand before the node are no part of its signature.
        shown = [n for n in nodes[:-1] if not self.source.startswith((b"@", b"-"), n.start_byte)]
        shown.append(node)
        signature = found.signature or headers.signature(
            self.masked, shown, shown[0].start_byte, header_end
        )
        if found.at.start_byte >= header_end:  # the `b` of `a = 1, b = 2`
            signature = name
        owner = self._holder(found.holder) if found.holder else self.owner
        kind, flags = self._modified(found, self.source[start : found.at.start_byte])
        if self._outline.test and self._outline.test.search(self.source[start:header_end]):
            flags |= f.TEST

        made = self.define(name, kind, found.at, first=opening, flags=flags, owner=owner)
        made.signature = signature
        if found.doc:
            made.doc = self._docstring(found.doc)
        else:
            made.doc = headers.comment_above(self.root, self.masked, start)
        self._last = made
        self._extend(node, found.body)
        return made

    def _modified(self, found: Found, before_name: bytes) -> tuple[str, int]:
        """The kind and flags, given where it stands and the words before its name."""
        kind, flags = found.kind, found.flags
        before_name = _NO_MODIFIER.sub(b" ", before_name[-_LONGEST_PREFIX:])
        for word in before_name.split():
            flags |= _MODIFIERS.get(word, 0)
        # What `const char *name` points to is constant, and it is not.
        if kind in f.VALUE_KINDS and _CONSTANT.intersection(before_name.split(b"*")[-1].split()):
            kind = "constant"
        if self.owner.kind not in ("file", "module"):
            return _AS_MEMBER.get(kind, kind), flags
        if flags & f.STATIC and kind not in f.TYPE_KINDS:
            flags = flags & ~f.STATIC | f.PRIVATE  # as in C
        return "variable" if kind == "property" else kind, flags

    def _extend(self, node: Node, body: Node | None) -> None:
        """Make the last definition end with this node, less the comments that trail in it."""
        made = self._last
        if made is None:
            return
        end = _end_of_code(node)
        made.span = (made.span[0], max(end, made.span[0]))
        made.last_line = max(
            made.line, node.end_point[0] + 1 - self.source.count(b"\n", end - 1, node.end_byte)
        )
        if made.body_start is None and body is not None:
            made.body_start = min(body.start_byte, made.span[1])

    def _docstring(self, literal: Node) -> str:
        return headers.docstring(self.masked[literal.start_byte : literal.end_byte])

    def _file_doc(self) -> str:
        start = self.source.find(b"\n") + 1 if self.source.startswith(b"#!") else 0
        end, row = start, -1
        for node in self.root.children:
            if node.start_byte < start:
                continue
            apart = row >= 0 and node.start_point[0] > row + 1
            if apart or "comment" not in node.type:
                return headers.summary(self.masked[start:end]) if apart else ""
            end, row = node.end_byte, node.end_point[0] - (node.end_point[1] == 0)
        return headers.summary(self.masked[start:end])


def _opening(node: Node) -> Node:
    """Some grammars put the comment above a definition inside it."""
    head = node.child(0) if node.child_count else None
    if head and "comment" in head.type:
        return next((child for child in node.children if "comment" not in child.type), node)
    return node


def _end_of_code(node: Node) -> int:
    end = node.end_byte
    while node.child_count and "comment" not in node.type:
        last = node.child(node.child_count - 1)
        assert last is not None
        if last.end_byte < node.end_byte and last.is_named and "comment" not in last.type:
            break  # the node ends in text that has no node of its own
        if "comment" in last.type or last.type == "haddock":
            code = [c for c in node.children if not c.is_extra or c.is_error]
            last = code[-1] if code else last
        node, end = last, last.end_byte
    return end
