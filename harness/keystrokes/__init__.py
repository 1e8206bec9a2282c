"""Simulated reviewers, who correct any layer to gold on the review screen and count their keystrokes."""
