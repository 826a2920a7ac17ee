"""Rewrites for a grammar that has no rules of its own, guessed from the names of its nodes."""

from codemoor.core.languages.token_parts import Rewrite, nothing


def guess_rewrite(node_type: str) -> Rewrite | None:
    return nothing if "comment" in node_type else None
