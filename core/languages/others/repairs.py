"""Blanks the directives, macros and line breaks that grammars cannot parse. Offsets stay.

The patterns also match some real code. So their result serves only to find definitions, and
fingerprints are made from the file as it is.
"""

import re

_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*?(?=/\*|$)", re.M)
_NAME = rb"_*[A-Z][A-Z0-9]*_[A-Z0-9_]+\b"
_ARGUMENTS = rb"\((?:[^()\n]|\([^()\n]*\))*\)"
_USE = rb"%s(?:%s)?" % (_NAME, _ARGUMENTS)
# `class API Name {` parses without an error, as a function.
CLASS_MACRO = re.compile(
    rb"(?:class|struct)\s+([A-Z][A-Z0-9_]+(?:%s)?)\s+(?!final\b)\w+\s*(?:final\s*)?(?:\{|:[^:])"
    % _ARGUMENTS
)
LEADING_MACROS = re.compile(rb"[ \t]*((?:%s +)+)" % _USE)
_MACROS = (
    CLASS_MACRO,
    # Alone on a line, as `Q_OBJECT` is, and no enumerator or argument.
    re.compile(rb"(?<![,\\(])\n[ \t]*(%s)[ \t]*(?=\n(?!\s*[{}),]))" % _USE),
    # Before a declaration's type.
    re.compile(rb"\n[ \t]*(?:(?:static|extern|inline) )*(%s)(?= ~| [\w:<>]+[ *&]+[\w~])" % _USE),
    # After a declarator.
    re.compile(rb"(?:\)|\bconst|\boverride|\bnoexcept)((?:\s+%s)+)(?=\s*[;{=])" % _USE),
    re.compile(rb" ((?:[A-Z_]*GUARDED_BY|NS_(?!ENUM|OPTIONS)[A-Z_]+|API_[A-Z]+)%s);" % _ARGUMENTS),
)
_OBJC_ENUM = re.compile(rb"typedef\s+NS_(?:ENUM|OPTIONS)\([^,()]*,(\s*\w+\s*)\)")
_KOTLIN_CONSTRUCTOR = re.compile(
    rb"class \w+(?:<.*>)?((?:\s++(?://.*+|@[\w.]++(?:\(.*\))?+|private|internal|protected|public"
    rb"|actual))*+\s++)constructor\("
)
_NOT_LINE_END = re.compile(rb"[^\n]")


def without_conditions(source: bytes) -> bytes:
    """All branches stay, but for later ones that open or close what the first already does."""
    code = bytearray(source)
    alternative = None
    for found in _CONDITIONAL.finditer(source):
        if alternative is not None and found[1] != b"if":
            branch = source[alternative : found.start()]
            if any(branch.count(pair[0]) != branch.count(pair[1]) for pair in (b"{}", b"()")):
                _blank(code, alternative, found.start())
        alternative = found.end() if found[1] == b"el" else None
        _blank(code, *found.span())
    return bytes(code)


def without_macros(source: bytes) -> bytes:
    code = bytearray(without_conditions(source))
    for pattern in _MACROS:
        for found in pattern.finditer(bytes(code)):
            _blank(code, *found.span(1))
    for found in _OBJC_ENUM.finditer(source):
        _blank(code, *found.span())
        code[found.start() : found.start() + 4] = b"enum"
        code[found.start(1) : found.end(1)] = found[1]
    return bytes(code)


def with_constructors_joined(source: bytes) -> bytes:
    """Kotlin's grammar ends a class at a line break before its primary constructor."""
    code = bytearray(source)
    for found in _KOTLIN_CONSTRUCTOR.finditer(source):
        if b"\n" in found[1]:
            code[found.start(1) : found.end(1)] = b" " * len(found[1])
    return bytes(code)


def _blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = _NOT_LINE_END.sub(b" ", code[start:end])
