"""What well-known outside classes lack, so that a mixin listed after one is not in doubt."""

import builtins
from functools import cache
from importlib import import_module

_STANDARD = {"threading.Thread", "unittest.TestCase", "unittest.IsolatedAsyncioTestCase"}
_DJANGO_TESTS = ("django.test.", "django.contrib.staticfiles.testing.", "rest_framework.test.")
# How the names start that those add to `unittest.TestCase`.
_DJANGO_TEST_MEMBERS = (
    *("_", "assert", "setUp", "tearDown", "client", "async_client", "settings", "modify_settings"),
    *("databases", "fixtures", "available_apps", "reset_sequences", "serialized_rollback"),
    *("captureOnCommitCallbacks", "ensure_connection", "host", "port", "allowed_host"),
    *("live_server_url", "server_thread", "static_handler"),
)


def may_have(cls: str, slot: str) -> bool:
    if cls.startswith(_DJANGO_TESTS) and cls.endswith("TestCase"):
        return slot.startswith(_DJANGO_TEST_MEMBERS) or may_have("unittest.TestCase", slot)
    if cls in _STANDARD or isinstance(getattr(builtins, cls, None), type):
        return slot in _members(cls)
    return True


@cache
def _members(cls: str) -> frozenset[str]:
    module, _, name = cls.rpartition(".")
    return frozenset(dir(getattr(import_module(module or "builtins"), name)))
