"""Finds symbols by keywords."""

import math

from codemoor.core.answers.codemap import CodeMap
from codemoor.core.languages import facts as f
from codemoor.core.search.terms import query_terms, split
from codemoor.core.store.reader import Symbol

_POOL = 150
_ABOUT_TESTS = {"test", "tests", "spec", "fixture", "mock"}


def search(codemap: CodeMap, query: str, most: int) -> list[Symbol]:
    """Exact names first. Then by text, lifting what many files use and lowering tests."""
    words = query_terms(query)
    name = query.strip().replace("::", ".").replace("#", ".")
    matches = codemap.reader.matching(any_of(words), max(_POOL, 3 * most)) if words else []
    best = max((score for _, score in matches), default=0) or 1
    scores = {symbol: score / best for symbol, score in matches}
    for symbol in codemap.named(name.rpartition(".")[2])[:500]:
        if f".{symbol.key}".lower().endswith(f".{name}".lower()):
            scores[symbol] = 100 if f".{symbol.key}".endswith(f".{name}") else 10
    using = codemap.reader.using_files([symbol.id for symbol in scores])
    asked, about_tests = set(words), not _ABOUT_TESTS.isdisjoint(words)

    def rank(symbol: Symbol) -> tuple[float, str]:
        parts = set(split(symbol.name))
        score = scores[symbol] * (1 + 0.08 * math.log1p(using.get(symbol.id, 0)))
        score *= 1 + 0.3 * len(parts & asked) / max(len(parts), 1)
        score *= 0.5 if symbol.flags & f.TEST and not about_tests else 1
        score *= 0.7 if symbol.flags & (f.LOCAL | f.IMPLIED) or symbol.kind in f.VALUE_KINDS else 1
        score *= 0.5 if "#" in symbol.key and symbol.flags & f.SIGNATURE else 1
        return -score, symbol.address

    return sorted(scores, key=rank)[:most]


def any_of(words: list[str]) -> str:
    """An FTS5 query. The words hold only letters, so quoting makes each plain text."""
    return " OR ".join(f'"{word}"' for word in words)
