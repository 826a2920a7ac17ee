"""Which files are indexed, and files as they come."""

import os
import subprocess

import pytest
from repos import CODEMOOR, commit, git, places, write

from codemoor.core.errors import Refusal
from codemoor.core.reports.page import JSON

PYTHON = 'def größe():\n    "Sagt „hallo“."\n\nprint("é😀", größe())\n'


def indexed(workspace):
    rows = [row for row in workspace.export_map() if row["type"] == "file"]
    return [row["path"] for row in rows if not row["skipped"]]


@pytest.mark.parametrize("with_git", [True, False])
def test_ignore_rules_hold_with_and_without_git(opened, root, with_git):
    kept = ["a/build.py", "a/keep.gen.py", "b/out/x.py", "top.py"]
    ignored = [
        "a/out/x.py",
        "a/x.gen.py",
        "b/build/x.py",
        "build/keep.gen.py",
        "node_modules/m/x.js",
        "vendor/x.py",
    ]
    write(root, "".join(f"=== {path}\n" for path in kept + ignored))
    write(
        root,
        "=== .gitignore\n\ufeffbuild/\r\n*.gen.py\r\n\\\n=== a/.gitignore\n!keep.gen.py\n/out\n",
    )
    write(root, '=== .codemoor/config.toml\nexclude = ["vendor/"]\n')
    if with_git:
        commit(root)
    workspace = opened()
    assert indexed(workspace) == kept
    write(root, "=== b/.gitignore\nx.py\n=== b/new/x.py\n=== b/new/y.py\n")
    tracked = ["b/out/x.py"] * with_git
    assert indexed(workspace) == sorted([*kept[:2], "b/new/y.py", *tracked, "top.py"])


def test_a_folder_that_its_repository_ignores_is_its_own_project(opened, root):
    commit(write(root, "=== .gitignore\nscratch/\n=== scratch/a.py\n"))
    assert indexed(opened(at=root / "scratch")) == ["a.py"]


def test_a_submodule_is_indexed_and_another_repository_is_not(opened, root, tmp_path):
    commit(write(tmp_path / "library", "=== inner.py\n"))
    commit(write(root, "=== a.py\n"))
    git(root, "submodule", "add", str(tmp_path / "library"), "sub module")
    commit(write(root / "clone", "=== other.py\n"))
    assert indexed(opened()) == ["a.py", "sub module/inner.py"]


@pytest.mark.parametrize(
    "saved",
    [
        PYTHON.encode(),
        PYTHON.replace("\n", "\r\n").encode(),
        PYTHON.replace("\n", "\r").encode(),
        PYTHON.encode("utf-8-sig"),
        PYTHON.rstrip().encode(),
    ],
)
def test_line_ends_and_marks_change_nothing(opened, root, saved):
    (root / "mit ü.py").write_bytes(saved)
    workspace = opened()
    [use] = workspace.who_uses("mit ü.py:größe", JSON)["resolved"]
    assert (use["line"], use["col"]) == (4, 12)
    assert workspace.describe("größe", JSON)["summary"] == "Sagt „hallo“."


def test_a_coding_line_is_followed(opened, root):
    (root / "old.py").write_bytes(
        '# coding: latin-1\ndef café():\n    "Très bien."\n'.encode("latin-1")
    )
    assert opened().describe("café", JSON)["summary"] == "Très bien."


@pytest.mark.parametrize(
    ("name", "before", "broken", "after"),
    [
        ("a.py", "def first(): ...", "def half(a,\n", "def last(): first()"),
        (
            "a.py",
            "def first(): ...",
            "<<<<<<< ours\nx = 1\n=======\nx = 2\n>>>>>>> theirs",
            "def last(): first()",
        ),
        (
            "a.ts",
            "function first() {}",
            "function half(a: {\n",
            "export function last() { first() }",
        ),
        (
            "a.js",
            "function first() {}",
            "<<<<<<< ours\nx = 1\n=======\nx = 2\n>>>>>>> theirs",
            "function last() { first() }",
        ),
    ],
)
def test_the_symbols_around_a_syntax_error_are_kept(opened, name, before, broken, after):
    workspace = opened(f"=== {name}\n{before}\n{broken}\n{after}\n")
    assert [row["symbol"] for row in workspace.who_uses("first", JSON)["resolved"]] == [
        f"{name}:last"
    ]
    [problem] = workspace.sync_report(JSON)["problems"]
    assert "syntax error" in problem["reason"]


def test_what_is_past_a_limit_is_skipped_and_named(opened, root, tmp_path):
    write(root, "=== fine.py\ndef fine(): ...\n")
    (root / "bundle.js").write_text("var a=function(){};" * 280_000)
    (root / "small.min.js").write_text("var a=function(){};" * 5000)
    (root / "image.py").write_bytes(bytes(range(256)) * 10)
    (root / "deep.py").write_text("x = " + "[\n" * 20_000 + "]\n" * 20_000)
    (root / "deep.ts").write_text("f(\n" * 20_000 + ")\n" * 20_000)
    (root / "nested.ts").write_text("f(\n" * 500 + ")\n" * 500)
    (root / "long.py").write_text("x = (1\n" + "+ 1\n" * 1000 + ")")
    report = opened().sync_report(JSON)
    assert report["files"] == 3
    assert {row["path"]: row["reason"].split()[0].strip(",:") for row in report["skipped"]} == {
        "bundle.js": "larger", "small.min.js": "minified", "image.py": "binary", "deep.py": "nested", "deep.ts": "nested",
    }  # fmt: skip


def test_the_size_limit_can_be_changed(opened, root):
    workspace = opened("=== big.py\n" + "x = 1\n" * 400)
    for limit, expected in ((1, []), (8, ["big.py"])):
        write(root, f"=== .codemoor/config.toml\nmax_file_kb = {limit}\n")
        assert indexed(workspace) == expected


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and pipes")
@pytest.mark.parametrize("with_git", [True, False])
def test_links_and_odd_files_are_not_followed(opened, root, tmp_path, with_git):
    outside = write(tmp_path / "outside", "=== private.py\ndef private(): ...\n")
    write(root, "=== a.py\n")
    (root / "leaves.py").symlink_to(outside / "private.py")
    (root / "out").symlink_to(outside)
    (root / "loop").symlink_to(root)
    (root / "self.py").symlink_to("self.py")
    (root / os.fsdecode(b"caf\xe9.py")).write_text("")
    if with_git:
        commit(root)
    os.mkfifo(root / "pipe.py")
    workspace = opened()
    assert indexed(workspace) == ["a.py"]
    assert {"leaves.py", "self.py", "caf\\udce9.py"} <= {
        r["path"] for r in workspace.sync_report(JSON)["skipped"]
    }
    for target in ("leaves.py", "out/private.py"):
        assert workspace.remember("Private?", [target], JSON)["state"] == "unverified"


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_repository_cannot_point_its_notes_elsewhere(opened, root, tmp_path):
    (root / ".codemoor").symlink_to(tmp_path)
    with pytest.raises(Refusal, match="leaves the repository"):
        opened()


def test_the_root_is_found_upward_but_is_never_the_home(root, tmp_path):
    def sync(folder):
        env = os.environ | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
        return subprocess.run(
            [CODEMOOR, "sync"], cwd=folder, env=env, capture_output=True, text=True
        )

    commit(write(tmp_path, "=== .gitignore\n=== loose/a.py\n"))
    commit(write(root, "=== a.py\n=== core/b.py\n"))
    assert sync(root / "core").stdout.startswith("2 files")
    assert sync(tmp_path / "loose").stdout.startswith("1 file,")
    for too_wide in (tmp_path, tmp_path.anchor):
        refused = sync(too_wide)
        assert (refused.returncode, "--root" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("exclude = [", "TOML"),
        ('model = "x"', "no setting 'model'"),
        ("max_file_kb = true", "whole number"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(opened, setting, cause):
    with pytest.raises(Refusal, match=cause):
        opened(f"=== .codemoor/config.toml\n{setting}\n").sync()


def test_a_repository_with_its_own_core_package(opened):
    workspace = opened(
        "=== core/__init__.py\ndef own(): ...\n=== main.py\nimport core\ncore.own()\n"
    )
    assert places(workspace.who_uses("own", JSON)["resolved"]) == [("main.py", 2)]
