"""Fitting a language's lemmatizer, morphologizer and glossers. `models.services.training` scores and saves them.

The part of a model that does not depend on the language's gold is taken from a recent version, if its data is the same.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from django.db.models import Count, Max
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core import languages
from corpora.exceptions import UserError
from models.common.labelled_data import LabelledSentence
from models.common.metrics import Score
from models.glossing.glosser import GlosserSet, fit_glosser
from models.lemmatization.format_1 import TaggerLemmatizer
from models.lemmatization.lemmatizer import Lemmatizer, fit_lemmatizer
from models.models import TrainingSource
from models.morphology.morphologizer import Morphologizer, fit_morphologizer
from models.services import versions
from models.services.components import TrainingRequest, TrainingResult
from models.services.dataset import NothingToLearnError
from models.services.layers import resources
from models.services.layers.base import LayerComponent, LayerOptions, ValueRanker
from models.services.layers.components import GLOSSER, LEMMATIZER, MORPHOLOGIZER
from models.services.layers.dataset import (
    GoldRow,
    LayerDataset,
    count_sources,
    get_dataset,
    get_input_tokens,
    select_gold,
)
from models.services.layers.scoring import predict_inputs
from models.services.pos.dataset import get_included_rows
from models.services.promotion import MIN_SIZE_RATIO

# The number of recent versions that are searched for resources to reuse.
MAX_REUSE_CANDIDATES = 5
# The key of `ModelVersion.options` for the digest of the resources. Promotion ignores it.
DIGEST_OPTION = "background"

type Gold = Sequence[tuple[GoldRow, list[str | None]]]


def train_lemmatizer(request: TrainingRequest[LayerOptions]) -> TrainingResult[Lemmatizer | TaggerLemmatizer]:
    request.progress(0, 0, _("Training the lemmatizer"))
    dataset = _get_dataset(request)
    digest = dataset.compute_digest()
    if reused := _find_reusable_model(LEMMATIZER, request, digest):
        assert isinstance(reused[0], Lemmatizer)
        lemma_resources, other_sources = reused[0].resources, reused[1]
    else:
        lemma_resources, other_sources = resources.read_lemma_resources(dataset)
    lemma_resources = replace(lemma_resources, word_pairs=dataset.word_pairs)
    gold = select_gold(dataset.target_rows, "lemma")
    model = fit_lemmatizer(_build_sentences(LEMMATIZER, request, gold), lemma_resources)
    _check_tagger_lemmas(request, model)
    return _build_result(request, model, model.held_out_score, count_sources(gold, "gold") + other_sources, digest)


def _check_tagger_lemmas(request: TrainingRequest[LayerOptions], model: Lemmatizer) -> None:
    """Raise `NothingToLearnError` if `model` would replace the lemmas of a tagger that has learned from more gold."""
    try:
        active_model = LEMMATIZER.load_model(LEMMATIZER.require_active_version(request.language, request.sample))
    except UserError:
        return
    word_count = sum(map(len, model.gold.counts.values()))
    if isinstance(active_model, TaggerLemmatizer) and word_count < MIN_SIZE_RATIO * active_model.word_count:
        raise NothingToLearnError(_("The active tagger gives lemmas, and has learned more of them than the gold has."))


def train_morphologizer(request: TrainingRequest[LayerOptions]) -> TrainingResult[Morphologizer]:
    request.progress(0, 0, _("Training the morphologizer"))
    dataset = _get_dataset(request)
    digest = dataset.compute_digest()
    if reused := _find_reusable_model(MORPHOLOGIZER, request, digest):
        morphology_resources, other_sources = reused[0].resources, reused[1]
    else:
        morphology_resources, other_sources = resources.read_morphology_resources(dataset)
    # The word list transposes into a related language, which a stage that has learned from lexicons alone lacks.
    morphology_resources = replace(morphology_resources, word_pairs=dataset.word_pairs if other_sources else {})
    gold = select_gold(dataset.target_rows, "feats")
    if not gold and morphology_resources.transfer_stage is None:
        message = _("There are no features to learn from in %(language)s, in its close languages or in a lexicon.")
        raise NothingToLearnError(message % {"language": languages.get_language_name(request.language)})
    model = fit_morphologizer(_build_sentences(MORPHOLOGIZER, request, gold), morphology_resources)
    return _build_result(request, model, model.held_out_score, count_sources(gold, "gold") + other_sources, digest)


def train_glossers(request: TrainingRequest[LayerOptions]) -> TrainingResult[GlosserSet]:
    """Fit a glosser for the gloss language of each corpus that has gold glosses, or has them under review."""
    request.progress(0, 0, _("Training the glosser"))
    dataset = _get_dataset(request)
    gold = select_gold(dataset.target_rows, "gloss")
    sentences_by_language: dict[str, list[LabelledSentence]] = defaultdict(list)
    for (row, _values), sentence in zip(gold, _build_sentences(GLOSSER, request, gold), strict=True):
        sentences_by_language[row.corpus.get_gloss_language()].append(sentence)
    for corpus in dataset.list_reviewing_corpora("gloss"):
        sentences_by_language.setdefault(corpus.get_gloss_language(), [])
    if not sentences_by_language:
        message = _("No corpus in %(language)s has gold glosses, or has glosses under review.")
        raise NothingToLearnError(message % {"language": languages.get_language_name(request.language)})

    states = [
        (code, get_included_rows(dataset.list_corpora(code)).aggregate(Count("pk"), Max("pk")))
        for code in sorted(sentences_by_language)
    ]
    digest = dataset.compute_digest(states)
    reused = _find_reusable_model(GLOSSER, request, digest)
    glossers = {}
    for code, sentences in sorted(sentences_by_language.items(), key=lambda item: -len(item[1])):
        gloss_resources = (
            reused[0].glossers[code].resources if reused else resources.read_gloss_resources(dataset, code)
        )
        glossers[code] = fit_glosser(sentences, replace(gloss_resources, word_pairs=dataset.word_pairs))
    score = sum((glosser.held_out_score for glosser in glossers.values()), Score())
    return _build_result(request, GlosserSet(glossers), score, count_sources(gold, "gold"), digest)


def _get_dataset(request: TrainingRequest[LayerOptions]) -> LayerDataset:
    return get_dataset(request.language, request.sample, request.corpora, request.options.close)


def _find_reusable_model[Model: ValueRanker](
    component: LayerComponent[Model], request: TrainingRequest[LayerOptions], digest: str
) -> tuple[Model, list[TrainingSource]] | None:
    """Return the newest readable model whose resources have `digest`, and the sources of those resources."""
    for version in versions.list_versions(component.name, request.language, request.sample)[:MAX_REUSE_CANDIDATES]:
        if version.options.get(DIGEST_OPTION) == digest:
            with suppress(UserError):
                return component.load_model(version), [source for source in version.sources if source.role != "gold"]
    return None


def _build_sentences[Model: ValueRanker](
    component: LayerComponent[Model], request: TrainingRequest[LayerOptions], gold: Gold
) -> list[LabelledSentence]:
    """Return `gold` as training data. A token that has no tag or lemma yet gets that of the active model."""
    sentences = [row.sentence for row, _values in gold]
    indices = [
        index
        for index, sentence in enumerate(sentences)
        if not all(token.get_value(layer) for token in sentence.tokens for layer in component.requires)
    ]
    predicted = predict_inputs(component, [sentences[index] for index in indices], request.language, request.sample)
    for index, sentence in zip(indices, predicted, strict=True):
        tokens = [
            replace(token, upos=token.upos or other.upos, lemma=token.lemma or other.lemma)
            for token, other in zip(sentences[index].tokens, sentence.tokens, strict=True)
        ]
        sentences[index] = replace(sentence, tokens=tokens)
    return [
        LabelledSentence(get_input_tokens(sentence), values, bool(row.view.annotations.judgements))
        for sentence, (row, values) in zip(sentences, gold, strict=True)
    ]


def _build_result[Model](
    request: TrainingRequest[LayerOptions], model: Model, score: Score, sources: list[TrainingSource], digest: str
) -> TrainingResult[Model]:
    stored_options = {DIGEST_OPTION: digest, "close": request.options.close}
    return TrainingResult(model, sources, scores={"held-out-gold-tags": score}, stored_options=stored_options)
