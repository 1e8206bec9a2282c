"""The pairs that a language's active tagger has induced, ranked for an expert to confirm or reject."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from corpora.exceptions import UserError
from corpora.models import Corpus
from models.pos.induction.candidates import select_equivalent
from models.pos.induction.related_hmm import has_letter
from models.pos.target_model import TargetModel
from models.pos.transposition import WordList, lowercase_form
from models.services.pos.component import TAGGER
from models.services.pos.dataset import get_included_rows, sample_rows
from models.services.pos.word_lists import MAX_FORM_LENGTH, get_training_pairs

OFFERED_PAIR_COUNT = 15
# Forms are counted in a sample of this many tokens.
SAMPLE_TOKEN_COUNT = 20_000
# The tokens on each side of a form in its example.
CONTEXT_TOKEN_COUNT = 4
# A pair's usefulness is its form's count times the chance that it is wrong, plus this share: once confirmed, even a
# correct pair adds to the transposed sentence on the review screen.
CORRECT_PAIR_USEFULNESS = 0.5


class Occurrence(NamedTuple):
    """A form in one sentence, with the text on each side of it."""

    sentence_id: int
    before: str
    form: str
    after: str


class InducedPair(NamedTuple):
    """A form with its most likely equivalent, and the other candidates."""

    form: str
    close_form: str
    alternatives: list[str]
    example: Occurrence
    usefulness: float


def list_induced_pairs(language: str, sample: bool, corpora: Sequence[Corpus]) -> list[InducedPair]:
    """Return the most useful pairs that nobody has decided.

    A model also quotes corpora that the user cannot see, so only the forms that occur in `corpora` are offered.
    """
    model = _load_target_model(language, sample)
    if model is None or not model.transfer_model.candidates:
        return []
    word_list = WordList(get_training_pairs(language, sample, [corpus.pk for corpus in corpora]))
    form_counts, examples = _count_forms(corpora)
    pairs = []
    for form, candidates in model.transfer_model.candidates.items():
        if form not in form_counts or word_list.find_equivalents(form):
            continue
        word, probability = select_equivalent(candidates, model.validated_tags.get(form))
        if word and word != form and has_letter(form) and len(form) <= MAX_FORM_LENGTH:
            alternatives = list(dict.fromkeys(candidate.word for candidate in candidates if candidate.word != word))
            usefulness = form_counts[form] * (1 - probability + CORRECT_PAIR_USEFULNESS)
            pairs.append(InducedPair(form, word, alternatives, examples[form], usefulness))
    return sorted(pairs, key=lambda pair: -pair.usefulness)[:OFFERED_PAIR_COUNT]


def _load_target_model(language: str, sample: bool) -> TargetModel | None:
    """Return the UPOS model of the active tagger, or None if there is none, or it is a baseline or unreadable."""
    version = TAGGER.get_active_version(language, sample)
    if version is None:
        return None
    try:
        model = TAGGER.load_model(version).upos_head.model
    except UserError:
        return None
    return model if isinstance(model, TargetModel) else None


def _count_forms(corpora: Sequence[Corpus]) -> tuple[Counter[str], dict[str, Occurrence]]:
    """Return the count of each form, in lower case, in a sample of `corpora`, and its first occurrence."""
    form_counts: Counter[str] = Counter()
    examples = {}
    rows = sample_rows(get_included_rows(corpora), SAMPLE_TOKEN_COUNT).in_reading_order()
    for sentence_id, sentence in rows.values_list("pk", "content").iterator():
        forms = sentence.forms
        for index, form in enumerate(map(lowercase_form, forms)):
            form_counts[form] += 1
            if form not in examples:
                before = " ".join(forms[max(index - CONTEXT_TOKEN_COUNT, 0) : index])
                after = " ".join(forms[index + 1 : index + 1 + CONTEXT_TOKEN_COUNT])
                examples[form] = Occurrence(sentence_id, before, forms[index], after)
    return form_counts, examples
