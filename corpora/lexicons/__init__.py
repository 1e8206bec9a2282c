"""Lookups in the stored wordnets and lexicons. `corpora.imports.lexicons` stores them."""
