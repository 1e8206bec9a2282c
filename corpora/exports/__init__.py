"""Export a stored corpus as a file or as a gold release. The entry point is `releases.open_export`."""
