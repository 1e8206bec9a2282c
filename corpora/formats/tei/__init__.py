"""TEI: `reader` and `writer` are the entry points, and the other modules are the steps of reading."""
