"""Annotation projection: copying tags and senses along word links, from annotated sentences to their translations."""
