"""What tsconfig and jsconfig files say about module paths."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from codemoor.core.languages.language import Files
from codemoor.core.languages.typescript.json_files import read_json, strings, table
from codemoor.core.languages.typescript.packages import package_folder, split_package
from codemoor.core.source.paths import is_within, join, parent, upward

_NAMES = ("tsconfig.json", "jsconfig.json")
_FOLDERS = {"baseUrl": "base_url", "outDir": "out_dir", "rootDir": "root_dir"}
_OWN_FOLDER = "${configDir}"  # of the config in use, also where a base config says it


class Options(NamedTuple):
    """Its paths are relative to the repository's root."""

    base_url: str | None = None
    paths: dict[str, list[str]] | None = None
    out_dir: str | None = None
    root_dir: str | None = None


def options_for(files: Files, folder: str) -> list[Options]:
    """Of the nearest config, then of those that it refers to and that may hold the folder."""

    def find() -> list[Options]:
        candidates = [join(above, name) for above in upward(folder) for name in _NAMES]
        nearest = next(filter(files.exists, candidates), None)
        if nearest is None:
            return []
        referred = [path for path in _references(files, nearest) if is_within(folder, parent(path))]
        return [_options(files, path) for path in (nearest, *referred)]

    return files.cached(("tsconfig for", folder), find)


def _references(files: Files, path: str) -> Iterator[str]:
    listed = read_json(files, path).get("references")
    for reference in listed if isinstance(listed, list) else ():
        for written in strings(table(reference).get("path")):
            target = join(parent(path), written)
            yield target if target.endswith(".json") else join(target, "tsconfig.json")


def _options(files: Files, path: str) -> Options:
    def placed(folder: str, written: str) -> str:
        if written.startswith(_OWN_FOLDER):
            return join(parent(path), "." + written.removeprefix(_OWN_FOLDER))
        return join(folder, written)

    def read() -> Options:
        settings = _settings(files, path, set())
        found: dict[str, Any] = {}
        for key, name in _FOLDERS.items():
            folder, value = settings.get(key, ("", None))
            for written in strings(value):
                found[name] = placed(folder, written)
        folder, paths = settings.get("paths", ("", None))
        base = found.get("base_url", folder)
        found["paths"] = {
            pattern: [placed(base, target) for target in strings(targets)]
            for pattern, targets in table(paths).items()
        }
        return Options(**found)

    return files.cached(("tsconfig", path), read)


def _settings(files: Files, path: str, seen: set[str]) -> dict[str, tuple[str, Any]]:
    """Each compiler option, with the folder of the file that sets it."""
    seen.add(path)
    config, folder = read_json(files, path), parent(path)
    found: dict[str, tuple[str, Any]] = {}
    for written in strings(config.get("extends")):
        if (base := _extended(files, folder, written)) and base not in seen:
            found |= _settings(files, base, seen)
    own = table(config.get("compilerOptions"))
    return found | {key: (folder, value) for key, value in own.items()}


def _extended(files: Files, folder: str, written: str) -> str | None:
    if written.startswith("."):
        stem = join(folder, written)
    else:
        name, inner = split_package(written)
        package = package_folder(files, folder, name)
        if package is None:
            return None
        stem = join(package, inner)
    return next(filter(files.exists, (stem, stem + ".json", join(stem, "tsconfig.json"))), None)
