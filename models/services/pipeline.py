"""Running a language's components, in dependency order, on a few stored sentences at once: after a text edit."""

import logging
from functools import partial

from django.conf import settings

from corpora.exceptions import UserError
from corpora.models import Change, Corpus, SentenceRow
from corpora.review.text_edits import TOKEN_MOVING_EDITS, Reprojector
from corpora.services.suggestions import store_predictions
from models.services.answer_memory import fill_memory
from models.services.components import PredictionOptions, list_pipeline
from models.services.stages import Stage, TokenIdsBySentence, create_stages, run_stages
from models.services.timeouts import call_with_timeout
lazy from models.services.projection.reprojection import create_reprojector

logger = logging.getLogger(__name__)

# How long the response to an edit waits for suggestions. Later ones are stored, and come with the next response.
EDIT_TIMEOUT_SECONDS = 1.0
# How long an edit of a translation waits for the aligner to load. It is longer, since nothing projects the words later.
REPROJECTOR_TIMEOUT_SECONDS = 10.0


def create_request_stages(corpus: Corpus) -> list[Stage]:
    """Return the stages of `corpus` without their encoders. A component whose model cannot be read is skipped."""
    stages = []
    for component in list_pipeline():
        try:
            stages += create_stages(corpus, [component], PredictionOptions())
        except UserError as error:
            logger.warning("The component %s is skipped: %s", component.name, error)
    return stages


def suggest_on_tokens(corpus: Corpus, token_ids: TokenIdsBySentence) -> None:
    """Run the pipeline on the sentences of `token_ids`, and replace the stored suggestions of those tokens only.

    The other tokens keep theirs, so that undoing an edit restores every suggestion (rule 12).
    """
    stages = create_request_stages(corpus) if token_ids else []
    if stages:
        predictor = partial(run_stages, stages, must_run=lambda stage, row: True, token_ids=token_ids)
        store_predictions(corpus, corpus.sentences.included().filter(pk__in=token_ids), predictor)


def find_new_token_ids(change: Change) -> dict[int, set[int]]:
    """Return the tokens that the text edit `change` created, by sentence id. A token that only moved is not new."""
    if change.kind in TOKEN_MOVING_EDITS:
        return {}
    token_ids = {}
    for revision in change.revisions.all():
        before = revision.before.content
        after = revision.after.content
        if before and after:
            new_ids = {token.id for token in after.tokens} - {token.id for token in before.tokens}
            if new_ids:
                token_ids[revision.sentence_id] = new_ids
    return token_ids


def load_reprojector(corpus: Corpus) -> Reprojector | None:
    """Return `create_reprojector(corpus)`, or None if `corpus` is no projection, or loading fails or times out."""
    if not corpus.source_id:
        return None
    return call_with_timeout(partial(create_reprojector, corpus), REPROJECTOR_TIMEOUT_SECONDS)


def suggest_after_edit(change: Change) -> None:
    """Store suggestions for the tokens that the committed text edit `change` created, in any number of sentences.

    It returns within `EDIT_TIMEOUT_SECONDS`, and logs an error instead of raising it.
    """
    call_with_timeout(partial(suggest_on_tokens, change.corpus, find_new_token_ids(change)), EDIT_TIMEOUT_SECONDS)


def preload_pipeline(row: SentenceRow) -> None:
    """Start to load the models and dictionaries that an edit of `row` would need, without waiting for them."""
    if settings.JOBS_EAGER:
        return

    def predict_without_storing() -> None:
        if row.corpus.source_id:
            create_reprojector(row.corpus)
        run_stages(create_request_stages(row.corpus), [row], lambda stage, row: True, {row.pk: ()})
        fill_memory(row.corpus)

    call_with_timeout(predict_without_storing, timeout_seconds=0)
