"""The note layers, in which an annotator flags a token as uncertain, comments on it, or dismisses a source sense."""

from corpora.core.layers.base import ID_LIST_PATTERN, LayerSpec
from corpora.core.layers.links import LinksLayer
from corpora.i18n import gettext_noop

FLAG_LAYER = LayerSpec(name="flag", label=gettext_noop("not sure"), is_reviewable=False, is_free_text=False)
COMMENT_LAYER = LayerSpec(name="comment", label=gettext_noop("comment"), is_reviewable=False)
# The ids of source tokens whose sense belongs on no token of the translation. Any token of the sentence can hold it.
DISMISSED_SENSES_LAYER = LinksLayer(
    name="dismissed_senses",
    label=gettext_noop("dismissed source sense"),
    pattern=ID_LIST_PATTERN,
    example="3,4",
    is_reviewable=False,
    is_free_text=False,
    has_source_ids=True,
)
