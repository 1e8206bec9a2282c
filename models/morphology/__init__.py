"""The morphologizer, which predicts the features of each word from its form, tag, lemma and context."""
