"""Finds the types that are written in docstrings and type comments, as spans of the source."""

import re
from typing import Final, TypeAlias

Span: TypeAlias = tuple[int, int]
RESULT: Final = "return"  # no parameter has this name

_TYPE = rb"(?P<type>[^\n]+?)"
_NAME = rb"(?P<name>\w+)"
# Each form, after a marker that is cheap to search for.
_FORMS = [
    (marker, re.compile(pattern, re.M))
    for marker, pattern in (
        # Sphinx and Epytext
        (b":param ", rb":param +(?P<type>[^:\n]+?) +" + _NAME + rb":"),
        (b"type ", rb"[:@]type +" + _NAME + rb": *" + _TYPE + rb" *$"),
        (b"rtype:", rb"[:@]rtype: *" + _TYPE + rb" *$"),
        # Google
        (b"):", rb"^[ \t]+" + _NAME + rb" \(" + _TYPE + rb"\):"),
        (b"Returns:", rb"Returns:\n[ \t]+(?P<type>[^:\n]+):"),
        # NumPy
        (b"---", rb"^[ \t]+" + _NAME + rb" : " + _TYPE + rb" *$"),
        (b"---", rb"Returns\n[ \t]+-+\n[ \t]+(?:\w+ : )?" + _TYPE + rb" *$"),
    )
]
# Without roles, quotes and a trailing ", optional".
_BARE = re.compile(rb"(?::[\w:]+:|[LC]\{)?[`~.]*([^`}]+?)[`}.]*(?:, (?:optional|default.*))?")
_COMMENT = re.compile(rb"[ \t,]*# *type: *+(?!ignore)([^#\n]*[^#\s])")
_SIGNATURE_COMMENT = re.compile(rb"# *type: *(\(.*\)) *-> *([^#\n]*[^#\s])")


def documented(source: bytes, start: int, end: int) -> dict[str, Span]:
    """The type of each parameter that this docstring describes, and that of the RESULT."""
    found: dict[str, Span] = {}
    text = source[start:end]
    for marker, form in _FORMS:
        for match in form.finditer(text) if marker in text else ():
            if bare := _BARE.fullmatch(text, *match.span("type")):
                name = match["name"].decode() if "name" in form.groupindex else RESULT
                found.setdefault(name, (start + bare.start(1), start + bare.end(1)))
    return found


def commented(source: bytes, at: int) -> Span | None:
    """The type in a comment that follows this place on its line."""
    match = _COMMENT.match(source, at)
    return match.span(1) if match else None


def commented_signature(source: bytes, start: int, end: int) -> tuple[Span, Span] | None:
    """The two sides of `# type: (A, B) -> C`."""
    match = _SIGNATURE_COMMENT.search(source, start, end)
    return (match.span(1), match.span(2)) if match else None
