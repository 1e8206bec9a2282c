"""Suggesting a form's earlier annotations on its next occurrences, without training. No Django."""
