"""Measures fingerprints in both directions on real code.

    python benchmarks/formatters.py FOLDER...              # formatting must change none
    python benchmarks/formatters.py --mutate 2000 FOLDER...  # one changed token must change one

The formatters are taken from PATH, and run on a temporary copy. Prettier's plugins for Java,
PHP and Ruby are looked up from the working directory.
"""

import argparse
import difflib
import random
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from codemoor.core.languages.parsing import parse
from codemoor.core.languages.tokens import TokenRules, tokens
from codemoor.core.notes.fingerprint import Fingerprint, fingerprint


class Language(NamedTuple):
    grammars: dict[str, str]
    definitions: str
    formatters: dict[str, str]


PRETTIER = "prettier --write --no-config --no-editorconfig --log-level silent"
RUSTFMT = "rustfmt --edition 2021 --config-path /dev/null --config "
LANGUAGES = {
    "python": Language(
        {".py": "python"},
        "function_definition class_definition",
        {
            "black 50": "black -q -W1 --fast --config /dev/null -l 50",
            "black 160 preview": "black -q -W1 --fast --config /dev/null -l 160 -C --preview",
            "ruff 60 tabs": "ruff format -q --isolated --no-cache --line-length 60"
            """ --config 'format.quote-style="single"' --config 'format.indent-style="tab"'""",
            "ruff imports": "ruff check -q --isolated --no-cache --select I --fix-only",
        },
    ),
    "typescript": Language(
        {".ts": "typescript", ".tsx": "tsx", ".js": "javascript", ".mjs": "javascript"},
        "function_declaration generator_function_declaration method_definition class_declaration"
        " abstract_class_declaration interface_declaration type_alias_declaration enum_declaration",
        {
            "prettier 40": f"{PRETTIER} --print-width 40 --no-semi --single-quote --use-tabs"
            " --jsx-single-quote --arrow-parens avoid --quote-props consistent",
            "prettier 200": f"{PRETTIER} --print-width 200 --trailing-comma none",
        },
    ),
    "go": Language(
        {".go": "go"},
        "function_declaration method_declaration type_spec",
        {"gofmt -s": "gofmt -s -w", "gofumpt": "gofumpt -w"},
    ),
    "rust": Language(
        {".rs": "rust"},
        "function_item struct_item enum_item trait_item impl_item macro_definition",
        {
            "rustfmt 60": RUSTFMT + "max_width=60,hard_tabs=true,match_arm_leading_pipes=Always,"
            "match_block_trailing_comma=true,use_field_init_shorthand=true",
            "rustfmt 180": RUSTFMT + "max_width=180,use_small_heuristics=Max,style_edition=2024",
        },
    ),
    "java": Language(
        {".java": "java"},
        "method_declaration constructor_declaration class_declaration interface_declaration"
        " enum_declaration record_declaration",
        {
            "prettier 60": f"{PRETTIER} --plugin prettier-plugin-java --print-width 60",
            "google-java-format": "google-java-format -i --skip-removing-unused-imports",
        },
    ),
    "php": Language(
        {".php": "php"},
        "function_definition method_declaration class_declaration interface_declaration"
        " trait_declaration",
        {"prettier 60": f"{PRETTIER} --plugin @prettier/plugin-php --print-width 60"},
    ),
    "ruby": Language(
        {".rb": "ruby"},
        "method singleton_method class module",
        {
            "prettier 60": f"{PRETTIER} --plugin @prettier/plugin-ruby --print-width 60",
            "rubocop": "rubocop -a --force-default-config --cache false --only Layout,"
            "Style/StringLiterals,Style/HashSyntax,Style/BlockDelimiters,Style/IfUnlessModifier,"
            "Style/MethodDefParentheses,Style/RedundantParentheses,Style/WordArray,Style/Semicolon,"
            "Style/PercentLiteralDelimiters,Style/RegexpLiteral,Style/NumericLiterals",
        },
    ),
    "other": Language(
        {".c": "c", ".cpp": "cpp", ".cs": "csharp", ".sh": "bash"},
        "function_definition method_declaration class_declaration",
        {
            "clang-format GNU": "clang-format -i --style=GNU",
            "shfmt": "shfmt -w -i 2 -bn -sr",
        },
    ),
}
# A formatter that reads only some of a language's files.
READS = {"clang-format": (".c", ".cpp", ".cs"), "shfmt": (".sh",)}
SKIPPED_FOLDERS = {"node_modules", ".git", "target"}
# Finds words and operators without the grammar, so that text which has no node is tried too.
WORD = re.compile(rb"\w+|[-+*/%<>=!&|^?~]+")


class Definition(NamedTuple):
    label: str
    span: tuple[int, int]
    fingerprint: Fingerprint


class File(NamedTuple):
    source: bytes
    root: Node
    rules: TokenRules
    definitions: list[Definition]


def read(source: bytes, suffix: str, language: str) -> File:
    """The file as a whole is its first definition."""
    rules = TokenRules()
    if language != "other":
        rules = import_module(f"codemoor.core.languages.{language}.tokens").TOKENS
    root = parse(LANGUAGES[language].grammars[suffix], source).root_node
    kinds = LANGUAGES[language].definitions.split()
    found = [n for n in descendants(root) if n.is_named and (n.type in kinds or lambda_of(n))]
    bodies = [body.byte_range for node in found if (body := body_of(node)) and is_function(node)]
    whole = (0, len(source))
    print_ = fingerprint(root, source, rules, whole, member_bodies=bodies)
    definitions = [Definition("(file)", whole, print_)]
    for node in found:
        named, body = node.child_by_field_name("name"), body_of(node)
        name = (named.text or b"").decode().strip("'\"") if named else ""
        outer = node.parent if node.parent and node.parent.type == "decorated_definition" else node
        members = [b for b in bodies if node.start_byte < b[0] and b[1] <= node.end_byte]
        print_ = fingerprint(
            root,
            source,
            rules,
            outer.byte_range,
            name=name,
            body_start=body.start_byte if body else None,
            member_bodies=() if is_function(node) else members,
        )
        definitions.append(Definition(name, outer.byte_range, print_))
    return File(source, root, rules, definitions)


def descendants(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def lambda_of(node: Node) -> Node | None:
    """The function in `const f = () => ...`."""
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    while value and value.type == "parenthesized_expression":
        value = value.named_children[-1]
    return value if value and value.type == "arrow_function" else None


def is_function(node: Node) -> bool:
    return bool(lambda_of(node) or re.search("function|method|constructor", node.type))


def body_of(node: Node) -> Node | None:
    return (lambda_of(node) or node).child_by_field_name("body")


def source_of(path: Path) -> bytes:
    return path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def show_difference(
    path: Path, before: File, after: File, old: Definition, new: Definition
) -> None:
    fields = zip(Fingerprint._fields, old.fingerprint, new.fingerprint, strict=True)
    broken = " (parse errors)" if before.root.has_error or after.root.has_error else ""
    print(f"  {path} {old.label}{broken}:", *(field for field, a, b in fields if a != b))
    a, b = (
        [word for word, _, _ in tokens(file.root, file.source, file.rules, definition.span)]
        for file, definition in ((before, old), (after, new))
    )
    changes = difflib.SequenceMatcher(None, a, b).get_opcodes()
    for _, i, j, k, m in [change for change in changes if change[0] != "equal"][:1]:
        print("    -", b" ".join(a[max(0, i - 8) : j + 8])[:200])
        print("    +", b" ".join(b[max(0, k - 8) : m + 8])[:200])


def pair_up(
    old: list[Definition], new: list[Definition]
) -> Iterator[tuple[Definition, Definition]]:
    """By name and order, as a grammar's error can hide a definition on one side."""
    a, b = ([definition.label for definition in side] for side in (old, new))
    for i, j, size in difflib.SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks():
        yield from zip(old[i : i + size], new[j : j + size], strict=True)


def reformat(folder: Path, files: dict[Path, File], language: str, command: list[str]) -> str:
    rewritten = compared = changed = changed_files = unparsed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copies = {path: Path(scratch, path.relative_to(folder)) for path in files}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(files[path].source)
        # A formatter fails on files that it cannot read; the count of rewritten files shows it.
        subprocess.run([*command, *copies.values()], capture_output=True, check=False)
        for path, before in files.items():
            if (source := source_of(copies[path])) == before.source:
                continue
            after = read(source, path.suffix, language)
            if before.root.has_error or after.root.has_error:
                unparsed += 1
            rewritten += 1
            compared += len(before.definitions) - 1
            pairs = list(pair_up(before.definitions, after.definitions))
            changed += len(before.definitions) - len(pairs)
            differing = [(old, new) for old, new in pairs if old.fingerprint != new.fingerprint]
            changed_files += any(old.label == "(file)" for old, _ in differing)
            changed += sum(old.label != "(file)" for old, _ in differing)
            if differing:
                show_difference(path.relative_to(folder), before, after, *differing[-1])
    return (
        f"{changed} of {compared} definitions and {changed_files} of {rewritten} rewritten files"
        f" changed ({unparsed} files have parse errors)"
    )


def mutate(files: dict[Path, File], language: str, count: int) -> str:
    """Changes or deletes one word or operator outside comments, where the result still parses."""
    chance = random.Random(1)
    paths = [
        p for p, file in files.items() if len(file.definitions) > 1 and not file.root.has_error
    ]
    tried = missed = 0
    for _ in range(count * 20 if paths else 0):
        path = chance.choice(paths)
        file = files[path]
        start, end = chance.choice(file.definitions[1:]).span
        word = chance.choice(list(WORD.finditer(file.source, start, end)))
        if is_prose(file.root.descendant_for_byte_range(*word.span()), language):
            continue
        others = (word[0] + b"7", b"") if word[0][:1].isalnum() else (b"+", b"<", b"&&", b"*", b"")
        new = chance.choice([other for other in others if other != word[0]])
        source = file.source[: word.start()] + new + file.source[word.end() :]
        root = parse(LANGUAGES[language].grammars[path.suffix], source).root_node
        if root.has_error:
            continue
        before = fingerprint(file.root, file.source, file.rules, (start, end))
        after = fingerprint(root, source, file.rules, (start, end + len(new) - len(word[0])))
        tried += 1
        if (before.code, before.types) == (after.code, after.types):
            missed += 1
            around = file.source[max(0, word.start() - 30) : word.end() + 30]
            print(f"  {path.name}: {word[0]!r} to {new!r} in {around!r}")
        if tried == count:
            break
    return f"{missed} of {tried} mutations changed nothing"


def is_prose(node: Node | None, language: str) -> bool:
    while node and node.parent:
        is_statement = node.parent.type in ("block", "module", "expression_statement")
        if "comment" in node.type or (
            language == "python" and node.type == "string" and is_statement
        ):
            return True
        node = node.parent
    return False


def time_definitions(files: dict[Path, File]) -> str:
    timings = []
    for file in files.values():
        for label, span, _ in file.definitions[1:]:
            began = time.process_time()
            fingerprint(file.root, file.source, file.rules, span, name=label)
            timings.append((time.process_time() - began, file.source.count(b"\n", *span) + 1))
    if not timings:
        return "no definitions"
    median, (seconds, lines) = sorted(timings)[len(timings) // 2], max(timings, key=lambda t: t[1])
    return f"median {median[0] * 1000:.2f} ms; the longest, {lines} lines, {seconds * 1000:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--mutate", type=int, metavar="COUNT", help="mutations for each folder")
    parser.add_argument("--time", action="store_true", help="CPU time of one fingerprint")
    parser.add_argument("--only", default="", help="run the formatters whose label has this text")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        paths = [
            path
            for path in sorted(folder.rglob("*"))
            if path.is_file() and SKIPPED_FOLDERS.isdisjoint(path.relative_to(folder).parts)
        ]
        for language, (grammars, _, formatters) in LANGUAGES.items():
            files = {
                p: read(source_of(p), p.suffix, language) for p in paths if p.suffix in grammars
            }
            title = f"{Path(*folder.parts[-2:])}, {language}"
            if files and arguments.time:
                print(f"{title}: {time_definitions(files)}")
            elif files and arguments.mutate:
                print(f"{title}: {mutate(files, language, arguments.mutate)}")
            elif files:
                for label, line in formatters.items():
                    command = shlex.split(line)
                    suffixes = READS.get(command[0], grammars)
                    chosen = {path: file for path, file in files.items() if path.suffix in suffixes}
                    if not chosen or arguments.only not in label:
                        continue
                    if shutil.which(command[0]):
                        print(f"{title}, {label}: {reformat(folder, chosen, language, command)}")
                    else:
                        print(f"{title}, {label}: not installed")


if __name__ == "__main__":
    main()
