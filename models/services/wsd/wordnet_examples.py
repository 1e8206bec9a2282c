"""Importing WordNet's example sentences as an English gold corpus, which can then be projected like SemCor."""

import tempfile
from pathlib import Path

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from corpora import formats
from corpora.exceptions import UserError
from corpora.formats import conllu
from corpora.imports.importer import ImportReport, import_paths
from corpora.imports.options import ImportOptions
from corpora.lexicons.queries import iterate_synsets
from corpora.models import Corpus
from corpora.progress import Progress, ignore_progress
lazy from models.wsd.wordnet_examples import build_example_documents

EXAMPLES_CORPUS_NAME = "wordnet-examples"


def import_wordnet_examples(owner: User | None = None, progress: Progress = ignore_progress) -> ImportReport:
    """Create the corpus `EXAMPLES_CORPUS_NAME`, managed by `owner`, from the installed WordNet."""
    corpora = Corpus.objects.published().filter(name=EXAMPLES_CORPUS_NAME)
    if corpora.exists():
        raise UserError(_("There is already a corpus named “%(name)s”.") % {"name": EXAMPLES_CORPUS_NAME})
    progress(0, 0, _("Reading WordNet"))
    documents = list(build_example_documents(list(iterate_synsets())))
    if not documents:
        raise UserError(_("No WordNet with examples is installed. Import it, or run: orpail fetch wordnet"))
    options = ImportOptions(
        corpus=EXAMPLES_CORPUS_NAME, language="en", status="gold", licence="WordNet 3.0", credit="Princeton University"
    )
    # The importer reads only files.
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, f"{EXAMPLES_CORPUS_NAME}.conllu")
        with path.open("wb") as file:
            file.writelines(formats.write_documents("conllu", conllu.add_required_comments(documents), "en"))
        report = import_paths([path], options, owner=owner, progress=progress)
    # English classifiers already read these examples from WordNet, and must not count them as sense frequencies.
    corpora.update(use_for_training=False)
    return report
