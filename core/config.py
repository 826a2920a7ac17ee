"""The repository's settings, `.codemoor/config.toml`. They can only exclude files and set limits."""

from pathlib import Path
from typing import NamedTuple

from codemoor.core.errors import Refusal
from codemoor.core.source.text import decode

CONFIG_PATH = ".codemoor/config.toml"


class Config(NamedTuple):
    exclude: tuple[str, ...] = ()  # in the syntax of .gitignore
    max_file_kb: int = 2048


def read_config(root: Path) -> Config:
    try:
        text = decode((root / CONFIG_PATH).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    import tomllib

    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"{CONFIG_PATH} is not valid UTF-8 TOML: {error}") from None
    if unknown := sorted(settings.keys() - set(Config._fields)):
        known = ", ".join(Config._fields)
        raise Refusal(f"{CONFIG_PATH} has no setting {unknown[0]!r}; its settings are {known}")
    exclude, limit = Config(**settings)
    if not isinstance(exclude, (list, tuple)) or not all(isinstance(p, str) for p in exclude):
        raise Refusal(f'{CONFIG_PATH}: exclude must be a list of patterns, such as ["vendor/"]')
    if type(limit) is not int or limit <= 0:
        raise Refusal(f"{CONFIG_PATH}: max_file_kb must be a whole number above 0")
    return Config(tuple(exclude), limit)
