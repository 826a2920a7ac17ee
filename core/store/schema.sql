-- The index is a cache: it is rebuilt, never migrated.

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp INTEGER NOT NULL,
    digest BLOB NOT NULL,
    language TEXT NOT NULL,  -- "" for a config file
    skipped TEXT NOT NULL,   -- why, if it was
    problem TEXT NOT NULL,   -- its first syntax error
    lines INTEGER NOT NULL,
    size INTEGER NOT NULL
);

-- The last changes to `files`, so that other connections need not read them all. NULL is "any".
CREATE TABLE changes (number INTEGER PRIMARY KEY, path TEXT);

-- What other files can depend on.
CREATE TABLE outlines (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE provides (name TEXT, file INTEGER, PRIMARY KEY (name, file)) WITHOUT ROWID;

-- The numbers of all that a file asked while it was resolved, as an array.
CREATE TABLE dependencies (file INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE symbols (
    place INTEGER PRIMARY KEY,  -- the file's id << 20, plus its number in the file
    id INTEGER NOT NULL,        -- made from its address
    key TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    slot TEXT,                  -- where it differs from the name
    kind TEXT NOT NULL,
    flags INTEGER NOT NULL,
    owner TEXT NOT NULL,
    line INTEGER NOT NULL,
    col INTEGER NOT NULL,
    first_line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    signature TEXT NOT NULL,
    doc TEXT NOT NULL,
    fewest INTEGER NOT NULL,    -- arguments that it takes
    most INTEGER NOT NULL
);

-- Every site of a file, and the same again by target.
CREATE TABLE sites (file INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE uses (
    target INTEGER,
    file INTEGER,
    data BLOB NOT NULL,
    PRIMARY KEY (target, file)
) WITHOUT ROWID;

-- What recognisers found: tables, enums, writes.
CREATE TABLE findings (file INTEGER NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL);
CREATE INDEX findings_by_file ON findings (file);

CREATE VIRTUAL TABLE terms USING fts5 (
    name, context, doc, body,
    content = '', contentless_delete = 1, tokenize = 'porter unicode61'
);
