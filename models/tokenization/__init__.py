"""The trained tokenizer. `tokenizer.fit_tokenizer_model` learns from gold and from edits what the rules get wrong.

- `rule_learning` finds clitics, abbreviations, and words that stay whole or are split. They become rule changes.
- `contractions` decides in context whether a form is a contraction.
- `sentence_starts` decides where the punctuation misleads.
- `scoring` has the metrics of the CoNLL 2018 shared task.
"""
