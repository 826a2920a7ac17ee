import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from repos import CODEMOOR, commit, git, replace, run

from codemoor.core.reports.page import JSON
from codemoor.core.search import models
from codemoor.core.search.embedder import Embedder

APP = """
=== app/flow.py
from app.parts import middle

def entry():
    return middle()

def stranger():
    return 0
=== app/parts.py
def middle():
    return inner()

def inner():
    return deepest()

def deepest():
    return 1
"""
IDLE = "Dashboard sessions expire after 30 minutes of inactivity."
MONEY = "Money is stored as integer minor units; floats are banned."
BLURRY = "Thumbnails are blurry on purpose, see OPS-4471."
ASKED = "when does an idle admin get signed out"


@pytest.fixture
def app(opened, model):
    workspace = opened(APP)
    for text in (IDLE, MONEY, BLURRY):
        workspace.remember(text)
    return workspace


def found(workspace, query="", at=(), **options):
    return [note["text"] for note in workspace.recall(query, at, JSON, **options)["notes"]]


def join_background():
    for thread in threading.enumerate():
        if thread.name == "note vectors":
            thread.join()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (ASKED, [IDLE]),
        ("which data type should a price have", [MONEY]),
        ("4471", [BLURRY]),
        ("a good recipe for pancakes", []),
        ("kubernetes", []),
    ],
)
def test_recall_goes_by_meaning_and_words_and_gives_no_noise(app, query, expected):
    assert found(app, query) == expected
    assert "keywords alone" not in app.recall(query)


@pytest.mark.parametrize("query", ['"NEAR( * -', "\udcff sessions", "会话", "x " * 50_000, "\0"])
def test_any_text_is_a_query(app, query):
    assert set(found(app, query)) <= {IDLE, MONEY, BLURRY}


def test_without_a_model_it_goes_by_keywords_and_says_so(opened):
    app = opened(APP)
    for text in (IDLE, "缓存每小时清空一次", "Call retryCharge_once only from the worker."):
        app.remember(text)
    assert found(app, ASKED) == []
    assert found(app, "session expiring") == [IDLE]
    assert found(app, "缓存") == ["缓存每小时清空一次"]
    assert len(found(app, "charges")) == len(found(app, "retrychargeonce")) == 1
    assert 'keywords alone, as the model is set to "none"' in app.recall("session")


def test_notes_rank_by_their_distance_in_calls(opened):
    app = opened(APP)
    for name in ("deepest", "inner", "middle", "entry", "stranger"):
        app.remember(f"About {name}.", [name])
    assert found(app, at=["entry"]) == ["About entry.", "About middle.", "About inner."]
    assert found(app, at=["deepest"]) == ["About deepest.", "About inner.", "About middle."]
    assert len(found(app, at=["app"])) == 5


def test_of_two_answers_the_nearer_and_then_the_trusted_is_first(opened, root, model):
    app = opened(APP)
    near = app.remember("The result is cached.", ["middle"], JSON)["id"]
    far = app.remember("The result is cached.", ["stranger"], JSON)["id"]

    def order(*at):
        return [note["id"] for note in app.recall("caching", at, JSON)["notes"]]

    assert order("entry") == [near, far]
    assert order("stranger") == [far, near]
    replace(root / "app/flow.py", "return 0", "return 2")
    assert order() == [near, far]


def test_a_retired_note_is_found_only_if_it_says_how_long_it_held(opened, root):
    app = opened(APP)
    old, gone = (app.remember(f"The cache is {w}.", ["inner"], JSON)["id"] for w in ("old", "gone"))
    commit(root)
    git(root, "tag", "v1")
    app.retire(old, valid_through="v1")
    app.retire(gone)
    app.remember("The cache is new.", ["inner"])
    assert found(app, "cache") == ["The cache is new.", "The cache is old."]
    assert found(app, at=["inner"]) == ["The cache is new.", "The cache is old."]


def test_an_earlier_version_is_searched_by_its_own_words(opened, root):
    app = opened(APP)
    note = app.remember("Sorted by name.", ["inner"], JSON)["id"]
    commit(root)
    git(root, "tag", "v1")
    commit(root)
    app.revise(note, "Ordered by date.")
    commit(root)
    assert found(app, "name") == found(app, "date", as_of="v1") == []
    assert found(app, "name", as_of="v1") == ["Sorted by name."]
    assert found(app, at=["middle"], as_of="v1") == ["Sorted by name."]


def test_a_vector_does_not_depend_on_its_company(model):
    embedder = Embedder()
    assert (embedder.embed([IDLE, MONEY * 40])[0] == embedder.embed([IDLE])[0]).all()


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], Embedder.embed

    def recording(self, given):
        texts.extend(given)
        return embed(self, given)

    monkeypatch.setattr(Embedder, "embed", recording)
    return texts


def test_vectors_are_kept_until_the_model_changes(app, opened, embedded, tmp_path, monkeypatch):
    found(app, ASKED)
    embedded.clear()
    assert (found(opened(), ASKED), embedded) == ([IDLE], [ASKED])
    shutil.copytree(models.onnx_files(models.chosen()).folder, tmp_path / "model")
    monkeypatch.setenv("CODEMOOR_MODEL", str(tmp_path / "model"))
    assert found(opened(), ASKED) == [IDLE]
    assert IDLE in embedded


def test_a_ruined_cache_is_made_again(app, opened, root, embedded):
    found(app, ASKED)
    (root / ".codemoor/local/vectors.db").write_bytes(b"no database" * 999)
    assert found(opened(), ASKED) == [IDLE]
    embedded.clear()
    assert (found(opened(), ASKED), embedded) == ([IDLE], [ASKED])


def test_a_server_catches_up_on_many_notes_in_the_background(app, opened):
    rows = [{"text": f"Shelf {number} holds paint."} for number in range(300)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CODEMOOR_MODEL", "none")  # with the model, an import embeds at once
        opened().import_notes("\n".join(map(json.dumps, rows)).encode())
    server = opened(watch=True)
    assert "still being embedded" in server.recall("shelf 217")
    assert found(server, "shelf 217")[0] == "Shelf 217 holds paint."
    join_background()
    assert "keywords alone" not in server.recall("shelf 217")
    assert found(server, "shelf 217")[0] == "Shelf 217 holds paint."


@pytest.mark.parametrize(
    ("setting", "files", "cause"),
    [
        ("./missing", [], "does not exist"),
        ("broken", ["tokenizer.json", "model.onnx"], "cannot be loaded"),
        ("someone/other-model", [], "codemoor[transformers]"),
    ],
)
def test_an_unusable_model_is_named(opened, model, monkeypatch, setting, files, cause):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    (models.home() / "settings.toml").write_text(f'model = "{setting}"')
    for name in files:
        (models.home() / setting).mkdir(exist_ok=True)
        (models.home() / setting / name).write_text("nonsense")
    app = opened(APP)
    app.remember(IDLE)
    reply = app.recall("sessions")
    assert IDLE in reply
    assert cause in reply


@pytest.fixture
def hub(monkeypatch):
    """A hub that refuses everything, and the paths that it was asked for."""
    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*"}, asked
        server.shutdown()


def test_a_present_model_makes_no_connection(app, root, hub):
    found(app, ASKED)
    variables, asked = hub
    assert IDLE in run(root, "recall", ASKED, env=os.environ | variables)
    assert asked == []


def test_a_failed_download_is_told_once_and_not_tried_by_the_next_command(app, root, hub, tmp_path):
    variables, asked = hub
    variables = os.environ | variables | {"HF_HUB_CACHE": str(tmp_path / "empty")}

    def recall(**more):
        command = [CODEMOOR, "--root", str(root), "recall", "sessions", "--json"]
        done = subprocess.run(command, capture_output=True, text=True, env=variables | more)
        assert [note["text"] for note in json.loads(done.stdout)["notes"]] == [IDLE]
        return done.stdout + done.stderr

    assert "HF_HUB_OFFLINE is set" in recall(HF_HUB_OFFLINE="1")
    assert asked == []
    assert "Downloading the embedding model" in recall()
    assert len(asked) == 1
    reply = recall()
    assert "could not be downloaded" in reply
    assert "Downloading" not in reply
    assert len(asked) == 1
