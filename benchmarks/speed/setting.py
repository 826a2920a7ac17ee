"""What the speed benchmarks share: copies of corpora, the two tools, and rows of results."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

CODEMOOR = str(Path(sys.executable).with_name("codemoor"))
CALLS = Path(__file__).parent.parent / "calls"
_QUIET = "DO_NOT_TRACK=1 CODEGRAPH_TELEMETRY=0 CODEGRAPH_NO_UPDATE_CHECK=1"
_QUIET += " CODEGRAPH_NO_INSTALL_REFRESH=1 CODEGRAPH_NO_PROMPT_HOOK=1"


def corpus(name: str) -> Path:
    command = [sys.executable, CALLS / "corpus.py", CALLS / "corpora.json", name]
    return Path(subprocess.check_output(command, text=True).strip())


def corpus_names() -> list[str]:
    return [entry["id"] for entry in json.loads((CALLS / "corpora.json").read_text("utf-8"))]


def committed(root: Path) -> Path:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
    for step in (["init"], ["add", "--all"], ["commit", "--message", "Start"]):
        subprocess.run(["git", *identity, *step], cwd=root, check=True, capture_output=True)
    time.sleep(2.1)  # both tools distrust the time stamps of files that are younger
    return root


def repository(name: str, scratch: Path) -> Path:
    return committed(Path(shutil.copytree(corpus(name), scratch / name, symlinks=True)))


def peer_environment(scratch: Path) -> dict[str, str]:
    return os.environ | {"HOME": str(scratch)} | dict(pair.split("=") for pair in _QUIET.split())


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def p95(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def report(what: str, *cells: str) -> None:
    print(f"| {what} | {' | '.join(cells)} |", flush=True)


def ms(seconds: float) -> str:
    return f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def insert_line(path: Path, after: str, line: str) -> None:
    text = path.read_text("utf-8")
    at = text.index("\n", text.index(after)) + 1
    path.write_text(f"{text[:at]}{line}\n{text[at:]}", "utf-8")
