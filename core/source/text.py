"""Text as the rest of Codemoor sees it, and the one place that converts columns."""

import io
from typing import Literal

Encoding = Literal["utf-8", "utf-16", "utf-32"]


def decode(data: bytes) -> str:
    """Without a byte-order mark, and with "\\n" for every kind of line end."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()


def to_units(line: str, col: int, encoding: Encoding) -> int:
    """A column in code points -> in the code units of an editor's encoding."""
    if encoding == "utf-32" or line.isascii():
        return col
    if encoding == "utf-8":
        return len(line[:col].encode(errors="surrogatepass"))
    return len(line[:col].encode("utf-16-le", "surrogatepass")) // 2


def from_units(line: str, units: int, encoding: Encoding) -> int:
    if encoding == "utf-32" or line.isascii():
        return min(units, len(line))
    if encoding == "utf-8":
        return len(line.encode(errors="replace")[:units].decode(errors="ignore"))
    return len(line.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore"))
