"""The SQLite index: its schema and all of its SQL."""
