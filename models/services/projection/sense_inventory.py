"""Checking that the senses of a corpus are synsets, which are all that can be projected."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from corpora.exceptions import UserError
from corpora.lexicons.queries import get_active_lexicons, is_wordnet_installed
from corpora.models import Corpus
from corpora.models.lexicon import LexiconKind

BABELNET_PREFIX = "bn:"
# How `Token.sense_keys` appears in a sentence's stored JSON.
SENSE_KEYS_JSON_KEY = '"keys":'


def check_sense_inventory(source: Corpus) -> None:
    """Reject a `source` whose sense keys await WordNet or a BabelNet table: only synsets are projected."""
    if not is_wordnet_installed(source.sample) and any(_find_unresolved_keys(source, SENSE_KEYS_JSON_KEY)):
        message = _(
            "The sense keys of “%(name)s” cannot be projected until WordNet 3.0 is imported. "
            "Import it from Get data, or run: orpail fetch wordnet"
        )
        raise UserError(message % {"name": source.name})
    if get_active_lexicons(LexiconKind.BABELNET, sample=source.sample):
        return
    if any(keys.startswith(BABELNET_PREFIX) for keys in _find_unresolved_keys(source, BABELNET_PREFIX)):
        message = _("The BabelNet ids of “%(name)s” cannot be projected until a BabelNet table is imported.")
        raise UserError(message % {"name": source.name})


def _find_unresolved_keys(source: Corpus, substring: str) -> Iterator[str]:
    """Yield `sense_keys` of each token without a synset, in the sentences whose stored JSON contains `substring`."""
    for chunk in source.sentences.included().filter(content__contains=substring).iter_chunks():
        for row in chunk:
            yield from (token.sense_keys for token in row.content.tokens if token.sense_keys and not token.sense)
