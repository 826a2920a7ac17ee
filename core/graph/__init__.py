"""One resolver and one type evaluator for all languages."""
