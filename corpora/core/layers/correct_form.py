"""The normalized spelling of a word, which leaves its form as it was written. UD calls it `CorrectForm`."""

from corpora.core.layers.base import LayerSpec
from corpora.i18n import gettext_noop

LAYER = LayerSpec(name="correct_form", label=gettext_noop("normalized spelling"), shortcut="Z")
