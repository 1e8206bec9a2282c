"""`LayerSpec`: how the values of one annotation layer are stored, validated, remapped and presented."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from corpora.core.misc import escape_misc_value, get_misc_value, replace_misc_value, unescape_misc_value
from corpora.core.normalization import normalize_text
from corpora.core.senses import join_ids
from corpora.exceptions import UserError
from corpora.i18n import gettext as _

if TYPE_CHECKING:
    from corpora.core.document import Sentence, Token
    from corpora.core.remapping import IdMap

# The field of `Token` that the tag layer reads and writes in a corpus.
TagColumn = Literal["upos", "xpos"]

# The token ids in a submitted value, such as "3,4".
ID_LIST_PATTERN = r"[1-9]\d{0,8}(,[1-9]\d{0,8})*"


@dataclass(frozen=True, kw_only=True)
class LayerSpec:
    """One annotation layer. Its value on a token is one string, and "" means no value.

    An instance with the defaults is a free-text layer stored in MISC. Subclass it to override the methods.
    """

    # The key in stored annotations, in the API and in exports. It must never change.
    name: str
    # The lower-case English name for pages, marked with `gettext_noop`.
    label: str
    # The attribute of `Token` that holds the value. If empty, the value is the item `misc_key` of `Token.misc`, so it
    # is imported and exported with CoNLL-U's MISC column.
    token_field: str = ""
    # A regular expression that each non-empty value must match. Browsers use it too, and need "|" escaped in a class.
    pattern: str = ".*"
    # A value that matches `pattern`, for error messages.
    example: str = ""
    # The upper-case letter that, with Shift, focuses the layer's input on the review screen. It may be empty.
    shortcut: str = ""

    # Whether "" can be gold, with the meaning "reviewed, and empty".
    allows_empty: bool = True
    # Whether nearly every token has a value, so that a token with no suggestion has the highest uncertainty.
    expects_value: bool = False
    # Whether a corpus can have it in `Corpus.layers`, the layers that validating a sentence confirms.
    is_reviewable: bool = True
    # Whether the search index contains its values.
    is_indexed: bool = False
    # Whether its values are typed into a text input, rather than chosen among tags, senses or source words.
    is_free_text: bool = True
    # Whether projection produces it.
    is_projected: bool = False
    # Whether control sentences, which measure anchoring bias, are served without its suggestions.
    is_hidden_in_control: bool = False
    # Whether a value describes one word form, so that it is invalid once an edit replaces the form.
    depends_on_form: bool = True
    # Whether a value can end in "|" and the ids of the other tokens that it covers.
    has_span: bool = False
    # Whether a value is a list of ids of source tokens, which means nothing outside its sentence.
    has_source_ids: bool = False
    # If set, a value applies only while it has the same span as the token's value in this other layer.
    parent_layer: str = ""

    @cached_property
    def misc_key(self) -> str:
        """The MISC key of a layer that has no `token_field`: "NamedEntity" for the name "named_entity"."""
        return self.name.title().replace("_", "")

    def get_label(self) -> str:
        """Return `label` in the active language."""
        return _(self.label)

    def get_value(self, token: Token, tag_column: TagColumn) -> str:
        """Return the value of `token`, as the string that is suggested, judged and compared."""
        if self.token_field:
            return getattr(token, self.token_field)
        return unescape_misc_value(get_misc_value(token.misc, self.misc_key))

    def replace_value(self, token: Token, value: str, tag_column: TagColumn) -> Token:
        """Return a copy of `token` that has `value`."""
        if self.token_field:
            return replace(token, **{self.token_field: value})
        if value == self.get_value(token, tag_column):
            # The item keeps its spelling from the file, such as "CorrectForm=_".
            return token
        return replace(token, misc=replace_misc_value(token.misc, self.misc_key, escape_misc_value(value)))

    def build_presence_check(self, tag_column: TagColumn) -> Callable[[Token], object]:
        """Return a function whose result is truthy for a token with a value. In bulk it is faster than `get_value`."""
        if self.token_field:
            return attrgetter(self.token_field)
        return lambda token: token.misc and self.get_value(token, tag_column)

    def parse_value(self, text: str, token: Token, sentence: Sentence) -> str:
        """Return the value to store for `text`, which a user submitted for `token` of `sentence`.

        Raise `UserError` if it does not match `pattern`, or references a token that does not exist.
        """
        value = normalize_text(text)
        if not value:
            return ""
        if not re.fullmatch(self.pattern, value, re.ASCII):
            message = _("“%(value)s” is not a valid value in the %(layer)s layer.")
            message %= {"value": value, "layer": self.get_label()}
            if self.example:
                message += " " + _("Type a value such as “%(example)s”.") % {"example": self.example}
            raise UserError(message)
        return self.normalize_value(value, token, sentence)

    def normalize_value(self, value: str, token: Token, sentence: Sentence) -> str:
        """Return the canonical form of the non-empty `value`, which matches `pattern`. It may raise `UserError`."""
        return value

    def remap_value(self, value: str, id_map: IdMap, head_id: int) -> str:
        """Return `value` with its token ids rewritten by `id_map`. `head_id` is the new id of the token that has it.

        `value` may be malformed, since `Annotation.displayed_value` is stored as the client sent it.
        """
        return value

    def validate_ids(self, ids: tuple[int, ...], valid_ids: set[int]) -> tuple[int, ...]:
        """Return `ids` sorted and without duplicates. Raise `UserError` if one is not in `valid_ids`."""
        if invalid_ids := set(ids) - valid_ids:
            message = _(
                "The %(layer)s layer references a word that is not in the sentence (id %(ids)s). "
                "Reload the sentence and choose the words again."
            )
            raise UserError(message % {"layer": self.get_label(), "ids": join_ids(invalid_ids)})
        return tuple(sorted(set(ids)))
