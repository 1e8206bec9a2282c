"""Timings of pages, API calls and commands by corpus size."""
