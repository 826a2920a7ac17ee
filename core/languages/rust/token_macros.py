"""rustfmt formats a macro's arguments as code, but the grammar sees only brackets and words."""

from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.token_parts import LONE_COMMA, Part, children, text

_JUMPS = (b"return", b"break", b"continue")
_BEFORE_TUPLE = (b"(", b"[", b"{", b",", b"=", b"=>", b"==", b"!=", b"&", b";", b":", b"return")


def macro_arguments(node: Node, parent: Node) -> Sequence[Part]:
    found = children(node)
    if len(found) < 2:
        return found
    brackets: tuple[Part, Part] = (found[0], found[-1])
    if parent.type == "macro_invocation" and _word(parent.children[0]) == b"vec":
        brackets = (b"[", b"]")
    has_arms = any(part.type == "=>" for part in found)
    parts: list[Part] = []
    # The words before the one in hand, as written.
    before = [b"", _word(found[0])]
    pending: list[Node | bytes] = [*reversed(_without_idle_end(found[1:-1]))]
    while pending:
        part = pending.pop()
        word = part if isinstance(part, bytes) else _word(part)
        if word == b">>":
            # Two brackets that close, which a line end or a comma may come between.
            parts += (b">", b">")
        elif isinstance(part, bytes) or part.type != "token_tree":
            leading_pipe = has_arms and word == b"|" and before[-1] in (b"{", b",")
            if not leading_pipe and (word, before[-1]) != (b",", b","):
                parts.append(part)
        elif (inner := _sole_expression(part, before[-1])) is not None:
            pending += (b",", *reversed(inner)) if before[-1] == b"=>" else reversed(inner)
            continue
        else:
            parts += _nested(part, before)
            if before[-1] == b"=>" and word == b"{":
                pending.append(b",")
        before = [before[-1], word]
    return (brackets[0], *parts, brackets[1])


def _word(node: Node) -> bytes:
    """A word's text, or the bracket that opens a tree."""
    return text(node.children[0] if node.type == "token_tree" and node.children else node)


def _without_idle_end(inner: list[Node]) -> list[Node]:
    """Drops the semicolon after a closing `return`, `break` or `continue`."""
    words = [_word(part) for part in inner]
    if words[-1:] != [b";"]:
        return inner
    starts = [at for at in range(len(words)) if at == 0 or words[at - 1] in (b";", b"{")]
    last = max((at for at in starts if words[at - 1] == b";"), default=0)
    return inner[:-1] if any(words[at] in _JUMPS for at in starts if at >= last) else inner


def _sole_expression(tree: Node, before: bytes) -> list[Node] | None:
    """The content of the braces round a match arm or a closure body, if they are optional."""
    if before not in (b"=>", b"|", b"||") or _word(tree) != b"{":
        return None
    inner = _without_idle_end(children(tree)[1:-1])
    return inner if inner and all(_word(part) != b";" for part in inner) else None


def _nested(tree: Node, before: list[bytes]) -> Sequence[Part]:
    found = children(tree)
    commas = [at for at, part in enumerate(found) if part.type == ","]
    if _word(tree) == b"(" and before[-1] in _BEFORE_TUPLE and commas == [len(found) - 2]:
        return (tree, LONE_COMMA)
    return (tree,)
