import pytest
from repos import write

from codemoor.core.workspace import Workspace


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CODEMOOR_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def _no_model(monkeypatch):
    monkeypatch.setenv("CODEMOOR_MODEL", "none")


@pytest.fixture
def model(monkeypatch, _no_model):
    """The default model, which is downloaded if it is not there."""
    monkeypatch.delenv("CODEMOOR_MODEL")


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def opened(root):
    """Writes files into the root, and opens a workspace that is closed after the test."""
    workspaces = []

    def open_workspace(text="", at=root, **options):
        workspaces.append(Workspace(write(at, text), **options))
        return workspaces[-1]

    yield open_workspace
    for workspace in workspaces:
        workspace.close()
