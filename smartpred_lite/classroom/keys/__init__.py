"""The answer keys of the book: a file per chapter, read when one of its exercises is checked."""
