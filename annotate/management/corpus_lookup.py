"""Finding the corpus that a command-line argument names."""

from django.utils.translation import gettext as _

from corpora.archives import sanitize_os_string
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.models import Corpus


def get_corpus_by_name(name: str) -> Corpus:
    """Return the published corpus called `name`. Raise `UserError`, listing the existing names, if there is none."""
    corpora = Corpus.objects.published()
    name = normalize_text(sanitize_os_string(name))
    if corpus := corpora.filter(name=name).first():
        return corpus
    names = ", ".join(corpora.order_by("name").values_list("name", flat=True)) or "—"
    raise UserError(_("There is no corpus “%(name)s”. Those here are: %(names)s.") % {"name": name, "names": names})
