"""Each file in scenarios/ is a small repository, with what is expected written in its comments.

    user.save()   # => save: models.py:User.save
    a.run(b.go()) # => run: possible A.run B.run; go: external
    x = LIMIT     # => read LIMIT: LIMIT

A target is an address, or its part after the colon. `external` and `unknown` have none. A kind
(read, write, type, inherit, import, decorate, render, override, construct) comes before the name of
a use that is no call, and `nothing` says that there is no such use. A name that occurs twice on a
line is listed twice. Every resolved call must be expected; other uses are checked where listed.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from repos import files_of

SCENARIOS = Path(__file__).parent / "scenarios"
MARKER = re.compile(r"(?:#|//) => (.+?)\s*$")


def expectations(text):
    expected = defaultdict(list)
    for path, content in files_of(text).items():
        for number, line in enumerate(content.split("\n"), 1):
            marker = MARKER.search(line)
            for entry in marker[1].split("; ") if marker else ():
                subject, _, outcome = entry.partition(": ")
                *kind, name = subject.split()
                found = expected[path, number, kind[0] if kind else "call", name]
                found += [outcome.split()] * (outcome != "nothing")
    return expected


def described(row, expected_words):
    words = [t if t in expected_words else t.partition(":")[2] or t for t in row["targets"]]
    return sorted([row["status"]] * (row["status"] != "resolved") + words)


@pytest.mark.parametrize(
    "scenario",
    sorted(SCENARIOS.rglob("*.txt")),
    ids=lambda path: path.relative_to(SCENARIOS).as_posix(),
)
def test_scenario(opened, scenario):
    text = scenario.read_text("utf-8")
    expected = expectations(text)
    assert expected
    actual = defaultdict(list)
    for row in opened(text).export_map():
        if row["type"] == "file":
            assert not row["skipped"]
            assert "fault" not in row["problem"]
        elif row["type"] == "use":
            site = (row["path"], row["line"], row["kind"], row["name"])
            if site in expected or (row["kind"], row["status"]) == ("call", "resolved"):
                words = [word for outcome in expected.get(site, ()) for word in outcome]
                actual[site].append(described(row, words))
    wrong = {
        site: {"expected": expected.get(site), "found": actual.get(site)}
        for site in sorted(expected.keys() | actual.keys())
        if [sorted(outcome) for outcome in expected.get(site, ())] != actual.get(site, [])
    }
    assert not wrong, "\n".join(f"{site}: {both}" for site, both in wrong.items())
