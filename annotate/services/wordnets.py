"""Searching and exporting a language's gold wordnet, which is built from the corpora that a user may see."""

from collections.abc import Collection, Mapping
from typing import Literal

from django.contrib.auth.models import User
from django.utils import timezone

from corpora.core.normalization import fold_case_and_accents
from corpora.core.visibility import Viewer
from corpora.formats.wordnet_writers import WordnetMetadata, WordnetSense, write_lmf, write_omw
from corpora.lexicons.queries import get_lemma_senses, get_synsets
from corpora.models import Corpus
from corpora.reports.gold_wordnet import GoldWordnet, find_unreviewed_lemmas

# "tab" is the Open Multilingual Wordnet's format, and "xml" is WN-LMF.
WordnetExtension = Literal["tab", "xml"]


def list_sense_corpora(user: User) -> list[Corpus]:
    """Return the corpora that are visible to `user` and have the sense layer under review, sorted by name."""
    return [corpus for corpus in Corpus.objects.visible_to(user).order_by("name") if "sense" in corpus.layers]


def get_corpus_viewers(user: User, language: str, sample: bool) -> dict[Corpus, Viewer]:
    """Return the viewer of `user` for each corpus of `list_sense_corpora` that matches `language` and `sample`."""
    viewers = {}
    for corpus in list_sense_corpora(user):
        if corpus.language == language and corpus.sample == sample and (viewer := corpus.get_viewer(user)):
            viewers[corpus] = viewer
    return viewers


def count_unreviewed_lemmas(viewers: Mapping[Corpus, Viewer]) -> dict[Corpus, int]:
    """Return the number of sentences with an unreviewed lemma, for each corpus in `viewers` that has any."""
    counts = {corpus: len(find_unreviewed_lemmas(corpus, viewer)) for corpus, viewer in viewers.items()}
    return {corpus: count for corpus, count in counts.items() if count}


def search_wordnet(wordnet: GoldWordnet, query: str, sample: bool) -> GoldWordnet:
    """Return the entries of `wordnet` that match `query`: part of a lemma, a synset id, or an English word."""
    if not query:
        return wordnet
    synset_ids = {query, *get_lemma_senses(query, "en", sample)}
    folded_query = fold_case_and_accents(query)
    return {
        entry: counts
        for entry, counts in wordnet.items()
        if folded_query in fold_case_and_accents(entry.lemma) or entry.sense in synset_ids
    }


def serialize_wordnet(
    wordnet: GoldWordnet, corpora: Collection[Corpus], *, language: str, sample: bool, extension: WordnetExtension
) -> str:
    """Return the content of a file that has `wordnet`, and the licences of the `corpora` that it was built from."""
    senses = [WordnetSense(*entry, sum(counts.values())) for entry, counts in wordnet.items()]
    licences = "; ".join(sorted({corpus.licence for corpus in corpora if corpus.licence})) or "unspecified"
    version = timezone.now().strftime("%Y.%m.%d")
    metadata = WordnetMetadata(language, f"Orpail wordnet ({language})", licences, version)
    if extension == "tab":
        return "".join(write_omw(metadata, senses))
    english_synsets = get_synsets((entry.sense for entry in wordnet), sample)
    return "".join(write_lmf(metadata, senses, english_synsets))
