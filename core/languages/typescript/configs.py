"""What tsconfig, jsconfig and package.json files say about module paths."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from codemoor.core.languages.language import Files
from codemoor.core.source.paths import join, parent, upward

_NOT_JSON = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')


class Options(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_from: str = ""  # the folder of the file that set `paths`
    out_dir: str | None = None
    root_dir: str | None = None


def read_json(files: Files, path: str) -> dict[str, Any]:
    """With comments and trailing commas. A file that cannot be read says nothing."""

    def read() -> dict[str, Any]:
        text = files.config_text(path) or "{}"
        for pattern in (_NOT_JSON, _TRAILING_COMMA):
            text = pattern.sub(lambda found: found[1] or "", text)
        try:
            return table(json.loads(text))
        except ValueError:
            return {}

    return files.cached(("json", path), read)


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def options_for(files: Files, folder: str) -> list[Options]:
    """Of the nearest config, then of the projects that it refers to and that may hold the folder."""

    def find() -> list[Options]:
        names = [
            join(above, n) for above in upward(folder) for n in ("tsconfig.json", "jsconfig.json")
        ]
        nearest = next(filter(files.exists, names), None)
        if nearest is None:
            return []
        referred = [path for path in _references(files, nearest) if parent(path) in upward(folder)]
        return [_options(files, path) for path in (nearest, *referred)]

    return files.cached(("tsconfig for", folder), find)


def _references(files: Files, path: str) -> Iterator[str]:
    listed = read_json(files, path).get("references")
    for reference in listed if isinstance(listed, list) else ():
        for written in strings(table(reference).get("path")):
            target = join(parent(path), written)
            yield target if target.endswith(".json") else join(target, "tsconfig.json")


def _options(files: Files, path: str) -> Options:
    def read() -> Options:
        config, folder = read_json(files, path), parent(path)
        found: dict[str, Any] = {}
        for written in strings(config.get("extends")):
            if base := _extended(files, folder, written):
                inherited = _options(files, base)._asdict()
                found |= {key: value for key, value in inherited.items() if value is not None}
        own = table(config.get("compilerOptions"))
        for key, name in (("baseUrl", "base_url"), ("outDir", "out_dir"), ("rootDir", "root_dir")):
            found |= {name: join(folder, value) for value in strings(own.get(key))}
        if "paths" in own:
            found |= {"paths": table(own["paths"]), "paths_from": folder}
        return Options(**found)

    return files.cached(("tsconfig", path), read) or Options()


def _extended(files: Files, folder: str, written: str) -> str | None:
    if written.startswith("."):
        stem = join(folder, written)
    else:
        name, inner = split_package(written)
        package = package_folder(files, name)
        if package is None:
            return None
        stem = join(package, inner)
    return next(filter(files.exists, (stem, stem + ".json", join(stem, "tsconfig.json"))), None)


def split_package(specifier: str) -> tuple[str, str]:
    segments = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:length]), "/".join(segments[length:])


def package_folder(files: Files, name: str) -> str | None:
    """Where the repository has exactly one package of that name."""

    def index() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in files.ending_in("package.json"):
            if "fixtures" not in path:
                for own in strings(read_json(files, path).get("name")):
                    found.setdefault(own, []).append(parent(path))
        return found

    folders = files.cached("packages", index).get(name, ())
    return folders[0] if len(folders) == 1 else None
