"""What scenarios cannot say: how the graph follows edits, and the limit on parsing."""

import pytest
from repos import replace

from codemoor.core.errors import Skipped
from codemoor.core.languages import parsing

MODELS = """
=== models.py
from django.db import models


class Drafts(models.Manager):
    def newest(self): ...


class Published(models.Manager):
    def newest(self): ...


class Post(models.Model):
    drafts = Drafts()
    published = Published()
=== views.py
from models import Post

Post._default_manager.newest()
"""


def targets(workspace, name):
    rows = workspace.export_map()
    return [row["targets"] for row in rows if row["type"] == "use" and row["name"] == name]


def test_reordering_members_resolves_again_what_takes_the_first(opened, root):
    workspace = opened(MODELS)
    assert targets(workspace, "newest") == [["models.py:Drafts.newest"]]
    drafts, published = "    drafts = Drafts()\n", "    published = Published()\n"
    replace(root / "models.py", drafts + published, published + drafts)
    assert targets(workspace, "newest") == [["models.py:Published.newest"]]


def test_a_parse_that_runs_out_of_time_is_skipped(monkeypatch):
    monkeypatch.setattr(parsing, "MOST_SECONDS", 0)
    with pytest.raises(Skipped, match="parsing it takes over"):
        parsing.parse("swift", b"/*" * 20_000)


@pytest.mark.parametrize("padding", range(4))
def test_characters_are_read_whole_across_chunks(padding):
    name = ("a" * padding + "\U00020000" * 3000).encode()
    root = parsing.parse("python", b"x = 1\n" + name + b" = 2\n").root_node
    assert not root.has_error
    assert name + b" = 2" == root.children[1].text
