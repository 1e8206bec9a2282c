"""The components that follow the tagger: the lemmatizer, the morphologizer and the glosser."""
