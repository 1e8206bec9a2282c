"""A trained tagger of any recipe: one calibrated model for each tagset."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct, field

from corpora.core.tagsets import map_to_upos
from models.common.arrays import FloatArray, IntArray
from models.common.metrics import Score
from models.lemmatization.format_1 import SuffixLemmatizer
from models.pos import TaggerConfig
from models.pos.data import Example, RuntimeContext, Words
from models.pos.external import ExternalModel
from models.pos.melt import MeltModel
from models.pos.target_model import TargetModel
from models.pos.transfer_model import TransferModel

# Tokens that are tagged at a time, which bounds memory. Encoder vectors take much more memory than other features.
BATCH_TOKEN_COUNT = 100_000
ENCODER_BATCH_TOKEN_COUNT = 10_000
# Replaces a probability that has underflowed float32, so that a high temperature can raise it again.
MIN_PROBABILITY = 1e-38

# Each has `tags` and `predict_proba(sentences, context)`.
TagModel = TargetModel | MeltModel | ExternalModel
# Trains a model on the given target-language gold, with all its other inputs already bound.
Trainer = Callable[[Sequence[Example]], TagModel]


class TaggerHead(Struct):
    """The model of one tagset, with its calibration. Saved models use the encoded field names."""

    model: TagModel
    # See `apply_temperature`.
    temperature: float
    # The cross-validation accuracy on the training gold.
    held_out_score: Score = field(name="held_out")
    # For the `encoder` recipe, a `light` head for texts that would take too long to encode.
    fallback_head: TaggerHead | None = field(name="quick", default=None)

    def predict_proba(self, sentences: Sequence[Words], context: RuntimeContext) -> FloatArray:
        """Return the calibrated probabilities of `model.tags`, as (token_count, tag_count) over all the `sentences`."""
        batch_token_count = BATCH_TOKEN_COUNT
        if isinstance(self.model, TargetModel) and self.model.transfer_model.encoders:
            batch_token_count = ENCODER_BATCH_TOKEN_COUNT
        # The empty array gives the result its shape if there are no tokens.
        probabilities: list[FloatArray] = [np.zeros((0, len(self.model.tags)), np.float32)]
        for batch in _batch_sentences(sentences, batch_token_count):
            probabilities.append(self.model.predict_proba(batch, context))
        return apply_temperature(np.vstack(probabilities), self.temperature)

    def predict_tags(self, sentences: Sequence[Words], context: RuntimeContext) -> list[str]:
        """Return the most probable tag of each token, in one list for all the `sentences`."""
        tags = self.model.tags
        return [tags[index] for index in self.predict_proba(sentences, context).argmax(axis=1).tolist()]

    def evaluate(self, examples: Sequence[Example], context: RuntimeContext) -> Score:
        """Return the accuracy, by `is_correct_tag`, on the tokens of `examples` that have a gold tag."""
        gold_tags = [tag for example in examples for tag in example.tags]
        predicted_tags = self.predict_tags([example.forms for example in examples], context)
        results = [is_correct_tag(tag, gold) for tag, gold in zip(predicted_tags, gold_tags, strict=True) if gold]
        return Score(sum(results), len(results))


class Tagger(Struct):
    """Everything that one training run produces. Saved models use the encoded field names."""

    config: TaggerConfig = field(name="method")
    upos_head: TaggerHead = field(name="upos")
    # The sorted, distinct `hash_forms` of the UPOS training sentences, in uint32.
    train_hashes: IntArray = field(name="taught")
    # One for each tagset of the language's corpora that review XPOS.
    xpos_heads: list[TaggerHead] = field(name="xpos", default_factory=list)
    # Empty, except in the taggers of release 0.1.0.
    lemmatizer: SuffixLemmatizer = field(name="lemmatiser", default_factory=SuffixLemmatizer)

    @property
    def transfer_model(self) -> TransferModel | None:
        """The first stage that all the heads share, or None for a baseline recipe."""
        model = self.upos_head.model
        return model.transfer_model if isinstance(model, TargetModel) else None

    def find_xpos_head(self, tags: set[str]) -> TaggerHead | None:
        """Return the XPOS head that has the most of `tags`, provided that they are more than half of its own."""

        def count_shared_tags(head: TaggerHead) -> int:
            return len(tags.intersection(head.model.tags))

        candidates = [head for head in self.xpos_heads if count_shared_tags(head) > len(head.model.tags) / 2]
        return max(candidates, key=count_shared_tags, default=None)


def is_correct_tag(tag: str, gold_tag: str) -> bool:
    """Whether the two tags are equal, or map to the same UPOS."""
    if tag == gold_tag:
        return True
    upos = map_to_upos(tag)
    return bool(upos) and upos == map_to_upos(gold_tag)


def apply_temperature(probabilities: FloatArray, temperature: float) -> FloatArray:
    """Raise `probabilities` (token_count, tag_count) to the power 1 / `temperature`, and renormalize each row."""
    potentials = np.maximum(probabilities, MIN_PROBABILITY) ** (1 / temperature)
    return potentials / potentials.sum(axis=1, keepdims=True)


def _batch_sentences(sentences: Sequence[Words], batch_token_count: int) -> Iterator[list[Words]]:
    """Yield the non-empty `sentences` in order, ending a batch when it reaches `batch_token_count` tokens."""
    batch = []
    token_count = 0
    for sentence in sentences:
        if not sentence:
            continue
        batch.append(sentence)
        token_count += len(sentence)
        if token_count >= batch_token_count:
            yield batch
            batch = []
            token_count = 0
    if batch:
        yield batch
