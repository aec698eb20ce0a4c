"""A large language model as the reader of a text."""
