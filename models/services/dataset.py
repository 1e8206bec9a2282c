"""Selecting corpora and reading their gold sentences, for any component."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.core.document import Sentence
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.models import Corpus
from models.models import TrainingSource
from models.services.training_filter import TrainingFilter


class NothingToLearnError(UserError):
    """A component has no training data. If it is a companion, it is skipped."""


def list_language_corpora(language: str, sample: bool) -> list[Corpus]:
    """Return the published corpora of `language`, in id order."""
    return list(Corpus.objects.published().filter(language=language, sample=sample).order_by("pk"))


def select_training_corpora(language: str, sample: bool, chosen_corpora: Sequence[Corpus]) -> list[Corpus]:
    """Return `chosen_corpora`, or if it is empty, every corpus of `language` that allows training.

    Raise `UserError` if a chosen corpus is not one of those.
    """
    allowed_corpora = [corpus for corpus in list_language_corpora(language, sample) if corpus.use_for_training]
    for corpus in chosen_corpora:
        if corpus not in allowed_corpora:
            message = _("Corpus “%(corpus)s” is not in %(language)s, or is kept out of training. Choose another.")
            raise UserError(message % {"corpus": corpus.name, "language": languages.get_language_name(language)})
    return list(chosen_corpora) or allowed_corpora


def read_training_sentences(
    layer: str, language: str, sample: bool, chosen_corpora: Sequence[Corpus]
) -> tuple[list[Sentence], list[TrainingSource]]:
    """Return the sentences that have gold in `layer`, with only their gold values, and the count for each corpus.

    Test sentences and their copies are excluded (rule 9). Raise `UserError` if no sentence remains.
    """
    training_filter = TrainingFilter(language, sample)
    sentences = []
    sources = []
    for corpus in select_training_corpora(language, sample, chosen_corpora):
        gold_count = 0
        for _row, view in training_filter.read_rows(corpus.sentences.included()):
            sentence = view.get_gold_sentence()
            if count := sum(bool(token.get_value(layer)) for token in sentence.tokens):
                sentences.append(sentence)
                gold_count += count
        if gold_count:
            sources.append(TrainingSource(corpus.name, language, gold_count, "gold", corpus.pk))
    if not sentences:
        raise make_no_gold_error([language])
    return sentences, sources


def read_test_sentences(language: str, sample: bool) -> list[Sentence]:
    """Return the finished test sentences of `language`, with only their gold values."""
    rows = TrainingFilter(language, sample).test_rows.included().filter(is_gold=True)
    return [view.get_gold_sentence() for _row, view in rows.iter_views(SYSTEM_VIEWER)]


def make_no_gold_error(language_codes: Sequence[str]) -> NothingToLearnError:
    """Return the error for a training that found no gold in any of `language_codes`."""
    names = ", ".join(map(languages.get_language_name, language_codes))
    message = _("There is no gold to learn from in %(names)s. Validate sentences, or import a corpus with --as gold.")
    return NothingToLearnError(message % {"names": names})
