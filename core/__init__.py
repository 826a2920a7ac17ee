"""All of Codemoor's logic. It knows no protocol; `workspace` is the one entrance."""
