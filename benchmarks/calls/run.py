#!/usr/bin/env python3
"""Score Codemoor's call graph on each corpus and print the figures as Markdown tables."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))  # `python -P` leaves it out
from corpus import CACHE, Corpus, checked_root, read_manifest
from score_calls import Row, places, read_rows, score

HERE = Path(__file__).resolve().parent
FIGURES = {
    "precision": "precision",
    "recall": "recall",
    "recall_with_possible": "recall with possible",
    "mean_possible_candidates": "mean candidates",
}


def key_of(corpus_id: str) -> Path:
    return HERE / "keys" / f"{corpus_id}.jsonl.gz"


def predict(root: Path) -> list[Row]:
    """Codemoor's rows for a copy of root, so that its index stays out of the cache."""
    codemoor = Path(sys.executable).with_name("codemoor")
    with tempfile.TemporaryDirectory() as scratch:
        copy, rows = Path(scratch, root.name), Path(scratch, "predicted.jsonl")
        # An index left in the cache by a run by hand would answer for an older Codemoor.
        shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".codemoor"))
        with rows.open("wb") as output:
            command = [codemoor, "--root", copy, "export", "calls"]
            if status := subprocess.run(command, stdout=output, check=False).returncode:
                sys.exit(f"codemoor failed with status {status} on a copy of {root}")
        return read_rows(rows)


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def targets_text(row: Row) -> str:
    return ",".join(f"{path}:{line}" for path, line in sorted(places(row)))


def site_text(root: Path, site: Row) -> str:
    source = (root / site["path"]).read_bytes().split(b"\n")[site["line"] - 1].decode().strip()
    guess = site["predicted"]
    predicted = f"{guess['status'] or 'no row'} {targets_text(guess)}".strip()
    return (
        f"{site['path']}:{site['line']}:{site['col']} {site['name']} | {source}"
        f" | expected {targets_text(site) or 'external'} | predicted {predicted}"
    )


def report(title: str, corpora: list[Corpus], show: int) -> None:
    """Print one table, and under it the sites, which would break the table between its rows."""
    print(table_row(title, *FIGURES.values()))
    print(table_row("---", *["---"] * len(FIGURES)))
    sites: list[str] = []
    for corpus in corpora:
        root = checked_root(corpus, CACHE)
        result = score(read_rows(key_of(corpus["id"])), predict(root), show)
        figures = ("-" if result[name] is None else f"{result[name]:.4f}" for name in FIGURES)
        print(table_row(corpus["id"], *figures), flush=True)
        for kind in ("wrong", "missed"):
            listed = result.get(f"{kind}_sites", [])
            sites += (f"{corpus['id']} {kind} {site_text(root, site)}" for site in listed)
    print("", *sites, *[""] * bool(sites), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID", help="default: every corpus with a key")
    parser.add_argument(
        "--show", type=int, default=0, metavar="N", help="also list N wrong and N missed sites"
    )
    args = parser.parse_args()

    keyed = {
        id_: c for id_, c in read_manifest(HERE / "corpora.json").items() if key_of(id_).exists()
    }
    if unknown := [id_ for id_ in args.ids if id_ not in keyed]:
        parser.error(f"no key for {', '.join(unknown)}; there are keys for: {', '.join(keyed)}")
    chosen = [keyed[id_] for id_ in args.ids or keyed]
    for title, fresh in (("corpus", False), ("fresh corpus", True)):
        if corpora := [c for c in chosen if c.get("fresh", False) == fresh]:
            report(title, corpora, args.show)


if __name__ == "__main__":
    main()
