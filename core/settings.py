"""One person's settings. Unlike a repository's config, they may name a model or a folder."""

import os
from pathlib import Path
from typing import NamedTuple

from codemoor.core.config import read_toml
from codemoor.core.errors import Refusal


class Settings(NamedTuple):
    model: str = ""  # "" for the default, "none", a sentence-transformers name, or a folder
    org_notes: str = ""  # the folder of the notes that all projects share


def home() -> Path:
    """All of a user's state lies below it."""
    if given := os.environ.get("CODEMOOR_HOME"):
        return Path(given).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("codemoor", appauthor=False)


def read_settings() -> Settings:
    path = home() / "settings.toml"
    settings = read_toml(path, str(path), Settings._fields)
    for name, value in settings.items():
        if not isinstance(value, str):
            raise Refusal(f"{path}: {name} must be text in quotes")
    return Settings(**settings)


def org_folder(settings: Settings) -> Path:
    return home() / Path(settings.org_notes or "org-notes").expanduser()
