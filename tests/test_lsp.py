import asyncio

import pytest
from clients import PATIENCE, editor
from lsprotocol import types
from markdown_it import MarkdownIt
from repos import APP, HASH, NOTE, replace, run, write

WIDE = """
=== wide.py
def greet():
    return 1

# form feed: \f and line separator: \u2028
print("😀é", greet(), 7)
def noted(): return ["😀é", 7]
"""
UNITS = {"utf-8": 6, "utf-16": 3, "utf-32": 2}  # of the two wide characters


@pytest.mark.parametrize("encoding", UNITS)
async def test_positions_follow_the_negotiated_encoding(root, encoding):
    path = write(root, WIDE) / "wide.py"
    run(root, "remember", "says hello", "--at", "greet")
    run(root, "remember", "is seven", "--at", "noted")
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    async with editor(root, general=general) as person:
        assert person.capabilities.position_encoding == encoding
        person.open(path)
        start = len('print("", ') + UNITS[encoding]
        hover = await person.hover(path, 4, start)
        assert "says hello" in hover.contents.value
        assert (hover.range.start.character, hover.range.end.character) == (start, start + 5)
        assert await person.hover(path, 4, start - 1) is None
        seven = len('def noted(): return ["", ') + UNITS[encoding]
        person.edit(path, 5, seven, seven + 1, "8")
        [stale] = await person.pushed(path, "stale-note")
        assert stale.range.start == types.Position(5, 4)
        person.edit(path, 5, seven, seven + 1, "7")
        await person.pushed(path)


async def test_a_note_from_another_process_is_pushed(root):
    path = write(root, APP) / "auth/hash.ts"
    lens_refresh = types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    async with editor(
        root, workspace=types.WorkspaceClientCapabilities(code_lens=lens_refresh)
    ) as person:
        assert person.capabilities.diagnostic_provider is None
        person.open(path, path.read_text().replace("65536", "1"))
        await person.pushed(path)
        note = run(root, "remember", NOTE, "--at", HASH, "--json")["id"]
        [stale] = await person.pushed(path, "stale-note")
        assert await person.client.refreshes.get() == types.WORKSPACE_CODE_LENS_REFRESH
        await person.execute((await person.fixes(path, stale))["Retire"])
        await person.pushed(path)
        assert run(root, "notes", "show", note, "--json")["status"] == "retired"


async def test_a_client_that_pulls_is_asked_to_and_gets_no_push(root):
    path = write(root, APP) / "auth/hash.ts"
    run(root, "remember", NOTE, "--at", HASH)
    pulls = types.TextDocumentClientCapabilities(diagnostic=types.DiagnosticClientCapabilities())
    refreshes = types.DiagnosticWorkspaceClientCapabilities(refresh_support=True)
    workspace = types.WorkspaceClientCapabilities(diagnostics=refreshes)
    async with editor(root, text_document=pulls, workspace=workspace) as person:
        assert person.capabilities.diagnostic_provider
        person.open(path)
        assert await person.pull(path) == []
        person.edit(path, 3, 22, 34, "somethingElse")
        person.edit(path, 4, 2, 8, "throw")
        person.edit(path, 4, 8, 60, "1;")
        assert [one.code for one in await person.pull(path)] == ["orphaned-note"]
        await asyncio.wait_for(person.client.refreshes.get(), PATIENCE)
        assert not person.client.diagnostics


async def test_unsaved_text_counts_in_lenses_hovers_and_drift(root):
    write(root, APP)
    hash_file, account, schema = (
        root / p for p in ("auth/hash.ts", "auth/account.ts", "db/schema.ts")
    )
    async with editor(root) as person:
        for path in (hash_file, account, schema):
            person.open(path)
        person.edit(account, 2, 0, 0, "function extra() { hashPassword('') }")
        lens = (await person.lenses(hash_file))[3]
        assert lens.title == "3 will break · 1 might break"
        assert (await person.execute(lens))[0]["label"] == "will break: extra"
        assert "3 will break" in (await person.hover(account, 2, 20)).contents.value
        person.edit(schema, 6, 2, 7, "address")
        [drift] = await person.pushed(account, "schema-drift")
        assert drift.message == "Table users has no column email. Did you mean address?"


async def test_a_half_typed_function_does_not_orphan_its_note(root):
    path = write(root, APP) / "auth/hash.ts"
    run(root, "remember", NOTE, "--at", HASH)
    async with editor(root) as person:
        person.open(path)
        person.edit(path, 3, 35, 60, "password: ")
        await person.pushed(path, "stale-note")


async def test_a_write_to_disk_is_in_the_very_next_answer(root):
    path = write(root, APP) / "auth/hash.ts"
    async with editor(root) as person:
        person.open(path)
        for count in range(3, 12):
            write(
                root,
                f"=== new{count % 2}/f{count}.ts\nimport * as h from '../auth/hash'\nh.hashPassword()\n",
            )
            assert (await person.lenses(path))[3].title.startswith(f"{count} will break")


async def test_folders_keep_their_own_memory_and_can_be_added(tmp_path):
    one, two, three = (write(tmp_path / name, APP) for name in ("one", "two é", "three"))
    for folder in (one, two, three):
        run(folder, "remember", f"about {folder.name}", "--at", HASH)
    async with editor(one, two) as person:
        for folder in (one, two, three):
            person.open(folder / "auth/hash.ts")
        assert await person.hover(three / "auth/hash.ts", 3, 24) is None
        added = [types.WorkspaceFolder(three.as_uri(), "three")]
        event = types.WorkspaceFoldersChangeEvent(
            added, [types.WorkspaceFolder(one.as_uri(), "one")]
        )
        person.client.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(event)
        )
        assert await person.hover(one / "auth/hash.ts", 3, 24) is None
        for folder in (two, three):
            hover = await person.hover(folder / "auth/hash.ts", 3, 24)
            assert f"about {folder.name}" in hover.contents.value


async def test_indexing_reports_its_progress(root):
    path = write(root, APP) / "auth/hash.ts"
    async with editor(
        root, window=types.WindowClientCapabilities(work_done_progress=True)
    ) as person:
        person.open(path)
        await person.pushed(path)
        [reports] = person.client.progress_reports.values()
        assert [reports[0].kind, reports[-1].kind] == ["begin", "end"]


async def test_a_note_in_a_hover_stays_text(root):
    path = write(root, APP) / "auth/hash.ts"
    text = (
        "![a](http://example.com/a.png) <img src=x> [b](command:c) https://example.com &amp; www.example.com\n"
        "# heading\n- item\n1. one\n> quote\n```\n    code **bold** _it_ MEMORY_COST a@example.com\n===\nend"
    )
    run(root, "remember", text + " \x1b[2J", "--at", HASH)
    async with editor(root) as person:
        person.open(path)
        markdown = (await person.hover(path, 3, 24)).contents.value
    assert "MEMORY_COST" in markdown
    assert not any(live in markdown for live in ("\x1b", "p://", "s://", "www.", "a@"))
    blocks = MarkdownIt().parse(markdown)
    assert {block.type for block in blocks} == {"paragraph_open", "inline", "paragraph_close"}
    inline = blocks[1].children[4:]
    assert {token.type for token in inline} == {"text", "hardbreak"}
    assert " ".join(text.split()) in " ".join(" ".join(token.content for token in inline).split())


async def test_crlf_and_a_byte_order_mark_change_nothing(root):
    path = write(root, "=== a.py\ndef first(): return 1\n") / "a.py"
    run(root, "remember", "is one", "--at", "first")
    async with editor(root) as person:
        person.open(path, "\ufeffdef first():\r\n    return 1\r\n")
        hover = await person.hover(path, 0, 5)
        assert "**verified**" in hover.contents.value
        assert hover.range.start.character == 5


async def test_a_broken_config_is_shown_and_the_server_goes_on(root):
    path = write(root, APP + "=== .codemoor/config.toml\nexclude = 3\n") / "auth/hash.ts"
    async with editor(root) as person:
        person.open(path)
        await person.pushed(path)
        assert "exclude must be a list" in person.client.messages[0].message
        replace(root / ".codemoor/config.toml", "3", "[]")
        assert (await person.lenses(path))[3].title == "2 will break · 1 might break"
