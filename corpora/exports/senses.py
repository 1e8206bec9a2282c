"""Choose the identifiers under which an export writes each sense: synset ids, sense keys or BabelNet ids."""

from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core import languages
from corpora.core.document import Sentence, Token
from corpora.core.misc import replace_misc_value
from corpora.core.senses import get_synset_ids
from corpora.core.visibility import SentenceView
from corpora.exceptions import UserError
from corpora.lexicons.queries import get_babelnet_ids
from corpora.lexicons.sense_keys import SenseKeyWriter, remove_resolved_synset
from corpora.models import Corpus


class SenseFormatter:
    """Updates the sense identifiers of the tokens of one export, so that they agree with the exported senses.

    With `use_babelnet`, BabelNet ids replace sense keys, and the constructor raises UserError if none are imported.
    """

    def __init__(self, corpus: Corpus, format: str, *, is_gold_only: bool, use_babelnet: bool) -> None:
        self._is_gold_only = is_gold_only
        # The WSD formats write a token's synset in preference to its keys.
        self._is_wsd_format = format.startswith("wsd")
        is_english = languages.get_primary_subtag(corpus.language) == "en"
        self._key_writer = SenseKeyWriter(corpus.sample) if is_english else None
        self._babelnet_ids = get_babelnet_ids() if use_babelnet else {}
        if use_babelnet and not self._babelnet_ids:
            raise UserError(_("There is no BabelNet table. Import one first."))

    def format_sentence(self, sentence: Sentence, view: SentenceView, is_verbatim: bool) -> Sentence:
        """Return `sentence`, the gold or displayed sentence of `view`, with its sense identifiers updated.

        With `is_verbatim`, a token whose sense is unchanged is written as its CoNLL-U file had it.
        """
        if not self._needs_formatting(sentence, view, is_verbatim):
            return sentence
        tokens = [
            self._format_token(token, stored_token, sentence, view, is_verbatim)
            for token, stored_token in zip(sentence.tokens, view.tokens, strict=True)
        ]
        return replace(sentence, tokens=tokens)

    def _needs_formatting(self, sentence: Sentence, view: SentenceView, is_verbatim: bool) -> bool:
        """Return False if no token can change, as in most sentences. This costs a tenth of formatting them."""
        if self._babelnet_ids:
            return True
        annotations = view.annotations
        # For unchanged imported gold, the view returns the stored sentence itself.
        is_stored_sentence = sentence is annotations.sentence
        # These are the cases in which an exported sense can differ from the stored one.
        if not is_stored_sentence and (
            self._is_gold_only or annotations.judgements or "sense" in annotations.suggestions or view.is_control
        ):
            return True
        # An unchanged sense may still need its resolved synset removed, or its sense keys added.
        # A list comprehension is faster here than `any` with a generator.
        return bool([token for token in sentence.tokens if token.sense and (is_verbatim or not token.sense_keys)])

    def _format_token(
        self, token: Token, stored_token: Token, sentence: Sentence, view: SentenceView, is_verbatim: bool
    ) -> Token:
        if not (token.sense or token.sense_keys or stored_token.sense):
            return token
        is_changed = token.sense != stored_token.sense
        if token.sense_keys and not token.sense and not self._should_keep_unresolved_keys(stored_token, view):
            token = replace(token, sense_keys="")
            is_changed = True
        if is_changed:
            # SemCor's sense number belongs to the old sense.
            token = replace(token, misc=replace_misc_value(token.misc, "wnsn", ""))
        synset_ids = get_synset_ids(token.sense)
        if synset_ids and all(synset_id in self._babelnet_ids for synset_id in synset_ids):
            babelnet_ids = ";".join(self._babelnet_ids[synset_id] for synset_id in synset_ids)
            return replace(token, sense_keys=babelnet_ids, sense="" if self._is_wsd_format else token.sense)
        if is_verbatim and not is_changed:
            # If the file had only a sense key, the synset that the import derived from it is not written.
            return remove_resolved_synset(token)
        if self._key_writer and synset_ids and not token.sense_keys:
            return self._key_writer.add_sense_keys(token, sentence)
        return token

    def _should_keep_unresolved_keys(self, stored_token: Token, view: SentenceView) -> bool:
        """Return whether to export the `sense_keys` of a token that has no synset, as when WordNet lacks the keys.

        They are kept until the sense is judged. A gold export keeps them only if they were imported as gold.
        """
        if view.get_user_annotations(stored_token, "sense"):
            return False
        return view.annotations.is_imported_gold or not self._is_gold_only
