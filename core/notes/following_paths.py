"""Follows the anchors of files and folders."""

import os
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, splitext

from codemoor.core.notes import lookalikes as look
from codemoor.core.notes.fingerprint import similarity, text_fingerprint
from codemoor.core.notes.following import Found, Lost
from codemoor.core.notes.format import Anchor
from codemoor.core.notes.kinship import RECOGNISABLE, SIMILAR, shared_head, shared_tail
from codemoor.core.notes.lookalikes import mark
from codemoor.core.notes.sheets import Sheets
from codemoor.core.source.git import git_paths
from codemoor.core.source.listing import list_files
from codemoor.core.source.paths import parent, upward

_MOST_READ = 150  # files, for one lost file
_MOST_NEIGHBOURS = 16
_DESCRIBED = 12  # files of a folder whose symbols say which folder it is


class Paths:
    """Made for one answer, as it lists files that are not indexed."""

    def __init__(self, sheets: Sheets) -> None:
        self._sheets = sheets
        self._root = sheets.sources.root

    @cached_property
    def _files(self) -> list[str]:
        listed = list_files(self._root, (), bool)
        return sorted(path for path in listed if os.path.lexists(f"{self._root}/{path}"))

    def _of_its_type(self, path: str) -> list[str]:
        codemap, suffix = self._sheets.codemap, splitext(path)[1]
        indexed = [one for one, file in codemap.files.items() if file.language]
        files = [one for one in {*indexed, *codemap.unsaved} if one.endswith(suffix)]
        files = files if suffix and files else self._files
        return [one for one in files if splitext(one)[1] == suffix and one != path]

    def _size(self, path: str) -> int:
        if file := self._sheets.codemap.files.get(path):
            return file.size
        try:
            return os.lstat(f"{self._root}/{path}").st_size
        except OSError:
            return -1

    def file_lookalikes(self, path: str) -> str:
        others, size = self._of_its_type(path), self._size(path)
        groups = (
            ([one for one in others if parent(one) == parent(path)], look.MANY_NEAR),
            ([one for one in others if basename(one) == basename(path)], look.MANY_NAMED),
            ([one for one in others if self._size(one) == size], look.MANY_ALIKE),
        )
        marks = [
            look.listed(([mark(p)] for p in each), word, _MOST_NEIGHBOURS) for each, word in groups
        ]
        return " ".join(dict.fromkeys(one for each in marks for one in each))

    def _files_at(self, commit: str) -> set[str]:
        def listed() -> set[str]:
            return set(git_paths(self._root, "ls-tree", "-r", "--name-only", commit) or ())

        sheets = self._sheets
        return (
            sheets.sources.kept(sheets.codemap, ("files at", commit), listed) if commit else set()
        )

    def follow_file(self, anchor: Anchor, code: str, commit: str) -> Found | Lost:
        path, marks = anchor.at, set(anchor.lookalikes.split())
        others = sorted(self._of_its_type(path), key=lambda one: _distance(one, path))
        # Where git has the file, it knows which of the others are new.
        then = self._files_at(commit)

        def is_new(one: str, is_same: bool) -> bool:
            if mark(one) in marks or path in then:
                return mark(one) not in marks and one not in then
            return (
                (is_same and look.MANY_ALIKE not in marks)
                or (parent(one) == parent(path) and look.MANY_NEAR not in marks)
                or (basename(one) == basename(path) and look.MANY_NAMED not in marks)
            )

        others = [one for one in others if path not in then or one not in then][:_MOST_READ]
        prints = {o: sheet.fingerprint("") for o in others if (sheet := self._sheets.get(o))}
        likeness = {one: similarity(now.sketch, anchor.sketch) for one, now in prints.items()}
        named = [one for one in prints if basename(one) == basename(path)]
        telling = named if look.is_trivial(anchor.sketch) else list(prints)
        same = [one for one in prints if prints[one].code == code and is_new(one, True)]
        changed = [one for one in named if likeness[one] >= RECOGNISABLE]
        changed = changed or [one for one in telling if likeness[one] >= SIMILAR]
        same = [one for one in same if one in telling or parent(one) == parent(path)]
        return _chosen(path, same or [one for one in changed if is_new(one, False)], likeness)

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        """The names in each, by its path with "/" at the end."""
        found: dict[str, set[str]] = {}
        for path in self._files:
            for entry in upward(path):
                if "/" not in entry or basename(entry) in found.get(parent(entry) + "/", ()):
                    break
                found.setdefault(parent(entry) + "/", set()).add(basename(entry))
        return found

    def has_folder(self, folder: str) -> bool:
        """Git leaves a folder behind if it holds only what is ignored, such as `__pycache__`."""
        try:
            with os.scandir(f"{self._root}/{folder}") as entries:
                has_file = any(e.is_file() and not e.name.startswith(".") for e in entries)
        except OSError:
            return False
        return has_file or folder in self._folders

    def folder_sketch(self, folder: str) -> str:
        """Of its names, and of the names in its code: many folders hold an `index.ts`."""
        names = sorted(self._folders.get(folder, ()))
        codemap = self._sheets.codemap
        code = [folder + name for name in names if folder + name in codemap.files][:_DESCRIBED]
        keys = [s.key for path in code for s in codemap.symbols_in(path)[1:] if not s.owner]
        # Set apart, so that each name counts by itself and not with its neighbours.
        words = " / / ".join(["", *names, *keys, ""])
        return text_fingerprint(words).sketch if names else ""

    def folder_lookalikes(self, folder: str) -> str:
        names, sketch = self._folders.get(folder, set()), self.folder_sketch(folder)
        sharing = [one for one, its in self._folders.items() if one != folder and its & names]
        sharing = [one for one in sharing if 3 * len(self._folders[one] & names) >= len(names)]
        alike = [o for o in sharing if similarity(self.folder_sketch(o), sketch) >= RECOGNISABLE]
        return " ".join(look.listed(([mark(one)] for one in alike), look.MANY_ALIKE))

    def follow_folder(self, anchor: Anchor) -> Found | Lost:
        marks, codemap = set(anchor.lookalikes.split()), self._sheets.codemap

        def sketch(folder: str) -> str:
            asked = ("folder", folder, frozenset(self._folders[folder]))
            return self._sheets.sources.kept(codemap, asked, lambda: self.folder_sketch(folder))

        likeness = {one: similarity(sketch(one), anchor.sketch) for one in self._folders}
        new = [one for one in likeness if mark(one) not in marks and likeness[one] >= SIMILAR]
        return _chosen(anchor.at, [] if look.MANY_ALIKE in marks else new, likeness)


def _distance(one: str, path: str) -> tuple[int, int, str]:
    return -shared_tail(one, path), -shared_head(one, path), one


def _chosen(path: str, found: Iterable[str], likeness: dict[str, float]) -> Found | Lost:
    """The files of a renamed folder keep the ends of their paths, which tells twins apart."""
    tails = {one: shared_tail(one, path) for one in found}
    best = sorted(one for one, tail in tails.items() if tail == max(tails.values()))
    if len(best) == 1:
        return Found(best[0], "")
    near = sorted((-share, one) for one, share in likeness.items() if share >= RECOGNISABLE)
    return Lost(tuple(best or [one for _, one in near[:3]]), bool(best))
