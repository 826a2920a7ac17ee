"""The languages that get an outline: their definitions are known, and their calls are not."""

import re

from codemoor.core.languages.facts import FileFacts
from codemoor.core.languages.language import Language
from codemoor.core.languages.others import c_family, expressions, repairs, tables
from codemoor.core.languages.others.tokens import rules_for
from codemoor.core.languages.others.walker import OutlineWalker
from codemoor.core.languages.parsing import Parsed, parse

# By grammar.
_OUTLINES = {
    "c": c_family.C,
    "cpp": c_family.C,
    "objc": c_family.OBJC,
    "csharp": tables.CSHARP,
    "kotlin": tables.KOTLIN,
    "swift": tables.SWIFT,
    "scala": tables.SCALA,
    "bash": tables.SHELL,
    "dart": tables.DART,
    "erlang": tables.ERLANG,
    "haskell": tables.HASKELL,
    "ocaml": tables.OCAML,
    "ocaml_interface": tables.OCAML,
    "powershell": tables.POWERSHELL,
    "solidity": tables.SOLIDITY,
    "proto": tables.PROTOBUF,
    "graphql": tables.GRAPHQL,
    "lua": expressions.LUA,
    "r": expressions.R,
    "elixir": expressions.ELIXIR,
    "julia": expressions.JULIA,
    "zig": expressions.ZIG,
    "clojure": expressions.CLOJURE,
    "hcl": expressions.HCL,
}
_GRAMMARS = {"shell": "bash", "protobuf": "proto"}
# A `.h` file may be in C, C++ or Objective-C. The grammar of C++ reads the first two.
_SUFFIX_GRAMMARS = {"h": "cpp", "mli": "ocaml_interface"}
_OBJC = re.compile(rb"\n@(?:interface|protocol)\b")


def variant(name: str) -> Language:
    grammar = _GRAMMARS.get(name, name)
    return Language(
        name=f"others/{name}",
        extract=_extract,
        tokens=rules_for(grammar),
        grammar_for=lambda path: _SUFFIX_GRAMMARS.get(path.rpartition(".")[2], grammar),
        resolves_calls=False,
        checks_arity=False,
    )


def _extract(parsed: Parsed) -> FileFacts:
    parsed = _preprocessed(parsed)
    return OutlineWalker(parsed, _OUTLINES[parsed.grammar]).run()


def _preprocessed(parsed: Parsed) -> Parsed:
    """A second parse, where the first has tripped over valid code."""
    grammar, code, broken = parsed.grammar, parsed.source, parsed.root.has_error
    if grammar in ("c", "cpp", "objc") and (broken or repairs.CLASS_MACRO.search(code)):
        grammar = "objc" if _OBJC.search(b"\n" + code) else grammar
        code = repairs.without_macros(code)
    elif grammar in ("csharp", "swift") and broken:
        code = repairs.without_conditions(code)
    elif grammar == "kotlin":
        code = repairs.with_constructors_joined(code)
    if (grammar, code) == (parsed.grammar, parsed.source):
        return parsed
    return parsed._replace(grammar=grammar, root=parse(grammar, code).root_node)
