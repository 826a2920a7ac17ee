"""From a file's bytes to its facts, with the limits on what is read."""

import re
import sys
from functools import cache
from typing import NamedTuple

from codemoor.core.errors import Skipped
from codemoor.core.languages.facts import FileFacts
from codemoor.core.languages.language import Language
from codemoor.core.languages.parsing import Parsed, parse
from codemoor.core.redaction import mask
from codemoor.core.source.text import decode

# Walkers and the evaluator recurse. This allows at least a thousand levels of nesting.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 8000))

MINIFIED_LINE = 1000  # the mean length from which a file counts as minified
_CONFLICT = re.compile(rb"^<{7} ", re.M)
_MARKER = re.compile(rb"^(?:[<>|]{7} .*|={7})$", re.M)


class Analysed(NamedTuple):
    language: Language
    parsed: Parsed
    facts: FileFacts


def text_of(language: Language | None, data: bytes) -> str:
    if b"\0" in data[:8000]:
        raise Skipped("binary, or not UTF-8")
    return ((language and language.decode) or decode)(data)


def read(language: Language, path: str, text: str) -> tuple[Parsed, FileFacts]:
    source = text.encode(errors="replace")
    if len(source) > 20 * MINIFIED_LINE and len(source) > MINIFIED_LINE * source.count(b"\n"):
        raise Skipped(f"minified: its lines average over {MINIFIED_LINE:,} bytes")
    code = language.code_of(path, source) if language.code_of else source
    # Merge markers would swallow the code around them; without them both sides can be read.
    conflict = _CONFLICT.search(code) if b"<<<<<<<" in code else None
    if conflict:
        code = _MARKER.sub(lambda marker: b" " * len(marker[0]), code)
    grammar = language.grammar_for(path)
    parsed = Parsed(path, grammar, source, mask(source), parse(grammar, code).root_node)
    try:
        facts = language.extract(parsed)
    except RecursionError:
        raise Skipped("nested too deeply") from None
    if conflict:
        line = source.count(b"\n", 0, conflict.start()) + 1
        facts.problem = f"syntax error on line {line}: a merge conflict"
    return parsed, facts


def analyse(language: Language, path: str, text: str) -> Analysed:
    return Analysed(language, *read(language, path, text))


@cache
def prelude_facts(language: Language) -> FileFacts:
    return read(language, "", language.prelude.read_text("utf-8") if language.prelude else "")[1]
