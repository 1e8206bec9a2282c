"""Part-of-speech taggers. `training.fit_tagger` returns a `tagger.Tagger`, which `serialization` converts for storage.

The target language is the one being annotated, and related languages are those whose gold is transferred to it.

- The `light` and `encoder` recipes stack two CRFs. `transfer_model` is trained without target-language gold, and
  `target_model` learns from that gold how to correct it.
- The baseline recipes, in `baselines`, reproduce the methods of the RESTAURE paper: Magistry, Ligozat and Rosset
  (2017).

This module imports no learner, so that pages and commands can list the recipes cheaply.
"""

from msgspec import Struct

BASELINE_RECIPES = ("naive-bayes", "maxent", "external")
POS_RECIPES = (*BASELINE_RECIPES, "light", "encoder")


class TaggerConfig(Struct, frozen=True):
    """The options of a training run. The field names are stored in archives, model versions and job arguments."""

    recipe: str
    # Whether to rewrite words in the related language's spelling, with the word list.
    transpose: bool = True
    # Whether a baseline recipe self-trains on unlabelled text. The other recipes always do.
    self_train: bool = False
    # The name of an external tagger: the model of the `external` recipe, or the initial tagger of self-training.
    external: str = ""
