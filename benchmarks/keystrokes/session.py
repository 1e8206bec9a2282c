"""Starting the review of a corpus, and reporting its keystrokes."""

from pathlib import Path

from benchmarks.datasets import (
    DATA_DIRECTORY,
    WORDNET_PATH,
)
from harness.keystrokes.reviewer import Reviewer
from harness.live_instance import PASSWORD, LiveInstance
from harness.review_screen import sign_in

CORPUS_NAME = "reviewed"
PREPARE_CORPUS_CODE = """
from django.contrib.auth.models import User
from corpora.models import Corpus
User.objects.create_superuser("reviewer", password={password!r})
Corpus.objects.filter(name={name!r}).update(layers={layers!r})
print(Corpus.objects.get(name={name!r}).pk)
"""


def list_wordnet_paths(*codes: str) -> list[Path]:
    return [WORDNET_PATH, *(path for code in codes for path in sorted(DATA_DIRECTORY.glob(f"wordnet/*/*-{code}.tab")))]


def start_review(site: LiveInstance, reviewer: Reviewer, layers: list[str]) -> int:
    """Put `layers` under review, start the server and sign in. Return the corpus's id."""
    corpus_id = int(site.run_python(PREPARE_CORPUS_CODE.format(password=PASSWORD, name=CORPUS_NAME, layers=layers)))
    site.start_server()
    sign_in(reviewer.page, "reviewer", site.url)
    return corpus_id


def format_counts(reviewer: Reviewer) -> str:
    keys = ", ".join(f"{purpose} {count}" for purpose, count in reviewer.key_counts.most_common())
    errors = ", ".join(f"{layer} {count}" for layer, count in reviewer.error_counts.most_common())
    return f"{reviewer.key_counts.total()} keys ({keys}); {reviewer.error_counts.total()} corrections ({errors})"
