"""Backups: zip files that can be restored on SQLite or PostgreSQL, whichever they were created on.

A backup contains a manifest, each table as JSON Lines under `tables/`, and the stored files under `files/`. Django's
`dumpdata` is unsuitable: it cannot read tables with pending migrations, it truncates times, and `loaddata` saves one
row at a time.
"""
