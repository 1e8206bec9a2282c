"""The Django models of corpora, sentences, judgements, their history, and lexicons."""

from corpora.models.corpus import Corpus, DocumentRow, Membership, Role
from corpora.models.history import Change, Revision
from corpora.models.lexicon import EntryRow, Lexicon, SynsetRow
from corpora.models.sentence import Judgement, SentenceRow

__all__ = [
    "Change",
    "Corpus",
    "DocumentRow",
    "EntryRow",
    "Judgement",
    "Lexicon",
    "Membership",
    "Revision",
    "Role",
    "SentenceRow",
    "SynsetRow",
]
