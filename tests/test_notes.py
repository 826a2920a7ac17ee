import json
import shutil

import pytest
from repos import commit, git, replace, write

from codemoor.core.errors import Refusal
from codemoor.core.reports.page import JSON

SHOP = '''
=== shop/cart.py
RATE = 0.2

def tax(amount):
    return amount * RATE

class Cart:
    def total(self, items):
        """The sum with tax."""
        net = sum(items)
        return net + tax(net)

    @property
    def size(self): return self._size
    @size.setter
    def size(self, value): self._size = max(value, 0)
=== README.md
A shop.
'''
TOTAL = "shop/cart.py:Cart.total"
# As the first release wrote it. Every later one must read it.
STORED = """\
---
format: 1
anchors:
- at: shop/cart.py:tax
  kind: function
  fingerprint: 1 52dd5bc648ddc694 e4a6a0577479b2b4 52dd5bc648ddc694 8c9acfde18e9eab5
created: '2027-01-02T10:00:00Z'
author: Test
action: remember
status: active
---
Rounding is left to the caller.
"""


@pytest.fixture
def shop(opened):
    return opened(SHOP)


def noted(workspace, *at, text="Tax is added once."):
    return workspace.remember(text, at, JSON)["id"]


def state(workspace, note):
    return workspace.note(note, JSON)["state"]


def files(root):
    return {p: p.read_bytes() for p in (root / ".codemoor/notes").rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("at", "old", "new", "expected"),
    [
        (TOTAL, "net = sum(items)", "net = sum(\n            items,  # all\n        )", "verified"),
        (TOTAL, "The sum with tax.", "Something else.", "verified"),
        (TOTAL, "RATE = 0.2", "RATE = 0.3", "verified"),
        (TOTAL, "net + tax", "net - tax", "stale"),
        (TOTAL, "self, items", "self, items=()", "stale"),
        (TOTAL, "self, items", "self, items: list", "suspect"),
        (TOTAL, "amount * RATE", "amount / RATE", "suspect"),
        (TOTAL, "def total(self, items):", "def total(self, items", "stale"),
        ("tax", "RATE = 0.2", "RATE = 0.3", "suspect"),
        ("tax", "def tax(amount):\n    return amount * RATE", "", "orphaned"),
        ("Cart", "net + tax", "net - tax", "suspect"),
        ("Cart", "class Cart:", "class Cart(dict):", "stale"),
        ("Cart.size", "max(value, 0)", "value", "verified"),
        ("shop/cart.py:15", "max(value, 0)", "value", "stale"),
        ("shop/cart.py", "RATE = 0.2", "RATE = 0.3", "stale"),
        ("shop", "RATE = 0.2", "RATE = 0.3", "unanchored"),
    ],
)
def test_a_state_follows_the_code_there_and_back(shop, root, at, old, new, expected):
    note = noted(shop, at)
    before, stored = state(shop, note), files(root)
    original = (root / "shop/cart.py").read_text()
    replace(root / "shop/cart.py", old, new)
    assert state(shop, note) == expected
    (root / "shop/cart.py").write_text(original)
    assert state(shop, note) == before
    assert before in ("verified", "unanchored")
    assert files(root) == stored


def test_a_note_can_sit_on_any_text_file(shop, root):
    note = noted(shop, "README.md")
    (root / "README.md").write_bytes(b"\xef\xbb\xbfA shop.  \r\n\r\n")
    assert state(shop, note) == "verified"
    (root / "README.md").write_text("A bank.\n")
    assert state(shop, note) == "stale"
    (root / "README.md").unlink()
    assert state(shop, note) == "orphaned"


def test_the_worst_anchor_decides(shop, root):
    note = noted(shop, "Cart.size", "tax")
    replace(root / "shop/cart.py", "amount * RATE", "0")
    assert state(shop, note) == "stale"


def test_a_mistyped_anchor_keeps_the_note_and_suggests_the_nearest(shop, root):
    note = shop.remember("Soon.", ["shop/cart.py:Cart.totals"], JSON)
    assert (note["state"], note["anchors"]) == ("unverified", ["shop/cart.py:Cart.totals"])
    assert TOTAL in note["remarks"][0]
    with pytest.raises(Refusal, match="cannot be confirmed"):
        shop.confirm(note["id"])
    replace(root / "shop/cart.py", "def total(", "def totals(")
    assert shop.confirm(note["id"], JSON)["state"] == "verified"


def test_each_change_only_adds_a_file(shop, root):
    note = noted(shop, TOTAL)
    replace(root / "shop/cart.py", "net + tax", "net - tax")
    steps = [
        (lambda: shop.confirm(note, JSON), "verified", "active"),
        (lambda: shop.revise(note, "Tax is taken off.", JSON), "verified", "active"),
        (lambda: shop.retire(note, JSON), "verified", "retired"),
        (lambda: shop.restore(note, "1", JSON), "stale", "active"),
    ]
    for version, (step, *expected) in enumerate(steps, 2):
        before, done = files(root), step()
        assert [done["version"], done["state"], done["status"]] == [version, *expected]
        assert before.items() < files(root).items()
    assert len(shop.history(note, JSON)["versions"]) == 5


def test_saying_it_twice_gives_one_note(shop):
    assert noted(shop, TOTAL) == noted(shop, "Cart.total") != noted(shop, "tax")


def test_notes_outlive_the_index(shop, opened, root):
    note = noted(shop, TOTAL)
    shop.close()
    shutil.rmtree(root / ".codemoor/local")
    assert state(opened(), note) == "verified"


def test_two_branches_merge_without_conflict_and_show_a_fork(shop, root):
    note = noted(shop, TOTAL)
    commit(root)
    for branch in ("left", "right"):
        git(root, "checkout", "-b", branch, "main")
        shop.revise(note, f"From the {branch}.")
        commit(root)
    git(root, "merge", "left")
    assert "forked" in shop.note(note)
    assert "forked" not in shop.revise(note, "From both.")
    assert git(root, "ls-files", ".codemoor/local") == ""


def test_recall_finds_by_words_and_by_place(shop):
    rounding = noted(shop, "tax", text="Rounding is left to the invoicePrinter.")
    general = noted(shop, text="We deploy on Fridays.")
    folder = noted(shop, "shop", text="Prices are in cents.")

    def found(*question):
        return [note["id"] for note in shop.recall(*question, JSON)["notes"]]

    assert found("how are amounts rounded?", ()) == found("invoice printer", ()) == [rounding]
    assert found('deploy "NEAR( * -', ()) == [general]
    assert found("kubernetes", ()) == []
    assert found("", ["tax"]) == [rounding, folder]
    shop.retire(rounding)
    assert found("rounding", ()) == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("---\n", "--- \n").replace("format: 1\n", "") + "\n\n",
        lambda text: text.replace("status: active", "ticket: [A-1]  # kept"),
    ],
)
def test_the_stored_format_is_read_as_people_save_it(shop, root, saved):
    write(root, "=== .codemoor/notes/abc/1-x.md\n" + saved(STORED))
    assert shop.note("abc", JSON)["text"] == "Rounding is left to the caller."
    assert state(shop, "abc") == "verified"
    shop.confirm("abc")
    assert shop.export_notes()[1].get("ticket") == shop.export_notes()[0].get("ticket")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (STORED.replace("format: 1", "format: 2"), "upgrade Codemoor"),
        (STORED + "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "merge markers"),
        (STORED.replace("action: remember", "action: [remember"), "not valid YAML on line"),
        (STORED.replace("status: active", "a: &a [x]\nb: [*a, *a]"), "aliases"),
        ("Only text.\n", "front matter"),
        ("", "front matter"),
    ],
)
def test_an_unreadable_file_is_named_left_alone_and_hides_no_other(shop, root, content, cause):
    good = noted(shop, TOTAL)
    write(root, "=== .codemoor/notes/abc/1-x.md\n" + content)
    before, listed = files(root), shop.notes(form=JSON)
    assert [note["id"] for note in listed["notes"]] == [good]
    [problem] = listed["unreadable"]
    assert problem["path"] == ".codemoor/notes/abc/1-x.md"
    assert cause in problem["reason"]
    assert files(root) == before


def test_import_takes_the_smallest_row_once(shop):
    rows = [{"text": "One.", "at": [TOTAL]}, {"text": "Two."}, {"text": "Three.", "at": "nowhere"}]
    data = ("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))).encode()
    states = [note["state"] for note in shop.import_notes(data, JSON)["notes"]]
    assert states == ["verified", "unanchored", "unverified"]
    assert shop.import_notes(data, JSON) == {"imported": 0, "known": 3, "notes": []}


@pytest.mark.parametrize(
    "bad",
    [
        b"{",
        b"[]",
        b'{"text": "x", "anchor": "tax"}',
        b'{"text": 3}',
        b'{"text": "x", "at": [3]}',
        b'{"text": "x", "format": 1, "id": "../x", "name": "1"}',
    ],
)
def test_a_bad_row_imports_nothing(shop, root, bad):
    with pytest.raises(Refusal, match="nothing was imported: line 2"):
        shop.import_notes(b'{"text": "Fine."}\n' + bad)
    assert not files(root)


def test_export_and_import_keep_every_version(shop, opened, tmp_path):
    note = noted(shop, TOTAL, "README.md")
    shop.revise(note, "Über: ---\n\n  indented")
    shop.retire(noted(shop, "tax"))
    other = opened(SHOP, tmp_path / "other")
    other.import_notes("\n".join(map(json.dumps, shop.export_notes())).encode())
    assert other.export_notes() == shop.export_notes()
    assert len(other.export_notes()) == 4


@pytest.mark.parametrize(
    ("text", "at", "cause"),
    [
        ("x" * 4001, [], "4,000 characters"),
        ("x", ["../secret.txt"], "outside"),
        ("x", ["tax"] * 21, "20 anchors"),
    ],
)
def test_input_past_a_limit_is_refused(shop, text, at, cause):
    with pytest.raises(Refusal, match=cause):
        shop.remember(text, at)


def test_a_deleted_overload_cannot_be_confirmed_onto_its_twin(opened, root):
    first = "  int size(String name) { return name.length() + 1; }\n"
    workspace = opened(
        f"=== A.java\nclass A {{\n{first}  int size(int[] all) {{ return 2; }}\n}}\n"
    )
    note = noted(workspace, "A.java:2")
    replace(root / "A.java", first, "")
    assert state(workspace, note) == "orphaned"
    with pytest.raises(Refusal, match="cannot be confirmed"):
        workspace.confirm(note)
