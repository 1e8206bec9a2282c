"""Computing a sense classifier's suggestions for the stored sentences of a corpus."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from corpora.core.annotations import Suggestion
from corpora.core.document import Sentence
from corpora.core.senses import get_synset_ids, join_sense
from corpora.core.visibility import SYSTEM_VIEWER, SentenceView
from corpora.models import SentenceRow
from corpora.services.suggestions import Prediction, Predictor
from models.models import ModelVersion
from models.services.components import PredictionOptions
from models.services.wsd.component import SENSE_CLASSIFIER
from models.services.wsd.dataset import build_instance, get_annotated_sentence, get_imported_sense, group_into_chunks
from models.services.wsd.inference import CONFIDENCE_DECIMALS, get_sense_cache
from models.wsd.data import DocumentChunk, Instance
lazy from models.wsd.classifier import SenseAssessment, SenseClassifier, SenseRanking

# An annotator must check every suggestion. So in a sentence that was imported with senses, a token that has none gets
# a suggestion only if the classifier gives it at least this probability.
MIN_ADDED_SENSE_PROBABILITY = 0.7
# The same in a translation. There, an empty item is often an omission of the projection, and would not be marked.
MIN_UNPROJECTED_SENSE_PROBABILITY = 0.5
# The largest factor by which the classifier favours an imported sense. See `_compute_hint_odds`.
MAX_HINT_ODDS = 8
# A suggestion lists up to this many alternative senses, each with at least this probability.
MAX_ALTERNATIVE_COUNT = 3
MIN_ALTERNATIVE_PROBABILITY = 0.001
# The classifier reads the topic of the document. A shorter chunk is completed to this many sentences, from around it.
MIN_CONTEXT_SENTENCE_COUNT = 40


def create_sense_predictor(version: ModelVersion, options: PredictionOptions) -> Predictor:
    model = SENSE_CLASSIFIER.load_model(version)
    origin = version.get_origin(options.use_encoder)

    def predict_rows(batch: list[SentenceRow]) -> list[Prediction]:
        predictions: list[Prediction] = []
        for chunk in group_into_chunks((row, row.get_view(SYSTEM_VIEWER)) for row in batch):
            views = [view for _row, view in chunk]
            context = _read_context([row for row, _view in chunk])
            senses_by_row = _predict_chunk(model, origin, views, context, skip_encoder=not options.use_encoder)
            predictions += [{"sense": senses} for senses in senses_by_row]
        return predictions

    return predict_rows


def _read_context(rows: Sequence[SentenceRow]) -> list[Sentence]:
    """Return other sentences of the document of `rows`, up to `MIN_CONTEXT_SENTENCE_COUNT` together with them."""
    missing_count = MIN_CONTEXT_SENTENCE_COUNT - len(rows)
    if missing_count <= 0:
        return []
    first_position = rows[0].position - missing_count // 2
    others = SentenceRow.objects.included().filter(document=rows[0].document_id, position__gte=first_position)
    others = others.exclude(pk__in=[row.pk for row in rows]).order_by("position")
    return list(others.values_list("content", flat=True)[:missing_count])


def _predict_chunk(
    model: SenseClassifier, origin: str, views: Sequence[SentenceView], context: Sequence[Sentence], skip_encoder: bool
) -> list[list[Suggestion | None]]:
    """Return a suggestion or None for each token of each of `views`, in the document of `context`."""
    input_chunk = DocumentChunk([get_annotated_sentence(view) for view in views] + list(context), [])
    sentences = model.fill_tags_and_lemmas(input_chunk).sentences
    instances: list[Instance] = []
    # For each instance, the probability that its best sense needs in order to be suggested.
    thresholds: list[float] = []
    for index, view in enumerate(views):
        existing_instances, reserved_indices = _find_existing_instances(view, index)
        new_instances = list(model.find_instances(sentences[index], index, reserved_indices))
        new_threshold = _get_min_probability(view.annotations.sentence)
        instances += existing_instances + new_instances
        thresholds += [0.0] * len(existing_instances) + [new_threshold] * len(new_instances)

    assessments = model.assess_senses(
        DocumentChunk(sentences, instances), skip_encoder=skip_encoder, cache=get_sense_cache()
    )
    suggestions: list[list[Suggestion | None]] = [[None] * len(view.tokens) for view in views]
    for instance, threshold, assessment in zip(instances, thresholds, assessments, strict=True):
        if not assessment.ranking:
            continue
        _synset_id, best_probability = assessment.ranking[0]
        if best_probability >= threshold:
            view = views[instance.sentence_index]
            span_ids = tuple(view.tokens[index].id for index in instance.span_indices)
            suggestion = _build_suggestion(assessment.ranking, span_ids, origin)
            suggestion.hint_scores = _get_hint_scores(view, instance, assessment)
            suggestions[instance.sentence_index][instance.head_index] = suggestion
    return suggestions


def _get_min_probability(sentence: Sentence) -> float:
    """Return the probability that a sense needs in order to be suggested on a token of `sentence` that has none."""
    if not any(token.sense for token in sentence.tokens):
        return 0.0
    return MIN_UNPROJECTED_SENSE_PROBABILITY if sentence.source else MIN_ADDED_SENSE_PROBABILITY


def _get_hint_scores(view: SentenceView, instance: Instance, assessment: SenseAssessment) -> tuple[float, ...]:
    """Return `Suggestion.hint_scores` for the projected sense of `instance`, if it has one.

    A judged sense keeps its scores. The calibration learns from them, and the classifier may have learned the answer.
    """
    token = view.tokens[instance.head_index]
    if not (token.sense and view.annotations.sentence.source):
        return ()
    if view.get_user_annotations(token, "sense") or list(instance.hint_senses) != get_synset_ids(token.sense):
        stored = view.annotations.get_model_suggestion(token, "sense")
        return stored.hint_scores if stored else ()
    scores = [score for score in (assessment.hint_probability, assessment.hint_fit) if score is not None]
    return tuple(round(score, CONFIDENCE_DECIMALS) for score in scores)


def _find_existing_instances(view: SentenceView, sentence_index: int) -> tuple[list[Instance], set[int]]:
    """Return the instances that already have a sense, and the token indices that no new instance may cover.

    Names are reserved but are not instances, and neither is a token inside the span of another.
    """
    instances = []
    labelled_indices = set()
    for head_index, sense, confidence in _iter_existing_senses(view):
        labelled_indices.add(head_index)
        if synset_ids := get_synset_ids(sense):
            instance = build_instance(view, sentence_index, head_index, sense)
            instances.append(replace(instance, hint_senses=tuple(synset_ids), hint_odds=_compute_hint_odds(confidence)))
    span_indices = {index for instance in instances for index in instance.span_indices}
    source_name_ids = {token.id for token in view.annotations.sentence.source if token.is_name}
    name_indices = {
        index for index, token in enumerate(view.tokens) if token.is_name or source_name_ids.intersection(token.links)
    }
    instances = [
        instance
        for instance in instances
        if instance.head_index not in span_indices and not view.tokens[instance.head_index].is_name
    ]
    return instances, span_indices | name_indices | labelled_indices


def _iter_existing_senses(view: SentenceView) -> Iterator[tuple[int, str, float]]:
    """Yield (token index, sense, confidence) for each token that was judged or that has an imported sense.

    Gold is yielded with confidence 0, so that it gives no hint and the classifier can disagree with it.
    """
    is_judged = bool(view.annotations.judgements)
    for index, token in enumerate(view.tokens):
        gold_sense = view.get_gold(token, "sense") if is_judged else None
        if gold_sense is not None:
            yield index, gold_sense, 0.0
        elif is_judged or token.sense:
            sense, confidence = get_imported_sense(view, token)
            if sense:
                yield index, sense, confidence


def _compute_hint_odds(confidence: float) -> float:
    """Return the odds of an imported sense, confidence / (1 - confidence), limited to 1..`MAX_HINT_ODDS`.

    A projected sense derives from English gold, so a slight preference for another is not worth an annotator's time.
    """
    return max(confidence / max(1 - confidence, 1 / MAX_HINT_ODDS), 1)


def _build_suggestion(ranking: SenseRanking, span_ids: tuple[int, ...], origin: str) -> Suggestion:
    candidates = [
        (join_sense(synset_id, span_ids), round(probability, CONFIDENCE_DECIMALS))
        for synset_id, probability in ranking[: MAX_ALTERNATIVE_COUNT + 1]
    ]
    value, confidence = candidates[0]
    alternatives = tuple(
        (sense, probability) for sense, probability in candidates[1:] if probability >= MIN_ALTERNATIVE_PROBABILITY
    )
    return Suggestion(value, confidence, origin, alternatives)
