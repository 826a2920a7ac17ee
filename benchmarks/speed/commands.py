"""Whole commands, each beside the peer's where one is given."""

import contextlib
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil
from setting import CODEMOOR, insert_line, ms, peer_environment, report, timed

EDITED = "django/db/models/query.py"
BODY = "    def _chain(self):"


class Tool(NamedTuple):
    folder: str
    cold: Sequence[str]
    warm: Sequence[str]
    env: dict[str, str] | None = None

    def run(self, command: Sequence[str], root: Path) -> float:
        quiet = {"capture_output": True, "stdin": subprocess.DEVNULL}
        return timed(lambda: subprocess.run(command, cwd=root, env=self.env, check=True, **quiet))

    def cold_run(self, root: Path) -> float:
        shutil.rmtree(root / self.folder, ignore_errors=True)
        return self.run(self.cold, root)

    def peak_memory(self, root: Path) -> float:
        """The most that all its processes held together, in a run of its own."""
        shutil.rmtree(root / self.folder, ignore_errors=True)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process, peak = psutil.Popen(self.cold, cwd=root, env=self.env, **quiet), 0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        return peak / 1e6

    def size(self, root: Path) -> float:
        return sum(path.stat().st_size for path in (root / self.folder).rglob("*")) / 1e6


def tools(peer: str | None, scratch: Path) -> list[Tool]:
    found = [Tool(".codemoor", [CODEMOOR, "sync"], [CODEMOOR, "sync"])]
    if peer:
        env = peer_environment(scratch)
        found.append(Tool(".codegraph", [peer, "init", "-y", "."], [peer, "sync", "."], env))
    return found


def compare(
    what: str, both: list[Tool], measure: Callable[[Tool], float], unit: str, runs: int = 1
) -> None:
    """The median of runs that take turns."""
    rounds = [[measure(tool) for tool in both] for _ in range(runs)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    cells = [f"{median:.{2 * (unit == 's')}f} {unit}" for median in medians]
    report(what, *cells, *[f"{medians[0] / peer:.2f}" for peer in medians[1:]])


def on_django(root: Path, both: list[Tool], prefix: str = "", runs: int = 3) -> None:
    """`prefix` is where Django lies in the root."""

    def after_edit(tool: Tool) -> float:
        tool.run(tool.warm, root)
        insert_line(root / prefix / EDITED, BODY, "        len(())")
        return tool.run(tool.warm, root)

    compare("peak memory of a cold sync", both, lambda tool: tool.peak_memory(root), "MB")
    compare("cold sync", both, lambda tool: tool.cold_run(root), "s", runs)
    compare("index size", both, lambda tool: tool.size(root), "MB")
    compare("sync with no change", both, lambda tool: tool.run(tool.warm, root), "s", 7)
    compare("sync after one edit", both, after_edit, "s", 5)
    hub = f"{prefix}django/db/models/base.py:Model.save"
    for question in (
        ["who-uses", hub],
        ["impact", hub],
        ["describe", hub],
        ["search", "save"],
        ["overview"],
    ):
        seconds = [both[0].run([CODEMOOR, *question], root) for _ in range(5)]
        report(f"`codemoor {question[0]}`", ms(statistics.median(seconds)))


def on_small_inputs(roots: list[Path], both: list[Tool]) -> None:
    for root in roots:
        compare(f"cold sync, {root.name}", both, lambda tool, root=root: tool.cold_run(root), "s")
    compare("cold sync, all of them", both, lambda tool: sum(map(tool.cold_run, roots)), "s", 3)
