import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent


def test_the_reference_is_what_the_commands_and_tools_say():
    command = [sys.executable, "-P", "-X", "utf8", PROJECT / "scripts/reference.py"]
    generated = subprocess.check_output(command, encoding="utf-8")
    assert (PROJECT / "docs/reference.md").read_text("utf-8") == generated


def test_links_between_pages_lead_somewhere():
    pages = [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]
    links = [
        (page, to)
        for page in pages
        for to in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, to) for page, to in links if not (page.parent / to).exists()] == []
