"""Rewrites for a grammar that has no rules of its own, guessed from the names of its nodes.

Where the language is unknown, doubt is settled by counting the difference.
"""

import re
from collections.abc import Sequence
from functools import cache

from tree_sitter import Node

from codemoor.core.languages.token_literals import spell_number, split_string, string
from codemoor.core.languages.token_parts import (
    STATEMENT,
    Part,
    Rewrite,
    Unordered,
    children,
    operands,
    text,
    with_hidden_text,
    with_semicolons,
)

_TEXT = re.compile(r"(^|_)(string|str|char|character|heredoc|regex|rune|scalar)(_|$)")
_INTERPOLATION = re.compile(r"^interpolat(ion|ed_expression)$|^command_substitution$")
_NUMBER = re.compile(r"(number|integer|int|float|floating_point|real|hex|long)(_literal)?")
_STATEMENTS = re.compile(
    r"(.*_)?(block|statements|suite)|statement_list|compound_statement|do_group|import_list"
)
_IMPORT = re.compile(r"import(_declaration|_header|_statement)|using_directive|preproc_include")
_MACRO_WORDS = re.compile(
    rb"""//.*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[^\s\\])""", re.DOTALL
)
_OPENS_OPERAND = ("return", "=", "(", ",")
_ENDS_OPERAND = (";", ")", ",", "")


@cache
def guess_rewrite(node_type: str) -> Rewrite:
    if "comment" in node_type:
        return _shebang
    if node_type in _BY_NAME:
        return _BY_NAME[node_type]
    if _TEXT.search(node_type):
        return _string
    if node_type.startswith("preproc_"):
        return _directive
    if _NUMBER.fullmatch(node_type):
        return _number
    if _STATEMENTS.fullmatch(node_type) or node_type.startswith("block_"):
        return _statements
    return _any_node


def _any_node(node: Node, parent: Node) -> Sequence[Part]:
    return _statements(node, parent) if node == parent else with_hidden_text(node, parent)


def _statements(node: Node, parent: Node) -> Sequence[Part]:
    """A line end may be all that parts two statements, and indentation all that nests them."""
    parts: list[Part] = []
    imports: list[Sequence[Part]] = []
    for part in with_hidden_text(node, parent):
        if isinstance(part, bytes) or not part.is_named or "comment" in part.type:
            parts.append(part)
        elif _IMPORT.fullmatch(part.type):
            if not imports:
                parts.append(Unordered(imports))
            imports.append((STATEMENT, part))
        elif part.type != "empty_statement":
            imports = []
            parts += (part,) if part.type == "command" else (STATEMENT, part)
    indented = "block" in node.type or "suite" in node.type
    return (b"{", *parts, b"}") if indented and not text(node).startswith(b"{") else parts


def _shebang(node: Node, parent: Node) -> Sequence[Part]:
    return text(node).split() if node.start_byte == 0 and text(node).startswith(b"#!") else ()


def _string(node: Node, parent: Node) -> Sequence[Part]:
    """As written, with its quotes, which differ in meaning in many languages."""
    holes = [child for child in node.children if _INTERPOLATION.search(child.type)]
    return string(split_string(node, node.start_byte, node.end_byte, holes, bytes))


def _directive(node: Node, parent: Node) -> Sequence[Part]:
    """`#  define` is `#define`."""
    return [
        b"".join(text(part).split()) if isinstance(part, Node) and _is_keyword(part) else part
        for part in with_hidden_text(node, parent)
    ]


def _is_keyword(node: Node) -> bool:
    return not node.child_count and text(node).startswith(b"#")


def _substitution(node: Node, parent: Node) -> Sequence[Part]:
    """Backticks are `$(...)`."""
    parts = with_hidden_text(node, parent)
    return (b"$(", *parts[1:-1], b")") if text(node).startswith(b"`") else parts


def _number(node: Node, parent: Node) -> Sequence[Part]:
    written = text(node)
    return (spell_number(written) if written[:1].isdigit() else written,)


def _group(node: Node, parent: Node) -> Sequence[Part]:
    """With no table of operators, only parentheses round a word or a whole operand can go."""
    inner = operands(node)
    if len(inner) != 1 or "comma" in inner[0].type:
        return with_hidden_text(node, parent)
    before, after = _neighbour(node, "prev_sibling"), _neighbour(node, "next_sibling")
    if (before in _OPENS_OPERAND and after in _ENDS_OPERAND) or not inner[0].child_count:
        return inner
    return with_hidden_text(node, parent)


def _neighbour(node: Node, direction: str) -> str:
    found: Node | None = getattr(node, direction)
    while found and "comment" in found.type:
        found = getattr(found, direction)
    return found.type if found else ""


def _adjacent_strings(node: Node, parent: Node) -> Sequence[Part]:
    written = [text(child) for child in children(node)]
    if all(word.startswith(b'"') for word in written):
        return string((b'"', *(word[1:-1] for word in written), b'"'))
    return written


def _loop_header(node: Node, parent: Node) -> Sequence[Part]:
    parts = with_hidden_text(node, parent)
    end = max(
        (at for at, c in enumerate(parts) if isinstance(c, Node) and c.type in (")", "))")),
        default=0,
    )
    return (*with_semicolons(parts[:end]), *parts[end:])


_BY_NAME: dict[str, Rewrite] = {
    "parenthesized_expression": _group,
    "concatenated_string": _adjacent_strings,
    "heredoc_redirect": with_hidden_text,
    "command_substitution": _substitution,
    "for_statement": _loop_header,
    "c_style_for_statement": _loop_header,
    "preproc_arg": lambda node, parent: [w for w in _MACRO_WORDS.findall(text(node)) if w],
    # In a shell, `a b` is not two commands, and `$a$b` is not two words.
    "command": lambda node, parent: (STATEMENT, *with_hidden_text(node, parent)),
    "concatenation": lambda node, parent: (b'"', *with_hidden_text(node, parent), b'"'),
}
