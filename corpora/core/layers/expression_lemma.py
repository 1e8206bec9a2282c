"""The layer that holds the lemma of a multiword expression, on the head token of its sense."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from corpora.core.layers.base import ID_LIST_PATTERN, LayerSpec, TagColumn
from corpora.core.senses import is_id_list, join_ids, join_sense, split_ids, split_sense
from corpora.i18n import gettext_noop

if TYPE_CHECKING:
    from corpora.core.document import Sentence, Token
    from corpora.core.remapping import IdMap


class ExpressionLemmaLayer(LayerSpec):
    """A value ends with the span that it was given for, "taux d'intérêt|7,8", and applies only to that span."""

    def get_value(self, token: Token, tag_column: TagColumn) -> str:
        return join_sense(token.expression_lemma, token.span) if token.span else token.expression_lemma

    def replace_value(self, token: Token, value: str, tag_column: TagColumn) -> Token:
        lemma, span = split_sense(value)
        return replace(token, expression_lemma=lemma if span == token.span else "")

    def normalize_value(self, value: str, token: Token, sentence: Sentence) -> str:
        lemma, span = split_sense(value)
        other_ids = {other.id for other in sentence.tokens} - {token.id}
        # The span is kept even if `lemma` is empty: "|7,8" means that this expression was reviewed and has no lemma.
        return f"{lemma}|{join_ids(self.validate_ids(span, other_ids))}"

    def remap_value(self, value: str, id_map: IdMap, head_id: int) -> str:
        lemma, _, span = value.partition("|")
        if not is_id_list(span):
            return value
        # The lemma describes exactly these tokens, so it must not apply to a span that has lost one.
        return f"{lemma}|{join_ids(id_map.map_exact_span(split_ids(span)))}"


LAYER = ExpressionLemmaLayer(
    name="expression_lemma",
    label=gettext_noop("expression lemma"),
    token_field="expression_lemma",
    pattern=rf"[^\|]*\|{ID_LIST_PATTERN}",
    example="grand jury|2",
    is_reviewable=False,
    depends_on_form=False,
    has_span=True,
    parent_layer="sense",
)
