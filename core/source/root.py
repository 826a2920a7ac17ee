"""Which folder is the repository, and where its local files go."""

import os
from hashlib import blake2b
from pathlib import Path

from codemoor.core.errors import Refusal
from codemoor.core.settings import home

FOLDER = ".codemoor"


def find_root(start: Path) -> Path:
    """The nearest folder upward that has `.codemoor` or `.git`, else the start."""
    start = start.resolve()
    too_wide = (Path.home().resolve(), Path(start.anchor))
    for folder in (start, *start.parents):
        if folder in too_wide:
            break
        if (folder / FOLDER).is_dir() or (folder / ".git").exists():
            return folder
    if start in too_wide:
        raise Refusal(f"{start} is not a project. Go into one, or name the folder with --root.")
    return start


def checked_root(root: Path) -> Path:
    if not root.is_dir():
        raise Refusal(f"{root} is not a folder")
    return root.resolve()


def own_folder(root: Path, name: str) -> Path:
    """A folder of `.codemoor`. A repository must not be able to point it at other files."""
    folder = root / FOLDER / name
    if not folder.resolve().is_relative_to(root):
        raise Refusal(f"{FOLDER}/{name} is a link that leaves the repository")
    return folder


def local_folder(root: Path) -> Path:
    """Where the index goes: in the repository, or for a read-only one in the user's own folder."""
    folder = own_folder(root, "local")
    try:
        if not (folder / ".gitignore").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        if os.access(folder, os.W_OK):
            return folder
    except OSError:
        pass
    folder = home() / "indexes" / blake2b(os.fsencode(root), digest_size=8).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
