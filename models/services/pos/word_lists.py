"""A language's word list, which maps its forms to those of a related language for transposition.

The list has four sources, each of which overrides those before it: the default list that Orpail ships, imported
lists, pairs derived from glosses, and users' edits.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.utils.translation import gettext as _

from corpora.core.document import Sentence
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.lexicons.queries import get_active_lexicons, iterate_word_pairs
from corpora.models import Corpus
from corpora.models.lexicon import LexiconKind
from models.models import WordPair
from models.pos.transposition import (
    WordList,
    extract_pairs_from_glosses,
    is_rule,
    load_default_word_list,
    lowercase_form,
)
from models.services.training_filter import TrainingFilter

# The `max_length` of `WordPair.form` and `WordPair.close_form`.
MAX_FORM_LENGTH = 100
# The maximum number of `WordPair` rows for a language's edits, and for each corpus's glosses.
MAX_EDIT_COUNT = 20_000
# The number of corpora whose word list each process keeps in memory.
WORD_LIST_CACHE_SIZE = 16


class WordListEntry(NamedTuple):
    """The equivalent of a form in the related language, and the source that it comes from."""

    close_form: str
    origin: Literal["starter", "imported", "glosses", "edited"]


def _get_pair_rows(language: str, sample: bool, corpus_ids: Iterable[int]) -> QuerySet[WordPair]:
    """Return the language's edits, and the pairs from the glosses of `corpus_ids`."""
    rows = WordPair.objects.filter(language=language, sample=sample)
    return rows.filter(Q(corpus=None) | Q(corpus__in=list(corpus_ids)))


def get_word_list_entries(
    language: str, sample: bool = False, corpus_ids: Iterable[int] = ()
) -> dict[str, WordListEntry]:
    """Return the entries by form. Pairs from glosses quote their corpus, so only those of `corpus_ids` are included."""
    entries = _merge_entries(language, sample, corpus_ids)
    return {form: entry for form, entry in entries.items() if entry.close_form}


def _merge_entries(language: str, sample: bool, corpus_ids: Iterable[int]) -> dict[str, WordListEntry]:
    """Return the entries of all the sources. A form that a user removed has an empty `close_form`."""
    entries = {
        form: WordListEntry(close_form, "starter") for form, close_form in load_default_word_list(language).items()
    }
    if not sample:
        for form, close_form in iterate_word_pairs(language):
            entries[lowercase_form(form)] = WordListEntry(close_form, "imported")
    rows = _get_pair_rows(language, sample, corpus_ids).order_by("pk")
    # Edits have no corpus, so they sort last and override the pairs from glosses.
    for row in sorted(rows, key=lambda row: row.corpus_id is None):
        entries[row.form] = WordListEntry(row.close_form, "glosses" if row.corpus_id else "edited")
    return entries


def get_word_list_pairs(language: str, sample: bool = False, corpus_ids: Iterable[int] = ()) -> dict[str, str]:
    """Return the equivalent of each form in `get_word_list_entries`."""
    return {form: entry.close_form for form, entry in get_word_list_entries(language, sample, corpus_ids).items()}


def get_training_pairs(language: str, sample: bool, corpus_ids: Iterable[int]) -> dict[str, str]:
    """Return `get_word_list_pairs`, with each word that a user removed paired with itself, so that none is induced."""
    entries = _merge_entries(language, sample, corpus_ids)
    return {form: entry.close_form or form for form, entry in entries.items() if entry.close_form or not is_rule(form)}


def transpose_sentence(corpus: Corpus, sentence: Sentence) -> list[str] | None:
    """Return the related language's form of each token of `sentence`, or None if the word list is empty."""
    # Every edit inserts or deletes a row, so it changes the count or the largest id, and with them the cache key.
    row_state = _get_pair_rows(corpus.language, corpus.sample, [corpus.pk]).aggregate(Count("pk"), Max("pk"))
    lexicon_ids = [lexicon.pk for lexicon in get_active_lexicons(LexiconKind.PAIRS, language=corpus.language)]
    cache_key = (corpus.created_at, *row_state.values(), *lexicon_ids)
    word_list = _load_word_list(corpus.language, corpus.sample, corpus.pk, cache_key)
    if not word_list.pairs:
        return None
    return [word_list.transpose_form(form) for form in sentence.forms]


@lru_cache(maxsize=WORD_LIST_CACHE_SIZE)
def _load_word_list(language: str, sample: bool, corpus_id: int, cache_key: tuple[object, ...]) -> WordList:
    return WordList(get_word_list_pairs(language, sample, [corpus_id]))


@transaction.atomic
def update_word_list(language: str, sample: bool, pairs: Mapping[str, str], corpus: Corpus | None = None) -> int:
    """Store `pairs` of form and equivalent, and return the number that changed. An equivalent of "" removes its form.

    `corpus` is the one from whose glosses `pairs` were derived, if any.
    """
    normalized_pairs = dict(_normalize_pair(form, close_form) for form, close_form in pairs.items())
    current_pairs = get_word_list_pairs(language, sample)
    # A removal always counts as a change, because it may hide a pair from glosses.
    changed_pairs = {
        form: close_form for form, close_form in normalized_pairs.items() if close_form != current_pairs.get(form)
    }
    rows = WordPair.objects.filter(language=language, sample=sample, corpus=corpus)
    if rows.count() + len(changed_pairs) > MAX_EDIT_COUNT:
        raise UserError(_("A word list can hold %(most)s changes at most.") % {"most": MAX_EDIT_COUNT})
    rows.filter(form__in=changed_pairs).delete()
    WordPair.objects.bulk_create(
        WordPair(language=language, sample=sample, corpus=corpus, form=form, close_form=close_form)
        for form, close_form in changed_pairs.items()
    )
    return len(changed_pairs)


def _normalize_pair(form: str, close_form: str) -> tuple[str, str]:
    """Return `form` in lowercase and `close_form` without empty alternatives. Raise `UserError` for a wrong length."""
    form = lowercase_form(normalize_text(form))
    alternatives = [normalize_text(alternative) for alternative in close_form.split("|")]
    close_form = "|".join(alternative for alternative in alternatives if alternative)
    if not form or max(len(form), len(close_form)) > MAX_FORM_LENGTH:
        message = _("“%(form)s”: a form needs 1 to %(most)s characters, and so does its equivalent.")
        raise UserError(message % {"form": form[:MAX_FORM_LENGTH], "most": MAX_FORM_LENGTH})
    return form, close_form


def derive_gloss_pairs(corpus: Corpus) -> int:
    """Replace the pairs that were derived from the glosses of `corpus`, and return their number."""
    rows = TrainingFilter(corpus.language, corpus.sample).read_rows(corpus.sentences.included())
    # The list must not reveal blind judgements to annotators, so only the imported glosses of blind sentences count.
    sentences = (row.content if row.quorum > 1 else view.get_displayed_sentence() for row, view in rows)
    pairs = extract_pairs_from_glosses(token for sentence in sentences for token in sentence.tokens)
    with transaction.atomic():
        delete_gloss_pairs(corpus)
        update_word_list(corpus.language, corpus.sample, pairs, corpus)
    return len(pairs)


def derive_language_gloss_pairs(language: str, sample: bool, corpora: Iterable[Corpus] = ()) -> int:
    """Run `derive_gloss_pairs` on the `corpora` in `language`, or if there are none, on all that allow training.

    Return the number of pairs. Raise `UserError` if it is zero.
    """
    chosen_corpora = [corpus for corpus in corpora if corpus.language == language]
    default_corpora = Corpus.objects.published().filter(language=language, sample=sample, use_for_training=True)
    pair_count = sum(derive_gloss_pairs(corpus) for corpus in chosen_corpora or default_corpora)
    if not pair_count:
        raise UserError(_("No common closed-class word has a gloss that differs from it, so no pair was added."))
    return pair_count


def delete_gloss_pairs(corpus: Corpus) -> None:
    WordPair.objects.filter(corpus=corpus).delete()
