"""`lemmatizer` ranks the lemmas that gold, lexicons, rules and related languages propose. `dictionary` needs none."""
