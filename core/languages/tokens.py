"""The one walk that turns a range of a syntax tree into tokens that formatting cannot change.

Fingerprints of these tokens are stored in note files. A change to what the walk or a language's
rules emit for valid code needs a new fingerprint version.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from codemoor.core.languages.token_defaults import guess_rewrite
from codemoor.core.languages.token_parts import (
    STATEMENT,
    Annotation,
    Declaration,
    Part,
    Rewrite,
    Unordered,
)

# The text, the offset that it comes from, and whether it is part of a type annotation.
# A plain tuple, because a large class has tens of thousands.
Token = tuple[bytes, int, bool]

_CLOSERS = frozenset((b")", b"]", b"}", b">"))
_CODE, _ANNOTATION, _DECLARATION = range(3)


class SelfReference(NamedTuple):
    """How a definition mentions itself."""

    bare: bool = True
    receivers: tuple[bytes, ...] = ()
    # For languages where a variable may share a function's name.
    calls_only: bool = False
    # The name of the type that owns it, where the definition has to spell that out.
    owner: Node | None = None


def _any_self_reference(definition: Node) -> SelfReference:
    return SelfReference(receivers=(b"self", b"this", b"Self"))


@dataclass(frozen=True, slots=True)
class TokenRules:
    """What a language's formatters may change. The defaults suit any grammar."""

    # The rewrite for a type of named node. Without one, a node is its children or its text.
    rewrite_for: Callable[[str], Rewrite | None] = guess_rewrite
    # Punctuation that never counts, unless a rewrite emits it as a literal.
    optional: frozenset[bytes] = frozenset((b";",))
    caseless_keywords: bool = False
    # Is given the node that holds the definition's name.
    self_reference: Callable[[Node], SelfReference] = _any_self_reference


def tokens(root: Node, source: bytes, rules: TokenRules, span: tuple[int, int]) -> list[Token]:
    """The normalised tokens of the nodes that lie within `span`."""
    found: list[Token] = []
    for node, parent in _nodes_within(root, *span):
        found += _walk((node,), parent, _CODE, source, rules)
    # Whether a range takes in the mark before it or the separator after it is an accident.
    if found and found[-1][0] in (STATEMENT, b","):
        found.pop()
    first = next((index for index, token in enumerate(found) if not token[2]), None)
    if first is not None and found[first][0] == STATEMENT:
        del found[first]
    return found


def _nodes_within(root: Node, start: int, end: int) -> Iterator[tuple[Node, Node]]:
    # The deepest node that fits, so that a class's only method is not taken for its whole body.
    whole = start <= root.start_byte and root.end_byte <= end
    top = root if whole else root.descendant_for_byte_range(start, end) or root
    pending = [(top, top.parent or top)]
    while pending:
        node, parent = pending.pop()
        if start <= node.start_byte and node.end_byte <= end:
            yield node, parent
        elif node.start_byte < end and start < node.end_byte:
            pending += [(child, node) for child in reversed(node.children)]


def _walk(
    parts: Sequence[Part], owner: Node, mode: int, source: bytes, rules: TokenRules
) -> list[Token]:
    found: list[Token] = []
    rewrite_for, optional, caseless = rules.rewrite_for, rules.optional, rules.caseless_keywords
    frames = [(iter(parts), owner, mode)]
    while frames:
        remaining, owner, mode = frames[-1]
        typed = mode == _ANNOTATION
        for part in remaining:
            if isinstance(part, Node):
                if part.is_named and (rewrite := rewrite_for(part.type)):
                    frames.append((iter(rewrite(part, owner)), part, mode))
                    break
                if part.child_count:
                    frames.append((iter(part.children), part, mode))
                    break
                start = part.start_byte
                word = source[start : part.end_byte].strip()
                if not word or word in optional:
                    continue
                if caseless and not part.is_named:
                    word = word.lower()
            elif isinstance(part, bytes):
                word, start = part, owner.start_byte
            elif isinstance(part, Unordered):
                # Entries are imports and modifiers, which do not nest: this recursion is shallow.
                entries = [_walk(entry, owner, mode, source, rules) for entry in part.entries]
                for _, repeats in groupby(sorted(entries, key=_sort_key), key=_sort_key):
                    found += next(repeats)
                continue
            else:
                frames.append((iter(part.parts), owner, mode or _mode_of(part)))
                break
            if word in _CLOSERS and found and found[-1][0] == b",":
                found.pop()
            found.append((word, start, typed))
        else:
            frames.pop()
    return found


def _mode_of(part: Annotation | Declaration) -> int:
    return _ANNOTATION if isinstance(part, Annotation) else _DECLARATION


def _sort_key(entry: list[Token]) -> tuple[list[bytes], list[bytes]]:
    # Code first, so that annotations have no say in its order.
    return [word for word, _, typed in entry if not typed], [word for word, _, _ in entry]
