"""Which file a Python import means."""

import sys
from collections.abc import Iterator

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.language import Files
from codemoor.core.source.paths import is_test, join, parent, upward

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib")


def resolve_import(files: Files, importer: str, specifier: str) -> Expr:
    name = specifier.lstrip(".")
    relative = name.replace(".", "/")
    if level := len(specifier) - len(name):
        return _module(files, join(parent(importer), "../" * (level - 1) + relative))
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names:
        return (x.OUTSIDE, name)
    for root in _roots(files, parent(importer), top):
        if found := _module(files, join(root, relative), as_folder=False):
            return found
    if top == files.root_name and _is_package(files, ""):
        return _module(files, relative[len(top) + 1 :])
    for root in _near_roots(files, parent(importer)):
        # A bare folder is a namespace package, unless its name is only that of an installed one.
        if files.is_folder(join(root, relative)) and (name != top or not is_test(f"{root}/{top}/")):
            return (x.FILE, join(root, relative))
    return (x.OUTSIDE, name)


def submodule(files: Files, module: str, name: str) -> Expr:
    if module.endswith((".py", ".pyi")):
        if not module.rpartition("/")[2].startswith("__init__."):
            return None
        module = parent(module)
    return _module(files, join(module, name))


def _module(files: Files, stem: str, as_folder: bool = True) -> Expr:
    for path in (
        join(stem, "__init__.py"),
        f"{stem}.py",
        join(stem, "__init__.pyi"),
        f"{stem}.pyi",
    ):
        if files.exists(path):
            return (x.FILE, path)
    return (x.FILE, stem) if as_folder and files.is_folder(stem) else None


def _is_package(files: Files, folder: str) -> bool:
    return files.exists(join(folder, "__init__.py"))


def _near_roots(files: Files, folder: str) -> list[str]:
    """Folders above the importer that could be on the import path, nearest first."""

    def find() -> list[str]:
        outside_packages = [f for f in upward(folder) if not f or not _is_package(files, f)]
        roots = [join(f, inner) for f in outside_packages for inner in ("", *_SOURCE_FOLDERS)]
        return [root for root in dict.fromkeys(roots) if not root or files.is_folder(root)]

    return files.cached(("python roots", folder), find)


def _roots(files: Files, folder: str, top: str) -> Iterator[str]:
    yield from _near_roots(files, folder)
    # Then the repository's other projects, where only one of them has such a package.
    holders = [parent(parent(path)) for path in files.ending_in(f"{top}/__init__.py")]
    holders += [parent(path) for path in files.ending_in(f"{top}.py")]
    roots = [root for root in holders if _is_project_root(files, root)]
    if len(roots) == 1:
        yield roots[0]


def _is_project_root(files: Files, folder: str) -> bool:
    if _is_package(files, folder) or is_test(folder + "/"):
        return False
    return folder.rpartition("/")[2] in _SOURCE_FOLDERS or any(
        files.exists(join(folder, name)) for name in _PROJECT_FILES
    )
