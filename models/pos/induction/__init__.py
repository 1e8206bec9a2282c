"""Word list induction: finding the related languages' equivalents of a text's words, with no list or parallel text.

The text is treated as a respelling of the related languages, and deciphered by expectation maximization.

- `related_hmm` is a hidden Markov model of the related languages, which gives the evidence of context.
- `spelling` proposes similar words and learns the regular spelling differences.
- `decipherment` combines the two into a ranked list of candidates for each form.
- `candidates` selects the pairs, with the tags that reviewers have validated.
"""
