"""The keystrokes that take real text to gold on the review screen. `__main__` has the command."""
