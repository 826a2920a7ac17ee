"""Which file a JavaScript or TypeScript import means."""

import re
from collections.abc import Iterator
from typing import Any

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.language import Files
from codemoor.core.languages.typescript.configs import (
    options_for,
    package_folder,
    read_json,
    split_package,
    strings,
    table,
)
from codemoor.core.source.paths import is_within, join, parent, upward

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts")
_BUILT = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDERS = re.compile(r"^(?:dist|lib|build|out)/(?:(?:esm|cjs|es|types|src)/)?")
_ASSET = re.compile(r"\.(?:json|s?css|less|svg|png|jpe?g|gif|webp|html|md|txt|wasm|node)(?:\?.*)?$")


def resolve_import(files: Files, importer: str, specifier: str) -> Expr:
    folder = parent(importer)
    for stem in _stems(files, folder, specifier):
        if path := _file(files, stem):
            return (x.FILE, path)
    # A path alias or a relative path that leads nowhere is not thereby outside code.
    is_local = specifier.startswith((".", "/", "#", "@/", "~"))
    return None if is_local and not _ASSET.search(specifier) else (x.OUTSIDE, specifier)


def _stems(files: Files, folder: str, specifier: str) -> Iterator[str]:
    if specifier.startswith("."):
        yield join(folder, specifier)
        yield from _entries(files, join(folder, specifier), "")
        return
    for options in options_for(files, folder):
        base = options.paths_from if options.base_url is None else options.base_url
        yield from (join(base, target) for target in _mapped(options.paths or {}, specifier))
        if options.base_url is not None:
            yield join(options.base_url, specifier)
    if specifier.startswith("#"):
        own = next((f for f in upward(folder) if files.exists(join(f, "package.json"))), "")
        imports = table(read_json(files, join(own, "package.json")).get("imports"))
        for target in _mapped(imports, specifier):
            yield from _with_sources(files, own, target)
        return
    name, inner = split_package(specifier)
    if (package := package_folder(files, name)) is not None:
        yield from _entries(files, package, inner)


def _mapped(patterns: dict[str, Any], specifier: str) -> Iterator[str]:
    """The targets of the exact key, else of the wildcard with the longest prefix."""
    if specifier in patterns:
        yield from _targets(patterns[specifier])
        return
    for pattern in sorted(patterns, key=lambda key: -key.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier.endswith(after):
            middle = specifier[len(before) : len(specifier) - len(after)]
            yield from (target.replace("*", middle) for target in _targets(patterns[pattern]))
            return


def _targets(value: Any) -> Iterator[str]:
    """Through lists and conditions. Which condition holds does not matter to the source."""
    if isinstance(value, str):
        yield value
    for inner in value if isinstance(value, list) else table(value).values():
        yield from _targets(inner)


def _entries(files: Files, package: str, inner: str) -> Iterator[str]:
    manifest = read_json(files, join(package, "package.json"))
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports}
    targets = list(_mapped(table(exports), f"./{inner}" if inner else "."))
    if not inner:
        targets += [
            t for key in ("source", "module", "main", "types") for t in strings(manifest.get(key))
        ]
    for target in targets:
        yield from _with_sources(files, package, target)
    if manifest:
        yield from (join(package, inner), join(join(package, "src"), inner))


def _with_sources(files: Files, package: str, target: str) -> Iterator[str]:
    """A package names what its build makes; the map wants the source of that."""
    path = join(package, target)
    for options in options_for(files, package)[:1]:
        if options.out_dir and is_within(path, options.out_dir):
            root = join(package, "src") if options.root_dir is None else options.root_dir
            yield join(root, path[len(options.out_dir) + 1 :])
    yield join(package, _BUILD_FOLDERS.sub("src/", join("", target)))
    yield path


def _file(files: Files, stem: str) -> str | None:
    bare = _BUILT.sub("", stem)
    candidates = [stem] if bare != stem or stem.endswith((".vue", ".svelte")) else []
    # `./a.js` is how ES modules written in TypeScript name `./a.ts`.
    candidates += [bare + suffix for suffix in _SUFFIXES]
    if found := next(filter(files.exists, candidates), None):
        return found
    if not files.is_folder(stem):
        return None
    return next(filter(files.exists, [join(stem, "index" + suffix) for suffix in _SUFFIXES]), None)
