"""The glosser, which translates each lemma by earlier answers, lexicons, wordnets and cognates."""
