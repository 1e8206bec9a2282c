"""The word sense layer. `corpora.core.senses` describes its values."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from corpora.core.layers.base import ID_LIST_PATTERN, LayerSpec, TagColumn
from corpora.core.senses import ERROR_LABELS, NEW_SENSE_PREFIX, is_id_list, join_sense, split_ids, split_sense
from corpora.i18n import gettext_noop

if TYPE_CHECKING:
    from corpora.core.document import Sentence, Token
    from corpora.core.remapping import IdMap

_SYNSET_PATTERN = r"\d{8}-[nvar]"
_LABEL_PATTERN = rf"{_SYNSET_PATTERN}(;{_SYNSET_PATTERN})*|{'|'.join(ERROR_LABELS)}|{NEW_SENSE_PREFIX}[^|]+"


class SenseLayer(LayerSpec):
    """A value joins `Token.sense` and `Token.span`: "01234567-n|3,4"."""

    def get_value(self, token: Token, tag_column: TagColumn) -> str:
        return join_sense(token.sense, token.span) if token.span else token.sense

    def replace_value(self, token: Token, value: str, tag_column: TagColumn) -> Token:
        """Also clear the sense keys if the label changes, and the expression lemma if the span changes."""
        label, span = split_sense(value)
        sense_keys = token.sense_keys if label == token.sense else ""
        expression_lemma = token.expression_lemma if span == token.span else ""
        return replace(token, sense=label, span=span, sense_keys=sense_keys, expression_lemma=expression_lemma)

    def normalize_value(self, value: str, token: Token, sentence: Sentence) -> str:
        label, span = split_sense(value)
        other_ids = {other.id for other in sentence.tokens} - {token.id}
        return join_sense(label, self.validate_ids(span, other_ids))

    def remap_value(self, value: str, id_map: IdMap, head_id: int) -> str:
        label, _, span = value.partition("|")
        if not is_id_list(span):
            return value
        return join_sense(label, id_map.map_span(split_ids(span), head_id))


LAYER = SenseLayer(
    name="sense",
    label=gettext_noop("sense"),
    token_field="sense",
    pattern=rf"({_LABEL_PATTERN})(\|{ID_LIST_PATTERN})?",
    example="02084071-n",
    is_indexed=True,
    is_free_text=False,
    is_projected=True,
    is_hidden_in_control=True,
    depends_on_form=False,
    has_span=True,
)
