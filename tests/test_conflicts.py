import json
import subprocess
import sys

import pytest

from codemoor.core.notes.conflicts import judge
from codemoor.core.reports.page import JSON

CODE = """
=== auth.py
def digest(password):
    return password[::-1]

def check(password):
    return bool(password)
"""
OLD, NEW = "uses argon2id, m=64MB", "uses argon2id, m=19MB"


def noted(workspace, text, *at):
    return workspace.remember(text, at, JSON)["id"]


def kinds(workspace):
    return [pair["kind"] for pair in workspace.conflicts(JSON)["conflicts"]]


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (OLD, NEW, "64MB against 19MB"),
        (OLD, "uses bcrypt", "argon2id against bcrypt"),
        ("Links expire in an hour.", "Links expire in 2 days.", "an hour against 2 days"),
        ("It runs at 4:00.", "It runs at 06:30.", "4:00 against 06:30"),
        ("Calls are retried.", "Calls aren't retried.", "retried against aren't retried"),
        ("The header is required.", "The header is optional.", "required against optional"),
        ("The order is stable.", "The order is unstable.", "stable against unstable"),
        ("Events go to Kafka.", "Events go to RabbitMQ.", "Kafka against RabbitMQ"),
        ("Fails if size > limit.", "Fails if size >= limit.", "> against >="),
        ("Run lint before tests.", "Run tests before lint.", "lint before tests against"),
        ("Slow. Keeps 5 files open.", "Keeps 9 files open. Ask Ops.", "5 against 9"),
    ],
)
def test_the_wording_shows_a_conflict(one, other, reason):
    kind, given = judge(one, other, None, anchored=True)
    assert (kind, given[: len(reason)]) == ("conflict", reason)
    assert judge(other, one, None, anchored=True).kind == "conflict"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The read timeout is 30 seconds.", "The connect timeout is 5 seconds."),
        ("GET requests are retried.", "POST requests are not retried."),
        ("Caching is enabled for text.", "Caching is disabled for images."),
        ("The pool has at most 20 connections.", "The pool has at least 2 connections."),
        ("Uses Redis for caching.", "Uses Postgres for storage."),
        ("Logs must not contain emails or IBANs.", "Logs must contain the request id."),
        ("?", "the"),
    ],
)
def test_two_cases_are_no_conflict(one, other):
    assert judge(one, other, None, anchored=True) is None


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Keys are kept for 24 hours.", "We retain keys for one day.", ["duplicate"]),
        ("Gzip is disabled by default.", "Gzip is not enabled by default.", ["duplicate"]),
        ("Accounts lock after five failed logins.", "Ten bad passwords lock it.", ["conflict"]),
        ("Lists use cursor pagination.", "Lists are paged with limit and offset.", ["conflict"]),
        (OLD, "Slow on purpose; do not call it in a loop.", []),
    ],
)
def test_meaning_relates_other_words(opened, model, one, other, expected):
    app = opened(CODE)
    noted(app, one, "digest")
    noted(app, other, "digest")
    assert kinds(app) == expected


def test_only_active_notes_on_one_subject_clash(opened):
    app = opened(CODE)
    old = noted(app, OLD, "digest")
    noted(app, NEW, "check")
    assert kinds(app) == []
    assert f"conflicts with {old}" in app.remember(NEW, ["digest", "auth.py"])
    assert kinds(app) == ["conflict"]
    app.retire(old)
    assert kinds(app) == []


def test_notes_on_one_folder_share_a_subject(opened):
    app = opened(CODE + "=== docs/a.md\nText.\n")
    noted(app, OLD, "docs")
    noted(app, NEW, "docs")
    assert kinds(app) == ["conflict"]


def test_unanchored_notes_must_be_very_close(opened, model):
    app = opened(CODE)
    rows = [{"text": f"{name} owns the {name.lower()}_jobs queue."} for name in "ABCDEFGHIJKLMNOP"]
    app.import_notes("\n".join(map(json.dumps, rows)).encode())
    first = noted(app, "Releases are cut every 2 weeks.")
    noted(app, "Release notes are reviewed within 3 days.")
    last = app.remember("Releases are cut every 6 weeks.", form=JSON, org=True)["id"]
    pairs = [set(pair["notes"]) for pair in app.conflicts(JSON)["conflicts"]]
    assert [pair for pair in pairs if first in pair] == [{first, last}]


@pytest.mark.parametrize("revised", [0, 1])
def test_a_settled_pair_returns_only_when_a_text_changes(opened, revised):
    app = opened(CODE)
    notes = noted(app, OLD, "digest"), noted(app, NEW, "digest")
    app.keep_both(*notes)
    app.confirm(notes[revised])
    assert kinds(app) == []
    app.revise(notes[revised], "uses argon2id, m=32MB")
    assert kinds(app) == ["conflict"]
    app.keep_both(*notes)
    assert kinds(app) == []


def test_a_command_loads_no_more_than_it_needs(opened, root, model):
    app = opened(CODE)
    noted(app, "Never empty.", "check")
    noted(app, OLD, "digest")
    noted(app, NEW, "digest")

    def loaded(symbol):
        script = f"""
import pathlib, sys
from codemoor.core.workspace import Workspace
print("conflicts" in Workspace(pathlib.Path(sys.argv[1])).describe({symbol!r}))
print(*sorted(sys.modules.keys() & {{"numpy", "onnxruntime", "huggingface_hub"}}))
"""
        return subprocess.check_output([sys.executable, "-Pc", script, root], text=True).split()

    assert loaded("check") == ["False"]
    assert loaded("digest") == ["True", "numpy"]
