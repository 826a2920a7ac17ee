"""Where the guessed token rules do not fit a grammar."""

from collections.abc import Mapping, Sequence

from tree_sitter import Node

from codemoor.core.languages.token_defaults import guess_rewrite
from codemoor.core.languages.token_parts import Part, Rewrite, nothing, operands, statements, text
from codemoor.core.languages.tokens import TokenRules

_AS_WRITTEN = guess_rewrite("string")
_ANY = guess_rewrite("expression")
_ELIXIR_DOCS = (b"@doc ", b"@moduledoc ", b"@typedoc ")


def _elixir_attribute(node: Node, parent: Node) -> Sequence[Part]:
    return () if text(node).startswith(_ELIXIR_DOCS) else _ANY(node, parent)


def _laid_out(node: Node, parent: Node) -> Sequence[Part]:
    """Only indentation tells where it ends."""
    return (b"{", *statements(part for part in operands(node) if part.type != "haddock"), b"}")


def _scala_block(node: Node, parent: Node) -> Sequence[Part]:
    """An expression that is moved to the next line is the same expression."""
    inner = operands(node)
    return inner if len(inner) == 1 else _laid_out(node, parent)


def _strings(node_types: str) -> dict[str, Rewrite]:
    return dict.fromkeys(node_types.split(), _AS_WRITTEN)


_REWRITES: Mapping[str, Mapping[str, Rewrite]] = {
    "elixir": {**_strings("sigil charlist quoted_atom"), "unary_operator": _elixir_attribute},
    "graphql": {"description": nothing},
    "haskell": {
        **dict.fromkeys(("do", "alternatives", "local_binds"), _laid_out),
        "haddock": nothing,
    },
    "hcl": _strings("quoted_template template_literal"),
    "scala": {"indented_block": _scala_block},
    "zig": _strings("STRINGLITERALSINGLE LINESTRING CHAR_LITERAL"),
}
# `[a; b]` is not `[a b]`.
_SEMICOLONS_COUNT = ("erlang", "julia", "ocaml")


def rules_for(grammar: str) -> TokenRules:
    own = _REWRITES.get(grammar, {})
    return TokenRules(
        rewrite_for=lambda node_type: own.get(node_type) or guess_rewrite(node_type),
        optional=frozenset(() if grammar in _SEMICOLONS_COUNT else (b";",)),
    )
