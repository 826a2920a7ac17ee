"""Check an oracle's rows against the source, write keys/<id>.jsonl.gz and update the manifest.

Usage: pack.py MANIFEST ID ROOT ROWS.jsonl "ORACLE NAME" "ORACLE VERSION"
"""

from __future__ import annotations

import gzip
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from corpus import digest, source_files
from score_calls import Row, places, read_rows


def main() -> None:
    manifest, root, rows = Path(sys.argv[1]), Path(sys.argv[3]), Path(sys.argv[4])
    corpora = json.loads(manifest.read_text())
    (corpus,) = (c for c in corpora if c["id"] == sys.argv[2])
    names = source_files(root, corpus["language"])
    lines = {name: (root / name).read_bytes().decode().split("\n") for name in names}

    sites: dict[tuple[str, int, int], Row] = {}
    for row in read_rows(rows):
        path, line, col, name = (row[key] for key in ("path", "line", "col", "name"))
        assert lines[path][line - 1].startswith(name, col), f"no such token: {row}"
        assert all(lines[p][n - 1].strip() for p, n in places(row)), f"no such target: {row}"
        assert row["external"] == (not row["targets"]), row
        targets = [{"path": p, "line": n} for p, n in sorted(places(row))]
        site = {"path": path, "line": line, "col": col, "name": name}
        site |= {"targets": targets, "external": not targets}
        assert sites.setdefault((path, line, col), site) == site, f"two answers: {row}"

    text = "".join(json.dumps(sites[key]) + "\n" for key in sorted(sites))
    (manifest.parent / "keys" / f"{corpus['id']}.jsonl.gz").write_bytes(
        gzip.compress(text.encode(), mtime=0)
    )
    external = sum(site["external"] for site in sites.values())
    corpus["sha256"] = digest(root, corpus["language"])
    corpus["oracle"], corpus["oracle_version"] = sys.argv[5:7]
    corpus["counts"] = {
        "files": len(names),
        "lines": sum(len(file) - 1 for file in lines.values()),
        "internal_sites": len(sites) - external,
        "external_sites": external,
    }
    manifest.write_text(json.dumps(corpora, indent=2) + "\n")


if __name__ == "__main__":
    main()
