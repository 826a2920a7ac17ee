"""Small repositories for tests, written as one text: `=== path` starts each file."""

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path

CODEMOOR = str(Path(sys.executable).with_name("codemoor"))


def files_of(text):
    parts = re.split(r"^=== (.+)\n", textwrap.dedent(text), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def write(root, text):
    for path, content in files_of(text).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content, "utf-8", newline="")
    return root


def replace(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8", newline="")


def git(root, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    command = ["git", *identity, "-c", "protocol.file.allow=always", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root, message="Change"):
    if not (root / ".git").exists():
        git(root, "init", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message", message)


def run(root, *arguments, status=0, **options):
    """The real command. Gives its output, parsed where `--json` is among the arguments."""
    command = [CODEMOOR, "--root", str(root), *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stderr
    if status:
        assert not done.stdout
        assert "Traceback" not in done.stderr
        return done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


def places(rows):
    return [(row["symbol"], row["line"]) for row in rows]


APP = """
=== auth/hash.ts
import argon2 from "argon2";

/** Hashes a password for storage. Slow on purpose. */
export async function hashPassword(password: string) {
  return argon2.hash(password, { memoryCost: 65536 });
}
=== auth/account.ts
import { hashPassword } from "./hash";
import { db, users } from "../db/schema";

export async function signUp(email: string, password: string) {
  const passwordHash = await hashPassword(password);
  await db.insert(users).values({ email, passwordHash });
}

export function resetPassword(password: string) {
  return hashPassword(password);
}
=== routes.ts
import { signUp } from "./auth/account";

export const register = (body: any) => signUp(body.email, body.password);
=== db/schema.ts
import { drizzle } from "drizzle-orm/node-postgres";
import { pgTable, serial, text } from "drizzle-orm/pg-core";

export const db = drizzle(process.env.DATABASE_URL!);
export const users = pgTable("users", {
  id: serial("id").primaryKey(),
  email: text("email"),
  passwordHash: text("password_hash"),
});
"""
HASH = "auth/hash.ts:hashPassword"
NOTE = "uses argon2id, m=64MB"
