"""Find the sentences that an import has in conflicting versions, such as one for each annotator."""

from collections import defaultdict

import msgspec
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.layers import LAYERS
from corpora.formats import InputFile

# The confidence of a value on which the versions of a sentence disagree.
_CONFLICT_CONFIDENCE = 0.5
_MAX_LISTED_IDS = 10


class SentenceVersions:
    """Remembers the annotations of each sentence of one import, by its `sent_id` and its text."""

    def __init__(self) -> None:
        # Hashes only: an import may have millions of sentences.
        self._annotations_by_identity: dict[int, int] = {}

    def mark_conflicts(self, input_file: InputFile, sentences: list[Sentence]) -> list[Sentence]:
        """Return one document's `sentences`, with the values of each that has a different version as suggestions.

        A version in an earlier document is already stored, and stays as it is.
        """
        indices_by_identity = defaultdict(list)
        conflicts = set()
        for index, sentence in enumerate(sentences):
            if not (sentence_id := sentence.get_comment("sent_id")):
                continue
            identity = hash((sentence_id, sentence.get_comment("text") or sentence.text))
            annotations = hash(msgspec.json.encode(sentence.tokens))
            indices_by_identity[identity].append(index)
            if self._annotations_by_identity.setdefault(identity, annotations) != annotations:
                conflicts.add(identity)
        if not conflicts:
            return sentences
        indices = sorted(index for identity in conflicts for index in indices_by_identity[identity])
        ids = list(dict.fromkeys(sentences[index].get_comment("sent_id") for index in indices))
        message = _("these sentences have conflicting versions, which are stored as suggestions to review: %(ids)s")
        input_file.add_warning(message % {"ids": ", ".join(ids[:_MAX_LISTED_IDS]) + "…" * (len(ids) > _MAX_LISTED_IDS)})
        marked_sentences = list(sentences)
        for index in indices:
            marked_sentences[index] = replace(sentences[index], tokens=list(map(_mark_token, sentences[index].tokens)))
        return marked_sentences


def _mark_token(token: Token) -> Token:
    """Return `token` with every value marked as a suggestion."""
    layers = [name for name in LAYERS if token.get_value(name) or token.get_value(name, "xpos")]
    return replace(token, confidence=dict.fromkeys(layers, _CONFLICT_CONFIDENCE) | (token.confidence or {}) or None)
