"""Which files a repository has: those that git would not ignore, with or without git."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from codemoor.core.source.git import git, git_paths
from codemoor.core.source.text import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Other people's code and Codemoor's own files, even where nothing ignores them.
NEVER = ("node_modules", "site-packages", "__pycache__", ".codemoor", ".git")


def list_files(root: Path, exclude: Sequence[str], wanted: Callable[[str], object]) -> list[str]:
    paths = _known_to_git(root, "") if _git_applies(root) else None
    if paths is None:
        paths = [prefix + name for prefix, names in _walk(root, "", []) for name in names]
    paths = list(filter(wanted, paths))
    joined = "/" + "\0/".join(paths)
    for name in NEVER:
        if f"/{name}/" in joined:
            paths = [path for path in paths if f"/{name}/" not in f"/{path}"]
    if exclude:
        spec = _spec(exclude)
        paths = [path for path in paths if not spec.match_file(path)]
    return paths


def list_folders(root: Path) -> list[str]:
    """Every folder in which a new file would count, the empty ones too."""
    return [prefix.rstrip("/") for prefix, _ in _walk(root, "", [])]


def _git_applies(root: Path) -> bool:
    if (root / ".git").exists():
        return True
    # A folder that the repository around it ignores is a project of its own.
    inside = any((folder / ".git").exists() for folder in root.parents)
    return inside and git(root, "check-ignore", "--quiet", ".") is None


def _known_to_git(root: Path, prefix: str) -> list[str] | None:
    paths = git_paths(root / prefix, "ls-files", "--cached", "--others", "--exclude-standard")
    if paths is None:
        return None
    found = (
        [prefix + path for path in dict.fromkeys(paths)] if prefix else list(dict.fromkeys(paths))
    )
    if (root / prefix / ".gitmodules").exists():
        for entry in git_paths(root / prefix, "ls-files", "--stage") or ():
            inner = prefix + entry.partition("\t")[2] + "/"
            if entry.startswith("160000") and (root / inner / ".git").exists():
                found += _known_to_git(root, inner) or ()
    return found


def _spec(patterns: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    # Git passes over a pattern that it cannot read.
    def readable(pattern: str) -> bool:
        return not pattern.endswith("\\") and pattern.strip() != "!"

    return GitIgnoreSpec.from_lines(filter(readable, patterns), backend="simple")


def _walk(
    root: Path, prefix: str, rules: list[tuple[int, "GitIgnoreSpec"]]
) -> Iterator[tuple[str, Iterator[str]]]:
    """Each folder that no .gitignore excludes, with its files."""
    try:
        entries = {entry.name: entry for entry in os.scandir(f"{root}/{prefix}")}
        if ".gitignore" in entries and entries[".gitignore"].is_file():
            lines = decode(Path(entries[".gitignore"]).read_bytes()).split("\n")
            rules = [(len(prefix), _spec(lines)), *rules]
    except OSError:
        return

    def ignored(path: str) -> bool:
        verdicts = (spec.check_file(path[start:]).include for start, spec in rules)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    folders = {name for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)}
    yield prefix, (name for name in entries if name not in folders and not ignored(prefix + name))
    for name in sorted(folders.difference(NEVER)):
        if not ignored(f"{prefix}{name}/"):
            yield from _walk(root, f"{prefix}{name}/", rules)
