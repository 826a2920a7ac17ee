"""Paths inside a repository: POSIX, relative to the root, with "" for the root itself."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

_TEST = re.compile(
    r"(?:^|/)(?:tests|__tests__|__mocks__|spec|e2e|testdata|[\w-]+[_.-]tests|Tests)/"
    # A Python package may ship a `test` module for its users, so there only the top one counts.
    r"|^test/|/test/(?!.*\.pyi?$)"
    r"|(?:^|/)(?:test_[^/]*\.py|tests\.py|conftest\.py)$"
    r"|[._](?:test|spec)\.\w+$"
)


@lru_cache(maxsize=1 << 16)
def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, relative: str) -> str:
    """Normalised. A path that leaves the root starts with "..", and so matches no file."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def upward(folder: str) -> Iterator[str]:
    """The folder and all above it, ending with the root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def tails(path: str) -> set[str]:
    """Its last segment, and its last two."""
    segments = path.rsplit("/", 2)
    return {segments[-1], "/".join(segments[-2:])}


class PathSet:
    """A set of files, with the views of it that import rules ask for."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = frozenset(files)

    @cached_property
    def folders(self) -> set[str]:
        return {above for folder in set(map(parent, self.files)) for above in upward(folder)}

    @cached_property
    def by_tail(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files):
            for tail in tails(path):
                found.setdefault(tail, []).append(path)
        return found
