"""Checks out a repository's commits in turn under a running watcher, and compares the index that
was updated step by step with one built afresh."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from codemoor.core.workspace import Workspace


def git(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=root, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--every", type=int, default=5, help="compare after this many commits")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        stepped, fresh = Path(folder, "stepped/project"), Path(folder, "fresh/project")
        for clone in (stepped, fresh):
            git(Path(), "clone", "--quiet", str(arguments.repository), str(clone))
        listing = ("rev-list", "--first-parent", "--reverse", f"-{arguments.commits}", "HEAD")
        commits, workspace = git(stepped, *listing).split(), Workspace(stepped, watch=True)
        compared, differing = 0, []
        for number, commit in enumerate(commits, 1):
            git(stepped, "checkout", "--quiet", "--force", commit)
            workspace.sync()
            if number % arguments.every == 0:
                git(fresh, "checkout", "--quiet", "--force", commit)
                shutil.rmtree(fresh / ".codemoor", ignore_errors=True)
                afresh = Workspace(fresh)
                compared += 1
                differing += [commit] * (afresh.export_map() != workspace.export_map())
                afresh.close()
        workspace.close()
    print(f"{len(commits)} commits, {compared} comparisons, {len(differing)} differ", *differing)
    raise SystemExit(bool(differing))


if __name__ == "__main__":
    main()
