"""One spelling for each number and string."""

import re
from collections.abc import Callable, Iterable, Sequence

from tree_sitter import Node

from codemoor.core.languages.token_parts import Part, text

# Stands for the backslash of an escape such as \x1b. UTF-8 has no such byte.
_ESCAPE = b"\xfd"
_ESCAPES = re.compile(
    rb"\\([uNx]\{[\w -]+\}|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)", re.DOTALL
)
_WHITE_SPACE = {b"\n": b"", b"n": b"\n", b"t": b"\t"}
_DECIMAL = re.compile(rb"(\d*)(?:(\.)(\d*?)0*)?(?:(e)\+?(-?)0*(\d+))?([a-z]\w*)?")

# What goes between the texts of a string: an interpolated expression.
Piece = bytes | Sequence[Part]


def spell_number(written: bytes, *, floats_differ: bool = True) -> bytes:
    """Drops case, digit separators and idle zeros. `floats_differ` keeps 1.0 apart from 1."""
    written = written.lower().replace(b"_", b"")
    match = _DECIMAL.fullmatch(written)
    if not match:
        return written
    whole, point, fraction, e, sign, exponent, suffix = match.groups(b"")
    point = b"." if fraction or (floats_differ and (point or e)) else b""
    power = e + sign + exponent if exponent.strip(b"0") else b""
    return (whole or b"0") + point + fraction + power + suffix


def number(node: Node, parent: Node) -> Sequence[Part]:
    written = text(node)
    return (written if written.isdigit() else spell_number(written),)


def unescape(
    written: bytes, quotes: bytes = b"'\"", known: re.Pattern[bytes] | None = None
) -> bytes:
    """Resolves the escapes of `quotes` and white space, and drops the case of hex digits.

    With `known`, the backslash of any other escape is an ordinary backslash.
    """

    def spell(match: re.Match[bytes]) -> bytes:
        kind, digits = match[1][:1], match[1][1:]
        if kind == b"\\" or kind in quotes:
            return kind
        if known is not None and not known.match(match[1]):
            return match[0]
        return _WHITE_SPACE.get(kind, _ESCAPE + kind + digits.lower())

    return _ESCAPES.sub(spell, written) if b"\\" in written else written


def unescape_single_quoted(written: bytes) -> bytes:
    """For PHP and Ruby, where only a quote or a backslash can be escaped."""
    return re.sub(rb"\\([\\'])", rb"\1", written)


def split_string(
    node: Node, start: int, end: int, holes: Iterable[Node], read: Callable[[bytes], bytes]
) -> list[Piece]:
    """The content of a string between two offsets of the file, cut at its interpolations.

    Reading the source, and not the string's children, makes this hold for any grammar release.
    """
    written, offset = text(node), node.start_byte
    pieces: list[Piece] = []
    for hole in holes:
        pieces += (read(written[start - offset : hole.start_byte - offset]), (hole,))
        start = hole.end_byte
    pieces.append(read(written[start - offset : end - offset]))
    return pieces


def string(pieces: Iterable[Piece], mark: bytes = b'"') -> list[Part]:
    """One token for each stretch of text, even an empty one, with the interpolations between."""
    parts: list[Part] = []
    stretch = [mark]
    for piece in pieces:
        if isinstance(piece, bytes):
            stretch.append(piece)
        else:
            parts += (b"".join(stretch), *piece)
            stretch = [mark]
    parts.append(b"".join(stretch))
    return parts


def dedent(written: bytes) -> bytes:
    """For text blocks, whose common indentation is layout. A last line of blanks counts for it."""
    lines = written.split(b"\n")
    measured = [line for line in lines[:-1] if line.strip()] + lines[-1:]
    margin = min(len(line) - len(line.lstrip()) for line in measured)
    return b"\n".join(line[margin:] for line in lines)
