"""Word sense disambiguation: rank the WordNet synsets of each word in a text. Start at `classifier`.

An instance is one occurrence of a word or expression that is to get a sense. The `inventory` lists its candidate
synsets with their prior probabilities, each of the `scorers` scores the candidates in context, and the weights in
`ensembles` combine those scores. With the encoder, `widening` adds candidates in a language other than English.

This module imports no learner, so that pages and commands can list the recipes cheaply.
"""

from models.common.encoder_store import MPNET

ENCODER_MODEL = MPNET
# From the least accurate to the most. The first two are the baselines of Nasiruddin et al. (2015).
SENSE_RECIPES = ("naive-bayes", "maxent", "light", "encoder")
