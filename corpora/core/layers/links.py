"""The word alignment layer."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from corpora.core.layers.base import ID_LIST_PATTERN, LayerSpec, TagColumn
from corpora.core.senses import is_id_list, join_ids, split_ids
from corpora.i18n import gettext_noop

if TYPE_CHECKING:
    from corpora.core.document import Sentence, Token
    from corpora.core.remapping import IdMap


class LinksLayer(LayerSpec):
    """A value lists the ids of the aligned tokens in `Sentence.source`: "3,4"."""

    def get_value(self, token: Token, tag_column: TagColumn) -> str:
        return join_ids(token.links) if token.links else ""

    def replace_value(self, token: Token, value: str, tag_column: TagColumn) -> Token:
        return replace(token, links=split_ids(value))

    def normalize_value(self, value: str, token: Token, sentence: Sentence) -> str:
        source_ids = {source_token.id for source_token in sentence.source}
        return join_ids(self.validate_ids(split_ids(value), source_ids))

    def remap_value(self, value: str, id_map: IdMap, head_id: int) -> str:
        if not is_id_list(value):
            return value
        return join_ids(source_id + id_map.link_shift for source_id in split_ids(value))


LAYER = LinksLayer(
    name="links",
    label=gettext_noop("links"),
    token_field="links",
    pattern=ID_LIST_PATTERN,
    example="3,4",
    is_free_text=False,
    is_projected=True,
    depends_on_form=False,
    has_source_ids=True,
)
