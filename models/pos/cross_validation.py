"""The experiments of the RESTAURE paper on one corpus's gold: learning curves, and leaving out one text at a time."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from models.common.metrics import Score
from models.pos.data import Example, RuntimeContext
from models.pos.tagger import TaggerHead, Trainer


class HeldOutResult(NamedTuple):
    """The result on one text, of a model that was trained on the others. Reports store the fields by position."""

    text_name: str
    # The percentage of its tokens whose form is in none of the other texts.
    unknown_percent: float
    score: Score


def count_tagged_tokens(examples: Sequence[Example]) -> int:
    return sum(bool(tag) for example in examples for tag in example.tags)


def train_and_evaluate(
    trainer: Trainer, train_examples: Sequence[Example], test_examples: Sequence[Example], context: RuntimeContext
) -> Score:
    """Return the accuracy on `test_examples` of an uncalibrated model of `train_examples`."""
    head = TaggerHead(trainer(train_examples), temperature=1.0, held_out_score=Score())
    return head.evaluate(test_examples, context)


def split_examples(examples: Sequence[Example], token_count: int, seed: int) -> tuple[list[Example], list[Example]]:
    """Return random `examples` that have about `token_count` tokens, and the others, of which there is at least one."""
    shuffled = random.Random(seed).sample(list(examples), len(examples))
    split_index = 0
    remaining_count = token_count
    while remaining_count > 0 and split_index < len(shuffled) - 1:
        remaining_count -= len(shuffled[split_index].forms)
        split_index += 1
    return shuffled[:split_index], shuffled[split_index:]


def estimate_accuracy_at_size(
    trainer: Trainer, examples: Sequence[Example], token_count: int, repeat_count: int, context: RuntimeContext
) -> float:
    """Return one point of a learning curve: the mean percent accuracy over `repeat_count` random splits.

    Each split trains on `token_count` tokens of `examples`, and tests on the others.
    """
    percents = []
    for seed in range(repeat_count):
        train_examples, test_examples = split_examples(examples, token_count, seed)
        percents.append(train_and_evaluate(trainer, train_examples, test_examples, context).percent)
    return sum(percents) / repeat_count


def evaluate_leave_one_out(
    trainer: Trainer, texts: Mapping[str, Sequence[Example]], context: RuntimeContext, max_text_count: int | None = None
) -> Iterator[HeldOutResult]:
    """Yield a result for each of the `max_text_count` longest `texts`, longest first, if there are at least two."""
    if len(texts) < 2:
        return
    names = sorted(texts, key=lambda name: -count_tagged_tokens(texts[name]))
    for name in names[:max_text_count]:
        train_examples = [example for other_name in texts if other_name != name for example in texts[other_name]]
        known_forms = {form for example in train_examples for form in example.forms}
        is_unknown = [form not in known_forms for example in texts[name] for form in example.forms]
        score = train_and_evaluate(trainer, train_examples, texts[name], context)
        yield HeldOutResult(name, 100 * sum(is_unknown) / len(is_unknown), score)
