"""Train a `Tagger` of any recipe."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from models.common.metrics import Score
from models.pos import BASELINE_RECIPES, TaggerConfig
from models.pos.baselines import fit_baseline
from models.pos.calibration import DEFAULT_TEMPERATURES, fit_calibrated_head
from models.pos.data import (
    PLACEHOLDER_EXAMPLES,
    Example,
    RuntimeContext,
    Tagset,
    TransferResources,
    build_tagset,
    hash_forms,
    sample_by_hash,
)
from models.pos.encoder_features import (
    DEFAULT_ENCODERS,
    ENCODED_TOKENS_PER_SECOND,
    EncoderConfig,
    encode_batch,
    estimate_encoding_seconds,
)
from models.pos.features import SentenceBatch
from models.pos.tagger import Tagger, TaggerHead, Trainer
from models.pos.target_model import MAX_ENCODER_TOKEN_COUNT, fit_target_model
from models.pos.transfer_model import (
    MAX_ENCODED_TOKEN_COUNT,
    MAX_RELATED_TOKEN_COUNT,
    TransferModel,
    fit_transfer_model,
)

# On one core, encoding aside: tokens of the related languages, and of the gold. They only weight progress phases.
PRETRAINING_TOKENS_PER_SECOND = 12_000
HEAD_TOKENS_PER_SECOND = 4000


class NoGoldError(UserError):
    """Neither the target language nor any related language has a gold tag."""


def fit_tagger(
    config: TaggerConfig,
    resources: TransferResources,
    examples: Sequence[Example],
    context: RuntimeContext,
    xpos_datasets: Sequence[tuple[Tagset, Sequence[Example]]] = (),
    pretrained: TransferModel | None = None,
) -> Tagger:
    """Train a UPOS head on the target-language `examples`, and a head on each of `xpos_datasets`.

    `pretrained` is an earlier tagger's transfer model, to reuse instead of training one on `resources`.
    Raise `NoGoldError` if there is no source of tags.
    """
    examples = [example for example in examples if any(example.tags)]
    has_related_gold = any(resources.related_examples.values()) or bool(pretrained and pretrained.transfer_crf)
    if not (examples or has_related_gold or config.external):
        has_xpos_gold = any(any(example.tags) for _tagset, dataset in xpos_datasets for example in dataset)
        if not has_xpos_gold:
            raise NoGoldError(_("There is no gold to learn from."))
        examples = PLACEHOLDER_EXAMPLES

    datasets = [(build_tagset(examples), examples), *xpos_datasets]
    needs_pretraining = pretrained is None and config.recipe not in BASELINE_RECIPES
    encoders = pretrained.encoders if pretrained else _get_encoders(config)
    # These are the sentences that `fit_target_model` samples.
    encoded_examples = [sample_by_hash(dataset, MAX_ENCODER_TOKEN_COUNT) for _tagset, dataset in datasets if encoders]
    encoded_sentences = sorted({tuple(example.forms) for sample in encoded_examples for example in sample})
    encoding_seconds = estimate_encoding_seconds(encoders, encoded_sentences, context.cache)
    pretraining_seconds = _estimate_pretraining_seconds(resources, encoders) if needs_pretraining else 0
    head_seconds = [_count_tokens(dataset) / HEAD_TOKENS_PER_SECOND for _tagset, dataset in datasets]
    pretraining_context, encoding_context, *head_contexts = context.split_phases(
        [pretraining_seconds, encoding_seconds, *head_seconds]
    )

    transfer_model = pretrained
    if needs_pretraining:
        transfer_model = pretrain_transfer_model(config, resources, pretraining_context, examples)
    if transfer_model and context.cache and encoding_seconds:
        # Filling the cache here, rather than fold by fold, makes the encoding one phase of the progress.
        encode_batch(encoders, SentenceBatch(encoded_sentences, transfer_model.word_list), encoding_context)
    upos_head, *xpos_heads = (
        _fit_head(config, resources, transfer_model, tagset, dataset, head_context)
        for (tagset, dataset), head_context in zip(datasets, head_contexts, strict=True)
    )
    return Tagger(
        config=config,
        upos_head=upos_head,
        train_hashes=np.unique(np.array([hash_forms(example.forms) for example in examples], np.uint32)),
        xpos_heads=xpos_heads,
    )


def _fit_head(
    config: TaggerConfig,
    resources: TransferResources,
    transfer_model: TransferModel | None,
    tagset: Tagset,
    examples: Sequence[Example],
    context: RuntimeContext,
) -> TaggerHead:
    trainer = build_trainer(config, resources, transfer_model, tagset, context)
    head = fit_calibrated_head(trainer, examples, tagset, DEFAULT_TEMPERATURES[config.recipe], context)
    if transfer_model and transfer_model.encoders:
        light_trainer = build_trainer(config, resources, transfer_model.copy_without_encoders(), tagset, context)
        head.fallback_head = TaggerHead(light_trainer(examples), DEFAULT_TEMPERATURES["light"], Score())
    return head


def _get_encoders(config: TaggerConfig) -> tuple[EncoderConfig, ...]:
    return DEFAULT_ENCODERS if config.recipe == "encoder" else ()


def _count_tokens(examples: Sequence[Example]) -> int:
    return sum(len(example.forms) for example in examples)


def _estimate_pretraining_seconds(resources: TransferResources, encoders: Sequence[EncoderConfig]) -> float:
    token_count = sum(
        min(_count_tokens(examples), MAX_RELATED_TOKEN_COUNT) for examples in resources.related_examples.values()
    )
    encoded_token_count = min(token_count, MAX_ENCODED_TOKEN_COUNT) if encoders else 0
    return token_count / PRETRAINING_TOKENS_PER_SECOND + encoded_token_count / ENCODED_TOKENS_PER_SECOND


def pretrain_transfer_model(
    config: TaggerConfig, resources: TransferResources, context: RuntimeContext, examples: Sequence[Example] = ()
) -> TransferModel:
    """Train the first stage for `config`. The forms of `examples` are used only if there is no unlabelled text."""
    selected_resources = TransferResources(
        language=resources.language,
        related_examples=resources.related_examples,
        unlabelled_sentences=resources.unlabelled_sentences or [example.forms for example in examples],
        word_pairs=resources.word_pairs if config.transpose else {},
    )
    return fit_transfer_model(selected_resources, _get_encoders(config), context, induce_pairs=config.transpose)


def build_trainer(
    config: TaggerConfig,
    resources: TransferResources,
    transfer_model: TransferModel | None,
    tagset: Tagset,
    context: RuntimeContext,
) -> Trainer:
    """Return a function of the gold that trains a target model on `transfer_model`, or a baseline if that is None."""
    if transfer_model:
        return partial(
            fit_target_model,
            transfer_model,
            tagset=tagset,
            lexicon=resources.lexicon,
            context=context,
            language=resources.language,
        )
    return partial(fit_baseline, config, resources, tagset=tagset, context=context)
