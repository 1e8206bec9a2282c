"""The data of the review screen and of the concordance: payloads, labels, shortcuts and messages."""
