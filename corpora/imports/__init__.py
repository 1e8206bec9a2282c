"""Import files, zips and downloads as corpora and lexicons. The entry point is `importer.import_paths`."""
