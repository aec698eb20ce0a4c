"""What marks each language in a corpus, as words and patterns that a person can read."""
