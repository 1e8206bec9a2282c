"""Searching a corpus: the index that selects candidate sentences, and the concordance that matches their tokens."""
