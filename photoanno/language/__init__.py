"""Words: the vocabulary, and labels from free text."""
