"""One file's syntax tree becomes facts here. Nothing in it sees a database."""
