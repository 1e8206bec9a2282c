"""Phrase-based statistical machine translation, for a language that has parallel text but no pretrained model."""
