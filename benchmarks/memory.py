"""How many wrong tags a reviewer of UD Occitan-TTB train sees, with and without their earlier answers.

python -m benchmarks.memory
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchmarks.tagger_data import load_occitan_examples, load_transfer_resources
from corpora.core.annotations import Suggestion
from models.memory.voting import MAX_ANSWER_COUNT, Answer, weigh_answers
from models.pos import TaggerConfig
from models.pos.data import Example, RuntimeContext
from models.pos.training import fit_tagger, pretrain_transfer_model

# By name, the numbers of validated sentences at which the tagger is trained.
SCHEDULES = {"Never retrained": (0,), "Retrained three times": (0, 100, 300, 600)}
CANDIDATE_COUNT = 4
CONFIG = TaggerConfig("light")


def iter_suggestions(examples: Sequence[Example], schedule: Sequence[int]) -> Iterator[Suggestion]:
    """Yield each token's suggestion, from the latest tagger of `schedule` that precedes its sentence."""
    context = RuntimeContext()
    resources = load_transfer_resources("oc")
    transfer_model = pretrain_transfer_model(CONFIG, resources, context)
    for start, end in zip(schedule, [*schedule[1:], None], strict=True):
        head = fit_tagger(CONFIG, resources, examples[:start], context, pretrained=transfer_model).upos_head
        probabilities = head.predict_proba([example.forms for example in examples[start:end]], context)
        for row in probabilities.tolist():
            ranking = sorted(zip(head.model.tags, row, strict=True), key=lambda pair: -pair[1])
            (tag, confidence), *alternatives = ranking[:CANDIDATE_COUNT]
            yield Suggestion(tag, confidence, f"model:{start}", tuple(alternatives))


def print_error_counts(name: str, examples: Sequence[Example], schedule: Sequence[int]) -> None:
    tokens = [
        (form.casefold(), tag) for example in examples for form, tag in zip(example.forms, example.tags, strict=True)
    ]
    tags_by_form = defaultdict(set)
    for form, tag in tokens:
        tags_by_form[form].add(tag)
    answers_by_form: dict[str, list[Answer]] = defaultdict(list)
    # By method, the forms of the tokens whose displayed tag is wrong.
    errors: dict[str, list[str]] = defaultdict(list)
    for (form, tag), suggestion in zip(tokens, iter_suggestions(examples, schedule), strict=True):
        answers = answers_by_form[form]
        displayed_tags = {
            "the tagger alone": suggestion.value,
            "the latest answer": answers[0].value if answers else suggestion.value,
            "Orpail": weigh_answers("tag", suggestion, answers).value if answers else suggestion.value,
        }
        for method, displayed_tag in displayed_tags.items():
            if displayed_tag != tag:
                errors[method].append(form)
        answers_by_form[form] = [Answer(tag, suggestion.value, suggestion.origin), *answers][:MAX_ANSWER_COUNT]
    for method, forms in errors.items():
        ambiguous_count = sum(len(tags_by_form[form]) > 1 for form in forms)
        print(f"{name}, {method}: {len(forms)} errors in {len(tokens)} words, {ambiguous_count} on ambiguous forms")


if __name__ == "__main__":
    for schedule_name, sentence_counts in SCHEDULES.items():
        print_error_counts(schedule_name, load_occitan_examples("train"), sentence_counts)
