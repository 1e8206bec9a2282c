"""Resolve a file's sense keys and BabelNet ids to synset ids on import, and find sense keys on export."""

from collections.abc import Iterable, Sequence
from itertools import batched

from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.misc import replace_misc_value
from corpora.core.senses import get_synset_ids
from corpora.db import bulk
from corpora.db.locks import lock_sentences
from corpora.formats.conllu_misc import serialize_misc
from corpora.formats.wordnet import LexiconEntry
from corpora.lexicons.queries import BABELNET_ID_PREFIX, get_synsets_by_key, iterate_english_entries
from corpora.models import Corpus, Lexicon, SentenceRow
from corpora.progress import Progress, ignore_progress
from corpora.services.derived_fields import LOCK_BATCH_SIZE, save_derived_fields

# The JSON key of `Token.sense_keys`. It occurs in a stored sentence only if one of its tokens has a sense key.
_STORED_SENSE_KEYS_MARKER = '"keys":'


class SenseKeyResolver:
    """Sets `Token.sense` from `Token.sense_keys`, querying each distinct value once.

    `staged_lexicons` are searched in addition to the published ones.
    """

    def __init__(self, sample: bool = False, staged_lexicons: Sequence[Lexicon] = ()) -> None:
        self.sample = sample
        self.staged_lexicons = staged_lexicons
        # The sense for each value of `Token.sense_keys`, or "" if none of its keys is known.
        self._senses: dict[str, str] = {}

    def resolve_sentences(self, sentences: Iterable[Sentence], is_verbatim: bool = False) -> int:
        """Resolve the tokens of `sentences` in place, and return the number that received a sense.

        With `is_verbatim`, a token's MISC is first stored in full, so that `remove_resolved_synset` can undo this.
        """
        tokens = [token for sentence in sentences for token in sentence.tokens if token.sense_keys and not token.sense]
        # A set difference with `_senses` would iterate over the whole cache at every call.
        if uncached_values := {token.sense_keys for token in tokens if token.sense_keys not in self._senses}:
            self._load_senses(uncached_values)
        resolved_tokens = [token for token in tokens if self._senses[token.sense_keys]]
        for token in resolved_tokens:
            if is_verbatim:
                token.misc = serialize_misc(token)
            token.sense = self._senses[token.sense_keys]
        return len(resolved_tokens)

    def _load_senses(self, values: set[str]) -> None:
        """Cache the sense of each of `values`, which are keys joined by semicolons."""
        keys = (key for value in values for key in value.split(";"))
        synsets_by_key = get_synsets_by_key(keys, self.sample, self.staged_lexicons)
        for value in values:
            synset_ids = [synsets_by_key[key] for key in value.split(";") if key in synsets_by_key]
            self._senses[value] = ";".join(dict.fromkeys(synset_ids))


def remove_resolved_synset(token: Token) -> Token:
    """Return `token` without its sense if that was resolved from a CoNLL-U file's key, so as to export it unchanged.

    Such a token's stored MISC has SenseKey and no Synset: see `SenseKeyResolver.resolve_sentences`.
    """
    is_resolved = token.sense_keys and "SenseKey=" in token.misc and "Synset=" not in token.misc
    if is_resolved and get_synset_ids(token.sense):
        return replace(token, sense="")
    return token


def resolve_stored_keys(corpus: Corpus, *, babelnet_only: bool = False, progress: Progress = ignore_progress) -> int:
    """Resolve the keys that `corpus` stored before their lexicon was imported, and return the number of tokens.

    With `babelnet_only`, only the sentences that contain a BabelNet id are read.
    """
    marker = BABELNET_ID_PREFIX if babelnet_only else _STORED_SENSE_KEYS_MARKER
    candidate_rows = corpus.sentences.filter(document__is_published=True, content__contains=marker)
    sentence_ids = list(candidate_rows.values_list("pk", flat=True))
    verbatim_document_ids = set(corpus.documents.filter(is_verbatim=True).values_list("pk", flat=True))
    resolver = SenseKeyResolver(corpus.sample)
    resolved_count = 0
    processed_count = 0
    for batch in batched(sentence_ids, LOCK_BATCH_SIZE, strict=False):
        # A dry run fills the resolver's cache outside the lock, and avoids the lock if nothing would change.
        if resolver.resolve_sentences(SentenceRow.objects.filter(pk__in=batch).values_list("content", flat=True)):
            with bulk.short_transaction():
                # The corpus is reloaded, because the settings that determine gold may have changed.
                rows = lock_sentences(Corpus.objects.get(pk=corpus.pk), batch)
                for row in rows:
                    is_verbatim = row.document_id in verbatim_document_ids
                    resolved_count += resolver.resolve_sentences([row.content], is_verbatim)
                save_derived_fields(rows, "content")
        processed_count += len(batch)
        progress(processed_count, len(sentence_ids), _("Resolving senses"))
    return resolved_count


class SenseKeyWriter:
    """Adds to English tokens the sense keys that WordNet's index.sense has for their lemma and synsets."""

    def __init__(self, sample: bool = False) -> None:
        self.sample = sample
        # The entries that have a sense key, by synset id and then by lemma.
        self._entries: dict[str, dict[str, LexiconEntry]] = {}

    def add_sense_keys(self, token: Token, sentence: Sentence) -> Token:
        """Return `token` of `sentence` with its sense keys and sense numbers (`wnsn`).

        It is unchanged unless each of its synsets contains its lemma: a key is never invented.
        """
        synset_ids = get_synset_ids(token.sense)
        if not synset_ids:
            return token
        self._load_entries(synset_ids)
        for lemma in _list_lemma_candidates(token, sentence):
            if all(lemma in self._entries[synset_id] for synset_id in synset_ids):
                entries = [self._entries[synset_id][lemma] for synset_id in synset_ids]
                sense_keys = ";".join(entry.key_or_lemma for entry in entries)
                sense_numbers = ";".join(str(entry.sense_number) for entry in entries)
                return replace(token, sense_keys=sense_keys, misc=replace_misc_value(token.misc, "wnsn", sense_numbers))
        return token

    def _load_entries(self, synset_ids: Sequence[str]) -> None:
        uncached_ids = [synset_id for synset_id in synset_ids if synset_id not in self._entries]
        if not uncached_ids:
            return
        self._entries |= {synset_id: {} for synset_id in uncached_ids}
        for entry in iterate_english_entries(uncached_ids, self.sample):
            if entry.key_or_lemma:
                self._entries[entry.value][entry.word] = entry


def _list_lemma_candidates(token: Token, sentence: Sentence) -> list[str]:
    """Return the spellings to look up in WordNet: the lemmas of the token's span, its forms, then the token's lemma."""
    span_tokens = [other for other in sentence.tokens if other.id == token.id or other.id in token.span]
    candidates = [
        "_".join(other.lemma or other.form for other in span_tokens),
        "_".join(other.form for other in span_tokens),
        token.lemma,
    ]
    return [candidate.lower().replace(" ", "_") for candidate in candidates]
