"""Human writes to sentences (annotations, text edits, undo and redo), their history, and the review queues."""
