"""Refitting a projected corpus's sense confidences from its own gold, as judgements arrive."""

import time
from collections.abc import Sequence
from functools import partial

from corpora.core.annotations import SentenceAnnotations
from corpora.core.document import Token
from corpora.core.sense_calibration import SenseCalibration, extract_features
from corpora.core.senses import get_synset_ids
from corpora.models import Corpus, Judgement
from corpora.review.judgements import Submission
from models.services.timeouts import call_with_timeout
from models.services.training_filter import TEST_SPLIT
lazy from models.projection.calibration import fit_weights

# A fit is due after this many more judgements, or after this share more if that is more. The stored list of
# calibrations therefore grows with the logarithm of their number.
MIN_REFIT_INTERVAL = 5
REFIT_GROWTH = 0.15
# A fit reads the latest judged sentences only, which keeps it quick and follows the current classifier.
MAX_FIT_SENTENCES = 400


def recalibrate_after_judgements(corpus: Corpus, submissions: Sequence[Submission]) -> None:
    """Start `recalibrate_if_due` in the background, if the committed `submissions` judge projected senses."""
    has_senses = any(item.layer == "sense" for submission in submissions for item in submission.annotations)
    if has_senses and corpus.source_id:
        call_with_timeout(partial(recalibrate_if_due, corpus.pk), timeout_seconds=0)


def recalibrate_if_due(corpus_id: int) -> None:
    """Append a new calibration to those of the corpus, if it has enough judgements since the last one."""
    corpus = Corpus.objects.get(pk=corpus_id)
    calibrations = corpus.sense_calibrations
    last_count = calibrations[-1].judgement_count if calibrations else 0
    judgement_count = Judgement.objects.filter(sentence__corpus=corpus).count()
    if judgement_count - last_count < max(MIN_REFIT_INTERVAL, REFIT_GROWTH * last_count):
        return
    calibration = fit_calibration(corpus, judgement_count)
    # Of several concurrent fits, only one matches this conditional UPDATE.
    unchanged = Corpus.objects.filter(pk=corpus_id, sense_calibrations=calibrations)
    unchanged.update(sense_calibrations=[*calibrations, calibration])


def fit_calibration(corpus: Corpus, judgement_count: int) -> SenseCalibration:
    """Compare the suggested senses of `corpus` with gold. A blind annotation that is not gold has no effect."""
    judgements = Judgement.objects.filter(sentence__corpus=corpus).order_by("-pk")
    sentence_ids = list(judgements.values_list("sentence", flat=True)[:MAX_FIT_SENTENCES])
    rows = corpus.sentences.included().filter(pk__in=sentence_ids).exclude(split=TEST_SPLIT)
    examples = []
    labels = []
    model_labels = []
    for row in (row for chunk in rows.iter_chunks() for row in chunk):
        annotations = row.get_annotations()
        for token in row.content.tokens:
            gold = annotations.get_gold(token, "sense")
            if gold is None:
                continue
            if token.sense and token.is_tentative("sense"):
                prediction = annotations.get_model_suggestion(token, "sense")
                examples.append(extract_features(token, prediction.hint_scores if prediction else ()))
                labels.append(_share_synset(token.sense, gold))
            elif model_sense := _find_displayed_model_sense(annotations, token):
                model_labels.append(_share_synset(model_sense, gold))
    weights = fit_weights(examples, labels)
    return SenseCalibration(weights, len(model_labels), sum(model_labels), judgement_count, time.time())


def _find_displayed_model_sense(annotations: SentenceAnnotations, token: Token) -> str:
    """Return the sense that only the classifier proposed to the first annotator of `token`, or "".

    The stored suggestion will not do, since the classifier may have been trained on the answer since.
    """
    user_annotations = annotations.get_user_annotations(token, "sense")
    displayed = user_annotations[0].annotation.initial_value if user_annotations else ""
    # A corrected link displays its source's sense.
    is_from_source = any(_share_synset(displayed, source.sense) for source in annotations.sentence.source)
    return "" if is_from_source else displayed


def _share_synset(first: str, second: str) -> bool:
    return not set(get_synset_ids(first)).isdisjoint(get_synset_ids(second))
