"""Which folder of the repository a package's name means, as seen from another folder."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import dropwhile
from typing import Any

from codemoor.core.languages.language import Files
from codemoor.core.languages.typescript.json_files import read_json, strings, table
from codemoor.core.source.paths import is_within, join, parent, upward

_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PNPM_PACKAGES = re.compile(r"^packages:(.*(?:\n(?:[\s#-].*|$))*)", re.M)
_YAML_ITEM = re.compile(r"""#.*|[-\[,]\s*["']?([^\s"',\]#]+)""")


def split_package(specifier: str) -> tuple[str, str]:
    segments = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:length]), "/".join(segments[length:])


def manifest(files: Files, package: str) -> dict[str, Any]:
    return read_json(files, join(package, "package.json"))


def packages_around(files: Files, folder: str) -> list[str]:
    """The nearest first."""

    def find() -> list[str]:
        return [above for above in upward(folder) if files.exists(join(above, "package.json"))]

    return files.cached(("packages around", folder), find)


def version_wanted(files: Files, package: str, name: str) -> str:
    """What the package's manifest says of that dependency, or ""."""
    tables = (table(manifest(files, package).get(key)) for key in _DEPENDENCIES)
    return next((version for listed in tables for version in strings(listed.get(name))), "")


def package_folder(files: Files, folder: str, name: str) -> str | None:
    """A package that merely has the name, and is neither linked nor in the workspace, is not it."""
    for package in packages_around(files, folder):
        protocol, colon, place = version_wanted(files, package, name).partition(":")
        if protocol in ("file", "link", "portal") or place.startswith("."):
            linked = join(package, place)
            return linked if files.is_folder(linked) else None
        if colon and protocol not in ("workspace", "catalog"):
            return None
        if protocol:
            break
        if manifest(files, package).get("name") == name:
            return package
    members = (_workspace(files, above).get(name) for above in upward(folder))
    return next((member for member in members if member is not None), None)


def _workspace(files: Files, root: str) -> dict[str, str]:
    """The folders of the members of the workspace that starts there, by name."""

    def index() -> dict[str, str]:
        patterns = list(_member_patterns(files, root))
        found: dict[str, str] = {}
        for path in files.ending_in("package.json") if patterns else ():
            package = parent(path)
            if is_within(package, root) and _is_member(package, root, patterns):
                for name in strings(manifest(files, package).get("name")):
                    found.setdefault(name, package)
        return found

    return files.cached(("workspace", root), index)


def _member_patterns(files: Files, root: str) -> Iterator[str]:
    listed = manifest(files, root).get("workspaces")
    yield from strings(table(listed).get("packages", listed))
    yield from strings(read_json(files, join(root, "lerna.json")).get("packages"))
    if found := _PNPM_PACKAGES.search(files.config_text(join(root, "pnpm-workspace.yaml")) or ""):
        yield from filter(None, _YAML_ITEM.findall(found[1]))


def _is_member(package: str, root: str, patterns: list[str]) -> bool:
    segments = package.split("/")
    matching = [p for p in patterns if _matches(segments, join(root, p.lstrip("!")).split("/"))]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _matches(segments: list[str], pattern: list[str]) -> bool:
    if not pattern:
        return not segments
    if pattern[0] == "**":
        rest = list(dropwhile("**".__eq__, pattern))
        return any(_matches(segments[at:], rest) for at in range(len(segments) + 1))
    return (
        bool(segments)
        and fnmatchcase(segments[0], pattern[0])
        and _matches(segments[1:], pattern[1:])
    )
