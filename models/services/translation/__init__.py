"""Choosing, loading and training translators."""
