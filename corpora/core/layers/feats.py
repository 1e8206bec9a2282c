"""The layer of morphological features, in the notation of CoNLL-U's FEATS column."""

from typing import TYPE_CHECKING

from corpora.core.features import join_features, split_bundle
from corpora.core.layers.base import LayerSpec
from corpora.i18n import gettext_noop

if TYPE_CHECKING:
    from corpora.core.document import Sentence, Token

_FEATURE_PATTERN = r"[^\s\|=]+=[^\s\|=]+"


class FeaturesLayer(LayerSpec):
    """Features are stored in case-insensitive order, as CoNLL-U requires."""

    def normalize_value(self, value: str, token: Token, sentence: Sentence) -> str:
        return join_features(split_bundle(value))


LAYER = FeaturesLayer(
    name="feats",
    label=gettext_noop("features"),
    token_field="feats",
    pattern=rf"{_FEATURE_PATTERN}(\|{_FEATURE_PATTERN})*",
    example="Gender=Fem|Number=Plur",
    shortcut="F",
)
