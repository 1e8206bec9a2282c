"""Projecting stored corpora into another language. `pipeline.project_corpus` is the entry point."""
