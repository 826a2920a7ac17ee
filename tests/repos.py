"""Small repositories for tests, written as one text: `=== path` starts each file."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

CODEMOOR = str(Path(sys.executable).with_name("codemoor"))


def files_of(text):
    parts = re.split(r"^=== (.+)\n", textwrap.dedent(text), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def write(root, text):
    for path, content in files_of(text).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content, "utf-8", newline="")
    return root


def replace(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8", newline="")


def git(root, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    command = ["git", *identity, "-c", "protocol.file.allow=always", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root, message="Change"):
    if not (root / ".git").exists():
        git(root, "init", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message", message)
