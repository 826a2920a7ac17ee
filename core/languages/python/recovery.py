"""Mends half-typed code, so that one unfinished statement does not take the rest of the file along.

Inside an open bracket or string the grammar sees no line ends and no indentation, and reads all
later definitions as part of the error. So each statement is tried alone. One that does not parse
gets what it lacks at the end of its line, which moves no token to another line or column.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate, product
from typing import NamedTuple

from codemoor.core.languages import facts as f
from codemoor.core.languages.facts import FileFacts
from codemoor.core.languages.parsing import Parsed, parse

_TOKEN = re.compile(
    rb"""(?P<comment>\#.*)
    | (?P<long>(?P<quotes>\"{3}|'{3}) (?:\\.|\\\n|[^\\])*? (?:(?P<closed>(?P=quotes))|\\?\Z))
    | (?P<quote>["']) (?:\\.|\\\n|[^\\\n])*? (?:(?P=quote)|(?P<unclosed>\\?$))
    | (?P<opener>[(\[{]) | (?P<closer>[)\]}]) | \\\n | (?P<newline>\n)""",
    re.X | re.M,
)
_CLOSERS = bytes.maketrans(b"([{", b")]}")
_LINE = re.compile(rb"^([ \t]*)[^\s#]", re.M)
_ONLY_STATEMENTS = re.compile(
    rb"[ \t]*(?:(?:async +)?(?:def|with)|class|return|import|raise|try|except|elif|while|pass)\b"
)
_DEFINITION = re.compile(rb"(?:async +)?(?:def|class) +\w+")
_CLAUSE = re.compile(rb"(?:elif|else|except|finally)\b")
_TAKES_CLAUSES = re.compile(rb"(?:if|elif|else|try|except|while|(?:async +)?for)\b")
_ANY_HEADER = b"if ...:"
_OPENS_STRING = re.compile(rb"""[:=(]\s*[a-zA-Z]{0,2}(?:"{3}|'{3})|(?:"{3}|'{3})\w""")
_TYPE_PARAMETERS = re.compile(rb"\b(?:def|class|type) +\w+\[(?:[^][]|\[[^][]*\])*\]")
_DEFAULT = re.compile(rb"=(?:[^][,]|\[[^][]*\])*")
_ENDS_AT_DOCSTRING = re.compile(rb"""\n *(?:async def|def|class) .*:\n +r?(?:"{3}|'{3})\Z""")
_NOT_NEWLINE = re.compile(rb"[^\n]")
# What must come before and after a clause or a decorator for it to parse.
_SETTINGS = (
    (b"", b""),
    (b"if _:_\n", b""),
    (b"try:_\n", b""),
    (b"match _:\n ", b""),
    (b"", b"\ndef _():_"),
)
_MOST_MENDED = 50  # a file with more broken statements is not half-typed Python


class _Statement(NamedTuple):
    start: int
    end: int  # before any comment on its last line
    unclosed: bytes  # the quote and brackets that it still needs


class _Edit(NamedTuple):
    start: int
    end: int
    kept: int  # of its bytes; the others become spaces
    added: bytes = b""


def recovered(parsed: Parsed, extract: Callable[[Parsed], FileFacts]) -> FileFacts:
    parsed = _without_type_defaults(parsed)
    mends: list[_Edit] = []
    hopeless: list[_Edit] = []
    source = parsed.source
    above: dict[int, bytes] = {}  # the last statement at each indentation
    for indent, statement in _statements(source):
        code = source[statement.start : statement.end]
        if _CLAUSE.match(code) and not _TAKES_CLAUSES.match(above.get(indent, b"")):
            mends.append(_Edit(statement.start, statement.end, 0, _ANY_HEADER))
        elif not _parses(code):
            edit = _mend(source, statement)
            (mends if edit.added else hopeless).append(edit)
        above[indent] = code
        if len(mends) + len(hopeless) > _MOST_MENDED:
            break
    facts = _extract_edited(parsed, sorted(mends + hopeless), extract)
    if hopeless:
        # Their references are worth having, if the grammar can keep their errors to themselves.
        fuller = _extract_edited(parsed, mends, extract)
        facts = fuller if _outline(fuller) == _outline(facts) else facts
    if first := min(mends + hopeless, default=None):
        line = source.count(b"\n", 0, first.start) + 1
        facts.problem = f"syntax error on line {line}"
    return facts


def _without_type_defaults(parsed: Parsed) -> Parsed:
    """`class A[T = int]` is valid, but newer than the grammar."""

    def blanked(parameters: re.Match[bytes]) -> bytes:
        return _DEFAULT.sub(lambda default: _NOT_NEWLINE.sub(b" ", default[0]), parameters[0])

    source = _TYPE_PARAMETERS.sub(blanked, parsed.source)
    if source == parsed.source:
        return parsed
    return parsed._replace(source=source, root=parse(parsed.grammar, source).root_node)


def _outline(facts: FileFacts) -> list[tuple[str, int]]:
    return [(d.key, d.line) for d in facts.definitions if d.kind not in f.VALUE_KINDS]


def _statements(source: bytes) -> Iterator[tuple[int, _Statement]]:
    stray, at = _stray_quotes(source), 0
    while line := _LINE.search(source, at):
        statement = _statement(source, line.end(1), len(line[1]), stray)
        yield len(line[1]), statement
        at = max(statement.end, line.end())


def _stray_quotes(source: bytes) -> int:
    """Where a triple-quoted string starts that has no end of its own, or -1."""
    strings = [token for token in _TOKEN.finditer(source) if token["long"]]
    # From there on, each string ends at the quotes that were meant to open the next.
    suspects = [string for string in strings if _ENDS_AT_DOCSTRING.search(string[0])]
    if strings and not strings[-1]["closed"]:
        for string in strings:
            ending = source[max(string.start() + 3, string.end() - 60) : string.end() + 1]
            if string is strings[-1] or (b"\n" in string[0] and _OPENS_STRING.search(ending)):
                suspects.append(string)
    return suspects[0].start() if suspects else -1


def _statement(source: bytes, start: int, indent: int, stray: int) -> _Statement:
    """Brackets that never close end where the indentation says that the statement does."""
    unclosed, comment = b"", None
    closed = False  # whether this line starts with the bracket that ends an indented part
    by_indent: _Statement | None = None
    for token in _TOKEN.finditer(source, start):
        kind = token.lastgroup
        if token.start() == stray:
            end = source.find(b"\n", stray)
            return _Statement(start, end if end > 0 else len(source), token["quotes"] + unclosed)
        if kind == "unclosed":
            return by_indent or _Statement(start, token.end(), token["quote"] + unclosed)
        if kind == "opener":
            unclosed = token[0].translate(_CLOSERS) + unclosed
        elif kind == "closer":
            unclosed = unclosed[unclosed.find(token[0]) + 1 :]
        elif kind == "comment":
            comment = token
        elif kind == "newline":
            at = token.start()
            end = comment.start() if comment and comment.end() == at else at
            so_far = _Statement(start, end, unclosed)
            if not unclosed:
                return by_indent if by_indent and not _parses(source[start:end]) else so_far
            following = _LINE.search(source, at)
            if following is None or _ONLY_STATEMENTS.match(source, following.start()):
                return by_indent or so_far
            is_outdented = len(following[1]) <= indent
            closes = is_outdented and following[0][-1] in b")]}"
            if (is_outdented and not closes) or (closed and source[end - 1] not in b"([{,"):
                by_indent = by_indent or so_far
            closed = closes
    return by_indent or _Statement(start, len(source), unclosed)


def _parses(code: bytes) -> bool:
    return any(
        not parse("python", before + code + after + b"\n").root_node.has_error
        for before, after in _SETTINGS
    )


def _mend(source: bytes, statement: _Statement) -> _Edit:
    start, end, unclosed = statement
    code = source[start:end]
    kept = code.rstrip(b". \t\\")
    is_header = code.rstrip().endswith(b":") or _DEFINITION.match(code)
    for value, colon in product((b"", b" ..."), (b"", b":", b"():")):
        if _parses(kept + (added := value + unclosed + colon)):
            return _Edit(start, end, len(kept), added + b" ")
    # The block under it must stay a block, and keep its name.
    if named := _DEFINITION.match(code):
        header = code.partition(b"\n")[0] if b")" in unclosed else code
        return _Edit(start, start + len(header), named.end(), b"():")
    return _Edit(start, end, 0, _ANY_HEADER if is_header else b"")


def _edited(text: bytes, edits: list[_Edit]) -> bytes:
    parts, at = [], 0
    for start, end, kept, added in edits:
        blank = _NOT_NEWLINE.sub(b" ", text[start + kept : end])
        parts += [text[at : start + kept], added, blank]
        at = end
    return b"".join([*parts, text[at:]])


def _extract_edited(
    parsed: Parsed, edits: list[_Edit], extract: Callable[[Parsed], FileFacts]
) -> FileFacts:
    source, masked = _edited(parsed.source, edits), _edited(parsed.masked, edits)
    root = parse(parsed.grammar, source).root_node if edits else parsed.root
    facts = extract(parsed._replace(source=source, masked=masked, root=root))
    shifts = list(accumulate([len(edit.added) for edit in edits], initial=0))
    places = [edit.start + edit.kept + shift for edit, shift in zip(edits, shifts, strict=False)]

    def original(offset: int) -> int:
        passed = bisect_left(places, offset)
        return max(
            offset - shifts[passed], places[passed - 1] - shifts[passed - 1] if passed else 0
        )

    for definition in facts.definitions:
        definition.span = (original(definition.span[0]), original(definition.span[1]))
        definition.body_start = definition.body_start and original(definition.body_start)
    return facts
