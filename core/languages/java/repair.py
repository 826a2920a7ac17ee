"""Balances the brackets of half-typed code, as one open brace makes a parser lose all after it."""

import re

_TEXT = re.compile(
    rb'//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\\n])*\'', re.S
)
_LINE_START = re.compile(rb"^[ \t]*(?=\S)", re.M)
_NOT_LINE_END = re.compile(rb"[^\n]")


def repaired(source: bytes) -> bytes:
    """Every byte keeps its place. Indentation tells where a block was meant to end."""
    code = bytearray(_TEXT.sub(lambda text: _blank(text[0]), source))
    result = bytearray(source)

    def erase(start: int, end: int) -> None:
        code[start:end] = result[start:end] = _blank(source[start:end])

    last_at: dict[bytes, int] = {}  # by indentation, where the last line with it starts
    for line in _LINE_START.finditer(bytes(code)):
        indent, start = line[0], line.end()
        if indent and indent in last_at and code.startswith(b"}", start):
            opening = code.find(b"{", last_at[indent], start) + 1
            if opening and not _is_balanced(code[opening:start]):
                erase(opening, start)
        last_at[indent] = start
    if code.count(b"{") > code.count(b"}"):
        # It breaks off. The statement that it breaks off in goes, with any `for (;;` it is part of.
        end = max(code.rfind(mark) for mark in (b";", b"{", b"}")) + 1
        line_start = code.rfind(b"\n", 0, end) + 1
        is_whole = code.count(b"(", line_start, end) == code.count(b")", line_start, end)
        erase(end if is_whole else line_start, len(source))
    return bytes(result) + b"}" * (code.count(b"{") - code.count(b"}"))


def _blank(text: bytes) -> bytes:
    return _NOT_LINE_END.sub(b" ", text)


def _is_balanced(code: bytearray) -> bool:
    return all(code.count(opener) == code.count(closer) for opener, closer in (b"{}", b"()", b"[]"))
