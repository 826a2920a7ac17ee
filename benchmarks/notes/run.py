"""Scores recall and conflict detection through Workspace. README.md explains the figures."""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from codemoor.core.reports.page import JSON
from codemoor.core.workspace import Workspace

Row = dict[str, Any]
KINDS = ("conflict", "duplicate", "compatible")
PER_FILE = 50  # functions


def rows(name: str) -> list[Row]:
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def address(number: int) -> str:
    return f"m{number // PER_FILE}.py:f{number}"


@contextmanager
def project(notes: Sequence[Row], functions: int = 0) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        root.mkdir()
        for start in range(0, functions, PER_FILE):
            code = [f"def f{n}():\n    return {n}\n" for n in range(start, start + PER_FILE)]
            (root / f"m{start // PER_FILE}.py").write_text("\n".join(code))
        with closing(Workspace(root, tell=lambda news: print(news, file=sys.stderr))) as workspace:
            workspace.import_notes("\n".join(map(json.dumps, notes)).encode())
            yield workspace


def score_recall(show: bool) -> None:
    labels = {note["text"]: note["id"] for note in rows("notes")}
    with project([{"text": text} for text in labels]) as workspace:
        for name in ("recall", "ordinary", "unanswered"):
            ranks, sizes = [], []
            for question in rows(name):
                found = workspace.recall(question["query"], (), JSON)["notes"][:10]
                hits = [labels[note["text"]] in question["relevant"] for note in found]
                ranks.append(1 / (hits.index(True) + 1) if any(hits) else 0)
                sizes.append(len(found))
                if show and (ranks[-1] < 1 if question["relevant"] else found):
                    print(f"  {ranks[-1]:.2f} of {len(found)} notes: {question['query']}")
            mrr = f"MRR@10 {statistics.mean(ranks):.3f}, " * (name != "unanswered")
            empty = f"no note for {sizes.count(0)} of {len(sizes)}"
            print(f"{name}: {mrr}{empty}, {statistics.mean(sizes):.1f} notes a reply")


def score_pairs(name: str, show: bool) -> None:
    pairs = rows(name)
    notes = [{"text": p[side], "at": [address(n)]} for n, p in enumerate(pairs) for side in "ab"]
    with project(notes, len(pairs)) as workspace:
        places = {note["id"]: note["anchors"][0] for note in workspace.notes(form=JSON)["notes"]}
        flagged = {places[c["notes"][0]]: c for c in workspace.conflicts(JSON)["conflicts"]}
    counts: Counter[tuple[str, str]] = Counter()
    for number, pair in enumerate(pairs):
        kind = flagged.get(address(number), {"kind": "compatible"})["kind"]
        counts[pair["label"], kind] += 1
        if show and kind != pair["label"]:
            print(f"  {pair['label']}, taken as {kind}: {pair['a']} | {pair['b']}")
    for label in KINDS:
        taken = ", ".join(f"{counts[label, kind]} as {kind}" for kind in KINDS)
        print(f"{name}, labelled {label}: {taken}")


def timed(name: str, calls: Sequence[Callable[[], object]]) -> None:
    def cpu() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    spent = []
    for call in calls:
        start = time.perf_counter(), cpu()
        call()
        spent.append((time.perf_counter() - start[0], cpu() - start[1]))
    wall, used = (1000 * statistics.median(column) for column in zip(*spent, strict=True))
    print(f"{name}: median {wall:.1f} ms, {used:.1f} ms of CPU")


def time_many(count: int) -> None:
    """Each note joins halves of two real ones. Four in five sit on a function, two on each."""
    chance, words = random.Random(0), [note["text"].split() for note in rows("notes")]

    def text() -> str:
        start, end = chance.sample(words, 2)
        return " ".join(start[: chance.randint(5, 10)] + end[-chance.randint(5, 10) :])

    notes = [{"text": text(), "at": [address(n // 2)] if n % 5 else []} for n in range(count)]
    queries = [question["query"] for question in rows("recall") + rows("ordinary")]
    with project(notes, count // 2) as workspace:
        timed("embedding every note", [workspace.warm_up])
        command = [str(Path(sys.executable).with_name("codemoor")), "--root", str(workspace.root)]
        once = partial(subprocess.run, check=True, capture_output=True)
        timed("one-off recall", [partial(once, [*command, "recall", q]) for q in queries[:7]])
        with closing(Workspace(workspace.root, watch=True)) as server:
            server.warm_up()
            timed("server's recall", [partial(server.recall, query) for query in queries])
            places = [[address(chance.randrange(count // 2))] for _ in queries]
            asked = zip(queries, places, strict=True)
            timed("server's recall at a symbol", [partial(server.recall, *both) for both in asked])
            timed("remember", [partial(server.remember, text(), at) for at in places[:20]])
            timed("remember, unanchored", [partial(server.remember, text()) for _ in range(20)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    parser.add_argument("--speed", type=int, metavar="NOTES", help="time this many notes instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["CODEMOOR_HOME"] = home  # without the user's organisation notes
        if options.speed:
            time_many(options.speed)
            return
        score_recall(options.show)
        for name in ("pairs", "pairs_tuning", "pairs_other"):
            score_pairs(name, options.show)


if __name__ == "__main__":
    main()
