"""The shape of a repository or a folder: its parts, how they lean on each other, its centre."""

from collections import Counter
from typing import NamedTuple

from codemoor.core.answers.codemap import CodeMap
from codemoor.core.languages import facts as f
from codemoor.core.source.paths import is_test, is_within
from codemoor.core.store.reader import Symbol
from codemoor.core.store.records import FileRow

_MOST_PARTS = 16
_CENTRAL = 24


class Part(NamedTuple):
    path: str  # a file, a folder with "/", or a folder's own files with "/*"
    files: int
    lines: int
    uses: list[str]  # other parts, the most used first
    doc: str


class Structure(NamedTuple):
    files: list[FileRow]
    parts: list[Part]
    central: list[tuple[Symbol, int]]  # each with the number of other files that use it


def structure(codemap: CodeMap, folder: str) -> Structure:
    return codemap.kept(("structure", folder), lambda: _structure(codemap, folder))


def _structure(codemap: CodeMap, folder: str) -> Structure:
    every = [file for file in codemap.files.values() if file.language and not file.skipped]
    files = [file for file in every if is_within(file.path, folder)]
    shown = [file for file in files if not is_test(file.path)] or files
    groups = _divided(folder, shown)
    part_of = {file.id: name for name, group in groups.items() for file in group}
    users = {file.id for file in every if not is_test(file.path)} | part_of.keys()
    using: Counter[int] = Counter()
    leaning: dict[str, Counter[str]] = {name: Counter() for name in groups}
    for file, target, home in codemap.reader.links(users):
        if home in part_of:
            using[target] += 1
            if file in part_of and part_of[file] != part_of[home]:
                leaning[part_of[file]][part_of[home]] += 1
    parts = [
        Part(name, len(group), _lines(group), _most(leaning[name], 4), _doc(codemap, name, group))
        for name, group in sorted(groups.items(), key=lambda item: (-_lines(item[1]), item[0]))
    ]
    symbols = codemap.symbols(sorted(using, key=lambda one: (-using[one], one))[: 10 * _CENTRAL])
    telling = [
        s for s in symbols.values() if s.kind in f.TYPE_KINDS | f.FUNCTION_KINDS | {"constant"}
    ]
    central = [(s, using[s.id]) for s in telling if s.name not in ("__init__", "constructor")]
    return Structure(files, parts, central[:_CENTRAL])


def _lines(files: list[FileRow]) -> int:
    return sum(file.lines for file in files)


def _most(counts: Counter[str], most: int) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:most]


def _children(folder: str, files: list[FileRow]) -> dict[str, list[FileRow]]:
    prefix = folder and folder.rstrip("/") + "/"
    groups: dict[str, list[FileRow]] = {}
    for file in files:
        name, slash, _ = file.path.removeprefix(prefix).partition("/")
        groups.setdefault(f"{prefix}{name}/" if slash else f"{prefix or './'}*", []).append(file)
    return groups


def _divided(folder: str, files: list[FileRow]) -> dict[str, list[FileRow]]:
    """Open the largest part while it is over a quarter of the whole."""
    groups = _children(folder, files)
    while groups and len(groups) < 2 * _MOST_PARTS:
        largest = max(groups, key=lambda name: (_lines(groups[name]), name))
        if len(groups[largest]) == 1 or _lines(groups[largest]) * 4 < _lines(files):
            break
        is_loose = largest[-1] == "*"
        if (
            is_loose
            and len(groups[largest]) > _MOST_PARTS
            and _lines(groups[largest]) * 2 < _lines(files)
        ):
            break  # its files would crowd out the other parts
        group = groups.pop(largest)
        groups |= {one.path: [one] for one in group} if is_loose else _children(largest, group)
    return {group[0].path if len(group) == 1 else name: group for name, group in groups.items()}


def _doc(codemap: CodeMap, name: str, files: list[FileRow]) -> str:
    fronts = [name + front for front in ("__init__.py", "index.ts", "mod.rs", "lib.rs", "doc.go")]
    front = next((file for file in files if file.path in (name, *fronts)), None)
    return codemap.symbols_in(front.path)[0].doc if front else ""
