"""The walk that turns a tree into definitions by a table. It enters no function's body."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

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
    # Matches a line up to a definition where the tree lacks its first words, which are group 1.
    prefix: re.Pattern[bytes] | None = None


class OutlineWalker(Walker):
    def __init__(self, parsed: Parsed, outline: Outline) -> None:
        super().__init__(parsed)
        self._outline = outline
        self._holders: dict[tuple[str, str], Definition] = {}
        # A tree of repaired source has the file's offsets, but may not have its lines.
        lengths = (len(line) + 1 for line in self.source.split(b"\n"))
        self._line_starts = list(accumulate(lengths, initial=0))
        self._last: Definition | None = None  # if nothing has come since

    def visit(self, node: Node | None) -> None:
        if node is not None:
            self._members(node)
            doc = self.file.doc or self._file_doc()
            self.file.doc = "" if doc == self.file.name else doc

    def _members(self, parent: Node, leads: Sequence[Node] = (), wraps: bool = False) -> None:
        doc = None
        for node in parent.children:
            form = self._outline.forms.get(node.type)
            if node.is_error:
                self._members(node)
            elif form is None and node.is_extra:
                continue
            listed = list(form(node)) if form else []
            if parent.is_error and listed and listed[0].kind == "variable":
                listed = []  # it may be a local of a function that could not be parsed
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
        node, start = nodes[-1], self._start(nodes[0])
        header_end = found.body.start_byte if found.body else node.end_byte
        # Attributes and specifications that stand before the node are no part of its signature.
        shown = [n for n in nodes[:-1] if not self.source.startswith((b"@", b"-"), n.start_byte)]
        shown.append(node)
        signature = found.signature or headers.signature(
            self.masked, shown, shown[0].start_byte, header_end
        )
        if found.at.start_byte >= header_end and not found.signature:  # the `b` of `a = 1, b = 2`
            signature = name
        owner = self._holder(found.holder) if found.holder else self.owner
        kind, flags = self._modified(found, self.source[start : found.at.start_byte])
        if self._outline.test and self._outline.test.search(self.source[start:header_end]):
            flags |= f.TEST

        made = self.define(name, kind, found.at, flags=flags, owner=owner)
        made.span = (start, start)
        made.first_line = bisect_right(self._line_starts, start)
        made.line = bisect_right(self._line_starts, found.at.start_byte)
        made.col = found.at.start_byte - self._line_starts[made.line - 1]
        made.signature = signature
        if found.doc:
            made.doc = self._docstring(found.doc)
        else:
            made.doc = headers.comment_above(self.root, self.masked, start)
        self._last = made
        self._extend(node, found.body)
        return made

    def _start(self, node: Node) -> int:
        # Some grammars put the comment above a definition inside it.
        if node.child_count and "comment" in node.children[0].type:
            node = next((child for child in node.children if "comment" not in child.type), node)
        start, prefix = node.start_byte, self._outline.prefix
        line = self._line_starts[bisect_right(self._line_starts, start) - 1]
        found = prefix.fullmatch(self.source, line, start) if prefix else None
        return found.start(1) if found else start

    def _modified(self, found: Found, before_name: bytes) -> tuple[str, int]:
        """The kind and flags, given where it stands and the words before its name."""
        kind, flags = found.kind, found.flags
        before_name = _NO_MODIFIER.sub(b" ", before_name[-_LONGEST_PREFIX:])
        for word in before_name.split():
            flags |= _MODIFIERS.get(word, 0)
        # What `const char *name` points to is constant, and it is not.
        last_words = before_name.replace(b"&", b"*").rpartition(b"*")[2].split()
        if kind in f.VALUE_KINDS and _CONSTANT.intersection(last_words):
            kind = "constant"
        if self.owner.kind not in ("file", "module"):
            return _AS_MEMBER.get(kind, kind), flags
        if flags & f.STATIC and kind not in f.TYPE_KINDS:
            flags = flags & ~f.STATIC | f.PRIVATE  # as in C
        return "variable" if kind == "property" else kind, flags

    def _extend(self, node: Node, body: Node | None) -> None:
        """Make the last definition end with this node."""
        made = self._last
        if made is None:
            return
        # The span takes whole nodes, as a fingerprint needs them whole.
        made.span = (made.span[0], node.end_byte)
        made.last_line = max(made.line, bisect_right(self._line_starts, _end_of_code(node) - 1))
        if made.body_start is None and body is not None:
            made.body_start = body.start_byte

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


def _end_of_code(node: Node) -> int:
    """Some grammars leave the comments that follow a definition inside it."""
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
