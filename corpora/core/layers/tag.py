"""The part-of-speech layer."""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec.structs import replace

from corpora.core.layers.base import LayerSpec, TagColumn
from corpora.i18n import gettext_noop

if TYPE_CHECKING:
    from corpora.core.document import Token


class TagLayer(LayerSpec):
    """Stored in `Token.upos` or `Token.xpos`, whichever the corpus's `tag_column` names."""

    def get_value(self, token: Token, tag_column: TagColumn) -> str:
        return getattr(token, tag_column)

    def replace_value(self, token: Token, value: str, tag_column: TagColumn) -> Token:
        if tag_column == "upos":
            return replace(token, upos=value)
        return replace(token, xpos=value)

    def build_presence_check(self, tag_column: TagColumn) -> Callable[[Token], object]:
        return attrgetter(tag_column)


LAYER = TagLayer(
    name="tag",
    label=gettext_noop("tag"),
    token_field="upos",
    pattern=r"\S+",
    example="NOUN",
    allows_empty=False,
    expects_value=True,
    is_indexed=True,
    is_free_text=False,
    is_projected=True,
    is_hidden_in_control=True,
    depends_on_form=False,
)
