import zlib

import apsw
import pytest

from codemoor.core.redaction import redact
from codemoor.core.reports.page import JSON

# Put together here, so that no scanner takes this file for a leak.
FILLER = "Zq7Lm2Xw9Kd4Rt6Vb1Nc8Hy3Gf5Js0PaEu"
KEYS = [
    prefix + FILLER
    for prefix in (
        "sk-",
        "sk-ant-api03-",
        "sk_live_",
        "ghp_",
        "github_pat_",
        "AIza",
        "xoxb-",
        "glpat-",
        "hf_",
    )
] + ["AKIA" + FILLER.upper()[:16], f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}"]
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{FILLER}\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *[(f"use {key} here", key) for key in KEYS],
        (PEM, FILLER),
        ("postgres://app:tangerine@db/app", "tangerine"),
        ('DB_PASSWORD = "tangerine"', "tangerine"),
        ('def connect(password: str = "tangerine")', "tangerine"),
        ("{'client_secret': 'tangerine'}", "tangerine"),
        ("apiKey: `tangerine`", "tangerine"),
        ("the admin password is tangerine42, for now", "tangerine42"),
        (f"AWS_SECRET_ACCESS_KEY={FILLER}/+a", FILLER),
        (f"Authorization: Bearer {FILLER}", FILLER),
    ],
)
def test_secrets_are_redacted(text, secret):
    assert secret not in redact(text)
    assert "[redacted]" in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "uses argon2id, m=64MB; the password is hashed first",
        "def login(password: str, token: Token = None, key='name')",
        "the token is valid for 3600 seconds",
        "password = os.environ['DB_PASSWORD']",
        "the task-queue-with-a-long-name is at https://example.com:8080/a@b",
        "postgres://app:${PASSWORD}@db",
        "fixed in 0123456789abcdef0123456789abcdef01234567",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def everything_stored(root):
    """The files' bytes, and what is packed inside the index."""
    stored = [path.read_bytes() for path in (root / ".codemoor").rglob("*") if path.is_file()]
    db = apsw.Connection(str(root / ".codemoor/local/index.db"))
    for table in ("outlines", "sites"):
        stored += [zlib.decompress(data) for (data,) in db.execute(f"SELECT data FROM {table}")]
    db.close()
    return b"\n".join(stored).lower().decode("latin-1")


def test_no_body_and_no_secret_is_stored(opened, root):
    workspace = opened(f'''
=== a.py
TOKEN = "{KEYS[3]}"
GREETING = "walrus marmot ibex"
def connect(password="tangerine"):
    """Signs in with {KEYS[0]}. Then a second sentence."""
    secret = "clementine"
    if password > 31337:  # zebra yak xerus
        return "zebra walks yak"
    return {{"zebra feeds yak": 987654}}
=== b.ts
import {{ pgTable }} from "drizzle-orm/pg-core";
export const client = open("postgres://app:satsuma@db/app", {{ password: "kumquat" }});
export const send = (retry = () => 55555) => post("zebra greets yak", `{KEYS[1]}`, 424242);
''')
    workspace.remember(f"The key is {KEYS[2]}.", ["connect", "send"])
    replies = [
        workspace.describe("connect"),
        str(workspace.export_map()),
        str(workspace.notes(form=JSON)),
    ]
    stored = everything_stored(root) + "".join(replies).lower()
    for private in (
        FILLER.lower(),
        "tangerin",
        "clementin",
        "satsuma",
        "kumquat",
        "second sentence",
    ):
        assert private not in stored
    for body in (
        "zebra w",
        "zebra f",
        "zebra g",
        "zebra yak",
        "walrus m",
        "31337",
        "987654",
        "424242",
        "55555",
    ):
        assert body not in stored
    assert "def connect(password=...)\n  Signs in with [redacted]." in replies[0]
    assert workspace.search("zebra xerus", JSON)["results"][0]["symbol"] == "a.py:connect"
    terms = apsw.Connection(str(root / ".codemoor/local/index.db"))
    terms.execute("CREATE VIRTUAL TABLE temp.seen USING fts5vocab(main, terms, instance)")
    sql = "SELECT term FROM seen WHERE col = 'body' AND term >= 'x' ORDER BY doc, offset LIMIT 3"
    assert [term for (term,) in terms.execute(sql)] == ["xeru", "yak", "zebra"]
