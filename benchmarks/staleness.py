"""Measures whether notes are flagged when they should be, and whether they follow their code.

python benchmarks/staleness.py releases [PACKAGE:OLD:NEW]...
python benchmarks/staleness.py moves [CORPUS]...

Packages come from PyPI, and corpora are those of benchmarks/calls/corpora.json.
"""

import argparse
import ast
import copy
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).parent / "calls"))

from corpus import CACHE, SUFFIXES, read_manifest, source_files, unpacked_root

from codemoor.core.languages import facts as f
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.tokens import tokens
from codemoor.core.notes.code import Code
from codemoor.core.reports.page import JSON
from codemoor.core.workspace import Workspace

RELEASES = (
    "werkzeug:2.3.8:3.0.0",
    "click:8.1.8:8.2.0",
    "urllib3:1.26.20:2.0.2",
    "rich:13.9.4:14.0.0",
    "paramiko:3.5.1:4.0.0",
)
CORPORA = ("py-werkzeug", "ts-rxjs")
Function = ast.FunctionDef | ast.AsyncFunctionDef


@contextmanager
def project(source: Path, paths: Iterable[str], with_git: bool) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        copy_files(source, paths, root)
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
        for command in (("init",), ("add", "."), ("commit", "-m", "Start")) if with_git else ():
            subprocess.run(["git", *identity, *command], cwd=root, check=True, capture_output=True)
        with closing(Workspace(root)) as workspace:
            yield workspace


def copy_files(source: Path, paths: Iterable[str], root: Path) -> None:
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, root / path)


def add_notes(workspace: Workspace, addresses: Iterable[str]) -> dict[str, str]:
    """The id of a note on each."""
    rows = "\n".join(json.dumps({"text": at, "at": [at]}) for at in addresses)
    return {n["text"]: n["id"] for n in workspace.import_notes(rows.encode(), JSON)["notes"]}


# One release, then the next


class Bare(ast.NodeTransformer):
    """Drops what the interpreter does nothing for: docstrings, `pass`, and annotations if asked."""

    def __init__(self, annotations: bool) -> None:
        self.annotations = annotations

    def generic_visit(self, node: ast.AST) -> Any:
        super().generic_visit(node)
        if isinstance(node, ast.Constant):
            node.kind = None
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return None if isinstance(node.value.value, str) else node
        if isinstance(node, ast.Pass):
            return None
        if self.annotations:
            return node
        if isinstance(node, ast.AnnAssign):
            return node.value and ast.Assign([node.target], node.value)
        for field in ("annotation", "returns"):
            if hasattr(node, field):
                setattr(node, field, None)
        return node


class Dumped(NamedTuple):
    line: int
    whole: str
    code: str


def functions(root: Path) -> dict[str, list[Dumped]]:
    found: dict[str, list[Dumped]] = {}

    def walk(node: ast.AST, address: str) -> None:
        for child in ast.iter_child_nodes(node):
            is_named = isinstance(child, Function | ast.ClassDef)
            name = f"{address}{getattr(child, 'name', '')}"
            if isinstance(child, Function):
                dumps = [ast.dump(Bare(kept).visit(copy.deepcopy(child))) for kept in (True, False)]
                found.setdefault(name, []).append(Dumped(child.lineno, *dumps))
            walk(child, name + "." if is_named else address)

    for path in source_files(root, "python"):
        walk(ast.parse((root / path).read_bytes()), f"{path}:")
    return found


def release(package: str, version: str) -> Path:
    corpus = {"id": f"pypi-{package}-{version}", "registry": "pypi", "root": "."}
    return unpacked_root(corpus | {"package": package, "version": version}, CACHE / "releases")


def measure_releases(pair: str, with_git: bool, verbose: bool) -> None:
    package, *versions = pair.split(":")
    old, new = [release(package, version) for version in versions]
    before, after = functions(old), functions(new)
    truth = {}
    for address, definitions in before.items():
        for one in definitions:
            later = after.get(address, [])
            how = "changed" if later else "removed or moved"
            how = "annotations only" if any(one.code == d.code for d in later) else how
            how = "unchanged" if any(one.whole == d.whole for d in later) else how
            truth[f"{address.partition(':')[0]}:{one.line}"] = how, address
    with project(old, source_files(old, "python"), with_git) as workspace:
        add_notes(workspace, truth)
        for path in source_files(old, "python"):
            (workspace.root / path).unlink()
        copy_files(new, source_files(new, "python"), workspace.root)
        notes = workspace.notes(form=JSON)["notes"]
    table: dict[str, Counter[str]] = {}
    expected = {"unchanged": "verified suspect", "annotations only": "suspect", "changed": "stale"}
    for note in notes:
        how, address = truth[note["text"]]
        followed = re.sub(r"#\d+", "", note["anchors"][0]) != address
        outcome = note["state"] + " elsewhere" * followed
        table.setdefault(how, Counter())[outcome] += 1
        if verbose and outcome not in expected.get(how, "orphaned").split():
            print("   ", how, note["text"], address, outcome, *note["anchors"], *note["reasons"])
    print(f"{package} {' to '.join(versions)}, {'with' if with_git else 'without'} git")
    for how, outcomes in sorted(table.items()):
        print(f"  {how}: {outcomes.total()}: {listed(outcomes)}")


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {what}" for what, number in counts.most_common())


# Scripted edits


class Edit(NamedTuple):
    texts: dict[str, str | None]  # None deletes the file
    address: str  # where the note should be afterwards; "" if nowhere
    state: str = "verified"


class Target(NamedTuple):
    code: Code
    own: Definition

    @property
    def address(self) -> str:
        return f"{self.code.path}:{self.own.key}"

    def split(self) -> tuple[str, str, str]:
        """The lines before it, its own, and those after it."""
        lines, own = self.code.text.split("\n"), self.own
        parts = lines[: own.first_line - 1], lines[own.first_line - 1 : own.last_line]
        before, its = ["".join(line + "\n" for line in part) for part in parts]
        return before, its, "\n".join(lines[own.last_line :])


class Script:
    """Each edit is given a symbol, and gives None if it does not apply to it."""

    def __init__(self, codes: dict[str, Code], chance: random.Random) -> None:
        self.codes = codes
        self.chance = chance

    def _renamed(self, target: Target) -> str:
        """Its lines, with its name changed where it is defined and where it calls itself."""
        own, lines = target.own, target.split()[1].split("\n")
        at, end = own.line - own.first_line, own.col + len(own.name)
        lines[at] = lines[at][:end] + "Anew" + lines[at][end:]
        receiver = r"\b(?:self|this)(?:\.|->)" if own.kind == "method" else r"(?<![\w.>:])"
        return re.sub(rf"({receiver}{re.escape(own.name)})(?=\()", r"\1Anew", "\n".join(lines))

    def _moved(self, target: Target, text: str, key: str, state: str = "verified") -> Edit | None:
        path, suffix = target.code.path, Path(target.code.path).suffix
        others = [c for c in self.codes.values() if c.path != path and c.path.endswith(suffix)]
        other = self.chance.choice(others) if others else None
        if target.own.owner or other is None or other.namesakes(key):
            return None
        before, _, after = target.split()
        texts: dict[str, str | None] = {path: before + after, other.path: f"{other.text}\n{text}"}
        return Edit(texts, f"{other.path}:{key}", state)

    def move(self, target: Target) -> Edit | None:
        return self._moved(target, target.split()[1], target.own.name)

    def move_and_rename(self, target: Target) -> Edit | None:
        return self._moved(target, self._renamed(target), target.own.name + "Anew")

    def move_and_change(self, target: Target) -> Edit | None:
        """One name in its body becomes another."""
        code, own = target
        assert code.analysed is not None
        language, parsed, _ = code.analysed
        names = [
            start + len(word)
            for word, start, typed in tokens(parsed.root, parsed.source, language.tokens, own.span)
            if not typed and start >= (own.body_start or own.span[1]) and word != own.name.encode()
            if (node := parsed.root.descendant_for_byte_range(start, start + len(word)))
            and node.type in ("identifier", "name")
        ]
        if not names:
            return None
        at = self.chance.choice(names)
        changed = Code(code.path, (parsed.source[:at] + b"2" + parsed.source[at:]).decode())
        return self._moved(target, Target(changed, own).split()[1], own.name, "stale")

    def rename(self, target: Target) -> Edit | None:
        (code, own), (before, _, after) = target, target.split()
        if target.own.key.endswith(f"{own.name}.{own.name}"):  # a constructor
            return None
        key = re.sub(r"#\d+$", "", own.key) + "Anew"
        return Edit({code.path: before + self._renamed(target) + after}, f"{code.path}:{key}")

    def rename_file(self, target: Target) -> Edit | None:
        old = Path(target.code.path)
        new = old.with_stem(old.stem + "_anew").as_posix()
        return Edit({old.as_posix(): None, new: target.code.text}, f"{new}:{target.own.key}")

    def rename_folder(self, target: Target) -> Edit | None:
        folder, _, name = target.code.path.rpartition("/")
        inside = [path for path in self.codes if path.startswith(folder + "/")]
        if not folder or len(inside) > 40:
            return None
        texts: dict[str, str | None] = dict.fromkeys(inside)
        texts |= {f"{folder}_anew{path[len(folder) :]}": self.codes[path].text for path in inside}
        return Edit(texts, f"{folder}_anew/{name}:{target.own.key}")

    def rename_class(self, target: Target) -> Edit | None:
        """In the code of its file, and in that file's name if it has the class's."""
        code, own = target
        name = own.key.split(".")[-2] if own.kind == "method" and "." in own.key else ""
        if not name.isidentifier() or code.analysed is None:
            return None
        root, source = code.analysed.parsed.root, code.analysed.parsed.source

        def renamed(found: re.Match[bytes]) -> bytes:
            node = root.descendant_for_byte_range(*found.span())
            is_code = node is not None and not re.search("string|comment|text", node.type)
            return found[0] + b"Anew" * is_code

        text = re.sub(rb"\b%s\b" % name.encode(), renamed, source).decode()
        path, key = [re.sub(rf"\b{name}\b(?!/)", name + "Anew", s) for s in (code.path, own.key)]
        return Edit({code.path: None} | {path: text}, f"{path}:{key}")

    def delete(self, target: Target) -> Edit | None:
        before, _, after = target.split()
        return Edit({target.code.path: before + after}, "", "orphaned")

    def delete_file(self, target: Target) -> Edit | None:
        return Edit({target.code.path: None}, "", "orphaned")


EDITS: tuple[Callable[[Script, Target], Edit | None], ...] = (
    Script.move,
    Script.move_and_change,
    Script.rename,
    Script.move_and_rename,
    Script.rename_file,
    Script.rename_folder,
    Script.rename_class,
    Script.delete,
    Script.delete_file,
)


def is_sound(edit: Edit, target: Target) -> bool:
    """Whether the edited code parses, and has the symbol where it was meant to be."""
    codes = {path: Code(path, text) for path, text in edit.texts.items() if text is not None}
    path, _, key = edit.address.partition(":")
    touched = [codes[one] for one in (path, target.code.path) if one in codes]
    return not any(code.is_broken for code in touched) and (
        not key or key in codes[path].definitions
    )


def write_texts(root: Path, texts: dict[str, str | None]) -> None:
    for path, text in texts.items():
        if text is None:
            (root / path).unlink()
        else:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text, "utf-8", newline="")


def outcome_of(workspace: Workspace, note: str, edit: Edit) -> tuple[str, str]:
    found = workspace.note(note, JSON)
    [address], state = found["anchors"], found["state"]
    detail = f"{state} at {address} {found['reasons']}"
    if state == "orphaned":
        return ("not followed" if edit.address else "orphaned"), detail
    if address != edit.address:
        return "WRONG", detail
    if note not in json.dumps(workspace.describe(address, JSON)):
        return "not shown there", detail
    # Its imports stay behind, so what it uses may be out of its reach.
    is_right = state == edit.state or (state == "suspect" and "it uses" in detail)
    return ("followed" if is_right else f"followed but {state}"), detail


def measure_moves(name: str, with_git: bool, each: int, seed: int, verbose: bool) -> Counter[str]:
    corpus = read_manifest(Path(__file__).parent / "calls/corpora.json")[name]
    source = unpacked_root(corpus, CACHE)
    paths = [p for p in source_files(source, corpus["language"]) if not p.endswith(".d.ts")]
    paths = [p for p in paths if p.endswith(SUFFIXES[corpus["language"]]) and "dist/" not in p]
    codes = {path: Code.from_bytes(path, (source / path).read_bytes()) for path in paths}
    codes = {path: code for path, code in codes.items() if code.analysed and not code.is_broken}
    chance = random.Random(seed)
    script = Script(codes, chance)
    targets = [
        Target(code, d)
        for code in codes.values()
        for d in code.definitions.values()
        if d.kind in f.FUNCTION_KINDS and not d.flags & (f.LOCAL | f.SIGNATURE | f.IMPLIED)
    ]
    cases: list[tuple[str, Target, Edit]] = []
    for make in EDITS:
        made = ((target, make(script, target)) for target in chance.sample(targets, len(targets)))
        sound = ((make.__name__, t, edit) for t, edit in made if edit and is_sound(edit, t))
        cases += [case for _, case in zip(range(each), sound, strict=False)]
    table: dict[str, Counter[str]] = {}
    with project(source, codes, with_git) as workspace:
        ids = add_notes(workspace, {_own_address(target) for _, target, _ in cases})
        for kind, target, edit in cases:
            write_texts(workspace.root, edit.texts)
            outcome, detail = outcome_of(workspace, ids[_own_address(target)], edit)
            table.setdefault(kind, Counter())[outcome] += 1
            if verbose and outcome not in ("followed", "orphaned"):
                print(f"    {kind} {target.address} to {edit.address}: {outcome}: {detail}")
            write_texts(
                workspace.root, {p: codes[p].text if p in codes else None for p in edit.texts}
            )
    print(f"{name}, {'with' if with_git else 'without'} git")
    for kind, outcomes in table.items():
        print(f"  {kind}: {listed(outcomes)}")
    return sum(table.values(), Counter())


def _own_address(target: Target) -> str:
    return target.address if "#" in target.own.key else target.address + "#1"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=("releases", "moves"))
    parser.add_argument("names", nargs="*")
    parser.add_argument("--git", choices=("with", "without"), help="by default, both")
    parser.add_argument("--each", type=int, default=30, help="edits of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list what was not as expected")
    args = parser.parse_args()
    os.environ["CODEMOOR_MODEL"] = "none"
    modes = [args.git == "with"] if args.git else [True, False]
    total: Counter[str] = Counter()
    for name in args.names or (RELEASES if args.what == "releases" else CORPORA):
        for with_git in modes:
            if args.what == "releases":
                measure_releases(name, with_git, args.verbose)
            else:
                total += measure_moves(name, with_git, args.each, args.seed, args.verbose)
    if total:
        print(f"in all: {listed(total)}")


if __name__ == "__main__":
    main()
