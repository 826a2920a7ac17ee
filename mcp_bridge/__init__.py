"""The door for AI tools."""
