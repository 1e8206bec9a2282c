"""Offline correction in a spreadsheet: `snapshots` marks an exported one, and `corrections` imports it again."""
