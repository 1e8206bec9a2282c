"""The lemmas that the installed wordnets have in a language: those of given synsets, and the commonest."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import Count

from corpora.lexicons.queries import SENSE_KINDS, find_entries, get_active_lexicons
from corpora.models import EntryRow
from corpora.models.lexicon import LexiconKind


def get_lemmas_by_synset(synset_ids: Iterable[str], language: str, sample: bool = False) -> dict[str, list[str]]:
    """Return the lemmas of `synset_ids` in `language`, which is not English. Those in more lexicons come first."""
    lexicons = get_active_lexicons(LexiconKind.OMW, language=language, sample=sample)
    lemma_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in find_entries("value", synset_ids, lexicons):
        lemma_counts[entry.value][entry.word.replace("_", " ")] += 1
    return {synset_id: [lemma for lemma, _count in counts.most_common()] for synset_id, counts in lemma_counts.items()}


def list_common_lemmas(language: str, sample: bool, limit: int) -> list[str]:
    """Return at most `limit` lemmas of the wordnets for `language`, from the one with the most entries."""
    entries = EntryRow.objects.filter(lexicon__in=get_active_lexicons(*SENSE_KINDS, language=language, sample=sample))
    words = entries.values("word").annotate(entry_count=Count("pk")).order_by("-entry_count", "word")
    return [word.replace("_", " ") for word in words.values_list("word", flat=True)[:limit]]
