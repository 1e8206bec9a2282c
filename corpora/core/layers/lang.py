"""The language layer: the BCP 47 code of a word that is not in the corpus's language."""

from corpora.core.layers.base import LayerSpec
from corpora.i18n import gettext_noop

LAYER = LayerSpec(
    name="lang",
    label=gettext_noop("language"),
    token_field="lang",
    pattern=r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*",
    example="fr",
    shortcut="O",
    is_reviewable=False,
    depends_on_form=False,
)
