"""The words by which a symbol is found. They are sorted, so that no source can be read back."""

import re
from collections.abc import Iterable

_WORD_BYTES = bytes(b if chr(b).isalnum() or b > 127 else 32 for b in range(256))
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\da-zA-Z_]+")
_DIGIT = re.compile(r"\d")
_COMMON = frozenset(
    [
        "an",
        "and",
        "as",
        "at",
        "be",
        "by",
        "const",
        "def",
        "else",
        "false",
        "fn",
        "for",
        "from",
        "func",
        "function",
        "if",
        "in",
        "is",
        "it",
        "let",
        "new",
        "none",
        "not",
        "null",
        "of",
        "on",
        "or",
        "pub",
        "public",
        "return",
        "self",
        "the",
        "this",
        "to",
        "true",
        "var",
        "void",
        "with",
    ]
)
_ASKING = frozenset(
    [
        "a",
        "about",
        "are",
        "can",
        "did",
        "do",
        "does",
        "how",
        "i",
        "our",
        "should",
        "that",
        "we",
        "what",
        "when",
        "where",
        "which",
        "who",
        "why",
        "you",
    ]
)


class _Split(dict[bytes, tuple[str, ...]]):
    def __missing__(self, word: bytes) -> tuple[str, ...]:
        text = word.decode(errors="ignore")
        # A long word with digits in it is a hash or a key, not a name.
        parts = [] if len(text) > 15 and len(_DIGIT.findall(text)) > 2 else split(text)
        if len(self) > 200_000:
            self.clear()
        kept = self[word] = tuple([p for p in parts if 1 < len(p) < 25 and p not in _COMMON])
        return kept


_split = _Split()


def split(text: str) -> list[str]:
    """`parseHTTPHeader` and `parse_http_header` both give parse, http, header."""
    return [part.lower() for part in _PARTS.findall(text)]


def terms(masked: bytes) -> str:
    words: Iterable[tuple[str, ...]] = map(
        _split.__getitem__, set(masked.translate(_WORD_BYTES).split())
    )
    return " ".join(sorted(set().union(*words)))


def name_terms(name: str) -> str:
    """Its parts, and the whole of it as one word."""
    parts = split(name)
    return " ".join(sorted({*parts, "".join(parts)}))


def query_terms(query: str) -> list[str]:
    """The words of a question that tell things apart, and each identifier as one word."""
    words: dict[str, None] = {}
    for written in re.findall(r"\w+", query[:2000])[:64]:
        parts = split(written)
        words |= dict.fromkeys(filter(None, (*parts, "".join(parts))))
    return [word for word in words if word not in _COMMON and word not in _ASKING] or list(words)
